package dev.drover.gateway.fleet;

import dev.drover.gateway.control.SandboxAdmission;
import dev.drover.gateway.control.Scheduler;
import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.api.AgentView;
import dev.drover.model.event.Settings;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.AgentFeature;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Session;
import dev.drover.platform.capabilities.CatalogEntry;
import dev.drover.platform.members.Fleet;
import dev.drover.platform.members.Format;
import dev.drover.platform.members.Member;
import dev.drover.platform.members.Role;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.settings.SessionOwner;
import dev.drover.platform.settings.StoredSettings;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which agents and workers there are. Only the listing of agents depends on discovery. */
public final class FleetDirectory {
  private static final String NO_WORKERS = "No worker is live. Start one with: drover worker";

  private final Supplier<Fleet> fleet;
  private final ToIntFunction<String> loadOf;
  private final Map<String, CatalogEntry> catalog;
  private final Supplier<StoredSettings> stored;
  private final PlanUsage planUsage = new PlanUsage();

  public FleetDirectory(
      Supplier<Fleet> fleet, ToIntFunction<String> loadOf, Map<String, CatalogEntry> catalog) {
    this(fleet, loadOf, catalog, () -> StoredSettings.EMPTY);
  }

  public FleetDirectory(
      Supplier<Fleet> fleet,
      ToIntFunction<String> loadOf,
      Map<String, CatalogEntry> catalog,
      Supplier<StoredSettings> stored) {
    this.stored = stored;
    this.fleet = fleet;
    this.loadOf = loadOf;
    this.catalog = catalog;
  }

  public PlanUsage planUsage() {
    return planUsage;
  }

  /** With a project, as they were probed in it, where they were. */
  public List<AgentView> agents(@Nullable String project) {
    return catalog.values().stream()
        .filter(entry -> entry.project() == null)
        .sorted(Comparator.comparingInt(CatalogEntry::order))
        .flatMap(entry -> agent(entry.agent().id(), project).stream())
        .toList();
  }

  public Optional<AgentView> agent(String id, @Nullable String project) {
    return entry(id, project)
        .or(() -> entry(id, null))
        .map(CatalogEntry::agent)
        .map(planUsage::addTo)
        .map(agent -> hasDiscovery() ? agent : agent.asCached());
  }

  /** Whether the catalog holds a result for the agent as the workers have it now. */
  public boolean isProbed(String agent, @Nullable String project) {
    List<WorkerReport.AgentOffer> offers =
        live().stream().flatMap(worker -> worker.report().offer(agent).stream()).toList();
    return entry(agent, project)
        .map(CatalogEntry::probes)
        .orElse(List.of())
        .containsAll(WorkerReport.AgentOffer.probeKeys(offers, project));
  }

  private Optional<CatalogEntry> entry(String agent, @Nullable String project) {
    return Optional.ofNullable(catalog.get(CatalogEntry.keyOf(agent, project)));
  }

  public boolean hasDiscovery() {
    return fleet
        .get()
        .all(Role.DISCOVERY)
        .anyMatch(service -> service.presence() != Member.Presence.LOST);
  }

  /** One that is live or draining. */
  public Member worker(String id) {
    return present()
        .filter(known -> known.id().equals(id))
        .findFirst()
        .orElseThrow(
            () ->
                ErrorCode.WORKER_NOT_FOUND.exception(
                    "No worker '"
                        + Text.oneLine(id, 100)
                        + "' is live. List them with: drover workers"));
  }

  /** The workers that take work. */
  public List<Member> live() {
    return fleet.get().live(Role.WORKER).toList();
  }

  /** How many of the worker's slots are in use. */
  public int loadOf(Member worker) {
    return loadOf.applyAsInt(worker.id());
  }

  /** The workers that can be asked things: live or draining. */
  public Stream<Member> present() {
    return fleet
        .get()
        .all(Role.WORKER)
        .filter(worker -> worker.isLive() || worker.presence() == Member.Presence.LEAVING);
  }

  /** Refuses a workspace of which a running gateway would drop a part from its orders. */
  public void admit(Workspace workspace) {
    if (!allGatewaysKnow(Format.neededFor(workspace))) {
      throw ErrorCode.UPGRADE_REQUIRED.exception(
          "A gateway of an earlier release is running, and would ignore 'submodules' and 'lfs'. Upgrade it first.");
    }
  }

  /** Refuses a secret's or a project's hosts while a gateway runs that would drop them. */
  public void admitHosts() {
    if (!allGatewaysKnow(Set.of(Format.HOSTS_1))) {
      throw ErrorCode.UPGRADE_REQUIRED.exception(
          "A gateway of an earlier release is running, and would drop these hosts. Upgrade it first.");
    }
  }

