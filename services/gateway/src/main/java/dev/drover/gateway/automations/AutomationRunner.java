package dev.drover.gateway.automations;

import dev.drover.gateway.api.Problem;
import dev.drover.gateway.automations.RunRecord.Answered;
import dev.drover.gateway.automations.RunRecord.Cancelled;
import dev.drover.gateway.automations.RunRecord.Outcome;
import dev.drover.gateway.automations.RunRecord.Paused;
import dev.drover.gateway.automations.RunRecord.Started;
import dev.drover.gateway.automations.RunRecord.Waiting;
import dev.drover.gateway.forge.ForgeException;
import dev.drover.gateway.loop.Faults;
import dev.drover.gateway.loop.Futures;
import dev.drover.model.Text;
import dev.drover.model.api.AutomationRun.Status;
import dev.drover.model.internal.ErrorCode;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Takes each run of the automations that this gateway controls to its next step, whenever something
 * changes and on a timer besides. Two runners at once are harmless.
 */
final class AutomationRunner {
  static final Duration FIRST_PAUSE = Duration.ofSeconds(3);
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(1);

  /** A push may fail only for a moment, so it is tried this often. */
  private static final int GIT_ATTEMPTS = 5;

  /** What this gateway remembers of an open run. A new controller starts without it. */
  private static final class OpenRun {
    boolean isBusy;
    boolean isVetted;
    int obstacles;
    Instant notBefore = Instant.MIN;
  }

  private final Context context;
  private final AutomationTopic topic;

  private final RunRepositories repositories;
  private final RunStarter starter;
  private final RunFinisher finisher;
  private final Predicate<AutomationState> isOurs;
  private final InstantSource clock;
  private final Faults faults;
  private final Map<Run, OpenRun> work = new HashMap<>();
  private final Map<String, Set<Run>> planning = new HashMap<>();
  private boolean willLook;

  AutomationRunner(
      Context context,
      AutomationTopic topic,
      RunRepositories repositories,
      RunStarter starter,
      RunFinisher finisher,
      Predicate<AutomationState> isOurs,
      InstantSource clock,
      Faults faults) {
    this.context = context;
    this.topic = topic;

    this.repositories = repositories;
    this.starter = starter;
    this.finisher = finisher;
    this.isOurs = isOurs;
    this.clock = clock;
    this.faults = faults;
  }

  void tick() {
    Set<Run> open = new HashSet<>();
    ours().forEach(state -> open.addAll(state.runs().open()));
    work.entrySet().removeIf(each -> !each.getValue().isBusy && !open.contains(each.getKey()));
    lookSoon();
  }

  /** Many changes at once cost one look. */
  void lookSoon() {
    if (!willLook) {
      willLook = true;
      context.runOnContext(
          soon -> {
            willLook = false;
            ours()
                .forEach(state -> faults.isolate(AutomationRunner.class, null, () -> look(state)));
          });
    }
  }

  boolean isBusy() {
    return willLook || work.values().stream().anyMatch(own -> own.isBusy);
  }

  boolean hasWork() {
    return ours()
        .anyMatch(
            state -> !(state.isPaused() ? state.runs().planned() : state.runs().open()).isEmpty());
  }

  private Stream<AutomationState> ours() {
    return topic.table().all().stream().filter(isOurs);
  }

  private void look(AutomationState state) {
    state
        .pausedBy()
        .filter(run -> !run.has(Paused.class))
        .ifPresent(run -> begin(state, run, () -> finisher.announcePause(state, run)));
    for (Run run : List.copyOf(state.runs().cancelled())) {
      begin(state, run, () -> finisher.cancel(state, run));
    }
    for (Run run : List.copyOf(state.runs().planned())) {
      if (run.has(Answered.class)) {
        if (finisher.mayDeliver(run)) {
          attempt(
              state, run, () -> finisher.deliver(state, run, failure -> willPass(run, failure)));
        }
      } else if (!run.has(Started.class)) {
        attempt(state, run, () -> starter.start(state, run));
      } else if (finisher.mayBeDone(run)) {
        attempt(state, run, () -> finisher.collect(state, run));
      }
    }
    Set<Run> ownPlanning = planning.getOrDefault(state.stored().stamp(), Set.of());
    for (RunQueue.Step step : RunQueue.due(state, this::isVetted, ownPlanning, finisher::isBusy)) {
      attempt(state, step.run(), () -> carryOut(state, step));
    }
  }

