package dev.drover.model.event;

/** What happens to the queue after a turn has failed and no follow-up is due. */
public enum OnFailure {
  /** The next queued prompt runs. */
  CONTINUE,
  /** The session is parked, and its queue waits for a person. */
  PARK
}
