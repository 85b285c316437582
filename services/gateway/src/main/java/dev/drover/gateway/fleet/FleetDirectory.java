package dev.drover.gateway.fleet;

import dev.drover.gateway.control.SandboxAdmission;
import dev.drover.gateway.control.Scheduler;
import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.event.Settings;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.AgentFeature;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Session;
import dev.drover.platform.capabilities.CatalogEntry;
import dev.drover.platform.members.Fleet;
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
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which workers there are, and which agents they offer, by their heartbeats. Only its {@link
 * #catalog} depends on discovery.
 */
public final class FleetDirectory {
  private static final String NO_WORKERS = "No worker is live. Start one with: drover worker";

  /** A budget is admitted if any worker counts the tokens, as its session goes only there. */
  private static final Comparator<WorkerReport.AgentOffer> BEST_OFFER =
      WorkerReport.AgentOffer.READINESS.thenComparing(offer -> !offer.has(AgentFeature.METERING));

  private final Supplier<Fleet> fleet;
  private final ToIntFunction<String> loadOf;

  private final Supplier<StoredSettings> stored;
  private final AgentCatalog catalog;
  private final UpgradeGate upgradeGate;
  private final ShareChecks shareChecks;

  public FleetDirectory(
      Supplier<Fleet> fleet,
      ToIntFunction<String> loadOf,
      Map<String, CatalogEntry> catalog,
      Supplier<StoredSettings> stored) {
    this.stored = stored;
    this.fleet = fleet;
    this.loadOf = loadOf;
    this.catalog = new AgentCatalog(fleet, this, catalog, stored);
    this.upgradeGate = new UpgradeGate(fleet);
    this.shareChecks = new ShareChecks(this::live, stored);
  }

  public AgentCatalog catalog() {
    return catalog;
  }

  public UpgradeGate upgradeGate() {
    return upgradeGate;
  }

  public ShareChecks shareChecks() {
    return shareChecks;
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

  /** Refuses a session whose sandbox, or whose secrets with hosts, no worker could provide for. */
  public void admitSandbox(Settings settings, String owner) {
    SandboxAdmission.check(Scheduler.Needs.of(settings, owner, stored.get()), fleet.get());
  }

  public Scheduler.Needs needsOf(Session session) {
    return Scheduler.Needs.of(session, stored.get());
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

  private WorkerReport.AgentOffer offerFor(
      Member worker, WorkerReport.AgentOffer offer, SessionOwner owner, @Nullable String project) {
    return OwnerViews.offerOf(
        worker, offer, owner, AgentCredentials.of(stored.get(), offer.id(), owner, project));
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
