package dev.drover.model.api;

/** Whose key or sign-in a session uses. */
public enum CredentialSource {
  /** Its owner's. */
  PERSONAL,
  PROJECT,
  /** What an admin has stored for the agent, or what the worker has. */
  CLUSTER,
  /** It has none of its own, and a team forbids it the cluster's. */
  NONE
}
