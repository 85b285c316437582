package dev.drover.worker.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.agent.loop.Loop;
import dev.drover.model.SessionId;
import dev.drover.model.event.Channel;
import dev.drover.model.event.Event;
import dev.drover.model.event.EventCodec;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.MessageDelta;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.Output;
import dev.drover.model.json.Json;
import dev.drover.platform.blobs.Blobs;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The test is the log and the loop. */
class OutboxTest implements Outbox.Log, Loop {
  private final List<Payload> sent = new ArrayList<>();
  private final Deque<CompletableFuture<Long>> inFlight = new ArrayDeque<>();
  private final List<Boolean> throttles = new ArrayList<>();
  private final List<Payload> batch = new ArrayList<>();
  private final Deque<Runnable> tasks = new ArrayDeque<>();
  private final List<Runnable> timers = new ArrayList<>();
  private final Outbox outbox = new Outbox(this, this, throttles::add);
  private long seq;

  @Override
  public int add(Event event) {
    batch.add(event.data());
    return EventCodec.encode(event).length;
  }

  @Override
  public CompletableFuture<Long> send() {
    sent.addAll(batch);
    batch.clear();
    inFlight.add(new CompletableFuture<>());
    return inFlight.getLast();
  }

  @Override
  public void execute(Runnable task) {
    tasks.add(task);
  }

  @Override
  public Timer after(Duration delay, Runnable task) {
    timers.add(task);
    return () -> timers.remove(task);
  }

  /** Each in a task of its own. */
  private void add(Payload... payloads) {
    Stream.of(payloads).forEach(this::addInOneTask);
  }

  private void addInOneTask(Payload... payloads) {
    Stream.of(payloads)
        .forEach(data -> outbox.add(Event.of(new SessionId("s"), Instant.EPOCH, data)));
    runTasks();
  }

  private void runTasks() {
    while (!tasks.isEmpty()) {
      tasks.remove().run();
    }
  }

  private void storeAll() {
    while (!inFlight.isEmpty() || !timers.isEmpty()) {
      if (inFlight.isEmpty()) {
        timers.remove(0).run();
      } else {
        inFlight.remove().complete(++seq);
      }
      runTasks();
    }
  }

  private static Output out(boolean partial, String... lines) {
    return new Output(Channel.STDOUT, List.of(lines), partial);
  }

  @Test
  void deltasMergeOnlyWhileASendIsInFlight() {
    add(
        new MessageDelta("m", "a"),
        new MessageDelta("m", "b"),
        new MessageDelta("m", "c"),
        new MessageDelta("n", "d"));
    assertThat(sent).containsExactly(new MessageDelta("m", "a"));
    storeAll();
    assertThat(sent).endsWith(new MessageDelta("m", "bc"), new MessageDelta("n", "d"));
  }

  @Test
  void theEventsOfOneTaskGoAsOneBatchWithoutATimer() {
    addInOneTask(new MessageDelta("m", "a"), new MessageDelta("m", "b"), Notice.info("1"));

    assertThat(sent).containsExactly(new MessageDelta("m", "ab"), Notice.info("1"));
    assertThat(inFlight).hasSize(1);
    assertThat(timers).isEmpty();
  }

  @Test
  void aFloodWaitsForMoreUntilItsTimerAndThenNothingWaits() {
    Output flood = out(false, "x".repeat(Outbox.FLOOD_BYTES));
    add(flood, Notice.info("1"));
    assertThat(sent).isEmpty();

    timers.remove(0).run();
    add(Notice.info("2"));

    assertThat(sent).containsExactly(flood, Notice.info("1"), Notice.info("2"));
    assertThat(timers).isEmpty();
  }

  @Test
  void aFloodThatGoesOnWaitsAgainButNotForEver() {
    Output flood = out(false, "x".repeat(Outbox.FLOOD_BYTES));
    add(flood);

    for (int round = 0; round < Outbox.MAX_LINGERS; round++) {
      assertThat(sent).isEmpty();
      add(flood);
      timers.remove(0).run();
    }

    assertThat(inFlight).hasSize(1);
    assertThat(timers).isEmpty();
  }

  @Test
  void aFullBatchWaitsNeitherForItsTimerNorForTheSendBeforeIt() {
    add(Notice.info("in flight"));
    int records = Outbox.BATCH_BYTES / DeltaMerger.MAX_WEIGHT;

    for (int i = 0; i < records; i++) {
      add(out(false, "x".repeat(DeltaMerger.MAX_WEIGHT)));
    }

    assertThat(sent).hasSize(1 + records);
    assertThat(inFlight).hasSize(2);
    assertThat(timers).isEmpty();
  }

  @Test
  void anythingElseGoesAtOnceAndInOrder() {
    Output error = new Output(Channel.STDERR, List.of("e"), false);
    add(
        Notice.info("1"),
        out(true, "a", "b"),
        out(false, "c", "d"),
        out(true, "x"),
        error,
        Notice.info("2"));
    assertThat(sent)
        .containsExactly(Notice.info("1"), out(true, "a", "bc", "d", "x"), error, Notice.info("2"));
  }

  @Test
  void aFloodIsPausedUntilAGatewayHasReadItAndEveryRecordFits() {
    while (throttles.isEmpty()) {
      add(out(false, "\1".repeat(60_000)));
    }
    storeAll();
    assertThat(throttles).containsExactly(true);
    assertThat(sent).allMatch(data -> Blobs.fits(Json.bytes(data)));
    outbox.wasReadUpTo(seq);
    assertThat(throttles).containsExactly(true, false);
  }
}
