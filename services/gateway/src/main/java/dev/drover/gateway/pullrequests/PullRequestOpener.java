package dev.drover.gateway.pullrequests;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.api.Call;
import dev.drover.gateway.forge.Forge;
import dev.drover.gateway.forge.ForgeException;
import dev.drover.gateway.forge.ForgeText;
import dev.drover.gateway.forge.Forges;
import dev.drover.gateway.forge.PullRequest;
import dev.drover.gateway.loop.Waiter;
import dev.drover.gateway.pullrequests.TrackedPullRequest.Wording;
import dev.drover.gateway.sessions.RequestWriter;
import dev.drover.gateway.workspace.PublishEvents;
import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.api.Publication;
import dev.drover.model.api.PullRequestOptions;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload.WorkspacePublished;
import dev.drover.model.event.PullRequestLink;
import dev.drover.model.event.Request;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Session;
import dev.drover.platform.settings.SessionOwner;
import io.vertx.core.Future;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Pushes a branch, and opens or updates its pull request. The idempotency key is stored last, and
 * each step before that looks before it acts, so a repeat finishes what a crash has left.
 */
final class PullRequestOpener {
  /** How long another gateway may take to open the pull request that it has claimed. */
  private static final Duration CLAIM = Duration.ofSeconds(10);

  private static final int TITLE_CHARS = 120;
  private static final int NAMED_CONFLICTS = 10;

  private final PullRequestTopic topic;
  private final Forges forges;
  private final Branches branches;
  private final SessionReader reader;
  private final PublishEvents events;
  private final Waiter waiter;
  private final InstantSource clock;

  PullRequestOpener(
      PullRequestTopic topic,
      Forges forges,
      Branches branches,
      SessionReader reader,
      PublishEvents events,
      Waiter waiter,
      InstantSource clock) {
    this.topic = topic;
    this.forges = forges;
    this.branches = branches;
    this.reader = reader;
    this.events = events;
    this.waiter = waiter;
    this.clock = clock;
  }

  static Future<Forge> forgeOf(Forges forges, String origin, Session session) {
    return forges.of(
        origin,
        SessionOwner.of(session),
        session.settings().project(),
        session.settings().workspace().credential());
  }

  /** The topic has been read to its end. */
  Future<WorkspacePublished> publish(
      Session session, Publication asked, @Nullable Long closes, Call call) {
    Job job = new Job(session, asked, closes, call);
    return events.firstResult(session, job.request).or(job::storedResult).orElseGet(job::run);
  }

  /**
   * Where a pull request goes.
   *
   * @param open the session's own, if it has one already
   */
  private record Target(String origin, Forge forge, String base, Optional<PullRequest> open) {}

  private final class Job {
    private final Session session;
    private final Publication asked;
    private final PullRequestOptions options;
    private final @Nullable Long closes;
    private final Call call;
    private final @Nullable Request request;
    private final TrackedPullRequest.Id id;

    Job(Session session, Publication asked, @Nullable Long closes, Call call) {
      this.session = session;
      this.asked = asked;
      this.options = requireNonNull(asked.pullRequest());
      this.closes = closes;
      this.call = call;
      this.request = call.request("publish", asked);
      this.id = TrackedPullRequest.Id.of(session.id(), asked.branch());
    }

    /** The event may be missing, if a crash came just before it. */
    Optional<Future<WorkspacePublished>> storedResult() {
      for (TrackedPullRequest earlier : topic.table().of(session.id())) {
        Request used = earlier.request();
        if (request != null && used != null && used.id().equals(request.id())) {
          if (!used.equals(request)) {
            throw RequestWriter.keyReused();
          }
          return Optional.of(events.record(session, earlier.published(), request));
        }
      }
      return Optional.empty();
    }

    Future<WorkspacePublished> run() {
      PublishRules.checkSession(
          session, asked.branch(), options.follow(), topic.table().of(session.id()));
      return originUrl()
          .compose(
              origin -> forgeOf(forges, origin, session).compose(forge -> targetOn(origin, forge)))
          .compose(
              target ->
                  bringInCommitsOfOthers(target)
                      .compose(merged -> push())
                      .compose(
                          pushed ->
                              describe(target)
                                  .compose(
                                      pullRequest ->
                                          store(
                                              target, pullRequest, pushed.in(linkTo(pullRequest))))
                                  .recover(failure -> halfDone(pushed, failure))))
          .compose(done -> events.record(session, done, request));
    }

