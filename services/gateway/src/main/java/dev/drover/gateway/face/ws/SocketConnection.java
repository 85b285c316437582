package dev.drover.gateway.face.ws;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.gateway.access.BearerTokens;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.api.RequestBinder;
import dev.drover.gateway.face.ConnectionTuning.FrameWriter;
import dev.drover.gateway.face.MultiplexedConnection;
import dev.drover.gateway.face.RequestQueue;
import dev.drover.gateway.face.Streams;
import dev.drover.gateway.stream.EventRun;
import dev.drover.gateway.stream.Outlet;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.api.AgentView;
import dev.drover.model.api.SessionView;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.platform.config.Limits;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.ServerWebSocket;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One WebSocket: a JSON object in each text frame. */
final class SocketConnection implements MultiplexedConnection.Peer<JsonNode> {
  private static final JsonNode NO_REF = MissingNode.getInstance();
  private static final Duration AUTH_PATIENCE = Duration.ofSeconds(10);
  private static final short POLICY_VIOLATION = 1008;
  private static final short GOING_AWAY = 1001;
  private static final int MISSED_PINGS = 3;

  private final Vertx vertx;
  private final ServerWebSocket socket;
  private final FrameWriter frames;
  private final Streams streams;
  private final BearerTokens tokens;
  private final Limits limits;
  private final ViewFrames views;
  private final Outlet outlet;
  private final RequestQueue intake;

  /** One object, so that it waits only once for the socket to drain. */
  private final Runnable alive = this::heard;

  private @Nullable MultiplexedConnection<JsonNode> multiplex;
  private int silentPings;
  private boolean released;

  SocketConnection(
      Vertx vertx,
      ServerWebSocket socket,
      FrameWriter frames,
      Streams streams,
      BearerTokens tokens,
      Limits limits,
      ViewFrames views) {
    this.vertx = vertx;
    this.socket = socket;
    this.frames = frames;
    this.streams = streams;
    this.tokens = tokens;
    this.limits = limits;
    this.views = views;
    this.outlet = Outlet.of(socket);
    this.intake = new RequestQueue(socket, outlet);
  }

  /**
   * @throws IllegalStateException if the socket has closed, in which case nothing is left open
   */
  void open(@Nullable Caller caller, Duration heartbeat) {
    Promise<Void> closed = Promise.promise();
    socket.closeHandler(closed::complete);
    socket.textMessageHandler(text -> intake.submit(() -> receive(text)));
    socket.binaryMessageHandler(
        bytes -> abort(Problem.of(Problem.invalid("Send JSON in text frames."))));
    socket.pongHandler(ignored -> alive.run());
    Context context = vertx.getOrCreateContext();
    // Vert.x may call this handler on the socket's loop.
    socket.exceptionHandler(cause -> context.runOnContext(ignored -> broken(cause)));
    if (caller != null) {
      admit(caller);
    }
    long pings = vertx.setPeriodic(heartbeat.toMillis(), id -> ping());
    long deadline =
        vertx.setTimer(
            AUTH_PATIENCE.toMillis(),
            id -> {
              if (multiplex == null) {
                socket.close(POLICY_VIOLATION, "unauthorized");
              }
            });
    closed
        .future()
        .onComplete(
            over -> {
              vertx.cancelTimer(pings);
              vertx.cancelTimer(deadline);
              release();
            });
  }

  @Override
  public void ok(JsonNode ref, @Nullable Object result) {
    ObjectNode frame = frame("ok", ref);
    send(result == null ? frame : frame.putPOJO("result", result));
  }

  @Override
  public void error(JsonNode ref, Problem problem) {
    send(frame("error", ref).put("code", problem.code()).put("detail", problem.detail()));
  }

  @Override
  public void events(EventRun run) {
    frames.write(run.as(EventFrames.ENCODING));
  }

  @Override
  public void live(SessionId session) {
    send(frame("live", NO_REF).put("session", session.value()));
  }

  @Override
  public void session(SessionView view) {
    socket.writeTextMessage(views.of(view));
  }

  @Override
  public void agents(List<AgentView> agents) {
    send(frame("agents", NO_REF).putPOJO("agents", agents));
  }

  @Override
  public void abort(Problem problem) {
    abort(NO_REF, problem);
  }

  private void abort(JsonNode ref, Problem problem) {
    release();
    error(ref, problem);
    socket.close(problem.status() < 500 ? POLICY_VIOLATION : GOING_AWAY, problem.code());
  }

  private Future<?> receive(String text) {
    alive.run();
    JsonNode ref = NO_REF;
    try {
      ObjectNode frame = Json.parseObject(text.getBytes(UTF_8));
      ref = requireNonNullElse(frame.remove("ref"), NO_REF);
      String op = RequestBinder.take(frame, "op");
      if (multiplex != null && !op.equals("auth")) {
        return multiplex.handle(ref, op, frame);
      }
      return authenticate(ref, op.equals("auth") ? RequestBinder.take(frame, "token") : null);
    } catch (DroverException e) {
      refuse(ref, e);
      return Future.succeededFuture();
    }
  }

  /** A connection keeps its first caller, whose subscriptions it has. */
  private Future<?> authenticate(JsonNode ref, @Nullable String token) {
    return tokens
        .identify(token)
        .andThen(
            shown -> {
              if (shown.failed()) {
                refuse(ref, shown.cause());
              } else if (!released) {
                admit(shown.result());
                ok(ref, null);
              }
            });
  }

  private void refuse(JsonNode ref, Throwable why) {
    if (multiplex == null) {
      abort(ref, Problem.of(why));
    } else {
      error(ref, Problem.of(why));
    }
  }

  private void admit(Caller caller) {
    if (multiplex == null) {
      multiplex = streams.connect(caller, outlet, this);
    }
  }

  /**
   * Pongs queue behind events and behind a request, so a socket that drains counts as alive too.
   */
  private void ping() {
    if (outlet.isFull()) {
      outlet.whenDrained(alive);
    } else if (intake.isBusy()) {
      alive.run();
    }
    if (++silentPings > MISSED_PINGS) {
      release();
      socket.close(GOING_AWAY, "no answer to pings");
    } else if (!outlet.isFull()) {
      send(frame("ping", NO_REF));
      socket.writePing(Buffer.buffer());
    }
  }

  /** Vert.x reports a message past its limit here, having dropped it. */
  private void broken(Throwable cause) {
    if (cause instanceof IllegalStateException) {
      String limit = "A message takes at most " + limits.requestBytes() + " bytes.";
      abort(Problem.of(ErrorCode.TOO_LARGE.exception(limit)));
    }
  }

  private void heard() {
    silentPings = 0;
  }

  private void release() {
    released = true;
    if (multiplex != null) {
      multiplex.close();
    }
  }

  private static ObjectNode frame(String op, JsonNode ref) {
    ObjectNode frame = Json.object().put("op", op);
    return ref.isMissingNode() ? frame : frame.set("ref", ref);
  }

  private void send(ObjectNode frame) {
    socket.writeTextMessage(Json.text(frame));
  }
}
