package dev.drover.launcher.automation;

import dev.drover.model.api.Automation;
import dev.drover.model.api.NewAutomation;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An automation as a file has it.
 *
 * @param secret as it is written, so perhaps {@code ${NAME}}
 */
record Declared(Automation automation, @Nullable String secret, Source source) {
  private static final Pattern VARIABLE = Pattern.compile("\\$\\{(\\w+)}");

  /** What a save takes. A preview has no secret, so it could not refuse one. */
  private static final Pattern SECRET = Pattern.compile("\\p{Graph}{16,256}");

  String id() {
    return automation.id();
  }

  /** The request that saves it, with a secret that it names taken from these variables. */
  NewAutomation request(Map<String, String> variables) {
    if (secret == null) {
      return NewAutomation.of(automation);
    }
    if (automation.trigger() == null) {
      throw source.mistake("'secret' is for a trigger, and this has none. Remove it.");
    }
    Matcher variable = VARIABLE.matcher(secret);
    String value = variable.matches() ? valueOf(variable.group(1), variables) : secret;
    if (!variable.matches() && secret.startsWith("$")) {
      throw source.mistake(
          "'secret' starts with $, but is not exactly ${NAME}. Name one variable, with no default.");
    }
    if (!SECRET.matcher(value).matches()) {
      throw source.mistake("'secret' must have 16 to 256 ASCII characters, and no space.");
    }
    return new NewAutomation(automation, value, false);
  }

  private String valueOf(String name, Map<String, String> variables) {
    String value = variables.getOrDefault(name, "").strip();
    if (value.isEmpty()) {
      throw source.mistake("'secret' names the variable %s, which is not set.".formatted(name));
    }
    return value;
  }

  /** Leaves out the secret. */
  @Override
  public String toString() {
    return id();
  }
}
