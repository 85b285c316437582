package dev.drover.gateway.face.ws;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.gateway.access.BearerTokens;
import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.channels.ChannelClient;
import dev.drover.gateway.channels.ChannelRelay;
import dev.drover.gateway.stream.Outlet;
import dev.drover.model.DroverException;
import dev.drover.model.api.ChannelReply;
import dev.drover.model.api.ChannelRequest;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import io.vertx.core.Context;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.ServerWebSocket;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A WebSocket that carries one channel: JSON in text frames, and its bytes in binary ones. */
final class ChannelSocket implements ChannelClient {
  private static final Duration OPENING_PATIENCE = Duration.ofSeconds(10);

  /** A client whose own output is blocked answers no ping, so this is generous. */
  private static final int MISSED_PINGS = 20;

  /** Its pong shows that the client has read everything. */
  private static final Buffer LAST_PING = Buffer.buffer("end");

  private static final short NORMAL = 1000;
  private static final short GOING_AWAY = 1001;

  /** Opens the channel, behind the access check. */
  interface Opener {
    ChannelRelay open(ChannelRequest.Opening asked, Call call, ChannelClient client);
  }

  private final Vertx vertx;
  private final ServerWebSocket socket;
  private final Outlet outlet;
  private final BearerTokens tokens;
  private final Opener opener;
  private final Promise<Void> closed = Promise.promise();
  private @Nullable Caller caller;
  private @Nullable ChannelRelay relay;
  private int silentPings;
  private boolean paused;
  private boolean over;

  /** With no {@code caller}, the first frame must have a token. */
  ChannelSocket(
      Vertx vertx,
      ServerWebSocket socket,
      BearerTokens tokens,
      @Nullable Caller caller,
      Opener opener) {
    this.vertx = vertx;
    this.socket = socket;
    this.outlet = Outlet.of(socket);
    this.tokens = tokens;
    this.caller = caller;
    this.opener = opener;
  }

  /** {@code keepOpen} puts off the connection's idle timeout. */
  void open(Duration heartbeat, Runnable keepOpen) {
    socket.closeHandler(gone -> closed.tryComplete());
    socket.textMessageHandler(text -> receive(() -> onText(text)));
    socket.binaryMessageHandler(bytes -> receive(() -> opened().write(bytes.getBytes())));
    socket.pongHandler(this::onPong);
    Context context = vertx.getOrCreateContext();
    // Vert.x calls this handler on the socket's loop, for a message that it has dropped.
    socket.exceptionHandler(
        cause ->
            context.runOnContext(
                now ->
                    refuse(
                        cause instanceof IllegalStateException
                            ? ErrorCode.TOO_LARGE.exception("The frame is too large.")
                            : ErrorCode.CANCELLED.exception("Its client's connection broke."))));
    long pings =
        vertx.setPeriodic(
            heartbeat.toMillis(),
            id -> {
              keepOpen.run();
              ping();
            });
    long deadline =
        vertx.setTimer(
            OPENING_PATIENCE.toMillis(),
            id -> {
              if (relay == null) {
                socket.close(GOING_AWAY, "nothing was asked");
              }
            });
    closed.future().onComplete(gone -> List.of(pings, deadline).forEach(vertx::cancelTimer));
  }

  @Override
  public void reply(ChannelReply reply) {
    if (over || socket.isClosed()) {
      return;
    }
    socket.writeTextMessage(Json.text(reply));
    if (reply instanceof ChannelReply.Exit || reply instanceof ChannelReply.Failed) {
      over = true;
      onRoom();
      socket.writePing(LAST_PING);
    }
  }

  @Override
  public void output(byte stream, byte[] bytes, Runnable taken) {
    socket.writeBinaryMessage(
        Buffer.buffer(1 + bytes.length).appendByte(stream).appendBytes(bytes));
    if (outlet.isFull()) {
      outlet.whenDrained(taken);
    } else {
      taken.run();
    }
  }

  @Override
  public void onRoom() {
    if (paused) {
      paused = false;
      socket.resume();
    }
  }

  private void pause() {
    paused = true;
    socket.pause();
  }

  private void receive(Runnable step) {
    silentPings = 0;
    if (over) {
      return;
    }
    try {
      step.run();
    } catch (DroverException e) {
      refuse(e);
    }
    if (!over && relay != null && relay.isFull()) {
      pause();
    }
  }

  private void onText(String text) {
    ObjectNode frame = Json.parseObject(text.getBytes(UTF_8));
    if (frame.path("op").asText().equals("auth") || caller == null) {
      authenticate(frame.path("token").textValue());
      return;
    }
    ChannelRequest request = Json.convertStrictly(frame, ChannelRequest.class);
    if (relay == null && request instanceof ChannelRequest.Opening opening) {
      relay = opener.open(opening, new Call(caller, null, null, closed.future()), this);
    } else {
      opened().take(request);
    }
  }

  /** A socket keeps its first caller. */
  private void authenticate(@Nullable String token) {
    if (caller == null) {
      pause();
      tokens
          .identify(token)
          .onFailure(this::refuse)
          .onSuccess(
              shown -> {
                caller = shown;
                onRoom();
              });
    }
  }

  private ChannelRelay opened() {
    if (relay == null) {
      throw Problem.invalid(
          "The first frame says what to open: an 'exec', a 'terminal', a 'port' or a 'connection'.");
    }
    return relay;
  }

  private void refuse(Throwable cause) {
    if (relay != null) {
      relay.fail(cause);
    } else {
      Problem why = Problem.of(cause);
      reply(new ChannelReply.Failed(why.code(), why.detail()));
    }
  }

  private void onPong(Buffer answer) {
    silentPings = 0;
    if (over && answer.equals(LAST_PING)) {
      socket.close(NORMAL);
    }
  }

  /** While either side holds up the other, TCP itself notices a client that is gone. */
  private void ping() {
    if (outlet.isFull()) {
      return;
    }
    if (!paused && ++silentPings > MISSED_PINGS) {
      closed.tryComplete();
      socket.close(GOING_AWAY, "no answer to pings");
    } else {
      socket.writePing(over ? LAST_PING : Buffer.buffer());
    }
  }
}
