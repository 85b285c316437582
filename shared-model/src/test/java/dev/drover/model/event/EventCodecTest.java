package dev.drover.model.event;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.MessageDelta;
import dev.drover.model.event.Payload.SessionCreated;
import dev.drover.model.event.Payload.Unknown;
import dev.drover.model.event.Payload.UsageUpdated;
import dev.drover.model.json.Json;
import dev.drover.model.json.MalformedJsonException;
import java.time.Instant;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EventCodecTest {
  private static final String HEAD = "{\"session\":\"s_1\",\"time\":\"2026-01-02T03:04:05.000Z\",";

  private static Event event(Payload data) {
    return Event.of(new SessionId("s_1"), Instant.parse("2026-01-02T03:04:05Z"), data);
  }

  private static byte[] record(String rest) {
    return (HEAD + rest.replace('\'', '"')).getBytes(UTF_8);
  }

  @Test
  void clientsGetTheEnvelopeOfTheContract() {
    Event delta = event(new MessageDelta("m1", "Hel")).inTurn(new PromptId("p_1")).inEpoch(2);
    assertThat(new String(EventCodec.publish(812, EventCodec.encode(delta)), UTF_8))
        .isEqualTo(
            """
            {"seq":812,"session":"s_1","type":"message.delta","time":"2026-01-02T03:04:05.000Z",\
            "turn":"p_1","epoch":2,"data":{"message":"m1","text":"Hel"},"v":1}\
            """);
  }

  @Test
  void settingsAndUsageLieFlatInTheirData() {
    JsonNode created = Json.tree(new SessionCreated(Settings.of("bot", true), null, "ann"));
    assertThat(created.path("agent").asText()).isEqualTo("bot");
    assertThat(Json.tree(new UsageUpdated(Usage.NONE)).has("inputTokens")).isTrue();
  }

  @Test
  void anyTextSurvivesTheLog() {
    Event event = event(new MessageDelta("m", "🚀 \u2028 \0 lone \ud83d then \ude80 \r\n"));
    assertThat(EventCodec.decode(EventCodec.encode(event))).isEqualTo(event);
  }

  @Test
  void newTypesAndFieldsPassThroughOnOneLine() {
    byte[] stored = record("'type':'mood.changed',\r\n'data':{'to':'calm'},'extra':[1],'v':1}");
    assertThat(EventCodec.decode(stored).type()).isEqualTo("mood.changed");
    assertThat(new String(EventCodec.publish(3, stored), UTF_8))
        .contains("\"extra\":[1]")
        .doesNotContain("\n", "\r");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'type':'output'",
        "'type':'turn.started','data':{}}",
        "'type':'turn.started','data':null,'v':1}",
        "'type':'turn.started','data':{},'seq':4,'v':1}",
        "'type':'turn.started','data':{},'v':1} trailing",
        "'type':'session.created','data':{'by':'ann'},'v':1}",
        "'type':'prompt.submitted','data':{'id':'../x','text':'','by':'a'},'v':1}",
        "'type':'output','data':{'stream':'stdout','lines':[null]},'v':1}",
        "'type':'turn.completed','data':{'status':'odd'},'v':1}",
        "'type':'turn.started','data':{},'time':'+999999999-01-01T00:00:00Z','v':1}"
      })
  void aRecordThatIsNoEventIsMalformed(String rest) {
    assertThatThrownBy(() -> EventCodec.decode(record(rest)))
        .isInstanceOf(MalformedJsonException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"'v':2}", "'type':'x','data':{},'v':1,'fold':4}"})
  void aRecordForALaterReleaseIsNotSkipped(String rest) {
    assertThatThrownBy(() -> EventCodec.decode(record(rest)))
        .isInstanceOf(NewerFormatException.class);
  }

  @Test
  void anOldClientReadsPastDataThatItCannotBind() {
    byte[] served = record("'seq':9,'type':'control.requested','data':{'action':'fly'},'v':1}");
    assertThat(EventCodec.readPublished(Json.parseObject(served)).data())
        .isInstanceOf(Unknown.class);
  }

  @Test
  void aPreviewKeepsIdsAndShape() {
    ObjectNode input = Json.object().put("content", "é".repeat(3_000_000));
    IntStream.range(0, 50_000).forEach(i -> input.put("key" + i, i));
    Payload preview =
        Preview.of(InteractionRequested.permission("i1", "Write", "c1", input), 50_000);

    assertThat(Json.bytes(preview).length).isLessThanOrEqualTo(50_000);
    InteractionRequested cut = (InteractionRequested) preview;
    assertThat(cut.id()).isEqualTo("i1");
    assertThat(cut.options()).hasSize(2);
    assertThat(cut.input().path("content").asText()).startsWith("éé").endsWith("…");
  }
}
