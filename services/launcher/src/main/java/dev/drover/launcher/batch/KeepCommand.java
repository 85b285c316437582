package dev.drover.launcher.batch;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.launcher.commands.PullRequestFlags;
import dev.drover.launcher.program.UsageException;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.api.BatchItem;
import dev.drover.model.api.Publication;
import dev.drover.model.event.Payload.WorkspacePublished;
import dev.drover.model.event.PullRequestLink;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.ErrorCode;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Keeps the work of a race's winner. */
@Command(
    name = "keep",
    description = "Commit the work of a race's winner to a branch, or go on with it in a session.")
final class KeepCommand implements Callable<Integer> {
  @Mixin private BatchArgument batch = new BatchArgument();

  @Option(
      names = "--agent",
      paramLabel = "ID",
      description = "Keep this agent's work instead of the winner's, even if it failed.")
  private @Nullable String agent;

  @Option(
      names = "--branch",
      paramLabel = "NAME",
      description = "The branch (default: drover/ and the task's id).")
  private @Nullable String branch;

  @Option(
      names = {"-m", "--message"},
      paramLabel = "TEXT",
      description = "The commit's message (default: the task's title, and the changed files).")
  private @Nullable String message;

  @Option(names = "--push", description = "Also push the branch to origin.")
  private boolean push;

  @Mixin private PullRequestFlags pullRequest = new PullRequestFlags();

  @Option(
      names = "--title",
      paramLabel = "TEXT",
      description = "The pull request's title (default: the task's).")
  private @Nullable String title;

  @Option(
      names = "--session",
      description =
          "Fork it into a session, and print its id. The default for a race from a session, or in scratch.")
  private boolean asSession;

  @Override
  public Integer call() {
    boolean asBranch =
        branch != null || message != null || push || pullRequest.options(title, false) != null;
    if (asSession && asBranch) {
      throw new UsageException(
          "--session makes no commit. Leave out --branch, --message, --push and --pr.");
    }
    Race race =
        Race.of(batch.batches().get(batch.id()))
            .orElseThrow(
                () ->
                    ErrorCode.CONFLICT.exception(
                        "Only a race has one winner. Keep a task of this batch with 'drover publish' or 'drover fork'."));
    BatchItem item = race.toKeep(agent);
    SessionId task = requireNonNull(item.task());
    String entrant = Text.oneLine(race.entrant(item), 100);
    Workspace.Kind place = placeOf(task, entrant);
    if (asSession
        || (!asBranch && (race.batch().from() != null || place == Workspace.Kind.SCRATCH))) {
      fork(task, entrant);
    } else {
      publish(task, entrant, place);
    }
    return 0;
  }

  private Workspace.Kind placeOf(SessionId task, String entrant) {
    try {
      return batch.client().session(task).workspace().kind();
    } catch (DroverException e) {
      throw ErrorCode.SESSION_NOT_FOUND.matches(e)
          ? ErrorCode.CONFLICT.exception(
              "The task of " + entrant + " has been deleted. To keep another's work, pass --agent.",
              e)
          : e;
    }
  }

  private void fork(SessionId task, String entrant) {
    SessionId session;
    try {
      session = batch.batches().keepAsSession(task).id();
    } catch (DroverException e) {
      throw ErrorCode.KEY_REUSED.matches(e)
          ? ErrorCode.CONFLICT.exception(
              "It was kept before, as a session that is deleted or over a day old. For another: drover fork "
                  + task,
              e)
          : e;
    }
    System.out.println(session);
    System.err.printf(
        "The work of %s is a session. To go on: drover attach %s%n", entrant, session);
  }

  private void publish(SessionId task, String entrant, Workspace.Kind place) {
    WorkspacePublished done =
        batch
            .client()
            .publish(
                task,
                new Publication(
                    requireNonNullElse(branch, "drover/" + task),
                    message,
                    push,
                    false,
                    pullRequest.options(title, false)));
    PullRequestLink link = done.pullRequest();
    System.out.println(link == null ? done.commit() : Text.printable(link.url()));
    System.err.printf(
        "%s the work of %s to %s.%n",
        done.pushed() ? "Pushed" : "Committed", entrant, Text.printable(done.branch()));
    if (!done.pushed() && place == Workspace.Kind.CLONE) {
      System.err.println("The branch is only in the worker's clone. Add --push to send it on.");
    }
  }
}
