package dev.drover.gateway.automations;

import dev.drover.gateway.automations.RunRecord.Fired;
import dev.drover.gateway.automations.RunRecord.Outcome;
import dev.drover.gateway.loop.Faults;
import dev.drover.model.api.AutomationRun.Cause;
import dev.drover.model.api.AutomationRun.Status;
import dev.drover.model.api.Schedule;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Stores the firings of the schedules that this gateway controls. A run's id is derived from its
 * instant, so two gateways at once store the same run.
 */
final class Scheduler {
  static final int MISSED_ONE_BY_ONE = 100;

  /** How far a schedule has been worked off. */
  private record Position(String stamp, Schedule schedule, Instant after) {}

  /** The firings that are due, and the one after them. */
  private record Due(List<Instant> firings, Instant next) {}

  private final Context context;
  private final AutomationTopic topic;
  private final Predicate<AutomationState> isOurs;
  private final InstantSource clock;
  private final Faults faults;
  private final Map<Position, Instant> nextFirings = new HashMap<>();
  private final Set<String> busy = new HashSet<>();

  Scheduler(
      Context context,
      AutomationTopic topic,
      Predicate<AutomationState> isOurs,
      InstantSource clock,
      Faults faults) {
    this.context = context;
    this.topic = topic;
    this.isOurs = isOurs;
    this.clock = clock;
    this.faults = faults;
  }

  void tick() {
    Set<Position> current = new HashSet<>();
    for (AutomationState state : topic.table().all()) {
      positionOf(state)
          .ifPresent(
              position -> {
                current.add(position);
                if (isDue(position, clock.instant()) && busy.add(position.stamp())) {
                  fire(state)
                      .onFailure(failure -> faults.retrying(Scheduler.class, null, failure))
                      .onComplete(done -> busy.remove(position.stamp()));
                }
              });
    }
    nextFirings.keySet().retainAll(current);
  }

  boolean isBusy() {
    return !busy.isEmpty();
  }

  boolean hasWorkBefore(Instant time) {
    return topic.table().all().stream()
        .flatMap(state -> positionOf(state).stream())
        .anyMatch(position -> isDue(position, time));
  }

  private boolean isDue(Position position, Instant time) {
    return !nextFirings.getOrDefault(position, Instant.MIN).isAfter(time);
  }

  /** It asks the end of the topic, or a gateway that lags would record as missed what has run. */
  private Future<Void> fire(AutomationState seen) {
    return topic
        .catchUp()
        .compose(
            table -> {
              AutomationState state = table.latest(seen).orElse(null);
              Position position = state == null ? null : positionOf(state).orElse(null);
              if (state == null || position == null) {
                return Future.succeededFuture();
              }
              Instant now = clock.instant();
              return context
                  .executeBlocking(() -> dueAt(position, now), false)
                  .compose(
                      due -> {
                        if (due.firings().isEmpty()) {
                          nextFirings.put(position, due.next());
                          return Future.succeededFuture();
                        }
                        return topic.write(state.stored(), recordsOf(due.firings(), state));
                      });
            });
  }

  private Optional<Position> positionOf(AutomationState state) {
    return Optional.ofNullable(state.asked().schedule())
        .filter(any -> !state.isPaused() && isOurs.test(state))
        .map(
            schedule ->
                new Position(
                    state.stored().stamp(),
                    schedule,
                    Collections.max(
                        List.of(state.stored().since(), state.runs().lastScheduled()))));
  }

  /** With one more than is recorded, which tells whether any are left out. */
  private static Due dueAt(Position position, Instant now) {
    CronSchedule schedule = new CronSchedule(position.schedule());
    return new Due(
        schedule.lastBetween(position.after(), now, MISSED_ONE_BY_ONE + 2),
        schedule.next(position.after()));
  }

  private static Map<String, Fired> recordsOf(List<Instant> firings, AutomationState state) {
    Map<String, Fired> records = new LinkedHashMap<>();
    int first = Math.max(0, firings.size() - MISSED_ONE_BY_ONE - 1);
    for (int i = first; i < firings.size(); i++) {
      Outcome refusal = null;
      if (i < firings.size() - 1) {
        refusal =
            new Outcome(
                Status.MISSED,
                "No gateway ran at that time."
                    + (i == first && first > 0 ? " Earlier firings were missed too." : ""));
      } else if (state.isFull()) {
        refusal = new Outcome(Status.SKIPPED, "Too many runs were waiting.");
      }
      Instant at = firings.get(i);
      records.put(
          state.stored().runId("schedule", at.toString()),
          new Fired(Cause.SCHEDULE, at, null, null, null, refusal));
    }
    return records;
  }
}
