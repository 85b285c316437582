package dev.drover.gateway.automations;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.gateway.forge.Account;
import dev.drover.gateway.forge.Subject;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.api.AutomationRun.Cause;
import dev.drover.model.api.AutomationRun.Status;
import dev.drover.model.event.PullRequestLink;
import dev.drover.model.json.Json;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One step of a run, as the automations' topic has it.
 *
 * <p>Two gateways may write the same step with different contents, and compaction keeps only the
 * last record of a key. So each record has a key of its own, and of each kind the first in the
 * topic counts. A gateway acts on a step only once it has read back which one that is.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
@JsonSubTypes({
  @JsonSubTypes.Type(name = "delivered", value = RunRecord.Delivered.class),
  @JsonSubTypes.Type(name = "fired", value = RunRecord.Fired.class),
  @JsonSubTypes.Type(name = "waiting", value = RunRecord.Waiting.class),
  @JsonSubTypes.Type(name = "cancelled", value = RunRecord.Cancelled.class),
  @JsonSubTypes.Type(name = "planned", value = RunRecord.Planned.class),
  @JsonSubTypes.Type(name = "started", value = RunRecord.Started.class),
  @JsonSubTypes.Type(name = "answered", value = RunRecord.Answered.class),
  @JsonSubTypes.Type(name = "ended", value = RunRecord.Ended.class),
  @JsonSubTypes.Type(name = "paused", value = RunRecord.Paused.class)
})
sealed interface RunRecord {
  int FORMAT = 1;

  /** The version of its format. */
  @JsonProperty
  default int v() {
    return FORMAT;
  }

  /** The body of its delivery, in base64. It is stored before {@link Fired}. */
  record Delivered(String body, @Nullable String eventName) implements RunRecord {
    static Delivered of(byte[] json, @Nullable String eventName) {
      return new Delivered(Base64.getEncoder().encodeToString(json), eventName);
    }

    ObjectNode json() {
      return Json.parseObject(Base64.getDecoder().decode(body));
    }
  }

  /**
   * The run exists.
   *
   * @param digest of its event, to tell a repeat from another use of a key
   * @param refusal present if it was clear at once that it would not run
   */
  record Fired(
      Cause cause,
      Instant at,
      @Nullable String by,
      @Nullable String digest,
      @Nullable Source source,
      @Nullable Outcome refusal)
      implements RunRecord {}

  /**
   * Where on a forge it comes from.
   *
   * @param type as {@link ForgeEvent} has it
   * @param labels those that its subject has, if it says no more than that they have changed
   */
  record Source(
      String type,
      String repository,
      @Nullable Subject subject,
      @Nullable String link,
      @Nullable Account actor,
      @Nullable List<String> labels) {
    /** Names its issue or pull request, if it has one. */
    Optional<String> thread() {
      return Optional.ofNullable(subject)
          .map(about -> repository + " " + about.kind() + " " + about.number());
    }

    boolean hasComment() {
      return type.endsWith(".commented");
    }

    boolean closes() {
      return type.endsWith(".closed") || type.endsWith(".merged");
    }
  }

  /** How it has ended, and why. */
  record Outcome(Status status, @Nullable String reason) {
    static final int REASON_CHARS = 1000;

    public Outcome {
      reason = reason == null ? null : Text.abbreviate(reason, REASON_CHARS);
    }
  }

  /** Why it is held up. It decides nothing, and so the latest counts. */
  record Waiting(String reason) implements RunRecord {}

  /** A person has asked for its end. */
  record Cancelled(String by) implements RunRecord {}

  /**
   * It is to start, and no later change of the automation alters what it does.
   *
   * @param session the task that it makes or continues
   * @param continues the run that has made that task
   * @param after the last event of the task that it continues
   */
  record Planned(
      Plan plan, @Nullable SessionId session, @Nullable String continues, long after, Instant at)
      implements RunRecord {}

  /**
   * Its task has its prompt, or its batch exists.
   *
   * @param seq only a result after this event is the run's
   */
  record Started(@Nullable String batch, long seq) implements RunRecord {}

  /**
   * Its task is done, and the result is still to be delivered.
   *
   * @param changed the task has work to publish
   */
  record Answered(Outcome outcome, String answer, boolean changed) implements RunRecord {}

  /**
   * It is over. This says all that is kept of it, with {@link Fired}.
   *
   * @param unplanned it was decided in place of a plan, and so is void if a plan came first
   * @param period the automation's, as it ended
   */
  record Ended(
      Outcome outcome,
      boolean unplanned,
      String period,
      Instant at,
      @Nullable SessionId session,
      @Nullable String continues,
      @Nullable String batch,
      @Nullable String branch,
      @Nullable PullRequestLink pullRequest)
      implements RunRecord {}

  /** Its failure has paused the automation, and the webhooks have their messages. */
  record Paused(String period) implements RunRecord {}
}
