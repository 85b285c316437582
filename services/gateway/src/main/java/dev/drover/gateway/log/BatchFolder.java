package dev.drover.gateway.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.store.AppendOutcome;
import dev.drover.gateway.store.Batch;
import dev.drover.gateway.store.Change;
import dev.drover.gateway.store.NotableEvent;
import dev.drover.gateway.store.PublishedEvent;
import dev.drover.gateway.store.RecordMark;
import dev.drover.model.SessionId;
import dev.drover.model.event.Event;
import dev.drover.model.event.NewerFormatException;
import dev.drover.model.json.Json;
import dev.drover.model.json.MalformedJsonException;
import dev.drover.model.session.Session;
import dev.drover.platform.kafka.Topics;
import dev.drover.platform.log.LogFolder;
import dev.drover.platform.log.SessionFolder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Folds records, on the thread that reads them. A record whose data causes an exception gets the
 * verdict that {@link LogFolder} gives every reader. A failure of the store ends the reading
 * instead: it is this gateway's alone, so going on would reach verdicts of its own.
 */
public final class BatchFolder {
  private static final Logger LOG = LoggerFactory.getLogger(BatchFolder.class);
  private static final int CACHED_SESSIONS = 2048;

  private record Cached(Session session, long batch) {}

  private final int partitions;
  private final Function<SessionId, Optional<Session>> store;
  private final LongSupplier storedBatch;
  private final BiConsumer<@Nullable SessionId, Throwable> onFault;

  /** Least recently changed first. A session leaves only once the store has its latest state. */
  private final Map<SessionId, Cached> recent = new LinkedHashMap<>();

  private long batches;
  private @Nullable NewerFormatException halt;

  public BatchFolder(
      int partitions,
      Function<SessionId, Optional<Session>> store,
      LongSupplier storedBatch,
      BiConsumer<@Nullable SessionId, Throwable> onFault) {
    this.partitions = partitions;
    this.store = store;
    this.storedBatch = storedBatch;
    this.onFault = onFault;
  }

  /** Set once a record from a later release is met. Nothing at or after it is folded. */
  Optional<NewerFormatException> halt() {
    return Optional.ofNullable(halt);
  }

  public Batch fold(Iterable<ConsumerRecord<String, byte[]>> records) {
    Builder batch = new Builder(++batches);
    try {
      records.forEach(batch::add);
    } catch (NewerFormatException e) {
      halt = e;
    }
    Iterator<Cached> oldest = recent.values().iterator();
    while (recent.size() > CACHED_SESSIONS && oldest.next().batch() <= storedBatch.getAsLong()) {
      oldest.remove();
    }
    return batch.build();
  }

  private Optional<Session> latest(SessionId id) {
    Cached cached = recent.get(id);
    return cached != null ? Optional.of(cached.session()) : store.apply(id);
  }

  private final class Builder {
    private final long number;
    private final LogFolder folder = new LogFolder(partitions, BatchFolder.this::latest, onFault);
    private final Map<SessionFolder, List<PublishedEvent>> accepted = new LinkedHashMap<>();
    private final Map<Integer, ConsumerRecord<String, byte[]>> last = new HashMap<>();
    private final Map<String, AppendOutcome> replies = new HashMap<>();
    private final List<NotableEvent> notable = new ArrayList<>();
    private int bytes;
    private int skipped;

    Builder(long number) {
      this.number = number;
    }

    void add(ConsumerRecord<String, byte[]> record) {
      try {
        if (record.key() == null) {
          checkHeader(record);
        } else {
          apply(record, folder.judge(record));
        }
      } catch (MalformedJsonException e) {
        skipped++;
        LOG.warn(
            "Skipped offset {} of partition {}. {}",
            record.offset(),
            record.partition(),
            e.getMessage());
      }
      last.put(record.partition(), record);
    }

    Batch build() {
      Map<Integer, RecordMark> marks = new HashMap<>();
      last.forEach((partition, record) -> marks.put(partition, RecordMark.of(record)));
      List<Change> changes = new ArrayList<>();
      accepted.forEach(
          (session, events) -> {
            Session after = requireNonNull(session.state());
            changes.add(new Change(session.before(), after, events));
            recent.remove(after.id());
            recent.put(after.id(), new Cached(after, number));
          });
      return new Batch(number, bytes, changes, notable, marks, replies, skipped);
    }

    private void checkHeader(ConsumerRecord<String, byte[]> record) {
      LogHeader header = Json.read(valueOf(record), LogHeader.class);
      if (!header.type().equals(LogHeader.TYPE)) {
        throw new MalformedJsonException("an event has its session's id as its key");
      }
      if (header.partitions() != partitions) {
        throw Topics.repartitioned(record.topic(), header.partitions(), partitions);
      }
    }

    private void apply(ConsumerRecord<String, byte[]> record, LogFolder.Judgement judgement) {
      SessionFolder session = judgement.session();
      if (judgement.rejection() == null) {
        accepted
            .computeIfAbsent(session, first -> new ArrayList<>())
            .add(PublishedEvent.ofRecord(record.offset(), judgement.type(), record.value()));
        bytes += record.value().length;
        if (judgement.event() != null) {
          summarise(record, judgement.event(), requireNonNull(session.state()));
        }
      }
      Header reply = record.headers().lastHeader(Appender.REPLY_HEADER);
      if (reply != null && reply.value() != null) {
        replies.put(
            new String(reply.value(), UTF_8),
            new AppendOutcome(record.offset(), judgement.rejection(), session.state()));
      }
    }

    private void summarise(ConsumerRecord<String, byte[]> record, Event event, Session after) {
      NotableEvent.orNone(
              record.partition(),
              record.offset(),
              event,
              after,
              fault -> onFault.accept(after.id(), fault))
          .ifPresent(notable::add);
    }

    private static byte[] valueOf(ConsumerRecord<String, byte[]> record) {
      return requireNonNullElse(record.value(), new byte[0]);
    }
  }
}
