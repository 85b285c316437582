package dev.drover.gateway.face.remoteagent;

import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.Operation;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.channels.ChannelOperations;
import dev.drover.gateway.face.FaceOperations;
import dev.drover.gateway.face.OperationRunner;
import dev.drover.gateway.face.Streams;
import dev.drover.gateway.face.grpc.Rpc;
import dev.drover.gateway.sessions.EventQueries;
import dev.drover.gateway.sessions.SessionOperations;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.api.Answer;
import dev.drover.model.api.NewPrompt;
import dev.drover.model.api.NewSession;
import dev.drover.model.api.SessionState;
import dev.drover.model.event.Blob;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.blobs.UploadLedger;
import dev.drover.proto.remoteagent.ClientMessage;
import dev.drover.proto.remoteagent.MediaUpload;
import dev.drover.proto.remoteagent.ScriptRequest;
import dev.drover.proto.remoteagent.ScriptType;
import dev.drover.proto.remoteagent.SessionControl;
import dev.drover.proto.remoteagent.SessionEvent;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One {@code Connect} stream. It has at most one session at a time, which does not outlive it. */
final class ChatStream {
  /** After the client's last message, how long the agent must be quiet before it is stopped. */
  private static final Duration QUIET = Duration.ofSeconds(2);

  private final Vertx vertx;
  private final Rpc<ClientMessage> rpc;
  private final OperationRunner runner;
  private final Streams streams;
  private final TetheredSessions sessions;
  private final Blobs blobs;
  private final UploadLedger uploads;
  private final UnaryOperator<String> agentFor;
  private final Call call;
  private final ReplyWriter replies;
  private @Nullable EventRelay relay;

  ChatStream(
      Vertx vertx,
      Rpc<ClientMessage> rpc,
      OperationRunner runner,
      Streams streams,
      TetheredSessions sessions,
      Blobs blobs,
      UploadLedger uploads,
      UnaryOperator<String> agentFor) {
    this.vertx = vertx;
    this.rpc = rpc;
    this.runner = runner;
    this.streams = streams;
    this.sessions = sessions;
    this.blobs = blobs;
    this.uploads = uploads;
    this.agentFor = agentFor;
    this.call = rpc.call();
    this.replies = new ReplyWriter(rpc);
  }

  void open() {
    runner
        .admit(FaceOperations.CHAT, call.caller())
        .onFailure(failure -> rpc.fail(Problem.of(failure)))
        .onSuccess(
            yes -> {
              streams.permit(call.caller(), session -> false, rpc.ended(), rpc::fail);
              rpc.stream(this::receive, () -> endWhenQuiet(-1));
            });
  }

  private Future<?> receive(ClientMessage message) {
    replies.correlateWith(message.getCorrelationId());
    // The session is its caller's own, so whoever may make one may do all the rest.
    Operation<?, ?> like =
        message.getControl().getAction() == SessionControl.Action.STOP
            ? FaceOperations.CHAT
            : SessionOperations.CREATE;
    return runner
        .admit(like, call.caller())
        .compose(yes -> dispatch(message))
        .otherwise(
            failure -> {
              replies.error(Problem.of(failure).detail());
              return null;
            });
  }

  private Future<?> dispatch(ClientMessage message) {
    return switch (message.getPayloadCase()) {
      case TEXT -> say(message.getText(), message.getRequestContext());
      case CONTROL -> control(message.getControl());
      case SCRIPT_REQUEST -> runScript(message.getScriptRequest());
      case MEDIA_UPLOAD -> attach(message.getMediaUpload(), message.getRequestContext());
      default -> throw Problem.invalid("The message is empty. Set its text or its control.");
    };
  }

  private Future<?> control(SessionControl control) {
    return switch (control.getAction()) {
      case START -> stop().compose(stopped -> start(control));
      case STOP -> {
        running();
        yield stop();
      }
      default -> throw Problem.invalid("The control has no action. Send START or STOP.");
    };
  }

  private Future<?> start(SessionControl control) {
    NewSession request =
        NewSession.of(agentFor.apply(control.getAgentId()))
            .withLabels(
                control.getSessionId().isEmpty()
                    ? Map.of()
                    : Map.of("remoteAgentSession", control.getSessionId()));
    return sessions
        .create(request, call)
        .onSuccess(session -> rpc.ended().onComplete(over -> abandon(session.id())))
        .compose(session -> sessions.get(session.id()))
        .map(session -> new EventQueries.Start(session, 0, true))
        .onSuccess(
            start -> {
              replies.event(SessionEvent.Kind.SESSION_STARTED, start.session().id().value());
              relay = new EventRelay(vertx, blobs, start.session().id(), replies);
              streams.follow(start, replies.outlet(), relay, rpc.ended());
            })
        .otherwise(
            failure -> {
              replies.event(SessionEvent.Kind.SESSION_ERROR, Problem.of(failure).detail());
              return null;
            });
  }

