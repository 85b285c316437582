package dev.drover.modules.demo;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.agent.AgentContext;
import dev.drover.model.Ids;
import dev.drover.model.Text;
import dev.drover.model.event.ContextUsage;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload.ContextCompacted;
import dev.drover.model.event.Payload.ContextUpdated;
import dev.drover.model.event.Payload.ConversationUpdated;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionRequested.Question;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.JobCompleted;
import dev.drover.model.event.Payload.JobStarted;
import dev.drover.model.event.Payload.LimitsUpdated;
import dev.drover.model.event.Payload.McpFailed;
import dev.drover.model.event.Payload.ToolCompleted;
import dev.drover.model.event.Payload.ToolStarted;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.PlanLimit;
import dev.drover.model.json.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What the demo plays for a prompt such as {@code show limit 30}. No scene touches a file. */
final class Scenes {
  /** The reset is kept in the conversation's id, as the follow-up runs in a new process. */
  private static final String LIMITED_UNTIL = "demo-limited-until-";

  private static final long WINDOW_TOKENS = 200_000;

  private final AgentContext context;
  private final Script script;

  Scenes(AgentContext context, Script script) {
    this.context = context;
    this.script = script;
  }

  void limit(Duration length) {
    Instant now = Instant.now();
    Optional<Instant> known =
        context
            .conversation()
            .filter(id -> id.matches(LIMITED_UNTIL + "\\d{1,15}"))
            .map(id -> Instant.ofEpochMilli(Long.parseLong(id.substring(LIMITED_UNTIL.length()))));
    if (known.filter(reset -> !reset.isAfter(now)).isPresent()) {
      script.add(new ConversationUpdated("demo"));
      script.add(new LimitsUpdated(List.of(new PlanLimit("5 hours", 0.0, null))));
      script.finish("The limit has reset, so I finished the job.");
      return;
    }
    Instant reset = known.orElse(Instant.ofEpochMilli(now.plus(length).toEpochMilli()));
    script.add(new ConversationUpdated(LIMITED_UNTIL + reset.toEpochMilli()));
    script.add(new LimitsUpdated(List.of(new PlanLimit("5 hours", 100.0, reset))));
    script.add(
        TurnCompleted.failed(
            new Failure("api_error", "The demo's plan is used up.", Failure.Kind.QUOTA, reset)));
  }

  void auth() {
    script.add(
        TurnCompleted.failed(
            new Failure("api_error", "The demo's key was refused.", Failure.Kind.AUTH, null)));
  }

  void person() {
    String call = "c_" + Ids.random();
    String command = "deploy --production";
    JsonNode input = Json.object().put("command", command);
    script.add(new ToolStarted(call, "Bash", "execute", command, input, null));
    script.ask(
        InteractionRequested.permission(newId(), "Bash " + command, call, input)
            .withWarning("Only a person may allow a deployment.")
            .personOnly(true),
        answer -> {
          script.add(new ToolCompleted(call, isAllowed(answer) ? "succeeded" : "denied"));
          finish(answer, "A person allowed it. I only pretended to deploy.");
        });
  }

  void question() {
    Question store =
        new Question("store", "Which database?", List.of("SQLite", "PostgreSQL"), false)
            .withDescriptions(
                Map.of("SQLite", "One file, and no server", "PostgreSQL", "For many writers"));
    script.ask(
        InteractionRequested.questions(newId(), null, List.of(store)),
        answer -> finish(answer, "You answered: " + given(answer, "store")));
  }

  void form() {
    List<Question> fields =
        List.of(
            new Question("user", "User name", List.of(), false),
            new Question("token", "Access token", List.of(), false).secret(true),
            new Question("region", "Region", List.of("eu", "us"), false).closed(true),
            new Question("days", "Days to stay signed in", List.of(), false)
                .withType("integer")
                .optional(true));
    script.ask(
        InteractionRequested.questions(newId(), null, fields).withTitle("tracker: Sign in, please"),
        answer ->
            finish(
                answer,
                "Signed in as %s in %s, with a token of %d characters."
                    .formatted(
                        given(answer, "user"),
                        given(answer, "region"),
                        given(answer, "token").length())));
  }

  void url() {
    script.ask(
        InteractionRequested.permission(newId(), "tracker: Connect your account", null, null)
            .withUrl("https://example.com/connect")
            .personOnly(true),
        answer -> finish(answer, "The account is connected."));
  }

  void mcp() {
    script.add(new McpFailed("tracker", "The command tracker-mcp was not found."));
    script.finish("I went on without the tracker's tools.");
  }

  void compaction() {
    script.add(new ContextCompacted(true, 180_000L, 12_000L));
    script.add(new ContextUpdated(new ContextUsage(12_000, WINDOW_TOKENS)));
    script.finish("I replaced our conversation with a summary.");
  }

  void job(Duration length) {
    String call = "c_" + Ids.random();
    String job = "j_" + Ids.random();
    String command = "sleep " + length.toSeconds();
    // Not through the script, which an interrupt would cut between the job's start and its timer.
    context.emit(
        new ToolStarted(
            call, "Bash", "execute", command, Json.object().put("command", command), null));
    context.emit(new JobStarted(job, command, call));
    context.emit(new ToolCompleted(call, "succeeded"));
    context
        .loop()
        .after(length, () -> context.emit(new JobCompleted(job, "succeeded", "It slept well.")));
    script.finish("The job goes on in the background.");
  }

  void usage() {
    Instant now = Instant.now();
    script.add(
        new LimitsUpdated(
            List.of(
                new PlanLimit("5 hours", 42.0, now.plus(Duration.ofHours(3))),
                new PlanLimit("7 days", 81.0, now.plus(Duration.ofDays(2))))));
    script.add(new ContextUpdated(new ContextUsage(50_000, WINDOW_TOKENS)));
    script.finish("That is how much of my plan and my context I have used.");
  }

  private void finish(InteractionResolved answer, String ifAllowed) {
    String reason = requireNonNullElse(answer.message(), "none");
    script.finish(
        Text.oneLine(isAllowed(answer) ? ifAllowed : "You declined. Your reason: " + reason, 300));
  }

  private static boolean isAllowed(InteractionResolved answer) {
    return answer.decision() == Decision.ALLOW;
  }

  private static String given(InteractionResolved answer, String question) {
    return String.join(", ", answer.answers().getOrDefault(question, List.of()));
  }

  private static String newId() {
    return "i_" + Ids.random();
  }
}
