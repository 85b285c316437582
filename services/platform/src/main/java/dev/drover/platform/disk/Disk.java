package dev.drover.platform.disk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.internal.ErrorCode;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Writes files that survive a crash whole, and explains when it cannot. */
public final class Disk {
  private Disk() {}

  /** Creates the directory, and any missing parent, for this user alone. */
  public static Path privateDirectory(Path directory) {
    try {
      return Files.isDirectory(directory)
          ? directory
          : Files.createDirectories(directory, mode(directory, "rwx------"));
    } catch (IOException e) {
      throw failure("create", directory, e);
    }
  }

  /** The file's text, which is first made up and stored, for this user alone, if there is none. */
  public static String readOrCreate(Path file, Supplier<String> initial) {
    try {
      if (!Files.exists(file) || Files.readString(file).isBlank()) {
        writeAtomically(file, (initial.get() + "\n").getBytes(UTF_8), true);
      }
      return Files.readString(file).strip();
    } catch (IOException e) {
      throw failure("read", file, e);
    }
  }

  /** Replaces the file in one step. A {@code secret} one has mode 0600 from the start. */
  public static void writeAtomically(Path file, byte[] bytes, boolean secret) {
    Path directory = privateDirectory(requireNonNull(file.toAbsolutePath().getParent()));
    Path draft = directory.resolve("." + Ids.random() + ".tmp");
    try {
      try {
        Files.createFile(draft, mode(draft, secret ? "rw-------" : "rw-rw-r--"));
        Files.write(draft, bytes);
        moveDurably(draft, file);
      } finally {
        Files.deleteIfExists(draft);
      }
    } catch (IOException e) {
      throw failure("write", file, e);
    }
  }

  public static byte[] read(Path file) {
    try {
      return Files.readAllBytes(file);
    } catch (IOException e) {
      throw failure("read", file, e);
    }
  }

  /** Of a link, its own. Empty if nothing is there. */
  public static Optional<BasicFileAttributes> attributes(Path path) {
    try {
      return Optional.of(Files.readAttributes(path, BasicFileAttributes.class, NOFOLLOW_LINKS));
    } catch (AccessDeniedException e) {
      throw failure("read", path, e);
    } catch (IOException missing) {
      return Optional.empty();
    }
  }

  /** What the directory holds, by name. Nothing, if it is missing. */
  public static List<Path> children(Path directory) {
    List<Path> children = new ArrayList<>();
    forEachChild(directory, children::add);
    return children.stream().sorted().toList();
  }

  /** Like {@link #children}, but in no order, and one at a time. */
  public static void forEachChild(Path directory, Consumer<Path> visitor) {
    try (DirectoryStream<Path> children = Files.newDirectoryStream(directory)) {
      children.forEach(visitor);
    } catch (NoSuchFileException e) {
      // It has none.
    } catch (IOException e) {
      throw failure("list", directory, e);
    } catch (DirectoryIteratorException e) {
      throw failure("list", directory, requireNonNull(e.getCause()));
    }
  }

  /** Deletes whatever is there, with all that it holds. No link is followed. */
  public static void delete(Path path) {
    if (Files.isDirectory(path, NOFOLLOW_LINKS)) {
      // Some tools, such as Go's, make their caches read-only.
      path.toFile().setWritable(true);
      children(path).forEach(Disk::delete);
    }
    try {
      Files.deleteIfExists(path);
    } catch (IOException e) {
      throw failure("delete", path, e);
    }
  }

  /** Creates the directory, or deletes what is in it. */
  public static Path emptyDirectory(Path directory) {
    children(privateDirectory(directory)).forEach(Disk::delete);
    return directory;
  }

  /** Waits for an OS lock on the file. It lasts until the channel is closed or the process ends. */
  public static FileChannel lock(Path file) {
    try {
      FileChannel channel =
          FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      channel.lock();
      return channel;
    } catch (IOException e) {
      throw failure("lock", file, e);
    }
  }

  public static DroverException failure(String verb, Path path, IOException cause) {
    return ErrorCode.DISK_ERROR.exception(
        "Cannot %s %s: %s. Check the path, its permissions and the free space."
            .formatted(verb, path, reason(cause)),
        cause);
  }

  /** A few words, without the path. */
  public static String reason(IOException cause) {
    if (cause instanceof AccessDeniedException) {
      return "permission is denied";
    }
    if (cause instanceof NoSuchFileException) {
      return "it does not exist";
    }
    if (cause instanceof FileAlreadyExistsException) {
      return "a file is in the way";
    }
    return cause instanceof FileSystemException system && system.getReason() != null
        ? system.getReason()
        : String.valueOf(cause.getMessage());
  }

  /** Renames a file within its file system, once its bytes are on the disk. */
  public static void moveDurably(Path draft, Path file) throws IOException {
    force(draft, StandardOpenOption.WRITE);
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    if (isPosix(file)) {
      force(requireNonNull(file.toAbsolutePath().getParent()), StandardOpenOption.READ);
    }
  }

  private static void force(Path path, StandardOpenOption access) throws IOException {
    try (FileChannel channel = FileChannel.open(path, access)) {
      channel.force(true);
    }
  }

  private static FileAttribute<?>[] mode(Path path, String permissions) {
    return isPosix(path)
        ? new FileAttribute<?>[] {
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions))
        }
        : new FileAttribute<?>[0];
  }

  public static boolean isPosix(Path path) {
    return path.getFileSystem().supportedFileAttributeViews().contains("posix");
  }
}
