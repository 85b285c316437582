package dev.drover.model.session;

import static java.util.Objects.requireNonNullElse;

import dev.drover.model.event.ContextUsage;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.RewindStarted;
import dev.drover.model.event.Payload.SessionAssigned;
import dev.drover.model.event.Payload.SessionRewound;
import dev.drover.model.event.Payload.WorkspaceEdited;
import dev.drover.model.event.Payload.WorkspaceRebased;
import dev.drover.model.event.RewindScope;
import dev.drover.model.event.RewoundMemory;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a rewind does to a session, and which events call one off before it is finished. */
final class RewindTransitions {
  private static final String FILES_CHANGED =
      "%s has put the workspace's files back to another point of the session. They may differ from what you remember, so read them again before you rely on them.";
  private static final String FILES_KEPT =
      "The workspace's files may have changed since your last turn, so read them again before you rely on them.";

  private final Draft session;

  RewindTransitions(Draft session) {
    this.session = session;
  }

  /** Why the event does not pass, or null if it does or is not of a rewind. */
  static @Nullable Rejection objection(Session session, Payload data) {
    Rewinds rewinds = requireNonNullElse(session.rewinds(), Rewinds.NONE);
    if (data instanceof RewindStarted started) {
      if (!session.canRewind()) {
        return Rejection.WORK_OUTSTANDING;
      }
      return started.number() == rewinds.started() + 1 ? null : Rejection.OVERTAKEN;
    }
    if (data instanceof SessionRewound rewound) {
      boolean isUntouched =
          rewinds.pending()
              && rewound.number() == rewinds.started()
              && session.lease() == null
              && session.channels().isEmpty()
              && session.canRewind();
      return isUntouched ? null : Rejection.OVERTAKEN;
    }
    return null;
  }

  void apply(Event event) {
    Payload data = event.data();
    Rewinds rewinds = session.rewinds;
    if (data instanceof RewindStarted started) {
      session.rewinds = new Rewinds(started.number(), true, rewinds.takenBack());
      if (session.lease != null) {
        // A recall for new settings would wait for the open terminals.
        session.lease = session.lease.recallAnew(Rewinds.RELEASE, event.time());
      }
    } else if (data instanceof SessionRewound rewound) {
      finish(rewound);
    } else if (rewinds.pending() && mayChangeFiles(data)) {
      session.rewinds = new Rewinds(rewinds.started(), false, rewinds.takenBack());
    }
  }

  private static boolean mayChangeFiles(Payload data) {
    return data instanceof SessionAssigned
        || data instanceof WorkspaceEdited
        || data instanceof WorkspaceRebased;
  }

  private void finish(SessionRewound rewound) {
    session.rewinds = new Rewinds(rewound.number(), false, rewound.takenBack());
    // A follow-up that waits for a resume would go on with work that is no longer there.
    session.continuity =
        session
            .continuity
            .savedAs(rewound.checkpoint())
            .withFollowUp(null)
            .withWorkspaceError(null);
    session.verification = null;
    if (rewound.what().hasConversation()) {
      remember(rewound.memories());
      session.gauges = session.gauges.with((ContextUsage) null);
      session.failure = null;
    }
    if (rewound.what().hasFiles()) {
      session.news = List.of();
    }
    if (rewound.what() == RewindScope.FILES) {
      session.tell(FILES_CHANGED.formatted(rewound.by()));
    } else if (rewound.what() == RewindScope.CONVERSATION || rewound.undoes() != null) {
      session.tell(FILES_KEPT);
    }
  }

  private void remember(List<RewoundMemory> memories) {
    String working = session.build().workingAgent();
    RewoundMemory own =
        memories.stream()
            .filter(memory -> memory.agent().equals(working))
            .findFirst()
            .orElseGet(() -> RewoundMemory.blank(working));
    session.conversation = own.conversation();
    session.continuity = session.continuity.withBriefing(own.briefingDue());
    session.roster =
        session
            .roster
            .toldUpTo(own.briefingDue() ? own.toldUpTo() : 0)
            .withOnlyResting(
                memories.stream()
                    .filter(memory -> !memory.agent().equals(working))
                    .map(
                        memory ->
                            new Roster.Memory(
                                memory.agent(), memory.conversation(), memory.toldUpTo()))
                    .toList());
  }
}
