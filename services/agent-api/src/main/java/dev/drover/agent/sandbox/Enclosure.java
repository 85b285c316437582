package dev.drover.agent.sandbox;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a confined process sees of the machine, besides the system's own files and its own program.
 * Each path is a directory or a file that exists, and is the same path inside.
 *
 * @param writable its home and its working directory are among these, or below them
 * @param hidden stays out of sight even if it lies below what is visible, apart from what is named
 *     below it
 * @param proxy its only way to any network
 * @param replaced for a visible file, another that it reads in its place, and cannot write
 * @param mayNest it may make user namespaces also where that lets it replace a path that is covered
 *     below a writable one
 * @deprecated Internal to Drover. It stays only for compatibility.
 */
@Deprecated
public record Enclosure(
    List<Path> writable,
    List<Path> readable,
    List<Path> hidden,
    @Nullable ProxyRoute proxy,
    Map<Path, Path> replaced,
    boolean mayNest) {
  public Enclosure(
      List<Path> writable, List<Path> readable, List<Path> hidden, @Nullable ProxyRoute proxy) {
    this(writable, readable, hidden, proxy, Map.of(), false);
  }

  public Enclosure(List<Path> writable, List<Path> readable, List<Path> hidden) {
    this(writable, readable, hidden, null);
  }
}
