package dev.drover.worker.session;

import dev.drover.model.Text;
import dev.drover.model.session.Prompt;
import dev.drover.platform.log.TurnSummary;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Summarises earlier turns for an agent that does not remember them. */
final class HistoryDigest {
  private static final int MAX_CHARS = 40_000;
  private static final int MAX_CHARS_EACH = 4_000;
  private static final String TAG = "earlier-conversation";

  private static final String TAKING_OVER =
      "You are taking over this session. Its files are in your directory, and these turns are done.";
  private static final String RETURNING =
      "These turns were taken in this session since your last one. Files may have changed, so read them again before you rely on them.";

  private HistoryDigest() {}

  /**
   * The first turn, which is most often the task, the latest that fit, and then the prompt.
   *
   * @param toldUpTo the seq up to which the agent remembers the session, or 0
   */
  static Prompt before(Prompt prompt, List<TurnSummary> all, long toldUpTo) {
    List<TurnSummary> history =
        all.stream().filter(turn -> toldUpTo == 0 || turn.seq() > toldUpTo).toList();
    if (history.isEmpty()) {
      return prompt;
    }
    StringBuilder earlier = new StringBuilder();
    int unsaid = history.size() - 1;
    while (unsaid > 0 && earlier.length() < MAX_CHARS) {
      earlier.insert(0, told(history.get(unsaid--)));
    }
    earlier.insert(
        0, told(history.get(0)) + (unsaid > 0 ? "(" + unsaid + " turns are left out.)\n\n" : ""));
    return prompt.withText(
        "<%1$s>\n%2$s\n\n%3$s</%1$s>\n\n%4$s"
            .formatted(
                TAG,
                toldUpTo == 0 ? TAKING_OVER : RETURNING,
                earlier.toString().replace("</" + TAG, "<\\/" + TAG),
                prompt.text()));
  }

  private static String told(TurnSummary turn) {
    return "User: %s\n%s%sAgent %s (%s): %s\n\n"
        .formatted(
            Text.abbreviate(turn.prompt().text(), MAX_CHARS_EACH),
            turn.steering().isEmpty()
                ? ""
                : "User, during the turn: "
                    + Text.abbreviate(String.join("\n", turn.steering()), MAX_CHARS_EACH)
                    + "\n",
            turn.actions().stream()
                .map(action -> "Tool: " + action + "\n")
                .collect(Collectors.joining()),
            turn.agent(),
            turn.status().name().toLowerCase(Locale.ROOT),
            Text.abbreviate(turn.answer(), MAX_CHARS_EACH));
  }
}
