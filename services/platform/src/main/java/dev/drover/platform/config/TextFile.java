package dev.drover.platform.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.disk.Disk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads a settings file as editors save it: UTF-8, or UTF-16 with a byte order mark. */
public final class TextFile {
  private TextFile() {}

  public static String read(Path file) {
    try {
      return decode(file.toString(), Files.readAllBytes(file));
    } catch (IOException e) {
      throw Disk.failure("read", file, e);
    }
  }

  /** The name is the file's, for a refusal. */
  public static String decode(String name, byte[] bytes) {
    // The marks FE FF and FF FE, in either order.
    boolean utf16 =
        bytes.length >= 2 && (bytes[0] & bytes[1]) == (byte) 0xFE && bytes[0] != bytes[1];
    try {
      String text =
          (utf16 ? StandardCharsets.UTF_16 : UTF_8)
              .newDecoder()
              .decode(ByteBuffer.wrap(bytes))
              .toString();
      return text.startsWith("\uFEFF") ? text.substring(1) : text;
    } catch (CharacterCodingException e) {
      throw ErrorCode.INVALID_CONFIG.exception(name + " is not UTF-8 text. Save it as UTF-8.");
    }
  }
}
