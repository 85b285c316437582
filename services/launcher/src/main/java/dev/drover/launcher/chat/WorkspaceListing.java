package dev.drover.launcher.chat;

import static java.util.Objects.requireNonNullElse;

import dev.drover.client.DroverClient;
import dev.drover.model.DroverException;
import dev.drover.model.api.FileView;
import dev.drover.model.api.SessionView;
import dev.drover.model.internal.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The names in a directory of a session's workspace, with a slash after that of a directory.
 *
 * @param isLocal whether the session's worker has this machine's files
 * @param problems hears why there are none, unless the directory does not exist
 */
record WorkspaceListing(
    DroverClient client, SessionView session, boolean isLocal, Consumer<String> problems)
    implements Function<String, List<String>> {
  private static final int MAX_NAMES = 10_000;

  @Override
  public List<String> apply(String directory) {
    try {
      return requireNonNullElse(client.file(session.id(), directory).entries(), List.<FileView>of())
          .stream()
          .map(entry -> nameOf(entry.path(), entry.type().equals("directory")))
          .toList();
    } catch (DroverException e) {
      String source = session.workspace().path();
      if (ErrorCode.CONFLICT.matches(e) && isLocal && source != null) {
        // Before its first prompt, a session has only the directory that it will work in, or copy.
        return namesIn(Path.of(source, directory));
      }
      if (!ErrorCode.FILE_NOT_FOUND.matches(e)) {
        problems.accept(String.valueOf(e.getMessage()));
      }
      return List.of();
    }
  }

  private static List<String> namesIn(Path directory) {
    try (Stream<Path> entries = Files.list(directory)) {
      return entries
          .limit(MAX_NAMES)
          .map(entry -> nameOf(entry.toString(), Files.isDirectory(entry)))
          .toList();
    } catch (IOException noDirectory) {
      return List.of();
    }
  }

  private static String nameOf(String path, boolean isDirectory) {
    return path.substring(path.lastIndexOf('/') + 1) + (isDirectory ? "/" : "");
  }
}
