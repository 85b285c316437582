package dev.drover.gateway.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import dev.drover.gateway.history.MemoryBlobs;
import dev.drover.gateway.history.MemoryHistoryLog;
import dev.drover.gateway.log.BatchFolder;
import dev.drover.model.DroverException;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.api.SearchPage;
import dev.drover.model.event.Channel;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.MessageCompleted;
import dev.drover.model.event.Payload.MessageDelta;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.Output;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.SessionAssigned;
import dev.drover.model.event.Payload.SessionCreated;
import dev.drover.model.event.Payload.SessionDeleted;
import dev.drover.model.event.Payload.SessionStopped;
import dev.drover.model.event.Payload.ToolOutput;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnStarted;
import dev.drover.model.event.Request;
import dev.drover.model.event.Settings;
import dev.drover.model.session.Requests;
import dev.drover.model.session.Session;
import dev.drover.platform.blobs.BlobStoreId;
import dev.drover.platform.history.HistoryKey;
import dev.drover.platform.history.HistoryRecord;
import dev.drover.platform.history.StretchName;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Real stores that follow one log while it is sealed. Whatever is sealed, each answers as before.
 */
class SealedStoreTest {
  private static final SessionId ONE = new SessionId("s_one");
  private static final SessionId TWO = new SessionId("s_two");
  private static final SealedHistory.Source SOURCE =
      new SealedHistory.Source("topic", MemoryBlobs.ID);
  private static final ReportQueries.Scope EVERYTHING =
      new ReportQueries.Scope(null, null, null, null, Map.of(), null);

  @TempDir Path directory;
  private final List<Gateway> gateways = new ArrayList<>();
  private final MemoryHistoryLog log =
      new MemoryHistoryLog() {
        @Override
        public void write(int partition, List<HistoryRecord> written) {
          super.write(partition, written);
          gateways.forEach(gateway -> gateway.writer.history().write(SOURCE, 0, written, 0));
        }

        @Override
        public Optional<Session> current(SessionId session) {
          return gateways.get(0).reader.session(session);
        }
      };
  private Instant now = Instant.parse("2026-01-01T00:00:00Z");
  private int turns;

  @AfterEach
  void close() {
    gateways.forEach(Gateway::close);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void anyRangeGivesJustItsEventsWhereverCutsFallAndOnAGatewayThatStartsFromOne(long seed) {
    Random random = new Random(seed);
    Gateway first = new Gateway();
    start(ONE);
    start(TWO);
    List<Long> cuts = new ArrayList<>();
    for (int i = 0; i < 500; i++) {
      String text = "é".repeat(random.nextInt(25) == 0 ? 200_000 : 5);
      Payload data = random.nextBoolean() ? new MessageDelta("m", text) : Notice.info(text);
      // Some stretches have only deltas, and some only rejected records.
      append(
          random.nextInt(4) == 0 ? TWO : ONE,
          i / 50 == 3 ? new MessageDelta("m", text) : data,
          i / 50 == 6 ? 9 : 1);
      if (random.nextInt(25) == 0) {
        cuts.add(log.askForCut());
      }
      if (random.nextInt(30) == 0) {
        first.read();
      }
    }
    first.read();
    List<PublishedEvent> all = first.all(ONE);
    List<Long> kept = all.stream().map(PublishedEvent::seq).toList();

    for (long cut : List.of(cuts.get(2), cuts.get(cuts.size() / 2), cuts.get(cuts.size() - 1))) {
      log.seal(cut);
      first.erase();
      checkRanges(first, all, random);
      checkRanges(new Gateway(), all, random);
    }
    long expiry = cuts.get(3);
    expireBelow(expiry);
    List<PublishedEvent> left = all.stream().filter(event -> event.seq() >= expiry).toList();
    for (Gateway gateway : List.of(first, new Gateway())) {
      assertThat(gateway.reader.oldestCursor(ONE))
          .isEqualTo(kept.get(all.size() - left.size() - 1));
      checkRanges(gateway, left, random);
    }
  }

  @Test
  void aBuildLogLeavesAGatewaysDiskOnceItIsSealedAndTakesLittleInTheBlobStore() {
    Gateway gateway = new Gateway();
    start(ONE);
    Random random = new Random(1);
    for (int i = 0; i < 200; i++) {
      List<String> lines =
          random
              .ints(1500, 0, 99_999)
              .mapToObj(
                  n -> "[INFO] Compiling src/main/module/File" + n + ".java with javac, debug on")
              .toList();
      append(ONE, new Output(Channel.STDOUT, lines, false), 1);
    }
    long rawBytes = log.records.stream().mapToLong(ConsumerRecord::serializedValueSize).sum();
    gateway.read();
    gateway.erase();
    assertThat(gateway.file.toFile().length()).as("unsealed").isLessThan(rawBytes / 4);

    seal();
    gateway.erase();
    assertThat(gateway.file.toFile().length()).as("sealed").isLessThan(rawBytes / 20);
    assertThat(gateway.reader.history().sealedBytes()).isBetween(1L, rawBytes / 10);
  }

  @Test
  void aMissingOrDamagedStretchIsAnErrorAndSoIsOneThatNothingNames() {
    Gateway gateway = new Gateway();
    start(ONE);
    List<Long> cuts = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      turn(ONE, "word");
      cuts.add(seal());
    }
    StretchName middle = log.sealed(ONE).orElseThrow().stretches().get(1);
    String key =
        log.blobs.objects.keySet().stream()
            .filter(each -> each.contains(middle.hash()))
            .findAny()
            .orElseThrow();

    byte[] bytes = log.blobs.objects.remove(key);
    checkUnreadable(gateway, "lacks " + key);
    assertThat(gateway.reader.events(ONE, range(middle.upTo(), false)).events()).isNotEmpty();
    byte[] id = log.blobs.objects.remove(BlobStoreId.KEY);
    assertThatThrownBy(() -> gateway.reader.events(ONE, range(middle.after(), false)))
        .hasMessageContaining("does not show its id");
    log.blobs.objects.put(BlobStoreId.KEY, id);
    bytes[bytes.length / 2]++;
    log.blobs.objects.put(key, bytes);
    checkUnreadable(gateway, "has a damaged " + key);
    log.topic.remove(
        new HistoryKey(MemoryBlobs.ID, cuts.get(1), HistoryKey.Kind.STRETCHES, ONE, 0));
    checkUnreadable(new Gateway(), "names no stretch");
  }

