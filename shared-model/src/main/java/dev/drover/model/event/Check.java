package dev.drover.model.event;

import org.jspecify.annotations.Nullable;

/**
 * What a session's {@link Verify} found after a turn.
 *
 * @param exitCode absent if the command did not run to its end
 * @param output the end of what the command printed
 */
public record Check(Status status, @Nullable Integer exitCode, String output) {
  /** The verdict. */
  public enum Status {
    PASSED,
    FAILED
  }

  public boolean passed() {
    return status == Status.PASSED;
  }
}
