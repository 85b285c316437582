package dev.drover.gateway.control;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.PromptId;
import dev.drover.model.conversation.Conversation;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.ControlRequested;
import dev.drover.model.event.Payload.SessionStopped;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnStarted;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Holds one simulated session's accepted events against the promises about checks and schemas,
 * without the fold.
 */
final class AttemptCheck {
  private final Consumer<String> note;

  /** The follow-ups that a turn has promised, and that have neither started nor ended. */
  private final Set<PromptId> promised = new HashSet<>();

  /** People's prompts that have not started, and that nobody has interrupted. */
  private final Set<PromptId> waiting = new HashSet<>();

  /** The latest prompt of a person to start, and its follow-ups. */
  private final List<PromptId> work = new ArrayList<>();

  private int rejections;
  private boolean interrupted;

  AttemptCheck(Consumer<String> note) {
    this.note = note;
  }

  void accept(Event event) {
    Payload data = event.data();
    Conversation.promptIn(data)
        .filter(prompt -> prompt.cause() == null)
        .ifPresent(prompt -> waiting.add(prompt.id()));
    if (data instanceof ControlRequested control
        && control.action() == ControlRequested.Action.INTERRUPT) {
      waiting.remove(event.turn());
      interrupted |= work.contains(event.turn());
    } else if (data instanceof TurnStarted) {
      started(event.turn());
    } else if (data instanceof TurnCompleted end) {
      completed(event.turn(), end);
    } else if (data instanceof SessionStopped) {
      promised.clear();
    }
  }

  void end() {
    assertThat(promised).as("attempts that a client would wait for in vain").isEmpty();
  }

  private void started(PromptId turn) {
    if (waiting.remove(turn)) {
      work.clear();
      rejections = 0;
      interrupted = false;
    } else if (promised.remove(turn)) {
      assertThat(waiting).as("people's prompts that an attempt has passed").isEmpty();
      assertThat(interrupted).as("an attempt after an interrupt").isFalse();
      note.accept("attempt started");
    }
    work.add(turn);
  }

  private void completed(PromptId turn, TurnCompleted end) {
    waiting.remove(turn);
    if (promised.remove(turn)) {
      note.accept("attempt cancelled");
    }
    if (end.error() != null && end.error().rejectsTheWork()) {
      // Three attempts, or a first answer and two repairs.
      assertThat(end.continues())
          .as("whether rejection %d continues", ++rejections)
          .isEqualTo(rejections < 3);
      if (end.continues()) {
        promised.add(turn.followUp());
      } else {
        note.accept("attempts used up");
      }
    }
  }
}
