package dev.drover.gateway.monitor;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.drover.gateway.fleet.FleetDirectory;
import dev.drover.gateway.log.GatewayRig;
import dev.drover.gateway.loop.Faults;
import dev.drover.gateway.stream.Fanout;
import dev.drover.model.SessionId;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.SessionAssigned;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnStarted;
import dev.drover.model.json.Json;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.blobs.DirectoryStore;
import dev.drover.platform.config.TracingSettings;
import dev.drover.platform.members.Fleet;
import dev.drover.platform.pace.Pace;
import dev.drover.platform.settings.StoredSettings;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MonitorTest {
  private GatewayRig rig;
  private StorageHealth storage;
  private Monitor monitor;

  @BeforeEach
  void start(@TempDir Path directory) {
    rig = new GatewayRig(directory);
    Context context = rig.loop.context();
    storage =
        new StorageHealth(
            context,
            directory,
            0,
            new Blobs(new DirectoryStore(directory.resolve("blobs"))),
            Pace.steady());
    monitor =
        new Monitor(
            "g1",
            context,
            rig.log,
            () -> 0,
            () -> Future.succeededFuture(0L),
            Optional::empty,
            new Fanout((session, cursor) -> Future.failedFuture("Nobody subscribes"), rig.faults),
            new FleetDirectory(
                () -> Fleet.EMPTY, worker -> 0, Map.of(), () -> StoredSettings.EMPTY),
            storage,
            rig.clock);
    monitor.problem(Faults.PROBLEM, rig.faults::problem);
  }

  @AfterEach
  void close() {
    storage.close();
    rig.close();
  }

  @Test
  void aSessionsFaultShowsInTheStatusAndTheMetricsUntilItIsOverAndOthersAreStillCounted() {
    rig.loop.run(() -> monitor.observeTurns(MonitorTest::throwForBad, null));
    for (String name : List.of("s_bad", "s_good")) {
      SessionId id = rig.create(name, "");
      PromptSubmitted prompt = GatewayRig.prompt("p_1");
      rig.append(id, prompt);
      rig.append(rig.event(id, TurnCompleted.interrupted()).inTurn(prompt.id()));
    }

    assertThat(status())
        .contains("internal_error", "TurnObserver (1 session)")
        .doesNotContain("s_bad");
    assertThat(rig.loop.await(monitor::scrape))
        .contains(
            "drover_problem{code=\"internal_error\"} 1.0",
            "drover_turns_total{agent=\"mock\",status=\"interrupted\"} 1.0");

    rig.clock.advance(Faults.MEMORY);
    assertThat(status()).doesNotContain("internal_error");
    assertThat(rig.loop.await(monitor::scrape))
        .contains("drover_problem{code=\"internal_error\"} 0.0");
  }

  @Test
  void theLongestWaitForAWorkerGrowsWithTheClock() {
    rig.append(rig.create("s_1", ""), GatewayRig.prompt("p_1"));

    rig.clock.advance(Duration.ofSeconds(42));

    assertThat(rig.loop.await(monitor::scrape)).contains("drover_longest_wait_seconds 42.0");
  }

  @Test
  void aTurnsSpanNamesTheModelThatWasAskedForAndWhyItFailed() throws Exception {
    BlockingQueue<String> exports = new LinkedBlockingQueue<>();
    String received = "";
    HttpServer collector =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    collector.createContext(
        "/",
        exchange -> {
          exports.add(new String(exchange.getRequestBody().readAllBytes(), ISO_8859_1));
          exchange.sendResponseHeaders(200, -1);
          exchange.close();
        });
    collector.start();
    URI endpoint = URI.create("http://127.0.0.1:" + collector.getAddress().getPort());
    try (TurnSpans spans = new TurnSpans(new TracingSettings(endpoint, Map.of()), "g1", "1")) {
      rig.loop.run(() -> monitor.observeTurns(session -> true, spans));
      SessionId id = rig.create("s_1", "\"model\":\"google/big\"");
      PromptSubmitted prompt = GatewayRig.prompt("p_1");
      rig.append(id, prompt);
      rig.append(rig.event(id, new SessionAssigned("w1", 1)).inEpoch(1));
      rig.append(rig.event(id, new TurnStarted()).inEpoch(1).inTurn(prompt.id()));
      rig.append(
          rig.event(id, TurnCompleted.failed("api_error", "Private words"))
              .inEpoch(1)
              .inTurn(prompt.id()));

      while (!received.contains("invoke_agent mock")) {
        received = requireNonNull(exports.poll(90, TimeUnit.SECONDS), "no span was exported");
      }
    } finally {
      collector.stop(0);
    }

    assertThat(received)
        .containsSubsequence("gen_ai.request.model", "google/big")
        .containsSubsequence("gen_ai.provider.name", "gcp.gemini")
        .containsSubsequence("error.type", "api_error")
        .doesNotContain("Private words");
  }

  private String status() {
    return Json.text(rig.loop.await(monitor::status));
  }

  private static boolean throwForBad(SessionId session) {
    if (session.value().equals("s_bad")) {
      throw new ArithmeticException(session.value());
    }
    return true;
  }
}
