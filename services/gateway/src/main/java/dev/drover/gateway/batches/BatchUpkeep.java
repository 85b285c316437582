package dev.drover.gateway.batches;

import dev.drover.gateway.batches.BatchRecord.Definition;
import dev.drover.gateway.loop.Faults;
import dev.drover.model.SessionId;
import io.vertx.core.Future;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Erases the batches that have expired, and the records that a deletion or a crash has left without
 * a definition.
 */
final class BatchUpkeep {
  /** Longer than the storing of a batch can take. */
  static final Duration GRACE = Duration.ofMinutes(1);

  private static final int RECORDS_AT_ONCE = 1000;

  private final BatchLog log;
  private final Predicate<SessionId> isOwned;
  private final @Nullable Duration kept;
  private final InstantSource clock;
  private final Faults faults;
  private boolean erasing;

  /** {@code kept} counts from a batch's last result. With none, batches stay. */
  BatchUpkeep(
      BatchLog log,
      Predicate<SessionId> isOwned,
      @Nullable Duration kept,
      InstantSource clock,
      Faults faults) {
    this.log = log;
    this.isOwned = isOwned;
    this.kept = kept;
    this.clock = clock;
    this.faults = faults;
  }

  void tick() {
    if (!erasing && next().isPresent()) {
      erasing = true;
      log.catchUp()
          .compose(current -> next().map(this::erase).orElseGet(Future::succeededFuture))
          .onFailure(failure -> faults.retrying(BatchUpkeep.class, null, failure))
          .onComplete(done -> erasing = false);
    }
  }

  boolean isBusy() {
    return erasing;
  }

  private Optional<Batch> next() {
    return log.table()
        .all()
        .filter(batch -> isOwned.test(batch.controlledAs()) && isOver(batch))
        .findAny();
  }

  private boolean isOver(Batch batch) {
    Instant now = clock.instant();
    return batch.isWhole()
        ? kept != null
            && batch.progress().isDone()
            && now.isAfter(batch.progress().updatedAt().plus(kept))
        : !batch.isUnreadable() && now.isAfter(batch.heardAt().plus(GRACE));
  }

  /** The definition goes first and alone, or a crash would leave a batch without its results. */
  private Future<Void> erase(Batch batch) {
    return log.erase(
        batch.id(),
        batch.has(Definition.NAME)
            ? List.of(Definition.NAME)
            : batch.names().stream().limit(RECORDS_AT_ONCE).toList());
  }
}
