package dev.drover.platform.config;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What one session may use of its worker's machine. One that is absent is no limit. */
public record SessionLimits(
    @Nullable Long memoryBytes,
    @Nullable Integer processes,
    @Nullable Long diskBytes,
    CgroupUse cgroup) {
  public static final SessionLimits NONE = new SessionLimits(null, null, null);

  /** Whether a worker may make cgroups below the one that it runs in. */
  public enum CgroupUse {
    /** If that cgroup was plainly delegated to the worker. */
    AUTO,
    /** The operator says that the cgroup is the worker's own. */
    OWN,
    NEVER
  }

  public SessionLimits(
      @Nullable Long memoryBytes, @Nullable Integer processes, @Nullable Long diskBytes) {
    this(memoryBytes, processes, diskBytes, CgroupUse.AUTO);
  }

  static SessionLimits of(YamlSection limits) {
    return new SessionLimits(
        limits.get("sessionMemory").map(YamlValue::manyBytesWithUnit).orElse(null),
        limits.get("sessionProcesses").map(YamlValue::count).orElse(null),
        limits.get("sessionDisk").map(YamlValue::manyBytesWithUnit).orElse(null),
        CgroupUse.valueOf(
            limits.value("cgroup").oneOf("auto", "own", "never").toUpperCase(Locale.ROOT)));
  }

  public boolean isEmpty() {
    return memoryBytes == null && processes == null && diskBytes == null;
  }
}
