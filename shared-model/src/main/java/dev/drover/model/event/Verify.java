package dev.drover.model.event;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.drover.model.internal.Schema;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The check that follows each turn. If it fails, the end of its output goes back to the agent.
 *
 * @param command a script for {@code sh}, which runs in the session's workspace and sandbox
 * @param attempts how many checked turns one prompt may take
 * @param timeout the time limit of one run of the command; by default 15m
 * @param protect globs of the paths that must stay as they were at the session's start
 */
public record Verify(
    String command,
    @Schema(min = 1, max = Verify.MAX_ATTEMPTS, byDefault = "3") @Nullable Integer attempts,
    @Nullable Duration timeout,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> protect) {
  public static final int MAX_ATTEMPTS = 20;

  /** In a change of a session, it takes the check away. */
  public static final Verify NONE = of("");

  private static final int DEFAULT_ATTEMPTS = 3;
  private static final Duration DEFAULT_TIMEOUT = Duration.ofMinutes(15);

  public static Verify of(String command) {
    return new Verify(command, null, null, List.of());
  }

  public int attemptsOrDefault() {
    return requireNonNullElse(attempts, DEFAULT_ATTEMPTS);
  }

  public Duration timeoutOrDefault() {
    return requireNonNullElse(timeout, DEFAULT_TIMEOUT);
  }
}
