package dev.drover.model.conversation;

import static java.util.Objects.requireNonNullElseGet;

import dev.drover.model.PromptId;
import dev.drover.model.event.Entry;
import dev.drover.model.event.Event;
import dev.drover.model.internal.Records;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An item that later events may still change. */
final class ItemDraft {
  private static final Set<String> STREAMS =
      Set.of(TurnItem.MESSAGE, TurnItem.REASONING, TurnItem.TOOL, TurnItem.CHECK);
  private static final Set<String> OPEN =
      Set.of(TurnItem.STREAMING, TurnItem.RUNNING, TurnItem.OPEN, TurnItem.SENT);

  /** It lacks its text, which is kept apart so that a delta copies nothing. */
  private TurnItem item;

  private @Nullable StringBuilder text;

  /** How many characters have gone from the start of the text. */
  private long dropped;

  ItemDraft(TurnItem from) {
    item = Records.with(from, "text", null);
    text = from.text() == null ? null : new StringBuilder(from.text());
  }

  static ItemDraft of(
      String kind, @Nullable String id, Entry first, @Nullable PromptId earlierTurn) {
    Map<String, @Nullable Object> values =
        new HashMap<>(
            Map.of(
                "kind", kind, "seq", first.seq(), "time", first.event().time(), "clipped", false));
    values.put("id", id);
    values.put("turn", earlierTurn);
    return new ItemDraft(Records.make(TurnItem.class, values));
  }

  /** Whether the text of such an item comes in pieces. */
  static boolean streams(String kind) {
    return STREAMS.contains(kind);
  }

  static boolean isOpen(@Nullable String status) {
    return status != null && OPEN.contains(status);
  }

  @Nullable String status() {
    return item.status();
  }

  ItemDraft status(String status) {
    return status.equals(item.status()) ? this : with("status", status);
  }

  ItemDraft with(String component, @Nullable Object value) {
    item = Records.with(item, component, value);
    return this;
  }

  /** Of the data of its event, if that is a preview. */
  ItemDraft linking(Event event) {
    return event.full() == null ? this : with("full", event.full());
  }

  ItemDraft text(@Nullable String whole) {
    text = whole == null ? null : new StringBuilder(whole);
    dropped = 0;
    return item.clipped() ? with("clipped", false) : this;
  }

  void append(String piece, int maxChars) {
    text = requireNonNullElseGet(text, StringBuilder::new).append(piece);
    int excess = text.length() - maxChars;
    if (excess > 0) {
      int cut = Character.isLowSurrogate(text.charAt(excess)) ? excess + 1 : excess;
      text.delete(0, cut);
      dropped += cut;
      with("clipped", true);
    }
  }

  /** What its pieces have not told. If they do not add up to the start, they have told the end. */
  String restOf(String whole) {
    String told = text == null ? "" : text.toString();
    return dropped <= whole.length() && whole.startsWith(told, (int) dropped)
        ? whole.substring((int) dropped + told.length())
        : "";
  }

  void forgetPieces() {
    if (streams(item.kind())) {
      text(null);
    }
  }

  TurnItem build() {
    return text == null ? item : Records.with(item, "text", text.toString());
  }
}
