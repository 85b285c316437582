package dev.drover.gateway.control;

import static java.util.Objects.requireNonNullElse;

import dev.drover.model.Incarnation;
import dev.drover.model.PromptId;
import dev.drover.model.Text;
import dev.drover.model.event.AgentChoice;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Event;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.ControlRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.JobCompleted;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.PromptDropped;
import dev.drover.model.event.Payload.SessionAssigned;
import dev.drover.model.event.Payload.SessionParked;
import dev.drover.model.event.Payload.SessionReleased;
import dev.drover.model.event.Payload.SessionStopped;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnStarted;
import dev.drover.model.event.Settings;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.internal.AgentFeature;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Lease;
import dev.drover.model.session.Prompt;
import dev.drover.model.session.Session;
import dev.drover.platform.members.Fleet;
import dev.drover.platform.members.Format;
import dev.drover.platform.members.Member;
import dev.drover.platform.members.Role;
import dev.drover.platform.settings.SessionOwner;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a controller appends next for one session. Pure and level-triggered: it looks only at how
 * things stand, so a step that was lost, or that a rival made first, is simply decided again.
 */
final class Decider {
  static final String BY = "controller";
  private static final int NAMED_PROMPTS = 10;
  private static final int REASON_CHARS = 300;

  /** How long a line agent that is to be ended may take to read its input. */
  private static final Duration LINE_PATIENCE = Duration.ofSeconds(5);

  private final Session session;
  private final Fleet fleet;
  private final SlotPlan plan;
  private final ClusterRules rules;
  private final Instant now;

  private Decider(Session session, Fleet fleet, SlotPlan plan, ClusterRules rules, Instant now) {
    this.session = session;
    this.fleet = fleet;
    this.plan = plan;
    this.rules = rules;
    this.now = now;
  }

  static List<Event> decide(
      Session session, Fleet fleet, SlotPlan plan, ClusterRules rules, Instant now) {
    return session.hasStopped() ? List.of() : new Decider(session, fleet, plan, rules, now).next();
  }

  /** Whether a placed session has had no use for its slot for that long. */
  static boolean hasBeenIdleFor(Duration time, Session session, Instant now) {
    return !session.hasWork()
        && session.interactions().isEmpty()
        && session.channels().isEmpty()
        && now.isAfter(session.span().updatedAt().plus(time));
  }

  private List<Event> next() {
    Lease lease = session.lease();
    boolean stopping = session.phase() == Session.Phase.STOPPING;
    Incarnation tether = session.settings().tether();

    if (lease != null && (fleet.hasLost(Role.WORKER, lease.worker()) || wasDropped(lease))) {
      return cleanUpAfter(lease.worker());
    }
    if (!stopping && tether != null && fleet.hasLost(Role.GATEWAY, tether)) {
      String reason = "The gateway that its client was connected to is gone.";
      return List.of(event(new ControlRequested(ControlRequested.Action.STOP, BY, reason)));
    }
    List<Payload> forChannels = ChannelSteps.tidy(session, fleet);
    if (!forChannels.isEmpty()) {
      return forChannels.stream().map(this::event).toList();
    }
    Optional<Event> followUp = FollowUps.of(session, now);
    if (followUp.isPresent()) {
      return List.of(followUp.get());
    }
    List<Event> cancellations = cancelQueued(stopping);
    if (!cancellations.isEmpty()) {
      return cancellations;
    }
    if (stopping) {
      return lease == null ? stop() : List.of();
    }
    if (session.parkAfter() != null) {
      return List.of(parkAfter(session.parkAfter()));
    }
    List<Event> forTeams = new TeamSteps(session, fleet, rules, now).steps();
    if (!forTeams.isEmpty()) {
      return forTeams;
    }
    List<Event> unattended = new UnattendedSteps(session, rules.prices(), now).steps();
    if (!unattended.isEmpty()) {
      return unattended;
    }
    if (lease != null) {
      return session.settings().turns() ? advance(lease) : recallLineAgent(lease);
    }
    Member worker = plan.placements().get(session.id());
    return worker != null
            && session.needsWorker()
            && !fleet.isServedElsewhere(session.id(), worker.incarnation())
        ? placeOn(worker.incarnation())
        : List.of();
  }

  private Event parkAfter(Session.Result failure) {
    String why =
        failure.error() == null ? "" : " " + Text.oneLine(failure.error().message(), REASON_CHARS);
    return event(new SessionParked("A turn failed, so the queue is held." + why, BY, null))
        .inTurn(failure.turn());
  }

  /** A draining worker ends a line agent itself. Its release fails if more input came meanwhile. */
  private boolean wasDropped(Lease lease) {
    return !session.settings().turns()
        && fleet
            .find(Role.WORKER, lease.worker())
            .filter(worker -> worker.presence() == Member.Presence.LEAVING)
            .filter(
                worker ->
                    worker.report().sessions().stream()
                        .noneMatch(held -> held.id().equals(session.id())))
            .isPresent();
  }

