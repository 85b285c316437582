package dev.drover.worker.workspace;

/** What a session's agent is doing on this worker, which limits what a request may change. */
public enum AgentActivity {
  /** The session is not hosted here, so its copy may be replaced. */
  ABSENT,
  /** An agent may be running in the workspace, between two turns. */
  IDLE,
  /** A turn or a line agent is running. */
  WORKING
}
