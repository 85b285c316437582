package dev.drover.modules.common;

import dev.drover.model.Text;
import dev.drover.model.event.ImportedTurn;
import dev.drover.model.event.ImportedTurn.Step;
import dev.drover.model.event.TurnStatus;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A turn of a plain CLI's log, while it is read. Long texts are cut, as the transcript is for
 * people: the agent goes on from its own files, which are whole.
 */
public final class TurnDraft {
  private static final int TEXT_CHARS = 40_000;
  private static final int ASIDE_CHARS = 2_000;
  private static final int NAME_CHARS = 100;
  private static final Step GAP =
      Step.of(Step.Kind.REASONING, "(The earlier steps of this long turn are not shown.)");

  private final String prompt;
  private final Instant startedAt;
  private final List<Step> steps = new ArrayList<>();
  private final Map<String, Integer> openCalls = new HashMap<>();
  private Instant endedAt;
  private TurnStatus status = TurnStatus.INTERRUPTED;
  private @Nullable String error;

  public TurnDraft(String prompt, Instant time) {
    this.prompt = Text.abbreviate(prompt, TEXT_CHARS);
    this.startedAt = time;
    this.endedAt = time;
  }

  public String prompt() {
    return prompt;
  }

  public void said(String text) {
    add(Step.Kind.MESSAGE, Text.abbreviate(text, TEXT_CHARS));
  }

  public void thought(String text) {
    add(Step.Kind.REASONING, Text.abbreviate(text, ASIDE_CHARS));
  }

  public void called(String call, String tool, String kind, @Nullable String title) {
    openCalls.put(call, steps.size());
    steps.add(
        new Step(
            Step.Kind.TOOL,
            "",
            Text.abbreviate(tool, NAME_CHARS),
            kind,
            title == null ? null : Text.abbreviate(title, ASIDE_CHARS),
            null));
  }

  public void returned(String call, String output, boolean failed) {
    Integer index = openCalls.remove(call);
    if (index != null) {
      Step begun = steps.get(index);
      steps.set(
          index,
          new Step(
              Step.Kind.TOOL,
              output.length() > ASIDE_CHARS ? "…" + Text.tail(output, ASIDE_CHARS) : output,
              begun.tool(),
              begun.toolKind(),
              begun.title(),
              failed ? "failed" : "succeeded"));
    }
  }

  /** How the turn has ended, if the log says no more of it. At first it is interrupted. */
  public void standsAs(TurnStatus ending, Instant time) {
    status = ending;
    endedAt = time;
    error = null;
  }

  public void failed(String why, Instant time) {
    standsAs(TurnStatus.FAILED, time);
    error = Text.abbreviate(why, ASIDE_CHARS);
  }

  /** With the last steps that fit. */
  ImportedTurn build() {
    long room = ImportedTurn.MAX_CHARS - prompt.length() - ASIDE_CHARS - GAP.chars();
    int first = steps.size();
    while (first > 0 && steps.get(first - 1).chars() <= room) {
      room -= steps.get(--first).chars();
    }
    List<Step> kept = new ArrayList<>(steps.subList(first, steps.size()));
    if (first > 0) {
      kept.add(0, GAP);
    }
    return new ImportedTurn(prompt, startedAt, endedAt, status, error, kept);
  }

  private void add(Step.Kind kind, String text) {
    if (!text.isBlank()) {
      steps.add(Step.of(kind, text));
    }
  }
}
