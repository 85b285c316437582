package dev.drover.gateway.control;

import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.loop.Faults;
import dev.drover.gateway.store.Change;
import dev.drover.model.Incarnation;
import dev.drover.model.SessionId;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload.SessionAssigned;
import dev.drover.model.session.Session;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.platform.members.Fleet;
import dev.drover.platform.members.Member;
import dev.drover.platform.members.Role;
import dev.drover.platform.members.WorkerReport;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Runs the {@link Decider} whenever a session or the fleet changes, and on a timer besides. Each
 * session's work is isolated, so one whose data causes an exception delays no other.
 */
public final class Controller implements SessionLog.Listener {
  public static final Duration TICK = Duration.ofSeconds(1);

  private final String gateway;
  private final Context context;
  private final SessionLog log;
  private final OrderSender orders;
  private final WorkerMessenger messenger;
  private final Supplier<ClusterRules> rules;
  private final InstantSource clock;
  private final Faults faults;

  /** Sessions whose last steps have no verdict yet. Deciding again would only repeat them. */
  private final Set<SessionId> inFlight = new HashSet<>();

  /** For each session whose assignment is in flight, the worker that it is assigned to. */
  private final Map<SessionId, String> assigning = new HashMap<>();

  private final Set<SessionId> awaitingWorker = new HashSet<>();
  private final Map<String, Integer> sessionsByWorker = new HashMap<>();

  /** The directories that workers have been asked about since the last tick. */
  private final Set<String> askedPaths = new HashSet<>();

  private Fleet fleet = Fleet.EMPTY;

  private boolean planDue;
  private volatile OwnedPartitions owned;

  public Controller(
      String gateway,
      Context context,
      SessionLog log,
      WorkerMessenger messenger,
      Supplier<ClusterRules> rules,
      InstantSource clock,
      Faults faults) {
    this.gateway = gateway;
    this.context = context;
    this.log = log;
    this.messenger = messenger;
    this.rules = rules;
    this.clock = clock;
    this.faults = faults;
    orders = new OrderSender(log, messenger, () -> fleet.position(), clock, faults);
    owned = OwnedPartitions.of(gateway, fleet, log.partitions());
    log.active().values().forEach(session -> isolate(session.id(), () -> count(session, 1)));
  }

  public Fleet fleet() {
    return fleet;
  }

  /**
   * While the condition holds, workers are not told how far this gateway has read, so an agent that
   * prints much is paused.
   */
  public void pauseOutputWhile(BooleanSupplier condition) {
    orders.paused = condition;
  }

  /** Safe on any thread. */
  public OwnedPartitions owned() {
    return owned;
  }

  /** Whether this gateway controls the session. Safe on any thread. */
  public boolean owns(SessionId session) {
    return owned.covers(session);
  }

  /** How many sessions the worker holds. */
  public int loadOf(String worker) {
    return sessionsByWorker.getOrDefault(worker, 0);
  }

  public void onHeartbeat(Member from, Fleet latest) {
    boolean changed = !presences(latest).equals(presences(fleet));
    fleet = latest;
    if (changed) {
      owned = OwnedPartitions.of(gateway, fleet, log.partitions());
      messenger.onFleetChange(fleet);
      tick();
    } else if (!from.report().paths().isEmpty()) {
      planSoon();
    }
    if (isWorking()) {
      from.report().sessions().stream()
          .filter(held -> owns(held.id()))
          .forEach(held -> orders.check(from.incarnation(), held));
      orders.confirm(
          from.incarnation(),
          from.report().sessions().stream()
              .filter(
                  held ->
                      held.network() == WorkerReport.HeldSession.Network.IN_DOUBT
                          && owns(held.id()))
              .toList());
      from.report().leftovers().stream()
          .filter(copy -> owns(copy.id()))
          .forEach(copy -> orders.check(from.incarnation(), copy));
    }
  }

  @Override
  public void onChange(Change change) {
    Session session = change.after();
    Session before = change.before();
    if (before != null) {
      count(before, -1);
    }
    count(session, 1);
    if (session.lease() == null
        && (session.needsWorker() || (before != null && before.lease() != null))) {
      planSoon();
    }
    if (!owns(session.id())) {
      orders.forget(session.id());
      return;
    }
    orders.onChange(change);
    orders.unlinkIfStopped(change, fleet);
    if (change.altersState()) {
      step(session, SlotPlan.NONE);
    }
  }

