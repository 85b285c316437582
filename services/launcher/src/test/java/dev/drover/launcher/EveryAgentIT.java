package dev.drover.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.client.Received;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Offline;
import dev.drover.launcher.rig.Program;
import dev.drover.launcher.rig.RealAgents;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.api.Answer;
import dev.drover.model.api.NewSession;
import dev.drover.model.event.Event;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.AgentExited;
import dev.drover.model.event.Payload.AgentStarted;
import dev.drover.model.event.Payload.ContextUpdated;
import dev.drover.model.event.Payload.FileChanged;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionRequested.Question;
import dev.drover.model.event.Payload.MessageDelta;
import dev.drover.model.event.Payload.PlanUpdated;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.ReasoningCompleted;
import dev.drover.model.event.Payload.ToolCompleted;
import dev.drover.model.event.Payload.ToolStarted;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.event.Usage;
import dev.drover.model.event.Workspace;
import dev.drover.platform.disk.Disk;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The real CLIs, through the whole of Drover. Their protocols, tools and files are real, and only
 * the model is a stub.
 */
@Tag("tools")
class EveryAgentIT {
  private static final String GREETING = "Hello from the stub: naïve café, 日本語, 🚀 done.";

  /** Over ACP, these report only the last call of the model in each turn. */
  private static final Set<String> COUNT_ONE_CALL = Set.of("opencode", "goose");

  /** Over ACP, these give a provider's words and drop its status, so the words must tell. */
  private static final Set<String> DROP_THE_STATUS = Set.of("opencode", "cline");

  private static final Map<Integer, String> OPENAI_WORDS =
      Map.of(
          401, "Incorrect API key provided.",
          429, "Rate limit reached for requests.",
          500, "The server had an error while processing your request.");

  @AutoClose private static Machine machine;
  private static Server server;

  @BeforeAll
  static void serve(@TempDir Path directory) {
    machine = RealAgents.machine(directory, "");
    server = machine.serve();
  }