  @Test
  void aGatewayThatMissedAnExpiryHidesItsEventsAllTheSame() {
    Gateway gateway = new Gateway();
    start(ONE);
    turn(ONE, "pelican");
    long cut = seal();
    long last = gateway.reader.session(ONE).orElseThrow().span().lastSeq();
    assertThat(gateway.reader.history().keptSince(0)).contains(now.minusSeconds(1));

    log.write(
        0,
        List.of(
            HistoryRecord.tombstone(
                new HistoryKey(MemoryBlobs.ID, cut, HistoryKey.Kind.STRETCHES, ONE, 0))));

    assertThat(gateway.reader.oldestCursor(ONE)).isEqualTo(last);
  }

  @Test
  void webhooksFindTheSameEventsInStretches() {
    Gateway first = new Gateway();
    start(ONE);
    start(TWO);
    for (int i = 0; i < 12; i++) {
      turn(i % 3 == 0 ? TWO : ONE, "answer " + i);
      if (i % 5 == 4) {
        log.askForCut();
      }
    }
    first.read();
    List<NotableEvent> before = first.notable();
    log.seal(log.records.size());
    first.erase();

    assertThat(before).hasSize(12);
    for (Gateway gateway : List.of(first, new Gateway())) {
      assertThat(gateway.notable()).isEqualTo(before);
      assertThat(before)
          .allMatch(
              event ->
                  gateway
                      .reader
                      .notableEvents()
                      .at(event.session(), event.seq())
                      .equals(Optional.of(event)));
    }
  }

  @Test
  void aNewGatewayIndexesSealedTextLaterAndFindsTheLatestFirst() {
    Gateway first = new Gateway();
    start(ONE);
    start(TWO);
    IntStream.range(0, 6).forEach(i -> turn(i % 2 == 0 ? ONE : TWO, "pelican " + i));
    seal();
    first.index();
    Gateway second = new Gateway();
    assertThat(second.reader.reports().search("pelican", EVERYTHING, 10)).isEmpty();

    log.blobs.away = true;
    assertThat(second.indexOnce((session, failure) -> {})).isEqualTo(IndexRound.Outcome.STUCK);
    log.blobs.away = false;
    second.index();
    assertThat(second.reader.reports().search("pelican", EVERYTHING, 10))
        .isEqualTo(first.reader.reports().search("pelican", EVERYTHING, 10))
        .extracting(SearchPage.Hit::snippet)
        .containsExactly(
            "pelican 5", "pelican 4", "pelican 3", "pelican 2", "pelican 1", "pelican 0");
  }