  public void tick() {
    if (isWorking()) {
      List<Session> ours = ours(log.active().keySet().stream()).toList();
      ours.forEach(session -> step(session, SlotPlan.NONE));
      orders.resend(ours, fleet);
      askedPaths.clear();
      planSoon();
    }
  }

  /**
   * Whether a turn runs, a prompt or a session waits for a worker, or a step falls due before that
   * time. A line agent that has read its input needs no timer.
   */
  public boolean hasWorkBefore(Instant time) {
    return log.active().values().stream()
        .anyMatch(
            session ->
                session.needsWorker()
                    || session.turn() != null
                    || (session.lease() != null && !session.queue().isEmpty())
                    || session.phase() == Session.Phase.STOPPING
                    || !Decider.decide(session, fleet, SlotPlan.NONE, rules.get(), time).isEmpty());
  }

  /** A replica that has stopped reading would decide on stale state for ever. */
  private boolean isWorking() {
    return !log.halted().isComplete();
  }

  /** Plans once for all the changes of a batch. */
  private void planSoon() {
    if (!planDue && !awaitingWorker.isEmpty() && isWorking()) {
      planDue = true;
      context.runOnContext(ignored -> plan());
    }
  }

  private void plan() {
    planDue = false;
    SlotPlan plan =
        SlotPlan.of(
            log.active().values(),
            assigning,
            fleet,
            rules.get().stored(),
            clock.instant(),
            this::isolate);
    ours(Stream.concat(plan.placements().keySet().stream(), plan.evictions().stream()))
        .forEach(session -> step(session, plan));
    ours(awaitingWorker.stream().filter(id -> !assigning.containsKey(id)))
        .forEach(session -> isolate(session.id(), () -> askWhoHasDirectory(session)));
  }

  /** Workers answer in their heartbeats. */
  private void askWhoHasDirectory(Session session) {
    String path = session.settings().workspace().path();
    if (path != null && askedPaths.add(path)) {
      fleet
          .live(Role.WORKER)
          .forEach(
              worker -> messenger.tell(worker.incarnation(), new WorkerRequest.CheckPath(path)));
    }
  }

  private Stream<Session> ours(Stream<SessionId> active) {
    return active.filter(this::owns).flatMap(id -> Stream.ofNullable(log.active().get(id)));
  }

  private void step(Session session, SlotPlan plan) {
    if (!inFlight.contains(session.id())) {
      isolate(
          session.id(),
          () ->
              append(session, Decider.decide(session, fleet, plan, rules.get(), clock.instant())));
    }
  }

  private void append(Session session, List<Event> steps) {
    if (steps.isEmpty()) {
      return;
    }
    SessionId id = session.id();
    Future<?> verdicts = Future.join(steps.stream().map(log::append).toList());
    inFlight.add(id);
    if (steps.get(0).data() instanceof SessionAssigned assigned) {
      assigning.put(id, assigned.worker());
    }
    verdicts
        .onFailure(failure -> faults.retrying(Controller.class, id, failure))
        .onComplete(done -> goOnFrom(session));
  }

  private void goOnFrom(Session decidedOn) {
    SessionId id = decidedOn.id();
    inFlight.remove(id);
    assigning.remove(id);
    Session latest = log.active().get(id);
    // Without a change, only the timer tries again, so that nothing can spin.
    if (latest != null && latest.differsFrom(decidedOn)) {
      step(latest, SlotPlan.NONE);
      if (latest.needsWorker()) {
        planSoon();
      }
    }
  }

  private void isolate(SessionId session, Runnable work) {
    faults.isolate(Controller.class, session, work);
  }

  private void count(Session session, int change) {
    if (session.lease() != null) {
      sessionsByWorker.merge(
          session.lease().worker().id(),
          change,
          (old, more) -> old + more == 0 ? null : old + more);
    } else if (session.needsWorker() && change > 0) {
      awaitingWorker.add(session.id());
    } else {
      awaitingWorker.remove(session.id());
    }
  }

  private static Map<Incarnation, Member.Presence> presences(Fleet fleet) {
    return fleet.members().stream()
        .collect(Collectors.toMap(Member::incarnation, Member::presence, (first, second) -> first));
  }
}
