package dev.drover.gateway.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import dev.drover.gateway.log.BatchFolder;
import dev.drover.model.DroverException;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.api.SearchPage;
import dev.drover.model.event.Event;
import dev.drover.model.event.EventCodec;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.MessageCompleted;
import dev.drover.model.event.Payload.MessageDelta;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.SessionAssigned;
import dev.drover.model.event.Payload.SessionCreated;
import dev.drover.model.event.Payload.SessionDeleted;
import dev.drover.model.event.Payload.SessionStopped;
import dev.drover.model.event.Payload.SessionUpdated;
import dev.drover.model.event.Settings;
import dev.drover.model.json.Json;
import dev.drover.model.session.Requests;
import dev.drover.model.session.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CancellationException;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Records go through the real fold into a real store, in transactions of any size. */
class StoreTest {
  private static final SessionId ONE = new SessionId("s_one");
  private static final SessionId TWO = new SessionId("s_two");
  private static final ReportQueries.Scope EVERYTHING =
      new ReportQueries.Scope(null, null, null, null, Map.of(), null);

  @TempDir Path directory;
  private final List<Batch> unstored = new ArrayList<>();
  private final List<PublishedEvent> accepted = new ArrayList<>();
  private StoreWriter writer;
  private StoreReader reader;
  private BatchFolder folder;
  private long offset;

  @BeforeEach
  void open() {
    writer = StoreWriter.create(directory.resolve("db"), "test", 1);
    reader = new StoreReader(directory.resolve("db"));
    folder = new BatchFolder(1, reader::session, () -> 0, (session, fault) -> fail(fault));
  }

