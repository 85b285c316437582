package dev.drover.gateway.ledger;

import static java.util.Objects.requireNonNullElse;

import dev.drover.model.SessionId;
import dev.drover.platform.kafka.CompactedLog;
import dev.drover.platform.kafka.TopicReader;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Keeps a {@link Ledger} in step with its compacted topic. */
final class LedgerTopic implements AutoCloseable {
  /** Longer than any month, in any time zone. */
  static final Duration KEPT = Duration.ofDays(35);

  private static final Duration SWEEP_INTERVAL = Duration.ofHours(1);
  private static final int MAX_RECORDS_AT_ONCE = 1000;

  private final Context context;
  private final Ledger ledger;
  private final CompactedLog topic;
  private Instant nextSweep = Instant.MIN;

  /** Blocks until it has read all that the topic holds. Use it on the event loop from then on. */
  LedgerTopic(Context context, CompactedLog.Opener opener, Ledger ledger) {
    this.context = context;
    this.ledger = ledger;
    topic =
        opener.open(
            (records, next) -> {
              List<Runnable> updates =
                  records.stream().map(record -> updateFor(record, ledger)).toList();
              context.runOnContext(ignored -> updates.forEach(Runnable::run));
            });
  }

  /** Stores what is new of those sessions, and deletes what is too old to count. */
  Future<Void> write(Predicate<SessionId> isOwned, Instant now) {
    Map<String, Object> written = new HashMap<>(ledger.marks().unstored());
    ledger
        .unstored()
        .filter(entry -> isOwned.test(entry.session()))
        .limit(MAX_RECORDS_AT_ONCE)
        .forEach(entry -> written.put(entry.key(), entry));
    List<String> deleted = now.isBefore(nextSweep) ? List.of() : sweep(isOwned, now);
    return written.isEmpty() && deleted.isEmpty()
        ? Future.succeededFuture()
        : Future.fromCompletionStage(topic.write(written, deleted), context).mapEmpty();
  }

  @Override
  public void close() {
    topic.close();
  }

  private List<String> sweep(Predicate<SessionId> isOwned, Instant now) {
    Instant horizon = now.minus(KEPT);
    String firstDay = LedgerEntry.dayOf(horizon);
    ledger.forgetReadingsBefore(horizon);
    List<String> keys =
        Stream.concat(
                ledger.marks().madeBefore(horizon),
                ledger
                    .stored()
                    .filter(
                        entry ->
                            entry.day().compareTo(firstDay) < 0 && isOwned.test(entry.session()))
                    .map(LedgerEntry::key))
            .limit(MAX_RECORDS_AT_ONCE)
            .toList();
    nextSweep = keys.size() < MAX_RECORDS_AT_ONCE ? now.plus(SWEEP_INTERVAL) : now;
    return keys;
  }

  /** Parses on the reader's thread, and leaves the rest to the event loop. */
  private static Runnable updateFor(ConsumerRecord<String, byte[]> record, Ledger ledger) {
    String key = requireNonNullElse(record.key(), "");
    if (key.startsWith(Marks.KIND)) {
      Optional<Marks.Mark> mark = TopicReader.parse(record, Marks.Mark.class);
      return () ->
          mark.ifPresentOrElse(
              kept -> ledger.marks().store(key, kept), () -> ledger.marks().remove(key));
    }
    Optional<LedgerEntry> entry =
        TopicReader.parse(record, LedgerEntry.class).filter(read -> read.v() <= LedgerEntry.FORMAT);
    return () -> entry.ifPresentOrElse(ledger::store, () -> ledger.remove(key));
  }
}
