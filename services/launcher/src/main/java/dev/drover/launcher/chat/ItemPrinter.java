package dev.drover.launcher.chat;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.launcher.chat.text.DiffColours;
import dev.drover.launcher.chat.text.Style;
import dev.drover.launcher.chat.text.StyledLine;
import dev.drover.model.Text;
import dev.drover.model.conversation.TurnItem;
import dev.drover.model.event.Channel;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.BudgetWarning;
import dev.drover.model.event.Payload.FileChanged;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.McpFailed;
import dev.drover.model.event.Payload.NetworkDenied;
import dev.drover.model.event.Payload.PlanUpdated;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.ToolStarted;
import dev.drover.model.event.Remarks;
import java.util.List;
import java.util.Optional;

/** Prints the items of a turn: a line for each tool, file, answer and remark. */
final class ItemPrinter {
  private static final int LINE_CHARS = 110;
  private static final int PROMPT_CHARS = 2000;
  private static final int DIFF_LINES = 40;
  private static final int DIFF_LINE_CHARS = 500;

  private final Screen screen;
  private final boolean lineAgent;
  private final CheckPrinter checks;

  /** Only the steps that differ from these are printed. */
  private List<PlanUpdated.Item> printedPlan = List.of();

  ItemPrinter(Screen screen, boolean lineAgent) {
    this.screen = screen;
    this.lineAgent = lineAgent;
    checks = new CheckPrinter(screen);
  }

  /** A person sees its later lines indented, as they were typed, and so apart from the answer. */
  String promptLine(String mark, String text) {
    String line = "> " + mark + Text.abbreviate(text.stripTrailing(), PROMPT_CHARS);
    return screen.isWatched() ? line.replace("\n", "\n  ") : line;
  }

  /** An item that is not new has a new status. */
  void print(TurnItem item, boolean isNew) {
    String text = requireNonNullElse(item.text(), "");
    switch (item.kind()) {
      case TurnItem.MESSAGE, TurnItem.REASONING -> endText(item);
      case TurnItem.TOOL -> tool(item);
      case TurnItem.CHECK -> check(item);
      case TurnItem.PROMPT -> input(item, isNew);
      case TurnItem.INTERACTION -> answer(item);
      case TurnItem.FILE -> file(requireNonNull(item.file()));
      case TurnItem.PLAN -> plan(requireNonNull(item.plan()).items());
      case TurnItem.MEDIA ->
          screen.line(Style.DIM, "Returned: " + Remarks.nameOf(requireNonNull(item.media())));
      case TurnItem.OUTPUT -> output(item.stream() == Channel.STDOUT, text);
      case TurnItem.NOTICE ->
          screen.line("error".equals(item.level()) ? Style.BAD : Style.WARNING, "! " + text);
      case TurnItem.REMARK -> item.remark().ifPresent(this::remark);
      default -> {}
    }
  }

  void printCheckOutput(String text) {
    checks.output(text);
  }

  private void check(TurnItem item) {
    if (TurnItem.RUNNING.equals(item.status())) {
      Optional.ofNullable(item.check()).ifPresent(checks::start);
    } else {
      Optional.ofNullable(item.verdict()).ifPresent(checks::verdict);
    }
    item.caveat().ifPresent(caveat -> screen.line(Style.WARNING, "! " + caveat));
  }

  private void endText(TurnItem item) {
    screen.endLine();
    item.caveat().ifPresent(caveat -> screen.line(Style.WARNING, "! " + caveat));
    if (item.full() != null && item.kind().equals(TurnItem.MESSAGE)) {
      screen.line(
          Style.WARNING,
          "! This message is cut short. All of it: drover download " + item.full().blob());
    }
  }

  /** A success whose line has scrolled by goes without saying. */
  private void tool(TurnItem item) {
    String call = requireNonNull(item.id());
    String status = requireNonNull(item.status());
    ToolStarted tool = item.tool();
    if (status.equals(TurnItem.RUNNING)) {
      if (tool != null) {
        String title =
            Text.oneLine(tool.name() + " " + requireNonNullElse(tool.title(), ""), LINE_CHARS);
        screen.show(call, Style.BOLD, (tool.parent() == null ? "" : "  ") + "● " + title);
      }
    } else if (screen.isInLineOf(call)) {
      boolean succeeded = status.equals("succeeded");
      screen.show(
          call, succeeded ? Style.GOOD : Style.BAD, succeeded ? " ✓\n" : " ✗ " + status + "\n");
    } else if (status.equals("failed")) {
      screen.line(Style.BAD, "  ✗ " + (tool == null ? "The tool" : tool.name()) + " failed");
    }
  }

  private void input(TurnItem item, boolean isNew) {
    String text = item.text();
    if (isNew && text != null && lineAgent) {
      screen.line(Style.BOLD, promptLine("", text));
    } else if (isNew && text != null) {
      screen.aside(Style.BOLD, promptLine("(steering) ", text));
    }
    String which = isNew || text == null ? "" : " It was: " + Text.oneLine(text, LINE_CHARS);
    item.caveat().ifPresent(caveat -> screen.line(Style.WARNING, "! " + caveat + which));
  }

  private void answer(TurnItem item) {
    InteractionResolved answer = item.answer();
    if (answer != null) {
      String reason =
          answer.message() == null ? "" : ": " + Text.oneLine(answer.message(), LINE_CHARS);
      screen.line(Style.DIM, "  " + Remarks.on(answer).orElseThrow() + reason);
    }
  }

  private void file(FileChanged file) {
    screen.line(Style.DIM, "  " + file.change() + " " + Text.oneLine(file.path(), LINE_CHARS));
    if (file.diff() == null || !screen.isWatched()) {
      return;
    }
    List<StyledLine> lines =
        DiffColours.of(file.diff()).stream()
            .map(
                line ->
                    new StyledLine(
                        line.style(), "  " + Text.abbreviate(line.text(), DIFF_LINE_CHARS)))
            .toList();
    if (screen.hasJustShown(lines)) {
      // It is the change that was approved a moment ago.
      return;
    }
    screen.verbatim(lines.subList(0, Math.min(lines.size(), DIFF_LINES)));
    if (lines.size() > DIFF_LINES) {
      screen.line(Style.DIM, "  … and " + (lines.size() - DIFF_LINES) + " more lines");
    }
  }

  private void plan(List<PlanUpdated.Item> steps) {
    for (PlanUpdated.Item step : steps) {
      if (!printedPlan.contains(step)) {
        String box = step.status().equals("completed") ? "[x] " : "[ ] ";
        screen.line(Style.DIM, "  " + box + Text.oneLine(step.text(), LINE_CHARS));
      }
    }
    printedPlan = steps;
  }

  private void output(boolean isStdout, String text) {
    if (isStdout) {
      screen.say("stdout", text);
    } else {
      screen.show("stderr", Style.WARNING, text);
    }
  }

  private void remark(Payload data) {
    if (data instanceof PromptSubmitted) {
      StatusText.remarkOn(data).ifPresent(remark -> screen.line(Style.WARNING, "↻ " + remark));
    } else if (data instanceof McpFailed
        || data instanceof NetworkDenied
        || data instanceof BudgetWarning) {
      StatusText.remarkOn(data).ifPresent(remark -> screen.line(Style.WARNING, "! " + remark));
    } else {
      StatusText.remarkOn(data).ifPresent(remark -> screen.aside(Style.DIM, remark));
    }
  }
}
