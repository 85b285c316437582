package dev.drover.platform.config;

import java.time.Duration;

/**
 * How long an agent keeps its process and its slot while no turn runs.
 *
 * @param idle since its last event
 * @param job since the start of a background job that still runs
 */
public record IdleTimeouts(Duration idle, Duration job) {
  public static final IdleTimeouts DEFAULT =
      new IdleTimeouts(Duration.ofMinutes(10), Duration.ofHours(2));

  static IdleTimeouts of(YamlSection sessions) {
    return new IdleTimeouts(
        sessions.get("idleTimeout").map(YamlValue::duration).orElse(DEFAULT.idle),
        sessions.get("jobTimeout").map(YamlValue::duration).orElse(DEFAULT.job));
  }
}