  @Test
  void oneTurnAddsOnlySoMuchToTheIndex() {
    Gateway gateway = new Gateway();
    start(ONE);
    for (String filler : List.of("x ".repeat(300_000), "y ".repeat(300_000))) {
      append(ONE, new ToolOutput("c", filler + "walrus"), 1);
      append(ONE, new MessageCompleted("m", filler + "pelican"), 1);
    }
    gateway.read();
    gateway.index();
    assertThat(gateway.reader.reports().search("walrus", EVERYTHING, 10)).isEmpty();
    assertThat(gateway.reader.reports().search("pelican", EVERYTHING, 10)).hasSize(1);

    turn(ONE, "walrus");
    gateway.read();
    gateway.index();
    assertThat(gateway.reader.reports().search("walrus", EVERYTHING, 10)).hasSize(1);
  }

  @Test
  void aSessionsRowDoesNotGrowWithItsKeysWhichARestartAndASnapshotBothKeep() {
    Gateway gateway = new Gateway();
    start(ONE);
    List<Long> rowBytes = new ArrayList<>();
    for (int count : List.of(10, 1000)) {
      IntStream.range(0, count).forEach(i -> turn(ONE, "x"));
      gateway.read();
      try (Database database = new Database(gateway.file)) {
        rowBytes.add(database.number("SELECT length(folded) FROM sessions").orElseThrow());
      }
    }
    assertThat(rowBytes.get(1)).isLessThan(rowBytes.get(0) + 50);

    // The oldest keys expire.
    now = now.plus(Requests.WINDOW).minusSeconds(100);
    turn(ONE, "x");
    Session whole = log.foldBelow(seal()).get(ONE);
    assertThat(whole.requests().oldestFirst()).hasSizeBetween(2, 100);
    assertThat(gateway.reader.session(ONE)).contains(whole);
    assertThat(new Gateway().reader.session(ONE)).contains(whole);
  }

  @Test
  void aDeletedSessionIsNeverStoredByALateSealerAndIsForgottenADayAfterItsEventsExpire() {
    Gateway gateway = new Gateway();
    start(ONE);
    start(TWO);
    turn(ONE, "pelican");
    append(ONE, new SessionStopped("requested"), 0);
    append(ONE, new SessionDeleted(null, null), 0);
    long cut = seal();
    assertThat(log.blobs.objects.keySet()).noneMatch(key -> key.contains(ONE.value()));
    assertThat(new Gateway().all(ONE)).isEmpty();

    expireBelow(cut);
    assertThat(new Gateway().reader.session(ONE)).isPresent();
    now = now.plus(Requests.WINDOW).plusSeconds(1);
    expireBelow(cut);
    assertThat(log.topic.keySet())
        .extracting(key -> key.kind() + " " + key.session())
        .containsExactlyInAnyOrder("CUT null", "EXPIRED null", "STATE s_two");
    assertThat(gateway.reader.oldestCursor(TWO))
        .isEqualTo(new Gateway().reader.oldestCursor(TWO))
        .isPositive();
  }

  private void checkUnreadable(Gateway gateway, String why) {
    EventPage latest = gateway.reader.events(ONE, range(0, true));
    assertThat(latest.more()).isTrue();
    EventRange earlier = new EventRange(0, latest.events().get(0).seq(), 10, true, true, 1 << 20);
    EventPage first = gateway.reader.events(ONE, range(0, false));
    assertThat(first.more()).isTrue();
    assertThat(first.events()).last().extracting(PublishedEvent::type).isEqualTo("turn.completed");
    EventRange later = range(first.events().get(first.events().size() - 1).seq(), false);
    for (EventRange range : List.of(later, earlier)) {
      assertThatThrownBy(() -> gateway.reader.events(ONE, range))
          .isInstanceOfSatisfying(
              DroverException.class, e -> assertThat(e.code()).isEqualTo("history_missing"))
          .hasMessageContaining(why);
    }
  }

