package dev.drover.gateway.sessions;

import static dev.drover.gateway.api.Operation.Trait.ADDS_WORK;
import static dev.drover.gateway.api.Operation.Trait.FOR_AGENTS;
import static dev.drover.gateway.api.Operation.Trait.IDEMPOTENT;
import static dev.drover.gateway.api.Operation.Trait.IGNORES_UNKNOWN_FIELDS;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.drover.gateway.api.AboutSession;
import dev.drover.gateway.api.OneSession;
import dev.drover.gateway.api.Operation;
import dev.drover.gateway.api.Right;
import dev.drover.gateway.api.Status;
import dev.drover.gateway.api.Unlisted;
import dev.drover.gateway.store.EventPage;
import dev.drover.model.SessionId;
import dev.drover.model.api.Answer;
import dev.drover.model.api.Handoff;
import dev.drover.model.api.Interruption;
import dev.drover.model.api.NewFork;
import dev.drover.model.api.NewPrompt;
import dev.drover.model.api.NewSession;
import dev.drover.model.api.PromptQueue;
import dev.drover.model.api.Receipt;
import dev.drover.model.api.SessionChange;
import dev.drover.model.api.SessionPage;
import dev.drover.model.api.SessionView;
import dev.drover.model.api.Share;
import dev.drover.model.event.Blob;
import dev.drover.model.internal.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sessions. Create a session, send it prompts, follow its events and control it. */
public final class SessionOperations {
  record Prompt(SessionId session, @JsonUnwrapped NewPrompt prompt) implements AboutSession {}

  record CancelPrompt(SessionId session, String prompt) implements AboutSession {}

  record AnswerInteraction(
      SessionId session, String interaction, @Schema(required = true) @JsonUnwrapped Answer answer)
      implements AboutSession {}

  record Interrupt(SessionId session, @JsonUnwrapped Interruption interruption)
      implements AboutSession {}

  public record Events(SessionId session, @JsonUnwrapped EventQuery query)
      implements AboutSession {}

  public record Subscribe(
      SessionId session, @JsonUnwrapped @Unlisted({"before", "limit"}) EventQuery query)
      implements AboutSession {}

  record Update(SessionId session, @JsonUnwrapped SessionChange change) implements AboutSession {}

  record Park(SessionId session, @JsonUnwrapped ParkRequest park) implements AboutSession {}

  record Resume(SessionId session, @JsonUnwrapped ResumeRequest resume) implements AboutSession {}

  record HandOff(SessionId session, @Schema(required = true) @JsonUnwrapped Handoff handoff)
      implements AboutSession {}

  record ShareSession(SessionId session, @JsonUnwrapped Share share) implements AboutSession {}

  record Fork(SessionId session, @JsonUnwrapped NewFork fork) implements AboutSession {}

  /**
   * Asks that no further turn starts.
   *
   * @param reason why the session is parked, for the log
   */
  record ParkRequest(@Nullable String reason) {}

  /**
   * Asks that turns start again.
   *
   * @param note a prompt that runs before any that are queued
   * @param attachments uploads that go with the note
   */
  record ResumeRequest(
      @Nullable String note, @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Blob> attachments) {}

  /**
   * The request is refused with {@code sandbox_unavailable} if no worker with its agent and labels
   * offers its {@code sandbox}, or has the egress proxy that a secret with hosts needs. The session
   * waits instead if such a worker is still trying its sandbox, or was heard from in the last day.
   * A wrong {@code workspace} is refused if the workers can tell. Otherwise the session reports the
   * cause in {@code workspaceError}.
   */
  public static final Operation<NewSession, SessionView> CREATE =
      Operation.post("create", "/v1/sessions", NewSession.class, SessionView.class)
          .summary("Create a session")
          .needs(Right.WORK)
          .status(201)
          .traits(IDEMPOTENT, ADDS_WORK)
          .handledBy(
              SessionCreation.class, (creation, in, call) -> creation.create(in, null, call));

  public static final Operation<ListQuery, SessionPage> LIST =
      Operation.get("list", "/v1/sessions", ListQuery.class, SessionPage.class)
          .summary("List sessions, newest first")
          .needs(Right.SIGNED_IN)
          .traits(FOR_AGENTS)
          .handledBy(SessionQueries.class, SessionQueries::list);