  @ParameterizedTest
  @FieldSource("dev.drover.launcher.rig.RealAgents#PROGRAMS")
  void streamsAsksStopsResumesAndFailsAsEveryOtherDoes(String agent) {
    Path workspace = Disk.privateDirectory(machine.work.resolve(agent));
    List<String> features =
        server.client.agents().stream()
            .filter(known -> known.id().equals(agent))
            .findFirst()
            .orElseThrow()
            .features();
    Watched session =
        server.start(NewSession.of(agent).withWorkspace(Workspace.directory(workspace.toString())));
    BiConsumer<PromptId, Integer> assertCalls =
        (turn, calls) -> {
          if (features.contains("usage")) {
            assertTokens(agent, session.endOf(turn), calls);
          }
        };

    PromptId first = session.prompt("Remember the pelican");
    assertThat(session.endOf(first).text()).as("%s", session).isEqualTo(GREETING);
    assertThat(outline(session, first)).isEqualTo("message.delta message.completed turn.completed");
    assertCalls.accept(first, 1);

    if (features.contains("approvals")) {
      PromptId allowed = run(session, "touch made.txt && echo made", Answer.allow());
      assertThat(outline(session, allowed))
          .isEqualTo(
              "message.delta message.completed tool.started interaction.requested interaction.resolved tool.output tool.completed message.delta message.completed turn.completed");
      assertCalls.accept(allowed, 2);
      String reason = "That file is not for " + agent;
      run(session, "touch denied.txt", Answer.deny(reason));
      assertThat(Offline.requestsOf(machine).contains(reason))
          .as("The model has the denial's reason: %s", session)
          .isTrue();
      assertThat(session.all(ToolStarted.class))
          .hasSize(2)
          .last()
          .satisfies(tool -> assertThat(tool.title()).contains("touch denied.txt"));
      assertThat(session.all(ToolCompleted.class))
          .extracting(ToolCompleted::status)
          .containsExactly("succeeded", "denied");
      assertThat(workspace.resolve("made.txt")).exists();
      assertThat(workspace.resolve("denied.txt")).doesNotExist();
      assertAWriteShowsItsDiff(agent, session, workspace);
    } else {
      assertThat(agent).as("The one agent that never asks").isEqualTo("pi");
    }
    assertThat(session.all(ContextUpdated.class).isEmpty())
        .as("All but cline tell how full their context is")
        .isEqualTo(agent.equals("cline"));

    PromptId slow = session.prompt("SLOW");
    session.first(
        event -> event.data() instanceof MessageDelta delta && delta.text().contains("tick 2"));
    server.client.interrupt(session.id, slow);
    assertThat(session.endOf(slow).status()).isEqualTo(TurnStatus.INTERRUPTED);
    assertThat(session.turn("Say hello").text()).isEqualTo(GREETING);
    assertThat(session.all(AgentStarted.class))
        .as("The protocol's own cancel was enough")
        .hasSize(1);

    ProcessHandle.of(session.first(AgentStarted.class).pid()).orElseThrow().destroyForcibly();
    session.first(AgentExited.class);
    PromptId recall = session.prompt("RECALL");
    assertThat(session.endOf(recall).text())
        .as("%s", session)
        .isEqualTo("First prompt: Remember the pelican");
    assertThat(outline(session, recall))
        .isEqualTo("message.delta message.completed turn.completed");
    assertCalls.accept(recall, 1);

    Failure failure = session.turn("FAIL: 400").error();
    assertThat(failure).as("%s", session).isNotNull();
    assertThat(failure.code()).isEqualTo("api_error");
    assertThat(failure.message()).contains("400");
    assertThat(failure.isTemporary()).isFalse();
    assertKind(agent, session, 429, Failure.Kind.RATE_LIMITED);
    // Qwen Code retries a 500 for over a minute, and no setting or header shortens that.
    assertKind(agent, session, agent.equals("qwen") ? 503 : 500, Failure.Kind.OVERLOADED);
    assertKind(agent, session, 401, Failure.Kind.AUTH);
    session.stop();

    Watched other =
        server.watch(
            new SessionId(
                server
                    .post(
                        "/v1/sessions",
                        "{'agent':'%s','model':'%s'}"
                            .formatted(agent, RealAgents.otherModel(agent)))
                    .text("id")));
    assertThat(other.turn("MODEL").text())
        .as("%s", other)
        .isEqualTo("Model: " + RealAgents.otherModel(agent).replace("stub/", ""));
    other.stop();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      claude | CALL: Agent {"description":"Look","prompt":"RUN: touch sub.txt","run_in_background":false}
      codex  | CALL: spawn_agent {"task_name":"look","message":"RUN: touch sub.txt","fork_turns":"none"}
      """)
  void reasoningPlansDiffsAndSubagents(String agent, String delegation) {
    Watched session = server.start(NewSession.of(agent).withApprovals("allow"));
    Stream.of("THINK", "TODO", "WRITE: hello.txt hello", delegation).forEach(session::turn);

    assertThat(session.first(ReasoningCompleted.class).text())
        .isEqualTo("Let me think about this.");
    assertThat(session.first(PlanUpdated.class).items().get(0).text()).isEqualTo("Read the code");
    assertThat(session.first(FileChanged.class).diff()).isEqualTo("@@ -0,0 +1,1 @@\n+hello\n");
    ToolStarted nested =
        (ToolStarted)
            session
                .first(event -> event.data() instanceof ToolStarted tool && tool.parent() != null)
                .data();
    session.first(event -> event.data().equals(new ToolCompleted(nested.parent(), "succeeded")));
    assertThat(nested.title()).contains("touch sub.txt");
    session.stop();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      claude | opus        | ASK
      codex  | gpt-6.3-astra | CALL: request_user_input_async {"questions":[{"title":"Which colour?","options":["Red","Blue"]}]}
      codex  | other-model | CALL: request_user_input {"questions":[{"id":"q1","header":"Colour","question":"Which colour?","options":[{"label":"Red","description":"r"},{"label":"Blue","description":"b"}]}]}
      """)
  void aQuestionIsAnswered(String agent, String model, String prompt) {
    Watched session =
        server.watch(
            new SessionId(
                server
                    .post(
                        "/v1/sessions",
                        "{'agent':'%s','model':'%s','mode':'plan'}".formatted(agent, model))
                    .text("id")));
    PromptId turn = session.prompt(prompt);
    InteractionRequested asked = session.first(InteractionRequested.class);
    server.client.answer(
        session.id, asked.id(), Answer.of(Map.of("q1", List.of("Blue, and ECHO it"))));

    assertThat(asked.questions())
        .singleElement()
        .extracting(Question::id, Question::text, Question::options, Question::multiple)
        .containsExactly("q1", "Which colour?", List.of("Red", "Blue"), false);
    assertThat(session.endOf(turn).text()).contains("Blue");
    session.stop();
  }