  @AfterEach
  void close() {
    reader.close();
    writer.close();
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void anyRangeGivesJustItsEventsWhereverRunsEndAndTheLogIsCut(long seed) {
    Random random = new Random(seed);
    start(ONE, "");
    for (int i = 0; i < 400; i++) {
      String text = "é".repeat(random.nextInt(10) == 0 ? 9000 : 5);
      append(ONE, random.nextBoolean() ? new MessageDelta("m", text) : Notice.info(text));
      offset += random.nextInt(3);
      if (random.nextInt(40) == 0) {
        store();
      }
    }
    store();
    for (int i = 0; i < 300; i++) {
      if (i % 100 == 99) {
        long cut = accepted.get(1 + random.nextInt(100)).seq();
        writer.trim(ONE, partition -> cut, Instant.EPOCH);
        if (i == 199) {
          eraseAll();
        }
        assertThat(reader.oldestCursor(ONE))
            .isEqualTo(
                accepted.stream()
                    .mapToLong(PublishedEvent::seq)
                    .filter(seq -> seq < cut)
                    .max()
                    .orElseThrow());
        accepted.removeIf(event -> event.seq() < cut);
        assertThat(writer.reachingBelow(id -> cut)).isEmpty();
      }
      long after = reader.oldestCursor(ONE) + random.nextInt(300);
      long before = random.nextBoolean() ? Long.MAX_VALUE : after + random.nextInt(500);
      int limit = 1 + random.nextInt(200);
      boolean fromEnd = random.nextBoolean();
      boolean deltas = random.nextBoolean();
      List<PublishedEvent> wanted =
          accepted.stream().filter(event -> deltas || !event.isDelta()).toList();
      List<String> within =
          wanted.stream()
              .filter(event -> event.seq() > after && event.seq() < before)
              .map(PublishedEvent::json)
              .toList();
      int size = Math.min(limit, within.size());
      int first = fromEnd ? within.size() - size : 0;

      EventPage page =
          reader.events(ONE, new EventRange(after, before, limit, fromEnd, deltas, 1 << 30));
      assertThat(page.events().stream().map(PublishedEvent::json).toList())
          .isEqualTo(within.subList(first, first + size));
      assertThat(page.more()).isEqualTo(within.size() > limit);
      assertThat(reader.cursorBeforeLast(ONE, limit, deltas))
          .isEqualTo(
              wanted.size() > limit
                  ? wanted.get(wanted.size() - limit - 1).seq()
                  : reader.oldestCursor(ONE));
    }
  }

  @Test
  void aTextListsTheNewestSessionsThatHaveItWhetherItIsCommonOrRare() {
    for (int i = 0; i < 40; i++) {
      start(id(i), i == 3 ? "Fix \"quoted\" Names" : "");
      append(id(i), new MessageCompleted("m", "common " + (i < 5 ? "old" : "new") + " only" + i));
    }
    append(id(0), new MessageCompleted("n", "new"));
    store();

    assertThat(list("common")).containsExactly(id(39), id(38), id(37));
    assertThat(list("old")).containsExactly(id(4), id(3), id(2));
    assertThat(list("only20")).containsExactly(id(20));
    assertThat(list("s_n1")).containsExactly(id(19), id(18), id(17));
    assertThat(list("TED\" nam")).containsExactly(id(3));
    assertThat(list("ix")).containsExactly(id(3));
    assertThat(list("nowhere")).isEmpty();
  }

  @Test
  void aTitleIsFoundUntilItIsChangedOrItsSessionIsDeleted() {
    append(ONE, new SessionCreated(titled("apples"), null, "ann"), 0);
    store();
    assertThat(list("ppl")).containsExactly(ONE);
    append(ONE, new SessionUpdated(titled("pears"), 1, "ann"), 0);
    store();
    assertThat(list("ppl")).isEmpty();
    assertThat(list("ear")).containsExactly(ONE);
    append(ONE, new SessionStopped("requested"), 0);
    append(ONE, new SessionDeleted(null), 0);
    store();
    try (Database database = new Database(directory.resolve("db"))) {
      assertThat(database.list(row -> row.getString(1), "SELECT name FROM names")).isEmpty();
    }
  }

  @Test
  void noSearchFindsWhatIsTrimmed() {
    start(ONE, "");
    append(ONE, new MessageCompleted("m", "word"));
    append(ONE, new MessageCompleted("n", "word"));
    store();
    append(ONE, new MessageCompleted("o", "other"));
    store();
    writer.trim(ONE, partition -> offset - 1, Instant.EPOCH);

    assertThat(reader.reports().search("word", EVERYTHING, 10))
        .extracting(SearchPage.Hit::seq)
        .containsExactly(offset - 1);
    writer.trim(ONE, partition -> offset, Instant.EPOCH);
    assertThat(list("word")).isEmpty();
    assertThat(list("other")).containsExactly(ONE);
  }

  @Test
  void aLargeSessionIsHiddenAtOnceAndErasedWithASmallJournalAcrossARestart() throws IOException {
    start(ONE, "");
    flood(ONE, 60);
    // Its rows lie at the file's end, and have to move for the file to shrink.
    start(TWO, "");
    append(TWO, new MessageCompleted("m", "walrus"));
    store();
    eraseAll();
    assertThat(sizeOf("db")).isGreaterThan(60 << 20);

    delete(ONE);
    assertThat(sizeOf("db-wal")).isLessThan(1 << 20);
    assertThat(reader.cursorBeforeLast(ONE, 1, true)).isEqualTo(offset);
    assertThat(reader.reports().outline(ONE, List.of("session.assigned"), 10)).isEmpty();

    assertThat(reader.reports().search("pelican", EVERYTHING, 10)).isEmpty();

    assertThat(writer.eraseSome()).isEqualTo(Eraser.Progress.MORE);
    writer.close();
    writer = StoreWriter.reopen(directory.resolve("db"), "test").orElseThrow();
    eraseAll();
    assertThat(sizeOf("db")).isLessThan(1 << 20);
    assertThat(sizeOf("db-wal")).isZero();
    assertThat(Files.readString(directory.resolve("db"), ISO_8859_1))
        .doesNotContain("pelican")
        .contains("walrus");
    assertThat(list("walrus")).containsExactly(TWO);
  }

  @Test
  void aLongMessageLeavesTheIndexInPartsAndOthersKeepTheWordsThatItShared() throws IOException {
    Random random = new Random(1);
    String text =
        random
            .ints(8000, 0, 3000)
            .mapToObj(i -> "pelican" + i + " café、共有—x😀y")
            .collect(joining("\n"));
    start(TWO, "");
    append(TWO, new MessageCompleted("m", "café 共有"));
    start(ONE, "");
    append(ONE, new MessageCompleted("m", text));
    store();
    delete(ONE);

    try (Database database = new Database(directory.resolve("db"))) {
      String left = "SELECT sum(length(text)) FROM passages";
      long whole = database.number(left).orElseThrow();
      while (database.number(left).orElseThrow() == whole) {
        assertThat(writer.eraseSome()).isEqualTo(Eraser.Progress.MORE);
      }
      assertThat(database.number(left).orElseThrow()).isGreaterThan(whole - 5000);
      eraseAll();
      // It throws unless the index holds exactly the words and counts of the passages.
      database.execute("INSERT INTO words (words, rank) VALUES ('integrity-check', 1)");
    }
    assertThat(Files.readString(directory.resolve("db"), ISO_8859_1)).doesNotContain("pelican");
    assertThat(list("cafe 共有")).containsExactly(TWO);
  }

  @Test
  void erasingWaitsForALongQueryAndLetsOtherSessionsWrite() {
    start(ONE, "");
    flood(ONE, 40);
    eraseAll();
    delete(ONE);
    try (Database longQuery = new Database(directory.resolve("db"))) {
      longQuery.execute("BEGIN");
      longQuery.number("SELECT count(*) FROM runs");
      assertThat(eraseWhilePossible()).isEqualTo(Eraser.Progress.BLOCKED);
      start(TWO, "walrus");
      store();
      assertThat(list("walrus")).containsExactly(TWO);
    }
    eraseAll();
    assertThat(sizeOf("db")).isLessThan(1 << 20);
  }

  @Test
  void aReplayStoresNothingOfASessionWhoseDeletionLiesAhead() {
    writer.expectDeletion(ONE, 1000);
    start(ONE, "");
    flood(ONE, 5);
    assertThat(sizeOf("db") + sizeOf("db-wal")).isLessThan(3 << 20);
  }

  @Test
  void anIdThatIsUsedAgainShowsNothingOfItsDeletedSession() {
    start(ONE, "");
    append(ONE, new MessageCompleted("m", "pelican"));
    append(ONE, new SessionStopped("requested"), 0);
    append(ONE, new SessionDeleted(null), 0);
    offset += Requests.WINDOW.toSeconds() + 1;
    start(ONE, "");
    store();
    assertThat(list("pelican")).isEmpty();
    assertThat(reader.cursorBeforeLast(ONE, 10, true)).isEqualTo(5);
  }

  /** SQLite's own snippets of these hits take minutes. */
  @Test
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void aSearchThatMatchesEveryWordEndsAndCanBeInterruptedInsideSqlite() {
    Random random = new Random(1);
    start(ONE, "");
    for (int i = 0; i < 3; i++) {
      String hex = random.ints(90_000).mapToObj(HexFormat.of()::toHexDigits).collect(joining(" "));
      append(ONE, PromptSubmitted.of(new PromptId("p" + i), "", "ann"), 0);
      append(ONE, new MessageCompleted("m" + i, hex));
    }
    store();
    String everyWord = "0* 1* 2* 3* 4* 5* 6* 7* 8* 9* a* b* c* d* e* f*";

    try (StoreReader reports =
        StoreReader.interruptible(directory.resolve("db"), StretchCache.Source.NONE)) {
      Thread.currentThread().interrupt();
      // It finds no row, so only SQLite can notice the interrupt.
      assertThatThrownBy(() -> reports.reports().search(everyWord + " nowhere*", EVERYTHING, 10))
          .isInstanceOf(CancellationException.class);
      assertThat(Thread.interrupted()).isTrue();
      assertThat(reports.reports().search(everyWord, EVERYTHING, 10)).hasSize(3);
    }
  }

  @Test
  void aRunThatIsCutShortIsDamage() {
    start(ONE, "");
    store();
    try (Database database = new Database(directory.resolve("db"))) {
      database.execute("UPDATE runs SET events = substr(events, 1, 30)");
    }
    assertThatThrownBy(() -> reader.cursorBeforeLast(ONE, 1, true))
        .isInstanceOfSatisfying(
            DroverException.class, e -> assertThat(e.code()).isEqualTo("store_damaged"));
  }

  /** A record's bytes go into a text frame as they are, and a client would hang up on these. */
  @ParameterizedTest
  @ValueSource(strings = {"c0af", "eda080", "f4908080", "80"})
  void aRecordThatIsNotUtf8ReachesNoClient(String hex) {
    start(ONE, "");
    byte[] value = EventCodec.encode(Event.of(ONE, Instant.EPOCH, Notice.info("#")));
    String invalid = new String(HexFormat.of().parseHex(hex), ISO_8859_1);
    fold(ONE, new String(value, UTF_8).replace("#", invalid).getBytes(ISO_8859_1));
    fold(ONE, value);
    assertThat(accepted).extracting(PublishedEvent::seq).containsExactly(1L, 2L, 4L);
  }

  /** It takes that much even when it is compressed. */
  private void flood(SessionId session, int megabytes) {
    Random random = new Random(1);
    byte[] noise = new byte[256 * 1024];
    append(session, new MessageCompleted("m", "pelican"));
    for (int i = 0; i < megabytes * 4; i++) {
      random.nextBytes(noise);
      append(
          session, new MessageDelta("m", "pelican " + Base64.getEncoder().encodeToString(noise)));
      if (i % 8 == 7) {
        store();
      }
    }
    store();
  }

  private void delete(SessionId session) {
    append(session, new SessionStopped("requested"), 0);
    append(session, new SessionDeleted(null), 0);
    store();
  }

  private void eraseAll() {
    assertThat(eraseWhilePossible()).isEqualTo(Eraser.Progress.DONE);
  }

  private Eraser.Progress eraseWhilePossible() {
    Eraser.Progress progress;
    do {
      progress = writer.eraseSome();
      assertThat(sizeOf("db-wal")).as("the journal").isLessThan(24 << 20);
    } while (progress == Eraser.Progress.MORE);
    return progress;
  }

  private long sizeOf(String file) {
    return directory.resolve(file).toFile().length();
  }

  private static SessionId id(int number) {
    return new SessionId("s_n" + number);
  }

  private static Settings titled(String title) {
    return Json.with(Settings.of("bot", true), "title", title);
  }

  private List<SessionId> list(String text) {
    return reader
        .sessions(new SessionFilter(null, null, Map.of(), text, null, 3, null, null))
        .stream()
        .map(Session::id)
        .toList();
  }

  private void start(SessionId session, String title) {
    append(session, new SessionCreated(titled(title), null, "ann"), 0);
    append(session, new SessionAssigned("w1", 1));
  }

  private void append(SessionId session, Payload data) {
    append(session, data, 1);
  }

  private void append(SessionId session, Payload data, int epoch) {
    int before = accepted.size();
    fold(
        session,
        EventCodec.encode(Event.of(session, Instant.ofEpochSecond(offset), data).inEpoch(epoch)));
    assertThat(accepted).hasSize(before + 1);
  }

  private void fold(SessionId session, byte[] value) {
    Batch batch =
        folder.fold(List.of(new ConsumerRecord<>("log", 0, ++offset, session.value(), value)));
    batch.changes().forEach(change -> accepted.addAll(change.events()));
    unstored.add(batch);
  }

  private void store() {
    writer.write(unstored);
    unstored.clear();
    IndexRound round = new IndexRound(reader, writer::index, (session, failure) -> fail(failure));
    while (!reader.unindexed(1).isEmpty()) {
      round.run(new HashSet<>(), Instant.now());
    }
  }
}
