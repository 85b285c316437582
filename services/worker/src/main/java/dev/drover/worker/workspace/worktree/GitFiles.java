package dev.drover.worker.workspace.worktree;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.util.Objects.requireNonNull;

import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.FileNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Reads and writes the files of a git directory. Their text has a character for each byte, since
 * git's names and messages need not be UTF-8.
 */
public final class GitFiles {
  private static final int MAX_POINTER_BYTES = 8192;

  private GitFiles() {}

  /** A name, as such text has it. */
  static String asBytes(String name) {
    return new String(FileNames.encode(name), ISO_8859_1);
  }

  /** The reverse of {@link #asBytes}. */
  static String asName(String bytes) {
    return FileNames.decode(bytes.getBytes(ISO_8859_1));
  }

  /** Where a {@code .git}, {@code gitdir} or {@code commondir} file points. */
  public static Optional<Path> pointerIn(Path file) {
    return Disk.attributes(file)
        .filter(found -> found.isRegularFile() && found.size() < MAX_POINTER_BYTES)
        .map(found -> read(file))
        .map(text -> text.replaceFirst("^gitdir: ", "").replaceFirst("[\r\n]+$", ""))
        .filter(path -> !path.isEmpty() && path.indexOf(0) < 0)
        .map(path -> FileNames.resolve(requireNonNull(file.getParent()), asName(path)).normalize());
  }

  public static List<String> filesUnder(Path directory) {
    return filesUnder(directory, path -> true);
  }

  /** The relative paths of the regular files, through no link and only wanted directories. */
  static List<String> filesUnder(Path directory, Predicate<String> wanted) {
    List<String> files = new ArrayList<>();
    collect(directory, "", wanted, files);
    return files;
  }

  /** Empty if there is no such file. */
  static String read(Path file) {
    try {
      return Files.isRegularFile(file) ? Files.readString(file, ISO_8859_1) : "";
    } catch (NoSuchFileException deletedMeanwhile) {
      return "";
    } catch (IOException e) {
      throw Disk.failure("read", file, e);
    }
  }

  /** Leaves a file alone that already has this text. */
  static void write(Path file, String text) {
    if (!Files.isRegularFile(file, NOFOLLOW_LINKS) || !text.equals(read(file))) {
      Disk.writeAtomically(file, text.getBytes(ISO_8859_1), false);
    }
  }

  /** Quick, for a note that a crash may spoil. */
  static void overwrite(Path file, String text) {
    try {
      Files.writeString(file, text, ISO_8859_1);
    } catch (IOException e) {
      throw Disk.failure("write", file, e);
    }
  }

  /** Keeps the time, by which git judges an index. A file that git has just deleted is no error. */
  static void copy(Path from, Path to) {
    try {
      if (!Files.isRegularFile(to) || Files.mismatch(from, to) >= 0) {
        Disk.privateDirectory(requireNonNull(to.getParent()));
        Files.copy(from, to, REPLACE_EXISTING, COPY_ATTRIBUTES, NOFOLLOW_LINKS);
      }
    } catch (NoSuchFileException deletedMeanwhile) {
      Disk.delete(to);
    } catch (IOException e) {
      throw Disk.failure("copy", from, e);
    }
  }

  /** Copies directories and regular files, and follows no link. */
  static void copyAll(Path from, Path to) {
    if (Files.isDirectory(from, NOFOLLOW_LINKS)) {
      Disk.privateDirectory(to);
      Disk.children(from).forEach(child -> copyAll(child, to.resolve(child.getFileName())));
    } else if (Files.isRegularFile(from, NOFOLLOW_LINKS)) {
      copy(from, to);
    }
  }

  static void move(Path from, Path to) {
    try {
      Files.move(from, to, ATOMIC_MOVE);
    } catch (IOException e) {
      throw Disk.failure("move", from, e);
    }
  }

  private static void collect(
      Path directory, String prefix, Predicate<String> wanted, List<String> files) {
    for (Path child : Disk.children(directory)) {
      String path = prefix + FileNames.of(requireNonNull(child.getFileName()));
      if (!wanted.test(path)) {
        continue;
      }
      if (Files.isDirectory(child, NOFOLLOW_LINKS)) {
        collect(child, path + "/", wanted, files);
      } else if (Files.isRegularFile(child, NOFOLLOW_LINKS)) {
        files.add(path);
      }
    }
  }
}
