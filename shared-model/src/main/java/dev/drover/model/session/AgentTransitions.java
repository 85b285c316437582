package dev.drover.model.session;

import static java.util.Objects.requireNonNullElse;

import dev.drover.model.Text;
import dev.drover.model.event.AgentChoice;
import dev.drover.model.event.BackgroundJob;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.AgentChanged;
import dev.drover.model.event.Payload.ContextUpdated;
import dev.drover.model.event.Payload.JobCompleted;
import dev.drover.model.event.Payload.JobStarted;
import dev.drover.model.event.Payload.LimitsUpdated;
import dev.drover.model.event.Payload.SessionAssigned;
import dev.drover.model.event.Settings;
import java.util.Objects;
import java.util.stream.Stream;

/** What events do to the agents of a session: who runs, what each remembers, and what it is at. */
final class AgentTransitions {
  private static final int MAX_JOBS = 100;
  private static final int TITLE_CHARS = 200;

  private final Draft session;

  AgentTransitions(Draft session) {
    this.session = session;
  }

  void apply(Event event) {
    Payload data = event.data();
    if (data instanceof ContextUpdated updated) {
      session.gauges = session.gauges.with(updated.context());
    } else if (data instanceof LimitsUpdated updated) {
      session.gauges = session.gauges.with(updated.limits(), event.time());
    } else if (data instanceof AgentChanged changed) {
      String agent = session.build().workingAgent();
      session.roster =
          session.roster.withChanges(agent, session.roster.changesOf(agent).then(changed));
      if (skipsQuestions(changed)) {
        letOffAsking();
      }
    } else if (data instanceof JobStarted job) {
      BackgroundJob started =
          new BackgroundJob(
              job.id(), Text.oneLine(job.title(), TITLE_CHARS), event.time(), event.turn());
      session.jobs = Stream.concat(jobsBut(job.id()), Stream.of(started)).limit(MAX_JOBS).toList();
    } else if (data instanceof JobCompleted job) {
      session.jobs = jobsBut(job.id()).toList();
    }
  }

  /** Gives a new epoch to its agent, and returns the order that opens it. */
  Order.Open takeOver(SessionAssigned assigned) {
    String before = session.build().workingAgent();
    String next = requireNonNullElse(assigned.agent(), session.settings.agent());
    if (!next.equals(before)) {
      // An assignment that names no agent follows the second fold, which keeps one conversation.
      boolean remembers = assigned.agent() != null;
      Roster.Memory returning = remembers ? session.roster.memoryOf(next).orElse(null) : null;
      session.roster =
          session
              .roster
              .withResting(before, remembers ? memoryOf(before) : null)
              .withResting(next, null)
              .toldUpTo(returning == null ? 0 : returning.toldUpTo());
      session.conversation = returning == null ? null : returning.conversation();
      session.continuity = session.continuity.withBriefing(true);
      session.gauges = Gauges.NONE;
    }
    AgentChoice choice = new AgentChoice(next, assigned.model());
    session.roster = session.roster.withGuest(session.settings.isOwn(choice) ? null : choice);
    session.continuity = session.continuity.withFormerAgent(null);
    AgentChanged own = session.roster.changesOf(next);
    AgentChanged kept = assigned.model() == null ? own : new AgentChanged(null, own.mode());
    session.roster = session.roster.withActsUnasked(false);
    if (skipsQuestions(kept)) {
      letOffAsking();
    }
    return new Order.Open(
        session.settings.runOn(choice),
        session.conversation,
        session.span.firstSeq(),
        session.continuity.checkpoint(),
        session.continuity.edits(),
        session.roster.resting(),
        kept.equals(AgentChanged.NOTHING) ? null : kept,
        session.grants,
        session.secretAnswers,
        session.build().by());
  }

  /**
   * A person's choice of a model or a mode replaces the agent's own, and so does an {@code
   * approvals} that must be enforced.
   */
  void overrule(Settings before, Settings after) {
    for (Roster.OwnChoice choice : session.roster.choices()) {
      String agent = choice.agent();
      AgentChanged own = choice.changed();
      boolean isSet = agent.equals(after.agent());
      boolean newAgent = !after.agent().equals(before.agent());
      boolean newModel = isSet && (newAgent || !Objects.equals(before.model(), after.model()));
      boolean newMode = isSet && (newAgent || !Objects.equals(before.mode(), after.mode()));
      boolean unsafe = after.isEnforced() && skipsQuestions(own);

      session.roster =
          session.roster.withChanges(
              agent,
              new AgentChanged(
                  newModel ? null : own.model(), newMode || unsafe ? null : own.mode()));
    }
  }

  /** What is let off under a policy was a person's answer to that policy, and stands. */
  void letOffAsking() {
    if (!session.settings.isEnforced()) {
      session.roster = session.roster.withActsUnasked(true);
    }
  }

  private static boolean skipsQuestions(AgentChanged own) {
    return own.mode() != null && !Settings.asksIn(own.mode());
  }

  private Roster.Memory memoryOf(String leaving) {
    long toldUpTo =
        session.continuity.briefingDue() ? session.roster.toldUpTo() : session.span.lastSeq();
    return new Roster.Memory(
        leaving, session.conversation, session.conversation == null ? 0 : toldUpTo);
  }

  private Stream<BackgroundJob> jobsBut(String id) {
    return session.jobs.stream().filter(job -> !job.id().equals(id));
  }
}
