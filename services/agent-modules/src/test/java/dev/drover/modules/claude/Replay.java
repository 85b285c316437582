package dev.drover.modules.claude;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.internal.Records;
import dev.drover.model.json.Json;
import dev.drover.model.session.Prompt;
import dev.drover.modules.Wire;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Plays a recording of the real CLI to a driver. For each line that was written to the CLI, it
 * gives the driver the matching command and checks that the driver writes that same line.
 */
final class Replay {
  private Replay() {}

  static Wire wire(String conversation) {
    return new Wire(ClaudeCode.module(), ClaudeDriver::new, conversation, null, null);
  }

  static Wire wireWith(String setting, Object value) {
    return new Wire(
        ClaudeCode.module(),
        port -> {
          ((Wire) port).settings = Records.with(port.settings(), setting, value);
          return new ClaudeDriver(port);
        },
        null,
        null,
        null);
  }

  static Wire of(String recording) {
    return play(wire(null), recording, message -> {});
  }

  static Wire play(Wire wire, String recording, Consumer<ObjectNode> change) {
    Map<String, String> ourIds = new HashMap<>();
    for (ObjectNode entry : Wire.recording("claude/" + recording)) {
      if (entry.get("out") instanceof ObjectNode message) {
        if (message.has("user_message_uuids")) {
          message.set(
              "user_message_uuids",
              Json.tree(
                  message
                      .path("user_message_uuids")
                      .valueStream()
                      .map(id -> ourIds.get(id.asText()))
                      .toList()));
        }
        change.accept(message);
        wire.driver.onMessage(message);
      } else {
        ObjectNode written = (ObjectNode) entry.get("in");
        command(wire, written, ourIds);
        // As it was read from the wire, where an int and a long are alike.
        assertThat(Json.parseObject(Json.bytes(wire.lastSent()))).isEqualTo(written);
      }
    }
    return wire;
  }

  private static void command(Wire wire, ObjectNode written, Map<String, String> ourIds) {
    switch (written.path("type").asText()) {
      case "user" -> {
        Prompt prompt = Prompt.of(written.at("/message/content/0/text").asText());
        if (ourIds.size() > wire.all(TurnCompleted.class).size()) {
          wire.driver.steer(prompt);
        } else {
          wire.driver.prompt(prompt);
        }
        String ours = wire.lastSent().path("uuid").asText();
        ourIds.put(written.path("uuid").asText(ours), ours);
        written.put("uuid", ours);
      }
      case "control_request" -> {
        wire.driver.interrupt();
        written
            .<ObjectNode>set("request_id", wire.lastSent().get("request_id"))
            .withObject("request")
            .put("cancel_queued", true);
      }
      default -> {
        JsonNode verdict = written.at("/response/response");
        JsonNode colour = verdict.at("/updatedInput/answers/Which colour?");
        List<InteractionRequested> asked = wire.all(InteractionRequested.class);
        Map<String, List<String>> answers = new HashMap<>();
        verdict
            .path("content")
            .forEachEntry((id, value) -> answers.put(id, List.of(value.asText())));
        if (!colour.isMissingNode()) {
          answers.put("q1", List.of(colour.asText()));
        }
        wire.driver.answer(
            new InteractionResolved(
                asked.get(asked.size() - 1).id(),
                Decision.valueOf(verdict.path("behavior").asText("allow").toUpperCase(Locale.ROOT)),
                null,
                answers,
                verdict.path("message").textValue(),
                "test"));
      }
    }
  }
}
