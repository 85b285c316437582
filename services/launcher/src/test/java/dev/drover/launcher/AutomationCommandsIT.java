package dev.drover.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.client.AutomationsClient;
import dev.drover.launcher.rig.Endpoint;
import dev.drover.launcher.rig.Eventually;
import dev.drover.launcher.rig.Frames;
import dev.drover.launcher.rig.Grpc;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Mock;
import dev.drover.launcher.rig.Program;
import dev.drover.launcher.rig.Server;
import dev.drover.model.api.Automation;
import dev.drover.model.api.AutomationRun;
import dev.drover.model.api.AutomationRun.Status;
import dev.drover.model.api.AutomationRunPage;
import dev.drover.model.api.NewAutomation;
import dev.drover.model.api.NewTask;
import dev.drover.model.api.Schedule;
import dev.drover.model.api.Trigger;
import dev.drover.model.api.UserRole;
import dev.drover.model.json.Json;
import dev.drover.platform.disk.Disk;
import dev.drover.proto.v1.AutomationRequest;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands of automations, as a user types them. Each test has automations of its own. */
@Tag("slow")
class AutomationCommandsIT {
  private static final Path EXAMPLES = Machine.CHECKOUT.resolve("examples/automations");

  /** A schedule that is days away, whenever the tests run. */
  private final String farOff =
      "0 0 %d * *".formatted(LocalDate.now(ZoneOffset.UTC).getDayOfMonth() < 14 ? 20 : 5);

  @AutoClose private static Machine machine;
  @AutoClose private static Endpoint forge;
  private static Server server;

  @BeforeAll
  static void serve(@TempDir Path directory) throws IOException {
    forge = new Endpoint().answer(404);
    machine =
        new Machine(directory)
            .install("claude", "exit 1")
            .configure(Mock.configuration("shell: {protocol: oneshot, command: [sh]}", ""));
    sh(
        "git init -q . && git -c user.name=t -c user.email=t@example.com commit -qm first --allow-empty");
    server = machine.serve();
  }

  private static String sh(String script) {
    return machine.exec("sh", "-c", script).succeeds().strip();
  }

  /** The words are split at spaces, and the rest are taken whole. */
  private static Program automations(String words, String... rest) {
    return machine.drover(
        Stream.concat(Stream.of(("automations " + words).split(" ")), Stream.of(rest))
            .toArray(String[]::new));
  }

  private static String file(String name, String text) {
    return Machine.write(machine.home.resolve(name), text).toString();
  }

  private static AutomationsClient client() {
    return server.client.automations();
  }

  private static Server.Reply deliver(String path, String secret, String key, String body) {
    return server.with(secret).post(path, body, "Idempotency-Key", key);
  }

  /** With an agent that is ready, and a forge on loopback. */
  private static String example(String name) {
    return new String(Disk.read(EXAMPLES.resolve(name)), UTF_8)
        .replace("agent: claude", "agent: mock")
        .replace("https://github.com", forgeHome());
  }

  private static String forgeHome() {
    return URI.create(forge.url()).resolve("/").toString().replaceFirst("/$", "");
  }

  @Test
  void theExamplesAreAppliedAndTriedAndComeBackUnchanged() {
    List<String> names =
        List.of("fix-issue.yaml", "review-pull-request.yaml", "update-dependencies.yaml");
    String[] shipped =
        names.stream().map(EXAMPLES::resolve).map(Path::toString).toArray(String[]::new);
    String[] files = names.stream().map(name -> file(name, example(name))).toArray(String[]::new);

    Program checked = automations("apply --dry-run", shipped);
    assertThat(checked.succeeds().lines())
        .hasSize(3)
        .allMatch(line -> line.endsWith(": would be created"));
    assertThat(checked.err()).isEmpty();
    assertThat(automations("apply", files).succeeds())
        .containsSubsequence("fix-issue: created", server.url + "/v1/hooks/fix-issue\n", "Secret")
        .containsPattern("update-dependencies: created\n +Next +\\w{3} [\\d-]+ 0[23]:[03]0 CES?T");

    String labeled = file("issue-labeled.json", example("issue-labeled.json"));
    String opened = file("pull-request-opened.json", example("pull-request-opened.json"));
    assertThat(automations("try fix-issue --event", labeled).finish().out())
        .containsPattern("Fires +no\nReason +.*drover git-credentials set");
    machine
        .drover("git-credentials", "set", "forge", "--for", forgeHome(), "--forge", "github")
        .type("a-dummy-token\n")
        .succeeds();
    assertThat(automations("try fix-issue --event", labeled).succeeds())
        .containsPattern("Fires +yes")
        .contains("drover/fix-7-", "Fix issue 7 of this repository", "still shows its full price");
    assertThat(automations("try --event", opened, files[1]).succeeds())
        .containsPattern("(?s)Fires +yes.*Ref +9f2c1e7b.*Review pull request 8");
    assertThat(automations("try update-dependencies").succeeds())
        .containsPattern("Title +Update dependencies, 2\\d{3}-");
    Program passedOver = automations("try review --event", labeled).finish();
    assertThat(passedOver.exitCode()).isOne();
    assertThat(passedOver.out()).containsPattern("Fires +no");

    String shown = automations("show fix-issue --yaml").succeeds();
    file(names.get(1), example(names.get(1)).replace("concurrency: 4", "concurrency: 5"));
    assertThat(automations("apply -", files[1], files[2]).type(shown).succeeds())
        .containsSubsequence(
            "fix-issue: unchanged", "review: changed", "update-dependencies: unchanged")
        .doesNotContain("Secret");
    automations("remove fix-issue review update-dependencies").succeeds();
  }

