package dev.drover.launcher.rig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.networknt.schema.Schema;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.json.Json;
import dev.drover.platform.disk.Disk;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The official ACP client, with {@code drover acp} as its agent. Closing it holds every line of the
 * agent's stdout to ACP's published schema. In JSON, single quotes stand for double ones.
 */
public final class AcpEditor implements AutoCloseable {
  private static final JsonNode TYPES =
      Json.parseObject(
              Disk.read(
                  Machine.CHECKOUT.resolve(
                      ".ci/node_modules/@agentclientprotocol/sdk/schema/v1/schema.json")))
          .get("$defs");
  private static final Map<String, Schema> VALIDATORS = new HashMap<>();

  private final Machine machine;
  private final Program program;
  private final Set<JsonNode> seenAsks = new HashSet<>();
  private int serial;

  public AcpEditor(Machine machine, String capabilities, String... arguments) {
    this.machine = machine;
    String script = TwoGateways.RESOURCES.resolve("editor.mjs").toString();
    program =
        machine.exec(
            Stream.concat(Stream.of("node", script, Machine.DROVER, "acp"), Stream.of(arguments))
                .toArray(String[]::new));
    call("initialize", "'protocolVersion':1,'clientCapabilities':{%s}", capabilities);
  }

  public SessionId newSession() {
    JsonNode opened = call("session/new", "'cwd':'%s','mcpServers':[]", machine.work);
    return new SessionId(opened.path("sessionId").asText());
  }

  public JsonNode load(SessionId id) {
    return call("session/load", "'sessionId':'%s','cwd':'%s','mcpServers':[]", id, machine.work);
  }

  public int prompt(SessionId id, String text) {
    return send(
        "session/prompt", "'sessionId':'%s','prompt':[{'type':'text','text':'%s'}]", id, text);
  }

  public String stopReason(int prompt) {
    return result(prompt).path("stopReason").asText();
  }

  public void cancel(SessionId id) {
    type("{'method':'session/cancel','params':{'sessionId':'%s'}}".formatted(id));
  }

  /** The result of a request that must succeed. */
  public JsonNode call(String method, String fields, Object... values) {
    return result(send(method, fields, values));
  }

  /** Returns the request's number, without waiting. */
  @SuppressWarnings("AnnotateFormatMethod") // A wrong format fails the test that has it.
  public int send(String method, String fields, Object... values) {
    type(
        "{'ref':%d,'method':'%s','params':{%s}}"
            .formatted(++serial, method, fields.formatted(values)));
    return serial;
  }

  public JsonNode result(int request) {
    JsonNode response = await(fact -> fact.path("ref").asInt() == request);
    assertThat(response.has("result")).as("%s", response).isTrue();
    return response.get("result");
  }

  /** Such as "-32602 The prompt is empty." */
  public String error(int request) {
    JsonNode error = await(fact -> fact.path("ref").asInt() == request).path("error");
    return error.path("code") + " " + error.path("message").asText();
  }

  /** The session's next request to the user. */
  public JsonNode asked(SessionId id) {
    JsonNode next = await(fact -> isAsk(fact, id) && !seenAsks.contains(fact));
    seenAsks.add(next);
    return next;
  }

  public long timesAsked(SessionId id) {
    return facts().filter(fact -> isAsk(fact, id)).count();
  }

  public void reply(JsonNode asked, String fields) {
    type("{'reply':%s,'result':{%s}}".formatted(asked.get("asked"), fields));
  }

  public void press(JsonNode asked, String option) {
    reply(asked, "'outcome':{'outcome':'selected','optionId':'%s'}".formatted(option));
  }

  public void awaitWithdrawn(JsonNode asked) {
    await(fact -> fact.path("withdrawn").equals(asked.get("asked")));
  }

  /** The updates so far whose kind matches. */
  public List<JsonNode> updates(SessionId id, String kinds) {
    return facts()
        .filter(fact -> fact.path("sessionId").asText().equals(id.value()))
        .map(fact -> fact.path("update"))
        .filter(update -> update.path("sessionUpdate").asText().matches(kinds))
        .toList();
  }

  public String text(SessionId id, String kind) {
    return updates(id, kind).stream()
        .map(chunk -> chunk.at("/content/text").asText())
        .collect(Collectors.joining());
  }

  public String said(SessionId id) {
    return text(id, "agent_message_chunk");
  }

  public void awaitUpdate(SessionId id, String kind, String part) {
    Eventually.holds(
        () -> part + " in " + updates(id, kind),
        () -> (text(id, kind) + updates(id, kind)).contains(part.replace('\'', '"')));
  }

  @Override
  public void close() {
    program.succeeds();
    // A gateway that a test restarts may be slow to come back.
    assertThat(program.err().lines()).allMatch(line -> line.startsWith("Still trying. "));
    Map<JsonNode, String> methods =
        wire("sent")
            .filter(message -> message.has("id") && message.has("method"))
            .collect(Collectors.toMap(sent -> sent.get("id"), sent -> sent.get("method").asText()));
    wire("received")
        .forEach(
            message -> {
              assertThat(message.path("jsonrpc").asText()).isEqualTo("2.0");
              if (message.has("method")) {
                check(typeOf(message.get("method").asText(), false), message.get("params"));
              } else if (message.has("result")) {
                check(typeOf(methods.get(message.get("id")), true), message.get("result"));
              } else {
                check("Error", message.get("error"));
              }
            });
  }

  private static boolean isAsk(JsonNode fact, SessionId id) {
    return fact.has("asked") && fact.at("/params/sessionId").asText().equals(id.value());
  }

  private static String typeOf(String method, boolean response) {
    return TYPES
        .propertyStream()
        .filter(type -> type.getValue().path("x-method").asText().equals(method))
        .map(Map.Entry::getKey)
        .filter(name -> name.endsWith("Response") == response)
        .findFirst()
        .orElseThrow(() -> new AssertionError("ACP has no " + method));
  }

  private static void check(String type, JsonNode json) {
    Schemas.check(
        VALIDATORS.computeIfAbsent(
            type,
            name ->
                Schemas.validator(
                    Json.object().put("$ref", "#/$defs/" + name).set("$defs", TYPES))),
        json);
  }

  private void type(String json) {
    program.type(json.replace('\'', '"') + "\n");
  }

  private JsonNode await(Predicate<JsonNode> wanted) {
    Eventually.holds(
        () -> Text.tail(program.out(), 5000) + program.err(), () -> facts().anyMatch(wanted));
    return facts().filter(wanted).findFirst().orElseThrow();
  }

  private Stream<JsonNode> wire(String direction) {
    return facts()
        .filter(fact -> fact.has(direction))
        .map(fact -> parse(fact.get(direction).asText()));
  }

  private Stream<JsonNode> facts() {
    String printed = program.out();
    return printed.substring(0, printed.lastIndexOf('\n') + 1).lines().map(AcpEditor::parse);
  }

  private static JsonNode parse(String line) {
    return Json.parseObject(line.getBytes(UTF_8));
  }
}
