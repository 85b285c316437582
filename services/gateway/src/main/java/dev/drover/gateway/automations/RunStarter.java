package dev.drover.gateway.automations;

import static java.util.Objects.requireNonNull;

import dev.drover.gateway.api.Call;
import dev.drover.gateway.automations.DeliveryFilter.Objection;
import dev.drover.gateway.automations.RunRecord.Cancelled;
import dev.drover.gateway.automations.RunRecord.Delivered;
import dev.drover.gateway.automations.RunRecord.Outcome;
import dev.drover.gateway.automations.RunRecord.Planned;
import dev.drover.gateway.automations.RunRecord.Started;
import dev.drover.gateway.control.Budgets;
import dev.drover.model.SessionId;
import dev.drover.model.api.Automation;
import dev.drover.model.api.AutomationRun.Cause;
import dev.drover.model.api.AutomationRun.Status;
import dev.drover.model.api.NewPrompt;
import dev.drover.model.api.Receipt;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Session;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Stores a run's plan, and then carries that out. Every request has an idempotency key that is
 * derived from the run, so repeating a step starts nothing twice.
 */
final class RunStarter {
  /**
   * A session forgets an idempotency key after a day. From then on, any later turn counts as the
   * run's.
   */
  private static final Duration KEYS_LAST = Duration.ofHours(23);

  /** One issue's session is at its end, which is no failure of the automation's. */
  private static final Set<ErrorCode> TAKES_NO_MORE =
      Set.of(ErrorCode.CONFLICT, ErrorCode.SESSION_NOT_FOUND, ErrorCode.SESSION_STOPPED);

  private final Context context;
  private final AutomationTopic topic;
  private final RunAdmission admission;
  private final RunPlanning planning;
  private final RunFinisher finisher;
  private final AutomationWiring.Parts parts;
  private final InstantSource clock;

  RunStarter(
      Context context,
      AutomationTopic topic,
      RunAdmission admission,
      RunPlanning planning,
      RunFinisher finisher,
      AutomationWiring.Parts parts,
      InstantSource clock) {
    this.context = context;
    this.topic = topic;
    this.admission = admission;
    this.planning = planning;
    this.finisher = finisher;
    this.parts = parts;
    this.clock = clock;
  }

  Future<Void> plan(AutomationState seen, Run run) {
    return whileOpen(
        seen,
        run,
        state ->
            run.has(Planned.class) || (state.isPaused() && run.fired().cause() != Cause.MANUAL)
                ? Future.succeededFuture()
                : planning
                    .sessionFor(state, run.source().orElse(null))
                    .compose(earlier -> plan(state, run, earlier)));
  }

  Future<Void> start(AutomationState seen, Run run) {
    return whileOpen(
        seen,
        run,
        state ->
            run.has(Started.class)
                ? Future.succeededFuture()
                : begin(state, run, run.first(Planned.class).orElseThrow()));
  }

  /**
   * A delivery is filtered again. The trigger may have changed while it waited, and only the
   * topic's order tells which labels are new.
   */
  private Future<Void> plan(AutomationState state, Run run, Optional<Run> earlier) {
    boolean isDelivery = run.fired().cause() == Cause.DELIVERY;
    if (isDelivery && state.isClosedSince(run)) {
      return finisher.end(
          state,
          run,
          new Outcome(Status.SKIPPED, "What it is about was closed before its turn came."));
    }
    return eventOf(state.asked(), run, isDelivery ? state.labelsBefore(run) : List.of())
        .compose(
            event ->
                (isDelivery
                        ? planning.filter(state.stored(), event)
                        : Future.succeededFuture(Optional.<Objection>empty()))
                    .map(objection -> objection.filter(any -> any.isFinal() || earlier.isEmpty()))
                    .compose(
                        objection ->
                            objection.isPresent()
                                ? finisher.end(
                                    state,
                                    run,
                                    new Outcome(Status.FILTERED, objection.get().reason()))
                                : planning
                                    .plan(state, run.id(), event, earlier)
                                    .compose(
                                        plan -> admission.admit(state.stored(), plan).map(plan))
                                    .compose(plan -> store(state.stored(), run, plan, earlier))));
  }

