package dev.drover.gateway.sessions;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Fields;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.fleet.FleetDirectory;
import dev.drover.model.Ids;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.api.Handoff;
import dev.drover.model.api.NewPrompt;
import dev.drover.model.api.PromptQueue;
import dev.drover.model.api.Receipt;
import dev.drover.model.api.Share;
import dev.drover.model.event.Access;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.ControlRequested;
import dev.drover.model.event.Payload.PromptRescheduled;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.SessionParked;
import dev.drover.model.event.Payload.SessionResumed;
import dev.drover.model.event.Payload.SessionShared;
import dev.drover.model.event.Request;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Rejection;
import dev.drover.model.session.Retry;
import dev.drover.model.session.Session;
import io.vertx.core.Future;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The requests by which someone steps into a session, and out again. */
public final class SessionControls {
  private static final int MAX_NOTE_BYTES = 64 * 1024;

  private final SessionLookup sessions;
  private final RequestWriter writer;
  private final FleetDirectory directory;
  private final Admission admission;
  private final SettingsUpdates updates;
  private final TeamAdmission teams;

  public SessionControls(
      SessionLookup sessions,
      RequestWriter writer,
      FleetDirectory directory,
      Admission admission,
      TeamAdmission teams,
      SettingsUpdates updates) {
    this.sessions = sessions;
    this.writer = writer;
    this.directory = directory;
    this.admission = admission;
    this.teams = teams;
    this.updates = updates;
  }

  /** Parking a parked session succeeds. With a {@code user}, it is then theirs. */
  Future<Receipt> park(SessionId id, @Nullable String reason, @Nullable String user, Call call) {
    if (Session.EVERYONE.equals(user)) {
      throw Problem.invalid("A session is handed to one user. To let everyone in, share it.");
    }
    Payload parked =
        new SessionParked(
            Fields.shortText("reason", reason), call.user(), Fields.shortText("user", user));
    return write(id, call.request("park", reason, user), parked, null);
  }

  /** Ends a park, or else the wait for a limit. */
  Future<Receipt> resume(SessionId id, SessionOperations.ResumeRequest asked, Call call) {
    Request request = call.request("resume", asked);
    String text = requireNonNullElse(asked.note(), "");
    if (text.getBytes(UTF_8).length > MAX_NOTE_BYTES) {
      throw ErrorCode.TOO_LARGE.exception(
          "A note is at most " + MAX_NOTE_BYTES + " bytes of UTF-8. Send more as a prompt.");
    }
    PromptSubmitted note =
        text.isBlank() && asked.attachments().isEmpty()
            ? null
            : PromptSubmitted.of(PromptId.derivedFrom(id + call.derivedId()), text, call.user())
                .withAttachments(asked.attachments());
    return teams
        .latest(sessions, id)
        .compose(
            session ->
                writer.submit(
                    session,
                    request,
                    () -> {
                      if (note != null || session.hasWork()) {
                        teams.checkWork(session, session.nextSettings());
                      }
                      Optional<Retry> wait = session.limitWait();
                      if (session.phase() == Session.Phase.OPEN && wait.isEmpty()) {
                        throw ErrorCode.NOT_PARKED.exception(
                            "The session is not parked, so there is nothing to resume.");
                      }
                      if (wait.isPresent() && note == null) {
                        return writer
                            .event(
                                id,
                                new PromptRescheduled(
                                    PromptRescheduled.Reason.REQUESTED, null, call.user()))
                            .inTurn(wait.get().followUp());
                      }
                      if (note != null) {
                        admission.checkPrompt(
                            NewPrompt.of(note.text()).withAttachments(note.attachments()),
                            session,
                            () -> directory.known(session.settings().agent()));
                      }
                      return writer.event(id, new SessionResumed(null, call.user(), note));
                    }))
        .map(seq -> new Receipt(note == null ? null : note.id(), seq));
  }

  Future<Receipt> handOff(SessionId id, Handoff asked, Call call) {
    return asked.user() != null
        ? lendingTo(asked.user(), id, park(id, null, asked.user(), call))
        : updates.handOff(id, asked, call);
  }

  Future<Receipt> share(SessionId id, Share asked, Call call) {
    String user = asked.user();
    Access access = requireNonNullElse(asked.access(), Access.VIEW);
    if (access != Access.NONE && !user.equals(Session.EVERYONE)) {
      Caller.checkName(user);
      directory.shareChecks().admitRecipient(user);
    }
    Fields.shortText("user", user);
    Future<Receipt> shared =
        write(
            id,
            call.request("share", user, access),
            new SessionShared(user, access, call.user()),
            null);
    return access == Access.CONTROL ? lendingTo(user, id, shared) : shared;
  }

  private Future<Receipt> lendingTo(String user, SessionId id, Future<Receipt> shared) {
    return shared.compose(
        receipt ->
            sessions
                .get(id)
                .map(
                    session ->
                        new Receipt(
                            receipt.id(),
                            receipt.seq(),
                            directory.shareChecks().warningOnControl(session, user).orElse(null))));
  }

  Future<Receipt> restart(SessionId id, Call call) {
    return write(
        id,
        call.request("restart"),
        new ControlRequested(ControlRequested.Action.RESTART, call.user(), null),
        null);
  }

  Future<PromptQueue> queue(SessionId id) {
    return sessions
        .latest(id)
        .map(
            session ->
                new PromptQueue(
                    session.queue().stream()
                        .filter(prompt -> !prompt.cancelled())
                        .map(
                            prompt ->
                                new PromptQueue.Queued(
                                    prompt.id(),
                                    prompt.text(),
                                    prompt.attachments(),
                                    prompt.full(),
                                    prompt.agent(),
                                    prompt.cause()))
                        .toList()));
  }

  Future<Receipt> cancel(SessionId id, String prompt, Call call) {
    if (!Ids.isWellFormed(prompt)) {
      throw RequestWriter.refusal(Rejection.NOT_QUEUED);
    }
    return write(
        id,
        call.request("cancelPrompt", prompt),
        new ControlRequested(ControlRequested.Action.CANCEL, call.user(), null),
        new PromptId(prompt));
  }

  private Future<Receipt> write(
      SessionId id, @Nullable Request request, Payload data, @Nullable PromptId prompt) {
    return sessions
        .get(id)
        .compose(
            session -> writer.submit(session, request, () -> writer.event(id, data).inTurn(prompt)))
        .map(seq -> new Receipt(prompt, seq));
  }
}
