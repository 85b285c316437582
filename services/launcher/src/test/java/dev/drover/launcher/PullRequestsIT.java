package dev.drover.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.launcher.rig.Eventually;
import dev.drover.launcher.rig.GiteaServer;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Program;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.api.NewSession;
import dev.drover.model.api.PullRequestView;
import dev.drover.model.event.Cause;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.WorkspacePublished;
import dev.drover.model.event.Workspace;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Pull requests on a real Gitea, with real git and a script for an agent. */
@Tag("tools")
class PullRequestsIT {
  private static final String AGENT =
      """
      case "$(cat)" in
        *'conflict markers'*) grep -q '^<<<<<<<' price && echo 'ours and theirs' >price; echo 'Resolved it.';;
        *'Count the lines'*) wc -l <notes | tr -d ' ' >count; echo 'Counted them.';;
        *) echo ours >price; echo 'Set the price. Ask @rita. Fixes #1';;
      esac
      """;

  @AutoClose private static GiteaServer gitea;
  @AutoClose private static Machine machine;
  private static Server server;
  private static GiteaServer.User bot;
  private static GiteaServer.User rita;

  @BeforeAll
  static void start(@TempDir Path forge, @TempDir Path directory) {
    gitea = new GiteaServer(forge);
    bot = gitea.user("bot");
    rita = gitea.user("rita");
    machine = new Machine(directory).install("fixer", AGENT);
    server =
        machine
            .configure(
                """
                agents: {fixer: {protocol: oneshot, command: [fixer]}}
                pullRequests: {pollInterval: 500ms}
                """)
            .serve();
    Program store =
        machine.drover(
            "git-credentials", "set", "gitea", "--for=" + gitea.url + "/acme", "--forge=gitea");
    store.type(bot.token + "\n").closeInput();
    store.succeeds();
  }

  private static GiteaServer.Repo repository(String name) {
    return gitea.repository("acme/" + name).grant(bot, "write").grant(rita, "write");
  }

  @Test
  void aPersonsCommitIsKeptAndAConflictWithTheBaseIsResolved() {
    GiteaServer.Repo shop = repository("shop");
    long issue = shop.issue(rita, "Not for the agent to close", "");
    Watched session =
        server.start(NewSession.of("fixer").withWorkspace(Workspace.cloneOf(shop.cloneUrl)));
    session.turn("Set the price.");
    String id = session.id.value();

    String url =
        machine
            .drover("publish", id, "--pr", "--follow", "--branch=fix", "--title=A price")
            .succeeds()
            .strip();
    long number = issue + 1;
    assertThat(url).isEqualTo(shop.pullRequest(number).path("html_url").asText());
    assertThat(shop.pullRequest(number).path("body").asText()).contains("Set the price.", id);

    String ritas = shop.commit(rita, "fix", "notes", "one\ntwo\n");
    shop.commentOnLine(rita, number, "price", 1, "Count the lines of my notes.");
    awaitPush(session, 2);
    assertThat(shop.file("fix", "count")).isEqualTo("2\n");

    shop.commit(rita, "main", "price", "theirs\n");
    awaitPush(session, 3);
    assertThat(shop.file("fix", "price")).isEqualTo("ours and theirs\n");
    assertThat(rita.get(shop.api + "/commits?sha=fix").findValuesAsText("sha"))
        .contains(ritas, shop.tip("main"));
    assertThat(machine.drover("status", id).succeeds()).contains(url, "Followed, 2 of 10 rounds");

    shop.merge(rita, number);
    Eventually.holds(
        session::toString, () -> !server.client.pullRequests(session.id).get(0).followed());
    assertThat(machine.drover("pull-requests", id, "--unfollow").succeeds())
        .contains("The pull request was merged.");
    assertThat(server.client.unfollowPullRequest(session.id, number).state())
        .isEqualTo(PullRequestView.State.MERGED);
    assertThat(rita.get(shop.api + "/issues/" + issue).path("state").asText()).isEqualTo("open");
    assertThat(shop.pullRequests()).hasSize(1);
    assertThat(shop.comments(number)).isEmpty();
    assertThat(session.all(PromptSubmitted.class))
        .filteredOn(prompt -> prompt.cause() == Cause.REVIEW)
        .hasSize(2);
    assertThat(session.events().toString() + server.process.err()).doesNotContain(bot.token);
  }

  @Test
  void aBatchOpensOneInEachRepository() {
    List<GiteaServer.Repo> repos = List.of(repository("one"), repository("two"));

    String report =
        machine
            .drover(
                "batch",
                "--repo=" + repos.get(0).cloneUrl,
                "--repo=" + repos.get(1).cloneUrl,
                "--agent=fixer",
                "--pr",
                "--draft",
                "--approvals=allow",
                "Set the price.")
            .succeeds();

    String batch = server.get("/v1/batches").json().at("/batches/0/id").asText();
    String csv = machine.drover("batches", "show", batch, "--csv").succeeds();
    for (GiteaServer.Repo repo : repos) {
      assertThat(repo.pullRequests())
          .singleElement()
          .matches(opened -> opened.path("draft").asBoolean());
      String url = repo.pullRequest(1).path("html_url").asText();
      assertThat(List.of(report, csv)).allMatch(text -> text.contains(url));
    }
    assertThat(
            machine
                .drover(
                    "batch", "--repo=" + gitea.url + "/other/x.git", "--agent=fixer", "--pr", "Go.")
                .refusal(1))
        .contains("credential");
  }

  private static void awaitPush(Watched session, int count) {
    Eventually.holds(
        () -> server.client.pullRequests(session.id) + "\n" + session,
        () -> session.all(WorkspacePublished.class).size() >= count);
  }
}
