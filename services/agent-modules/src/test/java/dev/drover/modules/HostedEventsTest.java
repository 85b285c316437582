package dev.drover.modules;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.agent.AgentContext;
import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.AgentModule;
import dev.drover.agent.Feature;
import dev.drover.conformance.Harness;
import dev.drover.model.PromptId;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.AgentChanged;
import dev.drover.model.event.Payload.AgentExited;
import dev.drover.model.event.Payload.FileChanged;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.JobCompleted;
import dev.drover.model.event.Payload.JobStarted;
import dev.drover.model.event.Payload.MessageCompleted;
import dev.drover.model.event.Payload.ToolCompleted;
import dev.drover.model.event.Payload.ToolOutput;
import dev.drover.model.event.Payload.ToolStarted;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.ToolCall;
import dev.drover.model.internal.ErrorCode;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the host makes of any agent's approvals, background work and changes to itself. */
class HostedEventsTest {
  private static final TurnCompleted DONE = TurnCompleted.succeeded("done");

  private Harness agent;
  private volatile AgentContext context;
  private PromptId first;

  @BeforeEach
  void beginATurn(@TempDir Path directory) {
    AgentDescriptor descriptor = AgentDescriptor.of("puppet", "test").withFeatures(Feature.TURNS);
    agent =
        new Harness(
            AgentModule.of(descriptor, descriptor.features(), given -> prompt -> context = given),
            directory);
    first = agent.prompt("one");
  }

  @AfterEach
  void close() {
    emit(DONE);
    agent.close();
  }

  private void emit(Payload... events) {
    agent.on(host -> Stream.of(events).forEach(context::emit));
  }

  private InteractionRequested shown(InteractionRequested asked) {
    emit(asked);
    return agent.last(InteractionRequested.class).orElseThrow();
  }

  private static InteractionRequested permission(String title) {
    return InteractionRequested.permission("i", title, null, null);
  }

  private static ToolStarted call(String id, String parent) {
    return new ToolStarted(id, "Agent", "other", null, null, parent);
  }

  private List<String> typesOf(PromptId turn) {
    return agent.events().stream()
        .filter(event -> turn.equals(event.turn()))
        .map(event -> event.data().type())
        .toList();
  }

  @Test
  void pathsAreRelativeToTheWorkspaceButACommandIsShownAsItWillRun() {
    String inside = agent.workspace() + "/src/a.txt";
    String beside = agent.workspace() + "2/a.txt";
    InteractionRequested write =
        shown(
            permission("Write " + inside + ", " + beside)
                .withChanges(
                    Stream.of(inside, beside)
                        .map(path -> new FileChanged(path, "created", null))
                        .toList()));
    assertThat(write.title()).isEqualTo("Write src/a.txt, " + beside);
    assertThat(write.changes()).extracting(FileChanged::path).containsExactly("src/a.txt", beside);

    String command = "cd docs && rm " + inside;
    ToolCall shell = new ToolCall("Bash", "execute", command, List.of(), false);
    assertThat(shown(permission(command).withTool(shell)).title()).isEqualTo(command);
  }

  @Test
  void aHugeDiffIsCutWithAMarkAndHidesNoOtherFile() {
    FileChanged huge = new FileChanged("huge", "created", "+日本語\n".repeat(100_000));
    FileChanged small = new FileChanged("small", "created", "+a\n");
    List<FileChanged> files = shown(permission("w").withChanges(List.of(huge, small))).changes();
    String diff = files.get(0).diff();
    assertThat(files.get(1)).isEqualTo(small);
    assertThat(diff.getBytes(UTF_8).length).isBetween(60_000, 65_536);
    assertThat(diff).endsWith("Lines not shown: %d\n".formatted(100_001 - diff.lines().count()));

    assertThat(shown(permission("w").withChanges(Collections.nCopies(70, small))).warning())
        .isEqualTo("Only 50 of its 70 changed files are shown.");
  }

  @Test
  void workInTheBackgroundStaysWithItsTurnAndOutlivesTheFailureOfAnother() {
    emit(call("c", null), new JobStarted("j", "Explore", "c"), new ToolCompleted("c", "ok"), DONE);
    PromptId second = agent.prompt("two");
    emit(
        call("sub", "c"),
        InteractionRequested.permission("i", "rm", "sub", null),
        new ToolOutput("c", "late"),
        call("own", null));
    agent.on(host -> context.emitFor("c", new MessageCompleted("m", "The job is nearly done")));
    emit(new JobCompleted("j", "succeeded", null), TurnCompleted.failed("api_error", "No"));

    assertThat(typesOf(second)).containsExactly("tool.started", "tool.completed", "turn.completed");
    assertThat(typesOf(first))
        .endsWith(
            "tool.started",
            "interaction.requested",
            "tool.output",
            "message.completed",
            "job.completed");
    assertThat(agent.all(InteractionResolved.class)).isEmpty();
  }

  @Test
  void anApprovalThatReusesTheIdOfAFinishedCallBelongsToTheRunningTurn() {
    emit(call("c", null), new ToolCompleted("c", "succeeded"), DONE);
    PromptId second = agent.prompt("two");
    emit(InteractionRequested.permission("i", "rm", "c", null));
    assertThat(typesOf(second)).containsExactly("interaction.requested");
  }

  @Test
  void aJobIsStoppedOnceWhenItsProcessExitsOrItsAgentIsEnded() {
    emit(new JobStarted("a", "serve", null), DONE, new AgentExited(1, null));
    emit(new JobCompleted("a", "failed", null));
    PromptId second = agent.prompt("two");
    emit(new JobStarted("b", "serve", null), DONE);
    agent.stop();
    assertThat(agent.all(JobCompleted.class))
        .extracting(JobCompleted::status)
        .containsExactly("stopped", "stopped");
    assertThat(agent.events())
        .filteredOn(event -> event.data() instanceof JobCompleted)
        .extracting(Event::turn)
        .containsExactly(first, second);
  }

  @Test
  void whatAnAgentChangedAboutItselfHoldsInTheNextOne() {
    AgentContext earlier = context;
    emit(new AgentChanged("large", "plan"), new AgentChanged(null, "default"));
    agent.on(host -> context.fail(ErrorCode.AGENT_ERROR.exception("Broken")));
    agent.endOf(first);
    agent.prompt("two");
    assertThat(context).isNotSameAs(earlier);
    assertThat(context.settings().model()).isEqualTo("large");
    assertThat(context.settings().mode()).isEqualTo("default");
  }
}
