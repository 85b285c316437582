package dev.drover.gateway.face.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.model.internal.McpHeaders;
import dev.drover.model.json.Json;
import io.vertx.core.MultiMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NegotiationTest {
  @ParameterizedTest
  @CsvSource({
    "2025-03-26, 2025-03-26",
    "2025-06-18, 2025-06-18",
    "2025-11-25, 2025-11-25",
    "2026-07-28, 2025-11-25",
    "2024-11-05, 2025-11-25"
  })
  void initializeAgreesOnlyOnARevisionThatHasIt(String wanted, String agreed) {
    ObjectNode request = request("initialize", "'protocolVersion':'" + wanted + "'");
    assertThat(outcome(request, headers())).isEqualTo(agreed);
    assertThat(outcome(request, headers().add(McpHeaders.VERSION, "2026-07-28"))).isEqualTo(agreed);
  }

  @ParameterizedTest
  @CsvSource({
    "tools/list, , 2025-03-26",
    "tools/list, 2025-06-18, 2025-06-18",
    "tools/list, 2026-07-28, 400 -32602",
    "tools/list, 2099-01-01, 400 -32022",
    "server/discover, , 400 -32602"
  })
  void withoutMetadataTheHeaderNamesTheRevision(String method, String header, String expected) {
    MultiMap headers = header == null ? headers() : headers().add(McpHeaders.VERSION, header);
    assertThat(outcome(request(method, ""), headers)).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"list_agents", "日本語", " padded ", "two\r\nlines", "=?base64?x?=", ""})
  void theHeadersThatTheClientWritesAreAccepted(String tool) {
    ObjectNode call = call("2026-07-28", tool);
    MultiMap headers = headersFor(call);

    assertThat(headers.get(McpHeaders.NAME)).matches("[!-~]+");
    assertThat(outcome(call, headers)).isEqualTo("2026-07-28");
  }

  @ParameterizedTest
  @ValueSource(strings = {McpHeaders.VERSION, McpHeaders.METHOD, McpHeaders.NAME})
  void aHeaderThatIsMissingDifferentOrRepeatedIsRefused(String header) {
    ObjectNode call = call("2026-07-28", "cancel_task");

    assertThat(outcome(call, headersFor(call).remove(header))).isEqualTo("400 -32020");
    assertThat(outcome(call, headersFor(call).set(header, "2025-11-25"))).isEqualTo("400 -32020");
    assertThat(outcome(call, headersFor(call).add(header, "other"))).isEqualTo("400 -32020");
  }

  @Test
  void onlyTheNameMayBeBase64AndItMustBeWellFormed() {
    ObjectNode call = call("2026-07-28", "get_diff");

    assertThat(outcome(call, headersFor(call).set(McpHeaders.NAME, "=?base64?Z2V0X2RpZmY=?=")))
        .isEqualTo("2026-07-28");
    assertThat(outcome(call, headersFor(call).set(McpHeaders.NAME, "=?base64?Z2V0!X2RpZmY=?=")))
        .isEqualTo("400 -32020");
    assertThat(
            outcome(call, headersFor(call).set(McpHeaders.METHOD, "=?base64?dG9vbHMvY2FsbA==?=")))
        .isEqualTo("400 -32020");
  }

  @Test
  void aLaterRevisionIsToldTheSupportedOnesWhateverItsOtherHeaders() {
    assertThat(outcome(call("2099-01-01", "x"), headers().add(McpHeaders.VERSION, "2099-01-01")))
        .isEqualTo("400 -32022");
  }

  @Test
  void aClientMayPickAnEarlierRevisionFromThoseThatWereListed() {
    assertThat(outcome(call("2025-11-25", "x"), headers().add(McpHeaders.VERSION, "2025-11-25")))
        .isEqualTo("2025-11-25");
  }

  /** The revision, or else the HTTP status and the JSON-RPC code. */
  private static String outcome(ObjectNode request, MultiMap headers) {
    try {
      return Negotiation.revisionOf(request, headers).date;
    } catch (McpError e) {
      return e.status + " " + e.json.path("code");
    }
  }

  private static ObjectNode call(String revision, String tool) {
    ObjectNode call =
        request("tools/call", "'_meta':{'io.modelcontextprotocol/clientCapabilities':{}}");
    call.withObject("/params").put("name", tool);
    call.withObject("/params/_meta").put("io.modelcontextprotocol/protocolVersion", revision);
    return call;
  }

  private static ObjectNode request(String method, String params) {
    String json = "{'method':'%s','params':{%s}}".formatted(method, params);
    return Json.parseObject(json.replace('\'', '"').getBytes(UTF_8));
  }

  private static MultiMap headersFor(ObjectNode request) {
    MultiMap headers = headers();
    McpHeaders.of(request).forEach((name, value) -> headers.add(name, McpHeaders.encode(value)));
    return headers;
  }

  private static MultiMap headers() {
    return MultiMap.caseInsensitiveMultiMap();
  }
}
