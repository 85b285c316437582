package dev.drover.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.drover.client.Received;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Mock;
import dev.drover.launcher.rig.Offline;
import dev.drover.launcher.rig.Program;
import dev.drover.launcher.rig.RealAgents;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.api.BatchItem;
import dev.drover.model.api.BatchView;
import dev.drover.model.api.FileView;
import dev.drover.model.api.NewFork;
import dev.drover.model.api.NewPrompt;
import dev.drover.model.api.NewRewind;
import dev.drover.model.api.NewSession;
import dev.drover.model.api.Policy;
import dev.drover.model.api.Project;
import dev.drover.model.api.SessionChange;
import dev.drover.model.event.Budget;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload.AgentUpdated;
import dev.drover.model.event.Payload.ConversationUpdated;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.Media;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.RewindScope;
import dev.drover.model.event.Skills;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.Records;
import dev.drover.model.json.Json;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Real agent CLIs take over from each other, fork, rewind, race, and are held to policies and
 * budgets. Only their model is a stub.
 */
@Tag("tools")
class RealTakeoverIT {
  @AutoClose private static Machine machine;
  private static Server server;

  @BeforeAll
  static void serve(@TempDir Path directory) {
    machine = RealAgents.machine(directory, "prices: {other-model: {input: 1000, output: 1000}}\n");
    server = machine.serve();
  }

  private static NewSession allowed(String agent) {
    return NewSession.of(agent).withApprovals("allow");
  }

