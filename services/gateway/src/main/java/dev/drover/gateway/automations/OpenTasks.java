package dev.drover.gateway.automations;

import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.loop.Faults;
import dev.drover.gateway.pullrequests.PullRequestPublisher;
import dev.drover.model.SessionId;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload.ControlRequested;
import dev.drover.model.session.Session;
import io.vertx.core.Future;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Stops each task that has stayed open, once no comment and no pull request can come back to it.
 */
final class OpenTasks {
  static final Duration PATIENCE = Duration.ofDays(14);

  private final AutomationTopic topic;
  private final SessionLog sessions;
  private final PullRequestPublisher pullRequests;
  private final Predicate<SessionId> isOwned;
  private final InstantSource clock;
  private final Faults faults;
  private boolean stopping;

  OpenTasks(
      AutomationTopic topic,
      SessionLog sessions,
      PullRequestPublisher pullRequests,
      Predicate<SessionId> isOwned,
      InstantSource clock,
      Faults faults) {
    this.topic = topic;
    this.sessions = sessions;
    this.pullRequests = pullRequests;
    this.isOwned = isOwned;
    this.clock = clock;
    this.faults = faults;
  }

  /** It looks again at the end of each topic, as another gateway may just have found a use. */
  void tick() {
    if (!stopping && !unwanted().isEmpty()) {
      stopping = true;
      topic
          .catchUp()
          .compose(current -> pullRequests.catchUp())
          .compose(current -> sessions.catchUp())
          .compose(current -> Future.join(unwanted().stream().map(this::stop).toList()))
          .onFailure(failure -> faults.retrying(OpenTasks.class, null, failure))
          .onComplete(done -> stopping = false);
    }
  }

  boolean isBusy() {
    return stopping;
  }

  private List<Session> unwanted() {
    List<Session> idle =
        sessions.active().values().stream()
            .filter(task -> task.staysOpen() && task.settings().batch() == null && task.isDone())
            .filter(task -> task.phase() == Session.Phase.OPEN && isOwned.test(task.id()))
            .filter(task -> !pullRequests.isFollowed(task.id()))
            .toList();
    List<AutomationState> all = idle.isEmpty() ? List.of() : topic.table().all();
    return idle.stream()
        .filter(task -> all.stream().noneMatch(state -> wants(state, task)))
        .toList();
  }

  private boolean wants(AutomationState state, Session task) {
    Run run = state.runs().latestOf(task.id()).orElse(null);
    if (run == null || run.isOpen()) {
      return run != null || state.runs().isUnreadable();
    }
    return clock.instant().isBefore(task.span().updatedAt().plus(PATIENCE))
        && run.thread()
            .flatMap(state::latestIn)
            .flatMap(Run::session)
            .equals(Optional.of(task.id()));
  }

  private Future<?> stop(Session task) {
    return sessions.append(
        Event.of(
            task.id(),
            clock.instant(),
            new ControlRequested(ControlRequested.Action.STOP, "controller", "The task is done.")));
  }
}
