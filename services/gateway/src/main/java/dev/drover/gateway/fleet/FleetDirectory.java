package dev.drover.gateway.fleet;

import dev.drover.gateway.control.SandboxAdmission;
import dev.drover.gateway.control.Scheduler;
import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.api.AgentView;
import dev.drover.model.api.CredentialSource;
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
import dev.drover.platform.settings.AgentCredentials;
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

  /** A budget is admitted if any worker counts the tokens, as its session goes only there. */
  private static final Comparator<WorkerReport.AgentOffer> BEST_OFFER =
      WorkerReport.AgentOffer.READINESS.thenComparing(offer -> !offer.has(AgentFeature.METERING));

  private final Supplier<Fleet> fleet;
  private final ToIntFunction<String> loadOf;
  private final Map<String, CatalogEntry> catalog;
  private final Supplier<StoredSettings> stored;
  private final PlanUsage planUsage = new PlanUsage(this::accountOf);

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

  /** The agents as a session of this user would find them. */
  public List<AgentView> agentsFor(String user, @Nullable String project) {
    SessionOwner owner = new SessionOwner(user, null);
    List<Member> workers = fleet.get().all(Role.WORKER).toList();
    return agents(project).stream()
        .map(
            agent -> {
              AgentCredentials credentials =
                  AgentCredentials.of(stored.get(), agent.id(), owner, project);
              return planUsage.addTo(
                  OwnerViews.viewOf(agent, workers, owner, credentials),
                  accountOf(agent.id(), owner, project));
            })
        .toList();
  }

  /** With the cluster's credentials. With a project, as they were probed in it, where they were. */
  private List<AgentView> agents(@Nullable String project) {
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
    SandboxAdmission.check(Scheduler.Needs.of(settings, owner, stored.get()), fleet.get());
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
  public Optional<String> obstacleTo(String agent, String user) {
    SessionOwner owner = new SessionOwner(user, null);
    try {
      return obstacleTo(
          Scheduler.Needs.of(admit(agent, owner, null).id())
              .withCredentials(stored.get(), owner, null, Workspace.SCRATCH));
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
   * The agent, if any worker can run it with the credentials that a session of this owner would
   * have, or is installing it. A session may wait for that worker.
   */
  public WorkerReport.AgentOffer admit(String agent, SessionOwner owner, @Nullable String project) {
    WorkerReport.AgentOffer offer = known(agent, owner, project);
    if (offer.problem() != null && !offer.isBeingInstalled()) {
      throw ErrorCode.AGENT_NOT_READY.exception(offer.problem());
    }
    return offer;
  }

  /** As {@link #known(String)}, with the credentials that a session of this owner would have. */
  public WorkerReport.AgentOffer known(String agent, SessionOwner owner, @Nullable String project) {
    WorkerReport.AgentOffer ofCluster = known(agent);
    return workersLiveFirst()
        .flatMap(
            worker ->
                worker
                    .report()
                    .offer(ofCluster.id())
                    .map(offer -> offerFor(worker, offer, owner, project))
                    .stream())
        .min(BEST_OFFER)
        .orElse(ofCluster);
  }

  /** The worker's agents as a session of this owner would find them. */
  public Stream<WorkerReport.AgentOffer> offersFor(
      Member worker, SessionOwner owner, @Nullable String project) {
    return worker.report().agents().stream().map(offer -> offerFor(worker, offer, owner, project));
  }

  /** What the session's owner should know before they let this user control it. */
  public Optional<String> warningOnSharing(Session session, String user) {
    return Stream.of(
            ShareRecipient.warningOnControl(user, stored.get()),
            LentCredentials.warningOf(session.by(), user, stored.get(), live()))
        .flatMap(Optional::stream)
        .reduce((first, second) -> first + " " + second);
  }

  /**
   * Refuses a word such as {@code viewer} in the place of the user that a session is shared with.
   */
  public void admitRecipient(String user) {
    ShareRecipient.check(user, stored.get());
  }

  private WorkerReport.AgentOffer offerFor(
      Member worker, WorkerReport.AgentOffer offer, SessionOwner owner, @Nullable String project) {
    return OwnerViews.offerOf(
        worker, offer, owner, AgentCredentials.of(stored.get(), offer.id(), owner, project));
  }

  /** Whose plan the agent uses for this owner. */
  private PlanUsage.Account accountOf(String agent, SessionOwner owner, @Nullable String project) {
    List<String> keys =
        offers()
            .filter(offer -> offer.id().equals(agent))
            .findFirst()
            .map(WorkerReport.AgentOffer::keyVariables)
            .orElse(List.of());
    CredentialSource source = AgentCredentials.of(stored.get(), agent, owner, project).source(keys);
    return new PlanUsage.Account(
        agent,
        source,
        source == CredentialSource.PERSONAL
            ? owner.user()
            : source == CredentialSource.PROJECT ? project : null);
  }

  /** By its id, or the name of a plugin's class. A worker that can run it speaks for it. */
  public WorkerReport.AgentOffer known(String agent) {
    if (offers().findAny().isEmpty()) {
      throw ErrorCode.NO_WORKERS.exception("No worker has joined. Start one with: drover worker");
    }
    return offers()
        .filter(offer -> offer.id().equals(agent) || agent.equals(offer.about().className()))
        .min(BEST_OFFER)
        .orElseThrow(
            () -> unknown(agent, offers().map(WorkerReport.AgentOffer::id).distinct().toList()));
  }

  /** Those of live workers first. */
  public Stream<WorkerReport.AgentOffer> offers() {
    return workersLiveFirst().flatMap(worker -> worker.report().agents().stream());
  }

  private Stream<Member> workersLiveFirst() {
    return fleet.get().all(Role.WORKER).sorted(Comparator.comparing(worker -> !worker.isLive()));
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
