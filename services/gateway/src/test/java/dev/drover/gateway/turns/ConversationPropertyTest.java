package dev.drover.gateway.turns;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.gateway.store.EventScans;
import dev.drover.gateway.store.PublishedEvent;
import dev.drover.model.PromptId;
import dev.drover.model.conversation.Conversation;
import dev.drover.model.conversation.ConversationChange;
import dev.drover.model.conversation.Turn;
import dev.drover.model.conversation.TurnItem;
import dev.drover.model.conversation.TurnPage;
import dev.drover.model.event.Entry;
import dev.drover.model.json.Json;
import dev.drover.model.session.Prompt;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A conversation is the same live, after a reload and in pages. {@code MarkdownTranscriptTest} adds
 * the export.
 */
class ConversationPropertyTest {
  private static final Window.Size WHOLE = new Window.Size(1000, 10_000, true);
  private static final List<RandomLog> LOGS =
      LongStream.range(0, 200).mapToObj(RandomLog::new).toList();

  @Test
  void theLogsHaveEveryCase() {
    List<Turn> turns = LOGS.stream().flatMap(log -> live(log.entries).turns().stream()).toList();

    assertThat(turns)
        .extracting(Turn::status)
        .contains(Turn.Status.CANCELLED, Turn.Status.LOST, Turn.Status.QUEUED, Turn.Status.RUNNING);
    assertThat(turns).extracting(Turn::agent).contains("first", "agent1");
    assertThat(turns).anyMatch(Turn::takenBack);
    assertThat(turns)
        .flatExtracting(Turn::items)
        .extracting(TurnItem::status)
        .contains("cut", "unfinished", "taken", "missed");
  }

  @Test
  void theLiveReadingTellsWhatHappened() {
    for (RandomLog log : LOGS) {
      List<Turn> turns = live(log.entries).turns();
      assertThat(turns.subList(log.story.size(), turns.size()))
          .extracting(Turn::id)
          .containsExactlyInAnyOrderElementsOf(
              log.session().queue().stream()
                  .filter(prompt -> !prompt.steering())
                  .map(Prompt::id)
                  .toList());
      for (int i = 0; i < log.story.size(); i++) {
        RandomLog.Told told = log.story.get(i);
        Turn turn = turns.get(i);
        assertThat(wordsOf(turn)).isEqualTo(told.words());
        assertThat(Json.tree(turn.status()).asText()).isEqualTo(told.status);
        assertThat(turn.agent()).isEqualTo(told.agent);
        assertThat(turn.saved()).isEqualTo(told.saved);
        assertThat(turn.takenBack()).isEqualTo(told.takenBack);
        assertThat(turn.items())
            .filteredOn(item -> "cut".equals(item.status()))
            .hasSize(told.cutTexts);
        assertThat(turn.items())
            .filteredOn(item -> item.kind().equals("end"))
            .hasSize(turn.hasStarted() && turn.endedAt() != null ? 1 : 0);
      }
    }
  }

  @Test
  void aReloadAtAnyMomentGoesOnToTheSameEnd() {
    Random random = new Random(1);
    for (RandomLog log : LOGS) {
      int moment = random.nextInt(log.entries.size());
      TurnPage reloaded = Json.read(Json.bytes(pager(log, moment, WHOLE).latest()), TurnPage.class);
      assertThat(Json.text(reloaded))
          .isEqualTo(Json.text(live(log.entries.subList(0, moment + 1))));

      Conversation goesOn = new Conversation(reloaded);
      log.entries.stream().skip(moment + 1).forEach(goesOn::apply);
      assertThat(Json.text(goesOn.page())).isEqualTo(Json.text(live(log.entries)));
    }
  }

  @Test
  void pagesOfFewTurnsAddUpToTheWhole() {
    for (RandomLog log : LOGS) {
      List<Turn> paged =
          earlierPages(log, log.entries.size() - 1, new Window.Size(2, 10_000, true)).stream()
              .flatMap(page -> page.turns().stream())
              .toList();
      assertThat(Json.text(paged)).isEqualTo(Json.text(live(log.entries).turns()));
    }
  }

  @Test
  void anOutlineHasTheSameTurnsWithNoItems() {
    for (RandomLog log : LOGS) {
      assertThat(
              pager(log, log.entries.size() - 1, new Window.Size(1000, 10_000, false))
                  .latest()
                  .turns())
          .isEqualTo(
              live(log.entries).turns().stream().map(turn -> turn.withItems(List.of())).toList());
    }
  }

