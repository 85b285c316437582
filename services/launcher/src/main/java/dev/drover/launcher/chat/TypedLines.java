package dev.drover.launcher.chat;

import dev.drover.client.DroverClient;
import dev.drover.launcher.chat.text.DiffColours;
import dev.drover.launcher.chat.text.Style;
import dev.drover.launcher.chat.text.StyledLine;
import dev.drover.launcher.program.UsageException;
import dev.drover.model.Daemons;
import dev.drover.model.DroverException;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.api.DiffScope;
import dev.drover.model.api.NewPrompt;
import dev.drover.model.api.Receipt;
import dev.drover.model.api.SessionChange;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Does what a line at the chat's prompt asks for: a command of the chat, or else a prompt. */
final class TypedLines {
  /** A word with a second slash or a dot, such as {@code /etc/hosts}, is a path. */
  private static final Pattern COMMAND = Pattern.compile("/[\\p{L}\\p{N}_:?-]*");

  private static final int DIFF_BYTES = 1 << 20;
  private static final int DIFF_LINES = 2000;

  private final DroverClient client;
  private final SessionId session;
  private final Screen screen;
  private final AgentOffer offer;
  private final OpenWork openWork;
  private final Consumer<Runnable> later;
  private final Runnable leave;
  private final RewindDialog rewinding;
  private final AtomicBoolean diffing = new AtomicBoolean();
  private final AtomicBoolean executing = new AtomicBoolean();

  /**
   * {@code later} runs a task on the chat's thread. {@code giveBack} puts text on the input line.
   */
  TypedLines(
      DroverClient client,
      SessionId session,
      Screen screen,
      AgentOffer offer,
      OpenWork openWork,
      Consumer<Runnable> later,
      Runnable leave,
      Consumer<String> giveBack) {
    this.rewinding = new RewindDialog(client, session, screen, later, giveBack);
    this.client = client;
    this.session = session;
    this.screen = screen;
    this.offer = offer;
    this.openWork = openWork;
    this.later = later;
    this.leave = leave;
  }

  /**
   * Gives the receipt, if the line has written to the session.
   *
   * @throws DroverException if it is refused
   */
  Optional<Receipt> run(String line) {
    if (rewinding.takesAsAnswer(line)) {
      return Optional.empty();
    }
    String[] words = line.strip().split("\\s+", 2);
    String rest = words.length == 2 ? words[1] : "";
    Optional<ChatCommand> command = ChatCommand.named(words[0]);
    if (!screen.isWatched()) {
      // A script means every other line for the agent.
      return command.equals(Optional.of(ChatCommand.RESUME))
          ? run(ChatCommand.RESUME, rest)
          : send(line);
    }
    if (line.startsWith("!")) {
      exec(line.substring(1).strip());
      return Optional.empty();
    }
    if (!COMMAND.matcher(words[0]).matches()) {
      return send(line);
    }
    if (line.startsWith(" ")) {
      return Optional.of(client.prompt(session, line.stripLeading()));
    }
    if (command.isPresent()) {
      if (command.get().prints()) {
        screen.aside(Style.BOLD, "\n> " + line.strip());
      }
      return run(command.get(), rest);
    }
    offer.loaded().join();
    List<String> known = offer.commandWords().toList();
    if (!known.contains(words[0])) {
      throw new UsageException(
          "There is no command %s. %s To send it as it is, put a space before it."
              .formatted(
                  Text.oneLine(words[0], 64),
                  Text.nearest(words[0], known)
                      .map(near -> "Did you mean " + near + "?")
                      .orElse("See /help.")));
    }
    return send(line);
  }

