package dev.drover.launcher.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.launcher.chat.HiddenInput;
import dev.drover.launcher.chat.InteractionDialog;
import dev.drover.launcher.chat.Terminals;
import dev.drover.launcher.chat.text.DiffColours;
import dev.drover.launcher.program.UsageException;
import dev.drover.model.Text;
import dev.drover.model.api.Answer;
import dev.drover.model.api.SessionView;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.internal.ErrorCode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Answers what a session waits for. */
@Command(
    name = "answer",
    description = "Answer a session's open approval or question. With no reply, it asks you.")
public final class AnswerCommand implements Callable<Integer> {
  private static final String FROM_STDIN = "-";

  @Mixin private SessionArgument session = new SessionArgument();

  @Parameters(
      index = "1..*",
      paramLabel = "REPLY",
      description =
          "allow, always or deny. For each question: a number, your own words, both as '1: words', '' to skip, or - to read it from stdin, as a secret should be.")
  private List<String> replies = new ArrayList<>();

  @Option(names = "--allow", description = "The same as the reply 'allow'.")
  private boolean allow;

  @Option(
      names = "--always",
      description = "Allow the request, and similar requests until the session is restarted.")
  private boolean always;

  @Option(names = "--deny", description = "Refuse, whatever is asked.")
  private boolean deny;

  @Option(
      names = "--message",
      paramLabel = "TEXT",
      description = "Tell the agent why it is denied.")
  private @Nullable String message;

  @Option(
      names = "--interaction",
      paramLabel = "ID",
      description = "Which approval or question to answer, if several are open.")
  private @Nullable String interaction;

  @Override
  public Integer call() throws IOException {
    if (Stream.of(allow, always, deny, !replies.isEmpty()).filter(given -> given).count() > 1) {
      throw new UsageException("Give one of a reply, --allow, --always and --deny.");
    }
    SessionView view = session.view();
    InteractionRequested asked =
        view.interactions().stream()
            .filter(open -> interaction == null || open.id().equals(interaction))
            .min(Comparator.comparing(open -> !open.needsAPerson(view.approvals())))
            .orElseThrow(
                () ->
                    ErrorCode.INTERACTION_CLOSED.exception(
                        "The session is %s, and has nothing like that to answer."
                            .formatted(view.state())));
    Answer answer = answerTo(asked);
    session.client().answer(view.id(), asked.id(), answer);
    System.err.println(
        (answer.decision() == Decision.DENY ? "Denied: " : "Answered: ")
            + Text.oneLine(asked.title(), 100));
    return 0;
  }

  private Answer answerTo(InteractionRequested asked) throws IOException {
    if (allow || deny) {
      return allow ? Answer.allow() : Answer.deny(message);
    }
    InteractionDialog dialog = new InteractionDialog(asked);
    if (always) {
      return dialog.always();
    }
    Iterator<String> given = replies.iterator();
    BufferedReader stdin = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    Optional<Answer> answer = Optional.empty();
    while (answer.isEmpty()) {
      String reply = given.hasNext() ? given.next() : FROM_STDIN;
      if (reply.equals(FROM_STDIN)) {
        answer = ask(dialog, stdin);
      } else {
        if (dialog.isSecret() && !reply.isEmpty()) {
          System.err.println(
              "A secret on the command line is in your shell's history. Next time, give - for it.");
        }
        answer = dialog.reply(reply);
      }
    }
    if (given.hasNext()
        && !asked.questions().isEmpty()
        && answer.get().decision() != Decision.DENY) {
      throw new UsageException(
          "There are more replies than its %d question(s). Put quotes around a reply of several words."
              .formatted(asked.questions().size()));
    }
    return message != null && answer.get().decision() == Decision.DENY
        ? Answer.deny(message)
        : answer.get();
  }

  /** A person at a terminal is asked again after a reply that does not fit. */
  private static Optional<Answer> ask(InteractionDialog dialog, BufferedReader stdin)
      throws IOException {
    boolean colour = Terminals.hasColour();
    DiffColours.ofRequest(dialog.question())
        .forEach(line -> System.err.println(colour ? line.painted() : Text.printable(line.text())));
    while (true) {
      String reply = read(dialog, stdin);
      if (reply == null) {
        throw new UsageException("No reply was given. Add one, such as 'allow' or 'deny'.");
      }
      try {
        return dialog.reply(reply);
      } catch (UsageException e) {
        if (!Terminals.isInteractive()) {
          throw e;
        }
        System.err.println("! " + e.getMessage());
      }
    }
  }

  private static @Nullable String read(InteractionDialog dialog, BufferedReader stdin)
      throws IOException {
    Runnable prompt =
        () -> {
          System.err.print(dialog.prompt());
          System.err.flush();
        };
    if (dialog.isSecret()) {
      return HiddenInput.readLine(stdin, prompt);
    }
    prompt.run();
    return stdin.readLine();
  }
}
