package dev.drover.worker.workspace.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.platform.disk.Disk;
import dev.drover.worker.workspace.copy.LocalCopy;
import dev.drover.worker.workspace.git.Git;
import dev.drover.worker.workspace.worktree.UserSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;

/**
 * A bare repository that talks to the remote in another's place. Only the worker writes to it, and
 * no sandbox sees it, so no hook or setting of an agent's is read.
 */
final class StandIn implements AutoCloseable {
  private static final String TRACKING_REFS = "refs/remotes/origin";

  final Git git;
  private final Git repository;
  private final LocalCopy copy;

  private StandIn(Git git, Git repository, LocalCopy copy) {
    this.git = git;
    this.repository = repository;
    this.copy = copy;
  }

  /** Makes an empty one for {@code repository}, with that URL as its origin. */
  static StandIn of(Git repository, String url, LocalCopy copy) {
    Git git = repository.unconfinedAt(Disk.emptyDirectory(copy.standIn()));
    String format = repository.run("rev-parse", "--show-object-format");
    git.run("init", "--quiet", "--bare", "--template=", "--object-format=" + format);
    Path config = git.directory().resolve("config");
    // Not by git config, as the URL may hold a login, and anyone can read a command line.
    Disk.writeAtomically(
        config,
        (new String(Disk.read(config), UTF_8) + UserSettings.line("remote.origin.url", url))
            .getBytes(UTF_8),
        true);
    return new StandIn(git, repository, copy);
  }

  /** Gives it these commits, and the refs that tell git and git-lfs what origin already has. */
  void fill(List<String> commits) {
    if (repository.isConfined()) {
      copyObjects(commits);
    } else {
      borrowObjects();
    }
    Path shallow = repository.pathOf("shallow");
    if (Files.isRegularFile(shallow)) {
      Disk.writeAtomically(git.directory().resolve("shallow"), Disk.read(shallow), false);
    }
    git.withInput(
            repository.bytes(
                "for-each-ref", "--format=create %(refname) %(objectname)", TRACKING_REFS))
        .run("update-ref", "--stdin");
  }

  /** Gives the repository what it lacks of a ref that this one has fetched. */
  void handBack(String ref) {
    Path pack = git.directory().resolve("fetched.pack");
    String known = git.run("for-each-ref", "--format=^%(objectname)", TRACKING_REFS);
    git.withInput((ref + "\n" + known + "\n").getBytes(UTF_8))
        .runInto(pack, "pack-objects", "--quiet", "--revs", "--stdout");
    Path visible = copy.emptyTemporary().resolve("pack");
    try {
      Files.move(pack, visible);
    } catch (IOException e) {
      throw Disk.failure("move", pack, e);
    }
    repository.runFrom(visible, "index-pack", "--stdin");
  }

  @Override
  public void close() {
    Disk.delete(copy.standIn());
  }

  /**
   * As a pack that the sandbox makes. Borrowing would follow the agent's links and alternates, also
   * to another session's objects.
   */
  private void copyObjects(List<String> commits) {
    String tips =
        commits.stream().map(commit -> commit + "\n").collect(Collectors.joining())
            + repository.run("for-each-ref", "--format=%(objectname)", TRACKING_REFS);
    Path pack = copy.emptyTemporary().resolve("pack");
    repository
        .withInput((tips + "\n").getBytes(UTF_8))
        .runInto(
            pack,
            "pack-objects",
            "--quiet",
            "--revs",
            "--delta-base-offset",
            "--missing=allow-any",
            "--stdout");
    ObjectTransfer.takeIn(git, pack);
  }

  private void borrowObjects() {
    // To list the lender's refs, a fetch would otherwise start a git in the agent's repository.
    git.run("config", "core.alternateRefsCommand", "true");
    Disk.writeAtomically(
        git.directory().resolve("objects/info/alternates"),
        (repository.pathOf("objects") + "\n").getBytes(UTF_8),
        false);
  }
}