  @Test
  void claudeStartsAChangeAndCodexTakesItOverWithTheEarlierConversation() {
    Program example =
        machine
            .set("DROVER_URL", server.url.toString())
            .set("DROVER_TOKEN", server.token)
            .exec(
                Machine.JAVA,
                "-jar",
                Mock.EXAMPLE.resolve("target/takeover.jar").toString(),
                "claude-codex");
    assertThat(example.succeeds())
        .containsSubsequence(
            "It asks: Bash rm notes.txt",
            "is parked",
            "Delegated to codex",
            "The report says: draft, approved",
            "Terminated");
    assertThat(
            Offline.requestsOf(machine)
                .lines()
                .filter(
                    request ->
                        request.contains("/responses") && request.contains("Keep the notes")))
        .isNotEmpty()
        .allSatisfy(
            request ->
                assertThat(request)
                    .containsSubsequence(
                        "RUN: echo draft >notes.txt",
                        "Tool: Bash echo draft >notes.txt (succeeded)",
                        "Agent claude (succeeded): The tool said",
                        "Tool: Bash rm notes.txt",
                        "Keep the notes"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"claude", "codex"})
  void twoForksOfOneTurnDivergeWithNoEffectOnEachOther(String agent) {
    Watched original = server.start(allowed(agent));
    PromptId first = original.prompt("RUN: echo trunk >file");
    original.turn("RUN: echo later-" + agent + " >>file");
    Map<String, Watched> forks =
        Map.of(
            "left-" + agent,
            server.fork(original, NewFork.at(first)),
            "right-" + agent,
            server.fork(original, NewFork.at(first)));
    forks.forEach((word, fork) -> fork.prompt("RUN: echo " + word + " >>file"));

    forks.forEach(
        (word, fork) -> {
          assertThat(fork.turn("RECALL").text())
              .as("%s", fork)
              .isEqualTo("First prompt: RUN: echo trunk >file");
          assertThat(fork.file("file")).isEqualTo("trunk\n" + word + "\n");
        });
    assertThat(original.turn("RECALL").status()).isEqualTo(TurnStatus.SUCCEEDED);
    assertThat(original.file("file")).isEqualTo("trunk\nlater-" + agent + "\n");
    assertThat(Offline.requestsOf(machine).lines())
        .noneMatch(
            request ->
                Stream.of("echo later-", "echo left-", "echo right-")
                        .filter(branch -> request.contains(branch + agent))
                        .count()
                    > 1);
  }

  /** OpenCode keeps its conversations in a database, and so goes on from a digest. */
  @ParameterizedTest
  @ValueSource(strings = {"claude", "codex", "opencode"})
  void aRewindLeavesNoTraceOfTheUndoneTurnAndItsUndoBringsItBack(String agent) {
    Watched session = server.start(allowed(agent));
    PromptId first = session.prompt("RUN: echo kept-" + agent + " >file");
    session.turn("RUN: echo undone-" + agent + " | tee -a file");

    server.client.rewind(session.id, NewRewind.to(first));
    assertThat(session.file("file")).isEqualTo("kept-" + agent + "\n");
    assertThat(requestsIn(session, NewPrompt.of("after the rewind of " + agent)))
        .anyMatch(request -> request.contains("kept-" + agent))
        .noneMatch(request -> request.contains("undone-" + agent));
    assertThat(
            session.all(ConversationUpdated.class).stream().map(ConversationUpdated::id).distinct())
        .hasSize(agent.equals("opencode") ? 2 : 1);

    server.client.rewind(session.id, NewRewind.undoing(null));
    assertThat(session.file("file")).isEqualTo("kept-%1$s\nundone-%1$s\n".formatted(agent));
    assertThat(requestsIn(session, NewPrompt.of("after the undo of " + agent)))
        .anyMatch(request -> request.contains("undone-" + agent))
        .noneMatch(request -> request.contains("after the rewind"));
    session.stop();
  }

  @Test
  void neitherOfTwoAgentsRemembersOrIsToldWhatWasTakenBack() {
    Watched session = server.start(allowed("claude"));
    session.turn("alder");
    PromptId guests = server.client.prompt(session.id, toCodex("beech")).id();
    session.turn("chestnut");
    session.endOf(server.client.prompt(session.id, toCodex("dogwood")).id());

    server.client.rewind(session.id, NewRewind.to(guests).withWhat(RewindScope.CONVERSATION));

    for (NewPrompt next : List.of(NewPrompt.of("elder tree"), toCodex("fir tree"))) {
      assertThat(requestsIn(session, next))
          .anyMatch(request -> request.contains("alder") && request.contains("beech"))
          .noneMatch(request -> request.contains("chestnut") || request.contains("dogwood"));
    }
    session.stop();
  }

  private static NewPrompt toCodex(String text) {
    return Records.with(NewPrompt.of(text), "agent", "codex");
  }

  /** Runs the turn, and gives the requests to the model that have its prompt. */
  private static List<String> requestsIn(Watched session, NewPrompt prompt) {
    TurnCompleted end = session.endOf(server.client.prompt(session.id, prompt).id());
    assertThat(end.status()).as("%s", session).isEqualTo(TurnStatus.SUCCEEDED);
    return Offline.requestsOf(machine)
        .lines()
        .filter(request -> request.contains(prompt.text()))
        .toList();
  }

  @ParameterizedTest
  @ValueSource(strings = {"claude", "codex", "gemini", "opencode", "copilot", "qwen"})
  void aPolicySeesTheRealCommandAndTheRealPaths(String agent) {
    server
        .client
        .policies()
        .save(
            new Policy(
                "touch",
                null,
                List.of(
                    new Policy.Rule("touch", "program == 'touch'", Policy.Effect.ALLOW, null),
                    new Policy.Rule(
                        "edit",
                        "kind == 'edit' && paths == ['new.txt']",
                        Policy.Effect.ALLOW,
                        null)),
                Policy.Effect.DENY));
    Watched session = server.start(NewSession.of(agent).withApprovals("touch"));
    session.turn("RUN: touch x");
    session.turn(
        "WRITE: "
            + machine.data.resolve("worker/sessions/" + session.id + "/work/new.txt")
            + " text");
    session.turn("RUN: touch y; rm x");
    assertThat(session.all(InteractionResolved.class))
        .as("%s", session.all(InteractionRequested.class))
        .map(InteractionResolved::by)
        .containsExactly("policy:touch/touch", "policy:touch/edit", "policy:touch/otherwise");
    assertThat(server.client.file(session.id, "").entries())
        .map(FileView::path)
        .contains("x", "new.txt")
        .doesNotContain("y");
    session.stop();
  }

  @ParameterizedTest
  @ValueSource(strings = {"claude", "codex"})
  void aModelAModeAndASkillChangeInMidConversationAndABudgetCutsATurn(String agent) {
    Watched session = server.start(allowed(agent));
    session.turn("first words");
    Project.Skill skill =
        new Project.Skill(
            agent + "-heron",
            Map.of(
                "SKILL.md",
                "---\nname: " + agent + "-heron\ndescription: Wades.\n---\nStand still."));
    server.client.update(
        session.id,
        SessionChange.NONE
            .withModel("other-model")
            .withMode("plan")
            .withSkills(new Skills(List.of(skill), List.of())));
    assertThat(session.turn("MODEL").text()).isEqualTo("Model: other-model");
    assertThat(session.all(AgentUpdated.class))
        .last()
        .extracting(AgentUpdated::mode)
        .isEqualTo("plan");
    assertThat(Offline.requestsOf(machine).lines())
        .anyMatch(
            request ->
                request.contains("- " + agent + "-heron") && request.contains("first words"));

    Watched costly =
        server.start(
            allowed(agent).withModel("other-model").withBudget(new Budget(null, 0.1, null)));
    TurnCompleted cut = costly.turn("RUN: touch began; sleep 600");
    assertThat(cut.error()).as("%s", costly).extracting(Failure::code).isEqualTo("budget_exceeded");
  }

  @Test
  void anImageThatClaudeReadsComesBackAsABlob() {
    Watched session = server.start(allowed("claude"));
    session.turn(
        "RUN: echo R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7 | base64 -d >dot.gif");
    session.turn("CALL: Read {\"file_path\": \"dot.gif\"}");
    assertThat(session.all(Media.class))
        .as("%s", session)
        .singleElement()
        .satisfies(media -> assertThat(server.client.download(media.content())).isNotEmpty());
  }

  /** All three get one prompt, so a script tells them apart. Only Codex gets the sum right. */
  @Test
  void aRaceFromAnEarlierTurnRanksTheAgentThatPassesFirstAndLeavesTheSessionAlone() {
    Path repository = machine.work.resolve("sums");
    Machine.write(
        repository.resolve("solve.sh"),
        """
        cat notes >seen
        if [ -n "$CLAUDECODE$GEMINI_CLI" ]; then echo 5; else echo 4; fi >sum
        """);
    String git = "cd sums; git -c user.name=T -c user.email=t@example.com ";
    machine
        .exec("sh", "-ec", "git init -q sums; git -C sums add .; " + git + "commit -qm first")
        .succeeds();
    Watched session =
        server.start(allowed("claude").withWorkspace(Workspace.worktree(repository.toString())));
    Stream.of("acorn", "birch", "cedar")
        .forEach(word -> session.turn("RUN: echo " + word + " >>notes"));
    session.park();
    List<Received> before = session.events();

    machine.set("DROVER_URL", server.url.toString()).set("DROVER_TOKEN", server.token);
    Program command =
        machine.drover(
            "race",
            "--agents=claude,codex,gemini",
            "--from=" + session.id,
            "--turn=2",
            "--verify=grep -x 4 sum",
            "--attempts=1",
            "--json",
            "RUN: sh solve.sh");
    BatchView race = Json.read(command.succeeds().getBytes(UTF_8), BatchView.class);

    assertThat(race.items())
        .extracting(BatchItem::agent, item -> item.check().exitCode(), item -> item.rank() == 1)
        .containsExactly(
            tuple("claude", 1, false), tuple("codex", 0, true), tuple("gemini", 1, false));
    assertThat(race.items())
        .allSatisfy(
            item -> assertThat(server.watch(item.task()).file("seen")).isEqualTo("acorn\nbirch\n"));
    for (String api : List.of("/v1/messages", "/v1/responses", ":streamGenerateContent")) {
      assertThat(Offline.requestsOf(machine).lines())
          .as(api)
          .filteredOn(request -> request.contains(api) && request.contains("RUN: sh solve.sh"))
          .anyMatch(request -> request.contains("echo acorn") && request.contains("echo birch"))
          .noneMatch(request -> request.contains("echo cedar"));
    }

    Watched kept =
        server.watch(
            new SessionId(machine.drover("batches", "keep", race.id()).succeeds().strip()));
    assertThat(kept.view().agent()).isEqualTo("codex");
    assertThat(kept.turn("RUN: cat sum notes").text())
        .contains("4\nacorn\nbirch")
        .doesNotContain("cedar");
    machine.drover("batches", "keep", race.id(), "--branch=winner").succeeds();
    assertThat(machine.exec("sh", "-ec", git + "show winner:sum").succeeds()).isEqualTo("4\n");

    assertThat(session.events()).isEqualTo(before);
    assertThat(session.file("notes")).isEqualTo("acorn\nbirch\ncedar\n");
    assertThat(server.client.file(session.id, "").entries())
        .extracting(FileView::path)
        .contains("solve.sh")
        .doesNotContain("seen", "sum");
  }
}
