package dev.drover.worker;

import dev.drover.model.DroverException;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.settings.SettingsLog;
import dev.drover.platform.settings.StoredSettings;
import dev.drover.worker.agents.Agents;
import dev.drover.worker.agents.WorkerSettings;
import dev.drover.worker.install.InstallReconciler;
import dev.drover.worker.provision.Provisioner;
import dev.drover.worker.provision.WorkerSandboxes;
import dev.drover.worker.workspace.Workspaces;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps this worker's agents, installs and homes in step with the settings topic. Thread-safe. */
final class SettingsFollower {
  private static final Logger LOG = LoggerFactory.getLogger(SettingsFollower.class);

  private final WorkerSettings settings;
  private final SettingsLog log;
  private final Agents agents;
  private final InstallReconciler installs;
  private final Provisioner provisioner;
  private final WorkerSandboxes workerSandboxes;
  private final Workspaces workspaces;
  private final Runnable beatNow;
  private final AtomicBoolean tidying = new AtomicBoolean();
  private volatile long position;

  /** {@code beatNow} hears that the worker's report has changed. */
  SettingsFollower(
      WorkerSettings settings,
      SettingsLog log,
      Agents agents,
      InstallReconciler installs,
      Provisioner provisioner,
      WorkerSandboxes workerSandboxes,
      Workspaces workspaces,
      Runnable beatNow) {
    this.settings = settings;
    this.log = log;
    this.agents = agents;
    this.installs = installs;
    this.provisioner = provisioner;
    this.workerSandboxes = workerSandboxes;
    this.workspaces = workspaces;
    this.beatNow = beatNow;
  }

  void start() {
    log.onChange(this::follow);
    follow();
  }

  /** Ask for it before the offers, so that they are at least as new as it says. */
  WorkerReport.WorkerSetup workerSetup() {
    return new WorkerReport.WorkerSetup(
        position,
        workerSandboxes.offered(),
        settings.keys().keyIds(),
        workerSandboxes.broken(),
        ReachReport.of(settings, provisioner.network().reachOfAgents()),
        settings.takesPersonalCredentials());
  }

  private synchronized void follow() {
    StoredSettings stored = log.current();
    agents.adopt(stored);
    installs.reconcile();
    position = stored.position();
    beatNow.run();
    if (tidying.compareAndSet(false, true)) {
      workspaces.threads().execute(this::tidy);
    }
  }

  private void tidy() {
    tidying.set(false);
    try {
      provisioner.tidy(workspaces.sandboxes());
    } catch (DroverException e) {
      LOG.warn("Old homes are not being removed. {}", e.getMessage());
    }
  }
}
