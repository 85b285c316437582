package dev.drover.platform.checkpoint;

import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** A pack that is being written: a zip file whose entries are chunks, named by their hashes. */
final class PackWriter implements Closeable {
  private final OutputStream file;
  private final ZipOutputStream zip;

  PackWriter(Path draft) throws IOException {
    file = new BufferedOutputStream(Files.newOutputStream(draft));
    zip = new ZipOutputStream(file);
    zip.setLevel(Deflater.BEST_SPEED);
  }

  void add(String hash, byte[] chunk) throws IOException {
    zip.putNextEntry(new ZipEntry(hash));
    zip.write(chunk);
  }

  /** A zip that cannot be finished leaves its file open, which would keep a full disk full. */
  @Override
  public void close() throws IOException {
    try (file) {
      zip.close();
    }
  }
}
