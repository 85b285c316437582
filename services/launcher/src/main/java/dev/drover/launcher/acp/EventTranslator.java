package dev.drover.launcher.acp;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.launcher.chat.StatusText;
import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.Text;
import dev.drover.model.conversation.Conversation;
import dev.drover.model.conversation.ConversationChange;
import dev.drover.model.conversation.Turn;
import dev.drover.model.conversation.TurnItem;
import dev.drover.model.conversation.TurnPage;
import dev.drover.model.conversation.TurnPrompt;
import dev.drover.model.event.AgentChoice;
import dev.drover.model.event.Blob;
import dev.drover.model.event.Channel;
import dev.drover.model.event.Entry;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.ContextUpdated;
import dev.drover.model.event.Payload.InteractionReferred;
import dev.drover.model.event.Payload.PlanUpdated;
import dev.drover.model.event.Payload.SessionUpdated;
import dev.drover.model.event.Remarks;
import java.time.ZoneId;
import java.util.Base64;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Tells a session's {@link Conversation} as ACP updates, in the same way live and in a replay. */
final class EventTranslator {
  private static final int MAX_IMAGE_BYTES = 8 << 20;
  private static final int PROMPT_CHARS = 200;
  private static final Set<String> STEP_STATES = Set.of("pending", "in_progress", "completed");

  private final Consumer<SessionUpdate> out;
  private final Function<Blob, byte[]> download;
  private final TurnPage start;
  private final Conversation conversation;
  private final ToolCards tools;

  /** The message that printed lines go into, until the turn ends. */
  private String printing = Ids.random();

  private boolean guestAnswered;

  /** It tells the events after the page. */
  EventTranslator(
      Consumer<SessionUpdate> out,
      Function<Blob, byte[]> download,
      PathMapper paths,
      TurnPage start) {
    this.out = out;
    this.download = download;
    this.start = start;
    this.conversation = new Conversation(start);
    this.tools = new ToolCards(out, paths);
  }

  /**
   * Tells what the event changes.
   *
   * @param known the editor shows by itself the prompt that this event sends, starts or ends
   */
  void accept(Entry entry, boolean known) {
    if (entry.seq() <= start.lastSeq()) {
      return;
    }
    conversation.follow(entry).forEach(change -> tell(change, known));
    if (entry.event().data() instanceof ContextUpdated updated
        && updated.context().windowTokens() != null) {
      out.accept(
          new SessionUpdate.ContextUsed(
              updated.context().usedTokens(), updated.context().windowTokens()));
    }
  }

  private void tell(ConversationChange change, boolean known) {
    if (change instanceof ConversationChange.TextAdded piece) {
      switch (piece.kind()) {
        case TurnItem.MESSAGE -> say(piece.id(), piece.text());
        case TurnItem.REASONING -> think(piece.id(), piece.text());
        default -> tools.print(piece.id(), piece.text());
      }
    } else if (change instanceof ConversationChange.ItemChanged changed) {
      tell(changed.item(), known);
    } else if (change instanceof ConversationChange.Started started) {
      begin(started.turn(), known);
    } else if (change instanceof ConversationChange.Ended ended && !known) {
      end(ended.turn());
    }
  }

  private void tell(TurnItem item, boolean known) {
    String text = requireNonNullElse(item.text(), "");
    switch (item.kind()) {
      case TurnItem.TOOL, TurnItem.CHECK, TurnItem.FILE, TurnItem.INTERACTION -> tools.accept(item);
      case TurnItem.PLAN ->
          out.accept(
              new SessionUpdate.Plan(
                  requireNonNull(item.plan()).items().stream()
                      .map(EventTranslator::step)
                      .toList()));
      case TurnItem.MEDIA ->
          out.accept(
              new SessionUpdate.AgentChunk(Ids.random(), shown(requireNonNull(item.media()))));
      // What a coding agent writes to stderr is its log.
      case TurnItem.OUTPUT ->
          say(printing, item.stream() == Channel.STDOUT || start.lineAgent() ? text : "");
      case TurnItem.NOTICE -> aside(text);
      case TurnItem.REMARK ->
          item.remark()
              .filter(data -> !hasItsOwnPlace(data))
              .flatMap(StatusText::remarkOn)
              .ifPresent(this::aside);
      default -> {
        if (TurnItem.SENT.equals(item.status()) && !known) {
          quote(requireNonNull(item.id()), item.prompt());
        }
        item.caveat().ifPresent(this::aside);
      }
    }
  }

  private void begin(Turn turn, boolean known) {
    printing = Ids.random();
    if (!known) {
      quote(turn.id().value(), turn.prompt());
    }
    if (turn.guest()) {
      aside(new AgentChoice(requireNonNull(turn.agent()), turn.model()) + " takes this turn.");
    } else if (guestAnswered) {
      aside("The session's own agent takes this turn.");
    }
    guestAnswered = turn.guest();
  }

  /** A cancelled prompt is no message of the user's, or the next words would seem to answer it. */
  private void end(Turn turn) {
    TurnPrompt prompt = turn.prompt();
    String subject =
        !turn.hasStarted() && prompt != null && prompt.cause() == null
            ? "“" + Text.oneLine(prompt.text(), PROMPT_CHARS) + "” was queued. "
            : "";
    turn.outcome(ZoneId.systemDefault()).ifPresent(outcome -> aside(subject + outcome));
  }

  /** A referral shows as a request, and settings in the pickers. */
  private static boolean hasItsOwnPlace(Payload data) {
    return data instanceof InteractionReferred || data instanceof SessionUpdated;
  }

  private void say(String message, String text) {
    if (!text.isEmpty()) {
      out.accept(new SessionUpdate.AgentChunk(message, new ContentBlock.Words(text)));
    }
  }

  private void think(String message, String text) {
    if (!text.isEmpty()) {
      out.accept(new SessionUpdate.ThoughtChunk(message, new ContentBlock.Words(text)));
    }
  }

  private void aside(String text) {
    out.accept(SessionUpdate.AgentChunk.aside(Ids.random(), text));
  }

  /** Drover's own follow-up has had its remark. */
  private void quote(String message, @Nullable TurnPrompt prompt) {
    if (prompt != null && prompt.cause() == null) {
      out.accept(new SessionUpdate.UserChunk(message, new ContentBlock.Words(prompt.text())));
      prompt
          .attachments()
          .forEach(file -> out.accept(new SessionUpdate.UserChunk(message, shown(file))));
    }
  }

  /** An image itself, or else the name to fetch the file by. */
  private ContentBlock shown(Blob file) {
    String name = "\n\n" + Remarks.nameOf(file);
    if (!file.contentType().startsWith("image/") || file.bytes() > MAX_IMAGE_BYTES) {
      return new ContentBlock.Words(name + "\n\n");
    }
    try {
      return new ContentBlock.Image(
          Base64.getEncoder().encodeToString(download.apply(file)), file.contentType());
    } catch (DroverException e) {
      return new ContentBlock.Words(name + ": " + e.getMessage() + "\n\n");
    }
  }

  private static SessionUpdate.Plan.Step step(PlanUpdated.Item item) {
    return new SessionUpdate.Plan.Step(
        item.text(), "medium", STEP_STATES.contains(item.status()) ? item.status() : "pending");
  }
}
