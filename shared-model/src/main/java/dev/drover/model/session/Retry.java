package dev.drover.model.session;

import static java.util.Objects.requireNonNull;

import dev.drover.model.PromptId;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Recovery;
import dev.drover.model.internal.Records;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A session's latest recovery from a limit or an outage. It spans all the follow-ups of one prompt.
 *
 * @param first the prompt whose work is to be finished
 * @param failed the latest turn that a limit has ended
 * @param agent that turn's
 * @param credential as in that turn's end
 * @param resumeAt when the wait is to end, or has ended
 * @param answered the model has answered the follow-up, so the limit is over
 * @deprecated Internal to Drover.
 */
@Deprecated
public record Retry(
    Stage stage,
    PromptId first,
    PromptId failed,
    String agent,
    Failure error,
    @Nullable String credential,
    Instant failedAt,
    Instant resumeAt,
    Tally tally,
    boolean answered) {
  /** How far the follow-up of the failed turn has come. */
  public enum Stage {
    /** The controller has yet to submit it. */
    DUE,
    /** As {@code DUE}, but a person has interrupted the work, so it is cancelled as it comes. */
    ABANDONED,
    /** It is first in the queue, and no turn starts. */
    WAITING,
    /** It is the first to try the credential again. */
    PROBING,
    /** It is queued or runs like any prompt. */
    RUNNING,
    OVER
  }

  /**
   * What the prompt has used of its session's {@code recovery}.
   *
   * @param waits since its agent last changed
   * @param ranMillis in the turns that have failed
   */
  public record Tally(int waits, int fallbacks, long waitedMillis, long ranMillis) {
    static final Tally NONE = new Tally(0, 0, 0, 0);

    /** What is left. Less than a second is no wait. */
    public Recovery leftOf(Recovery allowed) {
      long seconds =
          allowed.maxWait() == null ? 0 : allowed.maxWait().minusMillis(waitedMillis).toSeconds();
      return new Recovery(
          seconds > 0 ? Duration.ofSeconds(seconds) : null,
          allowed.fallback().stream().skip(fallbacks).toList());
    }

    Tally plus(int moreWaits, int moreFallbacks, Duration waited, Duration ran) {
      // Events come from several machines, whose clocks differ.
      return new Tally(
          moreFallbacks > 0 ? 0 : waits + moreWaits,
          fallbacks + moreFallbacks,
          waitedMillis + Math.max(0, waited.toMillis()),
          ranMillis + Math.max(0, ran.toMillis()));
    }
  }

  public PromptId followUp() {
    return failed.followUp();
  }

  /** Whether its follow-up has yet to be submitted. */
  public boolean isDue() {
    return stage == Stage.DUE || stage == Stage.ABANDONED;
  }

  /** Why the session waits, for people. */
  public String reason() {
    String trouble =
        switch (requireNonNull(error.kind())) {
          case QUOTA -> "Agent '%s' has used up its plan.";
          case OVERLOADED -> "The provider of agent '%s' is overloaded.";
          case NETWORK -> "Agent '%s' cannot reach its provider.";
          default -> "Agent '%s' is rate limited.";
        };
    return trouble.formatted(agent) + " The work goes on once that has passed.";
  }

  Retry at(Stage next) {
    return Records.with(this, "stage", next);
  }

  Retry finishing(PromptId prompt) {
    return Records.with(this, "first", prompt);
  }

  Retry resumingAt(Instant time) {
    return Records.with(this, "resumeAt", time);
  }

  Retry with(Tally used) {
    return Records.with(this, "tally", used);
  }

  Retry asAnswered() {
    return Records.with(this, "answered", true);
  }
}
