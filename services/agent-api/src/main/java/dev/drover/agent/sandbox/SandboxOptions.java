package dev.drover.agent.sandbox;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an operator chooses for sandboxes.
 *
 * @param network whether processes can reach any
 * @param mounts further paths that they may read
 * @param engine the command of Docker or Podman; with none, the first that is installed
 * @param baseImage what the container's image is made from; with none, Debian with Node
 * @param packages Debian packages to add to that image
 * @param proxied processes reach no network but through the proxy that their enclosure names
 * @deprecated Internal to Drover. It stays only for compatibility.
 */
@Deprecated
public record SandboxOptions(
    boolean network,
    List<Path> mounts,
    @Nullable String engine,
    @Nullable String baseImage,
    List<String> packages,
    boolean proxied) {
  public static final SandboxOptions DEFAULT =
      new SandboxOptions(true, List.of(), null, null, List.of());

  public SandboxOptions(
      boolean network,
      List<Path> mounts,
      @Nullable String engine,
      @Nullable String baseImage,
      List<String> packages) {
    this(network, mounts, engine, baseImage, packages, false);
  }
}
