package dev.drover.worker.workspace;

import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.drover.model.DroverException;
import dev.drover.model.api.Publication;
import dev.drover.model.event.Payload.WorkspacePublished;
import dev.drover.model.event.Workspace;
import dev.drover.platform.inbox.WorkerRequest;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A user's repository with a bare origin, and one session that publishes to the branch "fix". */
abstract class PublishingFixture {
  static final Publication LOCAL = new Publication("fix", null, false);
  static final Publication PUSH = new Publication("fix", null, true);
  static final Publication REPLACE = new Publication("fix", null, false, true);
  static final Publication REPLACE_AND_PUSH = new Publication("fix", null, true, true);

  @TempDir Path directory;
  WorkerDisk worker;
  Path user;
  Path origin;
  Workspace workspace;

  /** Absent while the session has not stopped. */
  Instant stoppedAt;

  @BeforeEach
  void makeRepositories() {
    worker = new WorkerDisk(directory, "first", 8 << 20);
    user = worker.repository(directory);
    origin = user.resolveSibling("origin.git");
    asUser(
        """
        git init -qb main --bare ../origin.git
        git remote add origin "$(dirname "$PWD")/origin.git"; git push -q origin main""");
  }

  @AfterEach
  void closeWorker() {
    worker.close();
  }

  void start(Workspace.Kind kind) {
    workspace =
        switch (kind) {
          case CLONE -> Workspace.cloneOf(origin.toString());
          case WORKTREE -> Workspace.worktree(user.toString());
          case DIRECTORY -> Workspace.directory(user.toString());
          case SCRATCH -> Workspace.SCRATCH;
        };
    worker.prepare(workspace, null);
  }

  /** Restores the session on a worker that has never had it. */
  void moveTo(String name, String checkpoint) {
    worker.close();
    worker = new WorkerDisk(directory, name, 8 << 20);
    worker.prepare(workspace, checkpoint);
  }

  String asAgent(String script) {
    return worker.sh(worker.work, script);
  }

  String asUser(String script) {
    return worker.sh(user, script);
  }

  String atOrigin(String script) {
    return worker.sh(origin, script);
  }

  /** Someone else runs the script on origin's branch in a clone of theirs, and pushes. */
  void asColleague(String branch, String script) {
    worker.sh(
        directory,
        "rm -rf colleague; git clone -q -b %s code/origin.git colleague; cd colleague\n%s\ngit push -qf"
            .formatted(branch, script));
  }

  WorkspacePublished publish(Publication asked) {
    return worker.ask(
        workspace,
        site -> new WorkerRequest.Publish(site, asked, true, stoppedAt),
        WorkspacePublished.class);
  }

  /** The refusal's {@code code: message}. */
  String refusal(Publication asked) {
    return Optional.ofNullable(catchThrowableOfType(DroverException.class, () -> publish(asked)))
        .map(refused -> refused.code() + ": " + refused.getMessage())
        .orElse("published");
  }
}
