package dev.drover.gateway.pullrequests;

import dev.drover.gateway.loop.Faults;
import dev.drover.gateway.sessions.SessionLookup;
import dev.drover.model.SessionId;
import io.vertx.core.Future;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Predicate;

/** Erases the records of sessions that are gone. Each is looked for once an hour. */
final class PullRequestUpkeep {
  static final Duration PERIOD = Duration.ofHours(1);
  private static final int EACH_TICK = 100;

  private final PullRequestTopic topic;
  private final SessionLookup sessions;
  private final Predicate<SessionId> isOurs;
  private final InstantSource clock;
  private final Faults faults;
  private final Queue<SessionId> unchecked = new ArrayDeque<>();
  private Instant due;
  private Future<?> running = Future.succeededFuture();

  PullRequestUpkeep(
      PullRequestTopic topic,
      SessionLookup sessions,
      Predicate<SessionId> isOurs,
      InstantSource clock,
      Faults faults) {
    this.topic = topic;
    this.sessions = sessions;
    this.isOurs = isOurs;
    this.clock = clock;
    this.faults = faults;
    // Soon, or a gateway that never runs for an hour would erase nothing.
    this.due = clock.instant().plus(Duration.ofMinutes(1));
  }

  void tick() {
    if (isBusy()) {
      return;
    }
    if (unchecked.isEmpty() && !clock.instant().isBefore(due)) {
      due = clock.instant().plus(PERIOD);
      topic.table().sessions().stream().filter(isOurs).forEach(unchecked::add);
    }
    List<Future<Void>> checks = new ArrayList<>();
    while (checks.size() < EACH_TICK && !unchecked.isEmpty()) {
      SessionId id = unchecked.remove();
      checks.add(
          sessions
              .find(id, any -> true)
              .compose(
                  found -> found.isPresent() ? Future.<Void>succeededFuture() : topic.erase(id))
              .onFailure(failure -> faults.retrying(PullRequestUpkeep.class, id, failure)));
    }
    running = Future.join(checks);
  }

  boolean isBusy() {
    return !running.isComplete();
  }
}
