package dev.drover.worker.workspace.copy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.api.FileView;
import dev.drover.model.event.Blob;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.diff.QuotedPaths;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.FileNames;
import dev.drover.worker.redact.Secrets;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Shows a workspace's files, and nothing outside it. */
public final class FileViewer {
  private static final int MAX_TEXT_BYTES = 100 * 1024;
  private static final int MAX_FILE_BYTES = 100 << 20;
  private static final int MAX_LISTED_CHARS = 120_000;

  private final SessionId session;
  private final Path root;
  private final Blobs blobs;
  private final Secrets secrets;

  public FileViewer(SessionId session, Path root, Blobs blobs, Secrets secrets) {
    this.secrets = secrets;
    this.session = session;
    this.root = root;
    this.blobs = blobs;
  }

  /** Stores a copy of the file, with its secrets masked. */
  public static Blob toBlob(
      Path file, String contentType, SessionId owner, Blobs blobs, Secrets secrets) {
    Path draft = blobs.store().newDraft();
    try (InputStream in = secrets.mask(Files.newInputStream(file, NOFOLLOW_LINKS))) {
      Files.copy(in, draft);
      return blobs.adopt(owner, draft, contentType);
    } catch (IOException e) {
      throw Disk.failure("read", file, e);
    } finally {
      Disk.delete(draft);
    }
  }

  public FileView show(String path) {
    Path file = locate(path);
    try {
      if (Files.isDirectory(file, NOFOLLOW_LINKS)) {
        return list(path, file);
      }
      if (!Files.isRegularFile(file, NOFOLLOW_LINKS)) {
        throw notFound(path);
      }
      return read(path, file);
    } catch (IOException e) {
      throw Disk.failure("read", file, e);
    }
  }

  /** What is outside gets the same answer whether or not it exists. */
  private Path locate(String path) {
    try {
      Path real = resolve(path).toRealPath();
      if (real.startsWith(root.toRealPath())) {
        return real;
      }
    } catch (IOException | InvalidPathException e) {
      throw notFound(path);
    }
    throw notFound(path);
  }

  /** Each name is as a listing gives it. */
  private Path resolve(String path) {
    Path file = path.startsWith("/") ? root.resolve("/") : root;
    for (String name : Stream.of(path.split("/")).filter(each -> !each.isEmpty()).toList()) {
      Path plain = file.resolve(name);
      file =
          name.startsWith("\"") && Files.isDirectory(file) && Files.isReadable(file)
              ? Disk.children(file).stream()
                  .filter(child -> nameOf(child).equals(name))
                  .findFirst()
                  .orElse(plain)
              : plain;
    }
    return file;
  }

  /** One that is not UTF-8 is quoted as git quotes it. */
  private static String nameOf(Path file) {
    return QuotedPaths.unlessUnicode(FileNames.of(requireNonNull(file.getFileName())));
  }

  private FileView list(String path, Path directory) {
    List<FileView> entries = new ArrayList<>();
    int chars = 0;
    for (Path child : Disk.children(directory)) {
      String name = secrets.redact(nameOf(child));
      chars += name.length() + 10;
      if (chars > MAX_LISTED_CHARS) {
        break;
      }
      Disk.attributes(child).ifPresent(found -> entries.add(entry(name, found)));
    }
    return new FileView(path, "directory", 0, null, null, entries, chars > MAX_LISTED_CHARS);
  }

  private static FileView entry(String name, BasicFileAttributes found) {
    String type = found.isSymbolicLink() ? "link" : found.isDirectory() ? "directory" : "file";
    return new FileView(
        name, type, found.isRegularFile() ? found.size() : 0, null, null, null, false);
  }

  private FileView read(String path, Path file) throws IOException {
    byte[] bytes;
    try (InputStream in = secrets.mask(Files.newInputStream(file, NOFOLLOW_LINKS))) {
      bytes = in.readNBytes(MAX_TEXT_BYTES + 1);
    }
    String text = new String(bytes, UTF_8);
    if (bytes.length <= MAX_TEXT_BYTES
        && text.indexOf('\0') < 0
        && Arrays.equals(text.getBytes(UTF_8), bytes)) {
      return new FileView(path, "file", bytes.length, text, null, null, false);
    }
    if (Files.size(file) > MAX_FILE_BYTES) {
      throw ErrorCode.TOO_LARGE.exception(
          "A file is served only up to 100 MiB. Publish it instead.");
    }
    Blob content = toBlob(file, "application/octet-stream", session, blobs, secrets);
    return new FileView(path, "file", content.bytes(), null, content, null, false);
  }

  private static DroverException notFound(String path) {
    return ErrorCode.FILE_NOT_FOUND.exception(
        "The workspace has no '"
            + Text.oneLine(path, 200)
            + "'. A path starts at the workspace and cannot leave it, through a link either.");
  }
}