  /** The protocol has no approvals, so while one is open, text is its answer. */
  private Future<?> say(String text, String context) {
    SessionId id = running().session();
    return sessions
        .get(id)
        .compose(
            session -> {
              if (session.interactions().isEmpty()) {
                NewPrompt prompt = NewPrompt.of(context.isEmpty() ? text : context + "\n" + text);
                return sessions.prompt(id, prompt, call);
              }
              InteractionRequested open = session.interactions().get(0);
              return sessions.answer(id, open.id(), answerTo(open, text), call);
            });
  }

  private Future<?> runScript(ScriptRequest script) {
    if (script.getPathOrCommand().isBlank()) {
      throw Problem.invalid("The script request has no path_or_command.");
    }
    String shell =
        script.getScriptType() == ScriptType.PWSH ? "pwsh -NoProfile -Command" : "bash -c";
    String command = shell + " '" + script.getPathOrCommand().replace("'", "'\\''") + "'";
    return runner
        .run(
            ChannelOperations.EXEC,
            new ChannelOperations.ExecRequest(running().session(), command, null),
            new Call(call.caller(), null, null, rpc.ended()))
        .onSuccess(replies::result);
  }

  /** A file is a prompt of its own, with the message's context for its text. */
  private Future<?> attach(MediaUpload upload, String context) {
    SessionId id = running().session();
    String type =
        upload.getContentType().isEmpty() ? "application/octet-stream" : upload.getContentType();
    return vertx
        .executeBlocking(() -> store(id, upload.getContent().toByteArray(), type), false)
        .compose(
            stored ->
                sessions.prompt(
                    id,
                    NewPrompt.of(context)
                        .withAttachments(
                            List.of(stored.named(Text.tail(upload.getFileName(), 200)))),
                    call));
  }

  /** Blocks. It counts against the user's quota, as any upload does. */
  private Blob store(SessionId id, byte[] content, String type) {
    blobs.reserve().checkRoomFor(content.length);
    if (!call.caller().isAdmin()) {
      uploads.charge(call.user(), content.length);
    }
    return blobs.put(id, content, type);
  }

  private static Answer answerTo(InteractionRequested open, String text) {
    if (!open.questions().isEmpty()) {
      // The one text goes to every question, but a secret must not also answer one that is stored
      // as it is.
      boolean isSecret = open.questions().stream().anyMatch(InteractionRequested.Question::secret);
      return Answer.of(
          open.questions().stream()
              .filter(question -> question.secret() || !isSecret)
              .collect(Collectors.toMap(InteractionRequested.Question::id, q -> List.of(text))));
    }
    return Answer.inWords(text);
  }

  /** Completes once the client has been sent the agent's last words and the stop event. */
  private Future<Void> stop() {
    EventRelay current = relay;
    return current == null || current.done().isComplete()
        ? Future.succeededFuture()
        : sessions.stop(current.session(), null, call).compose(receipt -> current.done());
  }

  /**
   * Nobody else will stop the session while this gateway lives, so it tries until Kafka answers.
   */
  private void abandon(SessionId session) {
    sessions
        .get(session)
        .compose(
            state ->
                state.hasStopped()
                    ? Future.succeededFuture()
                    : sessions.stop(session, "Its client disconnected.", call))
        .onFailure(
            failure -> {
              if (Problem.of(failure).status() == 503) {
                vertx.setTimer(QUIET.toMillis(), id -> abandon(session));
              }
            });
  }

  /** A piped client closes its side at once, and still expects the answers to what it sent. */
  private void endWhenQuiet(long seenSeq) {
    EventRelay current = relay;
    if (current == null || current.done().isComplete() || rpc.ended().isComplete()) {
      rpc.end();
      return;
    }
    sessions
        .get(current.session())
        .onFailure(failure -> rpc.fail(Problem.of(failure)))
        .onSuccess(
            session -> {
              long lastSeq = session.span().lastSeq();
              if (lastSeq == seenSeq && SessionState.of(session) != SessionState.RUNNING) {
                stop().onComplete(stopped -> rpc.end());
              } else {
                vertx.setTimer(QUIET.toMillis(), id -> endWhenQuiet(lastSeq));
              }
            });
  }

  private EventRelay running() {
    if (relay == null || relay.done().isComplete()) {
      throw Problem.invalid("No session is running. Send a control with the action START first.");
    }
    return relay;
  }
}
