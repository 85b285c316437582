package dev.drover.launcher.chat;

import dev.drover.model.PromptId;

/** What a chat is for, which decides when it ends. */
public sealed interface EndCondition {
  /** Until this prompt has its result, which may be that of a follow-up. */
  record Turn(PromptId id) implements EndCondition {}

  /** Until the line agent exits. Ctrl-C stops it. */
  record AgentExit() implements EndCondition {}

  /** Until the user leaves. Lines that they type are prompts. */
  record Conversation() implements EndCondition {}
}