  public static final Operation<ListQuery, SessionPage> WATCH =
      Operation.stream("watch", ListQuery.class, SessionPage.class)
          .summary("List sessions, and then send each change of a session's state")
          .needs(Right.SIGNED_IN)
          .handledBy(SessionQueries.class, SessionQueries::list);

  public static final Operation<OneSession, SessionView> GET =
      Operation.get("get", "/v1/sessions/{session}", OneSession.class, SessionView.class)
          .summary("Get a session")
          .needs(Right.READ_SESSION)
          .traits(FOR_AGENTS)
          .handledBy(SessionQueries.class, (queries, in, call) -> queries.get(in.session()));

  static final Operation<Update, SessionView> UPDATE =
      Operation.patch("update", "/v1/sessions/{session}", Update.class, SessionView.class)
          .summary("Change a session's settings")
          .needs(Right.CONTROL_SESSION)
          .traits(IDEMPOTENT)
          .adjusting(SettingsUpdates::nullsToEmpty)
          .handledBy(
              SettingsUpdates.class,
              (updates, in, call) -> updates.update(in.session(), in.change(), call));

  /** The reply comes once the session is stopped and erased. */
  static final Operation<OneSession, Status> DELETE =
      Operation.delete("delete", "/v1/sessions/{session}", OneSession.class, Status.class)
          .summary("Stop a session, and erase it")
          .needs(Right.OWN_SESSION)
          .handledBy(
              SessionDeletion.class,
              (deletion, in, call) -> deletion.delete(in.session(), "requested", call.user()));

  /**
   * Prompts that arrive during a turn are queued, and run in order. With {@code steer}, a prompt
   * joins the running turn instead, and gets its own {@code turn.completed} when that turn ends.
   * Only the {@code turn.completed} of the turn that it joined says whether the work {@code
   * continues}. A steering prompt that arrives too late runs as the next turn.
   */
  static final Operation<Prompt, Receipt> PROMPT =
      Operation.post("prompt", "/v1/sessions/{session}/prompts", Prompt.class, Receipt.class)
          .summary("Queue a prompt")
          .needs(Right.CONTROL_SESSION)
          .status(202)
          .traits(IDEMPOTENT, ADDS_WORK)
          .handledBy(
              SessionCommands.class,
              (commands, in, call) -> commands.prompt(in.session(), in.prompt(), call));

  static final Operation<OneSession, PromptQueue> PROMPTS =
      Operation.get(
              "prompts", "/v1/sessions/{session}/prompts", OneSession.class, PromptQueue.class)
          .summary("List the queued prompts")
          .needs(Right.READ_SESSION)
          .handledBy(SessionControls.class, (controls, in, call) -> controls.queue(in.session()));

  /** A prompt that has already started gets 409. */
  static final Operation<CancelPrompt, Receipt> CANCEL_PROMPT =
      Operation.delete(
              "cancelPrompt",
              "/v1/sessions/{session}/prompts/{prompt}",
              CancelPrompt.class,
              Receipt.class)
          .summary("Take a prompt out of the queue")
          .needs(Right.CONTROL_SESSION)
          .status(202)
          .traits(IDEMPOTENT, IGNORES_UNKNOWN_FIELDS)
          .handledBy(
              SessionControls.class,
              (controls, in, call) -> controls.cancel(in.session(), in.prompt(), call));

  public static final Operation<Events, EventPage> EVENTS =
      Operation.get("events", "/v1/sessions/{session}/events", Events.class, EventPage.class)
          .summary("Read events, as a page or as a stream")
          .needs(Right.READ_SESSION)
          .traits(FOR_AGENTS)
          .produces("application/json", "text/event-stream")
          .handledBy(
              EventQueries.class, (events, in, call) -> events.page(in.session(), in.query()));

  public static final Operation<Subscribe, EventQueries.Start> SUBSCRIBE =
      Operation.stream("subscribe", Subscribe.class, EventQueries.Start.class)
          .summary(
              "Send a session's events from a cursor on, or else all. The result is the session")
          .needs(Right.READ_SESSION)
          .traits(FOR_AGENTS)
          .handledBy(
              EventQueries.class, (events, in, call) -> events.locate(in.session(), in.query()));