  /** Refuses a team or a personal credential while a gateway runs that would ignore it. */
  public void admitTeams() {
    if (!allGatewaysKnow(Set.of(Format.TEAMS_1))) {
      throw ErrorCode.UPGRADE_REQUIRED.exception(
          "A gateway of an earlier release is running, which knows neither teams nor personal credentials. Upgrade it first.");
    }
  }

  /** Refuses a session whose sandbox, or whose secrets with hosts, no worker could provide for. */
  public void admitSandbox(Settings settings, String owner) {
    SandboxAdmission.check(
        Scheduler.Needs.of(settings).withSecrets(stored.get(), settings.project()), fleet.get());
  }

  public Scheduler.Needs needsOf(Session session) {
    return Scheduler.Needs.of(session, stored.get());
  }

  private boolean allGatewaysKnow(Set<Format> formats) {
    return fleet
        .get()
        .all(Role.GATEWAY)
        .filter(gateway -> gateway.presence() != Member.Presence.LOST)
        .allMatch(gateway -> gateway.formats().containsAll(formats));
  }

  /** Whether a worker is live, and discovery has published what it can run. */
  public boolean isComplete() {
    List<String> ready = agents(null).stream().filter(AgentView::ready).map(AgentView::id).toList();
    return present()
        .anyMatch(worker -> Set.copyOf(worker.report().readyAgents()).equals(Set.copyOf(ready)));
  }

  /** Whether the catalog shows what the workers last said, or no discovery runs to change it. */
  public boolean isCatalogCurrent() {
    if (!hasDiscovery()) {
      return true;
    }
    Set<List<Object>> listed =
        agents(null).stream()
            .flatMap(
                agent -> agent.workers().stream().map(place -> List.<Object>of(agent.id(), place)))
            .collect(Collectors.toSet());
    return listed.equals(
        live().stream()
            .flatMap(
                worker ->
                    worker.report().agents().stream()
                        .map(
                            offer ->
                                List.<Object>of(
                                    offer.id(),
                                    new AgentView.OnWorker(
                                        worker.id(), offer.problem() == null, offer.problem()))))
            .collect(Collectors.toSet()));
  }

  /** Why a new session of the agent would be refused or have to wait, if it would. */
  public Optional<String> obstacleTo(String agent) {
    try {
      return obstacleTo(Scheduler.Needs.of(admit(agent).id()).withSecrets(stored.get(), null));
    } catch (DroverException e) {
      return Optional.ofNullable(e.getMessage());
    }
  }

  public Optional<String> obstacleTo(Scheduler.Needs needs) {
    return Scheduler.choose(needs, fleet.get(), loadOf) instanceof Scheduler.Wait wait
        ? Optional.of(wait.reason())
        : Optional.empty();
  }

  /**
   * The agent, if any worker can run it or is installing it. A session may wait for that worker.
   */
  public WorkerReport.AgentOffer admit(String agent) {
    WorkerReport.AgentOffer offer = known(agent);
    if (offer.problem() != null && !offer.isBeingInstalled()) {
      throw ErrorCode.AGENT_NOT_READY.exception(offer.problem());
    }
    return offer;
  }

  /** As {@link #admit(String)}, with the credentials that a session of this owner would have. */
  public WorkerReport.AgentOffer admit(String agent, SessionOwner owner, @Nullable String project) {
    return admit(agent);
  }

  /** By its id, or the name of a plugin's class. A worker that can run it speaks for it. */
  public WorkerReport.AgentOffer known(String agent) {
    if (offers().findAny().isEmpty()) {
      throw ErrorCode.NO_WORKERS.exception("No worker has joined. Start one with: drover worker");
    }
    return offers()
        .filter(offer -> offer.id().equals(agent) || agent.equals(offer.about().className()))
        // A budget is admitted if any worker counts the tokens, as its session goes only there.
        .min(
            WorkerReport.AgentOffer.READINESS.thenComparing(
                offer -> !offer.has(AgentFeature.METERING)))
        .orElseThrow(
            () -> unknown(agent, offers().map(WorkerReport.AgentOffer::id).distinct().toList()));
  }

  /** Those of live workers first. */
  public Stream<WorkerReport.AgentOffer> offers() {
    return fleet
        .get()
        .all(Role.WORKER)
        .sorted(Comparator.comparing(worker -> !worker.isLive()))
        .flatMap(worker -> worker.report().agents().stream());
  }

  private static DroverException unknown(String agent, List<String> known) {
    String advice =
        Text.nearest(agent, known)
            .map(near -> "Did you mean '" + near + "'?")
            .orElse("See 'drover agents search', or add it to drover.yaml and restart the server.");
    return ErrorCode.UNKNOWN_AGENT.exception(
        "There is no agent '" + Text.oneLine(agent, 64) + "'. " + advice);
  }

  /** What to say while no worker is live. */
  public String whyNoWorkers() {
    return fleet.get().drainOf(worker -> true).orElse(NO_WORKERS);
  }
}
