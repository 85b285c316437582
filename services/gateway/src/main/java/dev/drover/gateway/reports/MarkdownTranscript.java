package dev.drover.gateway.reports;

import static java.util.Objects.requireNonNullElse;

import dev.drover.model.PromptId;
import dev.drover.model.event.Event;
import dev.drover.model.event.Lineage;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.FileChanged;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.Media;
import dev.drover.model.event.Payload.MessageCompleted;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.Output;
import dev.drover.model.event.Payload.PlanUpdated;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.ReasoningCompleted;
import dev.drover.model.event.Payload.SessionCreated;
import dev.drover.model.event.Payload.SessionResumed;
import dev.drover.model.event.Payload.SessionUpdated;
import dev.drover.model.event.Payload.ToolOutput;
import dev.drover.model.event.Payload.ToolStarted;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnStarted;
import dev.drover.model.event.Remarks;
import dev.drover.model.event.Settings;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.session.Session;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Tells a session for people, one event after another. */
final class MarkdownTranscript {
  private static final int MAX_HELD_CHARS = 1 << 20;

  /** Output comes in pieces, and those that follow each other share a block. */
  private final StringBuilder printed = new StringBuilder();

  /** A prompt that has to wait is told where its turn begins. */
  private final Map<PromptId, PromptSubmitted> queued = new LinkedHashMap<>();

  private String agent = "Agent";
  private boolean turns;

  /** Who has the latest turn, if its prompt has named an agent. */
  private @Nullable String guest;

  private boolean answering;

  String heading(Session session, boolean trimmed) {
    Settings settings = session.settings();
    Lineage lineage = settings.forkedFrom();
    agent = settings.agent();
    turns = settings.turns();
    return MarkdownBlocks.heading(1, requireNonNullElse(settings.title(), session.id().value()))
        + MarkdownBlocks.line(
            "Session %s, begun by %s at %s."
                .formatted(session.id(), session.by(), session.span().createdAt()))
        + (lineage == null
            ? ""
            : MarkdownBlocks.line(
                "It is a fork of " + lineage.session() + ", which has the turns before these."))
        + (trimmed ? MarkdownBlocks.line("Its earliest events are no longer kept.") : "");
  }

  String of(Event event) {
    Payload data = event.data();
    String piece =
        data instanceof Output output
            ? output.text()
            : data instanceof ToolOutput output ? output.text() : null;
    if (piece != null) {
      printed.append(piece);
      return speaker() + (printed.length() > MAX_HELD_CHARS ? output() : "");
    }
    String told =
        (data instanceof TurnStarted || data instanceof TurnCompleted
                ? prompt(queued.remove(event.turn()))
                : "")
            + tell(data);
    return told.isEmpty() ? "" : output() + told;
  }

  /** Whatever is still held back. */
  String end() {
    return output() + queued.values().stream().map(this::prompt).collect(Collectors.joining());
  }

  private String output() {
    String block = printed.isEmpty() ? "" : MarkdownBlocks.code(printed.toString());
    printed.setLength(0);
    return block;
  }

  private String tell(Payload data) {
    if (data instanceof SessionCreated created) {
      agent = created.settings().agent();
      return prompt(created.prompt());
    }
    if (data instanceof PromptSubmitted prompt) {
      if (!turns || prompt.steer()) {
        return prompt(prompt);
      }
      queued.put(prompt.id(), prompt);
    }
    if (data instanceof Media) {
      return speaker() + MarkdownBlocks.line(Remarks.on(data).orElseThrow());
    }
    if (data instanceof SessionResumed resumed) {
      return MarkdownBlocks.line("Resumed by " + resumed.by() + ".") + prompt(resumed.note());
    }
    if (data instanceof MessageCompleted message) {
      return speaker() + MarkdownBlocks.quote(message.text());
    }
    if (data instanceof ReasoningCompleted reasoning) {
      return speaker() + MarkdownBlocks.line("Reasoning:") + MarkdownBlocks.quote(reasoning.text());
    }
    if (data instanceof ToolStarted tool) {
      return speaker()
          + MarkdownBlocks.line("Tool: " + tool.name())
          + (tool.title() == null ? "" : MarkdownBlocks.code(tool.title()));
    }
    if (data instanceof FileChanged file) {
      return MarkdownBlocks.line(file.path() + " was " + file.change() + ".")
          + (file.diff() == null ? "" : MarkdownBlocks.code(file.diff()));
    }
    if (data instanceof PlanUpdated plan) {
      return MarkdownBlocks.line("Plan:")
          + MarkdownBlocks.code(
              plan.items().stream()
                  .map(item -> item.status() + ": " + item.text())
                  .collect(Collectors.joining("\n")));
    }
    if (data instanceof InteractionRequested asked) {
      return MarkdownBlocks.line("It asks: " + asked.title());
    }
    if (data instanceof TurnStarted started) {
      guest = started.agent();
    }
    if (data instanceof SessionUpdated updated) {
      agent = updated.settings().agent();
      answering = false;
    }
    if (data instanceof TurnCompleted end && end.status() != TurnStatus.SUCCEEDED) {
      return MarkdownBlocks.line(Remarks.whyNot(end, ZoneId.of("UTC")));
    }
    if (data instanceof Notice notice) {
      return MarkdownBlocks.line(notice.text());
    }
    return Remarks.on(data).map(MarkdownBlocks::line).orElse("");
  }

  private String prompt(@Nullable PromptSubmitted prompt) {
    if (prompt == null) {
      return "";
    }
    answering = false;
    return MarkdownBlocks.heading(2, prompt.cause() == null ? prompt.by() : "Drover")
        + MarkdownBlocks.quote(prompt.text())
        + prompt.attachments().stream()
            .map(file -> MarkdownBlocks.line("Attached: " + Remarks.nameOf(file)))
            .collect(Collectors.joining());
  }

  private String speaker() {
    String heading = answering ? "" : MarkdownBlocks.heading(2, requireNonNullElse(guest, agent));
    answering = true;
    return heading;
  }
}
