package dev.drover.load.rig;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.client.DroverClient;
import dev.drover.load.stream.Channel;
import dev.drover.model.SessionId;
import dev.drover.model.api.NewSession;
import dev.drover.model.api.SessionState;
import dev.drover.model.api.SessionView;
import dev.drover.model.json.Json;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.WebSocket;
import io.vertx.core.http.WebSocketClient;
import io.vertx.core.http.WebSocketClientOptions;
import io.vertx.core.http.WebSocketConnectOptions;
import java.net.URI;
import java.time.Duration;

/** A running gateway, as its clients see it. */
public final class Gateway {
  private static final int MAX_FRAME_BYTES = 4 << 20;
  private static final int MAX_SOCKETS = 10_000;

  /** Each of eight partitions is sealed once it is quiet and holds a mebibyte. */
  private static final long UNSEALED_BYTES = 8 << 20;

  public final Program process;
  public final URI url;
  public final DroverClient client;

  /** From exec to its ready line. */
  public final Duration startUp;

  private final String authorization;
  private final WebSocketClient sockets;
  private final HttpClient http;

  Gateway(Lab lab, Program process, Duration startUp, URI url, String token) {
    this.process = process;
    this.startUp = startUp;
    this.url = url;
    this.client = DroverClient.connect(url, token);
    this.authorization = "Bearer " + token;
    this.http = lab.vertx().createHttpClient();
    this.sockets =
        lab.vertx()
            .createWebSocketClient(
                new WebSocketClientOptions()
                    .setMaxConnections(MAX_SOCKETS)
                    .setMaxFrameSize(MAX_FRAME_BYTES)
                    .setMaxMessageSize(MAX_FRAME_BYTES));
  }

  public SessionId create(String agent) {
    return client.create(NewSession.of(agent)).id();
  }

  /** A client that prompts the session with each load, and follows it on a socket of its own. */
  public Channel drive(SessionId session) {
    Channel channel = new Channel(load -> client.prompt(session, load.prompt()));
    subscribe(session, client.session(session).lastSeq(), channel);
    return channel;
  }

  /** Feeds the channel with the events after the cursor. */
  public WebSocket subscribe(SessionId session, long after, Channel channel) {
    WebSocket socket =
        sockets
            .connect(
                new WebSocketConnectOptions()
                    .setHost(url.getHost())
                    .setPort(url.getPort())
                    .setURI("/v1/ws")
                    .setAllowOriginHeader(false)
                    .addHeader("Authorization", authorization))
            .await();
    socket.frameHandler(
        frame -> {
          if (frame.isText()) {
            channel.onJson(frame.binaryData().getBytes());
          }
        });
    socket.exceptionHandler(channel::fail);
    socket.writeTextMessage(
        Json.text(
            Json.object()
                .put("op", "subscribe")
                .put("session", session.value())
                .put("after", after)));
    return socket;
  }

  /** Blocks until the session has nothing left to do, so that the next run has the machine. */
  public SessionView settle(SessionId session) {
    Waits.until(
        "a session to be idle",
        () -> {
          SessionView view = client.session(session);
          return view.state() == SessionState.IDLE && view.queue().isEmpty();
        });
    awaitStore();
    return client.session(session);
  }

  /** Blocks until the store has all that the gateway has read, as only then does it answer. */
  public void awaitStore() {
    get("/v1/sessions?limit=1");
  }

  public void awaitWorker() {
    Waits.until(
        "a worker to join", () -> client.workers().stream().anyMatch(worker -> !worker.draining()));
  }

  /**
   * Blocks until the search index is whole, and no more is unsealed than a quiet gateway leaves. A
   * release that seals nothing has no such figures, and is not waited for.
   */
  public void awaitSealedAndIndexed(long bytesPerRecord) {
    Waits.until(
        "the history to be sealed",
        () ->
            get("/v1/status").at("/history/unsealedRecords").asLong() * bytesPerRecord
                <= UNSEALED_BYTES);
    Waits.until(
        "the search index", () -> !get("/v1/search?q=drover&limit=1").path("partial").asBoolean());
  }

  /** How many records it has read since it started. */
  public long recordsRead() {
    return get("/v1/stats").required("records").asLong();
  }

  public JsonNode get(String path) {
    byte[] body =
        http.request(HttpMethod.GET, url.getPort(), url.getHost(), path)
            .compose(
                request ->
                    request
                        .putHeader("Authorization", authorization)
                        .send()
                        .expecting(response -> response.statusCode() == 200)
                        .compose(HttpClientResponse::body))
            .await()
            .getBytes();
    return Json.read(body, JsonNode.class);
  }
}
