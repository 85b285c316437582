package dev.drover.launcher.pull;

import dev.drover.launcher.local.Scratch;
import dev.drover.model.api.SessionWork;
import dev.drover.model.event.Blob;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.FileNames;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

/** Tells the files that a session has come to ignore from those that it has deleted. */
final class IgnoredFiles {
  private static final int MAX_PATH_BYTES = 1 << 16;

  private IgnoredFiles() {}

  /** Those of the paths that the session still has. Its list can be long, so it is streamed. */
  static Set<String> among(
      NavigableSet<String> paths, SessionWork work, WorkSource source, Scratch scratch) {
    Blob blob = work.ignored();
    Set<String> found = new TreeSet<>();
    if (blob == null || paths.isEmpty()) {
      return found;
    }
    Path list = scratch.newPath();
    source.download(blob, list);
    try (InputStream in = new BufferedInputStream(Files.newInputStream(list))) {
      ByteArrayOutputStream entry = new ByteArrayOutputStream();
      for (int next = in.read(); next >= 0; next = in.read()) {
        if (next == 0) {
          found.addAll(namedBy(FileNames.decode(entry.toByteArray()), paths));
          entry.reset();
        } else if (entry.size() < MAX_PATH_BYTES) {
          entry.write(next);
        }
      }
    } catch (IOException e) {
      throw Disk.failure("read", list, e);
    }
    return found;
  }

  /** An entry that ends with a slash stands for all in that directory. */
  private static Set<String> namedBy(String entry, NavigableSet<String> paths) {
    return paths.subSet(
        entry, true, entry.endsWith("/") ? entry + Character.MAX_VALUE : entry, true);
  }
}