  private List<Event> placeOn(Incarnation worker) {
    String last = session.lastWorker();
    int epoch = session.epoch() + 1;
    Event assigned = event(assignmentTo(worker)).inEpoch(epoch);
    if (last == null || last.equals(worker.id())) {
      return List.of(assigned);
    }
    String moved = "The session moved from worker " + last + " to " + worker.id();
    Notice notice =
        session.continuity().unsaved()
            ? Notice.warning(
                moved + ". Work since its last checkpoint, if it has one, stays on " + last + ".")
            : Notice.info(moved + ".");
    return List.of(assigned, event(notice).inEpoch(epoch));
  }

  /**
   * Only one that names its agent keeps the conversation of the agent before, and needs the third
   * fold.
   */
  private SessionAssigned assignmentTo(Incarnation worker) {
    AgentChoice guest = session.nextGuest();
    String own = session.settings().agent();
    if (guest != null) {
      return new SessionAssigned(worker.id(), worker.rank(), guest.agent(), guest.model());
    }
    boolean switches =
        session.guest() != null
            || (!session.workingAgent().equals(own) && fleet.allKnow(Format.FOLD_3));
    return new SessionAssigned(worker.id(), worker.rank(), switches ? own : null, null);
  }

  private List<Event> advance(Lease lease) {
    if (session.turn() != null) {
      return List.of();
    }
    Optional<Member.Presence> presence =
        fleet.find(Role.WORKER, lease.worker()).map(Member::presence);
    if (presence.equals(Optional.of(Member.Presence.LEAVING))) {
      return release("drained");
    }
    boolean parked = session.phase() == Session.Phase.PARKED;
    boolean held = parked || session.isHeldByLimit();
    boolean inUse = !session.channels().isEmpty();
    // A person may go on working in a session that is held, but its agent may not.
    if (held && !(inUse && session.jobs().isEmpty())) {
      return release(parked ? "parked" : "limit");
    }
    if (session.settings().isEnforced()
        && session.roster() != null
        && session.roster().actsUnasked()) {
      return release("updated");
    }
    if (cannotKeepItsSecrets(lease)) {
      return release("updated");
    }
    boolean runsAJob =
        session.jobs().stream()
            .anyMatch(job -> now.isBefore(job.startedAt().plus(rules.idleTimeouts().job())));
    if (lease.recall() != null) {
      // New settings count from the next turn, so until then a job or a channel may go on.
      boolean canWait =
          (runsAJob || inUse)
              && (held || session.queue().isEmpty())
              && lease.recall().reason().equals("updated");
      return canWait ? List.of() : release(lease.recall().reason());
    }
    if (held) {
      return List.of();
    }
    if (session.queue().isEmpty()) {
      boolean idle =
          hasBeenIdleFor(rules.idleTimeouts().idle(), session, now)
              || plan.evictions().contains(session.id());
      return idle && !runsAJob && !inUse ? release("idle") : List.of();
    }
    AgentChoice guest = session.nextGuest();
    if (!Objects.equals(guest, session.guest())) {
      return release("switched");
    }
    if (lacksMetering()) {
      return release("updated");
    }
    if (rules.budgetsAt(now).awaitsLedger(SessionOwner.of(session))) {
      return List.of();
    }
    TurnStarted started =
        guest == null ? new TurnStarted() : new TurnStarted(guest.agent(), guest.model());
    // A turn started on a worker that turns out to be dead would be lost without ever having run.
    return lease.confirmed() && presence.equals(Optional.of(Member.Presence.LIVE))
        ? List.of(owned(started).inTurn(session.queue().get(0).id()))
        : List.of();
  }

  /** A budget can be set after the session was placed. */
  private boolean lacksMetering() {
    Settings next = session.nextSettings();
    return Budgets.needsMetering(next)
        && SessionOffers.ofOwnWorker(session, next.agent(), fleet, rules.stored())
            .filter(offer -> !offer.has(AgentFeature.METERING))
            .isPresent();
  }

  /**
   * Since the session was placed, a secret may have been given hosts, a personal one stored, or a
   * policy required.
   */
  private boolean cannotKeepItsSecrets(Lease lease) {
    return fleet
        .find(Role.WORKER, lease.worker())
        .filter(worker -> Scheduler.cannotKeepSecrets(worker, session, rules.stored()))
        .isPresent();
  }

  private List<Event> recallLineAgent(Lease lease) {
    Lease.Recall recall = lease.recall();
    if (recall == null
        || (!session.queue().isEmpty() && now.isBefore(recall.since().plus(LINE_PATIENCE)))) {
      return List.of();
    }
    return Stream.concat(dropInput("The agent was ended"), release(recall.reason()).stream())
        .toList();
  }

