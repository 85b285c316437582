package dev.drover.gateway.control;

import dev.drover.model.Durations;
import dev.drover.model.Text;
import dev.drover.model.event.Assignment;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Event;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.ControlRequested;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Settings;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.session.Retry;
import dev.drover.model.session.Session;
import dev.drover.model.usage.Prices;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The controller's steps on behalf of whoever is not watching: it cuts a turn that is parked or
 * over a limit, answers what has a fixed answer or is overdue, and stops a task that is done. Pure.
 */
final class UnattendedSteps {
  private final Session session;
  private final Prices prices;
  private final Instant now;

  UnattendedSteps(Session session, Prices prices, Instant now) {
    this.session = session;
    this.prices = prices;
    this.now = now;
  }

  List<Event> steps() {
    Session.Turn turn = session.turn();
    Optional<ControlRequested> cut =
        turn == null || turn.interrupted() ? Optional.empty() : reasonToCut(turn);
    if (cut.isPresent()) {
      return List.of(inTurn(cut.get()));
    }
    if (session.result() != null && session.isSettled() && !session.staysOpen()) {
      return List.of(
          inTurn(
              new ControlRequested(ControlRequested.Action.STOP, Decider.BY, "The task is done.")));
    }
    if (session.phase() != Session.Phase.OPEN) {
      return List.of();
    }
    List<Event> answers =
        session.interactions().stream()
            .flatMap(open -> answerTo(open).stream())
            .map(this::inTurn)
            .toList();
    return answers.isEmpty() && turn == null ? unaffordable() : answers;
  }

  private Optional<ControlRequested> reasonToCut(Session.Turn turn) {
    Assignment task = session.settings().task();
    if (session.phase() == Session.Phase.PARKED && !session.interactions().isEmpty()) {
      return Optional.of(
          interrupt(
              Decider.BY,
              new Failure(
                  Failure.PARKED,
                  "The session was parked when its agent asked: "
                      + Text.oneLine(session.interactions().get(0).title(), 200))));
    }
    if (task != null
        && turn.startedAt() != null
        && !now.isBefore(turn.startedAt().plus(task.timeout()).minusMillis(ranBefore()))) {
      return Optional.of(
          interrupt(
              "deadline",
              new Failure(
                  Failure.TIMEOUT,
                  "The task ran past its timeout of " + Durations.format(task.timeout()) + ".")));
    }
    return Budgets.breach(session, prices, now).map(why -> interrupt("budget", why));
  }

  /**
   * In the earlier attempts, and the turns that a limit has ended. The waits between them do not
   * count.
   */
  private long ranBefore() {
    if (session.verification() != null) {
      return session.verification().ranMillis();
    }
    Retry retry = session.retry();
    return retry == null || retry.stage() == Retry.Stage.OVER ? 0 : retry.tally().ranMillis();
  }

  /**
   * {@code allow} can allow a tool, but it has no answer to a question or to what is for a person
   * only.
   */
  private Optional<InteractionResolved> answerTo(InteractionRequested open) {
    String approvals = session.settings().approvals();
    if (approvals.equals(Settings.DENY)) {
      return Optional.of(InteractionResolved.of(open.id(), Decision.DENY, "policy:deny"));
    }
    if (approvals.equals(Settings.ALLOW)
        && open.kind() == InteractionRequested.Kind.PERMISSION
        && !open.personOnly()) {
      return Optional.of(InteractionResolved.of(open.id(), Decision.ALLOW, "policy:allow"));
    }
    if (approvals.equals(Settings.ASK) && open.granted()) {
      return Optional.of(InteractionResolved.of(open.id(), Decision.ALLOW, "grant"));
    }
    return Optional.ofNullable(open.expiresAt())
        .filter(deadline -> !now.isBefore(deadline))
        .map(
            passed ->
                new InteractionResolved(
                    open.id(),
                    Decision.DENY,
                    null,
                    Map.of(),
                    "Nobody answered in time.",
                    "deadline"));
  }

  private List<Event> unaffordable() {

    return Budgets.breach(session, prices, now).stream()
        .flatMap(
            why ->
                session.queue().stream()
                    .map(
                        prompt ->
                            Event.of(
                                    session.id(),
                                    now,
                                    new TurnCompleted(TurnStatus.INTERRUPTED, null, why, null))
                                .inTurn(prompt.id())))
        .toList();
  }

  private static ControlRequested interrupt(String by, Failure cause) {
    return new ControlRequested(ControlRequested.Action.INTERRUPT, by, null, cause);
  }

  private Event inTurn(Payload data) {
    return Event.of(session.id(), now, data)
        .inTurn(session.turn() == null ? null : session.turn().id());
  }
}
