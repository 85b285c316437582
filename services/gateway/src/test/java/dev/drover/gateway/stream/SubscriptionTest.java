package dev.drover.gateway.stream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.gateway.loop.Faults;
import dev.drover.gateway.store.Change;
import dev.drover.gateway.store.EventPage;
import dev.drover.gateway.store.PublishedEvent;
import dev.drover.model.SessionId;
import dev.drover.model.event.Entry;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.MessageDelta;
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
import java.util.stream.Stream;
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
    private static final byte[] SMALL = new byte[2];
    private static final byte[] LARGE = new byte[EventRun.MAX_BYTES];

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
      boolean deltas = random.nextBoolean();
      fanout.subscribe(stale, after, deltas, this, this);
      wander(200, true);
      append(anyEvent(), new SessionStopped("requested"));
      wander(3000, false);

      assertThat(received)
          .as("seed %d", seed)
          .isEqualTo(
              log.stream()
                  .filter(event -> deltas || !event.isDelta())
                  .map(PublishedEvent::seq)
                  .filter(seq -> seq > after)
                  .toList());
      assertThat(List.of(lives, ends, fanout.subscriptions()))
          .as("seed %d", seed)
          .containsExactly(1, 1, 0);
    }

    private void wander(int steps, boolean appending) {
      for (int step = 0; step < steps; step++) {
        int move = random.nextInt(5);
        if (move == 0 && appending) {
          append(
              Stream.generate(this::anyEvent).limit(1 + random.nextInt(3)).toArray(Payload[]::new));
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

    private Payload anyEvent() {
      return random.nextBoolean() ? Notice.info("x") : new MessageDelta("m", "x");
    }

    /** As one change, whose events fill one run or several. */
    private void append(Payload... events) {
      Session before = session;
      int start = log.size();
      for (Payload data : events) {
        long seq = 3L * log.size() + 1;
        // To the fold, a delta outside a turn would be a stray.
        Payload folded = data instanceof MessageDelta ? Notice.info("x") : data;
        Entry entry = new Entry(seq, Event.of(new SessionId("s"), Instant.EPOCH, folded));
        session = ((Verdict.Accepted) Fold.apply(session, entry)).next();
        log.add(PublishedEvent.ofRecord(seq, data.type(), random.nextInt(4) == 0 ? LARGE : SMALL));
      }
      unstored.add(new Change(before, session, List.copyOf(log.subList(start, log.size()))));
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
    public void onEvents(EventRun run) {
      assertThat(run.events()).isNotEmpty();
      // A write past one page over the limit goes unrecorded, which fails the test.
      if (++buffered <= 1 + PAGE) {
        run.events().forEach(event -> received.add(event.seq()));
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
