package dev.drover.gateway.control;

import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.ledger.TeamBudgets;
import dev.drover.gateway.policy.TeamRequirements;
import dev.drover.model.event.Event;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.ControlRequested;
import dev.drover.model.event.Payload.SessionParked;
import dev.drover.model.event.Payload.SessionUpdated;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Settings;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.internal.AgentFeature;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Roster;
import dev.drover.model.session.Session;
import dev.drover.platform.members.Fleet;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.settings.SessionOwner;
import dev.drover.platform.settings.StoredSettings;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The controller's steps that hold a session to its teams' requirements and budgets. Admission has
 * checked each request, but a team can change later, a budget runs out during a turn, and an agent
 * can change its own mode. Pure.
 */
final class TeamSteps {
  private final Session session;
  private final Fleet fleet;
  private final StoredSettings stored;
  private final Instant now;
  private final SessionOwner owner;
  private final TeamRequirements required;
  private final TeamBudgets budgets;

  TeamSteps(Session session, Fleet fleet, ClusterRules rules, Instant now) {
    this.session = session;
    this.fleet = fleet;
    this.now = now;
    stored = rules.stored();
    owner = SessionOwner.of(session);
    required = new TeamRequirements(stored.teams(), owner);
    budgets = rules.budgetsAt(now);
  }

  List<Event> steps() {
    if (budgets.teams().all().isEmpty()) {
      return List.of();
    }
    if (!session.settings().turns()) {
      return session.phase() == Session.Phase.OPEN
          ? objectionTo(session.settings())
              .map(why -> event(new SessionParked(why.message(), Decider.BY, null)))
              .stream()
              .toList()
          : List.of();
    }
    List<Event> enforcement = enforcePolicy();
    if (!enforcement.isEmpty()) {
      return enforcement;
    }
    if (session.turn() != null) {
      return objectionTo(session.settings().runOn(session.guest())).stream()
          .flatMap(this::interrupt)
          .toList();
    }
    // The prompts of a session that waits may be affordable by the time that it goes on.
    return session.phase() != Session.Phase.OPEN
            || session.isHeldByLimit()
            || session.queue().isEmpty()
        ? List.of()
        : objectionTo(session.nextSettings())
            .map(
                why ->
                    event(new TurnCompleted(TurnStatus.INTERRUPTED, null, why, null))
                        .inTurn(session.queue().get(0).id()))
            .stream()
            .toList();
  }

  /** Puts a required policy in force, and replaces a process that might not ask. */
  private List<Event> enforcePolicy() {
    Settings settings = session.settings();
    WorkerReport.AgentOffer agent = offerOf(session.workingAgent());
    Optional<Failure> why =
        required.objection(
            "and the agent was in a mode in which it may act unasked. It is started again in one that asks.");
    if (why.isEmpty() || agent == null || !agent.has(AgentFeature.APPROVALS)) {
      return List.of();
    }
    Roster roster = requireNonNullElse(session.roster(), Roster.NONE);
    boolean skipsQuestions =
        TeamRequirements.skipsQuestions(settings.mode())
            || roster.choices().stream()
                .anyMatch(own -> TeamRequirements.skipsQuestions(own.changed().mode()));
    if (settings.isEnforced() && !skipsQuestions) {
      return List.of();
    }
    // An update also takes away the mode that the agent chose.
    Event updated =
        event(new SessionUpdated(required.enforcing(settings), session.revision() + 1, Decider.BY));
    return skipsQuestions || roster.actsUnasked()
        ? Stream.concat(
                interrupt(why.get()),
                Stream.of(
                    event(new ControlRequested(ControlRequested.Action.RESTART, Decider.BY, null)),
                    updated))
            .toList()
        : List.of(updated);
  }

  /** A missing policy is no objection, as {@link #enforcePolicy} supplies it before any turn. */
  private Optional<Failure> objectionTo(Settings settings) {
    WorkerReport.AgentOffer agent = offerOf(settings.agent());
    return required
        .objectionTo(required.enforcing(settings), agent)
        .or(() -> budgets.objectionTo(owner, settings, agent));
  }

  private Stream<Event> interrupt(Failure why) {
    String by = why.code().equals(ErrorCode.REQUIREMENT_UNMET.toString()) ? Decider.BY : "budget";
    return Stream.ofNullable(session.turn())
        .filter(turn -> !turn.interrupted())
        .map(
            turn ->
                event(new ControlRequested(ControlRequested.Action.INTERRUPT, by, null, why))
                    .inTurn(turn.id()));
  }

  private WorkerReport.@Nullable AgentOffer offerOf(String agent) {
    return SessionOffers.ofOwnWorker(session, agent, fleet, stored).orElse(null);
  }

  private Event event(Payload data) {
    return Event.of(session.id(), now, data);
  }
}
