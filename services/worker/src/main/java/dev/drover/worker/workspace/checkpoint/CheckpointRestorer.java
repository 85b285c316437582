package dev.drover.worker.workspace.checkpoint;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.drover.model.Ids;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.checkpoint.Base;
import dev.drover.platform.checkpoint.Checkpoint;
import dev.drover.platform.checkpoint.Entry;
import dev.drover.platform.checkpoint.Manifest;
import dev.drover.platform.checkpoint.Manifest.Area;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.FileNames;
import dev.drover.worker.workspace.copy.ConversationFiles;
import dev.drover.worker.workspace.git.CommandRunner;
import dev.drover.worker.workspace.git.Git;
import dev.drover.worker.workspace.git.LfsPointer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Writes a checkpoint's files into a fresh copy. */
public final class CheckpointRestorer {
  private final Checkpoint checkpoint;
  private final Manifest manifest;
  private final CommandRunner commands;

  public CheckpointRestorer(Checkpoint checkpoint, CommandRunner commands) {
    this.checkpoint = checkpoint;
    this.manifest = checkpoint.manifest();
    this.commands = commands;
  }

  /** Adds the commits of a checkpoint of format 1 to the repository, and moves no ref. */
  public void commits(Git git, Path temporary) {
    checkpoint
        .entry(Area.GIT, Manifest.BUNDLE)
        .ifPresent(
            entry -> {
              Path bundle = temporary.resolve(Manifest.BUNDLE);
              checkpoint.write(entry, bundle, UnaryOperator.identity());
              git.run("bundle", "unbundle", bundle.toString());
            });
  }

  /** Applies the changes that a fork of a user's directory begins with, in format 1. */
  public void changes(Git git, Path temporary) {
    checkpoint
        .entry(Area.GIT, Manifest.START)
        .filter(entry -> entry.bytes() > 0)
        .ifPresent(
            entry -> {
              Path patch = temporary.resolve(Manifest.START);
              checkpoint.write(entry, patch, commands.secrets()::unmask);
              git.run("apply", "--whitespace=nowarn", patch.toString());
            });
  }

  /** Writes the areas over what is under the root. */
  public void files(Path root, Area... areas) {
    List<Entry> entries =
        Stream.of(areas).flatMap(area -> checkpoint.entries(area).stream()).toList();
    entries.stream()
        .filter(entry -> entry.kind() == Entry.Kind.ABSENT)
        .forEach(entry -> delete(root, entry.path()));
    entries.forEach(entry -> write(root, entry));
    // Last, and from the inside out, as a directory may be read-only.
    entries.stream()
        .filter(entry -> entry.kind() == Entry.Kind.DIRECTORY)
        .sorted(Comparator.comparing(Entry::path).reversed())
        .forEach(entry -> finish(entry, inside(root, entry.path())));
  }

  /**
   * Writes the files that the base's LFS pointers stand for, from the base's own objects. Returns
   * those that stay pointers.
   */
  public List<Entry> lfsFiles(Path root, List<Base.Checkout> checkouts) {
    List<Entry> lacking = new ArrayList<>();
    for (Entry entry : checkpoint.entries(Area.WORK)) {
      if (entry.kind() == Entry.Kind.LFS) {
        checkouts.stream()
            .map(
                checkout ->
                    inside(
                        root,
                        checkout.gitDirectory()
                            + "/"
                            + LfsPointer.pathOf(requireNonNull(entry.text()))))
            .filter(object -> Files.isRegularFile(object, NOFOLLOW_LINKS))
            .findFirst()
            .ifPresentOrElse(
                object -> copy(object, clear(root, entry), entry),
                () ->
                    lacking.add(
                        Entry.unsaved(
                            entry.path(),
                            0,
                            0,
                            "the repository no longer has this LFS content. Run git lfs pull")));
      }
    }
    return lacking;
  }

  /** The home is the user's, so its own links are followed. Returns the files written. */
  public List<String> conversation(Path home, String directory, Path temporary) {
    List<String> paths = new ArrayList<>();
    for (Entry entry : checkpoint.entries(Area.HOME)) {
      // A fork has only the conversation that it renames. Any other is still its original's.
      Manifest.Rename rename = manifest.rename();
      if (entry.kind() != Entry.Kind.FILE
          || (rename != null && !entry.path().contains(rename.from()))) {
        continue;
      }
      String path =
          renamed(ConversationFiles.relocate(entry.path(), manifest.directory(), directory));
      Path file = commands.checked(inside(home, path));
      Path draft =
          Disk.privateDirectory(requireNonNull(file.getParent())).resolve("." + Ids.random());
      try {
        Path saved = temporary.resolve(Ids.random());
        checkpoint.write(entry, saved, commands.secrets()::unmask);
        ConversationFiles.relocate(saved, draft, manifest.directory(), directory, rename);
        finish(entry, draft);
        Disk.moveDurably(draft, file);
      } catch (IOException e) {
        throw Disk.failure("write", file, e);
      } finally {
        Disk.delete(draft);
      }
      paths.add(path);
    }
    return paths;
  }

