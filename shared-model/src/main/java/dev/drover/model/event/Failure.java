package dev.drover.model.event;

/** Why a turn did not succeed: a stable code, and a sentence for people. */
public record Failure(String code, String message) {
  /** The code of a turn that was cut at an approval, to go on when its session is resumed. */
  public static final String PARKED = "parked";

  /** The code of a turn that ran out of time. */
  public static final String TIMEOUT = "timeout";

  /** The code of a turn that passed one of the limits on a session. */
  public static final String RESOURCE_LIMIT = "resource_limit";
}