  private Future<?> carryOut(AutomationState state, RunQueue.Step step) {
    Run run = step.run();
    return switch (step.action()) {
      case VET -> vet(state, run);
      case SKIP ->
          finisher.end(
              state, run, new Outcome(Status.SKIPPED, "An earlier run was still at work."));
      case PLAN -> plan(state, run);
    };
  }

  private Future<?> vet(AutomationState state, Run run) {
    return repositories
        .objectionToActor(state.stored(), run.source().orElseThrow())
        .recover(failure -> Future.failedFuture(asObstacle(failure, state)))
        .compose(
            objection -> {
              workOn(run).isVetted = objection.isEmpty();
              return objection
                  .map(why -> finisher.end(state, run, new Outcome(Status.FILTERED, why)))
                  .orElseGet(Future::succeededFuture);
            });
  }

  /**
   * If the forge refuses the credential for the automation's one repository, as when its token has
   * expired, deliveries wait for a new one. Among several, one repository must not hold up the
   * rest.
   */
  private Throwable asObstacle(Throwable failure, AutomationState state) {
    return ErrorCode.FORGE_REFUSED.matches(failure)
            && repositories.takesOneRepository(state.asked())
        ? ForgeException.unavailable(String.valueOf(failure.getMessage()), null)
        : failure;
  }

  private Future<?> plan(AutomationState state, Run run) {
    String stamp = state.stored().stamp();
    planning.computeIfAbsent(stamp, first -> new HashSet<>()).add(run);
    return Futures.attempt(() -> starter.plan(state, run))
        .andThen(
            done ->
                planning.computeIfPresent(
                    stamp, (same, all) -> all.remove(run) && all.isEmpty() ? null : all));
  }

  /** A failure that will pass holds the run up, and any other ends it. */
  private void attempt(AutomationState state, Run run, Supplier<Future<?>> step) {
    if (run.has(Cancelled.class) || clock.instant().isBefore(workOn(run).notBefore)) {
      return;
    }
    begin(
        state,
        run,
        () ->
            Futures.attempt(() -> step.get().mapEmpty())
                .compose(
                    done -> clearObstacle(state, run),
                    failure -> {
                      String why = Problem.of(failure).detail();
                      return willPass(run, failure)
                          ? holdUp(state, run, why)
                          : finisher.end(state, run, new Outcome(Status.FAILED, why));
                    }));
  }

  private void begin(AutomationState state, Run run, Supplier<Future<?>> step) {
    OpenRun own = workOn(run);
    if (own.isBusy) {
      return;
    }
    own.isBusy = true;
    long changes = state.runs().changes();
    boolean wasVetted = own.isVetted;
    Futures.attempt(() -> step.get().mapEmpty())
        .onComplete(
            done -> {
              own.isBusy = false;
              if (done.failed()) {
                faults.retrying(AutomationRunner.class, null, done.cause());
              } else if (state.runs().changes() != changes || own.isVetted != wasVetted) {
                // Otherwise only the timer tries again, so that nothing can spin.
                lookSoon();
              }
            });
  }

  private boolean willPass(Run run, Throwable failure) {
    return Problem.willPass(failure)
        || (ErrorCode.GIT_FAILED.matches(failure)
            && run.has(Answered.class)
            && workOn(run).obstacles < GIT_ATTEMPTS - 1);
  }

  private Future<Void> holdUp(AutomationState state, Run run, String why) {
    OpenRun own = workOn(run);
    Duration doubled = FIRST_PAUSE.multipliedBy(1L << Math.min(own.obstacles++, 10));
    own.notBefore = clock.instant().plus(Collections.min(List.of(doubled, LONGEST_PAUSE)));
    Waiting waiting = new Waiting(Text.abbreviate(why, Outcome.REASON_CHARS));
    return run.first(Waiting.class).equals(Optional.of(waiting))
        ? Future.succeededFuture()
        : topic.write(state.stored(), run.id(), waiting);
  }

  private Future<Void> clearObstacle(AutomationState state, Run run) {
    workOn(run).obstacles = 0;
    return run.isOpen() && run.has(Waiting.class)
        ? topic.erase(
            List.of(
                AutomationTable.keyOf(state.stored().stamp(), run.id(), AutomationTopic.WAITING)))
        : Future.succeededFuture();
  }

  private boolean isVetted(Run run) {
    OpenRun own = work.get(run);
    return own != null && own.isVetted;
  }

  private OpenRun workOn(Run run) {
    return work.computeIfAbsent(run, first -> new OpenRun());
  }
}
