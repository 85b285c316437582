package dev.drover.model.event;

/** What a person does in a session's sandbox, beside its agent. */
public enum ChannelKind {
  /** Runs one command. */
  EXEC,
  TERMINAL,
  /** Connects to a server. */
  PORT;

  /** Whether it runs a program, which may change the workspace. */
  public boolean runsAProgram() {
    return this != PORT;
  }
}
