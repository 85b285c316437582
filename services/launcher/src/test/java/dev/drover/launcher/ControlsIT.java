package dev.drover.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.client.DroverClient;
import dev.drover.launcher.rig.Eventually;
import dev.drover.launcher.rig.Frames;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Mock;
import dev.drover.launcher.rig.Program;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.api.FileEdit;
import dev.drover.model.api.Handoff;
import dev.drover.model.api.NewFork;
import dev.drover.model.api.NewPrompt;
import dev.drover.model.api.NewSession;
import dev.drover.model.api.SessionChange;
import dev.drover.model.api.SessionView;
import dev.drover.model.event.Blob;
import dev.drover.model.event.OnFailure;
import dev.drover.model.event.Payload.AgentStarted;
import dev.drover.model.event.Payload.InteractionReferred;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.Media;
import dev.drover.model.event.Payload.MessageDelta;
import dev.drover.model.event.Payload.SessionParked;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnStarted;
import dev.drover.model.event.PlanLimit;
import dev.drover.model.event.SessionOptions;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.event.Workspace;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Stepping into a session, on the mock CLI and on shell scripts. */
class ControlsIT {
  @AutoClose private static Machine machine;
  private static Server server;
  private static DroverClient client;

  @BeforeAll
  static void serve(@TempDir Path directory) {
    machine =
        new Machine(directory)
            .configure(
                Mock.configuration(
                    "shell: {protocol: oneshot, command: [sh]}\ncat: {protocol: lines, command: [cat]}",
                    ""));
    server = machine.serve();
    client = server.client;
  }

  private static Watched allowed() {
    return server.start(NewSession.of("mock").withApprovals("allow"));
  }

  private static String drover(String... arguments) {
    return machine.drover(arguments).succeeds().strip();
  }

  @Test
  void aSessionTakesItsProjectsCheckUnlessItNamesOne() {
    String project = "{'id':'checked','verify':{'command':'make','protect':['%s']}}";
    assertThat(server.post("/v1/projects", project.formatted("/etc")).problem())
        .isEqualTo("400 invalid_request");
    assertThat(server.post("/v1/projects", project.formatted("tests")).status()).isEqualTo(200);
    assertThat(
            server
                .post("/v1/sessions", "{'agent':'cat','verify':{'command':'true'}}")
                .text("detail"))
        .contains("has no turns");
    String request = "{'agent':'demo','project':'checked'%s}";

    assertThat(
            server
                .post("/v1/sessions", request.formatted(""))
                .json()
                .at("/verify/protect/0")
                .asText())
        .isEqualTo("tests");
    assertThat(
            server
                .post("/v1/sessions", request.formatted(",'verify':{'command':'true'}"))
                .json()
                .path("verify"))
        .hasToString("{\"command\":\"true\"}");
  }

  @Test
  void aTaskTakesItsProjectsRecoveryShowsWhatItWaitsForAndCanBeHurriedAndCancelled() {
    assertThat(
            server
                .post("/v1/projects", "{'id':'patient','recovery':{'fallback':[{'agent':'nope'}]}}")
                .problem())
        .isEqualTo("400 unknown_agent");
    assertThat(server.post("/v1/projects", "{'id':'patient','recovery':{'wait':'6h'}}").status())
        .isEqualTo(200);
    String request = "{'agent':'demo','project':'patient','payload':'show limit 3600'%s}";
    assertThat(
            server
                .post("/v1/tasks", request.formatted(",'recovery':{},'wait':true"))
                .json()
                .at("/error/kind")
                .asText())
        .as("A task that turns the default off")
        .isEqualTo("quota");

    Watched task =
        server.watch(new SessionId(server.post("/v1/tasks", request.formatted("")).text("id")));
    Instant reset = task.until(view -> view.activity().resumeAt() != null).activity().resumeAt();
    JsonNode waiting = server.get("/v1/tasks/" + task.id).json();
    assertThat(waiting.path("status").asText()).isEqualTo("pending");
    assertThat(Instant.parse(waiting.path("resumeAt").asText())).isEqualTo(reset);
    assertThat(server.agent("demo", demo -> !demo.limits().isEmpty()).limits())
        .containsExactly(new PlanLimit("5 hours", 100.0, reset));

    client.resume(task.id, null);
    task.until(
        view -> view.activity().resumeAt() != null && task.all(TurnCompleted.class).size() == 2);
    assertThat(
            server
                .post("/v1/tasks/" + task.id + "/cancel", "{'wait':true}")
                .json()
                .at("/error/code")
                .asText())
        .isEqualTo("cancelled");
    assertThat(
            server
                .get(task.path("/trace"))
                .json()
                .path("spans")
                .valueStream()
                .filter(span -> span.path("lane").asText().equals("wait")))
        .map(span -> span.path("outcome").asText())
        .containsExactly("resumed", "cancelled");
  }