  @Test
  void aFileWithOneMistakeChangesNothing() {
    String yaml =
        """
        automations:
          - id: sound
            trigger: {kind: generic}
            task: {agent: shell, payload: "true"}
          - id: unsound
            task: {agent: shell, payload: "true"}
            schedule:
              cron: 61 * * * *
        """;

    assertThat(automations("apply", file("two.yaml", yaml)).refusal(1))
        .contains("two.yaml, line 8 (unsound): ", "61");
    assertThat(server.get("/v1/automations/sound").problem()).contains("automation_not_found");
    assertThat(automations("create a --cron", farOff, "--trigger", "generic", "true").refusal(2))
        .contains("either --cron");
    assertThat(automations("secret sound hunter2").refusal(2)).doesNotContain("hunter2");
  }

  @Test
  void anotherUserSeesNothingTakesNoIdAndPrunesOnlyTheirOwn() {
    String mine =
        file("mine.yaml", "{id: mine, trigger: {kind: generic}, task: {agent: mock, payload: hi}}");
    Program applied = automations("apply", mine);
    applied.succeeds();
    assertThat(applied.err()).contains("mine has no approvals");
    Server bob = server.as("bob", UserRole.MEMBER);
    bob.client
        .automations()
        .save(
            NewAutomation.of(
                Automation.of("bobs", NewTask.forAgent("mock", "hi"))
                    .withTrigger(Trigger.of(Trigger.Kind.GENERIC, null))));
    String none = file("none.yaml", "automations: []");
    assertThat(automations("apply --prune --dry-run", none).succeeds())
        .contains("mine: would be removed")
        .doesNotContain("bobs");

    String bobs =
        file(
            "bobs.yaml",
            "{id: bobs, trigger: {kind: generic}, task: {agent: mock, payload: other}}");
    assertThat(automations("apply", bobs).refusal(1)).contains("is bob's");
    assertThat(automations("apply --any-owner", bobs).succeeds()).startsWith("bobs: changed");

    assertThat(as(bob, "automations").succeeds()).contains("bobs").doesNotContain("mine");
    assertThat(as(bob, "automations", "run", "mine").refusal(1)).contains("mine");
    assertThat(as(bob, "automations", "apply", mine).refusal(1))
        .contains("mine.yaml, line 1 (mine): Someone else");
    assertThat(as(bob, "automations", "apply", "--prune", none).succeeds())
        .isEqualTo("bobs: removed\n");
    assertThat(client().runs("mine", null, 0, 1).total()).isZero();
  }

  private static Program as(Server user, String... arguments) {
    return machine.exec(
        Stream.concat(
                Stream.of("env", "DROVER_TOKEN=" + user.token, Machine.DROVER),
                Stream.of(arguments))
            .toArray(String[]::new));
  }

  @Test
  void aDeliveryRunsOnceAndItsSecretOutlastsARestartAndANewKey() {
    Program created =
        automations(
            "create alerts --trigger generic --agent shell --scratch --approvals allow --when event.page",
            "echo got {{ event.n }}");
    created.succeeds();
    String url = created.awaitPrinted("URL +(\\S+)");
    String secret = created.awaitPrinted("Secret +(\\S+)");

    String first = deliver(url, secret, "k1", "{'page':true,'n':41}").text("id");
    assertThat(deliver(url, secret, "k1", "{'page':true,'n':41}").text("id")).isEqualTo(first);
    deliver(url, secret, "k2", "{'page':false}");
    assertThat(server.client.tasks().get(client().awaitRun("alerts", first).task()).output())
        .contains("got 41");
    assertThat(automations("runs alerts").succeeds().lines().skip(1))
        .satisfiesExactly(
            line -> assertThat(line).contains("filtered"),
            line -> assertThat(line).containsSubsequence(first, "succeeded", "delivery"));

    machine.drover("keyset", "add").succeeds();
    restart();
    machine.drover("secrets", "rotate").succeeds();
    machine.drover("keyset", "prune").succeeds();
    restart();
    String path = "/v1/hooks/alerts";
    assertThat(deliver(path, secret, "k1", "{'page':true,'n':41}").text("id")).isEqualTo(first);
    assertThat(client().runs("alerts", null, 0, 10).total()).isEqualTo(2);

    String renewed = automations("secret alerts").succeeds().strip();
    assertThat(deliver(path, secret, "k3", "{}").status()).isEqualTo(401);
    assertThat(deliver(path, renewed, "k3", "{}").status()).isEqualTo(202);
    assertThat(automations("secret alerts --own-secret").type("one-of-my-own-choice\n").succeeds())
        .isEmpty();
    assertThat(deliver(path, "one-of-my-own-choice", "k4", "{}").status()).isEqualTo(202);
  }

