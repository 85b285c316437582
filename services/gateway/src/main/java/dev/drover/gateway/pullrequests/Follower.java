package dev.drover.gateway.pullrequests;

import static java.util.Objects.requireNonNull;

import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.forge.ForgeException;
import dev.drover.gateway.loop.Faults;
import dev.drover.gateway.loop.Futures;
import dev.drover.gateway.sessions.SessionLookup;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.session.Session;
import io.vertx.core.Future;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Says when each followed pull request is looked at, for the sessions that this gateway controls,
 * and stores what comes of it. Two followers at once are harmless.
 */
final class Follower {
  /** The longest pause between two polls, in intervals. */
  static final int SLOWEST = 10;

  /** A hastened poll waits this long, so that one serves a burst of deliveries. */
  static final Duration HASTE = Duration.ofSeconds(2);

  static final int MAX_REFUSALS = 5;

  private static final double BACK_OFF = 1.5;
  private static final int MAX_AT_ONCE = 32;
  private static final int ERROR_CHARS = 500;

  /** What this gateway remembers of one pull request between polls. */
  private static final class Watch {
    final WriteAccess access = new WriteAccess();
    Instant due = Instant.MIN;
    Instant notBefore = Instant.MIN;
    int quietPolls;
    boolean isLooking;

    Instant next() {
      return Collections.max(List.of(due, notBefore));
    }

    void lookBy(Instant time) {
      due = Collections.min(List.of(due, time));
      quietPolls = 0;
    }
  }

  private final PullRequestTopic topic;
  private final SessionLookup sessions;
  private final FollowActions actions;
  private final Predicate<SessionId> isOurs;
  private final Predicate<Caller> isRemoved;
  private final Duration interval;
  private final InstantSource clock;
  private final Faults faults;
  private final Map<TrackedPullRequest.Id, Watch> watches = new HashMap<>();
  private int looking;

  Follower(
      PullRequestTopic topic,
      SessionLookup sessions,
      FollowActions actions,
      Predicate<SessionId> isOurs,
      Predicate<Caller> isRemoved,
      Duration interval,
      InstantSource clock,
      Faults faults) {
    this.topic = topic;
    this.sessions = sessions;
    this.actions = actions;
    this.isOurs = isOurs;
    this.isRemoved = isRemoved;
    this.interval = interval;
    this.clock = clock;
    this.faults = faults;
  }

  void tick() {
    Set<TrackedPullRequest.Id> ours =
        ours().map(TrackedPullRequest::id).collect(Collectors.toSet());
    watches
        .entrySet()
        .removeIf(each -> !each.getValue().isLooking && !ours.contains(each.getKey()));
    ours.forEach(id -> watches.computeIfAbsent(id, any -> new Watch()));
    Instant now = clock.instant();
    watches.entrySet().stream()
        .filter(each -> !each.getValue().isLooking && !now.isBefore(each.getValue().next()))
        .sorted(Comparator.comparing(each -> each.getValue().next()))
        .limit(Math.max(0, MAX_AT_ONCE - looking))
        .toList()
        .forEach(each -> look(each.getKey(), each.getValue()));
  }

  /** The end of the session or of its turn may make a step due. */
  void onChange(Session session) {
    if (session.hasBegunToStop() || session.isSettled()) {
      topic.table().followedBy(session.id()).ifPresent(tracked -> lookBy(tracked, clock.instant()));
    }
  }

  void hasten(String repository) {
    ours()
        .filter(tracked -> tracked.repository().equals(repository))
        .forEach(tracked -> lookBy(tracked, clock.instant().plus(HASTE)));
  }

  boolean isBusy() {
    return looking > 0;
  }

  boolean hasWorkBefore(Instant time) {
    return isBusy()
        || ours()
            .map(tracked -> watches.get(tracked.id()))
            .anyMatch(watch -> watch == null || watch.next().isBefore(time));
  }

  private Stream<TrackedPullRequest> ours() {
    return topic.table().followed().stream().filter(tracked -> isOurs.test(tracked.session()));
  }

  private void lookBy(TrackedPullRequest tracked, Instant time) {
    Optional.ofNullable(watches.get(tracked.id())).ifPresent(watch -> watch.lookBy(time));
  }

  private void look(TrackedPullRequest.Id id, Watch watch) {
    looking++;
    watch.isLooking = true;
    watch.due = Instant.MAX;
    Futures.attempt(() -> stepsFrom(id, watch))
        .onFailure(failure -> faults.retrying(Follower.class, id.session(), failure))
        .onComplete(
            done -> {
              looking--;
              watch.isLooking = false;
              double intervals = Math.min(SLOWEST, Math.pow(BACK_OFF, watch.quietPolls));
              Instant next = clock.instant().plusMillis((long) (interval.toMillis() * intervals));
              watch.due = Collections.min(List.of(watch.due, next));
              watch.quietPolls++;
            });
  }

  /**
   * Goes on for as long as each step makes the next one due. It decides on the ends of both logs.
   */
  private Future<Void> stepsFrom(TrackedPullRequest.Id id, Watch watch) {
    return topic
        .catchUp()
        .compose(
            read -> {
              TrackedPullRequest tracked =
                  topic.table().find(id).filter(found -> found.active().isPresent()).orElse(null);
              return tracked == null
                  ? Future.succeededFuture()
                  : sessions
                      .find(id.session(), any -> false)
                      .compose(session -> step(tracked, session.orElse(null), watch))
                      .transform(
                          next -> {
                            if (next.failed()) {
                              return noteFailure(tracked, next.cause(), watch);
                            }
                            return next.result().equals(tracked)
                                ? Future.succeededFuture()
                                : store(tracked, next.result(), watch);
                          });
            });
  }

  private Future<TrackedPullRequest> step(
      TrackedPullRequest tracked, @Nullable Session session, Watch watch) {
    FollowSteps steps = new FollowSteps(tracked, interval, clock.instant());
    return steps
        .reasonToEnd(session, isRemoved)
        .map(
            reason ->
                Future.succeededFuture(tracked.with(tracked.active().orElseThrow().ended(reason))))
        .orElseGet(() -> actions.step(tracked, requireNonNull(session), steps, watch.access));
  }

  private Future<Void> store(TrackedPullRequest before, TrackedPullRequest after, Watch watch) {
    watch.quietPolls = 0;
    boolean hasMoved =
        before.state() != after.state()
            || !before.active().map(Following::round).equals(after.active().map(Following::round));
    return topic
        .replace(before, after)
        .compose(won -> won && hasMoved ? stepsFrom(before.id(), watch) : Future.succeededFuture());
  }

  /** Tells people what is in the way. Only the timer tries again, so nothing can spin. */
  private Future<Void> noteFailure(TrackedPullRequest tracked, Throwable failure, Watch watch) {
    if (!(failure instanceof DroverException known)) {
      return Future.failedFuture(failure);
    }
    if (known instanceof ForgeException away) {
      away.retryAt().ifPresent(time -> watch.notBefore = time);
    }
    String why = Text.abbreviate(String.valueOf(known.getMessage()), ERROR_CHARS);
    Following next = tracked.active().orElseThrow().waitingFor("Drover will try again. " + why);
    Round round = next.round();
    if (round != null && !Problem.willPass(known)) {
      next =
          round.refusals() + 1 < MAX_REFUSALS
              ? next.with(round.refused())
              : next.ended("A round could not go on. " + why);
    }
    return tracked.with(next).equals(tracked)
        ? Future.succeededFuture()
        : topic.replace(tracked, tracked.with(next)).mapEmpty();
  }
}
