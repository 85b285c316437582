package dev.drover.model.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import org.jspecify.annotations.Nullable;

/**
 * Makes an automation, or replaces the one with this id.
 *
 * @param secret the trigger's secret, of 16 to 256 characters. If absent, Drover makes one, or
 *     keeps the current one.
 * @param renewSecret makes a new secret in place of the current one
 */
public record NewAutomation(
    @JsonUnwrapped Automation automation,
    @Nullable String secret,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean renewSecret) {
  public static NewAutomation of(Automation automation) {
    return new NewAutomation(automation, null, false);
  }

  /** Leaves out the secret. */
  @Override
  public String toString() {
    return automation.id();
  }
}
