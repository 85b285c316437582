package dev.drover.model.event;

/** What a user other than its owner may do with a session. Each includes those before it. */
public enum Access {
  NONE,
  /** Read its events and its files. */
  VIEW,
  /** Also prompt, answer, change, fork and stop it. */
  CONTROL
}
