package dev.drover.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.launcher.rig.Delegator;
import dev.drover.launcher.rig.Eventually;
import dev.drover.launcher.rig.Frames;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Program;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.Ids;
import dev.drover.model.SessionId;
import dev.drover.model.api.NewFork;
import dev.drover.model.api.NewSession;
import dev.drover.model.api.SessionView;
import dev.drover.model.api.TaskView;
import dev.drover.model.api.UserRole;
import dev.drover.model.event.Delegation;
import dev.drover.model.event.Payload.AgentStarted;
import dev.drover.model.event.Payload.SessionStopped;
import dev.drover.model.json.Json;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What an agent can do with its session's token, on a gateway that is apart from its worker. */
@Tag("slow")
class DelegationIT {
  private static final String FOR_EVER = "echo begun; exec sleep 600";

  @AutoClose private static Machine machine;
  private static Server root;
  private static Server ann;

  @BeforeAll
  static void start(@TempDir Path directory) {
    machine =
        new Machine(directory)
            .set("DROVER_TOKEN", "shared")
            .configure(
                """
                kafka: {partitions: 2}
                limits: {requestsPerMinute: 100000}
                agents:
                  %s
                  script: {protocol: oneshot, command: [sh]}
                """
                    .formatted(Delegator.AGENT));
    machine.set(
        "DROVER_KAFKA", machine.drover("broker", "--port=0").awaitPrinted("ready at (\\S+)\n"));
    machine.drover("worker");
    root = machine.serve("gateway");
    ann = root.as("ann", UserRole.MEMBER);
    awaitWorker();
  }

  private static void awaitWorker() {
    Eventually.patiently().until(() -> !root.client.workers().isEmpty());
  }

  private static Delegator parent(NewSession asked) {
    return Delegator.start(machine, ann, asked);
  }

  /** {@code more} are further fields, each with a comma in front. */
  private static Server.Reply dispatch(Server caller, String script, String more) {
    return caller.post("/v1/tasks", "{'agent':'script','payload':'%s'%s}".formatted(script, more));
  }

  private static Watched child(Server caller, String script, String more) {
    Server.Reply reply = dispatch(caller, script, more);
    assertThat(reply.status()).as("%s", reply.json()).isEqualTo(201);
    return ann.watch(new SessionId(reply.text("id")));
  }

  /** A child that may delegate, and runs until it is stopped. */
  private static Delegator delegatingChild(Server caller) {
    Path file = machine.home.resolve(Ids.random());
    Watched child = child(caller, Delegator.handOver(file) + "; " + FOR_EVER, ",'delegation':{}");
    return new Delegator(child, ann.with(Delegator.tokenIn(file)));
  }

  private static String text(JsonNode result) {
    return result.at("/content/0/text").asText();
  }

  private static void assertStoppedWithItsParent(Watched child) {
    TaskView task = ann.client.tasks().await(child.id);
    assertThat(task.status()).isEqualTo("interrupted");
    assertThat(task.error().code()).isEqualTo("parent_stopped");
    child.awaitNoProcess();
  }

  @Test
  void anAgentReachesItsOwnChildrenAndNoOtherSession() {
    Delegator parent = parent(Delegator.USUAL.withDelegation(new Delegation(2, null)));
    Server agent = parent.agent();
    Delegator child = delegatingChild(agent);
    Watched grandchild = child(child.agent(), "echo grandchild", "");
    Watched cousin = child(parent(Delegator.USUAL).agent(), "echo cousin >file", ",'wait':true");
    Watched owners = child(ann, "echo other", "");

    assertThat(agent.get(child.session().path("/events")).status()).isEqualTo(200);
    assertThat(agent.get("/v1/sessions").json().path("sessions"))
        .map(each -> each.path("id").asText())
        .containsExactly(child.session().id.value());
    for (Watched other : List.of(parent.session(), grandchild, cousin, owners)) {
      assertThat(agent.get(other.path("/events")).problem()).isEqualTo("404 session_not_found");
      assertThat(text(agent.tool("cancel_task", "{'task':'" + other.id + "'}")))
          .startsWith("task_not_found");
    }
    String upload = ann.client.upload(new byte[1], "text/plain").blob();
    for (String blob : List.of(upload, ann.client.tasks().get(cousin.id).diff().blob())) {
      assertThat(agent.get("/v1/blobs/" + blob).problem()).isEqualTo("404 blob_not_found");
    }
    assertThat(agent.get("/v1/sessions?parent=" + child.session().id).problem())
        .isEqualTo("403 forbidden");
    // Or it could approve what its child asks.
    assertThat(
            agent.post(child.session().path("/interactions/i"), "{'decision':'allow'}").problem())
        .isEqualTo("403 forbidden");
    assertThat(
            ann.with("drs_" + "0".repeat(48) + "_" + parent.session().id).get("/v1/me").problem())
        .isEqualTo("401 unauthorized");

    assertThat(
            agent
                .tool("cancel_task", "{'task':'" + child.session().id + "'}")
                .at("/structuredContent/error/code")
                .asText())
        .isEqualTo("cancelled");
  }

