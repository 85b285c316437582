package dev.drover.gateway.turns;

import dev.drover.gateway.store.EventScans;
import dev.drover.model.Text;
import dev.drover.model.conversation.Conversation;
import dev.drover.model.conversation.Turn;
import dev.drover.model.conversation.TurnPage;
import dev.drover.model.event.Entry;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Reads a page of a conversation, at a cost that follows the page and not the log. It blocks. */
final class TurnPager {
  private static final Pattern SEQ = Pattern.compile("\\d{1,18}");
  private static final Set<String> TURN_EVENTS =
      Set.of("turn.started", "turn.completed", "turn.imported");

  private final EventScans log;
  private final Session session;
  private final Window.Size size;
  private final long end;

  /**
   * It reads no event past the session's last, so that the page agrees with the session's queue.
   */
  TurnPager(EventScans log, Session session, Window.Size size) {
    this.log = log;
    this.session = session;
    this.size = size;
    this.end = session.span().lastSeq();
  }

  TurnPage latest() {
    return upTo(end, true);
  }

  TurnPage before(String seqOrTurn) {
    if (!SEQ.matcher(seqOrTurn).matches()) {
      return upTo(seqOf(seqOrTurn) - 1, false);
    }
    long cursor = Long.parseLong(seqOrTurn);
    return cursor > end ? latest() : upTo(Math.max(0, cursor - 1), false);
  }

  TurnPage after(long cursor) {
    Window window = Window.after(log, cursor, end + 1, size);
    List<Entry> entries = window.entries();
    long lastSeq = window.hasMore() ? entries.get(entries.size() - 1).seq() : end;
    return read(entries, cursor + 1, lastSeq, window.hasMore(), !window.hasMore());
  }

  private TurnPage upTo(long lastSeq, boolean isLast) {
    Window window = Window.before(log, lastSeq + 1, size);
    List<Entry> entries = window.entries();
    TurnPage page =
        read(
            entries,
            window.hasMore() ? entries.get(0).seq() : 0,
            lastSeq,
            window.hasMore(),
            isLast);
    return withinLimit(page);
  }

  /** Only the reading tells which prompts were cancelled, and they count too. */
  private TurnPage withinLimit(TurnPage page) {
    List<Turn> turns = page.turns();
    long counted = turns.stream().filter(turn -> turn.status() != Turn.Status.QUEUED).count();
    int first = 0;
    for (int i = 1; i < turns.size() && counted - first > size.turns(); i++) {
      first = turns.get(i).hasStarted() ? i : first;
    }
    return first == 0
        ? page
        : new TurnPage(
            List.of(),
            turns.subList(first, turns.size()),
            true,
            turns.get(first).seq(),
            page.lastSeq(),
            page.agent(),
            page.lineAgent(),
            page.takenBack());
  }

  private TurnPage read(
      List<Entry> entries, long firstSeq, long lastSeq, boolean more, boolean isLast) {
    Conversation conversation =
        new Conversation(TurnPage.empty(session.settings().agent(), !session.settings().turns()));
    Lookback.of(log, firstSeq, entries, session, isLast).forEach(conversation::follow);
    entries.forEach(conversation::apply);
    TurnPage page = conversation.page().markedBy(session.takenBack());
    List<Turn> turns =
        page.turns().stream()
            .filter(turn -> isLast || turn.status() != Turn.Status.QUEUED)
            .map(turn -> size.items() ? turn : turn.withItems(List.of()))
            .toList();
    return new TurnPage(
        size.items() ? page.items() : List.of(),
        turns,
        more,
        firstSeq,
        lastSeq,
        page.agent(),
        page.lineAgent(),
        page.takenBack());
  }

  /** Where the turn started or was cancelled. A queued one is after all the others. */
  private long seqOf(String turn) {
    if (session.queue().stream().anyMatch(prompt -> prompt.id().value().equals(turn))) {
      return end + 1;
    }
    List<Long> seqs = new ArrayList<>();
    log.backwards(
        -1,
        end + 1,
        TURN_EVENTS::contains,
        event -> {
          if (event.tree().path("turn").asText().equals(turn)) {
            seqs.add(0, event.seq());
          }
          return seqs.isEmpty() || event.type().equals("turn.completed");
        });
    if (seqs.isEmpty()) {
      throw ErrorCode.TURN_NOT_FOUND.exception(
          "The session has no turn '%s', or its events are no longer kept. 'before' takes a turn's whole id, or a seq."
              .formatted(Text.oneLine(turn, 80)));
    }
    return seqs.get(0);
  }
}
