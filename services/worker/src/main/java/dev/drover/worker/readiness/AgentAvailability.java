package dev.drover.worker.readiness;

import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.Distribution;
import dev.drover.agent.Feature;
import dev.drover.agent.Origin;
import dev.drover.agent.Preflight;
import dev.drover.agent.Scope;
import dev.drover.agent.process.Launch;
import dev.drover.model.DroverException;
import dev.drover.model.Versions;
import dev.drover.model.api.Abilities;
import dev.drover.model.api.AgentAbout;
import dev.drover.model.internal.Bounds;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.capabilities.Capabilities;
import dev.drover.platform.capabilities.ProbeResult;
import dev.drover.platform.members.WorkerReport;
import dev.drover.worker.agents.Agents;
import dev.drover.worker.agents.ConfiguredAgent;
import dev.drover.worker.agents.KeyVariables;
import dev.drover.worker.install.InstallReconciler;
import dev.drover.worker.install.InstalledPackages;
import dev.drover.worker.install.Installer;
import dev.drover.worker.provision.Provisioner;
import dev.drover.worker.provision.WorkerSandboxes;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Says for the heartbeat whether each agent can run here, and why not. It checks again each time,
 * so a CLI that was just installed is soon ready. Thread-safe.
 */
public final class AgentAvailability {

  private static final Logger LOG = LoggerFactory.getLogger(AgentAvailability.class);

  /** The agents whose failure has been logged. */
  private final Set<String> failing = ConcurrentHashMap.newKeySet();

  private final String worker;
  private final Agents agents;
  private final InstallReconciler installs;
  private final Provisioner provisioner;
  private final ProbeTargets probeTargets;
  private final WorkerSandboxes workerSandboxes;
  private final Capabilities known;

  public AgentAvailability(
      String worker,
      Agents agents,
      InstalledPackages packages,
      InstallReconciler installs,
      Provisioner provisioner,
      WorkerSandboxes workerSandboxes,
      Capabilities known) {
    this.worker = worker;
    this.agents = agents;
    this.installs = installs;
    this.provisioner = provisioner;
    this.probeTargets = new ProbeTargets(agents, packages, provisioner, workerSandboxes);
    this.workerSandboxes = workerSandboxes;
    this.known = known;
  }

  public List<WorkerReport.AgentOffer> all() {
    return agents.descriptors().stream()
        .flatMap(agent -> offerOrNothing(agent.id()).stream())
        .toList();
  }

  /** One agent's settings must not stop the heartbeat, on which every session here depends. */
  private Optional<WorkerReport.AgentOffer> offerOrNothing(String agent) {
    try {
      Optional<WorkerReport.AgentOffer> offer = of(agent);
      offer.ifPresent(Bounds::checkStorable);
      failing.remove(agent);
      return offer;
    } catch (RuntimeException e) {
      if (failing.add(agent)) {
        LOG.error("Agent '{}' is not offered, as looking at it failed", agent, e);
      }
      return Optional.empty();
    }
  }

  Optional<WorkerReport.AgentOffer> of(String agent) {
    return agents.configuredAgent(agent).map(this::offer);
  }

  private WorkerReport.AgentOffer offer(ConfiguredAgent configured) {
    AgentDescriptor agent = configured.descriptor();
    Optional<Path> program = programOf(configured);
    Optional<String> obstacle =
        workerSandboxes
            .problem()
            .or(() -> Optional.ofNullable(configured.problem()))
            .or(() -> preflight(configured))
            .or(() -> provisioner.network().problemOf(configured));
    WorkerReport.Cli cli =
        new WorkerReport.Cli(
            agent.command().isEmpty() || program.isPresent(),
            agent.probe().map(probe -> agent.fallback()).orElse(null),
            obstacle.isEmpty() && agent.probe().isPresent()
                ? probeTargets.of(configured, program)
                : List.of(),
            installs.progressOf(configured.type()).orElse(null),
            null);
    String problem =
        installProblem(configured, cli)
            .or(() -> obstacle)
            .or(() -> versionProblem(configured, cli))
            .or(() -> signInProblem(agent, cli))
            .map(why -> "Agent '%s' cannot run on worker %s. %s".formatted(agent.id(), worker, why))
            .orElse(null);
    return new WorkerReport.AgentOffer(
        agent.id(),
        agent.label(),
        agent.protocol(),
        Stream.concat(
                featuresOf(configured).sorted().map(Feature::toString),
                Stream.ofNullable(agent.profile().skills()).map(place -> "skills"))
            .toList(),
        agent.capabilities(),
        problem,
        about(agent),
        new WorkerReport.Cli(
            cli.found(),
            cli.fallback(),
            cli.probes(),
            cli.install(),
            new WorkerReport.OwnKeys(
                problem == null || lacksOnlyCredentials(configured, cli),
                KeyVariables.of(agent),
                provisioner.network().hasProxy() ? KeyVariables.heldByProxy(agent) : List.of()),
            agent.profile().state(),
            agent.providerName().orElse(null)));
  }

