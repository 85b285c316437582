package dev.drover.gateway.pullrequests;

import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.Fields;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.fleet.UpgradeGate;
import dev.drover.gateway.forge.Forges;
import dev.drover.gateway.loop.Futures;
import dev.drover.gateway.sessions.SessionLookup;
import dev.drover.gateway.workspace.Publications;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.api.Publication;
import dev.drover.model.api.PullRequestOptions;
import dev.drover.model.api.PullRequestView;
import dev.drover.model.event.Payload.WorkspacePublished;
import dev.drover.model.event.Settings;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.settings.SessionOwner;
import io.vertx.core.Future;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Publishes a session's work, with or without a pull request, and starts and stops following. */
public final class PullRequests implements PullRequestPublisher {
  private final PullRequestTopic topic;
  private final SessionLookup sessions;
  private final Publications publications;
  private final PullRequestOpener opener;
  private final Forges forges;
  private final UpgradeGate upgrades;
  private final InstantSource clock;
  private final Map<String, Instant> hastenedAt = new HashMap<>();

  PullRequests(
      PullRequestTopic topic,
      SessionLookup sessions,
      Publications publications,
      PullRequestOpener opener,
      Forges forges,
      UpgradeGate upgrades,
      InstantSource clock) {
    this.topic = topic;
    this.sessions = sessions;
    this.publications = publications;
    this.opener = opener;
    this.forges = forges;
    this.upgrades = upgrades;
    this.clock = clock;
  }

  /**
   * It can be repeated under the same idempotency key, by two gateways at once, and after a crash.
   * A call with another key updates the same pull request.
   */
  public Future<WorkspacePublished> publish(SessionId id, Publication asked, Call call) {
    return publish(id, asked, null, call);
  }

  @Override
  public Future<WorkspacePublished> publish(
      SessionId id, Publication asked, @Nullable Long closes, Call call) {
    PullRequestOptions options = asked.pullRequest();
    if (options == null) {
      return Futures.attempt(() -> publications.publish(id, asked, call));
    }
    return sessions
        .latest(id)
        .compose(
            session -> {
              Fields.checkRef("branch", asked.branch());
              Fields.checkArgument("message", asked.message());
              PublishRules.checkOptions("pullRequest", options);
              upgrades.admitPullRequests();
              return topic.catchUp().compose(read -> opener.publish(session, asked, closes, call));
            });
  }

  /**
   * Fails if a clone with these settings would have no credential for its forge. It asks no forge,
   * and passes any other workspace, whose origin only a worker knows.
   */
  @Override
  public Future<Void> checkForge(Settings settings, String owner) {
    upgrades.admitPullRequests();
    Workspace workspace = settings.workspace();
    return workspace.url() == null
        ? Future.succeededFuture()
        : forges
            .of(
                workspace.url(),
                new SessionOwner(owner, settings.team()),
                settings.project(),
                workspace.credential())
            .mapEmpty();
  }

  @Override
  public Future<Void> catchUp() {
    return topic.catchUp();
  }

  @Override
  public boolean isFollowed(SessionId id) {
    return topic.table().followedBy(id).isPresent();
  }

  /**
   * Has the repository's followed pull requests polled soon, whichever gateways follow them. If
   * that is lost, their next polls find the same.
   */
  @Override
  public void hasten(String repositoryUrl) {
    Instant now = clock.instant();
    hastenedAt.values().removeIf(at -> !now.isBefore(at.plus(Follower.HASTE)));
    topic.table().followed().stream()
        .map(TrackedPullRequest::repository)
        .filter(repositoryUrl::equalsIgnoreCase)
        .distinct()
        .filter(repository -> hastenedAt.putIfAbsent(repository, now) == null)
        .forEach(topic::hasten);
  }

  /** A turn that runs goes on, and its work is not pushed. Stopping again changes nothing. */
  Future<PullRequestView> unfollow(SessionId id, long number, Call call) {
    if (number < 1) {
      throw Problem.invalid("'number' is that of the pull request, and so at least 1.");
    }
    Supplier<DroverException> missing =
        () ->
            ErrorCode.NOT_FOUND.exception(
                "The session has opened no pull request with the number %d.".formatted(number));
    return topic
        .catchUp()
        .compose(
            read ->
                topic.update(
                    topic.table().of(id).stream()
                        .filter(each -> each.link().number() == number)
                        .findFirst()
                        .orElseThrow(missing)
                        .id(),
                    found -> {
                      TrackedPullRequest tracked = found.orElseThrow(missing);
                      return tracked
                          .active()
                          .map(
                              following ->
                                  tracked.with(following.ended(call.user() + " has stopped it.")))
                          .orElse(tracked);
                    }))
        .map(TrackedPullRequest::view);
  }
}
