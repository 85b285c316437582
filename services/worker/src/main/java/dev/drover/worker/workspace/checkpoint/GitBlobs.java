package dev.drover.worker.workspace.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import com.google.common.io.ByteStreams;
import dev.drover.model.Ids;
import dev.drover.platform.disk.Disk;
import dev.drover.worker.workspace.git.Git;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Reads blobs as git stores them, with one command for each repository. */
final class GitBlobs {
  /** Takes one blob. */
  interface Reader {
    void accept(String path, BaseTree.Item item, InputStream in) throws IOException;
  }

  private GitBlobs() {}

  /** Skips those that their repository has lost. */
  static void read(Git git, Path temporary, Map<String, BaseTree.Item> blobs, Reader reader) {
    blobs.entrySet().stream()
        .collect(Collectors.groupingBy(blob -> blob.getValue().repository()))
        .forEach(
            (repository, wanted) -> {
              Path file = temporary.resolve(Ids.random());
              Git asking =
                  git.withInput(
                      wanted.stream()
                          .map(blob -> blob.getValue().id() + "\n")
                          .collect(Collectors.joining())
                          .getBytes(UTF_8));
              try {
                if (repository.writes(
                    asking, file, "cat-file", "--batch=%(objectsize)", "--buffer")) {
                  readBatch(file, wanted, reader);
                }
              } catch (IOException e) {
                throw Disk.failure("read", file, e);
              } finally {
                Disk.delete(file);
              }
            });
  }

  private static void readBatch(
      Path file, List<Map.Entry<String, BaseTree.Item>> wanted, Reader reader) throws IOException {
    try (InputStream in = new BufferedInputStream(Files.newInputStream(file, NOFOLLOW_LINKS))) {
      for (Map.Entry<String, BaseTree.Item> blob : wanted) {
        if (nextLine(in).equals(String.valueOf(blob.getValue().bytes()))) {
          InputStream content = ByteStreams.limit(in, blob.getValue().bytes());
          reader.accept(blob.getKey(), blob.getValue(), content);
          ByteStreams.exhaust(content);
          nextLine(in);
        }
      }
    }
  }

  private static String nextLine(InputStream in) throws IOException {
    StringBuilder line = new StringBuilder();
    for (int next = in.read(); next >= 0 && next != '\n'; next = in.read()) {
      line.append((char) next);
    }
    return line.toString();
  }
}
