package dev.drover.gateway.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.gateway.loop.Faults;
import dev.drover.gateway.store.AppendOutcome;
import dev.drover.gateway.store.Change;
import dev.drover.gateway.store.StoreWriter;
import dev.drover.model.SessionId;
import dev.drover.model.event.Event;
import dev.drover.model.event.EventCodec;
import dev.drover.platform.blobs.ObjectStore;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * A log of one partition with no broker behind it. The encoding, the fold, the listeners and the
 * SQLite store are the real ones. Use it on the event loop; {@link GatewayRig} sets one up.
 */
public final class MemorySessionLog extends FoldedLog {
  private final Map<String, Promise<AppendOutcome>> waiting = new HashMap<>();
  private final List<ConsumerRecord<String, byte[]>> unread = new ArrayList<>();
  private final List<Event> attempts = new CopyOnWriteArrayList<>();

  /** Offset 0 is the header's, as in Kafka. */
  private long nextOffset = 1;

  private long releasedUpTo;
  private boolean holding;
  private volatile @Nullable RuntimeException appendFailure;
  private volatile @Nullable SessionId poisoned;

  public MemorySessionLog(
      Context context,
      Path file,
      ObjectStore blobs,
      Consumer<Change> mirror,
      Faults faults,
      Consumer<Throwable> onFatal) {
    super(
        context,
        1,
        file,
        StoreWriter.create(file, "test", 1),
        blobs,
        mirror,
        InstantSource.system(),
        faults,
        onFatal);
  }

  @Override
  public Future<AppendOutcome> append(Event event) {
    attempts.add(event);
    if (event.session().equals(poisoned)) {
      throw new ArithmeticException("This session's events cannot be encoded");
    }
    RuntimeException failure = appendFailure;
    return failure != null ? Future.failedFuture(failure) : appendAsAnother(event);
  }

  /** Appends as a worker or another gateway would: {@link #failAppends} does not apply. */
  public Future<AppendOutcome> appendAsAnother(Event event) {
    return appendRecord(event.session(), EventCodec.encode(event));
  }

  /** Appends any bytes. The future never completes if they are no event. */
  public Future<AppendOutcome> appendRecord(SessionId key, byte[] value) {
    String tag = Long.toString(nextOffset);
    ConsumerRecord<String, byte[]> record =
        new ConsumerRecord<>("events", 0, nextOffset++, key.value(), value);
    record.headers().add(Appender.REPLY_HEADER, tag.getBytes(UTF_8));
    Promise<AppendOutcome> outcome = Promise.promise();
    waiting.put(tag, outcome);
    unread.add(record);
    if (!holding) {
      release();
    }
    return outcome.future();
  }

  /** Every event that was given to {@link #append}, whatever became of it. Safe on any thread. */
  public List<Event> attempts() {
    return List.copyOf(attempts);
  }

  /** From now on appends fail with this, or succeed again if it is null. Safe on any thread. */
  public void failAppends(@Nullable RuntimeException failure) {
    appendFailure = failure;
  }

  /** From now on {@link #append} throws for this session, or for none. Safe on any thread. */
  public void throwOnAppendsOf(@Nullable SessionId session) {
    poisoned = session;
  }

  /** From now on appends hang, until {@link #release}. */
  public void hold() {
    holding = true;
  }

  /** Reads the records that were held, as one batch. */
  public void release() {
    holding = false;
    releasedUpTo = unread.isEmpty() ? releasedUpTo : nextOffset;
    try {
      fold(List.copyOf(unread));
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
    unread.clear();
  }

  @Override
  public Future<Void> catchUp() {
    return when(() -> position(0) >= releasedUpTo || halted().isComplete());
  }

  @Override
  void reply(String tag, AppendOutcome outcome) {
    Promise<AppendOutcome> promise = waiting.remove(tag);
    if (promise != null) {
      promise.complete(outcome);
    }
  }
}
