package dev.drover.gateway.face.remoteagent;

import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.ByteString;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.stream.EventRun;
import dev.drover.gateway.stream.Subscriber;
import dev.drover.model.SessionId;
import dev.drover.model.event.Blob;
import dev.drover.model.event.Channel;
import dev.drover.model.event.Event;
import dev.drover.model.event.EventCodec;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.BudgetWarning;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.McpFailed;
import dev.drover.model.event.Payload.Media;
import dev.drover.model.event.Payload.MessageCompleted;
import dev.drover.model.event.Payload.NetworkDenied;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.Output;
import dev.drover.model.event.Payload.SessionStopped;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Remarks;
import dev.drover.platform.blobs.Blobs;
import dev.drover.proto.remoteagent.MediaChunk;
import dev.drover.proto.remoteagent.SessionEvent;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.Iterator;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns one session's events into chat messages: whole lines and whole messages, never deltas. */
final class EventRelay implements Subscriber {
  /** How long an unfinished line, such as a question, waits for its end before it is shown. */
  private static final Duration PATIENCE = Duration.ofMillis(300);

  /** Three bytes for each of these chars stay under the 4 MiB that gRPC clients take by default. */
  private static final int MAX_LINE_CHARS = 1 << 20;

  private static final int MAX_MEDIA_BYTES = 3 << 20;

  private final Vertx vertx;
  private final Blobs blobs;
  private final SessionId session;
  private final ReplyWriter replies;
  private final Line stdout;
  private final Line stderr;
  private final Promise<Void> done = Promise.promise();

  EventRelay(Vertx vertx, Blobs blobs, SessionId session, ReplyWriter replies) {
    this.blobs = blobs;
    this.vertx = vertx;
    this.session = session;
    this.replies = replies;
    this.stdout = new Line(replies::output);
    this.stderr = new Line(replies::error);
  }

  SessionId session() {
    return session;
  }

  /** Completes after the last message of the session. */
  Future<Void> done() {
    return done.future();
  }

  @Override
  public void onEvents(EventRun run) {
    run.events().forEach(event -> relay(EventCodec.readPublished(event.tree()).event()));
  }

  private void relay(Event event) {
    Payload data = event.data();
    if (data instanceof Output output) {
      (output.stream() == Channel.STDOUT ? stdout : stderr).add(output);
    } else if (data instanceof MessageCompleted message) {
      replies.output(
          message.text()
              + (event.full() == null
                  ? ""
                  : "\n[whole text: /v1/blobs/" + event.full().blob() + "]"));
    } else if (data instanceof Media media) {
      relay(media.content());
    } else if (data instanceof InteractionRequested asked) {
      replies.ask(question(asked));
    } else if (data instanceof Notice notice && notice.level().equals("error")) {
      replies.event(SessionEvent.Kind.SESSION_ERROR, notice.text());
    } else if (data instanceof Notice notice) {
      replies.error(notice.text());
    } else if (data instanceof McpFailed
        || data instanceof NetworkDenied
        || data instanceof BudgetWarning) {
      Remarks.on(data).ifPresent(replies::error);
    } else if (data instanceof TurnCompleted turn) {
      flush();
      if (turn.error() != null) {
        replies.error(turn.error().message());
      }
    } else if (data instanceof SessionStopped stopped) {
      flush();
      replies.event(SessionEvent.Kind.SESSION_STOPPED, stopped.reason());
    }
  }

  @Override
  public void onEnd() {
    replies.written().onComplete(sent -> done.complete());
  }

  @Override
  public void onFailure(Throwable cause) {
    replies.event(SessionEvent.Kind.SESSION_ERROR, Problem.of(cause).detail());
    replies.written().onComplete(sent -> done.complete());
  }

  private void relay(Blob file) {
    if (file.bytes() > MAX_MEDIA_BYTES) {
      replies.output("[" + file.contentType() + ": /v1/blobs/" + file.blob() + "]");
      return;
    }
    replies.media(
        () ->
            vertx.executeBlocking(
                () ->
                    MediaChunk.newBuilder()
                        .setContent(ByteString.copyFrom(blobs.read(file)))
                        .setContentType(file.contentType())
                        .setFileName(requireNonNullElse(file.name(), ""))
                        .build(),
                false));
  }

  private void flush() {
    stdout.showEarly();
    stderr.showEarly();
  }

  private static String question(InteractionRequested asked) {
    if (asked.questions().isEmpty()) {
      return Stream.of(
              Stream.of("Allow " + asked.title() + "? Reply yes or no."),
              Stream.ofNullable(asked.warning()),
              Stream.ofNullable(asked.url()),
              asked.changes().stream()
                  .map(file -> file.path() + "\n" + requireNonNullElse(file.diff(), "")))
          .flatMap(parts -> parts)
          .collect(Collectors.joining("\n"));
    }
    return asked.questions().stream()
        .map(question -> question.text() + " (" + String.join(", ", question.options()) + ")")
        .collect(Collectors.joining("\n"));
  }

  /** Joins the pieces of one stream's current line. */
  private final class Line {
    private final Consumer<String> show;
    private final StringBuilder pieces = new StringBuilder();
    private long timer = -1;
    private boolean shownEarly;

    Line(Consumer<String> show) {
      this.show = show;
    }

    void add(Output output) {
      vertx.cancelTimer(timer);
      Iterator<String> lines = output.lines().iterator();
      while (lines.hasNext()) {
        pieces.append(lines.next());
        if (lines.hasNext() || !output.partial()) {
          if (!shownEarly || !pieces.isEmpty()) {
            show.accept(pieces.toString());
          }
          pieces.setLength(0);
          shownEarly = false;
        }
      }
      if (pieces.length() >= MAX_LINE_CHARS) {
        showEarly();
      } else if (!pieces.isEmpty()) {
        timer = vertx.setTimer(PATIENCE.toMillis(), id -> showEarly());
      }
    }

    void showEarly() {
      if (!pieces.isEmpty()) {
        show.accept(pieces.toString());
        pieces.setLength(0);
        shownEarly = true;
      }
    }
  }
}
