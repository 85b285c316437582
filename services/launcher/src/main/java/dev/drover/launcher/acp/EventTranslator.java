package dev.drover.launcher.acp;

import static java.util.Objects.requireNonNullElse;

import dev.drover.launcher.chat.StatusText;
import dev.drover.launcher.chat.Transcript;
import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.event.Blob;
import dev.drover.model.event.Channel;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.ContextUpdated;
import dev.drover.model.event.Payload.InteractionReferred;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.Media;
import dev.drover.model.event.Payload.MessageCompleted;
import dev.drover.model.event.Payload.MessageDelta;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.Output;
import dev.drover.model.event.Payload.PlanUpdated;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.ReasoningCompleted;
import dev.drover.model.event.Payload.ReasoningDelta;
import dev.drover.model.event.Payload.SessionCreated;
import dev.drover.model.event.Payload.SessionResumed;
import dev.drover.model.event.Payload.SessionUpdated;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnStarted;
import dev.drover.model.event.Remarks;
import dev.drover.model.event.TurnStatus;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Tells a session's events as ACP updates, in the same way live and in a replay. */
final class EventTranslator {
  private static final int MAX_IMAGE_BYTES = 8 << 20;
  private static final Set<String> STEP_STATES = Set.of("pending", "in_progress", "completed");

  /** How much of a message its deltas have told, and the last of them. */
  private record SentText(int length, String last) {
    static final SentText NOTHING = new SentText(0, "");

    SentText then(String delta) {
      return new SentText(length + delta.length(), delta);
    }

    /** Deltas that do not add up to its start were joined midway, and have told its end. */
    String restOf(String whole) {
      return whole.startsWith(last, length - last.length()) ? whole.substring(length) : "";
    }
  }

  private final Consumer<SessionUpdate> out;
  private final Function<Blob, byte[]> download;
  private final boolean turns;
  private final ToolCards tools;

  /** By unfinished message. */
  private final Map<String, SentText> streamed = new HashMap<>();

  /** The message that printed lines go into, until the turn ends. */
  private String printing = Ids.random();

  private boolean guestAnswered;

  EventTranslator(
      Consumer<SessionUpdate> out,
      Function<Blob, byte[]> download,
      PathMapper paths,
      boolean turns) {
    this.out = out;
    this.download = download;
    this.turns = turns;
    this.tools = new ToolCards(out, paths);
  }

  void accept(Payload data) {
    pass(data);
    if (data instanceof MessageDelta delta) {
      say(delta.message(), more(delta.message(), delta.text()));
    } else if (data instanceof MessageCompleted message) {
      say(message.message(), rest(message.message(), message.text()));
    } else if (data instanceof ReasoningDelta delta) {
      think(delta.message(), more(delta.message(), delta.text()));
    } else if (data instanceof ReasoningCompleted reasoning) {
      think(reasoning.message(), rest(reasoning.message(), reasoning.text()));
    } else if (data instanceof Output output) {
      // What a coding agent writes to stderr is its log.
      say(printing, output.stream() == Channel.STDOUT || !turns ? output.text() : "");
    } else if (data instanceof Media media) {
      out.accept(new SessionUpdate.AgentChunk(Ids.random(), shown(media.content())));
    } else if (data instanceof PlanUpdated plan) {
      out.accept(new SessionUpdate.Plan(plan.items().stream().map(EventTranslator::step).toList()));
    } else {
      note(data);
    }
  }

  /** For an event that needs no words, but may end what earlier ones began. */
  void pass(Payload data) {
    tools.accept(data);
    if (data instanceof TurnCompleted) {
      streamed.clear();
      printing = Ids.random();
    }
  }

  private void note(Payload data) {
    if (data instanceof PromptSubmitted prompt && prompt.cause() == null) {
      quote(prompt);
    } else if (data instanceof ContextUpdated updated && updated.context().windowTokens() != null) {
      out.accept(
          new SessionUpdate.ContextUsed(
              updated.context().usedTokens(), updated.context().windowTokens()));
    } else if (data instanceof TurnStarted turn) {
      if (turn.agent() != null || guestAnswered) {
        aside(StatusText.remarkOn(turn).orElse("The session's own agent takes this turn."));
      }
      guestAnswered = turn.agent() != null;
    } else if (data instanceof SessionCreated created) {
      quote(created.prompt());
    } else if (data instanceof SessionResumed resumed) {
      aside("Resumed by " + requireNonNullElse(resumed.by(), "Drover") + ".");
      quote(resumed.note());
    } else if (data instanceof Notice notice) {
      aside(notice.text());
    } else if (data instanceof TurnCompleted end && end.status() != TurnStatus.SUCCEEDED) {
      aside(Transcript.whyNot(end));
    } else if (!hasItsOwnPlace(data)) {
      StatusText.remarkOn(data).ifPresent(this::aside);
    }
  }

  /** Answers show on their tool's card, and settings in the pickers. */
  private static boolean hasItsOwnPlace(Payload data) {
    return data instanceof InteractionResolved
        || data instanceof InteractionReferred
        || data instanceof SessionUpdated;
  }

  private String more(String message, String text) {
    streamed.put(message, streamed.getOrDefault(message, SentText.NOTHING).then(text));
    return text;
  }

  private String rest(String message, String whole) {
    return requireNonNullElse(streamed.remove(message), SentText.NOTHING).restOf(whole);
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

  private void quote(@Nullable PromptSubmitted prompt) {
    if (prompt != null) {
      String message = prompt.id().value();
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
