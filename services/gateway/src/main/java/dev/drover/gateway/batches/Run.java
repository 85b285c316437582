package dev.drover.gateway.batches;

import dev.drover.gateway.sessions.SessionCreation;
import dev.drover.model.Ids;
import dev.drover.model.SessionId;
import dev.drover.model.event.BatchRun;
import dev.drover.model.event.Request;

/**
 * One run of an item. Each has at most one task.
 *
 * @param number from 1, and one more at each retry
 */
record Run(int item, int number) {
  static Run of(BatchRun named) {
    return new Run(named.item(), named.run());
  }

  BatchRun in(String batch) {
    return new BatchRun(batch, item, number);
  }

  /** What marks the creation of its task, on every gateway alike. */
  Request requestIn(String batch) {
    return new Request(Ids.digest("batch", batch, toString()), batch);
  }

  SessionId taskIn(String batch) {
    return SessionCreation.idFor(requestIn(batch).id());
  }

  @Override
  public String toString() {
    return item + "." + number;
  }
}
