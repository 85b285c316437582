package dev.drover.model.event;

/** What follows a turn that has failed for good. */
public enum OnFailure {
  /** The next queued prompt runs. */
  CONTINUE,
  /** The session is parked, and its queue waits for a person. */
  PARK
}