  @Test
  void aChildGetsNoMoreThanItsParentHas() {
    Delegator parent = parent(Delegator.USUAL.withLabels(Map.of("team", "a")));
    Map.of(
            "'approvals':'allow'", "'approvals' are its parent's, 'ask', or 'deny'",
            "'mode':'yolo'", "another 'mode'",
            "'project':'shop'", "another 'project'",
            "'labels':{'team':'b'}", "another 'labels.team'",
            "'workspace':{'kind':'directory','path':'/'}", "a workspace like its parent's",
            "'workspace':{'kind':'scratch','setup':'true'}", "another 'setup'",
            "'delegation':{}", "a depth of 1, so its child cannot delegate")
        .forEach(
            (field, why) -> {
              Server.Reply reply = dispatch(parent.agent(), "true", "," + field);
              assertThat(reply.status()).as(field).isEqualTo(403);
              assertThat(reply.text("detail")).contains(why);
            });

    Watched child = child(parent.agent(), "echo ${DROVER_TOKEN:-none}", ",'wait':true");
    assertThat(ann.client.tasks().get(child.id).output()).isEqualTo("none\n");
    assertThat(child.view())
        .extracting(
            SessionView::owner,
            SessionView::parent,
            SessionView::approvals,
            view -> view.labels().get("team"))
        .containsExactly("ann", parent.session().id, "ask", "a");
  }

  @Test
  void theLimitsRefuseAndSayWhy() {
    Delegator parent = parent(Delegator.USUAL.withDelegation(new Delegation(2, 3)));
    Delegator child = delegatingChild(parent.agent());
    assertThat(child.session().view().delegation()).isEqualTo(new Delegation(1, 3));
    assertThat(
            text(
                child
                    .agent()
                    .tool("dispatch_task", "{'agent':'script','prompt':'true','delegate':true}")))
        .isEqualTo(
            "delegation_too_deep: This session may delegate to a depth of 1, so its child cannot delegate in turn.");

    List<CompletableFuture<Server.Reply>> atOnce =
        Stream.generate(
                () ->
                    CompletableFuture.supplyAsync(
                        () -> dispatch(parent.agent(), "true", ",'wait':true"),
                        task -> new Thread(task).start()))
            .limit(6)
            .toList();
    assertThat(atOnce)
        .map(reply -> reply.join().status())
        .containsExactlyInAnyOrder(201, 201, 403, 403, 403, 403);
    // Finished ones count, and so does one whose labels were replaced.
    ann.patch(child.session().path(""), "{'labels':{}}");
    assertThat(text(parent.agent().tool("dispatch_task", "{'agent':'script','prompt':'true'}")))
        .startsWith("too_many_children: This session may dispatch 3 tasks in all");

    assertThat(
            ann.post("/v1/sessions", "{'agent':'shell','delegation':{'depth':4}}").text("detail"))
        .contains("at most 3", "limits.delegationDepth");
    assertThat(
            ann.post("/v1/sessions", "{'agent':'shell','delegation':{'children':101}}")
                .text("detail"))
        .contains("at most 100", "limits.children");
    assertThat(
            ann.post("/v1/sessions", "{'agent':'shell','delegation':{'depth':0}}").text("detail"))
        .contains("above zero");
    assertThat(
            ann.post("/v1/sessions", "{'agent':'shell','labels':{'drover.parent':'s_1'}}")
                .text("detail"))
        .contains("Drover sets the label");
    parent.session().stop();
  }

