package dev.drover.launcher.pull;

import com.google.common.io.ByteStreams;
import dev.drover.launcher.local.Scratch;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.disk.Disk;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipInputStream;

/** Reads a zip archive whose names and sizes cannot be trusted. */
final class Archives {
  static final int MAX_ENTRIES = 100_000;

  private Archives() {}

  /** Each entry becomes a regular file with a random name. Returns them by the entry's name. */
  static Map<String, Path> unpack(Path archive, long maxBytes, int maxEntries, Scratch scratch) {
    Map<String, Path> files = new TreeMap<>();
    long room = maxBytes;
    int entries = 0;
    try (ZipInputStream zip =
        new ZipInputStream(new BufferedInputStream(Files.newInputStream(archive)))) {
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        Path file = scratch.newPath();
        room -= Files.copy(ByteStreams.limit(zip, room + 1), file);
        files.put(entry.getName(), file);
        if (room < 0 || ++entries > maxEntries) {
          throw ErrorCode.TOO_LARGE.exception(
              "Nothing of the session was taken, as an archive of it holds over %d MiB or %d files."
                  .formatted(maxBytes >> 20, maxEntries));
        }
      }
      return files;
    } catch (ZipException | EOFException | IllegalArgumentException e) {
      throw Intake.refusal("an archive of it is damaged");
    } catch (IOException e) {
      throw Disk.failure("unpack", archive, e);
    }
  }
}
