package dev.drover.launcher.acp;

import dev.drover.client.PromptTracker;
import dev.drover.launcher.chat.Transcript;
import dev.drover.model.DroverException;
import dev.drover.model.PromptId;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload.PromptDelivered;
import dev.drover.model.event.Payload.PromptDropped;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnStarted;
import dev.drover.model.event.TurnStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The editor's own prompts. Each is an open call, which its result answers. */
final class OpenPrompts {
  /** The codes of a failed turn that ACP has a stop reason for. */
  private static final Set<String> STOP_REASONS =
      Set.of("refusal", "max_tokens", "max_turn_requests");

  private record Stop(String stopReason) {}

  /** A call, and the prompt that has its work. */
  private static final class Open {
    final RpcCall call;
    final PromptId typed;
    final PromptTracker tracker;
    boolean cancelled;

    Open(RpcCall call, PromptId typed) {
      this.call = call;
      this.typed = typed;
      this.tracker = new PromptTracker(typed);
    }
  }

  private final List<Open> waiting = new ArrayList<>();
  private @Nullable PromptId started;

  void add(PromptId prompt, RpcCall call) {
    waiting.add(new Open(call, prompt));
  }

  boolean isQueued(PromptId prompt) {
    return find(prompt).isPresent() && !prompt.equals(started);
  }

  boolean isEmpty() {
    return waiting.isEmpty();
  }

  /**
   * However they end, ACP wants them answered as cancelled. Returns the newest first, so that
   * ending one does not start the next.
   */
  List<PromptId> cancel() {
    List<PromptId> all = new ArrayList<>();
    for (Open open : waiting) {
      open.cancelled = true;
      all.add(0, open.tracker.current());
    }
    return all;
  }

  /** Whether the editor shows this by itself: a prompt typed there, or an end that it is told. */
  boolean isKnown(Event event) {
    if (event.data() instanceof PromptSubmitted prompt) {
      return isTyped(prompt.id());
    }
    if (event.data() instanceof TurnStarted) {
      return isTyped(event.turn());
    }
    return event.data() instanceof TurnCompleted end
        && !end.continues()
        && find(event.turn())
            .filter(open -> end.status() != TurnStatus.INTERRUPTED || open.cancelled)
            .isPresent();
  }

  /** A line agent has no turns, so its prompt is answered once it is delivered. */
  void accept(Event event) {
    if (event.data() instanceof TurnStarted) {
      started = event.turn();
    } else if (event.data() instanceof PromptDelivered delivered) {
      find(delivered.id()).ifPresent(open -> end(open, TurnCompleted.succeeded("")));
    } else if (event.data() instanceof PromptDropped dropped) {
      TurnCompleted lost = TurnCompleted.failed("dropped", "The input may not have arrived.");
      dropped.ids().forEach(prompt -> find(prompt).ifPresent(open -> end(open, lost)));
    }
    for (Open open : List.copyOf(waiting)) {
      open.tracker.accept(event).ifPresent(result -> end(open, result));
    }
  }

  /** No more events will come. */
  void abandon(DroverException why) {
    TurnCompleted end = TurnCompleted.failed(why.code(), String.valueOf(why.getMessage()));
    List.copyOf(waiting).forEach(open -> end(open, end));
  }

  private boolean isTyped(@Nullable PromptId prompt) {
    return waiting.stream().anyMatch(open -> open.typed.equals(prompt));
  }

  private Optional<Open> find(@Nullable PromptId prompt) {
    return waiting.stream().filter(open -> open.tracker.current().equals(prompt)).findFirst();
  }

  private void end(Open open, TurnCompleted end) {
    waiting.remove(open);
    RpcCall call = open.call;
    String code = end.error() == null ? "failed" : end.error().code();
    if (open.cancelled || end.status() == TurnStatus.INTERRUPTED) {
      call.answer(new Stop("cancelled"));
    } else if (end.status() == TurnStatus.SUCCEEDED) {
      call.answer(new Stop("end_turn"));
    } else if (STOP_REASONS.contains(code)) {
      call.answer(new Stop(code));
    } else {
      call.fail(new DroverException(code, Transcript.whyNot(end)));
    }
  }
}