  @Test
  void aRepeatedDispatchIsOneChildAndItsKeyIsNotItsOwners() {
    Server agent = parent(Delegator.USUAL.withDelegation(new Delegation(1, 1))).agent();
    List<String> ids =
        Stream.of(ann, agent, agent)
            .map(
                caller ->
                    caller
                        .post(
                            "/v1/tasks",
                            "{'agent':'script','payload':'true'}",
                            "Idempotency-Key",
                            "k")
                        .text("id"))
            .toList();
    assertThat(ids.get(1)).isNotEmpty().isEqualTo(ids.get(2)).isNotEqualTo(ids.get(0));
  }

  @Test
  void descendantsShowUnderTheirParentAndStopWithIt() {
    Delegator parent = parent(Delegator.USUAL.withDelegation(new Delegation(2, null)));
    Watched done = child(parent.agent(), "true", ",'wait':true");
    Watched unrelated = child(ann, FOR_EVER, "");
    Delegator child = delegatingChild(parent.agent());
    Watched grandchild = child(child.agent(), FOR_EVER, "");
    grandchild.awaitPrinted("begun");

    assertThat(machine.drover("sessions", "--limit=5").succeeds().lines().skip(1))
        .map(line -> line.replaceFirst("(s_\\w+).*", "$1"))
        .containsExactly(
            unrelated.id.value(),
            parent.session().id.value(),
            "└ " + child.session().id,
            "└── " + grandchild.id,
            "└ " + done.id);
    assertThat(ann.fork(done, new NewFork(null, null, null, null)).view())
        .extracting(SessionView::parent, SessionView::labels)
        .containsExactly(null, Map.of());

    parent.session().stop();
    assertStoppedWithItsParent(child.session());
    assertStoppedWithItsParent(grandchild);
    assertThat(ann.client.tasks().get(done.id).succeeded()).isTrue();
    assertThat(ann.client.tasks().get(unrelated.id).done()).isFalse();
    assertThat(parent.agent().get("/v1/me").problem()).isEqualTo("401 unauthorized");
    unrelated.stop();
  }

  @Test
  void theTokenIsInNoEventOrDiffAndEndsWithItsEpoch() {
    Delegator parent = parent(Delegator.USUAL);
    Watched session = parent.session();
    session.prompt("echo $DROVER_TOKEN at $DROVER_URL | tee file");
    session.awaitPrinted("[redacted] at " + root.url);
    assertThat(new String(ann.client.diff(session.id), UTF_8))
        .contains(" at " + root.url)
        .doesNotContain("drs_");

    try (Frames socket = parent.agent().socket()) {
      assertThat(socket.ask("list", "").path("op").asText()).isEqualTo("ok");
      ann.client.restart(session.id);
      session.until(view -> view.epoch() == 2);
      assertThat(parent.agent().get("/v1/me").problem()).isEqualTo("401 unauthorized");
    }
    Path next = machine.home.resolve(Ids.random());
    session.prompt(Delegator.handOver(next));
    assertThat(ann.with(Delegator.tokenIn(next)).client.me().user()).isEqualTo("ann");
    assertThat(machine.drover("trace", session.id.value()).succeeds() + root.process.err())
        .contains("[redacted]")
        .doesNotContain("drs_");
  }

  @Test
  void aKilledGatewayCostsNoTokenAndNoCallAndLeavesNoOrphan() {
    Delegator lasting = parent(Delegator.USUAL);
    Delegator ending = parent(Delegator.USUAL);
    Watched orphan = child(ending.agent(), FOR_EVER, "");
    orphan.awaitPrinted("begun");
    Path cue = machine.home.resolve("cue");
    String awaitCue = "until [ -e " + cue + " ]; do sleep 0.05; done";
    ending.session().prompt("echo waiting; " + awaitCue + "; exit");
    ending.session().awaitPrinted("waiting");
    Program stdio =
        machine.exec(
            "env",
            "DROVER_URL=" + root.url,
            "DROVER_TOKEN=" + lasting.agent().token,
            Machine.DROVER,
            "mcp");
    stdio.type(
        "{'jsonrpc':'2.0','id':7,'method':'tools/call','params':{'name':'dispatch_task','arguments':{'agent':'script','prompt':'%s; echo survived'}}}\n"
            .formatted(awaitCue)
            .replace('\'', '"'));
    Eventually.patiently()
        .until(() -> !lasting.agent().client.sessions(List.of()).sessions().isEmpty());
    Watched later = child(lasting.agent(), FOR_EVER, "");
    long shell = ending.session().first(AgentStarted.class).pid();

    root.process.kill();
    Machine.write(cue, "");
    Eventually.patiently().until(() -> !Program.isRunning(shell));
    root = machine.serve("gateway", "--port=" + root.url.getPort());
    awaitWorker();

    ending.session().first(SessionStopped.class);
    assertStoppedWithItsParent(orphan);
    stdio.awaitPrinted("\"id\":7.*\"output\":\"survived");
    assertThat(lasting.agent().client.sessions(List.of()).sessions()).hasSize(2);
    assertThat(lasting.agent().client.tasks().get(later.id).done()).isFalse();
    lasting.session().stop();
    assertStoppedWithItsParent(later);
    stdio.succeeds();
  }

