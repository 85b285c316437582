package dev.drover.worker.limits;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Longs;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;

/** Reads the small files of {@code /proc} and of cgroups, which can vanish at any moment. */
final class KernelFiles {
  static final Path PROC = Path.of("/proc");

  private KernelFiles() {}

  static Path of(long pid, String name) {
    return PROC.resolve(pid + "/" + name);
  }

  /** Empty if the file has gone, or may not be read. */
  static String read(Path file) {
    // A stream, as a channel would fail on a thread that was interrupted.
    try (InputStream in = new FileInputStream(file.toFile())) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException gone) {
      return "";
    }
  }

  /** Empty if the link has gone, or may not be read. */
  static String target(Path link) {
    try {
      return Files.readSymbolicLink(link).toString();
    } catch (IOException gone) {
      return "";
    }
  }

  static List<String> names(Path directory) {
    String[] names = directory.toFile().list();
    return names == null ? List.of() : List.of(names);
  }

  /** The number after {@code label} on the line that starts with it, or 0. */
  static long number(String text, String label) {
    int at = ("\n" + text).indexOf("\n" + label);
    if (at < 0) {
      return 0;
    }
    int start = at + label.length();
    while (start < text.length() && (text.charAt(start) == ' ' || text.charAt(start) == '\t')) {
      start++;
    }
    int end = start;
    while (end < text.length() && Character.isDigit(text.charAt(end))) {
      end++;
    }
    return Objects.requireNonNullElse(Longs.tryParse(text.substring(start, end)), 0L);
  }
}
