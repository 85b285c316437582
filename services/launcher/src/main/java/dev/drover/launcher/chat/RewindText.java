package dev.drover.launcher.chat;

import dev.drover.launcher.chat.text.DiffStat;
import dev.drover.model.Text;
import dev.drover.model.api.RewindPreview;
import dev.drover.model.api.WorkspaceChanges;
import dev.drover.model.conversation.Turn;
import dev.drover.model.event.RewindScope;
import dev.drover.model.internal.Records;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What a person is shown before a rewind. The lines are printable. */
public final class RewindText {
  private static final int MAX_LISTED = 30;
  private static final int PROMPT_CHARS = 70;

  private RewindText() {}

  /** Empty if the word names no scope. */
  public static Optional<RewindScope> scopeNamed(String word) {
    return Stream.of(RewindScope.values())
        .filter(what -> what.name().equalsIgnoreCase(word))
        .findFirst();
  }

  /** What sets a turn apart for someone who looks for one to go back to, if anything. */
  public static Optional<String> noteOn(Turn turn) {
    if (turn.endedAt() == null) {
      return Optional.of("running");
    }
    if (!turn.saved()) {
      return Optional.of("no checkpoint");
    }
    return Optional.of("taken back").filter(any -> turn.takenBack());
  }

  public static String promptOf(Turn turn) {
    return turn.prompt() == null ? "" : Text.oneLine(turn.prompt().text(), PROMPT_CHARS);
  }

  public static List<String> linesOf(RewindPreview preview) {
    List<String> lines = new ArrayList<>();
    if (preview.what().hasConversation()) {
      list("Turns that are taken back:", promptsOf(preview.takenBack()), lines);
      list("Turns that come back:", promptsOf(preview.broughtBack()), lines);
    }
    if (lines.isEmpty()) {
      lines.add("The conversation stays as it is.");
    }
    WorkspaceChanges changes = preview.changes();
    if (changes == null) {
      lines.add("The files stay as they are.");
    } else if (changes.files().isEmpty()) {
      lines.add("No saved file changes.");
    } else {
      List<String> files = DiffStat.linesOf(Records.with(changes, "more", 0));
      list("Files that change:", files.subList(0, files.size() - 1), lines);
      lines.add(
          "  "
              + files.get(files.size() - 1)
              + (changes.more() > 0 ? ", and " + changes.more() + " more files" : ""));
    }
    preview.warnings().forEach(warning -> lines.add(Text.printable(warning)));
    return lines;
  }

  private static List<String> promptsOf(List<RewindPreview.AffectedTurn> turns) {
    return turns.stream().map(turn -> Text.oneLine(turn.prompt(), PROMPT_CHARS)).toList();
  }

  private static void list(String heading, List<String> entries, List<String> lines) {
    if (!entries.isEmpty()) {
      lines.add(heading);
      entries.stream().limit(MAX_LISTED).forEach(entry -> lines.add("  " + Text.printable(entry)));
    }
    if (entries.size() > MAX_LISTED) {
      lines.add("  and " + (entries.size() - MAX_LISTED) + " more");
    }
  }
}
