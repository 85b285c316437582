package dev.drover.gateway.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.gateway.loop.Faults;
import dev.drover.gateway.store.Change;
import dev.drover.gateway.store.EventPage;
import dev.drover.gateway.store.PublishedEvent;
import dev.drover.model.SessionId;
import dev.drover.model.event.Entry;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.SessionCreated;
import dev.drover.model.event.Payload.SessionStopped;
import dev.drover.model.event.Settings;
import dev.drover.model.session.Fold;
import dev.drover.model.session.Session;
import dev.drover.model.session.Verdict;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The log, the store, queries and the socket each move at their own seeded pace. */
class SubscriptionTest {
  static LongStream seeds() {
    return LongStream.range(0, 10).map(block -> block * 100);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void fromAnyCursorEachLaterEventArrivesOnceAndInOrder(long first) {
    LongStream.range(first, first + 100).forEach(seed -> new World(seed).run());
  }

  private static final class World implements Outlet, Subscriber {
    private static final int PAGE = 3;

    private final long seed;
    private final Random random;
    private final Fanout fanout = new Fanout(this::query, new Faults(InstantSource.system()));
    private final List<PublishedEvent> log = new ArrayList<>();
    private final Deque<Change> unstored = new ArrayDeque<>();
    private final Deque<Change> unannounced = new ArrayDeque<>();
    private final Deque<Runnable> queries = new ArrayDeque<>();
    private final List<Runnable> onDrain = new ArrayList<>();
    private final List<Long> received = new ArrayList<>();
    private Session session;
    private long stored;
    private int buffered;
    private int lives;
    private int ends;

    World(long seed) {
      this.seed = seed;
      this.random = new Random(seed);
    }

    void run() {
      append(new SessionCreated(Settings.of("bot", true), null, "ann"));
      wander(random.nextInt(60), true);
      long after = random.nextBoolean() ? 0 : log.get(random.nextInt(log.size())).seq();
      Session stale = session;
      wander(random.nextInt(10), true);
      fanout.subscribe(stale, after, true, this, this);
      wander(200, true);
      append(new SessionStopped("requested"));
      wander(3000, false);

      assertThat(received)
          .as("seed %d", seed)
          .isEqualTo(log.stream().map(PublishedEvent::seq).filter(seq -> seq > after).toList());
      assertThat(List.of(lives, ends, fanout.subscriptions()))
          .as("seed %d", seed)
          .containsExactly(1, 1, 0);
    }

    private void wander(int steps, boolean appending) {
      for (int step = 0; step < steps; step++) {
        int move = random.nextInt(5);
        if (move == 0 && appending) {
          append(Notice.info("x"));
        } else if (move == 1 && !unstored.isEmpty()) {
          stored = unstored.element().after().span().lastSeq();
          unannounced.add(unstored.remove());
        } else if (move == 2 && !unannounced.isEmpty()) {
          fanout.onStored(unannounced.remove());
        } else if (move == 3 && !queries.isEmpty()) {
          queries.remove().run();
        } else if (move == 4 && random.nextBoolean()) {
          buffered = 0;
          List<Runnable> due = List.copyOf(onDrain);
          onDrain.clear();
          due.forEach(Runnable::run);
        }
      }
    }

    private void append(Payload data) {
      long seq = 3L * log.size() + 1;
      Session before = session;
      session =
          ((Verdict.Accepted)
                  Fold.apply(
                      before, new Entry(seq, Event.of(new SessionId("s"), Instant.EPOCH, data))))
              .next();
      log.add(PublishedEvent.ofRecord(seq, data.type(), "{}".getBytes(UTF_8)));
      unstored.add(new Change(before, session, List.of(log.get(log.size() - 1))));
      fanout.onChange(unstored.getLast());
    }

    /** Sees the store as it is now, and answers later. */
    private Future<EventPage> query(SessionId id, long cursor) {
      List<PublishedEvent> found =
          log.stream().filter(event -> event.seq() > cursor && event.seq() <= stored).toList();
      Promise<EventPage> page = Promise.promise();
      queries.add(
          () ->
              page.complete(
                  new EventPage(found.stream().limit(PAGE).toList(), found.size() > PAGE)));
      return page.future();
    }

    @Override
    public boolean isFull() {
      return buffered >= 2;
    }

    @Override
    public void whenDrained(Runnable task) {
      onDrain.add(task);
    }

    @Override
    public void onEvent(PublishedEvent event) {
      // An event past one page over the limit goes unrecorded, which fails the test.
      if (++buffered <= 1 + PAGE) {
        received.add(event.seq());
      }
    }

    @Override
    public void onLive() {
      lives++;
    }

    @Override
    public void onEnd() {
      ends++;
    }

    @Override
    public void onFailure(Throwable cause) {
      throw new AssertionError(cause);
    }
  }
}
