package dev.drover.model.conversation;

import static java.util.Objects.requireNonNullElse;

import dev.drover.model.PromptId;
import dev.drover.model.conversation.ConversationChange.ItemChanged;
import dev.drover.model.conversation.ConversationChange.TextAdded;
import dev.drover.model.event.Entry;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.ChannelClosed;
import dev.drover.model.event.Payload.CheckOutput;
import dev.drover.model.event.Payload.CheckStarted;
import dev.drover.model.event.Payload.ControlRequested;
import dev.drover.model.event.Payload.FileChanged;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.Media;
import dev.drover.model.event.Payload.MessageCompleted;
import dev.drover.model.event.Payload.MessageDelta;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.Output;
import dev.drover.model.event.Payload.PlanUpdated;
import dev.drover.model.event.Payload.PromptDelivered;
import dev.drover.model.event.Payload.PromptDropped;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.ReasoningCompleted;
import dev.drover.model.event.Payload.ReasoningDelta;
import dev.drover.model.event.Payload.SessionAssigned;
import dev.drover.model.event.Payload.SessionReleased;
import dev.drover.model.event.Payload.ToolCompleted;
import dev.drover.model.event.Payload.ToolOutput;
import dev.drover.model.event.Payload.ToolStarted;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.json.Json;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The items of one turn, or those before the first. An event changes only an item of the latest
 * turn, so a turn can be read without the log before it or after it.
 */
final class Items {
  private static final int MESSAGE_CHARS = 1_000_000;

  /** The events that are always a remark. */
  private static final Set<String> REMARKS =
      Set.of(
          "session.parked",
          "session.resumed",
          "session.updated",
          "session.shared",
          "session.stopped",
          "session.rewound",
          "prompt.rescheduled",
          "interaction.referred",
          "agent.changed",
          "context.compacted",
          "mcp.failed",
          "network.denied",
          "budget.warning",
          "job.started",
          "job.completed",
          "channel.opened",
          "workspace.edited",
          "workspace.rebased",
          "workspace.published");

  /** The kinds that never go on from an earlier turn. */
  private static final Set<String> NEVER_LATE = Set.of(TurnItem.PROMPT, TurnItem.REMARK);

  private final Map<String, ItemDraft> drafts = new LinkedHashMap<>();
  private final @Nullable PromptId turn;
  private final int toolChars;
  private final Consumer<ConversationChange> changes;

  Items(
      @Nullable PromptId turn,
      List<TurnItem> known,
      int toolChars,
      Consumer<ConversationChange> changes) {
    this.turn = turn;
    this.toolChars = toolChars;
    this.changes = changes;
    known.forEach(
        item -> drafts.put(keyOf(item.kind(), item.id(), item.seq()), new ItemDraft(item)));
  }

  void apply(Entry entry) {
    Payload data = entry.event().data();
    if (data instanceof MessageDelta delta) {
      stream(TurnItem.MESSAGE, delta.message(), delta.text(), entry);
    } else if (data instanceof ReasoningDelta delta) {
      stream(TurnItem.REASONING, delta.message(), delta.text(), entry);
    } else if (data instanceof MessageCompleted whole) {
      finish(TurnItem.MESSAGE, whole.message(), whole.text(), entry);
    } else if (data instanceof ReasoningCompleted whole) {
      finish(TurnItem.REASONING, whole.message(), whole.text(), entry);
    } else if (data instanceof ToolStarted tool) {
      tell(find(TurnItem.TOOL, tool.call(), entry).with("tool", tool).status(TurnItem.RUNNING));
    } else if (data instanceof ToolOutput output) {
      find(TurnItem.TOOL, output.call(), entry).append(output.text(), toolChars);
      changes.accept(new TextAdded(TurnItem.TOOL, output.call(), output.text()));
    } else if (data instanceof ToolCompleted tool) {
      tell(find(TurnItem.TOOL, tool.call(), entry).status(tool.status()));
    } else if (data instanceof CheckStarted check) {
      tell(checkOf(entry).with("check", check).status(TurnItem.RUNNING));
    } else if (data instanceof CheckOutput output) {
      checkOf(entry).append(output.text(), toolChars);
      changes.accept(
          new TextAdded(TurnItem.CHECK, String.valueOf(entry.event().turn()), output.text()));
    } else if (data instanceof TurnCompleted end && end.check() != null) {
      tell(
          checkOf(entry)
              .with("verdict", end.check())
              .status(end.check().passed() ? TurnItem.PASSED : TurnItem.FAILED));
    } else if (data instanceof InteractionRequested asked) {
      tell(
          find(TurnItem.INTERACTION, asked.id(), entry)
              .with("request", asked)
              .status(TurnItem.OPEN));
    } else if (data instanceof InteractionResolved answer) {
      tell(
          find(TurnItem.INTERACTION, answer.id(), entry)
              .with("answer", answer)
              .status(TurnItem.RESOLVED));
    } else if (data instanceof PlanUpdated plan) {
      tell(find(TurnItem.PLAN, null, entry).with("plan", plan));
    } else if (data instanceof FileChanged file) {
      tell(find(TurnItem.FILE, null, entry).with("file", file));
    } else if (data instanceof Media media) {
      tell(find(TurnItem.MEDIA, null, entry).with("media", media.content()));
    } else if (data instanceof Output output) {
      tell(find(TurnItem.OUTPUT, null, entry).with("stream", output.stream()).text(output.text()));
    } else if (data instanceof Notice notice) {
      tell(find(TurnItem.NOTICE, null, entry).with("level", notice.level()).text(notice.text()));
    } else if (data instanceof PromptDelivered delivered) {
      settle(delivered.id(), TurnItem.TAKEN, entry);
    } else if (data instanceof PromptDropped dropped) {
      dropped.ids().forEach(id -> settle(id, TurnItem.DROPPED, entry));
    } else if (isRemark(entry.event())) {
      tell(
          find(TurnItem.REMARK, null, entry)
              .with("type", data.type())
              .with("data", Json.tree(data)));
    }
  }