  @Test
  void waitEndsWithTheFailureThatHoldsTheQueue() {
    Watched session =
        server.start(
            NewSession.of("shell")
                .withOptions(SessionOptions.builder().onFailure(OnFailure.PARK).build()));
    session.prompt("echo broken >&2; exit 3");
    session.prompt("echo held");
    session.first(SessionParked.class);
    Program wait = machine.drover("wait", session.id.value()).finish();
    assertThat(wait.exitCode()).isEqualTo(1);
    assertThat(wait.toString()).contains("the queue is held", "broken", "drover resume");
    assertThat(session.view().queue()).hasSize(1);
  }

  @Test
  void aParkLetsTheTurnEndAndHoldsTheQueueWhichItsHolderEdits() {
    Watched session =
        server.start(
            NewSession.of("shell").withWorkspace(Workspace.directory(machine.work.toString())));
    PromptId running = session.prompt("echo waiting; until [ -e go ]; do sleep 0.02; done");
    PromptId dropped = session.prompt("echo dropped");
    PromptId kept = session.prompt("echo kept");
    session.awaitPrinted("waiting");
    client.handOff(session.id, Handoff.toUser("reviewer"));
    assertThat(server.post(session.path("/files"), "{'path':'go','text':''}").problem())
        .isEqualTo("409 not_parked");
    assertThat(
            server
                .send(server.request(session.path("/prompts/" + running)).DELETE().build())
                .problem())
        .isEqualTo("409 not_queued");
    Machine.write(machine.work.resolve("go"), "");

    assertThat(session.endOf(running).status()).isEqualTo(TurnStatus.SUCCEEDED);
    drover("park", session.id.value());
    assertThat(session.view().hold().user()).isEqualTo("reviewer");
    assertThat(drover("queue", session.id.value(), "--cancel", dropped.value()))
        .contains("echo kept")
        .doesNotContain("dropped");
    machine.drover("put", session.id.value(), "deep/note", "-").type("from a person").succeeds();
    assertThat(machine.work.resolve("deep/note")).hasContent("from a person");
    drover("resume", session.id.value(), "echo note");

    session.endOf(kept);
    assertThat(session.endOf(dropped).status()).isEqualTo(TurnStatus.INTERRUPTED);
    assertThat(session.printed()).isEqualTo("waiting\nnote\nkept\n");
    assertThat(server.post(session.path("/resume"), "").problem()).isEqualTo("409 not_parked");
  }

  @Test
  void anUploadWithNoEndIsRefused() {
    String id = allowed().id.value();
    String small = "DROVER_JAVA_OPTS=-Xmx64m";
    String drover = Machine.DROVER.toString();

    assertThat(machine.exec("env", small, drover, "put", id, "a", "/dev/zero").refusal(1))
        .contains("/dev/zero is over 10 MiB");
    assertThat(machine.exec("env", small, drover, "send", id, "--attach=/dev/zero", "a").refusal(1))
        .contains("/dev/zero is over 10 MiB");
  }

  @Test
  void aParkCutsAtTheNextApprovalEvenOneThatWouldBeAllowedAndAResumeGoesOn() {
    Watched session = allowed();
    PromptId turn = session.prompt("RUN: touch made");
    session.first(TurnStarted.class);
    session.park();
    assertThat(session.endOf(turn).error().code()).isEqualTo("parked");
    assertThat(client.file(session.id, "").entries()).isEmpty();

    client.resume(session.id, null);
    assertThat(session.turn("RECALL").text())
        .containsSubsequence("RUN: touch made", "You were paused", "RECALL");
  }

