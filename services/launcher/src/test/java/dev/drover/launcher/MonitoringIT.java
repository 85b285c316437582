package dev.drover.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpServer;
import dev.drover.launcher.broker.FreePorts;
import dev.drover.launcher.rig.Eventually;
import dev.drover.launcher.rig.Kafka;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Program;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.Ids;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.api.Answer;
import dev.drover.model.api.UserRole;
import dev.drover.model.event.Payload.SessionReleased;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.json.Json;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
import io.opentelemetry.proto.trace.v1.Span;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.yaml.snakeyaml.Yaml;

/** What an operator sees of one turn with a tool, and of one whose worker dies. */
@ExtendWith(Kafka.class)
@Tag("slow")
class MonitoringIT {
  private static final String TRACE = "4bf92f3577b34da6a3ce929d0e0e4736";
  private static final Path FILES = Machine.CHECKOUT.resolve("deploy/monitoring");
  private static final List<Span> SPANS = new CopyOnWriteArrayList<>();

  @TempDir private static Path directory;
  @AutoClose private static Machine machine;
  private static HttpServer collector;
  private static Server gateway;
  private static Watched session;
  private static String metrics;
  private static String workersMetrics;

  @BeforeAll
  static void runTwoTurns(Kafka.Broker broker) throws IOException {
    collector = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    collector.createContext(
        "/v1/traces",
        exchange -> {
          if ("collector-key".equals(exchange.getRequestHeaders().getFirst("x-key"))) {
            ExportTraceServiceRequest.parseFrom(exchange.getRequestBody())
                .getResourceSpansList()
                .forEach(
                    resource ->
                        resource
                            .getScopeSpansList()
                            .forEach(scope -> SPANS.addAll(scope.getSpansList())));
          }
          // The last is refused, to see how that is logged.
          exchange.sendResponseHeaders(SPANS.toString().contains("lost") ? 400 : 200, -1);
          exchange.close();
        });
    collector.start();
    machine =
        new Machine(directory)
            .set("DROVER_TOKEN", "t")
            .set("DROVER_LOG_FORMAT", "json")
            .configure(
                """
      kafka: {bootstrap: '%s', prefix: watched-%s}
      agents: {demo: {providerName: acme}}
      tracing: {endpoint: 'http://127.0.0.1:%d', headers: {x-key: collector-key}}
      """
                    .formatted(broker.bootstrap(), Ids.random(), collector.getAddress().getPort()));
    int probes = FreePorts.free(1).get(0);
    Program worker = machine.drover("worker", "--id=w", "--probes=127.0.0.1:" + probes);
    gateway = machine.serve("gateway");
    worker.awaitPrinted("is (ready)");
    Eventually.holds(worker::toString, () -> gateway.client.status().problems().isEmpty());
    session =
        gateway.watch(
            new SessionId(
                gateway
                    .post(
                        "/v1/sessions",
                        "{'agent':'demo','prompt':'confidential'}",
                        "traceparent",
                        "00-" + TRACE + "-00f067aa0ba902b7-01")
                    .text("id")));
    gateway.client.answer(session.id, session.asked().id(), Answer.inWords("yes"));
    session.first(TurnCompleted.class);
    PromptId second = session.prompt("again");
    session.asked();
    workersMetrics =
        gateway
            .text(HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + probes + "/metrics")))
            .body();
    worker.kill();
    session.endOf(second);
    session.first(SessionReleased.class);
    session.prompt("waits");
    Server scraper = gateway.as("prometheus", UserRole.VIEWER);
    metrics = scraper.text(scraper.request("/metrics")).body();
  }

  @AfterAll
  static void stopCollector() {
    collector.stop(0);
  }

  @Test
  void theMetricsCountWhatHappenedUnderFewLabels() {
    assertThat(metrics.lines())
        .contains(
            "drover_turns_total{agent=\"demo\",status=\"succeeded\"} 1.0",
            "drover_turns_total{agent=\"demo\",status=\"lost\"} 1.0",
            "drover_failovers_total 1.0",
            "drover_queue_wait_seconds_count{agent=\"demo\"} 2",
            "drover_first_token_seconds_count{agent=\"demo\"} 2",
            "drover_turn_duration_seconds_count{agent=\"demo\"} 2",
            "drover_tokens_total{agent=\"demo\",kind=\"output\"} "
                + (double) session.view().usage().outputTokens(),
            "drover_sessions{state=\"pending\"} 1.0",
            "drover_sessions{state=\"running\"} 0.0",
            "drover_problem{code=\"no_workers\"} 1.0",
            "drover_problem{code=\"internal_error\"} 0.0",
            "drover_problem{code=\"disk_full\"} 0.0");
    assertThat(metrics).doesNotContain(session.id.value());
    assertThat(workersMetrics).contains("jvm_threads_live_threads");
    assertThat(machine.drover("status").finish().out())
        .contains("You are admin", "No worker is live");
  }

  @Test
  void theDashboardAndTheAlertsNameOnlyMetricsThatExistAndEachAlertIsInTheManual()
      throws IOException {
    List<String> names =
        Pattern.compile("\\b(drover|jvm|process)_\\w+")
            .matcher(String.join(" ", expressions()))
            .results()
            .map(MatchResult::group)
            .distinct()
            .toList();
    assertThat(names)
        .hasSizeGreaterThan(15)
        .allSatisfy(name -> assertThat(metrics).containsPattern("(?m)^" + name + "[ {]"));
    assertThat(
            Pattern.compile("code=\"\\w+\"")
                .matcher(String.join(" ", expressions()))
                .results()
                .map(MatchResult::group))
        .isNotEmpty()
        .allSatisfy(label -> assertThat(metrics).contains(label));
    assertThat(Files.readString(Machine.CHECKOUT.resolve("docs/operating/troubleshooting.md")))
        .contains(alerts().findValuesAsText("alert"));
  }

  @Test
  @Tag("tools")
  void aRealPrometheusScrapesRaisesAnAlertAndAnswersEveryQuery() throws IOException {
    Path settings =
        Machine.write(
            directory.resolve("prometheus.yaml"),
            """
   global: {scrape_interval: 1s, evaluation_interval: 1s}
   rule_files: ['%s']
   scrape_configs: [{job_name: drover, authorization: {credentials: t}, static_configs: [{targets: ['%s']}]}]
   """
                .formatted(FILES.resolve("alerts.yaml"), gateway.url.getAuthority()));
    String address = "127.0.0.1:" + FreePorts.free(1).get(0);
    Program prometheus =
        machine.exec("prometheus", "--config.file=" + settings, "--web.listen-address=" + address);
    prometheus.awaitPrinted("(ready to receive)");
    Function<String, String> ask =
        query ->
            gateway
                .text(
                    HttpRequest.newBuilder(
                        URI.create(
                            "http://%s/api/v1/query?query=%s"
                                .formatted(
                                    address,
                                    URLEncoder.encode(
                                        query.replace("$__rate_interval", "1m"), UTF_8)))))
                .body();

    Eventually.holds(prometheus::toString, () -> ask.apply("ALERTS").contains("DroverNoWorkers"));
    assertThat(ask.apply("ALERTS")).doesNotContain("DroverDown", "DroverDiskFull");
    assertThat(expressions().stream().map(ask))
        .allMatch(answer -> answer.contains("\"status\":\"success\""));
  }

  @Test
  void aTurnsSpansContinueItsCallersTraceAndOutliveItsWorker() {
    Eventually.holds(
        SPANS::toString,
        () ->
            SPANS.stream().filter(span -> span.getName().equals("invoke_agent demo")).count() == 2);
    Map<Boolean, List<Span>> byTrace =
        SPANS.stream()
            .collect(
                Collectors.partitioningBy(
                    span ->
                        HexFormat.of().formatHex(span.getTraceId().toByteArray()).equals(TRACE)));
    List<Span> first = byTrace.get(true);
    Span turn = first.get(2);
    assertThat(first)
        .extracting(Span::getName)
        .containsExactly("queue", "execute_tool Edit", "invoke_agent demo");
    assertThat(HexFormat.of().formatHex(turn.getParentSpanId().toByteArray()))
        .isEqualTo("00f067aa0ba902b7");
    assertThat(first.subList(0, 2))
        .allSatisfy(
            part -> {
              assertThat(part.getParentSpanId()).isEqualTo(turn.getSpanId());
              assertThat(part.getEndTimeUnixNano())
                  .isBetween(turn.getStartTimeUnixNano(), turn.getEndTimeUnixNano());
            });
    assertThat(turn.getKind()).isEqualTo(Span.SpanKind.SPAN_KIND_CLIENT);
    assertThat(turn.getAttributesList())
        .extracting(attribute -> attribute.getKey() + "=" + attribute.getValue().getStringValue())
        .contains("gen_ai.provider.name=acme");
    assertThat(byTrace.get(false).toString())
        .contains(
            "lost", "unfinished", "STATUS_CODE_ERROR", "error.type", "acme", session.id.value());
    assertThat(SPANS.toString()).doesNotContain("confidential");
  }

  @Test
  void theLogIsJsonAndNamesTheSession() {
    gateway.process.awaitPrinted("(Failed to export)");
    List<ObjectNode> lines =
        gateway
            .process
            .err()
            .lines()
            .filter(line -> !line.startsWith("Configuration: "))
            .map(line -> Json.parseObject(line.getBytes(UTF_8)))
            .toList();
    assertThat(
            lines.stream()
                .filter(line -> line.path("session").asText().equals(session.id.value()))
                .map(line -> line.path("level").asText() + " " + line.path("message").asText()))
        .containsSubsequence(
            "INFO session.created",
            "INFO session.assigned",
            "INFO turn.completed",
            "WARN The session has lost its worker");
    assertThat(lines.toString())
        .contains("admin did createToken")
        .doesNotContain("confidential", "collector-key");
  }

  private static JsonNode alerts() throws IOException {
    return Json.tree(new Yaml().load(Files.readString(FILES.resolve("alerts.yaml"))));
  }

  private static List<String> expressions() throws IOException {
    return Stream.of(alerts(), Json.parseObject(Files.readAllBytes(FILES.resolve("grafana.json"))))
        .flatMap(file -> file.findValuesAsText("expr").stream())
        .toList();
  }
}
