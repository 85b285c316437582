package dev.drover.gateway.pullrequests;

import dev.drover.gateway.api.Caller;
import dev.drover.model.api.PullRequestView;
import dev.drover.model.api.UserRole;
import dev.drover.model.internal.Records;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How far the following of a pull request has come.
 *
 * @param by who has asked for it
 * @param role theirs, when they asked
 * @param rounds those that have begun
 * @param sent the keys of the feedback that has gone to the agent, oldest first
 * @param round the one that is under way
 * @param setback why the latest round pushed nothing
 * @param waitsFor a sentence for people
 * @param endReason present once it has ended
 */
record Following(
    String by,
    UserRole role,
    Instant since,
    int rounds,
    List<String> sent,
    @Nullable Sighting sighting,
    @Nullable Round round,
    @Nullable String setback,
    @Nullable String waitsFor,
    @Nullable String endReason) {
  /** More than ten rounds can send. */
  private static final int MAX_SENT = 5000;

  /**
   * What the polls between two rounds have seen.
   *
   * @param headSince when {@code head} was first seen
   * @param checks the names of the checks of that head
   * @param expected those of the head before it, which are likely to appear again
   * @param feedbackSince when the first feedback was seen that is yet to be sent
   */
  record Sighting(
      String head,
      Instant headSince,
      List<String> checks,
      List<String> expected,
      @Nullable Instant feedbackSince) {}

  /** Feedback that an earlier following has sent is not sent again. */
  static Following begin(Caller caller, Instant now, @Nullable Following earlier) {
    return new Following(
        caller.name(),
        caller.role(),
        now,
        0,
        earlier == null ? List.of() : earlier.sent,
        null,
        null,
        null,
        null,
        null);
  }

  Caller caller() {
    return new Caller(by, role, null, null).issued(since);
  }

  boolean hasRoundsLeft() {
    return rounds < PullRequestView.MAX_ROUNDS;
  }

  /** Any gateway derives the same id for the round, and from that its idempotency keys. */
  Following beginRound(String feedback, List<String> keys, boolean withBase) {
    return new Following(
        by,
        role,
        since,
        rounds + 1,
        sent,
        sighting == null ? null : Records.with(sighting, "feedbackSince", null),
        Round.begin(since.toEpochMilli() + "-" + (rounds + 1), feedback, keys, withBase),
        null,
        null,
        null);
  }

  Following with(@Nullable Round next) {
    return Records.with(this, "round", next);
  }

  Following seeing(Sighting latest) {
    return Records.with(this, "sighting", latest);
  }

  Following waitingFor(String sentence) {
    return Records.with(this, "waitsFor", sentence);
  }

  Following withSetback(@Nullable String sentence) {
    return Records.with(this, "setback", sentence);
  }

  Following havingSent(List<String> keys) {
    List<String> all = Stream.concat(sent.stream(), keys.stream()).toList();
    return Records.with(
        this, "sent", List.copyOf(all.subList(Math.max(0, all.size() - MAX_SENT), all.size())));
  }

  Following ended(String reason) {
    return new Following(by, role, since, rounds, sent, null, null, null, null, reason);
  }
}