    private Future<String> originUrl() {
      return tracked()
          .map(TrackedPullRequest::origin)
          .or(() -> Optional.ofNullable(session.settings().workspace().url()))
          .map(Future::succeededFuture)
          .orElseGet(
              () ->
                  branches
                      .origin(session, call.requester())
                      .map(
                          origin -> {
                            if (origin.url() == null) {
                              throw ErrorCode.CONFLICT.exception(
                                  "The repository has no remote named 'origin' to open a pull request on. Add one.");
                            }
                            return origin.url();
                          }));
    }

    private Future<Target> targetOn(String origin, Forge forge) {
      return ownOn(forge)
          .compose(
              open ->
                  open.map(found -> Future.succeededFuture(found.base()))
                      .orElseGet(() -> baseOn(forge))
                      .map(
                          base -> {
                            PublishRules.checkBase(asked.branch(), base);
                            return new Target(origin, forge, base, open);
                          }));
    }

    private Future<Optional<PullRequest>> ownOn(Forge forge) {
      return tracked()
          .map(known -> forge.pullRequest(known.link().number()).map(Optional::of))
          .orElseGet(() -> forge.pullRequestFrom(asked.branch()))
          .compose(
              found ->
                  found.isEmpty()
                      ? Future.succeededFuture(found)
                      : isOwn(forge, found.get())
                          .map(isOwn -> PublishRules.toUpdate(found.get(), isOwn)));
    }

    /** One that a crash has kept out of the topic is known by its mark. */
    private Future<Boolean> isOwn(Forge forge, PullRequest found) {
      if (tracked().filter(known -> known.link().number() == found.number()).isPresent()) {
        return Future.succeededFuture(true);
      }
      return PullRequestBody.isMarkedAsOf(session.id(), found.body())
          ? forge.self().map(self -> self.id() == found.author().id())
          : Future.succeededFuture(false);
    }

    private Future<String> baseOn(Forge forge) {
      Workspace workspace = session.settings().workspace();
      if (options.base() != null) {
        return Future.succeededFuture(options.base());
      }
      if (workspace.kind() == Workspace.Kind.CLONE && workspace.ref() == null) {
        return forge.defaultBranch();
      }
      return branches
          .origin(session, call.requester())
          .compose(
              origin ->
                  origin.branch() == null || origin.branch().equals(asked.branch())
                      ? forge.defaultBranch()
                      : Future.succeededFuture(origin.branch()));
    }

    /** Where nothing can be merged, the push is refused if it would lose a commit. */
    private Future<Void> bringInCommitsOfOthers(Target target) {
      if (target.open().isEmpty()
          || asked.replace()
          || session.hasBegunToStop()
          || session.turn() != null
          || session.settings().workspace().kind() == Workspace.Kind.DIRECTORY) {
        return Future.succeededFuture();
      }
      return branches
          .merge(session, asked.branch(), null, call.requester())
          .compose(
              merged ->
                  merged.conflicts().isEmpty()
                      ? Future.succeededFuture()
                      : refuseFor(merged.conflicts()));
    }

    /** A session that follows the pull request gets the conflicts as a round. */
    private Future<Void> refuseFor(List<String> conflicts) {
      Future<Boolean> handedOver =
          tracked()
              .flatMap(
                  known ->
                      known
                          .active()
                          .filter(
                              following -> following.round() == null && following.hasRoundsLeft())
                          .map(
                              following ->
                                  topic.replace(
                                      known,
                                      known.with(following.beginRound("", List.of(), false)))))
              .orElseGet(() -> Future.succeededFuture(false));
      String files =
          conflicts.stream()
              .limit(NAMED_CONFLICTS)
              .map(file -> Text.oneLine(file, 200))
              .collect(Collectors.joining(", "));
      return handedOver.compose(
          isAsked ->
              Future.failedFuture(
                  ErrorCode.CONFLICT.exception(
                      "Nothing was pushed, as the workspace has conflict markers from a merge, in %s. %s"
                          .formatted(
                              files,
                              isAsked
                                  ? "Drover asks the agent to resolve them, and then pushes."
                                  : "Ask the agent to resolve them, and publish again."))));
    }

    private Future<WorkspacePublished> push() {
      return branches
          .push(
              session,
              new Publication(asked.branch(), asked.message(), true, asked.replace()),
              request,
              call.requester())
          .map(done -> done.madeBy(call.user()))
          .compose(
              done -> {
                Failure failed = done.pushError();
                return failed == null
                    ? Future.succeededFuture(done)
                    : events
                        .record(session, done, null)
                        .compose(
                            logged ->
                                Future.failedFuture(
                                    new DroverException(failed.code(), failed.message())));
              });
    }

    private Future<PullRequest> describe(Target target) {
      return reader
          .reportOn(session)
          .compose(
              report -> target.open().isPresent() ? update(target, report) : open(target, report));
    }

