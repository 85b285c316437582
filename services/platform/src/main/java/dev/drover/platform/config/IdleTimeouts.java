package dev.drover.platform.config;

import java.time.Duration;

/**
 * How long an agent keeps its process and its slot while no turn runs.
 *
 * @param idle since its last event
 * @param job since the start of a background job that still runs
 */
public record IdleTimeouts(Duration idle, Duration job) {
  public static final IdleTimeouts DEFAULT = of(YamlSection.emptyFile().section("sessions"));

  static IdleTimeouts of(YamlSection sessions) {
    return new IdleTimeouts(
        sessions.value("idleTimeout").duration(), sessions.value("jobTimeout").duration());
  }
}
