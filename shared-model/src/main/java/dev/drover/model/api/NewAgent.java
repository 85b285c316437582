package dev.drover.model.api;

import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A named instance: one type of agent, with its own directory and variables.
 *
 * @param id the instance's id
 * @param type the agent that it is an instance of
 * @param path the full path of a directory on the worker
 * @param env environment variables. A value of the form <code>${NAME}</code> is taken from the
 *     worker's environment, and a secret must be given that way.
 */
public record NewAgent(String id, String type, @Nullable String path, Map<String, String> env) {
  private static final Pattern REFERENCE = Pattern.compile("\\$\\{(\\w+)}");

  /** The worker's variable that the value stands for, if it is such a reference. */
  public static Optional<String> referenceIn(String value) {
    return Optional.of(REFERENCE.matcher(value))
        .filter(Matcher::matches)
        .map(found -> found.group(1));
  }
}
