package dev.drover.launcher.chat;

import dev.drover.client.DroverClient;
import dev.drover.client.EventFeed;
import dev.drover.client.PromptTracker;
import dev.drover.client.Received;
import dev.drover.launcher.chat.Keyboard.Field;
import dev.drover.launcher.chat.text.Style;
import dev.drover.model.Daemons;
import dev.drover.model.DroverException;
import dev.drover.model.PromptId;
import dev.drover.model.api.Answer;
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
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jline.utils.Signals;
import org.jspecify.annotations.Nullable;

/** Follows a session, takes prompts and answers for it, and decides when the command ends. */
public final class Chat {
  /** A flood is drawn this often, and a pipe is asked for a line once output pauses this long. */
  private static final Duration FRAME = Duration.ofMillis(30);

  /** How soon a pause in the typing, or a wider window, is noticed. */
  private static final Duration TICK = Duration.ofMillis(100);

  /** A line agent has no turn's end, so after the last input this much silence stands for one. */
  private static final Duration QUIET = Duration.ofSeconds(1);

  /** Keys are taken during a single turn too, but there is no prompt to send. */
  private static final Field NO_PROMPT = new Field("", "", false);

  private final DroverClient client;
  private final SessionView session;
  private final EndCondition endCondition;
  private final boolean converses;
  private final Screen screen;
  private final Keyboard keyboard;
  private final Consumer<Received> printer;
  private final OpenWork openWork;
  private final @Nullable PromptTracker awaited;
  private final Inbox inbox = new Inbox();
  private final Asking asking;
  private final AgentOffer offer;
  private final TypedLines typedLines;

  private List<String> history = List.of();
  private boolean isLocal;
  private boolean denyUnattended;
  private long cursor;
  private long lastWrite;