  /** Input that starts no turn. */
  void send(PromptId id, TurnPrompt prompt, Entry entry) {
    tell(
        find(TurnItem.PROMPT, id.value(), entry)
            .with("prompt", prompt)
            .text(prompt.text())
            .status(TurnItem.SENT));
  }

  boolean wasSent(PromptId id) {
    ItemDraft prompt = drafts.get(keyOf(TurnItem.PROMPT, id.value(), 0));
    return prompt != null && TurnItem.SENT.equals(prompt.status());
  }

  void settle(PromptId id, String status, Entry entry) {
    tell(find(TurnItem.PROMPT, id.value(), entry).status(status));
  }

  /** Ends what the turn has left open, and gives the prompts that it has missed. */
  List<TurnItem> close() {
    List<TurnItem> missed = new ArrayList<>();
    for (ItemDraft draft : drafts.values()) {
      switch (requireNonNullElse(draft.status(), "")) {
        case TurnItem.STREAMING -> tell(draft.status(TurnItem.CUT));
        case TurnItem.RUNNING -> tell(draft.status(TurnItem.UNFINISHED));
        case TurnItem.SENT -> missed.add(tell(draft.status(TurnItem.MISSED)));
        default -> {}
      }
    }
    return missed;
  }

  void markEnd(Entry entry) {
    find(TurnItem.END, null, entry);
  }

  List<TurnItem> build() {
    return drafts.values().stream().map(ItemDraft::build).toList();
  }

  void forgetSettled() {
    drafts.values().removeIf(draft -> !ItemDraft.isOpen(draft.status()));
  }

  void forgetPieces() {
    drafts.values().forEach(ItemDraft::forgetPieces);
  }

  private static boolean isRemark(Event event) {
    Payload data = event.data();
    return REMARKS.contains(event.type())
        || (data instanceof PromptSubmitted prompt && prompt.cause() != null)
        || (data instanceof SessionAssigned && event.epoch() > 1)
        || (data instanceof ChannelClosed closed && closed.failed())
        || (data instanceof SessionReleased released && released.reason().equals("worker_lost"))
        || (data instanceof ControlRequested control
            && control.action() == ControlRequested.Action.RESTART);
  }

  private void stream(String kind, String id, String piece, Entry entry) {
    find(kind, id, entry).status(TurnItem.STREAMING).append(piece, MESSAGE_CHARS);
    changes.accept(new TextAdded(kind, id, piece));
  }

  private void finish(String kind, String id, String whole, Entry entry) {
    ItemDraft draft = find(kind, id, entry);
    String rest = draft.restOf(whole);
    if (!rest.isEmpty()) {
      changes.accept(new TextAdded(kind, id, rest));
    }
    tell(draft.text(whole).status(TurnItem.DONE));
  }

  /** A turn has at most one check. */
  private ItemDraft checkOf(Entry entry) {
    return find(TurnItem.CHECK, String.valueOf(entry.event().turn()), entry);
  }

  /** Begins the item if it is new. */
  private ItemDraft find(String kind, @Nullable String id, Entry entry) {
    Event event = entry.event();
    boolean isLate = turn != null && !turn.equals(event.turn()) && !NEVER_LATE.contains(kind);
    return drafts
        .computeIfAbsent(
            keyOf(kind, id, entry.seq()),
            key -> ItemDraft.of(kind, id, entry, isLate ? event.turn() : null))
        .linking(event);
  }

  private TurnItem tell(ItemDraft draft) {
    TurnItem item = draft.build();
    changes.accept(new ItemChanged(item));
    return item;
  }

  /** A turn has one plan, which stays where it first appeared. */
  private static String keyOf(String kind, @Nullable String id, long seq) {
    return kind.equals(TurnItem.PLAN) ? kind : kind + "/" + (id == null ? seq : id);
  }
}
