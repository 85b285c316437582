package dev.drover.model.session;

import static java.util.Objects.requireNonNull;

import dev.drover.model.event.Access;
import dev.drover.model.event.Event;
import dev.drover.model.event.EventCodec;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.ChannelClosed;
import dev.drover.model.event.Payload.ChannelClosing;
import dev.drover.model.event.Payload.ChannelOpened;
import dev.drover.model.event.Payload.ControlRequested;
import dev.drover.model.event.Payload.Fact;
import dev.drover.model.event.Payload.InteractionReferred;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.PromptDelivered;
import dev.drover.model.event.Payload.PromptDropped;
import dev.drover.model.event.Payload.PromptRescheduled;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.RewindStarted;
import dev.drover.model.event.Payload.SessionAssigned;
import dev.drover.model.event.Payload.SessionCreated;
import dev.drover.model.event.Payload.SessionDeleted;
import dev.drover.model.event.Payload.SessionParked;
import dev.drover.model.event.Payload.SessionReleased;
import dev.drover.model.event.Payload.SessionResumed;
import dev.drover.model.event.Payload.SessionRewound;
import dev.drover.model.event.Payload.SessionShared;
import dev.drover.model.event.Payload.SessionStopped;
import dev.drover.model.event.Payload.SessionUpdated;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnImported;
import dev.drover.model.event.Payload.TurnStarted;
import dev.drover.model.event.Payload.WorkspaceEdited;
import dev.drover.model.event.Request;
import dev.drover.model.event.Settings;
import dev.drover.model.session.Session.Phase;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * When an event passes. These rules are part of the stored format: changing one changes what old
 * logs mean, so a new rule needs a new {@link EventCodec#FOLD} version.
 */
final class Rules {
  private Rules() {}

  /** Why the event does not pass, or null if it does. */
  static @Nullable Rejection objection(Session session, Event event) {
    Payload data = event.data();
    Request request = event.request();
    if (request != null && session.requests().find(request, event.time()).isPresent()) {
      return Rejection.DUPLICATE_REQUEST;
    }
    if (data instanceof SessionCreated) {
      return Rejection.ALREADY_CREATED;
    }
    if (data instanceof SessionDeleted) {
      return unless(session.phase() == Phase.STOPPED, Rejection.NOT_STOPPED);
    }
    if (data instanceof SessionShared shared) {
      return session.phase() == Phase.DELETED
          ? Rejection.SESSION_STOPPED
          : unless(
              shared.access() == Access.NONE || hasRoomFor(shared.user(), session),
              Rejection.TOO_MANY_SHARES);
    }
    if (session.hasStopped() || (session.phase() == Phase.STOPPING && beginsWork(data))) {
      return Rejection.SESSION_STOPPED;
    }
    if (data instanceof SessionAssigned) {
      return session.lease() != null
          ? Rejection.ALREADY_OWNED
          : unless(event.epoch() == session.epoch() + 1, Rejection.STALE_EPOCH);
    }
    boolean ownsSession = session.lease() != null && event.epoch() == session.epoch();
    if (!ownsSession && (event.epoch() != 0 || needsEpoch(session, event))) {
      return Rejection.STALE_EPOCH;
    }
    Rejection toChannels = objectionToChannels(session, event);
    if (toChannels != null) {
      return toChannels;
    }
    Rejection toRewind = RewindTransitions.objection(session, data);
    if (toRewind != null) {
      return toRewind;
    }
    Rejection toControl = objectionToControl(session, event);
    return toControl != null ? toControl : objectionToWork(session, event);
  }

  private static boolean beginsWork(Payload data) {
    return data instanceof PromptSubmitted
        || data instanceof TurnStarted
        || data instanceof SessionAssigned
        || data instanceof SessionParked
        || data instanceof SessionResumed
        || data instanceof SessionUpdated
        || data instanceof PromptRescheduled
        || data instanceof WorkspaceEdited
        || data instanceof RewindStarted
        || data instanceof SessionRewound
        || data instanceof ChannelOpened
        || (data instanceof ControlRequested control
            && control.action() != ControlRequested.Action.INTERRUPT);
  }

  private static boolean needsEpoch(Session session, Event event) {
    Payload data = event.data();
    return data instanceof Fact
        || data instanceof TurnStarted
        || data instanceof SessionReleased
        || (data instanceof TurnCompleted && session.isRunning(event.turn()));
  }

  private static @Nullable Rejection objectionToChannels(Session session, Event event) {
    Payload data = event.data();
    if (data instanceof ChannelOpened opened) {
      return unless(
          session.channels().size() < OpenChannel.MAX_PER_SESSION
              && session.channel(opened.id()).isEmpty(),
          Rejection.TOO_MANY_CHANNELS);
    }
    if (data instanceof ChannelClosing closing) {
      return unless(
          session.channel(closing.id()).filter(open -> open.closing() == null).isPresent(),
          Rejection.NOT_OPEN);
    }
    if (data instanceof ChannelClosed closed) {
      // A writer that saw no owner must not close what an owner has been told to start since.
      return session.lease() != null && event.epoch() == 0
          ? Rejection.STALE_EPOCH
          : unless(session.channel(closed.id()).isPresent(), Rejection.NOT_OPEN);
    }
    boolean ends = data instanceof SessionReleased || data instanceof SessionStopped;
    return unless(!ends || session.channels().isEmpty(), Rejection.WORK_OUTSTANDING);
  }

  private static @Nullable Rejection objectionToControl(Session session, Event event) {
    Payload data = event.data();
    Settings settings = session.settings();
    boolean parked = session.phase() == Phase.PARKED;
    if (data instanceof SessionUpdated updated) {
      return unless(
          updated.revision() == session.revision() + 1
              && updated.settings().turns() == settings.turns()
              && updated.settings().workspace().equals(settings.workspace()),
          Rejection.STALE_SETTINGS);
    }
    if (data instanceof SessionResumed resumed && resumed.note() != null) {
      return parked || session.isHeldByLimit()
          ? unless(isNew(resumed.note(), session), Rejection.DUPLICATE_PROMPT)
          : Rejection.NOT_PARKED;
    }
    if (data instanceof SessionParked forFailure
        && event.turn() != null
        && "controller".equals(forFailure.by())) {
      return unless(
          session.parkAfter() != null && session.parkAfter().turn().equals(event.turn()),
          Rejection.NOT_DUE);
    }
    if (data instanceof TurnImported imported) {
      return unless(ImportTransitions.isDue(session, event, imported), Rejection.NOT_DUE);
    }
    if (data instanceof PromptRescheduled) {
      return unless(
          session.limitWait().filter(wait -> wait.followUp().equals(event.turn())).isPresent(),
          Rejection.NOT_DUE);
    }
    if (data instanceof SessionParked handed && handed.user() != null) {
      return unless(hasRoomFor(handed.user(), session), Rejection.TOO_MANY_SHARES);
    }
    if (data instanceof WorkspaceEdited) {
      return unless(parked && session.lease() == null, Rejection.NOT_PARKED);
    }
    if (data instanceof ControlRequested control
        && control.action() == ControlRequested.Action.CANCEL) {
      // A line agent's input is ordered at once, if there is an owner to order.
      return unless(
          (settings.turns() || session.lease() == null)
              && session.queued(event.turn()).filter(prompt -> !prompt.steering()).isPresent(),
          Rejection.NOT_QUEUED);
    }
    if (data instanceof ControlRequested control
        && control.cause() != null
        && control.cause().code().equals(Failure.PARKED)) {
      return unless(parked, Rejection.NOT_PARKED);
    }
    if (data instanceof InteractionReferred referred) {
      return unless(
          session.interaction(referred.id()).filter(open -> open.referredBy() == null).isPresent(),
          Rejection.NOT_OPEN);
    }
    return null;
  }

  private static boolean hasRoomFor(String user, Session session) {
    return session.sharedWith().size() < Session.MAX_SHARES
        || session.sharedWith().containsKey(user);
  }

  private static boolean isNew(PromptSubmitted prompt, Session session) {
    return !session.isRunning(prompt.id()) && session.queued(prompt.id()).isEmpty();
  }

  private static @Nullable Rejection objectionToWork(Session session, Event event) {
    Payload data = event.data();
    boolean turns = session.settings().turns();
    if (data instanceof PromptSubmitted prompt) {
      if (event.turn() != null
          && !prompt.steer()
          && !event.turn().equals(session.continuity().followUp())) {
        return Rejection.DUPLICATE_PROMPT;
      }
      return unless(isNew(prompt, session), Rejection.DUPLICATE_PROMPT);
    }
    if (data instanceof TurnStarted) {
      if (!turns || session.queued(event.turn()).filter(p -> !p.cancelled()).isEmpty()) {
        return Rejection.NOT_QUEUED;
      }
      if (requireNonNull(session.lease()).recall() != null
          || !Objects.equals(
              session.guest(), session.guestFor(session.queued(event.turn()).orElseThrow()))) {
        return Rejection.RECALLED;
      }
      if (session.isHeldByLimit() || session.parkAfter() != null || session.awaitsNextAttempt()) {
        return Rejection.NOT_DUE;
      }
      return session.phase() == Phase.PARKED
          ? Rejection.SESSION_PARKED
          : unless(session.turn() == null, Rejection.WORK_OUTSTANDING);
    }
    if (data instanceof TurnCompleted) {
      return unless(
          turns && (session.isRunning(event.turn()) || session.queued(event.turn()).isPresent()),
          Rejection.NOT_QUEUED);
    }
    if (data instanceof PromptDelivered delivered) {
      return unless(!turns && session.queued(delivered.id()).isPresent(), Rejection.NOT_QUEUED);
    }
    if (data instanceof PromptDropped dropped) {
      return unless(
          !turns && dropped.ids().stream().anyMatch(id -> session.queued(id).isPresent()),
          Rejection.NOT_QUEUED);
    }
    if (data instanceof InteractionRequested asked) {
      return unless(session.interaction(asked.id()).isEmpty(), Rejection.DUPLICATE_INTERACTION);
    }
    if (data instanceof InteractionResolved answer) {
      return unless(session.interaction(answer.id()).isPresent(), Rejection.NOT_OPEN);
    }
    if (data instanceof SessionReleased) {
      // All of a line agent's queue has been ordered, and a later owner must not get it again.
      return unless(
          turns ? session.turn() == null : session.queue().isEmpty(), Rejection.WORK_OUTSTANDING);
    }
    if (data instanceof SessionStopped) {
      return unless(
          session.turn() == null && session.queue().isEmpty(), Rejection.WORK_OUTSTANDING);
    }
    return null;
  }

  private static @Nullable Rejection unless(boolean passes, Rejection otherwise) {
    return passes ? null : otherwise;
  }
}
