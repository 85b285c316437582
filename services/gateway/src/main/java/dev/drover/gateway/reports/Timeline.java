package dev.drover.gateway.reports;

import static java.util.Objects.requireNonNullElse;

import dev.drover.model.PromptId;
import dev.drover.model.Text;
import dev.drover.model.api.Outage;
import dev.drover.model.conversation.Conversation;
import dev.drover.model.event.Entry;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.CheckStarted;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.SessionAssigned;
import dev.drover.model.event.Payload.SessionReleased;
import dev.drover.model.event.Payload.SessionStopped;
import dev.drover.model.event.Payload.ToolCompleted;
import dev.drover.model.event.Payload.ToolStarted;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnStarted;
import dev.drover.model.event.Remarks;
import dev.drover.platform.log.Outages;
import dev.drover.platform.log.Prompts;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Pairs the events that begin and end a session's epochs, turns, tools, checks and waits. Pure. */
final class Timeline {
  static final List<String> TYPES =
      List.of(
          "session.created",
          "session.resumed",
          "agent.started",
          "session.assigned",
          "session.released",
          "session.stopped",
          "prompt.submitted",
          "turn.started",
          "turn.completed",
          "tool.started",
          "tool.completed",
          "check.started",
          "interaction.requested",
          "interaction.resolved");

  /**
   * The lanes, from the outermost to the innermost. The end of an epoch also ends whatever a crash
   * left open inside it.
   */
  enum Lane {
    WORKER,
    TURN,
    TOOL,
    WAIT
  }

  /**
   * One period of the timeline.
   *
   * @param label a worker's id, the start of a turn's prompt, or the title of a tool, a check or a
   *     wait
   * @param turn the id of a turn
   * @param agent the agent of a turn that named one
   * @param seq the {@code seq} of the event that began the span
   * @param end absent while it lasts. What a lost worker left open ends when it was last heard.
   * @param outcome a release's reason, a status or a decision
   */
  record Span(
      Lane lane,
      String label,
      @Nullable PromptId turn,
      @Nullable String agent,
      int epoch,
      long seq,
      Instant start,
      @Nullable Instant end,
      @Nullable String outcome) {
    Span ended(Instant time, @Nullable String how) {
      return new Span(lane, label, turn, agent, epoch, seq, start, time, how);
    }
  }

  private static final String LIMIT = "limit";

  /** A check shares the tools' lane. No tool's call has this id. */
  private static final String CHECK = "\0check";

  private final List<Span> closed = new ArrayList<>();
  private final Map<String, Span> open = new LinkedHashMap<>();

  private final Map<String, String> prompts = new LinkedHashMap<>();
  private final Outages outages = new Outages();

  /** The latest follow-up that had to wait for a limit. */
  private String waiting = "";

  private Timeline() {}

  static Timeline of(List<Entry> events) {
    Timeline timeline = new Timeline();
    events.forEach(timeline::note);
    return timeline;
  }

  /** In the order of their beginnings. A span that began before the events is left out. */
  List<Span> spans() {
    Map<Integer, Outage> byEpoch =
        outages().stream().collect(Collectors.toMap(Outage::epoch, outage -> outage));
    return Stream.concat(closed.stream(), open.values().stream())
        .map(span -> cutBy(byEpoch.get(span.epoch()), span))
        .sorted(Comparator.comparingLong(Span::seq))
        .toList();
  }

  List<Outage> outages() {
    return outages.all();
  }

  /** The name of each turn, by its id. */
  Map<String, String> prompts() {
    return prompts;
  }

  /** The log ends a lost worker's spans only when the loss is noticed, which can be days later. */
  private static Span cutBy(@Nullable Outage outage, Span span) {
    if (outage == null
        || outage.lastHeard() == null
        || !(outage.noticed().equals(span.end()) || "lost".equals(span.outcome()))) {
      return span;
    }
    return span.ended(Collections.max(List.of(span.start(), outage.lastHeard())), span.outcome());
  }

  private void note(Entry entry) {
    Payload data = entry.data();
    String turn = String.valueOf(entry.event().turn());
    outages.accept(entry.event());
    Conversation.promptIn(data)
        .ifPresent(prompt -> prompts.put(prompt.id().value(), Prompts.nameOf(prompt)));
    if (data instanceof SessionAssigned assigned) {
      begin(Lane.WORKER, "", assigned.worker(), entry);
    } else if (data instanceof PromptSubmitted prompt) {
      if (prompt.resumeAt() != null) {
        waiting = prompt.id().value();
        begin(Lane.WAIT, LIMIT, "A limit of the model's provider", entry);
      }
    } else if (data instanceof TurnStarted) {
      end(Lane.WAIT + LIMIT, "resumed", entry);
      begin(Lane.TURN, turn, prompts.getOrDefault(turn, turn), entry);
    } else if (data instanceof ToolStarted tool) {
      begin(
          Lane.TOOL, tool.call(), tool.name() + " " + requireNonNullElse(tool.title(), ""), entry);
    } else if (data instanceof CheckStarted check) {
      begin(Lane.TOOL, CHECK + turn, Remarks.nameOf(check), entry);
    } else if (data instanceof InteractionRequested asked) {
      begin(Lane.WAIT, asked.id(), asked.title(), entry);
    } else if (data instanceof TurnCompleted completed) {
      if (turn.equals(waiting)) {
        end(Lane.WAIT + LIMIT, "cancelled", entry);
      }
      Enum<?> verdict = completed.check() == null ? completed.status() : completed.check().status();
      end(Lane.TOOL + CHECK + turn, verdict.name().toLowerCase(Locale.ROOT), entry);
      end(Lane.TURN + turn, completed.status().name().toLowerCase(Locale.ROOT), entry);
    } else if (data instanceof ToolCompleted tool) {
      end(Lane.TOOL + tool.call(), tool.status(), entry);
    } else if (data instanceof InteractionResolved answer) {
      end(Lane.WAIT + answer.id(), answer.decision().name().toLowerCase(Locale.ROOT), entry);
    } else if (data instanceof SessionReleased || data instanceof SessionStopped) {
      String reason = data instanceof SessionReleased released ? released.reason() : "stopped";
      List.copyOf(open.keySet()).stream()
          .filter(key -> data instanceof SessionStopped || !key.equals(Lane.WAIT + LIMIT))
          .forEach(key -> end(key, reason, entry));
    }
  }

  private void begin(Lane lane, String id, String label, Entry entry) {
    open.put(
        lane + id,
        new Span(
            lane,
            Text.oneLine(label, 200),
            lane == Lane.TURN ? entry.event().turn() : null,
            entry.data() instanceof TurnStarted started ? started.agent() : null,
            entry.event().epoch(),
            entry.seq(),
            entry.event().time(),
            null,
            null));
  }

  private void end(String key, String outcome, Entry entry) {
    Optional.ofNullable(open.remove(key))
        .ifPresent(span -> closed.add(span.ended(entry.event().time(), outcome)));
  }
}
