package dev.drover.model.event;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The verdict of a session's check on one turn.
 *
 * @param exitCode absent if the command did not run to its end
 * @param output the end of what the command printed
 * @param reason why the check failed, as a sentence
 * @param changed the first few protected paths that differ from the session's start
 * @param unmatched the globs of {@code protect} that matched no file at the start, and may be
 *     mistyped
 */
public record Check(
    Status status,
    @Nullable Integer exitCode,
    String output,
    @Nullable String reason,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> changed,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> unmatched) {
  /** The most that {@code output} holds. */
  public static final int OUTPUT_CHARS = 8000;

  /** The most paths that {@code changed} holds. */
  public static final int MAX_CHANGED = 20;

  /** The verdict. */
  public enum Status {
    PASSED,
    FAILED
  }

  /** Of a command that ran to its end, with nothing protected changed. */
  public static Check exited(int code, String output) {
    return code == 0
        ? new Check(Status.PASSED, code, output, null, List.of(), List.of())
        : new Check(
            Status.FAILED,
            code,
            output,
            "The check exited with " + code + ".",
            List.of(),
            List.of());
  }

  /** Of a command that did not run to its end. */
  public static Check failed(String reason, String output) {
    return new Check(Status.FAILED, null, output, reason, List.of(), List.of());
  }

  public Check withUnmatched(List<String> globs) {
    return new Check(status, exitCode, output, reason, changed, globs);
  }

  public boolean passed() {
    return status == Status.PASSED;
  }
}
