package dev.drover.load.works;

import dev.drover.client.EventFeed;
import dev.drover.load.rig.Drover;
import dev.drover.load.rig.EventLog;
import dev.drover.load.rig.Gateway;
import dev.drover.load.rig.Waits;
import dev.drover.model.SessionId;
import dev.drover.model.api.NewSession;
import dev.drover.model.event.Event;
import dev.drover.model.event.EventCodec;
import dev.drover.model.event.Payload;
import dev.drover.platform.log.FactHeader;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Real sessions, each in a turn whose agent only waits, and which no client follows. Their events
 * are written straight to Kafka, as their worker would write them, but faster than an agent could.
 */
final class OpenTurns {
  private final Gateway gateway;
  private final KafkaProducer<String, byte[]> producer;

  /** Each session's {@code agent.started}, which has the turn, the epoch and the ack to use. */
  private final List<Event> starts = new ArrayList<>();

  private final AtomicLongArray lastSeqs;
  private final AtomicReference<Exception> failure = new AtomicReference<>();
  private long records;
  private long bytes;

  /** Blocks until the turns run. */
  OpenTurns(Gateway gateway, KafkaProducer<String, byte[]> producer, int count) {
    this.gateway = gateway;
    this.producer = producer;
    this.lastSeqs = new AtomicLongArray(count);
    NewSession waiting = NewSession.of(Drover.SHELL).withPrompt("exec sleep 3600");
    for (SessionId id :
        Stream.generate(() -> gateway.client.create(waiting).id()).limit(count).toList()) {
      try (EventFeed feed = gateway.client.follow(id, 0)) {
        Event event;
        do {
          event = feed.next().orElseThrow().event();
        } while (!(event.data() instanceof Payload.AgentStarted));
        starts.add(event);
      }
    }
  }

  int count() {
    return starts.size();
  }

  long records() {
    return records;
  }

  /** The size of the records' values, uncompressed. */
  long bytes() {
    return bytes;
  }

  void write(int session, Payload data) {
    Event start = starts.get(session);
    Event event =
        Event.of(start.session(), Instant.now(), data)
            .inTurn(start.turn())
            .inEpoch(start.epoch())
            .acking(start.ack());
    byte[] value = EventCodec.encode(event);
    records++;
    bytes += value.length;
    producer.send(
        new ProducerRecord<>(
            EventLog.TOPIC, null, event.session().value(), value, FactHeader.of(event, value)),
        (stored, refused) -> {
          if (refused == null) {
            lastSeqs.set(session, stored.offset());
          } else {
            failure.set(refused);
          }
        });
  }

  /** Blocks until Kafka has all that was written. */
  void flush() {
    producer.flush();
    if (failure.get() != null) {
      throw new IllegalStateException("Kafka refused a record.", failure.get());
    }
  }

  /** Blocks until the gateway has accepted each session's last record, and has stored it. */
  void awaitStored() {
    flush();
    Queue<Integer> behind = new ArrayDeque<>(IntStream.range(0, count()).boxed().toList());
    // One wait for all, as its pauses grow: asking often would take the gateway's processor.
    Waits.until(
        "the records to be accepted",
        () -> {
          while (!behind.isEmpty() && isAccepted(behind.element())) {
            behind.remove();
          }
          return behind.isEmpty();
        });
    gateway.awaitStore();
  }

  /** Ends the turns, and stops the sessions. */
  void stop() {
    starts.forEach(start -> gateway.client.stop(start.session()));
  }

  private boolean isAccepted(int session) {
    return gateway.client.session(starts.get(session).session()).lastSeq() >= lastSeqs.get(session);
  }
}
