package dev.drover.gateway.face.mcp;

import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.store.EventPage;
import dev.drover.gateway.store.PublishedEvent;
import dev.drover.model.Text;
import dev.drover.model.event.EventCodec;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.CheckStarted;
import dev.drover.model.event.Payload.FileChanged;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.MessageCompleted;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.Output;
import dev.drover.model.event.Payload.ToolStarted;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Remarks;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What a task has done, in few enough words for another model's context.
 *
 * @param cursor the last event that it covers
 * @param more later events are already there
 */
record Activity(List<String> activity, long cursor, boolean more) {
  private static final int ENTRY_CHARS = 1000;
  private static final int CHECK_CHARS = 900;
  private static final int TOTAL_CHARS = 12_000;

  static Activity of(EventPage page, long after) {
    List<String> entries = new ArrayList<>();
    long cursor = after;
    int chars = 0;
    for (PublishedEvent event : page.events()) {
      if (chars >= TOTAL_CHARS) {
        return new Activity(entries, cursor, true);
      }
      String entry = describe(EventCodec.readPublished(event.tree()).data());
      if (entry != null) {
        entries.add(Text.abbreviate(entry.strip(), ENTRY_CHARS));
        chars += Math.min(entry.length(), ENTRY_CHARS);
      }
      cursor = event.seq();
    }
    return new Activity(entries, cursor, page.more());
  }

  private static @Nullable String describe(Payload data) {
    if (data instanceof MessageCompleted message) {
      return "said: " + message.text();
    }
    if (data instanceof Output output) {
      return lower(output.stream()) + ": " + output.text();
    }
    if (data instanceof ToolStarted tool) {
      return "tool: " + requireNonNullElse(tool.title(), tool.name());
    }
    if (data instanceof FileChanged file) {
      return "file " + file.change() + ": " + file.path();
    }
    if (data instanceof InteractionRequested asked) {
      return "asked: " + asked.title();
    }
    if (data instanceof InteractionResolved answer) {
      return "answered: " + lower(answer.decision()) + ", by " + answer.by();
    }
    if (data instanceof CheckStarted check) {
      return Remarks.nameOf(check);
    }
    if (data instanceof TurnCompleted end && end.check() != null) {
      return "check "
          + lower(end.check().status())
          + ": "
          + Text.tail(end.check().output(), CHECK_CHARS);
    }
    return data instanceof Notice notice ? notice.level() + ": " + notice.text() : null;
  }

  private static String lower(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT);
  }
}
