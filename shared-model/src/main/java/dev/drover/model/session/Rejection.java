package dev.drover.model.session;

/** Why the fold turned an event down. */
public enum Rejection {
  /** The log does not start with {@code session.created}. */
  UNKNOWN_SESSION,
  ALREADY_CREATED,
  /** A request with the same id was accepted in the last 24 hours. */
  DUPLICATE_REQUEST,
  /** The event's epoch is not the current one, or that epoch has no owner. */
  STALE_EPOCH,
  ALREADY_OWNED,
  /** A stop has been requested, or has happened. */
  SESSION_STOPPED,
  NOT_STOPPED,
  SESSION_PARKED,
  DUPLICATE_PROMPT,
  /** The prompt is not one that is waiting, so it has already started, ended or been cancelled. */
  NOT_QUEUED,
  /** A prompt that is running, or one that is queued, must be settled first. */
  WORK_OUTSTANDING,
  DUPLICATE_INTERACTION,
  /** The interaction was never requested, or an earlier answer won. */
  NOT_OPEN,
  /** The agent is to be replaced before another turn. */
  RECALLED,
  /** The settings have changed since the writer read them, or it changes one that is fixed. */
  STALE_SETTINGS,
  /** It needs a session that is parked, and for an edit one that no worker runs. */
  NOT_PARKED,
  TOO_MANY_SHARES,
  /**
   * A follow-up or a park must come before the turn, or the step that it takes is no longer due.
   */
  NOT_DUE,
  /** The session has as many channels as it may, or one with that id. */
  TOO_MANY_CHANNELS,
  /** The session was used, or another rewind was started, since this rewind began. */
  OVERTAKEN,
  /** The fold threw on the event. Its readers give this verdict in its place. */
  UNFOLDABLE
}
