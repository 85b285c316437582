package dev.drover.gateway.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.event.Check;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.AgentExited;
import dev.drover.model.event.Payload.BudgetWarning;
import dev.drover.model.event.Payload.InteractionReferred;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.SessionStopped;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Settings;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.internal.Records;
import dev.drover.model.json.Json;
import dev.drover.model.session.Session;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An event that someone who is not watching may want to hear of. It follows from the log alone, so
 * every gateway finds the same ones.
 *
 * @param data JSON: a summary of the event and of its session as it then was
 */
public record NotableEvent(
    int partition, long seq, SessionId session, String type, Instant time, String data) {
  public static final String TURN_COMPLETED = "turn.completed";
  public static final String TURN_FAILED = "turn.failed";
  public static final String INTERACTION_REQUESTED = "interaction.requested";
  public static final String AGENT_FAILED = "agent.failed";
  public static final String BUDGET_WARNING = "budget.warning";
  public static final List<String> TYPES =
      List.of(TURN_COMPLETED, TURN_FAILED, INTERACTION_REQUESTED, AGENT_FAILED, BUDGET_WARNING);

  private static final int MAX_TEXT_CHARS = 2000;

  private record Summary(String type, ObjectNode fields) {}

  /**
   * No verdict depends on the summary, so an event whose summary throws just has none.
   *
   * @param after the session with the event applied
   */
  public static Optional<NotableEvent> orNone(
      int partition, long seq, Event event, Session after, Consumer<RuntimeException> onFault) {
    try {
      return of(partition, seq, event, after);
    } catch (RuntimeException e) {
      onFault.accept(e);
      return Optional.empty();
    }
  }

  /** {@code after} is the session with the event applied. */
  public static Optional<NotableEvent> of(int partition, long seq, Event event, Session after) {
    Summary summary = summarise(event.data(), after);
    if (summary == null) {
      return Optional.empty();
    }
    Settings settings = after.settings();
    ObjectNode data =
        Json.object()
            .put("session", after.id().value())
            .put("seq", seq)
            .put("agent", settings.runOn(after.guest()).agent())
            .put("title", settings.title())
            .put("project", settings.project())
            .put("createdBy", after.by())
            .put("turn", event.turn() == null ? null : event.turn().value());
    data.set("labels", Json.tree(settings.labels()));
    data.setAll(summary.fields());
    data.removeNulls();
    return Optional.of(
        new NotableEvent(
            partition, seq, after.id(), summary.type(), event.time(), Json.text(data)));
  }

  /** With a task's result, which takes too long to read while the log is folded. */
  public NotableEvent withResult(JsonNode result) {
    return Records.with(
        this,
        "data",
        Json.text(Json.read(data.getBytes(UTF_8), ObjectNode.class).set("result", result)));
  }

  private static @Nullable Summary summarise(Payload data, Session session) {
    boolean isTask = session.settings().task() != null;
    // A task is told of once, after its last attempt.
    if (data instanceof TurnCompleted end && !(isTask && end.continuesAfterCheck())) {
      return summarise(end, session);
    }
    Session.Result result = session.result();
    if (data instanceof SessionStopped && result != null && session.awaitsNextAttempt()) {
      // The stop came before the follow-up, so the attempt that has failed was the last.
      return summarise(new TurnCompleted(result.status(), null, result.error(), null), session);
    }
    if (data instanceof InteractionRequested asked
        && asked.needsAPerson(session.settings().approvals())) {
      return summarise(asked);
    }
    if (data instanceof InteractionReferred referred) {
      return session.interaction(referred.id()).map(NotableEvent::summarise).orElse(null);
    }
    if (data instanceof BudgetWarning warning) {
      return new Summary(BUDGET_WARNING, (ObjectNode) Json.tree(warning));
    }
    // An agent with turns fails by failing one.
    if (data instanceof AgentExited exit
        && !session.settings().turns()
        && session.phase() == Session.Phase.OPEN
        && !Objects.equals(exit.code(), 0)) {
      return new Summary(
          AGENT_FAILED, Json.object().put("code", exit.code()).put("signal", exit.signal()));
    }
    return null;
  }

  private static Summary summarise(TurnCompleted turn, Session session) {
    // A task can fail although its turn has succeeded.
    Session.Result task = session.result();
    TurnCompleted end =
        task != null && task.status() != turn.status()
            ? turn.endedAs(task.status(), task.error())
            : turn;
    ObjectNode fields = Json.object().put("text", brief(end.text()));
    fields.set("status", Json.tree(end.status()));
    // No message has told of the attempts before.
    Optional.ofNullable(task != null && session.attempts() > 1 ? session.usage() : end.usage())
        .ifPresent(usage -> fields.set("usage", Json.tree(usage.bounded())));
    Optional.ofNullable(end.error())
        .ifPresent(
            error ->
                fields.set(
                    "error",
                    Json.tree(
                        error.withMessage(Text.abbreviate(error.message(), MAX_TEXT_CHARS)))));
    if (end.continues()) {
      fields.put("continues", true);
    }
    Check check = task == null ? turn.check() : session.check();
    if (check != null) {
      fields.set(
          "check",
          ((ObjectNode) Json.tree(check)).put("output", Text.tail(check.output(), MAX_TEXT_CHARS)));
    }
    if (task != null || check != null) {
      fields.put("attempts", session.attempts());
    }
    if (task != null) {
      fields.put("denied", session.denied());
    }
    boolean failed = end.status() != TurnStatus.SUCCEEDED && end.status() != TurnStatus.INTERRUPTED;
    return new Summary(failed ? TURN_FAILED : TURN_COMPLETED, fields);
  }

  private static Summary summarise(InteractionRequested asked) {
    ObjectNode interaction =
        ((ObjectNode) Json.tree(asked)).retain("id", "kind", "expiresAt", "referredBy");
    return new Summary(
        INTERACTION_REQUESTED,
        Json.object().set("interaction", interaction.put("title", brief(asked.title()))));
  }

  private static @Nullable String brief(@Nullable String text) {
    return text == null ? null : Text.abbreviate(text, MAX_TEXT_CHARS);
  }
}
