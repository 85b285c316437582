package dev.drover.worker.workspace.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.drover.model.Ids;
import dev.drover.platform.checkpoint.Base;
import dev.drover.platform.checkpoint.Checkpoint;
import dev.drover.platform.checkpoint.Entry;
import dev.drover.platform.checkpoint.Manifest.Area;
import dev.drover.platform.disk.Disk;
import dev.drover.worker.workspace.git.CommandRunner;
import dev.drover.worker.workspace.git.Git;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Writes the files of a base's commits, byte for byte as git stores them. Git runs in a repository
 * of its own, before any of the session's settings are restored, and with every conversion off.
 */
public final class BaseCheckout {
  private BaseCheckout() {}

  /**
   * The base's objects must be in place. It also writes an index that is saved as staged changes.
   */
  public static void write(
      Checkpoint checkpoint, Path root, CommandRunner commands, Path temporary) {
    for (Base.Checkout checkout : requireNonNull(checkpoint.manifest().contents()).checkouts()) {
      Path own = Disk.privateDirectory(temporary.resolve(Ids.random()));
      Git fresh =
          Git.in(own, commands.unconfined()).withoutUsersSettings().with("GIT_CONFIG_NOSYSTEM", 1);
      fresh.run(
          "init",
          "--quiet",
          "--bare",
          "--template=",
          "--object-format=" + (checkout.commit().length() == 40 ? "sha1" : "sha256"));
      Disk.writeAtomically(
          own.resolve("info/attributes"),
          "* -text -ident -filter !eol !working-tree-encoding\n".getBytes(UTF_8),
          false);
      Path directory =
          checkout.path().isEmpty() ? root : CheckpointRestorer.inside(root, checkout.path());
      Path gitDirectory = CheckpointRestorer.inside(root, checkout.gitDirectory());
      Git git =
          fresh
              .at(Disk.privateDirectory(directory))
              .with("GIT_DIR", own)
              .with("GIT_WORK_TREE", directory)
              .with("GIT_OBJECT_DIRECTORY", gitDirectory.resolve("objects"))
              .with(
                  "GIT_CONFIG_PARAMETERS",
                  "'core.bare=false' 'core.protectNTFS=false' 'checkout.workers=0'");
      git.run("read-tree", checkout.commit());
      git.run("checkout-index", "--all", "--force");
      checkpoint
          .entry(Area.GIT, StagedIndex.PATH)
          .filter(index -> index.kind() == Entry.Kind.STAGED && checkout.path().isEmpty())
          .ifPresent(
              index -> {
                try {
                  git.withInput(checkpoint.read(index).readAllBytes())
                      .run("update-index", "-z", "--index-info");
                  Files.move(own.resolve("index"), root.resolve(StagedIndex.PATH));
                } catch (IOException e) {
                  throw Disk.failure("write", root.resolve(StagedIndex.PATH), e);
                }
              });
    }
  }
}
