package dev.drover.launcher.server;

import static java.util.Objects.requireNonNullElse;

import com.sun.jna.Platform;
import com.sun.management.OperatingSystemMXBean;
import dev.drover.agent.Catalog;
import dev.drover.agent.Distribution;
import dev.drover.agent.process.ProcessEngine;
import dev.drover.agent.sandbox.Sandbox;
import dev.drover.agent.sandbox.SandboxOptions;
import dev.drover.agent.sandbox.Sandboxes;
import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.config.EgressSettings;
import dev.drover.platform.config.SessionLimits;
import dev.drover.platform.config.SetupSettings;
import dev.drover.platform.network.HostPreset;
import dev.drover.worker.agents.WorkerSettings;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/**
 * What {@code --confine} makes of a worker's settings. Whatever the file has tightened or sized
 * stays.
 */
final class ConfinedSettings {
  private static final long GIB = 1L << 30;
  private static final long MOST_DISK_GIB = 50;

  /** Enough for a parallel build, also where threads count. */
  private static final int PROCESSES = 4096;

  private ConfinedSettings() {}

  static SetupSettings.Sandbox sandbox(SetupSettings.Sandbox set) {
    EgressSettings usual =
        new EgressSettings(
            List.of(), List.of(HostPreset.values()), List.of(), true, null, List.of(), null);
    return new SetupSettings.Sandbox(
        set.kind().equals("container") ? "container" : "bubblewrap",
        set.network(),
        set.mounts(),
        set.engine(),
        set.baseImage(),
        set.packages(),
        set.network() ? requireNonNullElse(set.egress(), usual) : null);
  }

  /** One session gets half of the memory, and half of the disk that is free. */
  static SessionLimits limits(SessionLimits set, long memoryBytes, long freeDiskBytes) {
    return new SessionLimits(
        requireNonNullElse(set.memoryBytes(), halfOf(memoryBytes)),
        requireNonNullElse(set.processes(), PROCESSES),
        requireNonNullElse(set.diskBytes(), Math.min(MOST_DISK_GIB * GIB, halfOf(freeDiskBytes))),
        set.cgroup());
  }

  static SessionLimits limitsHere(SessionLimits set, Path data) {
    if (!Platform.isLinux()) {
      System.err.println(
          "Limits need Linux, so --confine sets none here. Give the container engine's virtual machine limits of its own.");
      return set;
    }
    return limits(
        set,
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize(),
        data.toFile().getUsableSpace());
  }

  /**
   * Blocks until the sandbox is seen to work, or throws a {@link DroverException} with the cause.
   */
  @SuppressWarnings("deprecation") // The sandboxes are internal to Drover.
  static void checkEnforceable(WorkerSettings settings, Catalog catalog, ProcessEngine engine) {
    SetupSettings.Sandbox set = settings.setup().sandbox();
    Sandbox.Kind kind = Sandbox.Kind.valueOf(set.kind().toUpperCase(Locale.ROOT));
    SandboxOptions options =
        new SandboxOptions(
            set.network(),
            set.mounts(),
            set.engine(),
            set.baseImage(),
            set.packages(),
            set.egress() != null);
    try {
      // Under a name of its own, as a sandbox removes the containers that it finds under its name.
      Sandboxes.of(kind, options, engine, "check-" + Ids.random(), settings.environment())
          .prepare(
              catalog.modules().stream()
                  .flatMap(agent -> agent.descriptor().distribution().stream())
                  .map(Distribution::manager)
                  .collect(Collectors.toSet()),
              System.err::println);
    } catch (DroverException cause) {
      throw ErrorCode.SANDBOX_UNAVAILABLE.exception(
          "Agents cannot be confined here, so Drover has not started. " + cause.getMessage());
    }
  }

  /** In whole gibibytes, and at least one. */
  private static long halfOf(long bytes) {
    return Math.max(1, Math.round(bytes / 2.0 / GIB)) * GIB;
  }
}
