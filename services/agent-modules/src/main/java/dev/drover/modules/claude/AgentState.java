package dev.drover.modules.claude;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.agent.Driver;
import dev.drover.model.event.Payload.AgentChanged;
import dev.drover.model.event.Payload.AgentUpdated;
import dev.drover.model.event.Payload.ConversationUpdated;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reports what the CLI says of itself: its conversation, its model and its mode. */
final class AgentState {
  private final Driver.Port port;
  private @Nullable AgentUpdated told;

  AgentState(Driver.Port port) {
    this.port = port;
  }

  boolean isKnown() {
    return told != null;
  }

  @Nullable String model() {
    return told == null ? null : told.model();
  }

  void onInit(JsonNode init) {
    String conversation = init.path("session_id").textValue();
    if (conversation != null && !port.conversation().equals(Optional.of(conversation))) {
      port.emit(new ConversationUpdated(conversation));
    }
    tell(
        new AgentUpdated(
            init.path("claude_code_version").textValue(),
            init.path("model").textValue(),
            init.path("permissionMode").textValue(),
            List.of(),
            ClaudeDriver.MODES,
            init.path("slash_commands").valueStream().map(JsonNode::asText).toList()));
  }

  /** A status names the mode when the CLI switches, as on entering or leaving a plan. */
  void onStatus(JsonNode status) {
    String mode = status.path("permissionMode").asText();
    AgentUpdated before = told;
    if (before != null && ClaudeDriver.MODES.contains(mode) && !mode.equals(before.mode())) {
      port.emit(new AgentChanged(null, mode));
      tell(
          new AgentUpdated(
              before.version(),
              before.model(),
              mode,
              before.models(),
              before.modes(),
              before.commands()));
    }
  }

  /** Only {@code /model} is a choice. Another model in an init may be a passing fallback. */
  void onAssistant(JsonNode message) {
    JsonNode command = message.path("local_command_run");
    String model = command.path("args").asText().strip();
    if (command.path("command").asText().equals("model")
        && model.matches("\\S{1,200}")
        && message.at("/message/content/0/text").asText().startsWith("Set model to ")) {
      port.emit(new AgentChanged(model, null));
    }
  }

  private void tell(AgentUpdated now) {
    if (!now.equals(told)) {
      told = now;
      port.emit(now);
    }
  }
}
