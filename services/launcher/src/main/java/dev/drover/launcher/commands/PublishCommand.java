package dev.drover.launcher.commands;

import static java.util.Objects.requireNonNullElse;

import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.api.Publication;
import dev.drover.model.api.PullRequestOptions;
import dev.drover.model.event.Payload.WorkspacePublished;
import dev.drover.model.event.PullRequestLink;
import dev.drover.model.event.Workspace;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Makes a branch of a session's work. */
@Command(
    name = "publish",
    description =
        "Commit a session's work to a branch. Print the commit, or the pull request's URL.")
public final class PublishCommand implements Callable<Integer> {
  @Mixin private SessionArgument session = new SessionArgument();

  @Option(names = "--branch", paramLabel = "NAME", description = "The branch (default: drover/ID).")
  private @Nullable String branch;

  @Option(
      names = {"-m", "--message"},
      paramLabel = "TEXT",
      description = "The commit's message (default: the session's title, and the changed files).")
  private @Nullable String message;

  @Option(names = "--push", description = "Also push the branch to origin.")
  private boolean push;

  @Option(
      names = "--replace",
      description = "Replace what this session published to the branch before, as after a rebase.")
  private boolean replace;

  @Mixin private PullRequestFlags pullRequest = new PullRequestFlags();

  @Option(
      names = "--title",
      paramLabel = "TEXT",
      description = "The pull request's title (default: the session's).")
  private @Nullable String title;

  @Option(
      names = "--follow",
      description = "Send its failed checks, review comments and conflicts back to the session.")
  private boolean follow;

  @Override
  public Integer call() {
    PullRequestOptions options = pullRequest.options(title, follow);
    SessionId id = session.id();
    WorkspacePublished done =
        session
            .client()
            .publish(
                id,
                new Publication(
                    requireNonNullElse(branch, "drover/" + id), message, push, replace, options));
    PullRequestLink link = done.pullRequest();
    System.out.println(link == null ? done.commit() : Text.printable(link.url()));
    System.err.println((done.pushed() ? "Pushed " : "Committed to ") + done.branch() + ".");
    if (done.replaced() != null) {
      System.err.println("It replaces " + done.replaced() + ".");
    }
    if (follow) {
      System.err.println("Drover follows it. To see how that stands: drover pull-requests " + id);
    }
    Workspace.Kind kind = session.view().workspace().kind();
    if (kind == Workspace.Kind.DIRECTORY) {
      System.err.println(
          "It has every change in the directory, whoever made it: drover diff " + id);
    } else if (kind == Workspace.Kind.CLONE && !done.pushed()) {
      System.err.println("The branch is only in the worker's clone. Add --push to send it on.");
    }
    return 0;
  }
}
