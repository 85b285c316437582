package dev.drover.gateway.workspace;

import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.store.EventRange;
import dev.drover.model.SessionId;
import dev.drover.model.event.Payload;
import dev.drover.model.json.Json;
import io.vertx.core.Future;

/** Reads back the event that a request wrote, to answer its repeat. */
final class RecordedData {
  private RecordedData() {}

  static <T extends Payload> Future<T> at(SessionLog log, SessionId id, long seq, Class<T> type) {
    return log.query(store -> store.events(id, new EventRange(seq - 1, seq + 1, 1, false, true, 1)))
        .map(page -> Json.convert(page.events().get(0).tree().path("data"), type));
  }
}
