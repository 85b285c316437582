package dev.drover.worker.channel;

import static java.util.Objects.requireNonNull;

import dev.drover.agent.loop.Loop;
import dev.drover.agent.process.Exit;
import dev.drover.agent.process.Launch;
import dev.drover.model.DroverException;
import dev.drover.model.api.ChannelReply;
import dev.drover.model.event.ChannelKind;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload.ChannelClosed;
import dev.drover.model.event.Payload.ChannelOpened;
import dev.drover.platform.channel.Frame;
import dev.drover.platform.channel.FrameStream;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One command, terminal or port, from its order to its {@code channel.closed}. Nothing starts until
 * the gateway has answered, so nothing runs for a client that has gone. Used on the session's loop.
 */
final class HostedChannel implements FrameStream.Listener {
  /** How long what a person has typed may go without a checkpoint. */
  private static final Duration SAVE_AFTER = Duration.ofMinutes(1);

  private final String name;
  private final ChannelOpened asked;
  private final SessionChannels.Services services;
  private final Loop loop;
  private final SessionChannels.Host host;
  private final int changesBefore;
  private final CompletableFuture<Void> answered = new CompletableFuture<>();
  private final CompletableFuture<Void> cancelled = new CompletableFuture<>();
  private final CompletableFuture<Void> closed = new CompletableFuture<>();
  private @Nullable FrameStream stream;
  private @Nullable Pump pump;
  private @Nullable Failure cutBy;
  private Loop.@Nullable Timer nextSave;

  HostedChannel(
      String name,
      ChannelOpened asked,
      SessionChannels.Services services,
      Loop loop,
      SessionChannels.Host host) {
    this.name = name;
    this.asked = asked;
    this.services = services;
    this.loop = loop;
    this.host = host;
    this.changesBefore = host.changes();
  }

  void start() {
    services
        .hub()
        .open(name, asked.gateway().rank(), loop, this)
        .thenComposeAsync(this::greet, loop)
        .thenCompose(greeted -> site())
        .thenCompose(site -> asked.kind().runsAProgram() ? runProgram(site) : holdPort(site))
        .whenCompleteAsync(
            (exit, failure) -> finish(failure == null ? exit.orElse(null) : null, failure), loop);
  }

  /** Completes on the loop. */
  CompletableFuture<Void> closed() {
    return closed;
  }

  void end(Failure reason) {
    if (cutBy == null) {
      cutBy = reason;
      answered.cancel(false);
      cancelled.complete(null);
    }
  }

  @Override
  public void onFrame(Frame frame) {
    if (frame.type() == Frame.Type.START) {
      answered.complete(null);
    } else if (pump != null) {
      pump.take(frame);
      saveSoon();
    }
  }

  @Override
  public void onRoom() {
    if (pump != null) {
      pump.onRoom();
    }
  }

  @Override
  public void onFailure(DroverException why) {
    end(failureOf(why));
  }

  private CompletableFuture<Void> greet(FrameStream opened) {
    stream = opened;
    opened.send(Frame.of(Frame.Type.HELLO));
    return answered;
  }

  private CompletableFuture<Site> site() {
    if (!host.isReady()) {
      send(new ChannelReply.Waiting("The worker is getting the workspace ready."));
    }
    return host.site(cancelled);
  }

  private CompletableFuture<Optional<Exit>> runProgram(Site site) {
    if (cancelled.isDone()) {
      throw new CancellationException();
    }
    Pump bytes = new Pump(requireNonNull(stream), loop, host::secrets);
    pump = bytes;
    cancelled.thenRun(bytes::close);
    return CompletableFuture.supplyAsync(
            () -> bytes.join(launch(site, bytes.output())), host.threads())
        .thenCompose(Function.identity());
  }

  /** Blocks. */
  private Endpoint launch(Site site, Endpoint.Output output) {
    if (asked.screen() != null) {
      return Terminals.open(site, asked.screen(), asked.command(), output);
    }
    Launch launch = site.launch(List.of("sh", "-c", requireNonNull(asked.command())));
    return new ProgramEndpoint(
        site.start(
            asked.timeout() == null ? launch : launch.withTimeout(asked.timeout()),
            output::accept));
  }

  private CompletableFuture<Optional<Exit>> holdPort(Site site) {
    return CompletableFuture.supplyAsync(
            () -> services.ports().open(site, requireNonNull(asked.port()), asked.admin()),
            host.threads())
        .thenComposeAsync(
            port -> {
              PortConnections connections = new PortConnections(port, loop, host::explain);
              if (!cancelled.isDone()) {
                services.hub().acceptBelow(name, loop, connections::accept);
                send(new ChannelReply.Ready());
              }
              return cancelled.thenRun(connections::close).thenApply(over -> Optional.empty());
            },
            loop);
  }

  private void saveSoon() {
    if (nextSave == null && asked.kind() == ChannelKind.TERMINAL) {
      nextSave =
          loop.after(
              SAVE_AFTER,
              () -> {
                nextSave = null;
                host.save();
              });
    }
  }

  private void finish(@Nullable Exit ended, @Nullable Throwable failure) {
    Optional.ofNullable(nextSave).ifPresent(Loop.Timer::cancel);
    Failure error = cutBy != null || failure == null ? cutBy : failureOf(host.explain(failure));
    Exit exit = error == null ? ended : null;
    if (exit != null) {
      send(new ChannelReply.Exit(exit.shellCode(), exit.timedOut()));
    }
    Optional.ofNullable(stream).ifPresent(FrameStream::close);
    // A shell's own code is that of whatever was typed last.
    Integer code = exit != null && asked.command() != null ? exit.shellCode() : null;
    boolean hasRun = pump != null && failure == null;
    CompletableFuture<Boolean> saving =
        hasRun ? host.save() : CompletableFuture.completedFuture(true);
    saving.thenAccept(
        saved -> {
          boolean unchanged = !hasRun || (saved && host.changes() == changesBefore);
          host.write(new ChannelClosed(asked.id(), code, error, unchanged, !saved));
          closed.complete(null);
        });
  }

  private void send(ChannelReply reply) {
    requireNonNull(stream).send(Frame.of(reply));
  }

  private static Failure failureOf(DroverException why) {
    return new Failure(why.code(), String.valueOf(why.getMessage()));
  }
}
