package dev.drover.launcher.forge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.drover.launcher.rig.Eventually;
import dev.drover.launcher.rig.GiteaServer;
import dev.drover.launcher.rig.GiteaServer.Repo;
import dev.drover.launcher.rig.GiteaServer.User;
import dev.drover.launcher.rig.Kafka;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Offline;
import dev.drover.launcher.rig.Program;
import dev.drover.launcher.rig.RealAgents;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.Ids;
import dev.drover.model.api.AutomationRun;
import dev.drover.model.api.PullRequestView;
import dev.drover.model.event.Payload.SessionStopped;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.TurnStatus;
import dev.drover.platform.secrets.Keyring;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/**
 * The example {@code fix-issue.yaml} from a label to the merge, on a real Gitea with the real
 * claude. The only gateway is killed at each step. The model is a stub, which runs what follows
 * "RUN:", so each change shows that a text has reached the agent.
 */
@Tag("tools")
@ExtendWith(Kafka.class)
class IssueToMergeIT {
  private static final String SECRET = "the-secret-of-the-webhook";

  @AutoClose private GiteaServer gitea;
  @AutoClose private Tripwire tripwire;
  @AutoClose private Machine machine;
  private Repo shop;
  private User bot;
  private User maintainer;
  private User reader;
  private Server gateway;

  /** The process that serves {@link #gateway}'s address now. */
  private volatile Program running;

  @BeforeEach
  void start(@TempDir Path directory, Kafka.Broker broker) throws IOException {
    machine =
        RealAgents.machine(
                directory.resolve("drover"),
                """
                kafka: {bootstrap: '%s', prefix: t%s, partitions: 1}
                blobs: {directory: blobs}
                pullRequests: {pollInterval: 1s}
                """
                    .formatted(broker.bootstrap(), Ids.random()))
            .set("DROVER_TOKEN", Ids.random())
            .set("DROVER_KEYSET", Keyring.NONE.withNewKey().export());
    machine.drover(
        "worker",
        "--data=" + machine.home.resolve("worker"),
        "--config=" + machine.data.resolve("drover.yaml"));
    running = machine.drover("gateway");
    gitea = new GiteaServer(directory.resolve("gitea"));
    tripwire = new Tripwire(gitea.url);
    gitea.user("bot");
    bot = gitea.signIn("bot", "write:repository", "write:issue", "read:user", "read:organization");
    maintainer = gitea.user("maintainer");
    reader = gitea.user("reader");
    shop = gitea.repository("acme/shop");
    shop.grant(bot, "write").grant(maintainer, "write").grant(reader, "read");
    gateway = machine.connect(running);
    machine.set("DROVER_URL", gateway.url.toString());
    applyTheExample();
  }

  private void applyTheExample() throws IOException {
    machine
        .drover(
            "git-credentials",
            "set",
            "gitea",
            "--for=" + gitea.url,
            "--forge=gitea",
            "--forge-api=" + tripwire.url + "/api/v1")
        .type(bot.token)
        .succeeds();
    String example =
        Files.readString(Machine.CHECKOUT.resolve("examples/automations/fix-issue.yaml"))
            .replace("kind: github", "kind: gitea")
            .replace("https://github.com/acme/shop.git", shop.cloneUrl)
            .replace("npm test", "test -s steps")
            .replace("    trigger:", "    secret: ${HOOK_SECRET}\n    trigger:");
    machine.set("HOOK_SECRET", SECRET).drover("automations", "apply", "-").type(example).succeeds();
    shop.webhook(gateway.url + "/v1/hooks/fix-issue", SECRET);
  }

