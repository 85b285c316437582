package dev.drover.worker.channel;

import dev.drover.agent.loop.Loop;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload.ChannelClosed;
import dev.drover.model.event.Payload.ChannelOpened;
import dev.drover.platform.channel.ChannelHub;
import dev.drover.worker.redact.Secrets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** The channels of one epoch of a session. Used on the session's loop. */
public final class SessionChannels {
  /** What all of a worker's channels share. */
  public record Services(ChannelHub hub, Ports ports) {}

  /** What the channels need of their session. Each future completes on the loop. */
  public interface Host {
    /** Whether the workspace is ready, so that {@link #site} will not take long. */
    boolean isReady();

    /** Makes or restores the workspace if need be, and gives up if {@code cancelled} completes. */
    CompletableFuture<Site> site(CompletableFuture<Void> cancelled);

    /** Saves a checkpoint, unless a turn's own is yet to come. Completes with whether it has. */
    CompletableFuture<Boolean> save();

    /** Rises with each checkpoint that may differ from the one before. */
    int changes();

    /** All that the session has had so far. */
    Secrets secrets();

    /** For calls that block. */
    Executor threads();

    /** What users may be told of a failure. */
    DroverException explain(Throwable failure);

    void write(ChannelClosed closed);
  }

  private final SessionId session;
  private final Services services;
  private final Loop loop;
  private final Host host;
  private final Map<String, HostedChannel> open = new HashMap<>();

  public SessionChannels(SessionId session, Services services, Loop loop, Host host) {
    this.session = session;
    this.services = services;
    this.loop = loop;
    this.host = host;
  }

  public void start(ChannelOpened asked) {
    HostedChannel channel =
        new HostedChannel(ChannelHub.nameOf(session, asked.id()), asked, services, loop, host);
    open.put(asked.id(), channel);
    channel.start();
    channel.closed().thenRun(() -> open.remove(asked.id()));
  }

  /** One that has ended by itself is left alone. */
  public void end(String channel, Failure reason) {
    Optional.ofNullable(open.get(channel)).ifPresent(running -> running.end(reason));
  }

  /** Completes once each has written its {@code channel.closed}. */
  public CompletableFuture<Void> endAll(Failure reason) {
    List<HostedChannel> all = List.copyOf(open.values());
    all.forEach(channel -> channel.end(reason));
    return CompletableFuture.allOf(
        all.stream().map(HostedChannel::closed).toArray(CompletableFuture<?>[]::new));
  }
}
