package dev.drover.gateway.sessions;

import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.fleet.FleetDirectory;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.api.Answer;
import dev.drover.model.api.Interruption;
import dev.drover.model.api.NewPrompt;
import dev.drover.model.api.Receipt;
import dev.drover.model.event.AgentChoice;
import dev.drover.model.event.Cause;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.ControlRequested;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Request;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Prompt;
import dev.drover.model.session.Rejection;
import dev.drover.model.session.Session;
import dev.drover.platform.secrets.Keyring;
import dev.drover.platform.secrets.SecretAnswers;
import io.vertx.core.Future;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The requests of a conversation. Each succeeds only once its event is stored. */
public final class SessionCommands {
  /** What the log's {@code by} says of a request that Drover makes by itself. */
  public static final String DROVER = "drover";

  private final SessionLookup sessions;
  private final RequestWriter writer;
  private final FleetDirectory directory;
  private final Admission admission;
  private final SessionCreation creation;
  private final TeamAdmission teams;
  private final Keyring keys;

  public SessionCommands(
      SessionLookup sessions,
      RequestWriter writer,
      FleetDirectory directory,
      Admission admission,
      SessionCreation creation,
      TeamAdmission teams,
      Keyring keys) {
    this.creation = creation;
    this.teams = teams;
    this.keys = keys;
    this.sessions = sessions;
    this.writer = writer;
    this.directory = directory;
    this.admission = admission;
  }

  public Future<Receipt> prompt(SessionId id, NewPrompt prompt, Call call) {
    return prompt(id, prompt, null, call);
  }

  /** Sends a pull request's feedback. It is admitted as a person's prompt is. */
  public Future<Receipt> review(SessionId id, String feedback, Call call) {
    return prompt(id, NewPrompt.of(feedback), Cause.REVIEW, call);
  }

  private Future<Receipt> prompt(SessionId id, NewPrompt prompt, @Nullable Cause cause, Call call) {
    Request request = call.request("prompt", prompt);
    PromptId promptId =
        request == null ? PromptId.random() : PromptId.derivedFrom(id + request.id());
    PromptSubmitted submitted =
        new PromptSubmitted(
            promptId,
            prompt.text(),
            call.user(),
            prompt.last(),
            prompt.steer(),
            prompt.attachments(),
            call.traceparent(),
            null,
            null,
            cause,
            null);
    // Only the end of the log says which turn there is to steer, or whether a budget was raised.
    return teams
        .catchUp()
        .compose(
            ready ->
                sessions.get(
                    id, session -> !prompt.steer() && admission.breachOf(session).isEmpty()))
        .compose(
            session ->
                choiceOf(prompt, session, request)
                    .compose(
                        choice ->
                            writer.submit(
                                session,
                                request,
                                () -> {
                                  admission.checkPrompt(
                                      prompt,
                                      session,
                                      () ->
                                          directory.known(
                                              session.turn() != null
                                                  ? session.workingAgent()
                                                  : session.settings().agent()));
                                  teams.checkWork(
                                      session, session.settings().runOn(choice.orElse(null)));
                                  return writer
                                      .event(id, submitted.runOn(choice.orElse(null)))
                                      .inTurn(prompt.steer() ? runningTurn(session) : null);
                                })))
        .map(seq -> new Receipt(promptId, seq));
  }

  /**
   * The agent or the model that the prompt names, if it may run in this session. A repeat is not
   * checked.
   */
  private Future<Optional<AgentChoice>> choiceOf(
      NewPrompt prompt, Session session, @Nullable Request request) {
    if ((prompt.agent() == null && prompt.model() == null)
        || writer.firstAnswer(session, request).isPresent()) {
      return Future.succeededFuture(Optional.empty());
    }
    if (prompt.steer()) {
      throw Problem.invalid(
          "A steering prompt joins the running turn, so it names no agent or model.");
    }
    if (prompt.model() != null && prompt.model().isBlank()) {
      throw Problem.invalid("'model' is empty. Leave it out for the default.");
    }
    AgentChoice asked =
        new AgentChoice(
            requireNonNullElse(prompt.agent(), session.settings().agent()), prompt.model());
    return creation
        .admitGuest(teams.enforcing(session.settings(), session.by()), session.by(), asked)
        .map(Optional::of);
  }

