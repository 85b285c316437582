package dev.drover.worker.workspace.copy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.Text;
import dev.drover.model.event.Blob;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Edit;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.blobs.ObjectStore;
import dev.drover.platform.diff.Comparison;
import dev.drover.platform.disk.Disk;
import dev.drover.worker.workspace.git.CommandRunner;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts people's files into a workspace. It follows no link, and replaces no directory. */
public final class FileEditor {
  /** Git ignores it, so attachments are in no diff or commit. Checkpoints hold it all the same. */
  public static final String ATTACHMENTS = Comparison.ATTACHMENTS;

  private static final int NAME_CHARS = 60;

  private final Path root;
  private final Blobs blobs;
  private final CommandRunner commands;

  public FileEditor(Path root, Blobs blobs, CommandRunner commands) {
    this.root = root;
    this.blobs = blobs;
    this.commands = commands;
  }

  /**
   * A name that no shell, option parser or file system makes anything of. It keeps its extension.
   */
  public static String safeName(@Nullable String given) {
    String name =
        requireNonNullElse(given, "")
            .replaceFirst("(?s).*[/\\\\]", "")
            .replaceAll("[^\\p{L}\\p{N}._-]+", "_");
    int[] letters = name.codePoints().toArray();
    int kept = Math.min(letters.length, NAME_CHARS);
    name = new String(letters, letters.length - kept, kept).replaceAll("^[._-]+|\\.+$", "");
    return name.isEmpty() ? "file" : name;
  }

  /** Returns the file, or throws a {@link DroverException} that says what is in its way. */
  public Path check(String path) {
    Path file = root.resolve(path);
    boolean clear =
        file.normalize().equals(file)
            && file.startsWith(root)
            && !Files.isDirectory(file, NOFOLLOW_LINKS)
            && Stream.iterate(file.getParent(), parent -> !root.equals(parent), Path::getParent)
                .allMatch(
                    parent ->
                        Files.isDirectory(parent, NOFOLLOW_LINKS)
                            || !Files.exists(parent, NOFOLLOW_LINKS));
    if (!clear) {
      throw ErrorCode.CONFLICT.exception(
          "'"
              + Text.oneLine(path, 200)
              + "' is a directory, or a link or a file is on the way to it. Name another path.");
    }
    return file;
  }

  /** A file that was read through the API has its secrets masked, so they are put back. */
  public void apply(Edit edit) {
    Path file = check(edit.path());
    if (edit.content() == null) {
      Disk.delete(file);
    } else {
      write(file, edit.content(), commands.secrets()::unmask);
    }
  }

  /** Returns its path in the workspace. Two files of one name get two folders. */
  public String attach(Blob attachment) {
    String path =
        "%s/%s/%s"
            .formatted(
                ATTACHMENTS,
                Ids.digest(attachment.blob()).substring(0, 8),
                safeName(attachment.name()));
    Path ignores = check(ATTACHMENTS + "/.gitignore");
    if (!Files.exists(ignores, NOFOLLOW_LINKS)) {
      Disk.writeAtomically(ignores, "*\n".getBytes(UTF_8), false);
    }
    write(check(path), attachment, UnaryOperator.identity());
    return path;
  }

  private void write(Path file, Blob content, UnaryOperator<InputStream> filter) {
    Path draft = file.resolveSibling("." + Ids.random() + ".tmp");
    try (ObjectStore.Fetched fetched = blobs.fetch(content.blob());
        InputStream in = filter.apply(Files.newInputStream(fetched.file()))) {
      Files.createDirectories(requireNonNull(file.getParent()));
      Files.copy(in, draft);
      if (Files.isRegularFile(file, NOFOLLOW_LINKS) && Disk.isPosix(file)) {
        Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(file));
      }
      Disk.moveDurably(draft, file);
    } catch (IOException e) {
      throw Disk.failure("write", file, e);
    } finally {
      draft.toFile().delete();
    }
  }
}
