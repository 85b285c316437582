package dev.drover.worker.workspace.checkpoint;

import dev.drover.platform.checkpoint.Entry;
import dev.drover.platform.checkpoint.Packer;
import dev.drover.platform.disk.FileNames;
import dev.drover.worker.redact.Secrets;
import dev.drover.worker.workspace.git.Git;
import dev.drover.worker.workspace.git.Repository;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Turns the paths that a scan has found into entries, and reads only those that have changed. */
final class FileCopier {
  private final Packer packer;
  private final Git git;
  private final Secrets secrets;
  private final GitPointers pointers;
  private final @Nullable String indexBase;

  /** {@code indexBase} is the commit against which the workspace's index may be saved. */
  FileCopier(Packer packer, Git git, GitPointers pointers, @Nullable String indexBase) {
    this.packer = packer;
    this.git = git;
    this.secrets = git.secrets();
    this.pointers = pointers;
    this.indexBase = indexBase;
  }

  /** Gives {@code entries} each node that is still there, with its entry. */
  void copy(List<FileNode> nodes, long maxBytes, BiConsumer<FileNode, Entry> entries) {
    Map<FileNode, String> tooMuch = SizeLimit.leftOut(nodes, maxBytes);
    Set<String> skipped = new HashSet<>();
    for (FileNode node : nodes) {
      if (SizeLimit.isAtOrUnder(node.path, skipped)) {
        continue;
      }
      String reason = tooMuch.get(node);
      Entry entry = reason == null ? entryOf(node) : unsaved(node, reason);
      if (entry != null) {
        entries.accept(node, entry);
      }
      if (reason != null && node.isDirectory()) {
        skipped.add(node.path);
      }
    }
  }

  private @Nullable Entry entryOf(FileNode node) {
    if (node.problem() == null && node.savedAt != node.version()) {
      try {
        Entry now = read(node);
        node.entry = node.entry != null && node.entry.holdsSameAs(now) ? node.entry : now;
        node.savedAt = node.version();
      } catch (IOException e) {
        node.fail(e);
        node.entry = null;
      }
    }
    return node.problem() == null ? node.entry : unsaved(node, node.problem());
  }

  private Entry read(FileNode node) throws IOException {
    FileStat stat = node.stat();
    if (stat.isDirectory()) {
      return new Entry(node.path, Entry.Kind.DIRECTORY, stat.permissions(), 0, 0, null, null);
    }
    if (stat.isLink()) {
      return Entry.link(node.path, FileNames.of(Files.readSymbolicLink(node.file)));
    }
    if (node.role() == PathRole.SETTINGS) {
      Optional<byte[]> text =
          GitSettings.harmless(
              git, node.readSmall(), workTree -> pointers.relocate(node, workTree));
      return text.isEmpty()
          ? unsaved(node, "git cannot read these settings")
          : add(node, Entry.Kind.POINTER, secrets.mask(text.get()));
    }
    if (node.role() == PathRole.POINTER) {
      Optional<byte[]> text = pointers.rewrite(node);
      return text.isEmpty()
          ? unsaved(
              node,
              "it names a worktree or a repository outside the workspace, which is not saved either")
          : add(node, Entry.Kind.POINTER, secrets.mask(text.get()));
    }
    if (indexBase != null && node.path.equals(StagedIndex.PATH)) {
      Optional<byte[]> staged = StagedIndex.since(indexBase, Repository.at(git.directory()), git);
      if (staged.isPresent()) {
        return add(node, Entry.Kind.STAGED, staged.get());
      }
    }
    try (InputStream in = node.open()) {
      return packer.add(
          new Entry(
              node.path,
              Entry.Kind.FILE,
              stat.permissions(),
              stat.bytes(),
              stat.modifiedMillis(),
              null,
              null),
          node.role() == PathRole.BINARY ? in : secrets.mask(in));
    }
  }

  private Entry add(FileNode node, Entry.Kind kind, byte[] bytes) throws IOException {
    return packer.add(
        new Entry(node.path, kind, node.stat().permissions(), bytes.length, 0, null, null),
        new ByteArrayInputStream(bytes));
  }

  private static Entry unsaved(FileNode node, String reason) {
    return node.exists() && !node.isDirectory()
        ? Entry.unsaved(node.path, node.stat().bytes(), node.stat().modifiedMillis(), reason)
        : Entry.unsaved(node.path, 0, 0, reason);
  }
}
