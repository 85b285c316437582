package dev.drover.gateway.pullrequests;

import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.api.Caller;
import dev.drover.gateway.forge.CheckRun;
import dev.drover.gateway.forge.Comment;
import dev.drover.gateway.forge.PullRequest;
import dev.drover.gateway.pullrequests.Following.Sighting;
import dev.drover.model.Text;
import dev.drover.model.api.UserRole;
import dev.drover.model.event.Access;
import dev.drover.model.session.Session;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Decides what is due for a followed pull request. It is pure. */
final class FollowSteps {
  /** How long feedback waits for a check that does not end. */
  static final Duration LONGEST_CHECK = Duration.ofHours(1);

  static final Duration LONGEST_SILENCE = Duration.ofDays(30);

  /** How many intervals a forge gets to show a push, and CI to announce its checks. */
  static final int GRACE_INTERVALS = 4;

  private static final int MAX_CHECK_NAMES = 100;

  sealed interface Step {}

  /** Nothing is due. The state may have something new to remember. */
  record Wait(Following next) implements Step {}

  /** The pull request is merged or closed. */
  record Finish(String reason, boolean stopsSession) implements Step {}

  /** There is more to do, and no round is left. */
  record GiveUp() implements Step {}

  record BeginRound(Following seen, Feedback feedback) implements Step {}

  /** Do what the round's stage asks for. */
  record Advance(Round round) implements Step {}

  /**
   * What a poll has found. While a round is under way it has neither checks nor requests.
   *
   * @param requests the comments that are yet to be sent, of people who may write
   */
  record Poll(PullRequest pullRequest, List<CheckRun> checks, List<Comment> requests) {}

  private final TrackedPullRequest tracked;
  private final Following following;
  private final Duration interval;
  private final Instant now;

  FollowSteps(TrackedPullRequest tracked, Duration interval, Instant now) {
    this.tracked = tracked;
    this.following = tracked.active().orElseThrow();
    this.interval = interval;
    this.now = now;
  }

  /** Why following ends whatever the forge would say. A deleted session is absent. */
  Optional<String> reasonToEnd(@Nullable Session session, Predicate<Caller> isRemoved) {
    Caller follower = following.caller();
    if (session == null) {
      return Optional.of("The session was deleted.");
    }
    if (tracked.state() != PullRequest.State.OPEN && session.hasBegunToStop()) {
      return Optional.of(reasonFor(tracked.state()));
    }
    if (isRemoved.test(
        new Caller(session.by(), UserRole.MEMBER, null, null).issued(following.since()))) {
      return Optional.of("The session's owner was removed.");
    }
    if (session.hasBegunToStop()) {
      return Optional.of("The session has stopped.");
    }
    if (isRemoved.test(follower)
        || (!follower.isAdmin() && session.accessOf(follower.name()) != Access.CONTROL)) {
      return Optional.of(follower.name() + ", who asked for it, no longer controls the session.");
    }
    Instant active =
        Collections.max(List.of(following.since(), tracked.pushedAt(), session.span().updatedAt()));
    return now.isBefore(active.plus(LONGEST_SILENCE))
        ? Optional.empty()
        : Optional.of(
            "The session has had nothing to do for %d days.".formatted(LONGEST_SILENCE.toDays()));
  }

  Step next(Session session, Poll poll) {
    PullRequest.State state = poll.pullRequest().state();
    if (state != PullRequest.State.OPEN) {
      return new Finish(reasonFor(state), session.settings().task() != null);
    }
    Round round = following.round();
    if (round == null) {
      return betweenRounds(session, poll);
    }
    // A prompt that is stored goes out at once, and takes its place in the queue.
    return round.stage() == Round.Stage.PROMPTING
        ? new Advance(round)
        : whyBusy(session)
            .<Step>map(why -> new Wait(following.waitingFor(why)))
            .orElse(new Advance(round));
  }

  private Step betweenRounds(Session session, Poll poll) {
    PullRequest pullRequest = poll.pullRequest();
    if (!pullRequest.head().equals(tracked.published().commit()) && isInGrace(tracked.pushedAt())) {
      return new Wait(following.waitingFor("Waiting for the forge to show the latest push."));
    }
    Feedback feedback = Feedback.unsent(pullRequest, poll.checks(), poll.requests(), following);
    Sighting sighting = sightingOf(poll, feedback);
    Following seen = following.seeing(sighting);
    Instant feedbackSince = sighting.feedbackSince();
    Optional<String> checks = awaitedChecks(poll.checks(), sighting);
    if (feedbackSince == null) {
      String quiet = checks.orElse("Waiting for a review or the merge.");
      return new Wait(
          seen.waitingFor(following.setback() == null ? quiet : following.setback() + " " + quiet));
    }
    if (checks.isPresent() && now.isBefore(feedbackSince.plus(LONGEST_CHECK))) {
      return new Wait(seen.waitingFor(checks.get()));
    }
    // A reviewer may be writing more, and a forge may take back a conflict that it is working out.
    if (now.isBefore(feedbackSince.plus(interval))) {
      return new Wait(seen.waitingFor("Gathering feedback."));
    }
    if (!following.hasRoundsLeft()) {
      return new GiveUp();
    }
    return whyBusy(session)
        .<Step>map(why -> new Wait(seen.waitingFor(why)))
        .orElse(new BeginRound(seen, feedback));
  }

  private Sighting sightingOf(Poll poll, Feedback feedback) {
    Sighting last = following.sighting();
    String head = poll.pullRequest().head();
    List<String> names =
        poll.checks().stream()
            .map(FollowSteps::nameOf)
            .distinct()
            .sorted()
            .limit(MAX_CHECK_NAMES)
            .toList();
    if (last == null || !last.head().equals(head)) {
      return new Sighting(
          head,
          now,
          names,
          last == null ? List.of() : last.checks(),
          feedback.isEmpty() ? null : now);
    }
    return new Sighting(
        head,
        last.headSince(),
        names,
        last.expected(),
        feedback.isEmpty() ? null : requireNonNullElse(last.feedbackSince(), now));
  }

  private Optional<String> awaitedChecks(List<CheckRun> checks, Sighting sighting) {
    if (checks.stream().anyMatch(check -> check.state() == CheckRun.State.PENDING)) {
      return Optional.of("Waiting for the checks to end.");
    }
    boolean someAreMissing =
        checks.isEmpty() || !sighting.checks().containsAll(sighting.expected());
    return someAreMissing && isInGrace(sighting.headSince())
        ? Optional.of("Waiting for checks to appear.")
        : Optional.empty();
  }

  private boolean isInGrace(Instant since) {
    return now.isBefore(since.plus(interval.multipliedBy(GRACE_INTERVALS)));
  }

  private static Optional<String> whyBusy(Session session) {
    if (session.phase() == Session.Phase.PARKED) {
      return Optional.of("Waiting for the session to be resumed.");
    }
    return session.isSettled() ? Optional.empty() : Optional.of("Waiting for the agent.");
  }

  private static String nameOf(CheckRun check) {
    return Text.abbreviate(check.name(), 100);
  }

  private static String reasonFor(PullRequest.State state) {
    return state == PullRequest.State.MERGED
        ? "The pull request was merged."
        : "The pull request was closed.";
  }
}
