package dev.drover.launcher.commands;

import dev.drover.model.DroverException;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.config.CommandWords;
import dev.drover.platform.config.TextFile;
import dev.drover.platform.disk.Disk;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The text of a file that a command's argument names, or of stdin.
 *
 * @param name as the user gave it, for messages
 */
public record InputFile(String name, String text) {
  public static final String STDIN = "-";

  private static final int MAX_BYTES = 16 << 20;

  public static InputFile read(String argument) {
    Path file = CommandWords.path(argument, Path.of("").toAbsolutePath());
    boolean isPiped = argument.equals(STDIN);
    try (InputStream in = isPiped ? System.in : Files.newInputStream(file)) {
      return of(isPiped ? "stdin" : argument, in.readNBytes(MAX_BYTES + 1));
    } catch (IOException e) {
      throw Disk.failure("read", file, e);
    }
  }

  public static InputFile of(String name, byte[] bytes) {
    if (bytes.length > MAX_BYTES) {
      throw ErrorCode.TOO_LARGE.exception(
          "%s is over %d MiB. Split it into smaller ones.".formatted(name, MAX_BYTES >> 20));
    }
    // Files that were joined have a byte order mark on a later line too.
    return new InputFile(name, TextFile.decode(name, bytes).replaceAll("(?m)^\uFEFF", ""));
  }

  public String place(int line) {
    return name + ", line " + line;
  }

  public DroverException mistake(int line, String sentence) {
    return ErrorCode.INVALID_REQUEST.exception(place(line) + ": " + sentence);
  }
}
