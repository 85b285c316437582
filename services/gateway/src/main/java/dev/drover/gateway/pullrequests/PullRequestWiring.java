package dev.drover.gateway.pullrequests;

import dev.drover.gateway.fleet.UpgradeGate;
import dev.drover.gateway.forge.Forges;
import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.loop.Faults;
import dev.drover.gateway.loop.Poller;
import dev.drover.gateway.loop.Waiter;
import dev.drover.gateway.sessions.RequestWriter;
import dev.drover.gateway.sessions.SessionCommands;
import dev.drover.gateway.sessions.SessionLookup;
import dev.drover.gateway.store.Change;
import dev.drover.gateway.users.Removals;
import dev.drover.gateway.workspace.Publications;
import dev.drover.gateway.workspace.PublishEvents;
import dev.drover.gateway.workspace.Workspaces;
import dev.drover.model.SessionId;
import dev.drover.model.usage.Prices;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.kafka.CompactedLog;
import dev.drover.platform.settings.SettingsLog;
import io.vertx.core.Context;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Makes the parts of the pull requests, and ties them together. */
public final class PullRequestWiring implements SessionLog.Listener, AutoCloseable {
  /**
   * What pull requests stand on.
   *
   * @param isOwned whether this gateway controls the session
   * @param interval between two polls, while something happens
   */
  public record Parts(
      SessionLog log,
      SettingsLog settings,
      RequestWriter writer,
      SessionCommands commands,
      Publications publications,
      Forges forges,
      UpgradeGate upgrades,
      Predicate<SessionId> isOwned,
      Blobs blobs,
      Prices prices,
      @Nullable URI publicUrl,
      Duration interval) {}

  private final PullRequestTopic topic;
  private final Follower follower;
  private final PullRequestUpkeep upkeep;
  private final PullRequests pullRequests;
  private final PullRequestQueries queries;

  public PullRequestWiring(
      Context context,
      CompactedLog.Opener opener,
      Parts parts,
      Workspaces workspaces,
      InstantSource clock,
      Faults faults) {
    this(
        context,
        opener,
        parts,
        new WorkerBranches(workspaces),
        new Poller(context.owner()),
        clock,
        faults);
  }

  PullRequestWiring(
      Context context,
      CompactedLog.Opener opener,
      Parts parts,
      Branches branches,
      Waiter waiter,
      InstantSource clock,
      Faults faults) {
    SessionLog log = parts.log();
    SessionLookup sessions = new SessionLookup(log);
    SessionReader reader =
        new SessionReader(context, log, parts.blobs(), parts.prices(), parts.publicUrl());
    PublishEvents events = new PublishEvents(log, parts.writer());
    // A gateway that has stopped reading the log would decide on stale state for ever.
    Predicate<SessionId> isOurs = id -> !log.halted().isComplete() && parts.isOwned().test(id);
    topic = new PullRequestTopic(context, opener, parts.settings(), faults);
    follower =
        new Follower(
            topic,
            sessions,
            new FollowActions(parts.forges(), branches, reader, parts.commands(), events, clock),
            isOurs,
            user -> Removals.voids(parts.settings().current(), user),
            parts.interval(),
            clock,
            faults);
    upkeep = new PullRequestUpkeep(topic, sessions, isOurs, clock, faults);
    queries = new PullRequestQueries(topic, sessions);
    pullRequests =
        new PullRequests(
            topic,
            sessions,
            parts.publications(),
            new PullRequestOpener(topic, parts.forges(), branches, reader, events, waiter, clock),
            parts.forges(),
            parts.upgrades(),
            clock);
    topic.onHasten(follower::hasten);
  }

  public PullRequests pullRequests() {
    return pullRequests;
  }

  public PullRequestQueries queries() {
    return queries;
  }

  @Override
  public void onChange(Change change) {
    if (change.altersState()) {
      follower.onChange(change.after());
    }
  }

  public void tick() {
    topic.tick();
    follower.tick();
    upkeep.tick();
  }

  public boolean hasWorkBefore(Instant time) {
    return isBusy() || follower.hasWorkBefore(time);
  }

  /** Whether a step is under way. */
  boolean isBusy() {
    return follower.isBusy() || upkeep.isBusy() || topic.isOpening();
  }

  @Override
  public void close() {
    topic.close();
  }
}
