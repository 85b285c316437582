package dev.drover.launcher.acp;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a {@code session/update} tells the editor. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "sessionUpdate")
sealed interface SessionUpdate {
  @JsonTypeName("user_message_chunk")
  record UserChunk(String messageId, ContentBlock content) implements SessionUpdate {}

  @JsonTypeName("agent_message_chunk")
  record AgentChunk(String messageId, ContentBlock content) implements SessionUpdate {
    /** Drover's own words, set apart from the agent's as a Markdown quotation. */
    static AgentChunk aside(String messageId, String text) {
      return new AgentChunk(
          messageId, new ContentBlock.Words("\n\n> " + text.replace("\n", "\n> ") + "\n\n"));
    }
  }

  @JsonTypeName("agent_thought_chunk")
  record ThoughtChunk(String messageId, ContentBlock content) implements SessionUpdate {}

  @JsonTypeName("tool_call")
  record ToolBegun(@JsonUnwrapped ToolCard card) implements SessionUpdate {}

  @JsonTypeName("tool_call_update")
  record ToolChanged(@JsonUnwrapped ToolCard card) implements SessionUpdate {}

  @JsonTypeName("plan")
  record Plan(List<Step> entries) implements SessionUpdate {
    record Step(String content, String priority, String status) {}
  }

  @JsonTypeName("available_commands_update")
  record Commands(List<Command> availableCommands) implements SessionUpdate {
    record Command(String name, String description) {}
  }

  @JsonTypeName("current_mode_update")
  record Mode(String currentModeId) implements SessionUpdate {}

  @JsonTypeName("config_option_update")
  record Options(List<SessionPickers.Picker> configOptions) implements SessionUpdate {}

  @JsonTypeName("session_info_update")
  record Info(@Nullable String title) implements SessionUpdate {}

  @JsonTypeName("usage_update")
  record ContextUsed(long used, long size) implements SessionUpdate {}

  @JsonTypeName("notice")
  record Notice(String severity, String title) implements SessionUpdate {}
}
