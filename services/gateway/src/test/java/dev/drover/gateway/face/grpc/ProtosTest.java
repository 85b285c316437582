package dev.drover.gateway.face.grpc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.gateway.store.PublishedEvent;
import dev.drover.model.json.Json;
import dev.drover.proto.v1.Event;
import dev.drover.proto.v1.Task;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class ProtosTest {
  private static Event convert(String type, String data) {
    String json = "{'session':'s','type':'%s','time':'2026-01-02T03:04:05.678Z','data':%s,'v':1}";
    return new Protos()
        .event(
            PublishedEvent.ofRecord(
                7, type, json.formatted(type, data).replace('\'', '"').getBytes(UTF_8)));
  }

  @Test
  void whatProtobufCannotHoldComesAsJson() {
    String deep = "{'message':" + "{'a':".repeat(150) + "1" + "}".repeat(151);
    assertThat(convert("mood.changed", "{'to':'calm'}").getJson()).isEqualTo("{\"to\":\"calm\"}");
    assertThat(convert("session", "{}").getJson()).isEqualTo("{}");
    assertThat(convert("native", deep).getJson()).isEqualTo(deep.replace('\'', '"'));
    assertThat(convert("notice", "{'level':'info','text':'hi','new':1}").getNotice().getText())
        .isEqualTo("hi");
  }

  @Test
  void aResultOfAnyDepthComesAsJsonAndAShallowOneAlsoAsAValue() throws IOException {
    String deep = "{\"input\":".repeat(100) + "1" + "}".repeat(100);
    String shallow = "{\"input\":".repeat(27) + "9007199254740993" + "}".repeat(27);

    assertThat(taskWith(deep)).returns(deep, Task::getResultJson).returns(false, Task::hasResult);
    assertThat(taskWith(shallow))
        .returns(shallow, Task::getResultJson)
        .returns(true, Task::hasResult);
  }

  private static Task taskWith(String result) throws IOException {
    JsonNode task = Json.parseObject(("{\"result\":" + result + "}").getBytes(UTF_8));
    return Task.parseFrom(new Protos().fill(Task.newBuilder(), task).build().toByteArray());
  }
}
