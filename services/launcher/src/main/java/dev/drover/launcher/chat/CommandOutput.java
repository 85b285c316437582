package dev.drover.launcher.chat;

import dev.drover.client.DroverClient;
import dev.drover.launcher.chat.text.Style;
import dev.drover.launcher.chat.text.StyledLine;
import dev.drover.model.DroverException;
import dev.drover.model.Durations;
import dev.drover.model.SessionId;
import dev.drover.model.api.ExecResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** What the chat prints for a {@code !COMMAND}. */
final class CommandOutput {
  private static final Duration TIMEOUT = Duration.ofMinutes(2);
  private static final int MAX_LINES = 200;

  private CommandOutput() {}

  /** Blocks while the command runs. */
  static List<StyledLine> of(DroverClient client, SessionId session, String command) {
    ExecResult result;
    try {
      result = client.exec(session, command, TIMEOUT);
    } catch (DroverException e) {
      return List.of(new StyledLine(Style.BAD, "! " + e.getMessage()));
    }
    List<StyledLine> lines = new ArrayList<>();
    boolean cut = result.truncated();
    for (String stream : List.of(result.stdout(), result.stderr())) {
      List<String> all = stream.lines().toList();
      cut |= all.size() > MAX_LINES;
      all.subList(Math.max(0, all.size() - MAX_LINES), all.size())
          .forEach(line -> lines.add(new StyledLine(Style.PLAIN, line)));
    }
    if (cut) {
      lines.add(new StyledLine(Style.WARNING, "! There was more. 'drover exec' prints it all."));
    }
    if (result.timedOut()) {
      lines.add(
          new StyledLine(
              Style.BAD,
              "! It was ended after %s. 'drover exec' has no limit."
                  .formatted(Durations.format(TIMEOUT))));
    } else if (result.exitCode() != 0) {
      lines.add(new StyledLine(Style.BAD, "! It exited with code " + result.exitCode() + "."));
    } else if (lines.isEmpty()) {
      lines.add(new StyledLine(Style.DIM, "It printed nothing."));
    }
    return lines;
  }
}
