package dev.drover.launcher.chat;

import static java.util.Objects.requireNonNull;

import dev.drover.client.Received;
import dev.drover.model.PromptId;
import dev.drover.model.api.SessionView;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.InteractionReferred;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.PromptDelivered;
import dev.drover.model.event.Payload.PromptDropped;
import dev.drover.model.event.Payload.PromptRescheduled;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.SessionParked;
import dev.drover.model.event.Payload.SessionResumed;
import dev.drover.model.event.Payload.SessionStopped;
import dev.drover.model.event.Payload.SessionUpdated;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnStarted;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The prompts and interactions that are open in a session, kept up to date from its events. */
public final class OpenWork {
  private final Set<PromptId> prompts = new LinkedHashSet<>();
  private final Map<String, InteractionRequested> interactions = new LinkedHashMap<>();

  /** Those that were sent to join the latest turn. */
  private final Set<PromptId> steering = new LinkedHashSet<>();

  private final long knownUpTo;
  private String approvals;
  private @Nullable PromptId running;

  /** A follow-up that has been announced, and is not in the queue yet. */
  private @Nullable PromptId due;

  /** The latest follow-up, which goes before the rest of the queue. */
  private @Nullable PromptId followUp;

  public OpenWork(SessionView session) {
    session.currentTurn().ifPresent(prompts::add);
    session.queue().forEach(queued -> prompts.add(queued.id()));
    session.interactions().forEach(open -> interactions.put(open.id(), open));
    running = session.turn();
    knownUpTo = session.lastSeq();
    approvals = session.approvals();
  }

  /** Ignores events that the session had already seen. */
  public void accept(Received received) {
    Payload data = received.data();
    if (received.seq() <= knownUpTo) {
      return;
    }
    if (data instanceof PromptSubmitted prompt) {
      prompts.add(prompt.id());
      if (prompt.steer() && isRunning()) {
        steering.add(prompt.id());
      }
      if (prompt.id().equals(due)) {
        due = null;
      }
    } else if (data instanceof SessionResumed resumed && resumed.note() != null) {
      prompts.add(resumed.note().id());
      due = null;
    } else if (data instanceof TurnStarted) {
      running = received.event().turn();
      steering.clear();
    } else if (data instanceof SessionUpdated updated) {
      approvals = updated.settings().approvals();
    } else if (data instanceof InteractionReferred referred) {
      interactions.computeIfPresent(referred.id(), (id, open) -> open.withReferral(referred.by()));
    } else if (data instanceof TurnCompleted) {
      prompts.remove(received.event().turn());
      expectFollowUp(received.event());
    } else if (data instanceof SessionStopped) {
      due = null;
    } else if (data instanceof PromptDelivered delivered) {
      prompts.remove(delivered.id());
    } else if (data instanceof PromptDropped dropped) {
      dropped.ids().forEach(prompts::remove);
    } else if (data instanceof InteractionRequested asked) {
      interactions.put(asked.id(), asked);
    } else if (data instanceof InteractionResolved answer) {
      interactions.remove(answer.id());
    }
  }

  /** If the event ends a turn whose work goes on, its follow-up counts as open. */
  public void expectFollowUp(Event event) {
    if (event.data() instanceof TurnCompleted end && end.continues()) {
      due = requireNonNull(event.turn()).followUp();
      followUp = due;
    }
  }

  /** The running prompt, or else the next. */
  public Optional<PromptId> prompt() {
    return Optional.ofNullable(running)
        .filter(prompts::contains)
        .or(() -> Optional.ofNullable(due))
        .or(() -> Optional.ofNullable(followUp).filter(prompts::contains))
        .or(() -> prompts.stream().findFirst());
  }

  boolean isRunning() {
    return prompts.contains(running);
  }

  /** The prompts that have not started, oldest first. */
  List<PromptId> waiting() {
    return prompts.stream()
        .filter(id -> !id.equals(running) && !(isRunning() && steering.contains(id)))
        .toList();
  }

  /** Whether the queue may be held after this event, or held no longer. */
  public static boolean mayChangeTheWait(Payload data) {
    return data instanceof SessionParked
        || data instanceof SessionResumed
        || data instanceof PromptRescheduled
        || data instanceof TurnStarted
        || (data instanceof PromptSubmitted prompt && prompt.resumeAt() != null);
  }

  /** Those that nothing but a person will answer, oldest first. */
  public List<InteractionRequested> forAPerson() {
    return interactions.values().stream().filter(open -> open.needsAPerson(approvals)).toList();
  }
}