  /** The prompt of the last write, which Esc can reach before its event has come. */
  private @Nullable PromptId lastSent;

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
      ChatTerminal terminal,
      Consumer<Received> printer) {
    this.client = client;
    this.session = session;
    this.endCondition = endCondition;
    this.printer = printer;
    converses = endCondition instanceof EndCondition.Conversation;
    screen = terminal.screen();
    keyboard = terminal.keyboard();
    openWork = new OpenWork(session);
    awaited = endCondition instanceof EndCondition.Turn turn ? new PromptTracker(turn.id()) : null;
    lastWrite = session.lastSeq();
    asking =
        new Asking(
            screen, keyboard, (id, answer) -> write(() -> client.answer(session.id(), id, answer)));
    offer = new AgentOffer(client, session);
    typedLines =
        new TypedLines(
            client,
            session.id(),
            screen,
            offer,
            openWork,
            inbox::post,
            () -> exitCode = 0,
            this::giveBack);
  }

  /** With nobody at stdin, denies what the agent asks, where it would otherwise wait for others. */
  public Chat denyingUnattended(boolean deny) {
    denyUnattended = deny;
    return this;
  }

  /** Says whether the server has this machine's files. */
  public Chat onThisMachine(boolean local) {
    isLocal = local;
    return this;
  }

  /** The Up key recalls these earlier prompts, of which the last is the latest. */
  public Chat recalling(List<String> prompts) {
    history = prompts;
    return this;
  }

  /** Shows what follows the cursor until the goal is reached, and returns the exit code. */
  public int run(long after) throws InterruptedException {
    cursor = after;
    Keys keys = new Keys();
    Signals.register("INT", keys::onCtrlC);
    if (converses && screen.isWatched()) {
      greet();
    }
    screen.draw(status());
    keyboard.start(keys, promptField(), history);
    try (EventFeed feed = client.follow(session.id(), after)) {
      feed.onDisconnect(() -> postWarning("The connection is lost. Reconnecting…"));
      Daemons.named("drover-feed").newThread(() -> read(feed)).start();
      return loop();
    }
  }

  private void greet() {
    if (session.turns()) {
      offer.load(cursor);
    }
    screen.aside(
        Style.DIM,
        "\nSession "
            + session.id()
            + ".\n"
            + (session.turns() ? "/help lists the commands. " : "")
            + "Ctrl-D leaves.");
  }

  private int loop() throws InterruptedException {
    long lastTask = System.nanoTime();
    long lastFrame = lastTask;
    Duration patience = FRAME;
    while (exitCode == null) {
      Runnable task = inbox.poll(patience);
      if (task != null) {
        task.run();
        lastTask = System.nanoTime();
        patience = FRAME;
      } else {
        offerInput();
        onSilence(Duration.ofNanos(System.nanoTime() - lastTask));
        patience = keyboard.isAlwaysOpen() ? TICK : QUIET;
      }
      if (keyboard.isAlwaysOpen()
          && (inbox.isEmpty() || System.nanoTime() - lastFrame > FRAME.toNanos())) {
        offerInput();
        screen.draw(status());
        lastFrame = System.nanoTime();
      }
    }
    return exitCode;
  }

  private void read(EventFeed feed) {
    try {
      for (Optional<Received> next = feed.next(); next.isPresent(); next = feed.next()) {
        Received event = next.get();
        inbox.post(() -> received(event));
      }
      inbox.post(
          () ->
              exitCode =
                  converses
                          || (endCondition instanceof EndCondition.AgentExit
                              && !agentFailed
                              && !errorNoticed)
                      ? 0
                      : 1);
    } catch (RuntimeException e) {
      inbox.post(
          () -> {
            throw e;
          });
    }
  }

  private void postWarning(String problem) {
    inbox.post(() -> screen.aside(Style.WARNING, "! " + problem));
  }

  private void received(Received event) {
    cursor = event.seq();
    openWork.accept(event);
    printer.accept(event);
    Payload data = event.data();
    offer.accept(data);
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
  }

  private boolean isCaughtUp() {
    return cursor >= lastWrite;
  }

  private boolean isAtRest() {
    return converses && isCaughtUp() && openWork.prompt().isEmpty();
  }

  private Field promptField() {
    return converses ? Field.PROMPT : NO_PROMPT;
  }

  /** Says what the next line is for. That never changes under the fingers of someone who types. */
  private void offerInput() {
    Optional<InteractionRequested> open = asking.next(openWork.forAPerson());
    if (keyboard.isTyping() && !asking.isOpen()) {
      return;
    }
    if (open.isPresent() && isCaughtUp() && interrupted == null) {
      ask(open.get());
    } else if (keyboard.isAlwaysOpen()) {
      keyboard.ask(promptField());
    } else if ((isAtRest() || (isCaughtUp() && held)) && !inputEnded) {
      screen.endLine();
      keyboard.ask(Field.PROMPT);
    }
  }

  private void ask(InteractionRequested open) {
    if (!asking.isOpen()) {
      asking.begin(open);
      if (!screen.isWatched()) {
        screen.line(Style.DIM, "  Reply on stdin, or with: drover answer " + session.id());
      }
    }
    if (!inputEnded) {
      asking.awaitReply();
    } else if (denyUnattended) {
      String advice =
          ApprovalText.isSaidByItsTitle(open)
              ? "To allow a host ahead, list it in sandbox.egress.allow, or in a project's --allow-host."
              : "To decide ahead, pass --approvals allow.";
      screen.line(Style.DIM, "  Nobody is at stdin. " + advice);
      asking.answer(Answer.deny("Nobody was there to approve this."));
    }
  }

  private void onSilence(Duration length) {
    boolean isLong = length.compareTo(QUIET) >= 0;
    if (isAtRest() && inputEnded && (session.turns() || isLong) && !asking.isOpen()) {
      exitCode = 0;
    } else if (isLong && !waitExplained && !isAtRest()) {
      explainWait();
    }
  }

  private String status() {
    if (!session.turns() || asking.isOpen() || openWork.prompt().isEmpty()) {
      return "";
    }
    if (interrupted != null) {
      return "Interrupting… Ctrl-C leaves.";
    }
    if (keyboard.isTyping() && !openWork.forAPerson().isEmpty()) {
      return "A request waits until you stop typing.";
    }
    int queued = openWork.waiting().size();
    return openWork.isRunning()
        ? "Working… Esc interrupts." + (queued == 0 ? "" : " " + queued + " queued.")
        : "Waiting to start. Esc cancels.";
  }

  private void explainWait() {
    waitExplained = true;
    try {
      SessionView now = client.session(session.id());
      if (now.turn() == null) {
        held =
            converses
                && session.turns()
                && screen.isWatched()
                && (now.hold() != null || now.activity().resumeAt() != null);
        (held ? StatusText.holdup(now, "/resume [NOTE]") : StatusText.holdup(now))
            .ifPresent(why -> screen.line(Style.WARNING, "! " + why));
      }
    } catch (DroverException e) {
      screen.line(Style.WARNING, "! " + e.getMessage());
    }
  }

  private void typed(Field field, String line) {
    if (!field.isPrompt()) {
      asking.next(openWork.forAPerson());
      asking.typed(field, line);
    } else if (!converses) {
      if (!line.isBlank()) {
        screen.aside(
            Style.DIM,
            "This command takes no more prompts. To chat: drover attach " + session.id());
        giveBack(line);
      }
    } else if (!line.isBlank() || !session.turns()) {
      try {
        (session.turns() ? typedLines.run(line) : Optional.of(client.prompt(session.id(), line)))
            .ifPresent(this::awaitEvent);
      } catch (DroverException e) {
        // A command with no arguments has nothing to correct, and the next line would be typed onto
        // it.
        if (ChatCommand.named(line.strip()).isEmpty()) {
          giveBack(line);
        }
        refused(e);
      }
    }
  }

  /** A line that was not sent is there to be corrected. */
  private void giveBack(String line) {
    keyboard.editDraft(draft -> draft.isEmpty() ? line : line + "\n" + draft);
  }

  /** False if there is no turn, or it is being interrupted already. */
  private boolean interrupt() {
    PromptId target =
        awaited != null
            ? awaited.current()
            : openWork.prompt().orElse(isCaughtUp() ? null : lastSent);
    if (!session.turns() || target == null || target.equals(interrupted)) {
      return false;
    }
    interrupted = target;
    if (!keyboard.isAlwaysOpen()) {
      screen.line(Style.DIM, "Interrupting. Press Ctrl-C again to leave.");
    }
    write(() -> client.interrupt(session.id(), target));
    return true;
  }

  /** Unlike Ctrl-C it never leaves, so after a refusal the chat goes on as before. */
  private void escape() {
    long before = lastWrite;
    if (interrupt() && lastWrite == before) {
      interrupted = null;
    }
  }

  /** The first interrupts the turn. Another, or one with nothing to clear, leaves. */
  private void ctrlC() {
    if (interrupt()) {
      return;
    }
    if (endCondition instanceof EndCondition.AgentExit && !stopping) {
      stopAgent();
    } else if (converses && interrupted == null && !keyboard.draft().isEmpty()) {
      keyboard.editDraft(draft -> "");
    } else {
      exitCode = converses ? 0 : 1;
    }
  }

  /** A person leaves at once. A script's last prompt is waited for. */
  private void endInput() {
    inputEnded = true;
    if (converses && keyboard.isAlwaysOpen() && session.turns()) {
      exitCode = 0;
    }
  }

  private void stopAgent() {
    stopping = true;
    write(() -> client.stop(session.id()));
  }

  private void write(Supplier<Receipt> request) {
    try {
      awaitEvent(request.get());
    } catch (DroverException e) {
      refused(e);
    }
  }

  /** No more input is asked for until the write has come back as an event. */
  private void awaitEvent(Receipt receipt) {
    lastWrite = receipt.seq();
    lastSent = receipt.id();
    waitExplained = false;
  }

  private void refused(DroverException e) {
    if (ErrorCode.UNREACHABLE.matches(e)) {
      throw e;
    }
    screen.aside(Style.BAD, "! " + e.getMessage());
  }

  /** Hands what the user does to the chat's thread. */
  private final class Keys implements Keyboard.Listener {
    private final Completions completions =
        new Completions(
            offer,
            new WorkspacePaths(
                new WorkspaceListing(client, session, isLocal, Chat.this::postWarning)));

    /** After a reply, no key is read until it is known what it is for: that may be a secret. */
    @Override
    public void onLine(Field field, String line) {
      CompletableFuture<Boolean> handled = new CompletableFuture<>();
      inbox.post(
          () -> {
            typed(field, line);
            keyboard.lineTaken();
            if (keyboard.isAlwaysOpen()) {
              offerInput();
            }
            handled.complete(true);
          });
      if (!field.isPrompt()) {
        handled.completeOnTimeout(false, QUIET.toMillis(), TimeUnit.MILLISECONDS).join();
      }
    }

    @Override
    public void onEnd() {
      inbox.post(Chat.this::endInput);
    }

    @Override
    public void onCtrlC() {
      inbox.postKey(Chat.this::ctrlC);
    }

    @Override
    public void onEscape() {
      inbox.postKey(Chat.this::escape);
    }

    @Override
    public CompletableFuture<List<String>> complete(String before, String word) {
      return converses && session.turns()
          ? completions.of(before, word)
          : CompletableFuture.completedFuture(List.of());
    }
  }
}
