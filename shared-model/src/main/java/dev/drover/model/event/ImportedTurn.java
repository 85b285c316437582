package dev.drover.model.event;

import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A turn that was taken in an agent's plain CLI, before its session existed.
 *
 * @param error why it failed
 * @param steps what the agent said and did, in order
 */
public record ImportedTurn(
    String prompt,
    Instant startedAt,
    Instant endedAt,
    TurnStatus status,
    @Nullable String error,
    List<Step> steps) {
  /** The most that {@link #chars} may be, so that a turn always fits in one record of the log. */
  public static final int MAX_CHARS = 120_000;

  /**
   * A message, a reasoning or a tool's call.
   *
   * @param text the text of a message or a reasoning, or what a tool printed
   * @param tool the tool's name
   * @param toolKind as in {@code tool.started}
   * @param title what the tool acted on
   * @param status as in {@code tool.completed}; absent if the call never ended
   */
  public record Step(
      Kind kind,
      String text,
      @Nullable String tool,
      @Nullable String toolKind,
      @Nullable String title,
      @Nullable String status) {
    private static final int ENVELOPE_CHARS = 50;

    /** The kinds of step. */
    public enum Kind {
      MESSAGE,
      REASONING,
      TOOL
    }

    public static Step of(Kind kind, String text) {
      return new Step(kind, text, null, null, null, null);
    }

    /** Its share of a turn's size. */
    public long chars() {
      return ENVELOPE_CHARS + lengthOf(text, tool, toolKind, title, status);
    }
  }

  /** The size of all its text. */
  public long chars() {
    return lengthOf(prompt, error) + steps.stream().mapToLong(Step::chars).sum();
  }

  /** The agent's last message, or nothing. */
  public String answer() {
    return steps.stream()
        .filter(step -> step.kind() == Step.Kind.MESSAGE)
        .map(Step::text)
        .reduce("", (earlier, later) -> later);
  }

  private static long lengthOf(@Nullable String... texts) {
    return Stream.of(texts).mapToLong(text -> text == null ? 0 : text.length()).sum();
  }
}
