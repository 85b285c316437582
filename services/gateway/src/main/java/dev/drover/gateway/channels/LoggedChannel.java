package dev.drover.gateway.channels;

import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.sessions.RequestWriter;
import dev.drover.gateway.store.AppendOutcome;
import dev.drover.gateway.store.Change;
import dev.drover.gateway.store.PublishedEvent;
import dev.drover.model.DroverException;
import dev.drover.model.api.ChannelReply;
import dev.drover.model.api.SessionView;
import dev.drover.model.event.ChannelKind;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload.ChannelClosed;
import dev.drover.model.event.Payload.ChannelClosing;
import dev.drover.model.event.Payload.ChannelOpened;
import dev.drover.model.event.Request;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Rejection;
import dev.drover.model.session.Session;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Keeps one command, terminal or port in step with its session's log. */
final class LoggedChannel {
  private static final Duration TICK = Duration.ofSeconds(1);

  /** In ticks: for a worker to take it up, and after its exit for its checkpoint. */
  private static final int START_PATIENCE = 120;

  private static final int SAVE_PATIENCE = 10;

  /** What all channels share. */
  record Parts(
      Vertx vertx,
      SessionLog log,
      RequestWriter writer,
      ChannelAdmission admission,
      Function<Session, SessionView> views) {}

  private final Parts parts;
  private final ChannelOpened opened;
  private final Caller caller;
  private final ChannelRelay relay;
  private final Promise<Void> closed = Promise.promise();
  private Session session;
  private String toldReason = "";
  private int ticks;

  LoggedChannel(
      Parts parts, Session session, ChannelOpened opened, Caller caller, ChannelRelay relay) {
    this.parts = parts;
    this.session = session;
    this.opened = opened;
    this.caller = caller;
    this.relay = relay;
    if (opened.kind() == ChannelKind.EXEC) {
      relay.refuseInputWhile(() -> parts.admission().objectionToInput(this.session, caller));
    }
  }

  /** Writes {@code channel.opened}. Completes when the client is to hear of the end. */
  Future<ChannelReply.Exit> run(@Nullable Request request) {
    Future<?> written =
        parts
            .writer()
            .append(parts.writer().event(session.id(), opened).requestedAs(request))
            .map(LoggedChannel::accepted)
            .onFailure(relay::fail);
    long timer = parts.vertx().setPeriodic(TICK.toMillis(), id -> tick());
    return relay
        .outcome()
        .andThen(over -> parts.vertx().cancelTimer(timer))
        .onFailure(why -> written.onComplete(known -> askToClose(Problem.of(why))))
        .compose(
            exit ->
                // So that the caller's next request finds the checkpoint, and no open channel.
                closed
                    .future()
                    .timeout(SAVE_PATIENCE * TICK.toMillis(), TimeUnit.MILLISECONDS)
                    .otherwiseEmpty()
                    .map(exit));
  }

  void onChange(Change change) {
    session = change.after();
    for (PublishedEvent event : change.events()) {
      if (event.type().equals("channel.closed")
          && event.entry().data() instanceof ChannelClosed end
          && end.id().equals(opened.id())) {
        closed.tryComplete();
        // With no error, the worker's last frame is on its way.
        Optional.ofNullable(end.error()).ifPresent(relay::fail);
      }
    }
    if (change.altersState()) {
      checkRights();
    }
  }

  static DroverException repeated() {
    return ErrorCode.CONFLICT.exception(
        "A command with this idempotency key has been started, and is not run again. The session's log has its exit code.");
  }

  private static AppendOutcome accepted(AppendOutcome outcome) {
    Rejection why = outcome.rejection();
    if (why != null) {
      throw why == Rejection.DUPLICATE_REQUEST ? repeated() : RequestWriter.refusal(why);
    }
    return outcome;
  }

  private void checkRights() {
    parts.admission().objectionTo(session, opened.kind(), caller).ifPresent(relay::fail);
  }

  private void tick() {
    checkRights();
    if (relay.isGreeted() || relay.isOver()) {
      return;
    }
    String reason =
        requireNonNullElse(parts.views().apply(session).reason(), "It waits for a worker.");
    if (++ticks > START_PATIENCE) {
      relay.fail(
          ErrorCode.NO_WORKERS.exception("No worker took the session in two minutes. " + reason));
    } else if (!reason.equals(toldReason)) {
      toldReason = reason;
      relay.tell(new ChannelReply.Waiting(reason));
    }
  }

  /** Nobody else will while this gateway lives, so it tries until Kafka answers. */
  private void askToClose(Problem why) {
    if (closed.future().isComplete()) {
      return;
    }
    ChannelClosing closing = new ChannelClosing(opened.id(), new Failure(why.code(), why.detail()));
    parts
        .log()
        .append(parts.writer().event(session.id(), closing))
        .onFailure(unwritten -> parts.vertx().setTimer(TICK.toMillis(), id -> askToClose(why)));
  }
}