  private static void copy(Path source, Path file, Entry entry) {
    try {
      finish(entry, Files.copy(source, file));
    } catch (IOException e) {
      throw Disk.failure("write", file, e);
    }
  }

  private String renamed(String text) {
    Manifest.Rename rename = manifest.rename();
    return rename == null ? text : text.replace(rename.from(), rename.to());
  }

  private void delete(Path root, String path) {
    Path file = inside(root, path);
    if (parentsOf(root, file).allMatch(parent -> Files.isDirectory(parent, NOFOLLOW_LINKS))) {
      Disk.delete(file);
      // Format 1 names only files, and leaves the directories that they empty to git's custom.
      if (manifest.contents() == null) {
        parentsOf(root, file).forEach(parent -> parent.toFile().delete());
      }
    }
  }

  private void write(Path root, Entry entry) {
    try {
      switch (entry.kind()) {
        case DIRECTORY -> Files.createDirectories(clear(root, entry));
        case LINK -> link(clear(root, entry), moved(requireNonNull(entry.text()), root));
        case FILE -> {
          Path file = clear(root, entry);
          checkpoint.write(entry, file, commands.secrets()::unmask);
          finish(entry, file);
        }
        case POINTER -> {
          String text =
              FileNames.decode(commands.secrets().unmask(checkpoint.read(entry)).readAllBytes());
          finish(entry, Files.write(clear(root, entry), FileNames.encode(moved(text, root))));
        }
        case ABSENT, LFS, STAGED, UNSAVED -> {}
      }
    } catch (IOException e) {
      throw Disk.failure("write", FileNames.resolve(root, entry.path()), e);
    }
  }

  /** The old directory may be another session's, so what named it now names the new one. */
  private String moved(String text, Path root) {
    return text.replaceAll(
        "(?<![^\\s\"])" + Pattern.quote(manifest.directory()) + "(?![^/\\n\"])",
        Matcher.quoteReplacement(root.toString()));
  }

  private void link(Path file, String target) throws IOException {
    Path exact = FileNames.toPath(target);
    Files.createSymbolicLink(file, exact);
    // The JDK cannot write two slashes in a row, and to git that would be a change.
    if (!FileNames.of(exact).equals(target)) {
      commands
          .unconfined()
          .run(
              List.of("xargs", "-0", "ln", "-sfn", "--"),
              Path.of("/"),
              commands.environment(),
              false,
              FileNames.join(List.of(target, FileNames.of(file))));
    }
  }

  /** Removes what is in the way, so that nothing is ever written through a link. */
  private static Path clear(Path root, Entry entry) {
    Path file = inside(root, entry.path());
    for (Path parent : parentsOf(root, file).sorted().toList()) {
      if (!Files.isDirectory(parent, NOFOLLOW_LINKS)) {
        Disk.delete(parent);
        try {
          Files.createDirectory(parent);
        } catch (IOException e) {
          throw Disk.failure("create", parent, e);
        }
      }
    }
    if (entry.kind() != Entry.Kind.DIRECTORY || !Files.isDirectory(file, NOFOLLOW_LINKS)) {
      Disk.delete(file);
    }
    return file;
  }

  private static void finish(Entry entry, Path file) {
    try {
      if (entry.modified() != 0) {
        Files.setLastModifiedTime(file, FileTime.fromMillis(entry.modified()));
      }
      Files.setAttribute(file, "unix:mode", entry.mode());
    } catch (IOException e) {
      throw Disk.failure("write", file, e);
    }
  }

  /** Innermost first. */
  private static Stream<Path> parentsOf(Path root, Path file) {
    return Stream.iterate(file.getParent(), parent -> !root.equals(parent), Path::getParent);
  }

  public static Path inside(Path root, String path) {
    Path file = FileNames.resolve(root, path);
    if (!file.normalize().equals(file) || !file.startsWith(root) || file.equals(root)) {
      throw ErrorCode.CHECKPOINT_DAMAGED.exception(
          "The checkpoint names a path outside its workspace. Start a new session.");
    }
    return file;
  }
}
