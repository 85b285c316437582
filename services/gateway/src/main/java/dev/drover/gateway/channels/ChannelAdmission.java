package dev.drover.gateway.channels;

import static java.util.Objects.requireNonNull;

import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Right;
import dev.drover.gateway.policy.TeamRequirements;
import dev.drover.gateway.sessions.SessionLookup;
import dev.drover.gateway.sessions.TeamAdmission;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.event.ChannelKind;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload.ChannelOpened;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Session;
import dev.drover.platform.secrets.Keyring;
import dev.drover.platform.settings.SessionOwner;
import dev.drover.platform.settings.StoredSettings;
import io.vertx.core.Future;
import java.time.InstantSource;
import java.util.Optional;
import java.util.function.Supplier;

/** Holds channels to their session's state, its shares, and what its teams require. */
public final class ChannelAdmission {
  private final Supplier<StoredSettings> stored;
  private final TeamAdmission teams;
  private final Keyring keys;
  private final InstantSource clock;

  public ChannelAdmission(
      Supplier<StoredSettings> stored, TeamAdmission teams, Keyring keys, InstantSource clock) {
    this.clock = clock;
    this.stored = stored;
    this.teams = teams;
    this.keys = keys;
  }

  /** The session and its teams' requirements as they are now. */
  Future<Session> latest(SessionLookup sessions, SessionId id) {
    return teams.latest(sessions, id);
  }

  /** Fails unless the channel may open now. The session comes from {@link #latest}. */
  Future<Void> check(Session session, ChannelOpened asked, Caller caller) {
    if (keys.keyIds().isEmpty()) {
      throw ErrorCode.NO_KEYSET.exception(
          "Commands, terminals and ports are encrypted on their way through Kafka. Make a keyset with 'drover keyset create', and give it to every gateway and worker as DROVER_KEYSET.");
    }
    if (session.hasBegunToStop()) {
      throw ErrorCode.SESSION_STOPPED.exception(
          "The session has stopped, and has no sandbox. To work in its files, fork it or pull it.");
    }
    if (session.phase() == Session.Phase.PARKED && !session.settings().turns()) {
      throw ErrorCode.CONFLICT.exception(
          "This session's agent runs whenever its sandbox does. Resume the session first.");
    }
    // Whoever forwards a port opens it again at once, which would call off the rewind that closed
    // it.
    if (asked.kind() == ChannelKind.PORT && session.isRewindingAt(clock.instant())) {
      throw ErrorCode.CHANNEL_CLOSED.exception(
          "The session is being rewound. Try again within a minute.");
    }

    objectionTo(session, asked.kind(), caller).ifPresent(ChannelAdmission::refuse);
    return asked.kind() == ChannelKind.EXEC && !caller.isAdmin()
        ? teams.checkExec(session, requireNonNull(asked.command()))
        : Future.succeededFuture();
  }

  /** Why such a channel may not be open now, if it may not. */
  Optional<Failure> objectionTo(Session session, ChannelKind kind, Caller caller) {
    if (!caller.isAdmin() && !Right.CONTROL_SESSION.isHeld(caller, session)) {
      return Optional.of(
          new Failure(
              ErrorCode.ACCESS_CHANGED.toString(),
              "You no longer have control of this session. Ask its owner."));
    }
    TeamRequirements required = requiredOf(session);
    return required
        .objectionTo(required.enforcing(session.settings()), null)
        .or(
            () ->
                kind == ChannelKind.TERMINAL && !caller.isAdmin()
                    ? required.objection(
                        "which cannot judge what is typed into a terminal. Run single commands instead.")
                    : Optional.empty());
  }

  /** A policy sees a command, and not what the command reads. */
  Optional<Failure> objectionToInput(Session session, Caller caller) {
    return caller.isAdmin()
        ? Optional.empty()
        : requiredOf(session).objection("which cannot judge a command's input. Run it with none.");
  }

  private TeamRequirements requiredOf(Session session) {
    return new TeamRequirements(stored.get().teams(), SessionOwner.of(session));
  }

  private static void refuse(Failure why) {
    throw new DroverException(why.code(), why.message());
  }
}
