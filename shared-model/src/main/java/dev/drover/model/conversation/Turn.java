package dev.drover.model.conversation;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.drover.model.PromptId;
import dev.drover.model.event.Check;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Remarks;
import dev.drover.model.event.SeqRange;
import dev.drover.model.event.Usage;
import dev.drover.model.internal.Records;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A prompt and what came of it.
 *
 * @param id the id of the turn's prompt
 * @param seq the {@code seq} of the event that queued, started or cancelled the turn, whichever
 *     came last
 * @param agent the agent that ran the turn; absent while it is queued
 * @param model present if the prompt named a model
 * @param guest the turn went to another agent or model than the session's own
 * @param prompt absent only if the prompt's event is no longer kept
 * @param text the final answer
 * @param error why the turn did not succeed
 * @param usage what the turn spent, or has spent so far
 * @param check the verdict of the check, if the turn was checked
 * @param continues a follow-up is due, so the work is not over
 * @param saved the turn has a checkpoint, so it has a diff of its own and can be forked
 * @param takenBack a rewind has taken the turn out of the conversation, so no agent remembers it
 * @param items everything from this turn's start to the next turn's start, so some items may follow
 *     its {@code end}
 */
public record Turn(
    PromptId id,
    long seq,
    Status status,
    @Nullable String agent,
    @Nullable String model,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean guest,
    @Nullable TurnPrompt prompt,
    @Nullable Instant startedAt,
    @Nullable Instant endedAt,
    @Nullable String text,
    @Nullable Failure error,
    @Nullable Usage usage,
    @Nullable Check check,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean continues,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean saved,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean takenBack,
    List<TurnItem> items) {

  /** How far the turn has come. */
  public enum Status {
    QUEUED,
    RUNNING,
    SUCCEEDED,
    FAILED,
    INTERRUPTED,
    TIMED_OUT,
    LOST,
    /** It ended without having started. If no person cancelled it, it has an error. */
    CANCELLED
  }

  public boolean hasStarted() {
    return status != Status.QUEUED && status != Status.CANCELLED;
  }

  /** Taken back if it started in one of the ranges. */
  Turn markedBy(List<SeqRange> ranges) {
    boolean isOut = hasStarted() && SeqRange.anyHolds(ranges, seq);
    return isOut == takenBack ? this : Records.with(this, "takenBack", isOut);
  }

  public Turn withItems(List<TurnItem> others) {
    return Records.with(this, "items", others);
  }

  /** A sentence about a turn that has ended without success, with its times in that zone. */
  public Optional<String> outcome(ZoneId zone) {
    Optional<String> why =
        Optional.ofNullable(error).map(failure -> Remarks.describe(failure, zone));
    return switch (status) {
      case QUEUED, RUNNING, SUCCEEDED -> Optional.empty();
      case CANCELLED ->
          Optional.of(
              why.map(cause -> "It never started: " + cause)
                  .orElse(
                      prompt != null && prompt.cause() != null
                          ? "The follow-up was called off."
                          : "It was cancelled before it started."));
      case FAILED, INTERRUPTED, TIMED_OUT, LOST ->
          Optional.of(why.orElse("The turn was interrupted."));
    };
  }
}
