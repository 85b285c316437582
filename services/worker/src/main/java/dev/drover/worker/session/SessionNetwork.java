package dev.drover.worker.session;

import dev.drover.agent.loop.Loop;
import dev.drover.model.SessionId;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.NetworkDenied;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Settings;
import dev.drover.platform.network.Destination;
import dev.drover.worker.egress.HostAnswer;
import dev.drover.worker.egress.ModelCall;
import dev.drover.worker.egress.ProxyListener;
import dev.drover.worker.egress.SessionProxy;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Joins one epoch of a session to its egress proxy: refusals and questions become events, and the
 * model's tokens are counted. On a worker with no proxy it does nothing. Used on the session's
 * loop.
 */
public final class SessionNetwork {
  /** A client that retries would otherwise fill the log. */
  private static final int MAX_DENIALS_PER_TURN = 50;

  /** Opens a session's proxy, if the worker has one. */
  public interface Proxies {
    Proxies NONE = (session, epoch, listener) -> Optional.empty();

    Optional<SessionProxy> open(SessionId session, int epoch, ProxyListener listener);
  }

  private final Loop loop;
  private final Consumer<Payload> events;
  private final HostApprovals approvals;
  private final TurnMeter meter;
  private final Set<NetworkDenied> reported = new HashSet<>();
  private Optional<SessionProxy> proxy = Optional.empty();

  SessionNetwork(
      List<String> grants,
      Settings settings,
      InstantSource clock,
      Loop loop,
      Consumer<Payload> events) {
    this.loop = loop;
    this.events = events;
    this.approvals =
        new HostApprovals(
            grants,
            question -> events.accept(HostApprovals.timed(question, settings, clock.instant())));
    this.meter = new TurnMeter(loop, events::accept);
    meter.nameModel(settings.model());
  }

  void open(Proxies proxies, SessionId session, int epoch) {
    proxy = proxies.open(session, epoch, new Listener());
  }

  void beginTurn() {
    reported.clear();
    approvals.beginTurn();
    meter.beginTurn();
  }

  void endTurn() {
    approvals.endTurn();
    meter.endTurn();
  }

  /** An event of the agent's, with the tokens that the proxy has counted. */
  Payload metered(Payload event) {
    return meter.merge(event);
  }

  /** Returns whether the answer is about a host, and so is not for the agent. */
  boolean take(InteractionResolved answer) {
    return approvals.take(answer);
  }

  void close() {
    proxy.ifPresent(SessionProxy::close);
    proxy = Optional.empty();
    approvals.endTurn();
  }

  private void report(NetworkDenied denial) {
    if (proxy.isEmpty() || reported.size() > MAX_DENIALS_PER_TURN || !reported.add(denial)) {
      return;
    }
    events.accept(
        reported.size() <= MAX_DENIALS_PER_TURN
            ? denial
            : Notice.warning(
                "More hosts were refused. They are not listed until the next prompt."));
  }

  /** Takes what the proxy says from its event loop to the session's. */
  private final class Listener implements ProxyListener {
    @Override
    public void onDenied(NetworkDenied denial) {
      loop.execute(() -> report(denial));
    }

    @Override
    public CompletableFuture<HostAnswer> ask(Destination destination) {
      return CompletableFuture.completedFuture(destination)
          .thenComposeAsync(approvals::allows, loop);
    }

    @Override
    public ModelCall onModelCall(String path) {
      return meter.newCall(path);
    }
  }
}
