package dev.drover.gateway.diff;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE_NEW;

import dev.drover.platform.diff.GitRunner;
import dev.drover.platform.diff.Version;
import dev.drover.platform.disk.Disk;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Gives git many blobs in one stream, of which it makes one pack. A file for each blob, and another
 * for its object, would cost several times as much.
 */
final class BlobImport implements AutoCloseable {
  private final Path file;
  private final OutputStream stream;
  private final Map<String, String> modes = new LinkedHashMap<>();

  /** The file must not exist. */
  BlobImport(Path file) throws IOException {
    this.file = file;
    this.stream = new BufferedOutputStream(Files.newOutputStream(file, CREATE_NEW), 1 << 16);
  }

  /** The content has exactly that many bytes. */
  void add(String path, String mode, long bytes, InputStream content) throws IOException {
    modes.put(path, mode);
    stream.write(("blob\nmark :" + modes.size() + "\ndata " + bytes + "\n").getBytes(UTF_8));
    content.transferTo(stream);
    stream.write(("\nget-mark :" + modes.size() + "\n").getBytes(UTF_8));
  }

  /** Stores what was added, and returns each path's version. */
  Map<String, Version> storeIn(TemporaryGit git) throws IOException {
    Map<String, Version> versions = new HashMap<>();
    if (!modes.isEmpty()) {
      stream.flush();
      byte[] printed =
          git.with(GitRunner.KEEP_MEMORY, GitRunner.KEPT_BYTES)
              .run(file, "fast-import", "--quiet", "--depth=0", "--big-file-threshold=1m");
      Iterator<String> ids = new String(printed, UTF_8).lines().iterator();
      modes.forEach((path, mode) -> versions.put(path, new Version(mode, ids.next())));
    }
    return versions;
  }

  @Override
  public void close() throws IOException {
    stream.close();
    Disk.delete(file);
  }
}
