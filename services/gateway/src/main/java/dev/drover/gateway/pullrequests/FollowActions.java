package dev.drover.gateway.pullrequests;

import static java.util.Objects.requireNonNull;

import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.forge.CheckRun;
import dev.drover.gateway.forge.Forge;
import dev.drover.gateway.forge.ForgeException;
import dev.drover.gateway.forge.ForgeText;
import dev.drover.gateway.forge.Forges;
import dev.drover.gateway.forge.OwnText;
import dev.drover.gateway.forge.PullRequest;
import dev.drover.gateway.loop.Requester;
import dev.drover.gateway.pullrequests.FollowSteps.Advance;
import dev.drover.gateway.pullrequests.FollowSteps.BeginRound;
import dev.drover.gateway.pullrequests.FollowSteps.Finish;
import dev.drover.gateway.pullrequests.FollowSteps.Poll;
import dev.drover.gateway.pullrequests.FollowSteps.Step;
import dev.drover.gateway.pullrequests.FollowSteps.Wait;
import dev.drover.gateway.sessions.SessionCommands;
import dev.drover.gateway.workspace.PublishEvents;
import dev.drover.model.DroverException;
import dev.drover.model.api.Publication;
import dev.drover.model.api.PullRequestView;
import dev.drover.model.api.UserRole;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload.WorkspacePublished;
import dev.drover.model.event.Request;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.internal.Records;
import dev.drover.model.session.Session;
import io.vertx.core.Future;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Polls one pull request, and carries out the step that {@link FollowSteps} finds due. Each action
 * can be repeated, also by two gateways at once, and gives the state to store after it.
 */
final class FollowActions {
  private static final int ANSWER_CHARS = 4000;

  private final Forges forges;
  private final Branches branches;
  private final SessionReader reader;
  private final SessionCommands commands;
  private final PublishEvents events;
  private final InstantSource clock;

  FollowActions(
      Forges forges,
      Branches branches,
      SessionReader reader,
      SessionCommands commands,
      PublishEvents events,
      InstantSource clock) {
    this.forges = forges;
    this.branches = branches;
    this.reader = reader;
    this.commands = commands;
    this.events = events;
    this.clock = clock;
  }

  Future<TrackedPullRequest> step(
      TrackedPullRequest tracked, Session session, FollowSteps steps, WriteAccess access) {
    Following following = tracked.active().orElseThrow();
    return PullRequestOpener.forgeOf(forges, tracked.origin(), session)
        .compose(
            forge ->
                forge
                    .pullRequest(tracked.link().number())
                    .compose(pullRequest -> poll(forge, pullRequest, following, access))
                    .compose(
                        poll ->
                            new Action(tracked, session, forge, poll.pullRequest())
                                .carryOut(steps.next(session, poll))));
  }

  private Future<Poll> poll(
      Forge forge, PullRequest pullRequest, Following following, WriteAccess access) {
    if (pullRequest.state() != PullRequest.State.OPEN || following.round() != null) {
      return Future.succeededFuture(new Poll(pullRequest, List.of(), List.of()));
    }
    return forge
        .checks(pullRequest.head())
        .compose(
            checks ->
                forge
                    .feedback(pullRequest.number())
                    .compose(
                        all ->
                            access.ofWriters(
                                Feedback.requestsAmong(all, following), forge, clock.instant()))
                    .map(requests -> new Poll(pullRequest, checks, requests)));
  }

  private final class Action {
    private final TrackedPullRequest stored;
    private final TrackedPullRequest tracked;
    private final Following following;
    private final Session session;
    private final Forge forge;
    private final PullRequest pullRequest;

    Action(TrackedPullRequest stored, Session session, Forge forge, PullRequest pullRequest) {
      this.stored = stored;
      this.tracked = Records.with(stored.in(pullRequest.state()), "base", pullRequest.base());
      this.following = stored.active().orElseThrow();
      this.session = session;
      this.forge = forge;
      this.pullRequest = pullRequest;
    }