  static final Operation<AnswerInteraction, Receipt> ANSWER =
      Operation.post(
              "answer",
              "/v1/sessions/{session}/interactions/{interaction}",
              AnswerInteraction.class,
              Receipt.class)
          .summary("Answer a permission or a question. A late answer gets 409")
          .needs(Right.CONTROL_SESSION)
          .status(202)
          .traits(IDEMPOTENT)
          .handledBy(
              SessionCommands.class,
              (commands, in, call) ->
                  commands.answer(in.session(), in.interaction(), in.answer(), call));

  static final Operation<Interrupt, Receipt> INTERRUPT =
      Operation.post(
              "interrupt", "/v1/sessions/{session}/interrupt", Interrupt.class, Receipt.class)
          .summary("Interrupt a turn, unless it has ended")
          .needs(Right.CONTROL_SESSION)
          .status(202)
          .traits(IDEMPOTENT)
          .handledBy(
              SessionCommands.class,
              (commands, in, call) -> commands.interrupt(in.session(), in.interruption(), call));

  static final Operation<OneSession, Receipt> STOP =
      Operation.post("stop", "/v1/sessions/{session}/stop", OneSession.class, Receipt.class)
          .summary("Stop a session and end its processes")
          .needs(Right.CONTROL_SESSION)
          .status(202)
          .traits(IDEMPOTENT)
          .handledBy(
              SessionCommands.class,
              (commands, in, call) -> commands.stop(in.session(), null, call));

  static final Operation<Park, Receipt> PARK =
      Operation.post("park", "/v1/sessions/{session}/park", Park.class, Receipt.class)
          .summary("Stop between turns or at the next approval, and free the process")
          .needs(Right.CONTROL_SESSION)
          .status(202)
          .traits(IDEMPOTENT)
          .handledBy(
              SessionControls.class,
              (controls, in, call) -> controls.park(in.session(), in.park().reason(), null, call));

  static final Operation<Resume, Receipt> RESUME =
      Operation.post("resume", "/v1/sessions/{session}/resume", Resume.class, Receipt.class)
          .summary("Let a parked session go on")
          .needs(Right.CONTROL_SESSION)
          .status(202)
          .traits(IDEMPOTENT, ADDS_WORK)
          .handledBy(
              SessionControls.class,
              (controls, in, call) -> controls.resume(in.session(), in.resume(), call));

  /**
   * Handing a session to a person shares it with them, and so needs the right {@code own_session}.
   */
  static final Operation<HandOff, Receipt> HANDOFF =
      Operation.post("handoff", "/v1/sessions/{session}/handoff", HandOff.class, Receipt.class)
          .summary("Give a session to another agent, or to a person")
          .needs(Right.CONTROL_SESSION)
          // Handing a session to a person shares it with them.
          .needsWhen(in -> in.handoff().user() != null, Right.OWN_SESSION)
          .status(202)
          .traits(IDEMPOTENT)
          .handledBy(
              SessionControls.class,
              (controls, in, call) -> controls.handOff(in.session(), in.handoff(), call));

  static final Operation<OneSession, Receipt> RESTART =
      Operation.post("restart", "/v1/sessions/{session}/restart", OneSession.class, Receipt.class)
          .summary("Interrupt the turn, and replace the agent's process")
          .needs(Right.CONTROL_SESSION)
          .status(202)
          .traits(IDEMPOTENT)
          .handledBy(
              SessionControls.class, (controls, in, call) -> controls.restart(in.session(), call));

  /**
   * The reply has a {@code warning} if the share lends the owner's credentials, or gives control to
   * a viewer.
   */
  static final Operation<ShareSession, Receipt> SHARE =
      Operation.post("share", "/v1/sessions/{session}/shares", ShareSession.class, Receipt.class)
          .summary("Let a user into a session, or take that back")
          .needs(Right.OWN_SESSION)
          .status(202)
          .traits(IDEMPOTENT)
          .rpc("ShareSession")
          .handledBy(
              SessionControls.class,
              (controls, in, call) -> controls.share(in.session(), in.share(), call));

  static final Operation<Fork, SessionView> FORK =
      Operation.post("fork", "/v1/sessions/{session}/fork", Fork.class, SessionView.class)
          .summary("Make a new session from a finished turn")
          .needs(Right.CONTROL_SESSION)
          .status(201)
          .traits(IDEMPOTENT, ADDS_WORK)
          .handledBy(Forks.class, (forks, in, call) -> forks.fork(in.session(), in.fork(), call));

  private SessionOperations() {}
}
