package dev.drover.launcher.acp;

import static java.util.Objects.requireNonNull;

import dev.drover.agent.protocol.Calls;
import dev.drover.launcher.acp.ToolCard.Location;
import dev.drover.launcher.acp.ToolCard.Part;
import dev.drover.launcher.acp.ToolCard.Status;
import dev.drover.model.Ids;
import dev.drover.model.Text;
import dev.drover.model.conversation.TurnItem;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Payload.FileChanged;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.ToolStarted;
import dev.drover.model.event.Remarks;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps the editor's card of each running tool up to date. */
final class ToolCards {
  /** ACP has no way to append to a card, so each update repeats the end of the output. */
  private static final int OUTPUT_CHARS = 16_000;

  private static final int MAX_DIFFS = 200;
  private static final int MAX_OPEN = 1000;
  private static final Set<String> KINDS = Set.of("execute", "read", "edit", "search", "fetch");

  private final Consumer<SessionUpdate> out;
  private final PathMapper paths;
  private final Map<String, Open> open = new LinkedHashMap<>();

  /** A call that has not ended. */
  private static final class Open {
    final ToolCard card;
    final List<Part> diffs = new ArrayList<>();
    String output = "";
    @Nullable String interaction;

    Open(ToolCard card) {
      this.card = card;
    }

    List<Part> content() {
      return Stream.concat(
              diffs.stream(),
              output.isEmpty() ? Stream.empty() : Stream.of(ToolCard.Shown.verbatim(output)))
          .toList();
    }
  }

  ToolCards(Consumer<SessionUpdate> out, PathMapper paths) {
    this.out = out;
    this.paths = paths;
  }

  static String kindOf(String kind) {
    return KINDS.contains(kind) ? kind : "other";
  }

  /** Takes a tool's call, an interaction or a file. */
  void accept(TurnItem item) {
    if (item.kind().equals(TurnItem.CHECK)) {
      check(item);
    } else if (item.file() != null) {
      change(item.file());
    } else if (item.answer() != null) {
      resolve(item.answer());
    } else if (item.request() != null) {
      ask(item.request());
    } else if (TurnItem.RUNNING.equals(item.status())) {
      start(requireNonNull(item.tool()));
    } else {
      end(requireNonNull(item.id()), "succeeded".equals(item.status()));
    }
  }

  void print(String call, String text) {
    find(call).ifPresent(card -> print(card, text));
  }

  /** A check is shown as the command that it is. */
  private void check(TurnItem item) {
    String id = requireNonNull(item.id());
    if (!TurnItem.RUNNING.equals(item.status())) {
      end(id, TurnItem.PASSED.equals(item.status()));
    } else if (item.check() != null) {
      start(new ToolStarted(id, "Check", "execute", Remarks.nameOf(item.check()), null, null));
    }
  }

  private void start(ToolStarted tool) {
    ToolCard card =
        new ToolCard(
            tool.call(),
            titleOf(tool),
            kindOf(tool.kind()),
            Status.IN_PROGRESS,
            tool.input(),
            Calls.of(tool.name(), tool.kind(), tool.input()).paths().stream()
                .map(path -> new Location(paths.forEditor(path)))
                .toList(),
            List.of());
    if (open.size() >= MAX_OPEN) {
      open.remove(open.keySet().iterator().next());
    }
    open.put(tool.call(), new Open(card));
    out.accept(new SessionUpdate.ToolBegun(card));
  }

  /** A request to the editor is about a card, so one with no call gets a card of its own. */
  private void ask(InteractionRequested asked) {
    if (asked.call() == null) {
      start(new ToolStarted(asked.id(), asked.title(), "other", null, asked.input(), null));
    } else {
      find(asked.call()).ifPresent(call -> call.interaction = asked.id());
    }
  }

  private void resolve(InteractionResolved answer) {
    boolean allowed = answer.decision() == Decision.ALLOW;
    List<Open> waiting =
        open.values().stream().filter(call -> answer.id().equals(call.interaction)).toList();
    if (waiting.isEmpty()) {
      end(answer.id(), allowed);
    } else if (allowed) {
      waiting.forEach(call -> mark(call, Status.IN_PROGRESS));
    }
  }

  private void end(String id, boolean succeeded) {
    Open call = open.remove(id);
    if (call != null) {
      mark(call, succeeded ? Status.COMPLETED : Status.FAILED);
    }
  }

  private static String titleOf(ToolStarted tool) {
    if (tool.title() == null) {
      return tool.name();
    }
    return tool.kind().equals("execute") ? tool.title() : tool.name() + " " + tool.title();
  }

  private void print(Open call, String text) {
    String all = call.output + text;
    call.output = all.length() > OUTPUT_CHARS ? "…" + Text.tail(all, OUTPUT_CHARS) : all;
    showContent(call);
  }

  /** The event names no call. It goes to the one that names its file, or gets a card of its own. */
  private void change(FileChanged file) {
    Location place = new Location(paths.forEditor(file.path()));
    List<Part> diffs = DiffSides.of(place.path(), file).limit(MAX_DIFFS).toList();
    Optional<Open> editing =
        open.values().stream()
            .filter(call -> call.card.locations().contains(place) && call.diffs.size() < MAX_DIFFS)
            .filter(call -> "edit".equals(call.card.kind()))
            .findFirst();
    if (editing.isEmpty()) {
      String title = file.path() + " was " + file.change();
      out.accept(
          new SessionUpdate.ToolBegun(
              new ToolCard(
                  Ids.random(), title, "edit", Status.COMPLETED, null, List.of(place), diffs)));
    } else if (editing.get().diffs.addAll(diffs)) {
      showContent(editing.get());
    }
  }

  private void showContent(Open call) {
    out.accept(
        new SessionUpdate.ToolChanged(
            ToolCard.change(call.card.toolCallId(), null, call.content())));
  }

  private void mark(Open call, Status status) {
    out.accept(
        new SessionUpdate.ToolChanged(ToolCard.change(call.card.toolCallId(), status, List.of())));
  }

  private Optional<Open> find(String call) {
    return Optional.ofNullable(open.get(call));
  }
}
