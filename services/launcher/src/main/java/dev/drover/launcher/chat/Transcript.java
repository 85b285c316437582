package dev.drover.launcher.chat;

import static java.util.Objects.requireNonNullElse;

import dev.drover.client.DroverClient;
import dev.drover.client.Received;
import dev.drover.launcher.chat.Screen.Style;
import dev.drover.model.DroverException;
import dev.drover.model.PromptId;
import dev.drover.model.Text;
import dev.drover.model.api.SessionView;
import dev.drover.model.event.Channel;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.FileChanged;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.McpFailed;
import dev.drover.model.event.Payload.MessageCompleted;
import dev.drover.model.event.Payload.MessageDelta;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.Output;
import dev.drover.model.event.Payload.PlanUpdated;
import dev.drover.model.event.Payload.PromptDropped;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.ReasoningCompleted;
import dev.drover.model.event.Payload.ReasoningDelta;
import dev.drover.model.event.Payload.SessionCreated;
import dev.drover.model.event.Payload.SessionResumed;
import dev.drover.model.event.Payload.SessionUpdated;
import dev.drover.model.event.Payload.ToolCompleted;
import dev.drover.model.event.Payload.ToolStarted;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnStarted;
import dev.drover.model.event.Remarks;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.event.Usage;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Prints events for people: streamed text, a line for each tool, and what went wrong. */
public final class Transcript implements Consumer<Received> {
  private static final int LINE_CHARS = 110;

  private final Screen screen;
  private final DroverClient client;

  /** How much of each unfinished message has been printed from its deltas. */
  private final Map<String, Integer> streamed = new HashMap<>();

  private final Map<String, String> tools = new HashMap<>();
  private List<PlanUpdated.Item> plan = List.of();
  private boolean inTurn;
  private String ownAgent = "The session's own agent";
  private boolean guestAnswered;

  /** Drover's latest follow-up, until it starts. */
  private @Nullable PromptId followUp;

  public Transcript(Screen screen, DroverClient client) {
    this.screen = screen;
    this.client = client;
  }

  /** The transcript, or with {@code json} each event as it was served. */
  public static Consumer<Received> of(Screen screen, DroverClient client, boolean json) {
    return json ? event -> screen.json(event.json()) : new Transcript(screen, client);
  }

  /** For a reading that begins after the events that name the session's agent. */
  public static Consumer<Received> of(
      Screen screen, DroverClient client, boolean json, SessionView session) {
    Transcript transcript = new Transcript(screen, client);
    transcript.ownAgent = session.agent();
    return json ? of(screen, client, true) : transcript;
  }

  /** Prints a turn's id at its start. */
  public static void nameTurn(Received received, Screen screen) {
    if (received.data() instanceof TurnStarted) {
      screen.line(Style.DIM, "Turn " + received.event().turn());
    }
  }

  @Override
  public void accept(Received received) {
    Payload data = received.data();
    if (data instanceof MessageDelta delta) {
      stream(delta.message(), delta.text(), false);
    } else if (data instanceof ReasoningDelta delta) {
      stream(delta.message(), delta.text(), true);
    } else if (data instanceof MessageCompleted message) {
      boolean truncated = received.event().full() != null;
      finish(
          message.message(),
          truncated ? wholeText(received.event(), message) : message.text(),
          false);
    } else if (data instanceof ReasoningCompleted reasoning) {
      finish(reasoning.message(), reasoning.text(), true);
    } else if (data instanceof Output output) {
      print(output);
    } else if (data instanceof ToolStarted tool) {
      start(tool);
    } else if (data instanceof ToolCompleted tool) {
      complete(tool);
    } else if (data instanceof PlanUpdated updated) {
      plan(updated.items());
    } else if (data instanceof TurnStarted turn) {
      begin(turn);
    } else if (data instanceof TurnCompleted
        && followUp != null
        && followUp.equals(received.event().turn())) {
      screen.line(Style.WARNING, "✗ The follow-up was called off.");
    } else {
      note(data);
    }
  }

  /** Says who answers, if that is another agent, or the session's own after another. */
  private void begin(TurnStarted turn) {
    inTurn = true;
    followUp = null;
    StatusText.remarkOn(turn)
        .or(() -> Optional.of(ownAgent + " takes this turn.").filter(own -> guestAnswered))
        .ifPresent(who -> screen.line(Style.DIM, who));
    guestAnswered = turn.agent() != null;
  }