  @ParameterizedTest
  @ValueSource(strings = {"claude", "codex", "pi"})
  void aSteeringPromptJoinsTheRunningTurn(String agent) {
    Watched session =
        server.start(
            NewSession.of(agent)
                .withApprovals("allow")
                .withPrompt(
                    "RUN: until test -e "
                        + machine.work.getParent().resolve(agent)
                        + "; do sleep 0.1; done"));
    session.first(ToolStarted.class);
    Program send = machine.drover("send", "--steer", "--wait", session.id.value(), "THINK");
    session.first(PromptSubmitted.class);
    Machine.write(machine.work.getParent().resolve(agent), "");

    assertThat(send.succeeds()).endsWith("I thought, then answered.\n");
    session.stop();
    assertThat(session.all(TurnCompleted.class))
        .hasSize(2)
        .extracting(TurnCompleted::status)
        .containsOnly(TurnStatus.SUCCEEDED);
  }

  private static void assertKind(String agent, Watched session, int status, Failure.Kind kind) {
    String prompt = "Refuse " + agent + " with " + status;
    Offline.setRules(
        machine,
        "[{'match':'%s','status':%d,'headers':{'x-should-retry':'false','retry-after':'0','retry-after-ms':'1'}%s}]"
            .formatted(
                prompt,
                status,
                DROP_THE_STATUS.contains(agent)
                    ? ",'body':{'error':{'message':'%s'}}".formatted(OPENAI_WORDS.get(status))
                    : ""));
    TurnCompleted end = session.turn(prompt);

    assertThat(end.error()).as("%s", session).isNotNull();
    assertThat(end.error().kind()).as("%s", end).isEqualTo(kind);
    assertThat(end.usage() == null ? 0 : end.usage().outputTokens()).as("%s", end).isZero();
  }

  private static void assertAWriteShowsItsDiff(String agent, Watched session, Path workspace) {
    Path file = workspace.resolve("hello.txt");
    PromptId turn =
        session.prompt(
            switch (agent) {
              case "goose" -> "CALL: write {\"path\":\"%s\",\"content\":\"hello\"}".formatted(file);
              case "cline" ->
                  "CALL: apply_patch {\"input\":\"*** Begin Patch\\n*** Add File: hello.txt\\n+hello\\n*** End Patch\"}";
              default -> "WRITE: '" + file + "' hello";
            });
    InteractionRequested asked = requestIn(session, turn);

    assertThat(asked.changes())
        .containsExactly(new FileChanged("hello.txt", "created", "@@ -0,0 +1,1 @@\n+hello\n"));
    assertThat(file).doesNotExist();
    server.client.answer(session.id, asked.id(), Answer.allow());
    assertThat(session.endOf(turn).status()).as("%s", session).isEqualTo(TurnStatus.SUCCEEDED);
    assertThat(file).content().startsWith("hello");
  }

  private static PromptId run(Watched session, String command, Answer answer) {
    PromptId turn = session.prompt("RUN: " + command);
    InteractionRequested asked = requestIn(session, turn);
    assertThat(asked.title()).contains(command);
    server.client.answer(session.id, asked.id(), answer);
    assertThat(session.endOf(turn).status()).as("%s", session).isEqualTo(TurnStatus.SUCCEEDED);
    return turn;
  }

  private static InteractionRequested requestIn(Watched session, PromptId turn) {
    Payload next =
        session
            .first(
                event ->
                    turn.equals(event.turn())
                        && (event.data() instanceof InteractionRequested
                            || event.data() instanceof TurnCompleted))
            .data();
    assertThat(next).as("%s", session).isInstanceOf(InteractionRequested.class);
    return (InteractionRequested) next;
  }

  /** The types of a turn's conversation, with each run of one type once. */
  private static String outline(Watched session, PromptId turn) {
    return session.events().stream()
        .map(Received::event)
        .filter(event -> turn.equals(event.turn()))
        .map(Event::type)
        .filter(type -> type.matches("(message|tool|interaction)\\..*|turn.completed"))
        .collect(Collectors.joining(" "))
        .replaceAll("(\\b[a-z]+\\.[a-z]+)( \\1)+", "$1");
  }

  /** For each call, the stub reports 120 tokens in, of which 20 were cached, and 30 out. */
  private static void assertTokens(String agent, TurnCompleted end, long made) {
    long calls = COUNT_ONE_CALL.contains(agent) ? 1 : made;
    // goose does not say how much of its input was cached.
    long cached = agent.equals("goose") ? 0 : 20;
    assertThat(end.usage())
        .extracting(Usage::inputTokens, Usage::cachedTokens, Usage::outputTokens)
        .containsExactly((120 - cached) * calls, cached * calls, 30 * calls);
  }
}
