package dev.drover.worker.workspace;

import dev.drover.model.event.Workspace;
import dev.drover.model.internal.ErrorCode;
import java.nio.file.Path;

/** The remote that a session's branches are pushed to. */
final class Origin {
  private final Remotes remotes;

  Origin(Remotes remotes) {
    this.remotes = remotes;
  }

  /** Never forced. {@code temporary} is an empty directory. */
  void push(Git repository, Workspace workspace, String commit, String branch, Path temporary) {
    String refspec = commit + ":refs/heads/" + branch;
    String origin =
        workspace.url() != null
            ? workspace.url()
            : repository
                .ask("config", "remote.origin.url")
                .orElseThrow(
                    () ->
                        ErrorCode.CONFLICT.exception(
                            "The repository has no remote 'origin' to push to. Add one, or publish without a push."));
    if (workspace.credential() == null) {
      repository.run("push", "--quiet", "origin", refspec);
      return;
    }
    Git clean =
        remotes.signedIn(repository.unconfinedAt(temporary), origin, workspace.credential());
    clean.run(
        "init",
        "--quiet",
        "--bare",
        "--object-format=" + repository.run("rev-parse", "--show-object-format"));
    Patches.borrowObjects(temporary.resolve("objects"), repository);
    clean.run("push", "--quiet", "--", origin, refspec);
    repository.run("update-ref", "refs/remotes/origin/" + branch, commit);
  }
}