  private List<Event> release(String reason) {
    if (!session.channels().isEmpty()) {
      return ChannelSteps.beforeRelease(session, reason).stream().map(this::owned).toList();
    }
    return Stream.of(
            cancelInteractions(), stopJobs(reason), Stream.of(owned(new SessionReleased(reason))))
        .flatMap(steps -> steps)
        .toList();
  }

  /** Nothing that the worker writes after the release counts, so their ends are written here. */
  private Stream<Event> stopJobs(String reason) {
    String why =
        switch (reason) {
          case "idle" -> "It ran past sessions.jobTimeout, and the session was idle.";
          case "updated" ->
              "The agent's process was replaced, as the session's settings had changed.";
          case "switched" ->
              "The agent's process ended, as the next turn is for another agent or model.";
          case "limit" -> "The agent's process ended, as the session waits for a limit.";
          case "worker_lost" -> "Its worker went away.";
          case "drained" -> "Its worker was drained.";
          default -> "The agent's process ended, as the session was " + reason + ".";
        };
    return session.jobs().stream()
        .map(job -> owned(new JobCompleted(job.id(), "stopped", why)).inTurn(job.turn()));
  }

  private Stream<Event> cancelInteractions() {
    return session.interactions().stream()
        .map(
            open ->
                owned(InteractionResolved.of(open.id(), Decision.CANCELLED, BY))
                    .inTurn(runningTurn()));
  }

  private List<Event> cleanUpAfter(Incarnation owner) {
    String worker = owner.id();
    List<Event> steps = new ArrayList<>(cancelInteractions().toList());
    if (session.turn() != null) {
      Failure why =
          new Failure(
              ErrorCode.WORKER_LOST.toString(),
              "Worker %s went away during this turn. It is not run again, as it may be partly done."
                  .formatted(worker));
      session.queue().stream()
          .filter(Prompt::steering)
          .forEach(
              prompt ->
                  steps.add(
                      owned(new TurnCompleted(TurnStatus.LOST, null, why, null))
                          .inTurn(prompt.id())));
      TurnCompleted lost = new TurnCompleted(TurnStatus.LOST, null, why, session.turn().usage());
      boolean continues =
          session.phase() == Session.Phase.OPEN
              && session.continuity().followsUpALoss(session.settings().onLost());
      steps.add(owned(continues ? lost.continuing(null) : lost).inTurn(runningTurn()));
    }
    stopJobs("worker_lost").forEach(steps::add);
    ChannelSteps.afterLossOf(worker, session).forEach(closed -> steps.add(owned(closed)));
    dropInput("Worker " + worker + " went away").forEach(steps::add);
    // A worker's clock may be wrong, and a time that cannot be stored would hold up the release.
    Instant lastHeard =
        fleet
            .lastHeard(owner)
            .filter(time -> time.isAfter(Instant.EPOCH) && !time.isAfter(now))
            .orElse(null);
    steps.add(owned(new SessionReleased("worker_lost", lastHeard)));
    return steps;
  }

  private Stream<Event> dropInput(String cause) {
    return session.settings().turns() || session.queue().isEmpty()
        ? Stream.empty()
        : Stream.of(
            owned(new PromptDropped(queuedIds())), owned(Notice.warning(inputInDoubt(cause))));
  }

  private String inputInDoubt(String cause) {
    int more = session.queue().size() - NAMED_PROMPTS;
    return session.queue().stream()
        .limit(NAMED_PROMPTS)
        .map(prompt -> prompt.id() + " (" + Text.oneLine(prompt.text(), 40) + ")")
        .collect(
            Collectors.joining(
                ", ",
                cause + ", and this input may not have arrived: ",
                more > 0 ? " and " + more + " more." : "."));
  }

  private List<Event> cancelQueued(boolean all) {
    boolean turns = session.settings().turns();
    return session.queue().stream()
        .filter(prompt -> prompt.cancelled() || (all && turns))
        .map(
            prompt ->
                turns
                    ? event(TurnCompleted.interrupted()).inTurn(prompt.id())
                    : event(new PromptDropped(List.of(prompt.id()))))
        .toList();
  }

  private List<Event> stop() {
    Event stopped =
        event(new SessionStopped(requireNonNullElse(session.stopReason(), "requested")));
    return session.queue().isEmpty()
        ? List.of(stopped)
        : List.of(event(new PromptDropped(queuedIds())), stopped);
  }

  private List<PromptId> queuedIds() {
    return session.queue().stream().map(Prompt::id).toList();
  }

  private @Nullable PromptId runningTurn() {
    return session.turn() == null ? null : session.turn().id();
  }

  /** Passes only if the epoch that this decision saw still has its owner. */
  private Event owned(Payload data) {
    return event(data).inEpoch(session.epoch());
  }

  private Event event(Payload data) {
    return Event.of(session.id(), now, data);
  }
}
