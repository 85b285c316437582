package dev.drover.modules.common;

import dev.drover.agent.internal.NativeConversation;
import dev.drover.model.DroverException;
import dev.drover.model.internal.ErrorCode;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What the plain CLIs' state directories have in common. */
public final class NativeFiles {
  /** A regular expression for a conversation's id. */
  public static final String UUID = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}";

  private NativeFiles() {}

  /** The directory that the variable names, or else that folder of the user's home. */
  public static Path stateDirectory(
      Map<String, String> environment, String variable, String folder) {
    return valueOf(environment, variable)
        .map(Path::of)
        .orElseGet(() -> home(environment).resolve(folder))
        .toAbsolutePath()
        .normalize();
  }

  /** The user's home, as a plain CLI finds it. */
  public static Path home(Map<String, String> environment) {
    return Path.of(valueOf(environment, "HOME").orElseGet(() -> System.getProperty("user.home")));
  }

  /** An empty variable counts as none. */
  public static Optional<String> valueOf(Map<String, String> environment, String variable) {
    return Optional.ofNullable(environment.get(variable)).filter(value -> !value.isEmpty());
  }

  /** The regular files under the directory, if it exists. No link below it is followed. */
  public static List<Path> under(Path directory, int depth) {
    if (!Files.isDirectory(directory)) {
      return List.of();
    }
    // With the dot, a directory that is itself a link is entered.
    try (Stream<Path> files =
        Files.find(directory.resolve("."), depth, (path, about) -> about.isRegularFile())) {
      return files.map(Path::normalize).sorted().toList();
    } catch (IOException | UncheckedIOException e) {
      throw unreadable(directory, e);
    }
  }

  public static NativeConversation describe(String id, Path log, String firstPrompt) {
    return new NativeConversation(
        id, log, Instant.ofEpochMilli(log.toFile().lastModified()), firstPrompt);
  }

  public static List<NativeConversation> latestFirst(Stream<NativeConversation> found) {
    return found.sorted(Comparator.comparing(NativeConversation::updated).reversed()).toList();
  }

  /** Whether the path, with slashes, stays under any directory that it is resolved against. */
  public static boolean staysInside(String path) {
    return Stream.of(path.split("/", -1))
        .allMatch(name -> name.matches("[^\\\\:\\p{Cc}]+") && !name.matches("[. ]+"));
  }

  /** The path from the directory to a file under it, with slashes. */
  public static String pathFrom(Path directory, Path file) {
    return directory.relativize(file).toString().replace(File.separatorChar, '/');
  }

  static DroverException unreadable(Path path, Exception cause) {
    return ErrorCode.DISK_ERROR.exception(
        "Cannot read %s (%s). Check its permissions."
            .formatted(path, cause.getClass().getSimpleName()));
  }
}
