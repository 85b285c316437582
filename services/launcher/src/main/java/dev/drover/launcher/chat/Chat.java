package dev.drover.launcher.chat;

import dev.drover.client.DroverClient;
import dev.drover.client.EventFeed;
import dev.drover.client.PromptTracker;
import dev.drover.client.Received;
import dev.drover.launcher.chat.Screen.Style;
import dev.drover.launcher.program.UsageException;
import dev.drover.model.Daemons;
import dev.drover.model.DroverException;
import dev.drover.model.PromptId;
import dev.drover.model.api.Answer;
import dev.drover.model.api.NewPrompt;
import dev.drover.model.api.Receipt;
import dev.drover.model.api.SessionView;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.AgentExited;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.PromptDropped;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.internal.ErrorCode;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jline.utils.Signals;
import org.jspecify.annotations.Nullable;

/** Follows a session, asks its approvals in place, and turns Ctrl-C into an interrupt. */
public final class Chat implements Keyboard.Listener {
  /** The prompt comes back once output pauses for this long, and not between every two events. */
  private static final Duration SETTLE = Duration.ofMillis(30);

  /** A line agent has no turn's end, so after the last input this much silence stands for one. */
  private static final Duration QUIET = Duration.ofSeconds(1);

  private static final Pattern RESUME = Pattern.compile("/resume(?:\\s+(.+))?", Pattern.DOTALL);

  private final DroverClient client;
  private final SessionView session;
  private final EndCondition endCondition;
  private final Screen screen;
  private final Consumer<Received> printer;
  private final OpenWork openWork;
  private final @Nullable PromptTracker awaited;
  private final Keyboard keyboard = Keyboard.open(this);

  /** What the other threads have for the main one. When it is full, the feed waits. */
  private final BlockingQueue<Runnable> inbox = new ArrayBlockingQueue<>(64);

  private boolean denyUnattended;
  private long cursor;
  private long lastWrite;
  private @Nullable InteractionDialog dialog;
  private @Nullable PromptId interrupted;
  private boolean stopping;
  private boolean inputEnded;
  private boolean waitExplained;

  /** The queue waits for a limit or a resume, so a conversation takes input meanwhile. */
  private boolean held;

  private boolean agentFailed = true;

  /** Drover has reported an error, so a line agent's exit code of 0 is no success. */
  private boolean errorNoticed;

  private @Nullable Integer exitCode;

  public Chat(
      DroverClient client,
      SessionView session,
      EndCondition endCondition,
      Screen screen,
      Consumer<Received> printer) {
    this.client = client;
    this.session = session;
    this.endCondition = endCondition;
    this.screen = screen;
    this.printer = printer;
    this.openWork = new OpenWork(session);
    this.awaited =
        endCondition instanceof EndCondition.Turn turn ? new PromptTracker(turn.id()) : null;
    this.lastWrite = session.lastSeq();
  }

  /** With nobody at stdin, denies what the agent asks, where it would otherwise wait for others. */
  public Chat denyingUnattended(boolean deny) {
    denyUnattended = deny;
    return this;
  }

  /** Shows what follows the cursor until the goal is reached, and returns the exit code. */
  public int run(long after) throws InterruptedException {
    cursor = after;
    Signals.register("INT", this::onCtrlC);
    if (endCondition instanceof EndCondition.Conversation && Terminals.isInteractive()) {
      if (session.turns()) {
        screen.line(Style.DIM, "To give a turn to another agent: /to AGENT[:MODEL] PROMPT");
      }
      screen.line(Style.DIM, "Session " + session.id() + ". Ctrl-C interrupts, and Ctrl-D leaves.");
    }
    try (EventFeed feed = client.follow(session.id(), after);
        keyboard) {
      feed.onDisconnect(
          () -> post(() -> screen.line(Style.WARNING, "! The connection is lost. Reconnecting…")));
      Daemons.named("drover-feed").newThread(() -> read(feed)).start();
      while (exitCode == null) {
        Runnable next = inbox.poll(SETTLE.toMillis(), TimeUnit.MILLISECONDS);
        if (next == null) {
          next = waitForMore();
        }
        if (next != null) {
          keyboard.withdraw();
          next.run();
        }
      }
      return exitCode;
    } finally {
      screen.endLine();
    }
  }

  @Override
  public void onLine(String line) {
    post(() -> typed(line));
  }

  @Override
  public void onEnd() {
    post(() -> inputEnded = true);
  }

  @Override
  public void onCtrlC() {
    post(this::ctrlC);
  }

  private void read(EventFeed feed) {
    try {
      for (Optional<Received> next = feed.next(); next.isPresent(); next = feed.next()) {
        Received event = next.get();
        post(() -> received(event));
      }
      post(
          () ->
              exitCode =
                  endCondition instanceof EndCondition.Conversation
                          || (endCondition instanceof EndCondition.AgentExit
                              && !agentFailed
                              && !errorNoticed)
                      ? 0
                      : 1);
    } catch (RuntimeException e) {
      post(
          () -> {
            throw e;
          });
    }
  }