    /** A forge may let two requests at once both open one, so one gateway goes first. */
    private Future<PullRequest> open(Target target, SessionReport report) {
      PullRequest.Proposal proposal =
          new PullRequest.Proposal(
              asked.branch(),
              target.base(),
              requireNonNullElse(options.title(), defaultTitle()).strip(),
              PullRequestBody.first(report, Wording.NONE.plus(options, closes), options.body()),
              options.draft());
      Forge forge = target.forge();
      return topic
          .claim(id)
          .compose(
              isFirst ->
                  isFirst
                      ? forge
                          .open(proposal)
                          .recover(
                              failure ->
                                  topic
                                      .dropClaim(id)
                                      .transform(dropped -> Future.failedFuture(failure)))
                      : waiter
                          .until(
                              () -> tracked().isPresent() || topic.table().current(id).isEmpty(),
                              CLAIM)
                          .compose(waited -> ownOn(forge))
                          .compose(
                              open ->
                                  open.map(Future::succeededFuture)
                                      .orElseGet(() -> forge.open(proposal))))
          .compose(
              opened ->
                  isOwn(forge, opened)
                      .map(isOwn -> PublishRules.toUpdate(opened, isOwn).orElse(opened)));
    }

    /** It reads the pull request again, as a push takes long enough for a person to edit it. */
    private Future<PullRequest> update(Target target, SessionReport report) {
      Wording before = tracked().map(TrackedPullRequest::wording).orElse(Wording.NONE);
      Wording after = before.plus(options, closes);
      return target
          .forge()
          .pullRequest(target.open().orElseThrow().number())
          .compose(
              now -> {
                String title =
                    Objects.equals(before.title(), after.title())
                        ? now.title()
                        : requireNonNull(after.title()).strip();
                String body =
                    PullRequestBody.updated(
                        now.body(),
                        report,
                        after,
                        Objects.equals(before.bodyDigest(), after.bodyDigest())
                            ? null
                            : options.body());
                return title.equals(now.title()) && body.equals(now.body())
                    ? Future.succeededFuture(now)
                    : target.forge().update(now.number(), title, body);
              });
    }

    private Future<WorkspacePublished> store(
        Target target, PullRequest pullRequest, WorkspacePublished done) {
      Instant now = clock.instant();
      return topic
          .update(
              id,
              earlier ->
                  new TrackedPullRequest(
                      session.id(),
                      target.origin(),
                      target.forge().repository().url(),
                      linkTo(pullRequest),
                      pullRequest.base(),
                      pullRequest.state(),
                      done,
                      earlier.map(known -> known.pushed(done, now).pushedAt()).orElse(now),
                      request,
                      earlier
                          .map(TrackedPullRequest::wording)
                          .orElse(Wording.NONE)
                          .plus(options, closes),
                      followingAfter(earlier.map(TrackedPullRequest::following).orElse(null), now)))
          .map(done);
    }

    /** Following goes on through a publish that does not ask for it. */
    private @Nullable Following followingAfter(@Nullable Following earlier, Instant now) {
      if (earlier != null && earlier.endReason() == null) {
        return earlier.withSetback(null);
      }
      return options.follow() ? Following.begin(call.caller(), now, earlier) : earlier;
    }

    /** The key stays unused, so that a repeat goes on from here. */
    private Future<WorkspacePublished> halfDone(WorkspacePublished pushed, Throwable failure) {
      String start =
          "Pushed %s to the branch '%s', but its pull request is not up to date. "
              .formatted(pushed.commit(), pushed.branch());
      Throwable explained = failure;
      if (failure instanceof ForgeException away && ErrorCode.FORGE_UNAVAILABLE.matches(away)) {
        explained =
            ForgeException.unavailable(start + away.getMessage(), away.retryAt().orElse(null));
      } else if (failure instanceof DroverException known) {
        explained = new DroverException(known.code(), start + known.getMessage(), known);
      }
      Future<WorkspacePublished> failed = Future.failedFuture(explained);
      return events.record(session, pushed, null).transform(logged -> failed);
    }

    private String defaultTitle() {
      String title = Text.oneLine(requireNonNullElse(session.settings().title(), ""), TITLE_CHARS);
      return title.isBlank() ? asked.branch() : ForgeText.inert(title);
    }

    private Optional<TrackedPullRequest> tracked() {
      return topic.table().find(id);
    }
  }

  private static PullRequestLink linkTo(PullRequest pullRequest) {
    return new PullRequestLink(pullRequest.url(), pullRequest.number());
  }
}
