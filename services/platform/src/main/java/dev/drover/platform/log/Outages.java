package dev.drover.platform.log;

import dev.drover.model.PromptId;
import dev.drover.model.api.Outage;
import dev.drover.model.conversation.Conversation;
import dev.drover.model.event.Event;
import dev.drover.model.event.EventTypes;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.AgentStarted;
import dev.drover.model.event.Payload.JobCompleted;
import dev.drover.model.event.Payload.SessionAssigned;
import dev.drover.model.event.Payload.SessionReleased;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnStarted;
import dev.drover.model.event.TurnStatus;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the losses of a session's workers from its accepted events, given in order. Pure. */
public final class Outages {
  private static final String CONTROLLER = "controller";

  private final List<Outage> over = new ArrayList<>();

  /** Nothing has run since these. There are several if the next worker was lost as well. */
  private final List<Outage> lasting = new ArrayList<>();

  /** When users sent the prompts that have come since the first of those. */
  private final Map<PromptId, Instant> prompted = new HashMap<>();

  private @Nullable String worker;
  private @Nullable Instant lastSign;
  private @Nullable PromptId lostTurn;

  /** Whether only a worker writes events of this type. A controller ends a lost worker's jobs. */
  public static boolean isSignOfLife(String type) {
    Class<?> data = EventTypes.all().get(type);
    return data != null && Payload.Fact.class.isAssignableFrom(data) && data != JobCompleted.class;
  }

  public static boolean isLoss(Payload data) {
    return data instanceof SessionReleased released && released.reason().equals("worker_lost");
  }

  public void accept(Event event) {
    Payload data = event.data();
    if (data instanceof SessionAssigned assigned) {
      worker = assigned.worker();
      lastSign = null;
      lostTurn = null;
    } else if (data instanceof SessionReleased released && isLoss(released)) {
      begin(event, released.lastHeard());
    } else if (data instanceof TurnStarted || data instanceof AgentStarted) {
      end(event);
    } else if (data instanceof TurnCompleted completed) {
      if (completed.status() == TurnStatus.LOST) {
        // The prompts that steered a turn are lost before the turn itself.
        lostTurn = event.turn();
      } else if (completed.status() == TurnStatus.SUCCEEDED) {
        lastSign = event.time();
      }
    } else if (!lasting.isEmpty()) {
      Conversation.promptIn(data)
          .filter(prompt -> !prompt.by().equals(CONTROLLER))
          .ifPresent(prompt -> prompted.put(prompt.id(), event.time()));
    }
    if (isSignOfLife(event.type())) {
      lastSign = event.time();
    }
  }

  /** Oldest first. The loss of a worker whose epoch began before these events is left out. */
  public List<Outage> all() {
    return Stream.concat(over.stream(), lasting.stream()).toList();
  }

  private void begin(Event release, @Nullable Instant heartbeat) {
    if (worker == null) {
      return;
    }
    Instant lastHeard =
        Stream.of(heartbeat, lastSign)
            .filter(Objects::nonNull)
            .max(Comparator.naturalOrder())
            .map(time -> Collections.min(List.of(time, release.time())))
            .orElse(null);
    lasting.add(
        new Outage(
            worker,
            release.epoch(),
            lastHeard,
            heartbeat != null,
            release.time(),
            lostTurn,
            null,
            null,
            null));
  }

  private void end(Event start) {
    Instant sent = prompted.get(start.turn());
    for (Outage outage : lasting) {
      over.add(
          new Outage(
              outage.worker(),
              outage.epoch(),
              outage.lastHeard(),
              outage.heartbeatKnown(),
              outage.noticed(),
              outage.lostTurn(),
              sent != null && sent.isAfter(outage.noticed()) ? sent : null,
              start.time(),
              worker));
    }
    lasting.clear();
    prompted.clear();
  }
}
