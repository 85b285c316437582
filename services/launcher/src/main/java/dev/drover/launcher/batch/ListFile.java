package dev.drover.launcher.batch;

import dev.drover.model.DroverException;
import dev.drover.model.api.NewBatch;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.config.CommandWords;
import dev.drover.platform.config.TextFile;
import dev.drover.platform.disk.Disk;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * The text of a file that lists repositories or items.
 *
 * @param name as the user gave it, for messages
 */
record ListFile(String name, String text) {
  static final String STDIN = "-";

  private static final int MAX_BYTES = 16 << 20;

  static ListFile read(String argument) {
    Path file = CommandWords.path(argument, Path.of("").toAbsolutePath());
    boolean isPiped = argument.equals(STDIN);
    try (InputStream in = isPiped ? System.in : Files.newInputStream(file)) {
      return of(isPiped ? "stdin" : argument, in.readNBytes(MAX_BYTES + 1));
    } catch (IOException e) {
      throw Disk.failure("read", file, e);
    }
  }

  static ListFile of(String name, byte[] bytes) {
    if (bytes.length > MAX_BYTES) {
      throw ErrorCode.TOO_LARGE.exception(
          "%s is over %d MiB. Split it into several batches.".formatted(name, MAX_BYTES >> 20));
    }
    // Files that were joined have a byte order mark on a later line too.
    return new ListFile(name, TextFile.decode(name, bytes).replaceAll("(?m)^\uFEFF", ""));
  }

  String place(int line) {
    return name + ", line " + line;
  }

  DroverException mistake(int line, String sentence) {
    return ErrorCode.INVALID_REQUEST.exception(place(line) + ": " + sentence);
  }

  /** Adds the entry of a line, unless the list is full. */
  <T> void add(List<Listed<T>> entries, T value, int line) {
    if (entries.size() == NewBatch.MAX_ITEMS) {
      throw mistake(line, "A batch has at most 10,000 items. Split the list here.");
    }
    entries.add(new Listed<>(value, place(line)));
  }
}
