package dev.drover.gateway.channels;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.access.StreamPermits;
import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.sessions.RequestWriter;
import dev.drover.gateway.sessions.SessionLookup;
import dev.drover.gateway.store.Change;
import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.Incarnation;
import dev.drover.model.SessionId;
import dev.drover.model.api.ChannelReply;
import dev.drover.model.api.ChannelRequest;
import dev.drover.model.api.ExecResult;
import dev.drover.model.api.SessionView;
import dev.drover.model.event.ChannelKind;
import dev.drover.model.event.Payload.ChannelOpened;
import dev.drover.model.event.Request;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.OpenChannel;
import dev.drover.model.session.Session;
import dev.drover.platform.channel.ChannelHub;
import dev.drover.platform.channel.FrameStream;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Opens this gateway's channels, and tells each of its session's changes. */
public final class Channels implements SessionLog.Listener {
  private static final Duration EXEC_TIMEOUT = Duration.ofMinutes(10);

  private final Context context;
  private final Incarnation self;
  private final SessionLookup sessions;
  private final ChannelHub hub;
  private final StreamPermits permits;
  private final LoggedChannel.Parts parts;
  private final Map<SessionId, Map<ChannelRelay, Consumer<Change>>> open = new HashMap<>();

  /** {@code views} says why a session waits. */
  public Channels(
      Context context,
      Incarnation self,
      SessionLog log,
      SessionLookup sessions,
      RequestWriter writer,
      ChannelAdmission admission,
      Function<Session, SessionView> views,
      ChannelHub hub,
      StreamPermits permits) {
    this.context = context;
    this.self = self;
    this.sessions = sessions;
    this.hub = hub;
    this.permits = permits;
    this.parts = new LoggedChannel.Parts(context.owner(), log, writer, admission, views);
  }

  Future<ExecResult> exec(ChannelOperations.ExecRequest asked, Call call) {
    CollectedOutput output = new CollectedOutput();
    ChannelRequest.Exec exec =
        new ChannelRequest.Exec(asked.command(), requireNonNullElse(asked.timeout(), EXEC_TIMEOUT));
    open(asked.session(), exec, call, Future.succeededFuture(), output)
        .take(new ChannelRequest.Eof());
    return output.result();
  }

  /**
   * The client hears of a refusal as of any other end. The channel ends when the call is abandoned.
   *
   * @param allowed the access check
   */
  public ChannelRelay open(
      SessionId id,
      ChannelRequest.Opening asked,
      Call call,
      Future<Void> allowed,
      ChannelClient client) {
    ChannelRelay relay = new ChannelRelay(client);
    StreamPermits.Permit permit =
        permits.take(
            call.caller(),
            followed -> false,
            why -> relay.fail(new DroverException(why.code(), why.detail())));
    call.abandoned()
        .onComplete(gone -> relay.fail(ErrorCode.CANCELLED.exception("Its client has left.")));
    allowed
        .compose(
            passed ->
                asked instanceof ChannelRequest.Connection connection
                    ? connect(id, connection.port(), call.caller(), relay)
                    : parts
                        .admission()
                        .latest(sessions, id)
                        .compose(session -> start(session, asked, call, relay)))
        .onComplete(
            end -> {
              permit.release();
              unwatch(id, relay);
              if (end.succeeded()) {
                client.reply(end.result());
              } else {
                relay.fail(end.cause());
                Problem why = Problem.of(end.cause());
                client.reply(new ChannelReply.Failed(why.code(), why.detail()));
              }
            });
    return relay;
  }

  @Override
  public void onChange(Change change) {
    List.copyOf(open.getOrDefault(change.after().id(), Map.of()).values())
        .forEach(watcher -> watcher.accept(change));
  }

  @Override
  public void onFault(SessionId session) {
    List.copyOf(open.getOrDefault(session, Map.of()).keySet())
        .forEach(
            relay ->
                relay.fail(
                    ErrorCode.ACCESS_CHANGED.exception(
                        "Your access could not be checked. Connect again.")));
  }

  private Future<ChannelReply.Exit> start(
      Session session, ChannelRequest.Opening asked, Call call, ChannelRelay relay) {
    ChannelOpened opened = ChannelForm.eventFor(asked, "ch_" + Ids.random(), call.caller(), self);
    Request request = call.request("exec", asked);
    if (parts.writer().firstAnswer(session, request).isPresent()) {
      throw LoggedChannel.repeated();
    }
    LoggedChannel channel = new LoggedChannel(parts, session, opened, call.caller(), relay);
    watch(session.id(), relay, channel::onChange);
    return parts
        .admission()
        .check(session, opened, call.caller())
        .compose(passed -> openStream(ChannelHub.nameOf(session.id(), opened.id()), null, relay))
        .compose(
            stream -> {
              relay.attach(stream);
              return relay.isOver() ? relay.outcome() : channel.run(request);
            });
  }

  /**
   * Another gateway may have opened the port a moment ago, so a refusal waits for the log's end.
   */
  private Future<ChannelReply.Exit> connect(
      SessionId id, int port, Caller caller, ChannelRelay relay) {
    return sessions
        .get(id, known -> heldPort(known, port, caller).isPresent())
        .compose(
            session -> {
              String channel =
                  heldPort(session, port, caller).orElseThrow(() -> notHeld(port)).id();
              watch(
                  session.id(),
                  relay,
                  change -> {
                    parts
                        .admission()
                        .objectionTo(change.after(), ChannelKind.PORT, caller)
                        .ifPresent(relay::fail);
                    if (change.after().channel(channel).isEmpty()) {
                      relay.fail(notHeld(port));
                    }
                  });
              String name = ChannelHub.nameBelow(ChannelHub.nameOf(session.id(), channel));
              return openStream(name, requireNonNull(session.lease()).worker().rank(), relay)
                  .compose(
                      stream -> {
                        relay.connect(stream);
                        return relay.outcome();
                      });
            });
  }

  private static Optional<OpenChannel> heldPort(Session session, int port, Caller caller) {
    return session.channels().stream()
        .filter(channel -> session.lease() != null && channel.closing() == null)
        .filter(channel -> Objects.equals(channel.opened().port(), port))
        .filter(channel -> channel.opened().by().equals(caller.name()))
        .filter(channel -> caller.isAdmin() || !channel.opened().admin())
        .findFirst();
  }

  private static DroverException notHeld(int port) {
    return ErrorCode.CHANNEL_CLOSED.exception(
        "You do not hold port %d of this session open.".formatted(port));
  }

  private Future<FrameStream> openStream(String name, @Nullable Long peer, ChannelRelay relay) {
    return Future.fromCompletionStage(
        hub.open(name, peer, task -> context.runOnContext(now -> task.run()), relay), context);
  }

  private void watch(SessionId session, ChannelRelay relay, Consumer<Change> watcher) {
    open.computeIfAbsent(session, any -> new HashMap<>()).put(relay, watcher);
  }

  private void unwatch(SessionId session, ChannelRelay relay) {
    open.computeIfPresent(
        session,
        (id, relays) -> {
          relays.remove(relay);
          return relays.isEmpty() ? null : relays;
        });
  }
}
