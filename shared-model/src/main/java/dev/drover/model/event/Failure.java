package dev.drover.model.event;

import java.time.Instant;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Why a turn did not succeed: a stable code, and a sentence for people.
 *
 * @param code a stable code, such as {@code timeout}
 * @param message a sentence for people
 * @param kind what the model's provider refused or failed with; absent if that is not known
 * @param retryAt when the provider says that its limit resets
 */
public record Failure(String code, String message, @Nullable Kind kind, @Nullable Instant retryAt) {
  public Failure(String code, String message) {
    this(code, message, null, null);
  }

  /** The code of a turn that was cut at an approval, to go on when its session is resumed. */
  public static final String PARKED = "parked";

  /** The code of a turn that ran out of time. */
  public static final String TIMEOUT = "timeout";

  /** The code of a turn that passed one of the limits on a session. */
  public static final String RESOURCE_LIMIT = "resource_limit";

  /** The code of a turn whose check failed. */
  public static final String CHECK_FAILED = "check_failed";

  /** The code of a turn whose answer does not fit its task's schema. */
  public static final String INVALID_OUTPUT = "invalid_output";

  /** The code of a task that has {@code failOnDenied}, and was denied something. */
  public static final String DENIED = "denied";

  /** Why a call of the model failed, in terms that are the same for every agent. */
  public enum Kind {
    /** Too many requests or tokens in a short time. */
    RATE_LIMITED,
    /** The plan's allowance for some hours or days is used up. */
    QUOTA,
    /** The provider is overloaded, or failed with an error of its own. */
    OVERLOADED,
    /** The provider could not be reached, or the connection broke. */
    NETWORK,
    AUTH,
    /** The account has no credit left. */
    BILLING,
    CONTEXT_FULL,
    BAD_REQUEST;

    /** The name in JSON. */
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Whether it is a limit or an outage, which passes with time. */
  public boolean isTemporary() {
    return kind == Kind.RATE_LIMITED
        || kind == Kind.QUOTA
        || kind == Kind.OVERLOADED
        || kind == Kind.NETWORK;
  }

  /** Whether the agent has finished, and its work failed the check or its answer the schema. */
  public boolean rejectsTheWork() {
    return code.equals(CHECK_FAILED) || code.equals(INVALID_OUTPUT);
  }

  public Failure withKind(@Nullable Kind known, @Nullable Instant reset) {
    return new Failure(code, message, known, reset);
  }

  public Failure withMessage(String sentence) {
    return new Failure(code, sentence, kind, retryAt);
  }
}