  private void post(Runnable task) {
    // The keyboard's thread may be interrupted just as it reports a line, which must not be lost.
    while (!inbox.offer(task)) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
    }
  }

  private void received(Received event) {
    cursor = event.seq();
    openWork.accept(event);
    printer.accept(event);
    Payload data = event.data();
    if (data instanceof TurnCompleted && Objects.equals(interrupted, event.event().turn())) {
      interrupted = null;
    }
    if (awaited != null) {
      awaited
          .accept(event.event())
          .ifPresent(end -> exitCode = end.status() == TurnStatus.SUCCEEDED ? 0 : 1);
    }
    if (OpenWork.mayChangeTheWait(data)) {
      waitExplained = false;
      held = false;
    }
    if (data instanceof AgentExited exit) {
      agentFailed = !Objects.equals(exit.code(), 0);
    } else if (data instanceof Notice notice) {
      errorNoticed |= notice.level().equals("error");
    } else if (data instanceof PromptDropped && endCondition instanceof EndCondition.AgentExit) {
      stopAgent();
    }
    if (dialog != null && openWork.forAPerson().stream().noneMatch(open -> isAsking(open.id()))) {
      dialog = null;
    }
  }

  private boolean isAsking(String interaction) {
    return dialog != null && dialog.id().equals(interaction);
  }

  /** Nothing is arriving: asks for input if any is wanted, and waits. */
  private @Nullable Runnable waitForMore() throws InterruptedException {
    boolean caughtUp = cursor >= lastWrite;
    Optional<InteractionRequested> open =
        openWork.forAPerson().stream()
            .filter(asked -> dialog == null || isAsking(asked.id()))
            .findFirst();
    boolean atRest =
        caughtUp
            && endCondition instanceof EndCondition.Conversation
            && openWork.prompt().isEmpty();
    if (caughtUp && open.isPresent() && interrupted == null) {
      ask(open.get());
    } else if ((atRest || (caughtUp && held)) && !inputEnded) {
      screen.endLine();
      keyboard.ask("> ");
    } else if (atRest && session.turns()) {
      return () -> exitCode = 0;
    }
    Runnable next = inbox.poll(QUIET.toMillis(), TimeUnit.MILLISECONDS);
    if (next == null && atRest && inputEnded) {
      return () -> exitCode = 0;
    }
    return next == null && !waitExplained && !atRest ? this::explainWait : next;
  }

  private void ask(InteractionRequested open) {
    if (dialog == null) {
      dialog = new InteractionDialog(open);
      show(dialog);
      if (!Terminals.isInteractive()) {
        screen.line(Style.DIM, "  Reply on stdin, or with: drover answer " + session.id());
      }
    }
    if (!inputEnded && dialog.isSecret()) {
      keyboard.askSecret(dialog.step(), dialog.prompt());
    } else if (!inputEnded) {
      keyboard.ask(dialog.prompt());
    } else if (denyUnattended) {
      screen.line(Style.DIM, "  Nobody is at stdin. To decide ahead, pass --approvals allow.");
      answer(open.id(), Answer.deny("Nobody was there to approve this."));
    }
  }

  private void show(InteractionDialog asking) {
    screen.endLine();
    asking.question().lines().forEach(line -> screen.line(styleOf(line), line));
  }

  /** The lines of a diff stand out. */
  private static Style styleOf(String line) {
    return line.startsWith("  +") ? Style.GOOD : line.startsWith("  -") ? Style.BAD : Style.WARNING;
  }

  private void explainWait() {
    waitExplained = true;
    try {
      SessionView now = client.session(session.id());
      if (now.turn() == null) {
        held =
            endCondition instanceof EndCondition.Conversation
                && session.turns()
                && Terminals.isInteractive()
                && (now.hold() != null || now.activity().resumeAt() != null);
        (held ? StatusText.holdup(now, "/resume [NOTE]") : StatusText.holdup(now))
            .ifPresent(why -> screen.line(Style.WARNING, "! " + why));
      }
    } catch (DroverException e) {
      screen.line(Style.WARNING, "! " + e.getMessage());
    }
  }

  private void typed(String line) {
    InteractionDialog current = dialog;
    if (current != null) {
      try {
        current
            .reply(line)
            .ifPresentOrElse(answer -> answer(current.id(), answer), () -> show(current));
      } catch (UsageException e) {
        screen.line(Style.BAD, "! " + e.getMessage());
      }
    } else if (endCondition instanceof EndCondition.Conversation
        && (!line.isBlank() || !session.turns())) {
      write(() -> session.turns() ? send(line) : client.prompt(session.id(), line));
    }
  }

  private Receipt send(String line) {
    Matcher resume = RESUME.matcher(line.strip());
    return resume.matches()
        ? client.resume(session.id(), resume.group(1))
        : client.prompt(session.id(), Addressing.route(NewPrompt.of(line)));
  }

  private void answer(String interaction, Answer answer) {
    dialog = null;
    write(() -> client.answer(session.id(), interaction, answer));
  }

  /** The first interrupts the turn. Another, or one with no turn, leaves the session running. */
  private void ctrlC() {
    PromptId target = awaited != null ? awaited.current() : openWork.prompt().orElse(null);
    if (session.turns() && target != null && !target.equals(interrupted)) {
      interrupted = target;
      screen.line(Style.DIM, "Interrupting. Press Ctrl-C again to leave.");
      write(() -> client.interrupt(session.id(), target));
    } else if (endCondition instanceof EndCondition.AgentExit && !stopping) {
      stopAgent();
    } else {
      exitCode = endCondition instanceof EndCondition.Conversation ? 0 : 1;
    }
  }

  private void stopAgent() {
    stopping = true;
    write(() -> client.stop(session.id()));
  }

  /** No more input is asked for until the write has come back as an event. A refusal is shown. */
  private void write(Supplier<Receipt> request) {
    try {
      lastWrite = request.get().seq();
      waitExplained = false;
    } catch (DroverException e) {
      if (ErrorCode.UNREACHABLE.matches(e)) {
        throw e;
      }
      screen.line(Style.BAD, "! " + e.getMessage());
    }
  }
}
