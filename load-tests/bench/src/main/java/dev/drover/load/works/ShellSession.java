package dev.drover.load.works;

import dev.drover.client.EventFeed;
import dev.drover.load.rig.Drover;
import dev.drover.load.rig.Gateway;
import dev.drover.model.SessionId;
import dev.drover.model.api.NewSession;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.CheckpointSaved;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.event.Workspace;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A session whose agent is a shell, with a client that follows it. */
final class ShellSession implements AutoCloseable {
  private static final int PATIENCE_MINUTES = 15;

  /**
   * @param directory where the agent worked
   * @param lastAct when the agent had run its script
   * @param completed when the client read {@code turn.completed}
   */
  record Turn(String directory, Instant lastAct, Instant completed) {
    double endMillis() {
      return Duration.between(lastAct, completed).toNanos() / 1e6;
    }
  }

  private final Gateway gateway;
  private final SessionId id;
  private final EventFeed feed;

  private ShellSession(Gateway gateway, SessionId id) {
    this.gateway = gateway;
    this.id = id;
    this.feed = gateway.client.follow(id, 0);
  }

  static ShellSession open(Gateway gateway, Workspace workspace) {
    return new ShellSession(
        gateway, gateway.client.create(NewSession.of(Drover.SHELL).withWorkspace(workspace)).id());
  }

  /** Blocks for a turn whose script changes a file. It must succeed, and be saved in full. */
  Turn run(String script) {
    gateway.client.prompt(id, script + "\npwd; date +%s%N\n");
    return CompletableFuture.supplyAsync(this::awaitEnd)
        .orTimeout(PATIENCE_MINUTES, TimeUnit.MINUTES)
        .join();
  }

  private Turn awaitEnd() {
    boolean saved = false;
    while (true) {
      Payload event = feed.next().orElseThrow().data();
      saved |= event instanceof CheckpointSaved checkpoint && checkpoint.bytes() > 0;
      if (event instanceof Notice notice && notice.level().equals("warning")) {
        throw new IllegalStateException("A turn has a warning: " + notice.text());
      }
      if (event instanceof TurnCompleted end) {
        Instant completed = Instant.now();
        if (end.status() != TurnStatus.SUCCEEDED || !saved) {
          throw new IllegalStateException("A turn failed, or has no checkpoint: " + end);
        }
        List<String> lines = Objects.toString(end.text(), "").lines().toList();
        return new Turn(
            lines.get(0), Instant.EPOCH.plusNanos(Long.parseLong(lines.get(1))), completed);
      }
    }
  }

  @Override
  public void close() {
    feed.close();
  }
}
