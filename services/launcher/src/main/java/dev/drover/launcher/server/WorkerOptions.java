package dev.drover.launcher.server;

import static java.util.Objects.requireNonNullElse;

import dev.drover.agent.Catalog;
import dev.drover.agent.process.Environment;
import dev.drover.agent.process.ProcessEngine;
import dev.drover.launcher.program.UsageException;
import dev.drover.platform.config.Config;
import dev.drover.platform.config.EgressSettings;
import dev.drover.platform.config.SetupSettings;
import dev.drover.platform.secrets.Keyring;
import dev.drover.worker.agents.WorkerSettings;
import dev.drover.worker.egress.EgressProxy;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What a worker offers. */
public final class WorkerOptions {
  @Option(
      names = "--id",
      paramLabel = "NAME",
      defaultValue = "${env:DROVER_WORKER_ID}",
      description = "The worker's name, unique in the cluster (DROVER_WORKER_ID, worker.id).")
  private @Nullable String id;

  @Option(
      names = "--label",
      paramLabel = "KEY=VALUE",
      description = "A label that sessions can select.")
  private Map<String, String> labels = new HashMap<>();

  @Option(
      names = "--slots",
      paramLabel = "N",
      defaultValue = "${env:DROVER_SLOTS}",
      description =
          "How many sessions the worker holds at once (DROVER_SLOTS, worker.slots; default: 500).")
  private @Nullable Integer slots;

  @Mixin private ConfineOption confine = new ConfineOption();

  public static String checkedId(String name) {
    if (!name.matches("[A-Za-z0-9._-]{1,100}")) {
      throw new UsageException(
          "A worker's id names a topic, so use letters, digits, '.', '_' and '-'.");
    }
    return name;
  }

  boolean confines() {
    return confine.isOn();
  }

  /**
   * With {@code --confine}, blocks until the sandbox is seen to work, and throws if it does not.
   */
  void checkSandbox(WorkerSettings settings, Catalog catalog, ProcessEngine engine) {
    if (confines()) {
      ConfinedSettings.checkEnforceable(settings, catalog, engine);
    }
  }

  WorkerSettings settings(ServerProcess host, String defaultId, Keyring keys, boolean standalone) {
    Config config = host.config;
    String name =
        checkedId(requireNonNullElse(id, requireNonNullElse(config.workerId(), defaultId)));
    if (slots != null && slots < 1) {
      throw new UsageException("--slots must be at least 1.");
    }
    Map<String, String> allLabels = new HashMap<>(config.labels());
    allLabels.putAll(labels);
    SetupSettings setup =
        confines()
            ? config.setup().withSandbox(ConfinedSettings.sandbox(config.setup().sandbox()))
            : config.setup();
    Optional.ofNullable(setup.sandbox().egress()).ifPresent(EgressProxy::check);
    allLabels.compute(
        EgressSettings.LABEL, (label, given) -> setup.sandbox().egress() == null ? null : "true");
    return new WorkerSettings(
        name,
        allLabels,
        requireNonNullElse(slots, config.slots()),
        config.workspaces(),
        config.retention(),
        Environment.scrub(System.getenv(), config.secretVariables()),
        config.limits().agentMessageBytes(),
        config.limits().sessionOutputBytes(),
        confines()
            ? ConfinedSettings.limitsHere(config.limits().session(), host.data)
            : config.limits().session(),
        setup,
        keys,
        host.privatePaths(),
        standalone);
  }
}
