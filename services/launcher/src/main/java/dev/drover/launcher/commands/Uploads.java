package dev.drover.launcher.commands;

import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.disk.Disk;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads what is to be uploaded. It is held in memory, so that a request can be repeated. */
public final class Uploads {
  /** Reading takes twice the room, and so does sending. */
  private static final int MAX_BYTES =
      (int) Math.min(Runtime.getRuntime().maxMemory() / 6, Integer.MAX_VALUE / 2);

  private Uploads() {}

  public static byte[] ofFile(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      return read(in, file.toString());
    } catch (IOException e) {
      throw Disk.failure("read", file, e);
    }
  }

  static byte[] ofStdin() throws IOException {
    return read(System.in, "What is on stdin");
  }

  private static byte[] read(InputStream in, String name) throws IOException {
    byte[] bytes = in.readNBytes(MAX_BYTES + 1);
    if (bytes.length > MAX_BYTES) {
      throw ErrorCode.TOO_LARGE.exception(
          "%s is over %d MiB, which is all that this command has room for. Send a smaller file."
              .formatted(name, MAX_BYTES >> 20));
    }
    return bytes;
  }
}