  private void note(Payload data) {
    if (data instanceof SessionUpdated updated) {
      ownAgent = updated.settings().agent();
    }
    if (data instanceof SessionCreated created) {
      ownAgent = created.settings().agent();
      Optional.ofNullable(created.prompt()).ifPresent(this::note);
    } else if (data instanceof PromptSubmitted prompt && prompt.cause() != null) {
      followUp = prompt.id();
      screen.line(Style.WARNING, "↻ " + StatusText.remarkOn(prompt).orElseThrow());
    } else if (data instanceof PromptSubmitted prompt) {
      String mark = inTurn && !prompt.steer() ? "> (queued) " : "> ";
      String to = prompt.agent() == null ? "" : "(to " + prompt.choice() + ") ";
      screen.line(Style.BOLD, mark + to + Text.abbreviate(prompt.text().stripTrailing(), 2000));
    } else if (data instanceof McpFailed) {
      screen.line(Style.WARNING, "! " + StatusText.remarkOn(data).orElseThrow());
    } else if (data instanceof InteractionResolved answer) {
      String reason =
          answer.message() == null ? "" : ": " + Text.oneLine(answer.message(), LINE_CHARS);
      screen.line(Style.DIM, "  " + Remarks.on(answer).orElseThrow() + reason);
    } else if (data instanceof FileChanged file) {
      screen.line(Style.DIM, "  " + file.change() + " " + Text.oneLine(file.path(), LINE_CHARS));
    } else if (data instanceof Notice notice) {
      screen.line(notice.level().equals("error") ? Style.BAD : Style.WARNING, "! " + notice.text());
    } else if (data instanceof SessionResumed resumed) {
      screen.line(Style.DIM, "Resumed by " + resumed.by() + ".");
      Optional.ofNullable(resumed.note()).ifPresent(this::note);
    } else if (data instanceof PromptDropped dropped) {
      screen.line(
          Style.WARNING, "! " + dropped.ids().size() + " line(s) of input may not have arrived.");
    } else if (data instanceof TurnCompleted turn) {
      end(turn);
    } else {
      StatusText.remarkOn(data).ifPresent(remark -> screen.line(Style.DIM, remark));
    }
  }

  private void stream(String message, String text, boolean reasoning) {
    streamed.merge(message, text.length(), Integer::sum);
    if (reasoning) {
      screen.show(message, Style.DIM, text);
    } else {
      screen.say(message, text);
    }
  }

  private void finish(String message, String whole, boolean reasoning) {
    stream(
        message,
        whole.substring(Math.min(whole.length(), streamed.getOrDefault(message, 0))),
        reasoning);
    streamed.remove(message);
    screen.endLine();
  }

  private String wholeText(Event event, MessageCompleted preview) {
    try {
      return client.wholeData(event) instanceof MessageCompleted whole
          ? whole.text()
          : preview.text();
    } catch (DroverException e) {
      screen.line(Style.WARNING, "! This message is cut short. " + e.getMessage());
      return preview.text();
    }
  }

  private void print(Output output) {
    if (output.stream() == Channel.STDOUT) {
      screen.say("stdout", output.text());
    } else {
      screen.show("stderr", Style.WARNING, output.text());
    }
  }

  private void start(ToolStarted tool) {
    String indent = tool.parent() == null ? "" : "  ";
    String title =
        Text.oneLine(tool.name() + " " + requireNonNullElse(tool.title(), ""), LINE_CHARS);
    tools.put(tool.call(), tool.name());
    screen.show(tool.call(), Style.BOLD, indent + "● " + title);
  }

  /** A success whose line has scrolled by goes without saying. */
  private void complete(ToolCompleted tool) {
    String name = tools.remove(tool.call());
    boolean succeeded = tool.status().equals("succeeded");
    if (screen.isInLineOf(tool.call())) {
      screen.show(
          tool.call(),
          succeeded ? Style.GOOD : Style.BAD,
          succeeded ? " ✓\n" : " ✗ " + tool.status() + "\n");
    } else if (tool.status().equals("failed")) {
      screen.line(Style.BAD, "  ✗ " + requireNonNullElse(name, "The tool") + " failed");
    }
  }

  private void plan(List<PlanUpdated.Item> items) {
    for (PlanUpdated.Item item : items) {
      if (!plan.contains(item)) {
        String box = item.status().equals("completed") ? "[x] " : "[ ] ";
        screen.line(Style.DIM, "  " + box + Text.oneLine(item.text(), LINE_CHARS));
      }
    }
    plan = items;
  }

  private void end(TurnCompleted turn) {
    inTurn = false;
    streamed.clear();
    tools.clear();
    screen.endLine();
    if (turn.status() != TurnStatus.SUCCEEDED) {
      screen.line(turn.error() == null ? Style.WARNING : Style.BAD, "✗ " + whyNot(turn));
    } else if (turn.usage() != null) {
      screen.line(Style.DIM, summary(turn.usage().bounded()));
    }
  }

  /** A sentence about a turn that did not succeed. */
  public static String whyNot(TurnCompleted turn) {
    return Remarks.whyNot(turn, ZoneId.systemDefault());
  }

  private static String summary(Usage usage) {
    long input = usage.inputTokens() + usage.cachedTokens() + usage.cacheWriteTokens();
    String cost =
        usage.costUsd() == null ? "" : String.format(Locale.ROOT, ", $%.4f", usage.costUsd());
    return input + " tokens in, " + usage.outputTokens() + " out" + cost;
  }
}