  private boolean lacksOnlyCredentials(ConfiguredAgent configured, WorkerReport.Cli cli) {
    if (!cli.found() || workerSandboxes.problem().isPresent()) {
      return false;
    }
    ConfiguredAgent bare = agents.withoutCredentials(configured);
    return bare.problem() == null
        && provisioner.network().problemOf(bare).isEmpty()
        && versionProblem(configured, cli).isEmpty();
  }

  private Stream<Feature> featuresOf(ConfiguredAgent configured) {
    AgentDescriptor agent = configured.descriptor();
    return agent.has(Feature.TURNS) && provisioner.network().meters(configured)
        ? Stream.concat(agent.features().stream(), Stream.of(Feature.METERING)).distinct()
        : agent.features().stream();
  }

  private static AgentAbout about(AgentDescriptor agent) {
    Origin origin = agent.origin();
    return new AgentAbout(
        origin.kind(),
        agent.authentication().mode().toString(),
        agent.homepage().orElse(null),
        agent.verified().orElse(null),
        origin.type(),
        agent.path().orElse(null),
        origin.className(),
        agent.scopes().stream().sorted().map(Scope::toString).toList(),
        agent.authentication().keys(),
        agent.distribution().map(Installer::commandFor).orElse(null));
  }

  /** While there is an earlier CLI, sessions go on with that. */
  private static Optional<String> installProblem(ConfiguredAgent configured, WorkerReport.Cli cli) {
    WorkerReport.InstallProgress install = cli.install();
    if (install == null || cli.found()) {
      return Optional.empty();
    }
    return switch (install.state()) {
      case INSTALLING -> Optional.of("It is being installed.");
      case FAILED ->
          Optional.of(
              "Its install failed. %s To try again now: drover agents install %s"
                  .formatted(install.detail(), configured.type()));
      default -> Optional.empty();
    };
  }

  private static Optional<String> preflight(ConfiguredAgent configured) {
    try {
      Preflight.check(configured.descriptor(), configured.environment());
      return Optional.empty();
    } catch (DroverException e) {
      // A stored sign-in is put in place only for a run.
      return Optional.ofNullable(e.getMessage())
          .filter(why -> !ErrorCode.NOT_SIGNED_IN.matches(e) || configured.credentials().isEmpty());
    } catch (InvalidPathException e) {
      return Optional.ofNullable(e.getMessage());
    }
  }

  /** Only an answer of the CLI as it is now counts against it. */
  private Abilities answerOf(WorkerReport.Cli cli) {
    return cli.probeKey(null)
        .flatMap(known::latest)
        .map(ProbeResult::abilities)
        .orElse(Abilities.NONE);
  }

  private Optional<String> versionProblem(ConfiguredAgent configured, WorkerReport.Cli cli) {
    AgentDescriptor agent = configured.descriptor();
    Abilities said = answerOf(cli);
    String least = agent.distribution().map(Distribution::leastVersion).orElse(null);
    if (least != null && said.version() != null && Versions.isOlder(said.version(), least)) {
      return Optional.of(
          "Its version is %s, and it needs %s. Run: drover agents update %s"
              .formatted(said.version(), least, configured.type()));
    }
    return Optional.empty();
  }

  private Optional<String> signInProblem(AgentDescriptor agent, WorkerReport.Cli cli) {
    return Optional.ofNullable(answerOf(cli).signedIn())
        .filter(signedIn -> !signedIn)
        .map(
            no ->
                "It is not signed in. %s%s (after a sign-in by hand: drover agents refresh %s)"
                    .formatted(
                        sandboxNoteFor(agent),
                        agent.authentication().adviceFor(agent.id()),
                        agent.id()));
  }

  private String sandboxNoteFor(AgentDescriptor agent) {
    String kind = workerSandboxes.offered().get(0);
    return kind.equals("host") || agent.command().isEmpty()
        ? ""
        : Provisioner.whatSandboxHides(kind) + " ";
  }

  private static Optional<Path> programOf(ConfiguredAgent configured) {
    List<String> command = configured.descriptor().command();
    return command.isEmpty()
        ? Optional.empty()
        : Launch.of(command).withEnvironment(configured.environment()).program();
  }
}