  public Future<Receipt> answer(SessionId id, String interaction, Answer answer, Call call) {
    return teams
        .catchUp()
        .compose(ready -> sessions.get(id, session -> session.interaction(interaction).isPresent()))
        .compose(
            session ->
                writer.submit(
                    session,
                    requestOf(session, interaction, answer, call),
                    () -> {
                      InteractionRequested asked =
                          session
                              .interaction(interaction)
                              .orElseThrow(() -> RequestWriter.refusal(Rejection.NOT_OPEN));
                      InteractionResolved resolved = Answers.resolve(asked, answer, call.user());
                      teams.checkAnswer(session, asked, resolved, call.caller());
                      return writer
                          .event(
                              id,
                              SecretAnswers.encrypt(
                                  resolved, Answers.secretQuestionsOf(asked), id, keys))
                          .inTurn(runningTurn(session));
                    }))
        .map(seq -> new Receipt(null, seq));
  }

  /** Clients get a request's fingerprint, so that of a secret answer leaves the answer out. */
  private static @Nullable Request requestOf(
      Session session, String interaction, Answer answer, Call call) {
    boolean isSecret =
        session
                .interaction(interaction)
                .filter(asked -> !Answers.secretQuestionsOf(asked).isEmpty())
                .isPresent()
            || session.secretAnswers().stream().anyMatch(given -> given.id().equals(interaction));
    return isSecret && !answer.answers().isEmpty()
        ? call.request("answer", interaction)
        : call.request("answer", interaction, answer);
  }

  /** The event names its turn, so that it cannot hit a later one. With no turn, it does nothing. */
  Future<Receipt> interrupt(SessionId id, Interruption asked, Call call) {
    Request request = call.request("interrupt", asked);
    Payload control = new ControlRequested(ControlRequested.Action.INTERRUPT, call.user(), null);
    // Only the end of the log says which turn is current.
    return sessions
        .get(id, session -> asked.turn() != null)
        .compose(
            session -> {
              PromptId turn = asked.turn() != null ? asked.turn() : currentTurn(session);
              return writer.submit(session, request, () -> writer.event(id, control).inTurn(turn));
            })
        .map(seq -> new Receipt(null, seq));
  }

  /** Stopping a session that is already stopping or stopped succeeds. */
  public Future<Receipt> stop(SessionId id, @Nullable String reason, Call call) {
    return sessions
        .get(id)
        .compose(session -> stop(session, reason, call.user(), call.request("stop")))
        .map(seq -> new Receipt(null, seq));
  }

  Future<Long> stop(
      Session session, @Nullable String reason, String by, @Nullable Request request) {
    Payload control = new ControlRequested(ControlRequested.Action.STOP, by, reason);
    return writer
        .submit(session, request, () -> writer.event(session.id(), control))
        .recover(
            failure ->
                ErrorCode.SESSION_STOPPED.matches(failure)
                    ? Future.succeededFuture(session.span().lastSeq())
                    : Future.failedFuture(failure));
  }

  private static @Nullable PromptId runningTurn(Session session) {
    return session.turn() == null ? null : session.turn().id();
  }

  private static @Nullable PromptId currentTurn(Session session) {
    if (session.awaitsNextAttempt()) {
      return session.continuity().followUp();
    }
    return session.turn() != null
        ? session.turn().id()
        : session.queue().stream()
            .filter(prompt -> !prompt.cancelled())
            .map(Prompt::id)
            .findFirst()
            .orElse(null);
  }
}
