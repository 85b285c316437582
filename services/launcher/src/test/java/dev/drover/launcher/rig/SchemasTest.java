package dev.drover.launcher.rig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.model.json.Json;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/**
 * Both published schemas know an event's data by its type, and admit the types of later releases.
 */
class SchemasTest {
  private static final List<Consumer<JsonNode>> CHECKS =
      List.of(Schemas::checkEvent, Schemas::checkFrame);

  private static JsonNode event(String type, String data) {
    String json = "{'seq':7,'session':'s','type':'%s','time':'2026-01-02T03:04:05.678Z','data':%s}";
    return Json.parseObject(json.formatted(type, data).replace('\'', '"').getBytes(UTF_8));
  }

  @Test
  void laterTypesAndLaterFieldsAreValid() {
    for (Consumer<JsonNode> check : CHECKS) {
      assertThatCode(
              () -> {
                check.accept(event("mood.changed", "{'to':'calm'}"));
                check.accept(event("turn.completed", "{'status':'succeeded','mood':'calm'}"));
              })
          .doesNotThrowAnyException();
    }
  }

  @Test
  void aTimeMustBeOne() {
    JsonNode event = ((ObjectNode) event("mood.changed", "{}")).put("time", "yesterday");
    assertThatThrownBy(() -> Schemas.checkFrame(event)).isInstanceOf(AssertionError.class);
  }

  @Test
  void anAnswerMustHaveWhatItsRouteRequires() {
    assertThatThrownBy(() -> Schemas.checkResponse("GET", "/v1/me", 200, Json.object()))
        .hasMessageContaining("required");
  }

  @Test
  void aKnownTypeWithTheDataOfAnotherIsNot() {
    for (Consumer<JsonNode> check : CHECKS) {
      assertThatThrownBy(
              () -> check.accept(event("turn.completed", "{'level':'info','text':'hi'}")))
          .isInstanceOf(AssertionError.class);
    }
  }
}