    Future<TrackedPullRequest> carryOut(Step step) {
      if (step instanceof Wait wait) {
        return Future.succeededFuture(tracked.with(wait.next()));
      } else if (step instanceof Finish finish) {
        return finish(finish);
      } else if (step instanceof BeginRound begin) {
        return beginRound(begin.seen(), begin.feedback()).map(tracked::with);
      } else if (step instanceof Advance advance) {
        Round round = advance.round();
        return switch (round.stage()) {
          case MERGING -> merge(round).map(tracked::with);
          case PROMPTING -> prompt(round).map(tracked::with);
          case WORKING -> judgeTurn(round).map(tracked::with);
          case PUBLISHING -> publish(round);
        };
      }
      return giveUp();
    }

    /** The state is stored before the stop, so that after a crash the cause of both is known. */
    private Future<TrackedPullRequest> finish(Finish finish) {
      TrackedPullRequest ended = tracked.with(following.ended(finish.reason()));
      if (!finish.stopsSession()) {
        return Future.succeededFuture(ended);
      }
      return stored.state() != tracked.state()
          ? Future.succeededFuture(tracked)
          : commands.stop(session.id(), finish.reason(), call(null)).map(ended);
    }

    private Future<TrackedPullRequest> giveUp() {
      return OwnText.commentOnce(
              forge,
              tracked.subject(),
              session.id() + "/" + following.since().toEpochMilli() + "-limit",
              "Drover has sent feedback to the agent %d times, and has stopped following this pull request. The rest is for a person."
                  .formatted(PullRequestView.MAX_ROUNDS))
          .map(
              tracked.with(
                  following.ended(
                      "All %d rounds are used up.".formatted(PullRequestView.MAX_ROUNDS))));
    }

    /** A log that the credential may not read does not hold up the rest. */
    private Future<Following> beginRound(Following seen, Feedback feedback) {
      Map<CheckRun, String> logs = new HashMap<>();
      return Future.all(
              feedback.failed().stream()
                  .filter(check -> check.job() != null)
                  .limit(ReviewPrompt.MAX_LOGS)
                  .map(
                      check ->
                          forge
                              .endOfLog(check, ReviewPrompt.LOG_CHARS)
                              .map(log -> log.map(text -> logs.put(check, text)))
                              .recover(
                                  failure ->
                                      failure instanceof ForgeException refusal
                                              && refusal.retryAt().isEmpty()
                                          ? Future.succeededFuture(Optional.empty())
                                          : Future.failedFuture(failure)))
                  .toList())
          .map(
              read ->
                  seen.beginRound(
                      new ReviewPrompt(tracked, seen, seen.rounds() + 1).describe(feedback, logs),
                      feedback.keys(),
                      feedback.conflict()));
    }

    /** A base that merges cleanly needs no agent. */
    private Future<Following> merge(Round round) {
      Following sent = following.havingSent(round.keys());
      return branches
          .merge(
              session, tracked.branch(), round.withBase() ? pullRequest.base() : null, requester())
          .map(
              merged ->
                  sent.with(
                      round.text().isEmpty() && merged.conflicts().isEmpty()
                          ? round.publishing(merged.branch().commit())
                          : round.prompting(
                              new ReviewPrompt(tracked, following, following.rounds())
                                  .whole(round.text(), merged),
                              session.span().lastSeq())));
    }

    private Future<Following> prompt(Round round) {
      return reader
          .hasReviewAfter(session.id(), requireNonNull(round.cursor()))
          .compose(
              isSent ->
                  isSent
                      ? Future.succeededFuture()
                      : commands.review(session.id(), round.text(), call("review/" + round.id())))
          .map(following.with(round.working()).waitingFor("Waiting for the agent."));
    }