  @Test
  void anEditCannotLeaveTheWorkspaceOrReplaceADirectory() {
    Watched session = server.start("shell");
    session.turn("mkdir dir; ln -s \"$HOME\" out; ln -s \"$HOME/target\" link");
    session.park();
    Function<String, String> edit =
        path -> server.post(session.path("/files"), "{'path':'" + path + "','text':'x'}").problem();
    assertThat(Stream.of("../x", "/tmp/x", ".git/config", "a//b", "").map(edit))
        .containsOnly("400 invalid_request");
    assertThat(Stream.of("dir", "out/x").map(edit)).containsOnly("409 conflict");
    client.edit(session.id, FileEdit.writing("link", "own"));
    assertThat(session.file("link")).isEqualTo("own");
    assertThat(machine.home.resolve("target")).doesNotExist();
    assertThat(server.post(session.path("/files"), "{'path':'none','delete':true}").problem())
        .isEqualTo("404 file_not_found");
  }

  @Test
  void aLineAgentIsRestartedAndParkedAndLosesNoInput() {
    Watched session = server.start("cat");
    session.prompt("one");
    session.awaitPrinted("one");
    drover("restart", session.id.value());
    Eventually.patiently().until(() -> session.all(AgentStarted.class).size() == 2);
    session.park();
    client.cancel(session.id, session.prompt("never"));
    session.prompt("two");
    client.resume(session.id, null);
    session.awaitPrinted("two");
    assertThat(session.printed()).isEqualTo("one\ntwo\n");
  }

  @Test
  void aRestartAModelAndASkillEachBringANewProcessWithTheSameConversation() {
    Watched session = allowed();
    PromptId endless = session.prompt("SPEND");
    session.first(MessageDelta.class);
    client.restart(session.id);
    assertThat(session.endOf(endless).status()).isEqualTo(TurnStatus.INTERRUPTED);
    Machine.write(machine.work.resolve("tidy/SKILL.md"), "Be tidy.");
    drover("set", session.id.value(), "--model=mock-large", "--add-skill=tidy", "--label=team=a");

    String skills = "RUN: cat ~/.mock-cli/skills/*/SKILL.md";
    assertThat(session.turn("hi").text()).startsWith("mock-large saw");
    assertThat(session.turn(skills).text()).isEqualTo("Be tidy.");
    assertThat(machine.home.resolve(".mock-cli/skills")).doesNotExist();
    assertThat(
            server
                .patch(session.path(""), "{'model':null,'skills':{'remove':['tidy']}}")
                .json()
                .has("model"))
        .isFalse();
    assertThat(session.turn(skills).text()).contains("No such file");
    assertThat(session.turn("RECALL").text()).containsSubsequence("SPEND", "hi", skills, skills);
    assertThat(session.all(AgentStarted.class)).hasSize(3);
    assertThat(session.view().labels()).isEqualTo(Map.of("team", "a"));
  }

  @Test
  void changesAtOnceAreAllKeptAndOneThatCannotBeKeptIsRefused() {
    Watched session = server.start("mock");
    Stream.of("{'title':'t'}", "{'model':'m'}", "{'approvals':'read-only'}")
        .map(body -> CompletableFuture.supplyAsync(() -> server.patch(session.path(""), body)))
        .toList()
        .forEach(CompletableFuture::join);
    assertThat(session.view())
        .extracting(SessionView::title, SessionView::model, SessionView::approvals)
        .containsExactly("t", "m", "read-only");

    assertThat(server.patch(session.path(""), "{'mode':'yolo'}").text("detail"))
        .contains("cannot be enforced");
    assertThat(server.post(session.path("/handoff"), "{'agent':'shell'}").text("detail"))
        .contains("cannot be enforced");
    assertThat(server.post(session.path("/handoff"), "{'agent':'cat'}").problem())
        .isEqualTo("400 unsupported_feature");
    assertThat(server.post(session.path("/handoff"), "{}").text("detail"))
        .contains("one of 'agent' and 'user'");
    assertThat(server.patch(session.path(""), "{'agent':'shell'}").problem())
        .isEqualTo("400 invalid_request");
  }

