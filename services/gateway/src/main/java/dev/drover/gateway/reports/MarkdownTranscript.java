package dev.drover.gateway.reports;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.model.conversation.Conversation;
import dev.drover.model.conversation.Turn;
import dev.drover.model.conversation.TurnItem;
import dev.drover.model.conversation.TurnPage;
import dev.drover.model.conversation.TurnPrompt;
import dev.drover.model.event.AgentChoice;
import dev.drover.model.event.Entry;
import dev.drover.model.event.Lineage;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.FileChanged;
import dev.drover.model.event.Payload.PlanUpdated;
import dev.drover.model.event.Payload.ToolStarted;
import dev.drover.model.event.Payload.TurnImported;
import dev.drover.model.event.Payload.TurnStarted;
import dev.drover.model.event.Remarks;
import dev.drover.model.event.Settings;
import dev.drover.model.session.Session;
import java.time.ZoneId;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Writes a session's {@link Conversation} for people, a page at a time. */
final class MarkdownTranscript {
  /** A turn is written once it is over, or once it has so much. */
  private static final int MAX_HELD_BYTES = 4 << 20;

  private static final ZoneId UTC = ZoneId.of("UTC");

  private final Session session;
  private final Conversation conversation;
  private final StringBuilder told = new StringBuilder();

  /** Output comes in pieces, and those that follow each other share a block. */
  private final StringBuilder printed = new StringBuilder();

  private long heldBytes;

  /** The agent whose heading is due before its next item. */
  private @Nullable String speaker;

  private boolean answering;

  MarkdownTranscript(Session session) {
    this.session = session;
    Settings settings = session.settings();
    conversation =
        new Conversation(TurnPage.empty(settings.agent(), !settings.turns()), Integer.MAX_VALUE);
  }

  String heading(boolean trimmed) {
    Settings settings = session.settings();
    Lineage lineage = settings.forkedFrom();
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

  /** What can be written now, if anything. */
  String of(Entry entry, long bytes) {
    Payload data = entry.event().data();
    boolean isDue =
        heldBytes > MAX_HELD_BYTES || data instanceof TurnStarted || data instanceof TurnImported;
    String page = isDue ? write(false) : "";
    heldBytes += bytes;
    conversation.apply(entry);
    return page;
  }

  /** Whatever is still held back. */
  String end() {
    return write(true);
  }

  private String write(boolean isLast) {
    TurnPage page = conversation.takePage().markedBy(session.takenBack());
    heldBytes = 0;
    speaker = page.agent();
    page.items().forEach(item -> tell(item, page));
    for (Turn turn : page.turns()) {
      if (turn.status() != Turn.Status.QUEUED || isLast) {
        tell(turn, page);
      }
    }
    add("");
    String text = told.toString();
    told.setLength(0);
    return text;
  }

  private void tell(Turn turn, TurnPage page) {
    speaker = turn.agent();
    if (turn.seq() >= page.firstSeq() || !turn.hasStarted()) {
      prompt(
          turn.prompt(),
          turn.hasStarted()
              ? (turn.takenBack() ? " (taken back)" : "")
              : turn.status() == Turn.Status.QUEUED ? " (queued)" : " (cancelled)");
      if (turn.guest()) {
        line(new AgentChoice(requireNonNull(turn.agent()), turn.model()) + " takes this turn.");
      }
    }
    for (TurnItem item : turn.items()) {
      if (item.kind().equals(TurnItem.END)) {
        turn.outcome(UTC).ifPresent(this::line);
      } else {
        tell(item, page);
      }
    }
    if (turn.status() == Turn.Status.CANCELLED) {
      turn.outcome(UTC).ifPresent(this::line);
    }
  }

  /** An item that began on an earlier page has been named there. */
  private void tell(TurnItem item, TurnPage page) {
    boolean isNew = item.seq() >= page.firstSeq();
    String text = requireNonNullElse(item.text(), "");
    switch (item.kind()) {
      case TurnItem.PROMPT -> {
        if (isNew) {
          prompt(item.prompt(), page.lineAgent() ? "" : " (during the turn)");
        }
      }
      case TurnItem.MESSAGE -> answer(MarkdownBlocks.quote(text));
      case TurnItem.REASONING ->
          answer((isNew ? MarkdownBlocks.line("Reasoning:") : "") + MarkdownBlocks.quote(text));
      case TurnItem.TOOL -> {
        if (isNew) {
          answer(nameOf(item.tool()));
        }
        printed.append(text);
      }
      case TurnItem.CHECK -> {
        if (isNew && item.check() != null) {
          answer(
              MarkdownBlocks.line(
                      "Check, attempt %d of %d:"
                          .formatted(item.check().attempt(), item.check().attempts()))
                  + MarkdownBlocks.code(item.check().command()));
        }
        printed.append(text);
        if (TurnItem.PASSED.equals(item.status())) {
          line("The check passed.");
        }
      }
      case TurnItem.OUTPUT -> {
        if (!answering) {
          answer("");
        }
        printed.append(text);
      }
      case TurnItem.INTERACTION -> {
        if (isNew && item.request() != null) {
          line("It asks: " + item.request().title());
        }
        Optional.ofNullable(item.answer()).flatMap(Remarks::on).ifPresent(this::line);
      }
      case TurnItem.FILE -> change(requireNonNull(item.file()));
      case TurnItem.PLAN -> plan(requireNonNull(item.plan()));
      case TurnItem.MEDIA ->
          answer(MarkdownBlocks.line("Returned: " + Remarks.nameOf(requireNonNull(item.media()))));
      case TurnItem.NOTICE -> line(text);
      default -> item.remark().flatMap(Remarks::on).ifPresent(this::line);
    }
    item.caveat().ifPresent(this::line);
  }

  private static String nameOf(@Nullable ToolStarted tool) {
    return tool == null
        ? MarkdownBlocks.line("Tool: one that began in an earlier turn")
        : MarkdownBlocks.line("Tool: " + tool.name())
            + (tool.title() == null ? "" : MarkdownBlocks.code(tool.title()));
  }

  private void change(FileChanged file) {
    line(file.path() + " was " + file.change() + ".");
    add(file.diff() == null ? "" : MarkdownBlocks.code(file.diff()));
  }

  private void plan(PlanUpdated plan) {
    line("Plan:");
    add(
        MarkdownBlocks.code(
            plan.items().stream()
                .map(step -> step.status() + ": " + step.text())
                .collect(Collectors.joining("\n"))));
  }

  private void prompt(@Nullable TurnPrompt prompt, String note) {
    if (prompt != null) {
      answering = false;
      add(
          MarkdownBlocks.heading(2, (prompt.cause() == null ? prompt.by() : "Drover") + note)
              + MarkdownBlocks.quote(prompt.text()));
      prompt.attachments().forEach(file -> line("Attached: " + Remarks.nameOf(file)));
    }
  }

  private void answer(String blocks) {
    add(
        (answering ? "" : MarkdownBlocks.heading(2, requireNonNullElse(speaker, "Agent")))
            + blocks);
    answering = true;
  }

  private void line(String text) {
    add(MarkdownBlocks.line(text));
  }

  private void add(String blocks) {
    told.append(printed.isEmpty() ? "" : MarkdownBlocks.code(printed.toString())).append(blocks);
    printed.setLength(0);
  }
}
