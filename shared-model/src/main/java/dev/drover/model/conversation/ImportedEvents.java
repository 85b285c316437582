package dev.drover.model.conversation;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.model.PromptId;
import dev.drover.model.event.Entry;
import dev.drover.model.event.Event;
import dev.drover.model.event.Failure;
import dev.drover.model.event.ImportedTurn;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.MessageCompleted;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.ReasoningCompleted;
import dev.drover.model.event.Payload.ToolCompleted;
import dev.drover.model.event.Payload.ToolOutput;
import dev.drover.model.event.Payload.ToolStarted;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnImported;
import dev.drover.model.event.Payload.TurnStarted;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** An imported turn reads as the events that a worker would have written for it. */
final class ImportedEvents {
  private ImportedEvents() {}

  /** All have the entry's own seq. */
  static List<Entry> of(Entry entry, TurnImported imported) {
    ImportedTurn turn = imported.turn();
    PromptId id = requireNonNull(entry.event().turn());
    List<Payload> begun = new ArrayList<>();
    begun.add(PromptSubmitted.of(id, turn.prompt(), imported.by()));
    begun.add(new TurnStarted());
    for (int i = 0; i < turn.steps().size(); i++) {
      begun.addAll(eventsOf(turn.steps().get(i), id + "-" + i));
    }
    Failure error = turn.error() == null ? null : new Failure("agent_error", turn.error());
    TurnCompleted end = new TurnCompleted(turn.status(), turn.answer(), error, null);
    return Stream.concat(
            begun.stream().map(data -> like(entry, turn.startedAt(), data)),
            Stream.of(like(entry, turn.endedAt(), end)))
        .toList();
  }

  private static List<Payload> eventsOf(ImportedTurn.Step step, String id) {
    return switch (step.kind()) {
      case MESSAGE -> List.of(new MessageCompleted(id, step.text()));
      case REASONING -> List.of(new ReasoningCompleted(id, step.text()));
      case TOOL -> eventsOfTool(step, id);
    };
  }

  private static List<Payload> eventsOfTool(ImportedTurn.Step step, String call) {
    List<Payload> events = new ArrayList<>();
    events.add(
        new ToolStarted(
            call,
            requireNonNullElse(step.tool(), "tool"),
            requireNonNullElse(step.toolKind(), "other"),
            step.title(),
            null,
            null));
    if (!step.text().isEmpty()) {
      events.add(new ToolOutput(call, step.text()));
    }
    if (step.status() != null) {
      events.add(new ToolCompleted(call, step.status()));
    }
    return events;
  }

  private static Entry like(Entry entry, Instant time, Payload data) {
    Event event = entry.event();
    return new Entry(entry.seq(), Event.of(event.session(), time, data).inTurn(event.turn()));
  }
}