  @Test
  void forksOfAnEarlierTurnDivergeAndOutliveTheirOriginal() {
    Watched original = allowed();
    PromptId first = original.prompt("RUN: echo one >file");
    original.turn("RUN: echo two >>file");
    long end = original.view().lastSeq();
    Watched same = server.watch(new SessionId(drover("fork", original.id.value(), "--turn", "1")));
    Watched other = server.fork(original, NewFork.at(first).withAgent("understudy"));
    assertThat(server.post(original.path("/fork"), "{}", "Idempotency-Key", "k").json())
        .isEqualTo(server.post(original.path("/fork"), "{}", "Idempotency-Key", "k").json());
    assertThat(server.post(original.path("/fork"), "{'turn':'p_none'}").problem())
        .isEqualTo("404 turn_not_found");
    assertThat(same.file("file")).isEqualTo("one\n");
    assertThat(server.fork(same, NewFork.at(null)).turn("RECALL").text())
        .isEqualTo("RUN: echo one >file\nRECALL\n");

    assertThat(same.turn("RUN: echo same >>file; cat file").text()).isEqualTo("one\nsame\n");
    assertThat(original.view().lastSeq()).isEqualTo(end);
    assertThat(original.turn("RECALL").text()).doesNotContain("same");
    assertThat(original.file("file")).isEqualTo("one\ntwo\n");
    client.delete(original.id);

    assertThat(same.turn("RECALL").text())
        .isEqualTo("RUN: echo one >file\nRUN: echo same >>file; cat file\nRECALL\n");
    assertThat(other.turn("RECALL").text())
        .contains("User: RUN: echo one")
        .doesNotContain("two", "same");
    assertThat(other.file("file")).isEqualTo("one\n");
    assertThat(server.fork(other, NewFork.at(null).withAgent("mock")).turn("RECALL").text())
        .containsSubsequence("Agent mock", "Agent understudy");
  }

  @Test
  void aForkOfAUsersDirectoryIsAWorktreeAndWithNoRepositoryIsRefused() {
    machine
        .exec(
            "sh",
            "-c",
            "mkdir plain; git init -q repo; cd repo; echo base >a; git add a; git -c user.name=t -c user.email=t@example.com commit -qm first")
        .succeeds();
    Watched original =
        server.start(
            NewSession.of("shell")
                .withWorkspace(Workspace.directory(machine.work.resolve("repo").toString())));
    original.turn("echo more >>a; printf '\\0\\1' >binary");
    Watched fork = server.fork(original, NewFork.at(null).withAgent("understudy"));
    assertThat(client.diff(fork.id)).isEqualTo(client.diff(original.id));
    client.update(fork.id, SessionChange.NONE.withApprovals("allow"));
    assertThat(fork.turn("RUN: echo fork >>a; cat a").text()).isEqualTo("base\nmore\nfork\n");
    assertThat(machine.work.resolve("repo/a")).hasContent("base\nmore\n");

    Watched plain =
        server.start(
            NewSession.of("shell")
                .withWorkspace(Workspace.directory(machine.work.resolve("plain").toString())));
    assertThat(server.post(plain.path("/fork"), "").problem()).isEqualTo("409 no_checkpoint");
    plain.turn("touch a");
    assertThat(server.post(plain.path("/fork"), "").problem()).isEqualTo("409 not_a_repository");
  }

