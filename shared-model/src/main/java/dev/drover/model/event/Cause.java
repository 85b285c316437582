package dev.drover.model.event;

import dev.drover.model.internal.SinceFold;

/** Why Drover has sent a prompt of its own. */
public enum Cause {
  /** The turn was lost with its worker. */
  LOST,
  /** A provider's limit or outage ended the turn. */
  @SinceFold(3)
  LIMIT,
  /** The session's check failed. */
  @SinceFold(3)
  CHECK,
  /** The task's answer did not fit its schema. */
  @SinceFold(3)
  SCHEMA,
  /** The session's pull request has feedback. This follows up no turn: it is a new request. */
  @SinceFold(3)
  REVIEW
}