  private static void checkRanges(Gateway gateway, List<PublishedEvent> all, Random random) {
    long oldest = gateway.reader.oldestCursor(ONE);
    for (int i = 0; i < 25; i++) {
      long after = oldest + (i % 5 == 0 ? 0 : random.nextInt(400));
      long before = random.nextBoolean() ? Long.MAX_VALUE : after + random.nextInt(400);
      int limit = 1 + random.nextInt(400);
      boolean fromEnd = random.nextBoolean();
      boolean deltas = random.nextBoolean();
      List<Long> within =
          all.stream()
              .filter(
                  event ->
                      (deltas || !event.isDelta()) && event.seq() > after && event.seq() < before)
              .map(PublishedEvent::seq)
              .toList();
      int size = Math.min(limit, within.size());
      int first = fromEnd ? within.size() - size : 0;
      EventPage page =
          gateway.reader.events(
              ONE, new EventRange(after, before, limit, fromEnd, deltas, 1 << 30));
      assertThat(page.events())
          .extracting(PublishedEvent::seq)
          .isEqualTo(within.subList(first, first + size));
      assertThat(page.more()).isEqualTo(within.size() > limit);
    }
    assertThat(gateway.all(ONE))
        .extracting(PublishedEvent::json)
        .isEqualTo(all.stream().map(PublishedEvent::json).toList());
  }

  private static EventRange range(long after, boolean fromEnd) {
    return new EventRange(after, Long.MAX_VALUE, 10_000, fromEnd, true, Integer.MAX_VALUE);
  }

  private void expireBelow(long cut) {
    log.write(0, List.of(HistoryRecord.expiredBelow(MemoryBlobs.ID, cut)));
    log.write(
        0,
        gateways.get(0).reader.history().garbage(0, now.minus(Requests.WINDOW), 10_000).stream()
            .map(HistoryRecord::tombstone)
            .toList());
  }

  private long seal() {
    long cut = log.askForCut();
    gateways.forEach(Gateway::read);
    log.seal(cut);
    return cut;
  }

  private void start(SessionId session) {
    append(session, new SessionCreated(Settings.of("bot", true), null, "ann"), 0);
    append(session, new SessionAssigned("w1", 1), 1);
  }

  private void turn(SessionId session, String answer) {
    PromptId turn = new PromptId("p" + ++turns);
    now = now.plusSeconds(1);
    log.append(
        Event.of(session, now, PromptSubmitted.of(turn, "Go", "ann"))
            .requestedAs(new Request("r" + turns, "f")));
    Stream.of(new TurnStarted(), new MessageCompleted("m", answer), TurnCompleted.succeeded(answer))
        .forEach(
            data ->
                log.append(
                    Event.of(session, now, (Payload) data)
                        .inTurn(turn)
                        .inEpoch(1)
                        .acking(Integer.MAX_VALUE)));
  }

  private void append(SessionId session, Payload data, int epoch) {
    log.append(Event.of(session, now, data).inEpoch(epoch));
  }

  /** A store with an empty disk, which starts from the latest cut and reads the rest. */
  private final class Gateway implements AutoCloseable {
    final Path file = directory.resolve("db" + gateways.size());
    final StoreWriter writer = StoreWriter.create(file, "test", 1);
    final StoreReader reader = new StoreReader(file, new StretchCache(log.blobs)::fetchOnce);

    Gateway() {
      writer.history().write(SOURCE, 0, log.topic.values(), 0);
      writer.history().read().latestCut(0).ifPresent(cut -> writer.seed(0, cut));
      gateways.add(this);
      read();
    }

    void read() {
      RecordMark mark = writer.marks().get(0);
      BatchFolder folder =
          new BatchFolder(1, reader::session, () -> 0, (session, fault) -> fail(fault));
      writer.write(
          List.of(
              folder.fold(
                  log.records.subList(
                      mark == null ? 0 : (int) mark.offset() + 1, log.records.size()))));
    }

    void erase() {
      Eraser.Progress progress;
      do {
        progress = writer.eraseSome();
      } while (progress == Eraser.Progress.MORE);
    }

    void index() {
      while (!reader.unindexed(1).isEmpty()) {
        indexOnce((session, failure) -> fail(failure));
      }
    }

    IndexRound.Outcome indexOnce(BiConsumer<SessionId, RuntimeException> onFailure) {
      return new IndexRound(reader, writer::index, onFailure).run(new HashSet<>(), now);
    }

    List<PublishedEvent> all(SessionId session) {
      return reader.events(session, range(reader.oldestCursor(session), false)).events();
    }

    List<NotableEvent> notable() {
      List<NotableEvent> all = new ArrayList<>();
      while (all.addAll(
          reader.notableEvents().after(0, all.isEmpty() ? 0 : all.get(all.size() - 1).seq(), 2))) {
        assertThat(all).doesNotHaveDuplicates();
      }
      return all;
    }

    @Override
    public void close() {
      reader.close();
      writer.close();
    }
  }
}
