package dev.drover.platform.log;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.model.Ids;
import dev.drover.model.SessionId;
import dev.drover.model.event.Event;
import dev.drover.model.json.MalformedJsonException;
import dev.drover.model.session.Rejection;
import dev.drover.model.session.Session;
import dev.drover.platform.history.LogRecord;
import dev.drover.platform.kafka.Topics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Judges records of the log, in order, and keeps the sessions that they belong to. Every reader
 * folds through this, so all reach the same verdicts.
 */
public final class LogFolder {
  /**
   * What became of one record.
   *
   * @param event absent if the record was judged by its {@link FactHeader}
   * @param rejection absent if it was accepted
   */
  public record Judgement(
      SessionFolder session, String type, @Nullable Event event, @Nullable Rejection rejection) {
    public LogRecord applyTo(ConsumerRecord<String, byte[]> record) {
      String why = rejection == null ? null : rejection.name().toLowerCase(Locale.ROOT);
      return new LogRecord(record.offset(), record.timestamp(), type, why, record.value());
    }
  }

  private final int partitions;
  private final Function<SessionId, Optional<Session>> earlier;
  private final BiConsumer<@Nullable SessionId, Throwable> onFault;
  private final Map<String, SessionFolder> sessions = new LinkedHashMap<>();

  /** {@code earlier} gives a session as it was before the first of the records. */
  public LogFolder(
      int partitions,
      Function<SessionId, Optional<Session>> earlier,
      BiConsumer<@Nullable SessionId, Throwable> onFault) {
    this.partitions = partitions;
    this.earlier = earlier;
    this.onFault = onFault;
  }

  /** For a second reading of records, whose faults a gateway's replica has reported. */
  public LogFolder(int partitions, Function<SessionId, Optional<Session>> earlier) {
    this(partitions, earlier, (session, reportedByTheReplica) -> {});
  }

  /** Throws a {@link MalformedJsonException} for a record that every reader skips. */
  public Judgement judge(ConsumerRecord<String, byte[]> record) {
    FactHeader fact = FactHeader.in(record);
    SessionFolder session = fact == null ? null : sessionOf(record);
    if (fact != null && session != null) {
      return new Judgement(session, fact.type(), null, session.judge(record.offset(), fact));
    }
    Event event = EventRecords.decode(record, partitions, fault -> onFault.accept(null, fault));
    session = requireNonNull(sessionOf(record));
    return new Judgement(session, event.type(), event, session.judge(record.offset(), event));
  }

  /** Null unless the record's key is the id of a session that belongs in its partition. */
  public @Nullable SessionFolder sessionOf(ConsumerRecord<String, byte[]> record) {
    String key = record.key();
    SessionFolder session = sessions.get(key);
    if (session == null && key != null && Ids.isWellFormed(key)) {
      SessionId id = new SessionId(key);
      session =
          new SessionFolder(
              id,
              Topics.partitionOf(id, partitions),
              earlier.apply(id).orElse(null),
              fault -> onFault.accept(id, fault));
      sessions.put(key, session);
    }
    return session != null && session.partition() == record.partition() ? session : null;
  }

  /** The latest state of each session that an accepted record has changed. */
  public List<Session> changed() {
    return sessions.values().stream()
        .flatMap(
            session ->
                Stream.ofNullable(session.state()).filter(state -> !state.equals(session.before())))
        .toList();
  }

  /** Like {@link #judge}, for a record with a key that is kept whatever it holds. */
  public LogRecord judgeToKeep(ConsumerRecord<String, byte[]> record) {
    try {
      return judge(record).applyTo(record);
    } catch (MalformedJsonException e) {
      return malformed(record);
    }
  }

  /** For a record on which {@link #judge} has thrown. */
  public static LogRecord malformed(ConsumerRecord<String, byte[]> record) {
    return new LogRecord(
        record.offset(),
        record.timestamp(),
        "",
        LogRecord.MALFORMED,
        requireNonNullElse(record.value(), new byte[0]));
  }
}
