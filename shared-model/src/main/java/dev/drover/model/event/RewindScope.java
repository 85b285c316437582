package dev.drover.model.event;

/** What a rewind puts back. */
public enum RewindScope {
  BOTH,
  FILES,
  CONVERSATION;

  public boolean hasFiles() {
    return this != CONVERSATION;
  }

  public boolean hasConversation() {
    return this != FILES;
  }

  /** Such as "the files", for a sentence. */
  public String describe() {
    return switch (this) {
      case BOTH -> "the files and the conversation";
      case FILES -> "the files";
      case CONVERSATION -> "the conversation";
    };
  }
}
