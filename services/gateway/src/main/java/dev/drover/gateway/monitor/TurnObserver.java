package dev.drover.gateway.monitor;

import static java.util.Objects.requireNonNull;

import dev.drover.gateway.fleet.FleetDirectory;
import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.store.Change;
import dev.drover.gateway.store.PublishedEvent;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.event.Entry;
import dev.drover.model.event.Event;
import dev.drover.model.event.EventCodec;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.CheckStarted;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.SessionAssigned;
import dev.drover.model.event.Payload.SessionCreated;
import dev.drover.model.event.Payload.SessionReleased;
import dev.drover.model.event.Payload.SessionResumed;
import dev.drover.model.event.Payload.ToolCompleted;
import dev.drover.model.event.Payload.ToolStarted;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnStarted;
import dev.drover.model.session.Session;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.spi.LoggingEventBuilder;

/**
 * Follows turns through the log. Every gateway does, and the session's owner at a turn's end
 * reports it, so that a cluster counts each once.
 */
final class TurnObserver implements SessionLog.Listener {
  /** A logger of its own, so that operators can set its level apart from the class's. */
  private static final Logger LOG = LoggerFactory.getLogger("dev.drover.sessions");

  private static final Set<String> MILESTONES =
      Set.of(
          "session.created",
          "session.assigned",
          "session.released",
          "session.resumed",
          "session.stopped",
          "prompt.submitted",
          "turn.started",
          "check.started",
          "turn.completed");
  private static final Set<String> FIRST_TOKEN_TYPES =
      Set.of(
          "message.delta",
          "message.completed",
          "reasoning.delta",
          "reasoning.completed",
          "tool.started");
  private static final Set<String> TOOLS = Set.of("tool.started", "tool.completed");

  private final Predicate<SessionId> isOwned;
  private final FleetDirectory directory;
  private final Metrics metrics;
  private final @Nullable TurnSpans spans;

  /** Only prompts that are queued or running. */
  private final Map<SessionId, Map<PromptId, ObservedTurn>> open = new HashMap<>();

  private final Map<SessionId, ObservedTurn> running = new HashMap<>();

  TurnObserver(
      Predicate<SessionId> isOwned,
      FleetDirectory directory,
      Metrics metrics,
      @Nullable TurnSpans spans) {
    this.directory = directory;
    this.isOwned = isOwned;
    this.metrics = metrics;
    this.spans = spans;
  }

  @Override
  public void onChange(Change change) {
    Session session = change.after();
    for (PublishedEvent event : change.events()) {
      if (matters(event.type(), running.get(session.id()))) {
        follow(session, EventCodec.readPublished(event.tree()));
      }
    }
    if (session.turn() == null && session.queue().isEmpty()) {
      forget(session.id());
    }
  }

  @Override
  public void onFault(SessionId session) {
    forget(session);
  }

  private void forget(SessionId session) {
    open.remove(session);
    running.remove(session);
  }

  /** Most events are not parsed. */
  private boolean matters(String type, @Nullable ObservedTurn turn) {
    return MILESTONES.contains(type)
        || (turn != null
            && ((turn.firstToken == null && FIRST_TOKEN_TYPES.contains(type))
                || (spans != null && TOOLS.contains(type))));
  }

  private void follow(Session session, Entry entry) {
    Event event = entry.event();
    Payload data = event.data();
    ObservedTurn turn = running.get(session.id());
    if (turn != null && turn.firstToken == null && FIRST_TOKEN_TYPES.contains(event.type())) {
      turn.firstToken = event.time();
    }
    if (data instanceof SessionCreated created) {
      queue(session, created.prompt(), event.time());
    } else if (data instanceof SessionResumed resumed) {
      queue(session, resumed.note(), event.time());
    } else if (data instanceof PromptSubmitted prompt) {
      queue(session, prompt, event.time());
    } else if (data instanceof TurnStarted) {
      start(session, event);
    } else if (data instanceof TurnCompleted completed) {
      complete(session, entry, completed);
    } else if (data instanceof CheckStarted check && turn != null) {
      turn.checkStarted = event.time();
      turn.attempt = check.attempt();
    } else if (data instanceof ToolStarted call && turn != null) {
      turn.begin(call, event.time());
    } else if (data instanceof ToolCompleted call && turn != null) {
      turn.end(call, event.time());
    }
    if (MILESTONES.contains(event.type()) && isOwned.test(session.id())) {
      logMilestone(session, entry);
    }
  }

  private void queue(Session session, @Nullable PromptSubmitted prompt, Instant time) {
    if (prompt != null && session.settings().turns()) {
      turnsOf(session).put(prompt.id(), new ObservedTurn(prompt.id(), time, prompt.traceparent()));
    }
  }

  /** A turn that was queued before this gateway started is taken to have not waited. */
  private void start(Session session, Event event) {
    ObservedTurn turn =
        turnsOf(session)
            .computeIfAbsent(
                requireNonNull(event.turn()), id -> new ObservedTurn(id, event.time(), null));
    turn.started = event.time();
    turn.worker = session.lastWorker();
    if (spans != null) {
      turn.provider = providerOf(session);
      turn.requestedModel = session.turn() == null ? null : session.turn().model();
    }
    running.put(session.id(), turn);
  }

  /** Asked at a turn's start, as its worker may be gone by its end. */
  private @Nullable String providerOf(Session session) {
    return directory
        .present()
        .filter(member -> member.id().equals(session.lastWorker()))
        .flatMap(member -> member.report().offer(session.workingAgent()).stream())
        .findFirst()
        .map(offer -> offer.cli().providerName())
        .orElse(null);
  }

  private void complete(Session session, Entry entry, TurnCompleted completed) {
    ObservedTurn turn = turnsOf(session).remove(entry.event().turn());
    running.remove(session.id(), turn);
    if (isOwned.test(session.id())) {
      metrics.count(session.workingAgent(), turn, completed, entry.event().time());
      if (turn != null && spans != null) {
        spans.emit(session, turn, entry, completed);
      }
    }
  }

  private Map<PromptId, ObservedTurn> turnsOf(Session session) {
    return open.computeIfAbsent(session.id(), id -> new HashMap<>());
  }

  /** The line holds nothing that a user or an agent wrote. */
  private void logMilestone(Session session, Entry entry) {
    Payload data = entry.data();
    boolean failover =
        data instanceof SessionReleased released && released.reason().equals("worker_lost");
    LoggingEventBuilder line =
        (failover ? LOG.atWarn() : LOG.atInfo())
            .addKeyValue("session", session.id().value())
            .addKeyValue("seq", entry.seq())
            .addKeyValue("agent", session.workingAgent());
    if (entry.event().turn() != null) {
      line = line.addKeyValue("turn", entry.event().turn().value());
    }
    if (data instanceof TurnCompleted completed) {
      line = line.addKeyValue("status", Metrics.labelOf(completed.status()));
    }
    if (data instanceof SessionAssigned assigned) {
      line = line.addKeyValue("worker", assigned.worker());
    }
    if (failover) {
      metrics.countFailover();
    }
    line.log(failover ? "The session has lost its worker" : entry.event().type());
  }
}
