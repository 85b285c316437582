package dev.drover.worker.session;

import dev.drover.model.event.Event;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.CheckOutput;
import dev.drover.model.event.Payload.MessageDelta;
import dev.drover.model.event.Payload.Output;
import dev.drover.model.event.Payload.ReasoningDelta;
import dev.drover.model.event.Payload.ToolOutput;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Joins neighbouring deltas of one message, and neighbouring output of one stream. */
final class DeltaMerger {
  /** Even if JSON escapes every char of a merged event, it fits in a record. */
  static final int MAX_WEIGHT = 128 * 1024;

  private DeltaMerger() {}

  /** About how many bytes the payload takes, or 0 if it is of a type that never merges. */
  static int weightOf(Payload data) {
    if (data instanceof Output output) {
      int weight = 1;
      for (String line : output.lines()) {
        weight += line.length() + 3;
      }
      return weight;
    }
    String text = textOf(data);
    return text == null ? 0 : 1 + text.length();
  }

  static List<Event> merge(List<Event> events) {
    List<Event> merged = new ArrayList<>();
    for (int start = 0, end = 1; start < events.size(); start = end++) {
      Event first = events.get(start);
      for (int weight = weightOf(first.data()); end < events.size(); end++) {
        weight += weightOf(events.get(end).data());
        if (weight > MAX_WEIGHT || !continues(first, events.get(end))) {
          break;
        }
      }
      merged.add(end - start == 1 ? first : join(events.subList(start, end)));
    }
    return merged;
  }

  private static boolean continues(Event first, Event next) {
    return Objects.equals(first.turn(), next.turn())
        && weightOf(first.data()) > 0
        && withText(first.data(), "").equals(withText(next.data(), ""));
  }

  private static Event join(List<Event> run) {
    Event last = run.get(run.size() - 1);
    List<Payload> parts = run.stream().map(Event::data).toList();
    if (!(last.data() instanceof Output end)) {
      String text = parts.stream().map(DeltaMerger::textOf).collect(Collectors.joining());
      return last.withData(withText(last.data(), text), null);
    }
    List<String> lines = new ArrayList<>();
    boolean open = false;
    for (Payload part : parts) {
      for (String line : ((Output) part).lines()) {
        lines.add(open ? lines.remove(lines.size() - 1) + line : line);
        open = false;
      }
      open = ((Output) part).partial() && !lines.isEmpty();
    }
    return last.withData(new Output(end.stream(), lines, open), null);
  }

  private static @Nullable String textOf(Payload data) {
    if (data instanceof MessageDelta delta) {
      return delta.text();
    }
    if (data instanceof ReasoningDelta delta) {
      return delta.text();
    }
    if (data instanceof CheckOutput output) {
      return output.text();
    }
    return data instanceof ToolOutput output ? output.text() : null;
  }

  /** With empty text, what is left tells whether two payloads belong together. */
  private static Payload withText(Payload data, String text) {
    if (data instanceof MessageDelta delta) {
      return new MessageDelta(delta.message(), text);
    }
    if (data instanceof ReasoningDelta delta) {
      return new ReasoningDelta(delta.message(), text);
    }
    if (data instanceof ToolOutput output) {
      return new ToolOutput(output.call(), text);
    }
    if (data instanceof CheckOutput) {
      return new CheckOutput(text);
    }
    return data instanceof Output output ? new Output(output.stream(), List.of(text), false) : data;
  }
}