  @Test
  void aPrinterIsToldEachWordOnceWhetherItFollowsOrBeginsWithAPage() {
    for (RandomLog log : LOGS) {
      Conversation conversation = new Conversation(TurnPage.empty("first", false));
      List<ConversationChange> followed =
          log.entries.stream().flatMap(entry -> conversation.follow(entry).stream()).toList();

      assertThat(piecesIn(followed))
          .doesNotHaveDuplicates()
          .containsExactlyInAnyOrderElementsOf(piecesIn(live(log.entries).asChanges()));
      assertThat(endsIn(followed))
          .doesNotHaveDuplicates()
          .containsExactlyInAnyOrderElementsOf(endsIn(live(log.entries).asChanges()));
    }
  }

  /**
   * The pages here are small enough to split turns, messages and calls, which the dashboard joins
   * again.
   */
  @Test
  @Tag("tools")
  void theDashboardReadsEachLogAsJavaDoes(@TempDir Path directory) throws Exception {
    Random random = new Random(2);
    List<Map<String, Object>> vectors = new ArrayList<>();
    for (RandomLog log : LOGS) {
      Window.Size small = new Window.Size(1 + random.nextInt(3), 1 + random.nextInt(15), true);
      vectors.add(
          Map.of(
              "events", log.published(),
              "whole", live(log.entries),
              "reloaded", earlierPages(log, random.nextInt(log.entries.size()), small),
              "forwards", laterPages(log, small)));
    }
    Path file = Files.write(directory.resolve("vectors.json"), Json.bytes(vectors));

    Process node =
        new ProcessBuilder("node", "src/test/js/read-vectors.mjs", file.toString())
            .redirectErrorStream(true)
            .start();

    assertThat(new String(node.getInputStream().readAllBytes(), UTF_8))
        .isEqualTo(LOGS.size() + " logs agree\n");
  }

  private static TurnPage live(List<Entry> entries) {
    Conversation conversation = new Conversation(TurnPage.empty("", false));
    entries.forEach(conversation::apply);
    return conversation.page();
  }

  private static List<TurnPage> earlierPages(RandomLog log, int moment, Window.Size size) {
    TurnPager pager = pager(log, moment, size);
    List<TurnPage> pages = new ArrayList<>(List.of(pager.latest()));
    while (pages.get(0).more()) {
      pages.add(0, pager.before(String.valueOf(pages.get(0).firstSeq())));
    }
    return pages;
  }

  private static List<TurnPage> laterPages(RandomLog log, Window.Size size) {
    TurnPager pager = pager(log, log.entries.size() - 1, size);
    return Stream.iterate(
            pager.after(0),
            Objects::nonNull,
            page -> page.more() ? pager.after(page.lastSeq()) : null)
        .toList();
  }

  /** The store may already have events that the session's state has not. */
  private static TurnPager pager(RandomLog log, int moment, Window.Size size) {
    return new TurnPager(new ListedEvents(log.published()), log.states.get(moment), size);
  }

  private static List<String> wordsOf(Turn turn) {
    StringBuilder text = new StringBuilder(turn.prompt().text());
    for (TurnItem item : turn.items()) {
      text.append(' ').append(item.tool() == null ? "" : item.tool().title());
      text.append(' ').append(item.check() == null ? "" : item.check().command());
      text.append(item.request() == null ? item.text() : item.request().title());
    }
    return RandomLog.wordsIn(text.toString());
  }

  private static List<String> piecesIn(List<ConversationChange> changes) {
    return changes.stream()
        .flatMap(
            change ->
                change instanceof ConversationChange.TextAdded piece
                    ? RandomLog.wordsIn(piece.text()).stream()
                    : Stream.empty())
        .toList();
  }

  private static List<PromptId> endsIn(List<ConversationChange> changes) {
    return changes.stream()
        .flatMap(
            change ->
                change instanceof ConversationChange.Ended end
                    ? Stream.of(end.turn().id())
                    : Stream.empty())
        .toList();
  }

  private record ListedEvents(List<PublishedEvent> events) implements EventScans {
    @Override
    public void forwards(
        long after, long before, Predicate<String> types, Predicate<PublishedEvent> visitor) {
      for (PublishedEvent event : events) {
        if (event.seq() > after
            && event.seq() < before
            && types.test(event.type())
            && !visitor.test(event)) {
          return;
        }
      }
    }

    @Override
    public void backwards(
        long after, long before, Predicate<String> types, Predicate<PublishedEvent> visitor) {
      List<PublishedEvent> reversed = new ArrayList<>(events);
      Collections.reverse(reversed);
      new ListedEvents(reversed).forwards(after, before, types, visitor);
    }
  }
}
