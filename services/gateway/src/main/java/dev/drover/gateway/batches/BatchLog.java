package dev.drover.gateway.batches;

import io.vertx.core.Future;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;

/** The batches' topic. The runner uses it only through this, so its simulation needs no broker. */
interface BatchLog {
  BatchTable table();

  /** Completes once the table has all that any gateway has stored so far. */
  Future<Void> catchUp();

  /** Completes once the table has these records. */
  Future<Void> write(String batch, List<? extends BatchRecord> records);

  /** Deletes records by their names, and completes once the table is without them. */
  Future<Void> erase(String batch, Collection<String> names);

  /** The listener hears the id of each batch that has changed in the table. */
  void listen(Consumer<String> listener);
}
