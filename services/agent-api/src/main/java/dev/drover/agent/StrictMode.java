package dev.drover.agent;

import dev.drover.agent.process.Launch;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * How to start an agent so that no file in its workspace can make it act unasked. A worker uses it
 * for a session whose team requires a policy.
 *
 * @param launch changes each launch of the agent, after its module has made it and before any
 *     sandbox wraps it
 * @param caveat a sentence for the session's log, if the agent then lacks some of its project's
 *     set-up, or still obeys some of those files
 */
public record StrictMode(UnaryOperator<Launch> launch, @Nullable String caveat) {
  public static StrictMode of(UnaryOperator<Launch> launch) {
    return new StrictMode(launch, null);
  }

  public StrictMode withCaveat(String sentence) {
    return new StrictMode(launch, sentence);
  }
}
