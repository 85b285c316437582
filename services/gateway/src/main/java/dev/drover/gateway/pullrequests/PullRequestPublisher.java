package dev.drover.gateway.pullrequests;

import dev.drover.gateway.api.Call;
import dev.drover.model.SessionId;
import dev.drover.model.api.Publication;
import dev.drover.model.event.Payload.WorkspacePublished;
import dev.drover.model.event.Settings;
import io.vertx.core.Future;
import org.jspecify.annotations.Nullable;

/** What other features need of {@link PullRequests}, so that their tests need no worker. */
public interface PullRequestPublisher {
  /** {@code closes} is the number of an issue that the pull request's merge closes. */
  Future<WorkspacePublished> publish(
      SessionId id, Publication asked, @Nullable Long closes, Call call);

  /** Fails if a task with these settings could open no pull request. It asks no forge. */
  Future<Void> checkForge(Settings settings, String owner);

  /** Completes once {@link #isFollowed} knows all that any gateway has stored. */
  Future<Void> catchUp();

  boolean isFollowed(SessionId id);

  /** Has the repository's followed pull requests polled soon. */
  void hasten(String repositoryUrl);
}
