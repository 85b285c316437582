package dev.drover.gateway.audit;

import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.api.Fields;
import dev.drover.gateway.api.Problem;
import dev.drover.model.api.AuditEntry;
import dev.drover.model.api.AuditPage;
import dev.drover.model.api.AuditQuery;
import dev.drover.platform.kafka.TopicReader;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Finds one page of the audit trail. Kafka reads only forwards, so it steps back in windows. */
final class AuditSearch {
  /** Past this many records a page ends, and the next goes on from there. */
  static final int MAX_SCANNED = 100_000;

  private static final int FIRST_WINDOW = 2000;

  /** How long after later entries one may reach Kafka, through an outage or a wrong clock. */
  private static final Duration LATENESS = Duration.ofHours(1);

  /** The topic's one partition, whose keys are users. Both methods block. */
  interface Records {
    /** Of the first record from that time on, or else the end. */
    long offsetAt(Instant time);

    void read(long from, long below, Consumer<ConsumerRecord<String, byte[]>> receiver);
  }

  private record Found(long offset, AuditEntry entry) {}

  private final @Nullable String user;
  private final Instant from;
  private final Instant to;
  private final int limit;
  private final long cursor;

  /**
   * Throws a {@link DroverException} that names what is wrong with the query.
   *
   * @param oldest entries before this time have expired, even if they are not erased yet
   */
  AuditSearch(AuditQuery query, Instant oldest, Instant now) {
    if (query.from() != null && query.to() != null && query.from().isAfter(query.to())) {
      throw Problem.invalid("'from' is after the end of the range.");
    }
    if (query.cursor() != null && !query.cursor().matches("\\d{1,18}")) {
      throw Problem.invalid("'cursor' must be the 'next' of an earlier page.");
    }
    user = query.user();
    from = query.from() != null && query.from().isAfter(oldest) ? query.from() : oldest;
    to = requireNonNullElse(query.to(), now.plus(LATENESS));
    limit = Fields.within("limit", requireNonNullElse(query.limit(), 100), 1, 1000);
    cursor = query.cursor() == null ? Long.MAX_VALUE : Long.parseLong(query.cursor());
  }

  AuditPage in(Records records) {
    if (!from.isBefore(to)) {
      return new AuditPage(List.of(), null);
    }
    long first = records.offsetAt(from);
    long below = Math.min(cursor, records.offsetAt(to.plus(LATENESS)));
    long floor = Math.max(first, below - MAX_SCANNED);
    List<AuditEntry> entries = new ArrayList<>();
    for (long window = FIRST_WINDOW; below > floor; window *= 4) {
      long start = Math.max(floor, below - window);
      // One more than fits shows that there is a following page.
      for (Found found : newest(records, start, below, limit - entries.size() + 1)) {
        if (entries.size() == limit) {
          return new AuditPage(entries, String.valueOf(found.offset() + 1));
        }
        entries.add(found.entry());
      }
      below = start;
    }
    return new AuditPage(entries, floor > first ? String.valueOf(floor) : null);
  }

  private Deque<Found> newest(Records records, long start, long below, int most) {
    Deque<Found> newestFirst = new ArrayDeque<>();
    records.read(
        start,
        below,
        record -> {
          if (user == null || user.equals(record.key())) {
            TopicReader.parse(record, StoredEntry.class)
                .filter(stored -> stored.v() <= StoredEntry.FORMAT)
                .map(StoredEntry::entry)
                .filter(entry -> !entry.at().isBefore(from) && entry.at().isBefore(to))
                .ifPresent(entry -> newestFirst.addFirst(new Found(record.offset(), entry)));
            if (newestFirst.size() > most) {
              newestFirst.removeLast();
            }
          }
        });
    return newestFirst;
  }
}
