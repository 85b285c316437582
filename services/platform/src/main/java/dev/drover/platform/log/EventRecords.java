package dev.drover.platform.log;

import static java.util.Objects.requireNonNullElse;

import dev.drover.model.event.Entry;
import dev.drover.model.event.Event;
import dev.drover.model.event.EventCodec;
import dev.drover.model.event.NewerFormatException;
import dev.drover.model.json.MalformedJsonException;
import dev.drover.model.session.Fold;
import dev.drover.model.session.Rejection;
import dev.drover.model.session.Session;
import dev.drover.model.session.Verdict;
import dev.drover.platform.kafka.Topics;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * What every reader of the log must agree on: which records are events, and their verdicts.
 * Decoding and folding depend only on the log, so what throws for one reader throws for all, and
 * they can all go past that record. An {@link Error} depends on the machine, and so is never
 * caught.
 */
public final class EventRecords {
  private EventRecords() {}

  /** Throws a {@link MalformedJsonException} for a record that every reader skips. */
  public static Event decode(
      ConsumerRecord<String, byte[]> record, int partitions, Consumer<RuntimeException> onFault) {
    Event event = decodeValue(record, onFault);
    // Across partitions there is no order, so readers would disagree about such a record.
    if (!event.session().value().equals(record.key())
        || Topics.partitionOf(event.session(), partitions) != record.partition()) {
      throw new MalformedJsonException("its key or its partition is not its session's");
    }
    return event;
  }

  /** Like {@link Fold#apply}, but an entry that makes the fold throw is rejected. */
  public static Verdict fold(
      @Nullable Session state, Entry entry, Consumer<RuntimeException> onFault) {
    try {
      return Fold.apply(state, entry);
    } catch (RuntimeException e) {
      onFault.accept(e);
      return new Verdict.Rejected(Rejection.UNFOLDABLE);
    }
  }

  private static Event decodeValue(
      ConsumerRecord<String, byte[]> record, Consumer<RuntimeException> onFault) {
    try {
      return EventCodec.decode(requireNonNullElse(record.value(), new byte[0]));
    } catch (MalformedJsonException | NewerFormatException e) {
      throw e;
    } catch (RuntimeException e) {
      onFault.accept(e);
      throw new MalformedJsonException("reading it failed unexpectedly");
    }
  }

  /**
   * Folds a record again that was accepted. That gives the same state, but for its span and orders,
   * if informative facts before it were left out.
   */
  public static Session refold(@Nullable Session state, long seq, Event accepted) {
    return ((Verdict.Accepted) Fold.apply(state, new Entry(seq, accepted))).next();
  }
}
