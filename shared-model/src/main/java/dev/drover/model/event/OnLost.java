package dev.drover.model.event;

/** What follows a turn that was lost with its worker. */
public enum OnLost {
  /** The session waits for the user's next prompt. */
  WAIT,
  /** Drover sends a prompt that asks the agent to check its work and go on. */
  CONTINUE
}