  private Future<FiringEvent> eventOf(Automation automation, Run run, List<String> oldLabels) {
    Optional<Delivered> delivered = run.first(Delivered.class);
    Instant firedAt = run.fired().at();
    return context.executeBlocking(
        () ->
            delivered
                .map(body -> FiringEvent.delivered(automation, body.json(), body.eventName()))
                .orElseGet(() -> FiringEvent.at(automation, firedAt))
                .after(oldLabels),
        false);
  }

  private Future<Void> store(
      StoredAutomation automation, Run run, Plan plan, Optional<Run> earlier) {
    SessionId own = plan.batch() != null ? null : admission.taskOf(automation, run.id());
    Future<Planned> planned =
        earlier.isEmpty()
            ? Future.succeededFuture(new Planned(plan, own, null, 0, clock.instant()))
            : parts
                .lookup()
                .get(earlier.get().session().orElseThrow())
                .map(
                    task ->
                        new Planned(
                            plan,
                            task.id(),
                            earlier.get().id(),
                            task.span().lastSeq(),
                            clock.instant()));
    return planned.compose(record -> topic.write(automation, run.id(), record));
  }

  private Future<Void> begin(AutomationState state, Run run, Planned planned) {
    Plan plan = planned.plan();
    Call call = admission.callFor(state.stored(), run.id(), "start");
    Future<Started> started;
    if (plan.batch() != null) {
      started = parts.batches().create(plan.batch(), call).map(batch -> new Started(batch.id(), 0));
    } else if (plan.comment() != null) {
      started = prompt(planned, plan.comment(), call);
    } else {
      started =
          parts
              .tasks()
              .createForAutomation(plan.newTask(), plan.staysOpen(), call)
              .map(task -> new Started(null, 0))
              // The task exists, and is too old or too far gone for its creation to be repeated.
              .recover(
                  failure ->
                      ErrorCode.KEY_REUSED.matches(failure)
                          ? Future.succeededFuture(new Started(null, 0))
                          : Future.failedFuture(failure));
    }
    return started.compose(
        record -> topic.write(state.stored(), run.id(), record),
        failure ->
            plan.comment() != null && TAKES_NO_MORE.stream().anyMatch(code -> code.matches(failure))
                ? finisher.end(state, run, new Outcome(Status.SKIPPED, failure.getMessage()))
                : Future.failedFuture(failure));
  }

  private Future<Started> prompt(Planned planned, String text, Call call) {
    SessionId id = requireNonNull(planned.session());
    boolean isKeyForgotten = clock.instant().isAfter(planned.at().plus(KEYS_LAST));
    return parts
        .lookup()
        .latest(id)
        .compose(
            task -> {
              Session.Result result = task.result();
              boolean hasGoneOn =
                  task.hasWork() || (result != null && result.seq() > planned.after());
              if (isKeyForgotten && hasGoneOn) {
                return Future.succeededFuture(planned.after());
              }
              // Unlike a team's budget, the task's own does not come back.
              boolean isSpent = Budgets.breach(task, parts.prices(), clock.instant()).isPresent();
              return parts
                  .commands()
                  .prompt(id, NewPrompt.of(text), call)
                  .map(Receipt::seq)
                  .recover(
                      failure ->
                          Future.failedFuture(
                              isSpent && ErrorCode.BUDGET_EXCEEDED.matches(failure)
                                  ? ErrorCode.CONFLICT.exception(
                                      String.valueOf(failure.getMessage()))
                                  : failure));
            })
        .map(seq -> new Started(null, seq));
  }

  /** It asks the end of the topic, as another gateway may have taken the run further. */
  private Future<Void> whileOpen(
      AutomationState seen, Run run, Function<AutomationState, Future<Void>> step) {
    return topic
        .catchUp()
        .compose(
            table ->
                table
                    .latest(seen)
                    .filter(state -> run.isOpen() && !run.has(Cancelled.class))
                    .map(step)
                    .orElseGet(Future::succeededFuture));
  }
}
