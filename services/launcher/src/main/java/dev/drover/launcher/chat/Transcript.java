package dev.drover.launcher.chat;

import static java.util.Objects.requireNonNull;

import dev.drover.client.Received;
import dev.drover.launcher.chat.text.Style;
import dev.drover.model.DroverException;
import dev.drover.model.PromptId;
import dev.drover.model.conversation.Conversation;
import dev.drover.model.conversation.ConversationChange;
import dev.drover.model.conversation.ConversationChange.Ended;
import dev.drover.model.conversation.ConversationChange.ItemChanged;
import dev.drover.model.conversation.ConversationChange.Queued;
import dev.drover.model.conversation.ConversationChange.Started;
import dev.drover.model.conversation.ConversationChange.TextAdded;
import dev.drover.model.conversation.Turn;
import dev.drover.model.conversation.TurnItem;
import dev.drover.model.conversation.TurnPage;
import dev.drover.model.conversation.TurnPrompt;
import dev.drover.model.event.AgentChoice;
import dev.drover.model.event.Entry;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.MessageCompleted;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Remarks;
import dev.drover.model.event.Usage;
import java.time.ZoneId;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Prints what a {@link Conversation} makes of a session's events. It decides only how that looks.
 */
public final class Transcript implements Consumer<Received> {
  private final Screen screen;
  private final Function<Event, Payload> wholeData;
  private final TurnPage page;
  private final Conversation conversation;
  private final ItemPrinter items;
  private boolean isLog;
  private long silentUpTo;

  /** The prompt that was printed when it was sent, as it had nothing to wait for. */
  private @Nullable PromptId printedAhead;

  /** The last name that was printed is a guest's, so the session's own agent needs its name too. */
  private boolean guestNamed;

  /** Takes the events after the page. {@code wholeData} fetches what an event only previews. */
  public Transcript(Screen screen, Function<Event, Payload> wholeData, TurnPage page) {
    this.screen = screen;
    this.wholeData = wholeData;
    this.page = page;
    conversation = new Conversation(page);
    items = new ItemPrinter(screen, page.lineAgent());
  }

  /** Prints each event as it was served. */
  public static Consumer<Received> json(Screen screen) {
    return event -> screen.json(event.json());
  }

  /** A sentence about a turn that did not succeed. */
  public static String whyNot(TurnCompleted turn) {
    return Remarks.whyNot(turn, ZoneId.systemDefault());
  }

  /** Also prints each turn's id, and what the agent asks, which a chat would put as a question. */
  public Transcript asLog() {
    isLog = true;
    return this;
  }

  /** Leaves out the prompt of the event with this seq, which the user has just typed. */
  public Transcript silentUpTo(long seq) {
    silentUpTo = seq;
    return this;
  }

  /** Prints the page itself. */
  public Transcript replay() {
    page.asChanges().forEach(change -> print(change, 0));
    return this;
  }

  @Override
  public void accept(Received received) {
    for (ConversationChange change :
        conversation.follow(new Entry(received.seq(), whole(received.event())))) {
      if (received.seq() > silentUpTo) {
        print(change, received.seq());
      } else if (change instanceof Queued queued) {
        printedAhead = queued.turn().id();
      }
    }
  }

  private Event whole(Event event) {
    if (event.full() == null || !(event.data() instanceof MessageCompleted)) {
      return event;
    }
    try {
      return event.withData(wholeData.apply(event), null);
    } catch (DroverException e) {
      screen.line(Style.WARNING, "! " + e.getMessage());
      return event;
    }
  }