  @Test
  void aLongOutputAndALongDiffComeInPartsThatAddUp() {
    String script = "yes 日本語🚀 | head -n 9000 | tee file";
    JsonNode task =
        ann.tool("dispatch_task", "{'agent':'script','prompt':'" + script + "'}")
            .path("structuredContent");
    String id = task.path("id").asText();
    assertThat(task.path("output").asText()).hasSizeBetween(23_999, 24_000);

    StringBuilder output = new StringBuilder();
    for (JsonNode offset = Json.tree(0); offset.isNumber(); ) {
      JsonNode part =
          ann.tool("get_result", "{'task':'%s','offset':%s}".formatted(id, offset))
              .path("structuredContent");
      output.append(part.path("output").asText());
      offset = part.path("nextOffset");
    }
    assertThat(output).hasToString("日本語🚀\n".repeat(9000));

    StringBuilder diff = new StringBuilder();
    for (String offset = "0"; !offset.isEmpty(); ) {
      JsonNode part = ann.tool("get_diff", "{'task':'%s','offset':%s}".formatted(id, offset));
      assertThat(text(part)).hasSizeLessThan(24_001);
      diff.append(text(part));
      offset = part.at("/content/1/text").asText().replaceFirst(".*offset (\\d+)\\.", "$1");
    }
    assertThat(diff).hasToString(new String(ann.client.diff(new SessionId(id)), UTF_8));
  }

  @Test
  void aBadMessageGetsAnErrorThatNamesItsCause() {
    String ping = "{'jsonrpc':'2.0','id':1,'method':'ping'}";
    assertThat(
            ann.post("/mcp", ping, "MCP-Protocol-Version", "1999-01-01")
                .json()
                .at("/error/message")
                .asText())
        .contains("Use one of 2026-07-28, 2025-11-25");
    assertThat(ann.post("/mcp", "[" + ping + "]").text("detail")).contains("must be an object");
    assertThat(ann.get("/mcp").status()).isEqualTo(405);
    assertThat(
            ann.text(
                    ann.request("/mcp")
                        .POST(
                            HttpRequest.BodyPublishers.ofString(
                                "{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}")))
                .statusCode())
        .isEqualTo(202);
    Map.of(
            "{}", "'prompt' is required",
            "{'prompt':'x','agnet':'script'}", "agnet",
            "{'prompt':'x','waitSeconds':-1}", "'waitSeconds' must be from 0 to 3600",
            "{'prompt':'x','workspace':'worktree'}", "a worktree needs a path")
        .forEach(
            (arguments, why) ->
                assertThat(text(ann.tool("dispatch_task", arguments)))
                    .startsWith("invalid_request")
                    .contains(why));

    Program stdio =
        machine
            .drover("mcp")
            .type(
                """
            not JSON
            {"jsonrpc":"2.0","id":1,"method":"prompts/list"}
            {"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"nap"}}
            {"id":3,"method":"ping"}
            {"jsonrpc":"2.0","id":4,"method":"tools/call","params":{"name":"dispatch_task","arguments":{"agent":"script","prompt":"sleep 5"}}}
            {"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":4}}
            """);
    assertThat(stdio.succeeds().lines())
        .map(line -> Json.parseObject(line.getBytes(UTF_8)))
        .map(answer -> answer.path("id") + " " + answer.at("/error/code"))
        .containsExactlyInAnyOrder("null -32700", "1 -32601", "2 -32602", "3 -32600");
  }
}
