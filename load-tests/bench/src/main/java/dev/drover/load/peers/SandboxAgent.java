package dev.drover.load.peers;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.load.rig.Lab;
import dev.drover.load.stream.Channel;
import dev.drover.load.stream.Load;
import dev.drover.model.json.Json;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.parsetools.RecordParser;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * The agent behind sandbox-agent, which relays its ACP messages as server-sent events and keeps the
 * last 1,024 in memory. The agent takes the place of that server's own mock.
 */
public final class SandboxAgent {
  private static final String DATA = "data: ";

  private final HttpClient http;
  private int serial;

  public SandboxAgent(Lab lab) {
    Path mock =
        lab.write(
            ".local/share/sandbox-agent/bin/agent_processes/mock-acp",
            "#!/bin/sh\nexec \"$BENCH_PYTHON\" -S \"$BENCH_AGENT\" acp\n");
    String architecture = System.getProperty("os.arch").equals("aarch64") ? "arm64" : "x64";
    Path server =
        Lab.BENCH.resolve(
            "node_modules/@sandbox-agent/cli-linux-" + architecture + "/bin/sandbox-agent");
    lab.run("chmod", "+x", mock.toString(), server.toString());
    int port = Lab.freePort();
    Ports.await(
        port,
        lab.start(
            Map.of(
                "BENCH_PYTHON",
                lab.python(),
                "BENCH_AGENT",
                Lab.AGENT.toString(),
                "RUST_LOG",
                "error",
                "SANDBOX_AGENT_REQUIRE_PREINSTALL",
                "1"),
            List.of(
                server.toString(), "server", "--no-telemetry", "--no-token", "--port=" + port)));
    http =
        lab.vertx()
            .createHttpClient(
                new HttpClientOptions()
                    .setDefaultHost(Lab.LOOPBACK)
                    .setDefaultPort(port)
                    .setMaxChunkSize(1 << 20),
                new PoolOptions().setHttp1MaxSize(1000));
    lab.own(http::close);
  }

  /** Starts one more agent, and follows it. */
  public Channel open() {
    String path = "/v1/acp/s" + ++serial;
    call(path + "?agent=mock", "initialize", Json.object().put("protocolVersion", 1)).await();
    call(path, "session/new", Json.object()).await();
    Channel channel = new Channel(load -> call(path, "session/prompt", promptOf(load)));
    RecordParser lines =
        RecordParser.newDelimited(
            "\n",
            line -> {
              if (line.length() > DATA.length() && line.getByte(0) == 'd') {
                channel.onJson(line.getBytes(DATA.length(), line.length()));
              }
            });
    http.request(HttpMethod.GET, path)
        .compose(
            request ->
                request
                    .putHeader("Accept", "text/event-stream")
                    .send()
                    .expecting(response -> response.statusCode() == 200)
                    .map(response -> response.handler(lines).exceptionHandler(channel::fail)))
        .await();
    return channel;
  }

  private static ObjectNode promptOf(Load load) {
    ObjectNode params = Json.object().put("sessionId", "s");
    params.putArray("prompt").addObject().put("type", "text").put("text", load.prompt());
    return params;
  }

  private Future<Buffer> call(String path, String method, ObjectNode params) {
    ObjectNode message =
        Json.object().put("jsonrpc", "2.0").put("id", ++serial).put("method", method);
    String body = Json.text(message.set("params", params));
    return http.request(HttpMethod.POST, path)
        .compose(
            request ->
                request
                    .putHeader("Content-Type", "application/json")
                    .send(body)
                    .expecting(response -> response.statusCode() == 200)
                    .compose(HttpClientResponse::body));
  }
}
