package dev.drover.launcher.commands;

import static java.util.Objects.requireNonNullElse;

import dev.drover.client.DroverClient;
import dev.drover.model.SessionId;
import dev.drover.model.api.PullRequestView;
import dev.drover.model.json.Json;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Shows a session's pull requests, and stops following one. */
@Command(
    name = "pull-requests",
    description = "List a session's pull requests, and whether each is followed.")
public final class PullRequestsCommand implements Callable<Integer> {
  @Mixin private SessionArgument session = new SessionArgument();

  @Option(
      names = "--unfollow",
      description = "Stop following the pull requests, and then list them.")
  private boolean unfollow;

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Override
  public Integer call() {
    SessionId id = session.id();
    DroverClient client = session.client();
    if (unfollow) {
      client.pullRequests(id).stream()
          .filter(PullRequestView::followed)
          .forEach(followed -> client.unfollowPullRequest(id, followed.number()));
    }
    List<PullRequestView> all = client.pullRequests(id);
    if (json) {
      System.out.println(Json.text(all));
      return 0;
    }
    Table table = new Table("URL", "BRANCH", "BASE", "STATE", "FOLLOWING");
    all.forEach(
        each ->
            table.add(each.url(), each.branch(), each.base(), stateOf(each), followingOf(each)));
    table.print();
    return 0;
  }

  static String stateOf(PullRequestView pullRequest) {
    return pullRequest.state().name().toLowerCase(Locale.ROOT);
  }

  static String followingOf(PullRequestView pullRequest) {
    String rounds = "%d of %d rounds".formatted(pullRequest.rounds(), PullRequestView.MAX_ROUNDS);
    if (pullRequest.followed()) {
      return ("Followed, " + rounds + ". " + requireNonNullElse(pullRequest.waitsFor(), ""))
          .strip();
    }
    return pullRequest.endReason() == null
        ? "Not followed."
        : "Ended at " + rounds + ". " + pullRequest.endReason();
  }
}