  private static void restart() {
    server.process.close();
    server = machine.serve();
  }

  @Test
  void threeFailuresPauseItWithAWebhookUntilItIsResumed() throws Exception {
    try (Endpoint endpoint = new Endpoint()) {
      String signing =
          machine
              .drover("webhooks", "create", "ops", endpoint.url(), "--event", "automation.paused")
              .succeeds()
              .strip();
      automations(
              "create flaky --trigger generic --agent shell --scratch --approvals allow",
              "exit {{ event.code }}")
          .succeeds();
      JsonNode failing = Json.object().put("code", 3);

      Program failed = automations("run flaky --wait --event -").type(failing.toString()).finish();
      assertThat(failed.exitCode()).isOne();
      assertThat(failed.out()).containsPattern("Status +failed");
      client().run("flaky", failing, null);
      client().run("flaky", failing, null);

      Eventually.holds(
          () -> client().runs("flaky", null, 0, 10).toString(), () -> !endpoint.received.isEmpty());
      Endpoint.Message message = endpoint.received.get(0).verified(signing);
      assertThat(message.text("/type")).isEqualTo("automation.paused");
      assertThat(message.text("/data/automation")).isEqualTo("flaky");
      assertThat(automations("show flaky").succeeds()).containsPattern("Status +paused by Drover");

      automations("resume flaky").succeeds();
      assertThat(client().get("flaky").pausedReason()).isNull();
      assertThat(
              automations("run flaky --wait --event", file("ok.json", "{\"code\": 0}")).succeeds())
          .containsPattern("Status +succeeded");
      assertThat(endpoint.received).hasSize(1);
    }
  }

  @Test
  void aScheduledTaskIsPublishedAndABatchIsCancelled() {
    automations(
            "create tidy --agent shell --worktree --approvals allow --branch tidy --cron",
            farOff,
            "echo tidied >file")
        .succeeds();
    Program tidy = automations("run tidy --wait");
    tidy.succeeds();
    assertThat(sh("git show " + tidy.awaitPrinted("Branch +(tidy-\\S+)") + ":file"))
        .isEqualTo("tidied");

    Path gate = machine.home.resolve("gate");
    String yaml =
        """
        id: many
        schedule: {cron: "%s"}
        batch:
          task: {agent: shell, approvals: allow, workspace: {kind: scratch}}
          items:
            - {key: 1, prompt: "true"}
            - {key: 2, prompt: test -e %s || sleep 600}
        """
            .formatted(farOff, gate);
    automations("apply", file("many.yaml", yaml)).succeeds();
    Program waiting = automations("run many --wait");
    automations("cancel many " + waiting.awaitPrinted("Run (\\S+): running")).succeeds();
    assertThat(waiting.exitCode()).isOne();

    Machine.write(gate, "");
    String run = automations("run many").succeeds().strip();
    assertThat(
            server
                .client
                .batches()
                .get(client().awaitRun("many", run).batch())
                .counts()
                .succeeded())
        .isEqualTo(2);
    AutomationRunPage cancelled =
        Json.read(
            automations("runs many --status cancelled --json").succeeds().getBytes(UTF_8),
            AutomationRunPage.class);
    assertThat(cancelled.runs())
        .extracting(AutomationRun::status)
        .containsExactly(Status.CANCELLED);
  }

  @Test
  void aPauseShowsOverGrpcAndEndsOverTheWebSocket() {
    client()
        .save(
            NewAutomation.of(
                Automation.of("faces", NewTask.forAgent("shell", "true"))
                    .withSchedule(new Schedule(farOff, null))));
    automations("pause faces").succeeds();

    try (Grpc grpc = new Grpc(server);
        Frames socket = server.socket()) {
      var got =
          grpc.unary(
              "GetAutomation",
              AutomationRequest.newBuilder().setAutomation("faces"),
              dev.drover.proto.v1.Automation.getDefaultInstance());
      assertThat(got.getPaused()).isTrue();
      assertThat(got.getTask().getFieldsOrThrow("agent").getStringValue()).isEqualTo("shell");
      assertThat(socket.ask("resumeAutomation", "'automation':'faces'").findPath("next"))
          .hasSize(5);
    }
    assertThat(client().get("faces").automation().paused()).isFalse();
  }
}
