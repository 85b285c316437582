package dev.drover.platform.config;

import org.jspecify.annotations.Nullable;

/** What one session may use of its worker's machine. One that is absent is no limit. */
public record SessionLimits(
    @Nullable Long memoryBytes, @Nullable Integer processes, @Nullable Long diskBytes) {
  public static final SessionLimits NONE = new SessionLimits(null, null, null);

  static SessionLimits of(YamlSection limits) {
    return new SessionLimits(
        limits.get("sessionMemory").map(YamlValue::manyBytesWithUnit).orElse(null),
        limits.get("sessionProcesses").map(YamlValue::count).orElse(null),
        limits.get("sessionDisk").map(YamlValue::manyBytesWithUnit).orElse(null));
  }
}
