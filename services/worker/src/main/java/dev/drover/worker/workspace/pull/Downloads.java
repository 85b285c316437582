package dev.drover.worker.workspace.pull;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import com.google.common.io.ByteStreams;
import dev.drover.model.SessionId;
import dev.drover.model.api.SessionWork;
import dev.drover.model.event.Blob;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.blobs.Lifetime;
import dev.drover.platform.disk.Disk;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * Stores files as blobs that only one caller learns the names of. A sandbox can write where the
 * files are, so no link is followed.
 */
final class Downloads {
  private final Blobs blobs;
  private final SessionId session;

  Downloads(Blobs blobs, SessionId session) {
    this.blobs = blobs.keeping(Lifetime.DOWNLOAD);
    this.session = session;
  }

  private interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  /** {@code what} names the content in a refusal. */
  Blob file(String what, String contentType, Path file) {
    checkSize(what, List.of(file));
    return store(contentType, out -> copy(file, out));
  }

  /** Each file has its key as its name. */
  Blob zip(String what, Map<String, Path> files) {
    checkSize(what, files.values());
    return store(
        "application/zip",
        out -> {
          try (ZipOutputStream zip = new ZipOutputStream(out)) {
            zip.setLevel(Deflater.BEST_SPEED);
            for (Map.Entry<String, Path> file : files.entrySet()) {
              zip.putNextEntry(new ZipEntry(file.getKey()));
              copy(file.getValue(), zip);
            }
          }
        });
  }

  private void checkSize(String what, Collection<Path> files) {
    long bytes = files.stream().mapToLong(file -> file.toFile().length()).sum();
    if (bytes > SessionWork.MAX_BYTES) {
      throw ErrorCode.TOO_LARGE.exception(
          "The session's %s come to %d MiB, and a pull takes at most %d. Fetch first, so that less is missing, or have large files ignored."
              .formatted(what, bytes >> 20, SessionWork.MAX_BYTES >> 20));
    }
    blobs.reserve().checkRoomFor(bytes);
  }

  private Blob store(String contentType, Content content) {
    Path draft = blobs.store().newDraft();
    try {
      try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(draft))) {
        content.writeTo(out);
      }
      return blobs.adopt(session, draft, contentType);
    } catch (IOException e) {
      throw Disk.failure("write", draft, e);
    } finally {
      Disk.delete(draft);
    }
  }

  private static void copy(Path file, OutputStream out) throws IOException {
    if (!Files.isRegularFile(file, NOFOLLOW_LINKS)) {
      throw new IOException(file + " is no regular file");
    }
    try (InputStream in = Files.newInputStream(file, NOFOLLOW_LINKS)) {
      ByteStreams.limit(in, SessionWork.MAX_BYTES).transferTo(out);
    }
  }
}