  @Test
  @Timeout(value = 6, unit = TimeUnit.MINUTES)
  void aLabelBringsOnePullRequestEachFeedbackOneFixAndTheMergeEndsTheSession() {
    long issue =
        shop.issue(reader, "The sum is wrong", "RUN: echo fix >>steps; git config -l; env");
    List<CompletableFuture<?>> kills =
        List.of(killAt("GET .*/permission"), killAt("POST .*/pulls"), killAt("POST .*/comments"));
    shop.label(maintainer, issue, "drover");
    kills.forEach(this::restartAfter);
    await("the run's end", () -> runs().stream().allMatch(run -> run.status().isDone()));
    AutomationRun run = runs().get(0);
    assertThat(run.status()).as("%s", run).isEqualTo(AutomationRun.Status.SUCCEEDED);
    long pull = run.pullRequest().number();
    assertThat(shop.file(run.branch(), "steps")).isEqualTo("fix\n");

    failACheckAndKillInTheTurn(run.branch());

    CompletableFuture<?> pushed = killAt("PATCH .*/pulls/" + pull);
    shop.status(shop.tip(run.branch()), "ci", "success", "");
    shop.comment(reader, pull, "RUN: echo unwanted >>steps");
    shop.commentOnLine(maintainer, pull, "steps", 1, "RUN: echo review >>steps");
    restartAfter(pushed);
    await("the third commit", () -> followed(run).commit().equals(shop.tip(run.branch())));

    running.kill();
    shop.merge(maintainer, pull);
    restart();
    Watched session = gateway.watch(run.task());
    session.first(SessionStopped.class);
    await("the end of following", () -> !followed(run).followed());

    assertThat(shop.file("main", "steps")).isEqualTo("fix\nci\nreview\n");
    assertThat(session.all(TurnCompleted.class))
        .map(TurnCompleted::status)
        .containsExactly(TurnStatus.SUCCEEDED, TurnStatus.SUCCEEDED, TurnStatus.SUCCEEDED);
    assertThat(followed(run))
        .returns(PullRequestView.State.MERGED, PullRequestView::state)
        .returns(2, PullRequestView::rounds);
    assertThat(shop.pullRequests()).hasSize(1);
    assertThat(shop.pullRequest(pull).path("title").asText()).isEqualTo("Fix: The sum is wrong");
    assertThat(gitea.admin.get(shop.api + "/pulls/" + pull + "/commits")).hasSize(3);
    assertThat(shop.comments(issue)).singleElement().asString().contains(run.pullRequest().url());
    assertThat(shop.comments(pull)).containsExactly("RUN: echo unwanted >>steps");
    assertThat(tripwire.requests).filteredOn(each -> each.matches("POST .*/comments")).hasSize(1);
    assertThat(gitea.admin.get(shop.api + "/issues/" + issue).path("state").asText())
        .isEqualTo("closed");
    assertThat(runs()).hasSize(1);
    assertThat(Offline.requestsOf(machine))
        .contains("remote.origin.url")
        .doesNotContain(bot.token, "echo unwanted");
  }

  /** The turn ends while no gateway runs. */
  private void failACheckAndKillInTheTurn(String branch) {
    Path begun = machine.home.resolve("begun");
    Path killed = machine.home.resolve("killed");
    shop.status(
        shop.tip(branch),
        "ci",
        "failure",
        "RUN: touch %s; until test -e %s; do sleep 0.1; done; echo ci >>steps"
            .formatted(begun, killed));
    await("the turn for the failed check", () -> Files.exists(begun));
    running.kill();
    Machine.write(killed, "");
    restart();
    await("the fix for the check", () -> shop.file(branch, "steps").equals("fix\nci\n"));
    String tip = shop.tip(branch);
    await("the round's end", () -> followed(runs().get(0)).commit().equals(tip));
  }

  private CompletableFuture<?> killAt(String request) {
    return tripwire.at(request, () -> running.kill());
  }

  private void restartAfter(CompletableFuture<?> kill) {
    await("the next kill", kill::isDone);
    restart();
  }

  /** The next trap may spring before the new gateway is ready. */
  private void restart() {
    running = machine.drover("gateway", "--port=" + gateway.url.getPort());
    Eventually.holds(
        running::toString,
        () ->
            (running.out() + running.err()).contains("is ready")
                || !Program.isRunning(running.pid()));
  }

  /** Without those that were filtered, such as Drover's own pushes and comments. */
  private List<AutomationRun> runs() {
    return gateway.client.automations().runs("fix-issue", null, 0, 100).runs().stream()
        .filter(run -> run.status() != AutomationRun.Status.FILTERED)
        .toList();
  }

  private PullRequestView followed(AutomationRun run) {
    return gateway.client.pullRequests(run.task()).get(0);
  }

  private void await(String what, Callable<Boolean> condition) {
    Eventually.holds(
        () -> "%s, with %s, after %s, and %s".formatted(what, runs(), tripwire.requests, running),
        condition);
  }
}
