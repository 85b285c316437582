package dev.drover.worker.provision;

import static java.util.Objects.requireNonNull;

import dev.drover.agent.process.Environment;
import dev.drover.agent.sandbox.Enclosure;
import dev.drover.agent.sandbox.ProxyRoute;
import dev.drover.agent.sandbox.Sandbox;
import dev.drover.worker.agents.Agents;
import dev.drover.worker.agents.ConfiguredAgent;
import dev.drover.worker.agents.WorkerSettings;
import dev.drover.worker.install.InstalledPackages;
import dev.drover.worker.workspace.git.Confinement;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says what a session's sandbox holds, and what stays outside it. Thread-safe. */
final class Confinements {
  private final WorkerSettings settings;
  private final Agents agents;
  private final InstalledPackages packages;
  private final SandboxSource sandboxes;
  private final @Nullable SandboxEgress egress;

  Confinements(
      WorkerSettings settings,
      Agents agents,
      InstalledPackages packages,
      SandboxSource sandboxes,
      @Nullable SandboxEgress egress) {
    this.settings = settings;
    this.agents = agents;
    this.packages = packages;
    this.sandboxes = sandboxes;
    this.egress = egress;
  }

  /** Null on the host. {@code outside} are the variables of programs that need not be confined. */
  @Nullable Confinement of(
      ProvisionRequest request,
      @Nullable Path homeRoot,
      Map<String, String> outside,
      @Nullable ProxyRoute route) {
    Sandbox.Kind kind = sandboxes.choose(request.sandbox());
    if (kind == Sandbox.Kind.HOST) {
      return null;
    }
    Confinement confinement =
        new Confinement(
            sandboxes.prepared(kind),
            new Enclosure(
                Stream.concat(
                        Stream.of(new PrivateHome(requireNonNull(homeRoot)).path()),
                        request.writable().stream())
                    .toList(),
                List.of(packages.root()),
                Stream.concat(settings.hidden().stream(), Stream.of(Environment.homeIn(outside)))
                    .toList(),
                route),
            outside,
            egress == null ? null : egress.fetchProxyOf(request).orElse(null));
    return request.guard().apply(confinement);
  }

  /**
   * As the worker's own commands get it, outside any sandbox: with the cluster's credentials,
   * unless they are forbidden.
   */
  ConfiguredAgent impersonal(ConfiguredAgent configured) {
    return configured.credentialsIn(agents.stored()).forbiddingTeam() != null
        ? agents.withoutCredentials(configured)
        : agents
            .configuredAgent(configured.descriptor().id())
            .orElseGet(() -> agents.withoutCredentials(configured));
  }
}
