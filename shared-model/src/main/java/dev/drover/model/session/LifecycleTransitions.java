package dev.drover.model.session;

import static java.util.Objects.requireNonNull;

import dev.drover.model.Incarnation;
import dev.drover.model.Text;
import dev.drover.model.event.Access;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.ControlRequested;
import dev.drover.model.event.Payload.SessionAssigned;
import dev.drover.model.event.Payload.SessionConfirmed;
import dev.drover.model.event.Payload.SessionDeleted;
import dev.drover.model.event.Payload.SessionParked;
import dev.drover.model.event.Payload.SessionReleased;
import dev.drover.model.event.Payload.SessionResumed;
import dev.drover.model.event.Payload.SessionShared;
import dev.drover.model.event.Payload.SessionStopped;
import dev.drover.model.event.Payload.SessionUpdated;
import dev.drover.model.event.Payload.WorkspaceEdited;
import dev.drover.model.event.Payload.WorkspaceRebased;
import dev.drover.model.event.SessionOptions;
import dev.drover.model.event.Settings;
import dev.drover.model.internal.Records;
import dev.drover.model.session.Session.Phase;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What events do to a session's owner, phase and settings. */
final class LifecycleTransitions {
  private final Draft session;

  LifecycleTransitions(Draft session) {
    this.session = session;
  }

  void apply(Event event) {
    Payload data = event.data();
    if (data instanceof SessionAssigned assigned) {
      assign(assigned);
    } else if (data instanceof SessionConfirmed) {
      session.lease = requireNonNull(session.lease).confirm();
    } else if (data instanceof SessionReleased) {
      release();
    } else if (data instanceof SessionParked parked) {
      park(parked);
    } else if (data instanceof SessionResumed) {
      session.phase = Phase.OPEN;
      session.hold = null;
    } else if (data instanceof SessionUpdated updated) {
      update(updated);
    } else if (data instanceof WorkspaceEdited edited) {
      session.continuity =
          session.continuity.with(
              new Edit(session.span.lastSeq(), edited.path(), edited.content()));
    } else if (data instanceof WorkspaceRebased rebased) {
      session.tell(newsOf(rebased));
    } else if (data instanceof ControlRequested control) {
      obey(control);
    } else if (data instanceof SessionStopped stopped) {
      release();
      session.phase = Phase.STOPPED;
      session.stopReason = stopped.reason();
    } else if (data instanceof SessionShared shared) {
      share(shared.user(), shared.access());
    } else if (data instanceof SessionDeleted) {
      erase();
    }
  }

  private void assign(SessionAssigned assigned) {
    Incarnation worker = new Incarnation(assigned.worker(), assigned.incarnation());
    session.epoch++;
    session.lease = new Lease(worker, 0, List.of(), true);
    session.lastWorker = worker.id();
    session.order(new AgentTransitions(session).takeOver(assigned));
    if (session.settings.turns()) {
      session.order(new Order.Confirm());
    } else {
      session.continuity = session.continuity.working();
      session.queue.stream()
          .filter(prompt -> !prompt.cancelled())
          .forEach(prompt -> session.order(new Order.Run(prompt)));
    }
  }

  private void release() {
    session.lease = null;
    session.interactions = List.of();
    session.jobs = List.of();
  }

  private void park(SessionParked parked) {
    session.phase = Phase.PARKED;
    // Parking it again takes it from nobody.
    String holder =
        parked.user() == null && session.hold != null ? session.hold.user() : parked.user();
    session.hold = new Hold(parked.by(), holder, parked.reason(), session.span.updatedAt());
    if (parked.user() != null) {
      share(parked.user(), Access.CONTROL);
    }
    if (!session.settings.turns()) {
      recall("parked");
    }
  }

  private static String newsOf(WorkspaceRebased rebased) {
    String onto = Text.oneLine(rebased.onto(), 200);
    if (rebased.aborted()) {
      return "%s gave up the rebase onto %s. The files and commits are as they were before it."
          .formatted(rebased.by(), onto);
    }
    String news =
        "%s rebased your work onto %s, so files have changed, and your commits have new ids."
            .formatted(rebased.by(), onto);
    return rebased.conflicts().isEmpty()
        ? news
        : news
            + " Your commits come back once no conflict marker is left in: "
            + Text.oneLine(String.join(", ", rebased.conflicts()), 500);
  }

  private void share(String user, Access access) {
    Map<String, Access> shares = new TreeMap<>(session.sharedWith);
    shares.compute(user, (name, before) -> access == Access.NONE ? null : access);
    session.sharedWith = Collections.unmodifiableMap(shares);
  }

  private void update(SessionUpdated updated) {
    Settings before = session.settings;
    Settings after = updated.settings();
    session.settings = after;
    session.revision = updated.revision();
    if (!after.agent().equals(before.agent()) && session.continuity.formerAgent() == null) {
      session.continuity = session.continuity.withFormerAgent(before.agent());
    }
    new AgentTransitions(session).overrule(before, after);
    new RecoveryTransitions(session).reconsider(before, after);
    if (!after.startsAgentAs(before)) {
      recall("updated");
    }
    if (!after.approvals().equals(before.approvals())) {
      session.interactions =
          session.interactions.stream().map(open -> open.withReferral(null)).toList();
    }
  }

  private void obey(ControlRequested control) {
    if (control.action() == ControlRequested.Action.RESTART) {
      recall("restarted");
      session.grants = List.of();
    } else if (control.action() == ControlRequested.Action.STOP) {
      session.phase = Phase.STOPPING;
      session.stopReason = control.reason();
      session.hold = null;
      session.order(new Order.Stop());
    }
  }

  private void recall(String reason) {
    if (session.lease != null) {
      session.lease = session.lease.recall(reason, session.span.updatedAt());
    }
  }

  /** Keeps nothing that a user or an agent wrote. The team stays, as it has paid. */
  private void erase() {
    session.phase = Phase.DELETED;
    session.settings =
        Records.with(
            Settings.of(session.settings.agent(), session.settings.turns()),
            "options",
            SessionOptions.builder().team(session.settings.team()).build());
    session.stopReason = null;
    session.conversation = null;
    session.continuity = Continuity.NONE;
    session.hold = null;
    session.result = null;
    session.retry = null;
    session.parkAfter = null;
    session.roster = Roster.NONE;
    session.gauges = Gauges.NONE;
    session.secretAnswers = List.of();
    session.failure = null;
    session.verification = null;
    session.news = List.of();
    session.grants = List.of();
  }
}
