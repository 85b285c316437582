package dev.drover.worker.install;

import static java.util.Objects.requireNonNullElse;

import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.Distribution;
import dev.drover.model.Daemons;
import dev.drover.model.Versions;
import dev.drover.model.api.Installation;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.pace.Pace;
import dev.drover.platform.settings.StoredInstall;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings this worker's installs in line with what is asked of it. It looks only at how things
 * stand, so it also serves a worker that joins late, and repairs an install that was damaged.
 * Thread-safe.
 */
public final class InstallReconciler implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(InstallReconciler.class);
  private static final Duration LOOK_EVERY = Duration.ofSeconds(5);
  private static final Duration FIRST_RETRY = Duration.ofSeconds(30);
  private static final int MAX_DOUBLINGS = 7;

  /** A request, and the agent that it is about, unless this worker does not know that. */
  public record Desired(StoredInstall request, @Nullable AgentDescriptor agent) {}

  private record FailedAttempt(String stamp, int count, Instant retryAt) {
    static FailedAttempt after(int earlierFailures, StoredInstall request, Instant now) {
      Duration wait = FIRST_RETRY.multipliedBy(1L << Math.min(earlierFailures, MAX_DOUBLINGS));
      return new FailedAttempt(request.stamp(), earlierFailures + 1, now.plus(wait));
    }
  }

  private final InstalledPackages packages;
  private final Supplier<List<Desired>> desired;
  private final InstantSource clock;
  private final Runnable onChange;
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(Daemons.named("drover-installs"));

  /** An agent has one job at a time, which bounds the queue. */
  private final ExecutorService threads =
      Executors.newFixedThreadPool(2, Daemons.named("drover-install"));

  private final Set<String> busy = ConcurrentHashMap.newKeySet();
  private final Map<String, WorkerReport.InstallProgress> progress = new ConcurrentHashMap<>();
  private final Map<String, FailedAttempt> failedAttempts = new ConcurrentHashMap<>();

  public InstallReconciler(
      InstalledPackages packages,
      Supplier<List<Desired>> desired,
      InstantSource clock,
      Pace pace,
      Runnable onChange) {
    this.clock = clock;
    this.packages = packages;
    this.desired = desired;
    this.onChange = onChange;
    pace.repeat(
        timer,
        LOOK_EVERY,
        () -> {
          reconcile();
          // An install's progress travels with the heartbeats.
          if (!busy.isEmpty()) {
            pace.wake();
          }
        });
  }

  public Optional<WorkerReport.InstallProgress> progressOf(String agent) {
    return Optional.ofNullable(progress.get(agent));
  }

  /** Starts what is due, and does not wait for it. */
  public synchronized void reconcile() {
    if (!threads.isShutdown()) {
      desired.get().stream()
          .filter(install -> !busy.contains(install.request().agent()))
          .forEach(this::reconcile);
    }
  }

  @Override
  public synchronized void close() {
    timer.shutdownNow();
    threads.shutdownNow();
  }

  private void reconcile(Desired install) {
    StoredInstall request = install.request();
    AgentDescriptor agent = install.agent();
    if (request.goal() == StoredInstall.DesiredState.ABSENT) {
      if (!packages.has(request.agent())) {
        report(request, Installation.State.ABSENT, null, null);
      } else {
        start(request, Installation.State.PENDING, () -> packages.remove(request.agent()));
      }
    } else if (agent == null || agent.distribution().isEmpty() || agent.command().isEmpty()) {
      report(request, Installation.State.FAILED, null, "This worker has no package for the agent.");
    } else {
      ensureInstalled(request, agent.id(), agent.command().get(0), agent.distribution().get());
    }
  }

  private void ensureInstalled(
      StoredInstall request, String agent, String program, Distribution source) {
    Installer.Requirement requirement = requirement(request, source);
    Optional<InstalledPackages.Installed> present =
        packages.find(agent, program).filter(tool -> fits(tool, request, requirement));
    if (present.isPresent()) {
      report(request, Installation.State.INSTALLED, present.get().version(), null);
      return;
    }
    // A line is not worth a heartbeat of its own, so it goes with the next.
    Consumer<String> onLine =
        line ->
            progress.put(
                agent,
                new WorkerReport.InstallProgress(
                    request.stamp(), Installation.State.INSTALLING, null, line));
    start(
        request,
        Installation.State.INSTALLING,
        () -> packages.install(agent, program, requirement, request.stamp(), onLine));
  }

  private static Installer.Requirement requirement(StoredInstall request, Distribution source) {
    String least = request.leastVersion();
    return new Installer.Requirement(
        least == null || Versions.isOlder(least, requireNonNullElse(source.leastVersion(), least))
            ? source
            : source.atLeast(least),
        request.version());
  }

  private static boolean fits(
      InstalledPackages.Installed tool, StoredInstall request, Installer.Requirement requirement) {
    String least = requirement.source().leastVersion();
    // What this very request gave is final, or an installer that reads versions otherwise would run
    // for ever.
    return tool.name().equals(requirement.source().name())
        && (tool.stamp().equals(request.stamp())
            || (request.goal() == StoredInstall.DesiredState.PRESENT
                && (requirement.version() != null
                    ? tool.version().equals(requirement.version())
                    : least == null || !Versions.isOlder(tool.version(), least))));
  }

  private void start(StoredInstall request, Installation.State meanwhile, Runnable work) {
    String agent = request.agent();
    Optional<FailedAttempt> earlier =
        Optional.ofNullable(failedAttempts.get(agent))
            .filter(attempt -> attempt.stamp().equals(request.stamp()));
    if (earlier.filter(attempt -> attempt.retryAt().isAfter(clock.instant())).isPresent()) {
      return;
    }
    busy.add(agent);
    report(request, meanwhile, null, null);
    threads.execute(
        () -> {
          try {
            work.run();
            failedAttempts.remove(agent);
          } catch (RuntimeException e) {
            failedAttempts.put(
                agent,
                FailedAttempt.after(
                    earlier.map(FailedAttempt::count).orElse(0), request, clock.instant()));
            LOG.warn(
                "The install of {} failed, and will be tried again. {}", agent, e.getMessage());
            report(request, Installation.State.FAILED, null, e.getMessage());
          }
          busy.remove(agent);
          reconcile();
        });
  }

  private void report(
      StoredInstall request,
      Installation.State state,
      @Nullable String version,
      @Nullable String detail) {
    WorkerReport.InstallProgress now =
        new WorkerReport.InstallProgress(request.stamp(), state, version, detail);
    if (!now.equals(progress.put(request.agent(), now))) {
      onChange.run();
    }
  }
}