  @Test
  void aPolicyJudgesEachCommandOfAChainAndTheLogNamesTheRule() {
    drover(
        "policies",
        "create",
        "lister",
        "--deny",
        "program == 'curl'",
        "--allow",
        "command.startsWith('ls')",
        "--allow",
        "labels.trusted == 'yes'",
        "--otherwise",
        "deny");
    Watched session =
        server.start(
            NewSession.of("mock").withApprovals("lister").withLabels(Map.of("trusted", "no")));
    session.turn("RUN: ls -a");
    assertThat(session.turn("RUN: ls; touch x").text())
        .contains("was denied", "The policy 'lister' does not allow this.");
    assertThat(session.all(InteractionResolved.class))
        .map(InteractionResolved::by)
        .containsExactly("policy:lister/2", "policy:lister/otherwise");
    assertThat(drover("policies", "try", "lister", "ls $(rm x)")).isEqualTo("ask");

    // With no such label, the third rule fails.
    server.patch(session.path(""), "{'labels':null}");
    PromptId referred = session.prompt("RUN: touch y");
    assertThat(session.first(InteractionReferred.class).message()).contains("The rule failed");
    assertThat(session.asked().referredBy()).isEqualTo("policy:lister/3");
    client.update(session.id, SessionChange.NONE.withApprovals("read-only"));
    assertThat(session.endOf(referred).text())
        .contains("was denied", "The policy 'read-only' does not allow this.");
    assertThat(client.file(session.id, "").entries()).isEmpty();

    assertThat(machine.drover("policies", "create", "bad", "--allow", "comand == 'x'").refusal(1))
        .contains("Rule 1", "comand");
    assertThat(machine.drover("run", "shell", "true", "--approvals=edits").refusal(1))
        .contains("cannot be enforced");
    assertThat(server.post("/v1/sessions", "{'agent':'mock','approvals':'listr'}").text("detail"))
        .contains("lister");
  }

  @Test
  void theEditsPolicyAllowsTheWorkspaceAndNoWayOutOfIt() {
    Watched session = allowed();
    session.turn("RUN: ln -s \"$HOME\" out; ln -s \"$HOME/absent\" dangling");
    client.update(session.id, SessionChange.NONE.withApprovals("edits"));
    assertThat(session.turn("WRITE: inside").text()).isEqualTo("done\n");
    session.prompt(
        "WRITE: ../up &&& WRITE: out/x &&& WRITE: dangling &&& WRITE: out/../x &&& WRITE: ~/x &&& WRITE: .git/config");
    session.until(
        view ->
            view.interactions().stream().filter(open -> open.referredBy() != null).count() == 6);
    session.stop();
  }

  @Test
  void imagesGoNativelyAndOtherFilesIntoTheWorkspaceUnderSafeNames() {
    Blob image = client.upload(new byte[] {1}, "image/png").named("a.png");
    Blob file =
        client.upload("content".getBytes(UTF_8), "application/pdf").named("../../-$(x) naïve.pdf");
    Watched session = allowed();
    String answer =
        session
            .endOf(
                client
                    .prompt(session.id, NewPrompt.of("look").withAttachments(List.of(image, file)))
                    .id())
            .text();
    assertThat(answer)
        .matches(
            "mock-small saw 1 image\\(s\\) and: look\n\nAttached files:\n- .drover-attachments/\\w+/x_naïve.pdf");
    assertThat(client.diff(session.id)).isEmpty();
    assertThat(server.fork(session, NewFork.at(null)).file(answer.replaceFirst("(?s).*- ", "")))
        .isEqualTo("content");

    Watched blind = server.start("cat");
    client.prompt(blind.id, NewPrompt.of("see").withAttachments(List.of(image)));
    blind.awaitPrinted("/a.png\n");

    session.turn("DRAW");
    assertThat(drover("download", session.first(Media.class).content().blob())).isEqualTo("GIF89a");
  }

  @Test
  void theControlsWorkOverAWebSocket() {
    Watched session = server.start("shell");
    session.turn("true");
    try (Frames socket = server.socket()) {
      for (String request :
          List.of(
              "park ",
              "edit ,'path':'a','text':'b'",
              "update ,'title':'t'",
              "handoff ,'agent':'mock'",
              "prompts ",
              "restart ",
              "resume ",
              "fork ",
              "export ")) {
        String[] parts = request.split(" ", 2);
        assertThat(
                socket.ask(parts[0], "'session':'%s'%s", session.id, parts[1]).path("op").asText())
            .as(request)
            .isEqualTo("ok");
      }
    }
    assertThat(session.view().agent()).isEqualTo("mock");
  }

  @Test
  void agentApiRunsAnAgentByItself() {
    String jar = Machine.CHECKOUT.resolve("examples/embedded/target/embedded.jar").toString();
    assertThat(machine.exec(Machine.JAVA, "-jar", jar, "hello", "tr", "a-z", "A-Z").succeeds())
        .containsSubsequence("agent.started", "HELLO", "agent.exited", "succeeded");
  }
}