    /** A person may have sent a prompt since. The latest turn is what the files show. */
    private Future<Following> judgeTurn(Round round) {
      return reader
          .latestEnd(session.id(), requireNonNull(round.cursor()))
          .compose(
              end ->
                  end.filter(last -> last.status() == TurnStatus.SUCCEEDED).isPresent()
                      ? Future.succeededFuture(
                          following
                              .with(round.publishing(pullRequest.head()))
                              .waitingFor("Pushing the fix."))
                      : reportFailure(round));
    }

    /** The reviewer would otherwise wait for nothing. The cause is not for all who can read it. */
    private Future<Following> reportFailure(Round round) {
      return OwnText.commentOnce(
              forge,
              tracked.subject(),
              session.id() + "/" + round.id(),
              "The agent could not finish with this feedback, so nothing was pushed. Its session says why. A new comment starts another round.")
          .map(
              following
                  .with(null)
                  .withSetback(
                      "The turn of round %d did not succeed, so nothing was pushed."
                          .formatted(following.rounds())));
    }

    /** People may have pushed while the agent worked. A conflict with that is the next round's. */
    private Future<TrackedPullRequest> publish(Round round) {
      Publication asked =
          new Publication(tracked.branch(), "Address feedback, round " + following.rounds(), true);
      Request key = call("publish/" + round.id()).request("publish", asked);
      Optional<Future<WorkspacePublished>> earlier = events.firstResult(session, key);
      if (earlier.isPresent()) {
        return earlier.get().compose(done -> report(round, done));
      }
      return branches
          .merge(session, tracked.branch(), null, requester())
          .compose(
              merged -> {
                if (merged.conflicts().isEmpty()) {
                  return push(asked, key).compose(done -> report(round, done));
                }
                return following.hasRoundsLeft()
                    ? Future.succeededFuture(
                        tracked.with(following.beginRound("", List.of(), false)))
                    : giveUp();
              });
    }

    private Future<WorkspacePublished> push(Publication asked, @Nullable Request key) {
      return branches
          .push(session, asked, key, requester())
          .compose(
              done -> {
                Failure failed = done.pushError();
                return failed != null
                    ? Future.failedFuture(new DroverException(failed.code(), failed.message()))
                    : events.record(
                        session, done.madeBy(SessionCommands.DROVER).in(tracked.link()), key);
              });
    }

    /** Renews the description. With no commit to show, the agent's answer goes to the reviewer. */
    private Future<TrackedPullRequest> report(Round round, WorkspacePublished done) {
      boolean isUnchanged = done.commit().equals(round.headBefore());
      return reader
          .reportOn(session)
          .compose(
              report ->
                  (isUnchanged && round.cursor() != null
                          ? answer(round, report)
                          : Future.<Void>succeededFuture())
                      .compose(answered -> forge.pullRequest(pullRequest.number()))
                      .compose(
                          now -> {
                            String body =
                                PullRequestBody.updated(
                                    now.body(), report, tracked.wording(), null);
                            return body.equals(now.body())
                                ? Future.succeededFuture(now)
                                : forge.update(now.number(), now.title(), body);
                          }))
          .map(updated -> tracked.pushed(done, clock.instant()).with(following.with(null)));
    }

    private Future<Void> answer(Round round, SessionReport report) {
      return OwnText.commentOnce(
          forge,
          tracked.subject(),
          session.id() + "/" + round.id(),
          report.answer() == null
              ? "The agent has read the feedback, and changed nothing."
              : "The agent has read the feedback, and changed nothing. It says:\n\n"
                  + ForgeText.quoted(report.answer(), ANSWER_CHARS));
    }

    private Requester requester() {
      return Requester.patient(following.by());
    }
  }

  /** No user has this name, so none can use up its keys. */
  private static Call call(@Nullable String key) {
    return Call.onBehalfOf(new Caller(SessionCommands.DROVER, UserRole.MEMBER, null, null), key);
  }
}