  private Optional<Receipt> run(ChatCommand command, String rest) {
    if (command.arguments.isEmpty()
        ? !rest.isEmpty()
        : rest.isEmpty() && !command.arguments.startsWith("[")) {
      throw new UsageException("Write it as: " + command.usage());
    }
    switch (command) {
      case TO -> {
        return send(command.word() + " " + rest);
      }
      case STEER -> {
        return Optional.of(client.prompt(session, NewPrompt.of(rest).steering(true)));
      }
      case RESUME -> {
        return Optional.of(client.resume(session, rest.isEmpty() ? null : rest));
      }
      case CANCEL -> {
        return Optional.of(client.cancel(session, lastQueued()));
      }
      case DIFF -> diff(rest);
      case REWIND -> rewinding.begin(rest);
      case MODEL -> model(rest);
      case HELP -> {
        offer.loaded().join();
        HelpText.printHelp(screen, offer);
      }
      case EXIT -> leave.run();
    }
    return Optional.empty();
  }

  private Optional<Receipt> send(String line) {
    return Optional.of(client.prompt(session, Addressing.route(NewPrompt.of(line))));
  }

  private PromptId lastQueued() {
    List<PromptId> waiting = openWork.waiting();
    if (waiting.isEmpty()) {
      throw new UsageException("No prompt is queued.");
    }
    return waiting.get(waiting.size() - 1);
  }

  /** The transcript tells of the change. */
  private void model(String name) {
    offer.loaded().join();
    if (name.isEmpty()) {
      HelpText.printModels(screen, offer, client.session(session).model());
    } else if (name.chars().anyMatch(Character::isWhitespace)) {
      throw new UsageException("Write it as: " + ChatCommand.MODEL.usage());
    } else {
      client.update(session, SessionChange.NONE.withModel(name.equals("default") ? "" : name));
    }
  }

  private void exec(String command) {
    if (command.isEmpty()) {
      throw new UsageException("Write it as: !COMMAND");
    }
    if (!executing.compareAndSet(false, true)) {
      throw new UsageException("The last !COMMAND is still running.");
    }
    screen.aside(Style.BOLD, "\n> !" + command);
    Daemons.named("drover-exec")
        .newThread(
            () -> {
              List<StyledLine> lines;
              try {
                lines = CommandOutput.of(client, session, command);
              } finally {
                executing.set(false);
              }
              later.accept(() -> screen.verbatim(lines));
            })
        .start();
  }

  /** A worker may need long for it, and the chat goes on meanwhile. */
  private void diff(String path) {
    if (!diffing.compareAndSet(false, true)) {
      throw new UsageException("The last /diff is still being read.");
    }
    DiffScope scope =
        new DiffScope(
            null, path.isEmpty() ? null : Completions.pathIn(path), DiffScope.Base.CURRENT);
    Daemons.named("drover-diff")
        .newThread(
            () -> {
              List<StyledLine> lines;
              try {
                byte[] patch = client.diff(session, scope);
                lines =
                    patch.length == 0 && scope.path() != null
                        ? List.of(new StyledLine(Style.DIM, "Nothing at that path has changed."))
                        : shown(patch);
              } catch (DroverException e) {
                lines = List.of(new StyledLine(Style.BAD, "! " + e.getMessage()));
              } finally {
                diffing.set(false);
              }
              List<StyledLine> result = lines;
              later.accept(() -> screen.verbatim(result));
            })
        .start();
  }

  /** The start of a patch, without the data of its binary files. */
  static List<StyledLine> shown(byte[] patch) {
    String text = new String(patch, 0, Math.min(patch.length, DIFF_BYTES), StandardCharsets.UTF_8);
    List<StyledLine> lines = new ArrayList<>();
    boolean inBinary = false;
    for (StyledLine line : DiffColours.of(text)) {
      inBinary &= !line.text().startsWith("diff ");
      if (!inBinary) {
        lines.add(line);
      }
      inBinary |= line.text().equals("GIT binary patch");
    }
    if (lines.size() > DIFF_LINES || patch.length > DIFF_BYTES) {
      lines.subList(Math.min(DIFF_LINES, lines.size()), lines.size()).clear();
      lines.add(new StyledLine(Style.WARNING, "! There is more. Name a part: /diff PATH"));
    }
    return lines.isEmpty() ? List.of(new StyledLine(Style.DIM, "Nothing has changed.")) : lines;
  }
}
