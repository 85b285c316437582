package dev.drover.platform.bases;

import static java.util.Objects.requireNonNull;

import dev.drover.model.Ids;
import dev.drover.platform.disk.Disk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.function.Consumer;
import java.util.zip.CRC32C;

/**
 * Reads and copies files that never change. A copy is read-only, and shares nothing with its
 * source. SHA-256 names a file; CRC-32C finds damage, and costs next to nothing.
 */
public final class ImmutableFiles {
  private static final int BUFFER_BYTES = 256 << 10;

  private ImmutableFiles() {}

  public static String sha256(Path file) {
    MessageDigest digest = Ids.sha256();
    read(file, digest::update);
    return HexFormat.of().formatHex(digest.digest());
  }

  public static long crc(Path file) {
    CRC32C crc = new CRC32C();
    read(file, crc::update);
    return crc.getValue();
  }

  /** Replaces {@code target}. */
  public static void copy(Path source, Path target) {
    try {
      Files.createDirectories(requireNonNull(target.getParent()));
      Files.copy(source, target, StandardCopyOption.REPLACE_EXISTING);
      target.toFile().setReadOnly();
    } catch (IOException e) {
      throw Disk.failure("write", target, e);
    }
  }

  private static void read(Path file, Consumer<ByteBuffer> reader) {
    ByteBuffer buffer = ByteBuffer.allocate(BUFFER_BYTES);
    try (FileChannel channel = FileChannel.open(file)) {
      while (channel.read(buffer.clear()) >= 0) {
        reader.accept(buffer.flip());
      }
    } catch (IOException e) {
      throw Disk.failure("read", file, e);
    }
  }
}