  /** An item that began before {@code newFrom} has been told before. */
  private void print(ConversationChange change, long newFrom) {
    if (change instanceof TextAdded added && added.kind().equals(TurnItem.MESSAGE)) {
      screen.message(added.id(), added.text());
    } else if (change instanceof TextAdded added && added.kind().equals(TurnItem.REASONING)) {
      screen.show(added.id(), Style.DIM, added.text());
    } else if (change instanceof TextAdded added && added.kind().equals(TurnItem.CHECK)) {
      items.printCheckOutput(added.text());
    } else if (change instanceof ItemChanged changed
        && isLog
        && TurnItem.OPEN.equals(changed.item().status())) {
      screen.line(Style.WARNING, "? " + requireNonNull(changed.item().request()).title());
    } else if (change instanceof ItemChanged changed) {
      items.print(changed.item(), changed.item().seq() >= newFrom);
    } else if (change instanceof Queued queued) {
      queue(queued.turn());
    } else if (change instanceof Started started) {
      start(started.turn());
    } else if (change instanceof Ended ended) {
      end(ended.turn());
    }
  }

  private void queue(Turn turn) {
    if (!isAPersons(turn)) {
      return;
    }
    if (conversation.page().turns().stream().anyMatch(other -> isAhead(other, turn))) {
      screen.aside(Style.DIM, promptLine("(queued) ", turn));
    } else {
      printPrompt(turn);
      printedAhead = turn.id();
    }
  }

  private static boolean isAhead(Turn other, Turn turn) {
    return other.status() == Turn.Status.RUNNING
        || (other.status() == Turn.Status.QUEUED && other.seq() < turn.seq());
  }

  /** A prompt that had to wait is printed again, so that every answer is under its own prompt. */
  private void start(Turn turn) {
    if (isAPersons(turn) && !turn.id().equals(printedAhead)) {
      printPrompt(turn);
    }
    printedAhead = null;
    if (turn.guest() || guestNamed) {
      screen.line(
          Style.DIM,
          new AgentChoice(requireNonNull(turn.agent()), turn.model()) + " takes this turn.");
    }
    guestNamed = turn.guest();
    if (isLog) {
      screen.line(Style.DIM, "Turn " + turn.id());
    }
  }

  private void end(Turn turn) {
    if (turn.status() == Turn.Status.CANCELLED
        && isAPersons(turn)
        && !turn.id().equals(printedAhead)) {
      screen.aside(Style.WARNING, promptLine("(cancelled) ", turn));
      if (turn.error() == null) {
        return;
      }
    }
    screen.endLine();
    if (turn.status() != Turn.Status.SUCCEEDED) {
      turn.outcome(ZoneId.systemDefault())
          .ifPresent(
              why -> screen.line(turn.error() == null ? Style.WARNING : Style.BAD, "✗ " + why));
    }
    boolean wasRejected = turn.error() != null && turn.error().rejectsTheWork();
    if (turn.usage() != null && (turn.status() == Turn.Status.SUCCEEDED || wasRejected)) {
      screen.line(Style.DIM, summary(turn.usage()));
    }
  }

  private void printPrompt(Turn turn) {
    screen.gap();
    screen.line(Style.BOLD, promptLine(turn.takenBack() ? "(taken back) " : "", turn));
    requireNonNull(turn.prompt())
        .attachments()
        .forEach(file -> screen.line(Style.DIM, "  Attached: " + Remarks.nameOf(file)));
  }

  /** A follow-up is Drover's, and a remark tells of it. */
  private static boolean isAPersons(Turn turn) {
    return turn.prompt() != null && turn.prompt().cause() == null;
  }

  private String promptLine(String mark, Turn turn) {
    TurnPrompt prompt = requireNonNull(turn.prompt());
    String to =
        prompt.agent() == null
            ? ""
            : "(to " + new AgentChoice(prompt.agent(), prompt.model()) + ") ";
    return items.promptLine(mark + to, prompt.text());
  }

  private static String summary(Usage usage) {
    long input = usage.inputTokens() + usage.cachedTokens() + usage.cacheWriteTokens();
    String cost =
        usage.costUsd() == null ? "" : String.format(Locale.ROOT, ", $%.4f", usage.costUsd());
    return input + " tokens in, " + usage.outputTokens() + " out" + cost;
  }
}
