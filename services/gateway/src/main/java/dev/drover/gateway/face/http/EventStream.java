package dev.drover.gateway.face.http;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.face.Streams;
import dev.drover.gateway.sessions.EventQueries;
import dev.drover.gateway.store.PublishedEvent;
import dev.drover.gateway.stream.EventRun;
import dev.drover.gateway.stream.Outlet;
import dev.drover.gateway.stream.Subscriber;
import dev.drover.gateway.stream.Subscription;
import dev.drover.model.Text;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;

/** A session's events as server-sent events. Each has its seq as its id, and no event name. */
final class EventStream implements Subscriber {
  private static final String TYPE = "text/event-stream";

  /** The most that a message adds to its record. */
  private static final int FRAMING_BYTES = 64;

  private static final EventRun.Encoding<Buffer> MESSAGES = EventStream::messagesOf;

  private final HttpServerResponse response;

  private EventStream(HttpServerResponse response) {
    this.response = response;
  }

  static boolean isAskedFor(HttpServerRequest request) {
    return requireNonNullElse(request.getHeader("Accept"), "").contains(TYPE);
  }

  static Future<Void> open(
      RoutingContext context,
      Streams streams,
      ObjectNode parameters,
      Caller caller,
      Duration heartbeat) {
    String resumeAt = context.request().getHeader("Last-Event-ID");
    if (resumeAt != null && !resumeAt.isEmpty()) {
      // A browser reconnects with the URL that it began with.
      parameters.put("after", resumeAt).remove("tail");
    }
    Future<Void> ended = Responses.ended(context);
    Promise<Problem> withdrawn = Promise.promise();
    return streams
        .locate(parameters, caller, ended, withdrawn::complete)
        .onSuccess(start -> stream(context, streams, start, ended, withdrawn.future(), heartbeat))
        .mapEmpty();
  }

  private static void stream(
      RoutingContext context,
      Streams streams,
      EventQueries.Start start,
      Future<Void> ended,
      Future<Problem> withdrawn,
      Duration heartbeat) {
    HttpServerResponse response = context.response();
    if (response.closed()) {
      return;
    }
    if (start.isAtEnd()) {
      // The one answer after which an EventSource stops reconnecting.
      response.setStatusCode(204).end();
      return;
    }
    response
        .setChunked(true)
        .putHeader("Content-Type", TYPE)
        .putHeader("Cache-Control", "no-store")
        .putHeader("X-Accel-Buffering", "no")
        .writeHead();
    Outlet outlet = Outlet.of(response);
    Subscription subscription = streams.follow(start, outlet, new EventStream(response), ended);
    long timer =
        context
            .vertx()
            .setPeriodic(
                heartbeat.toMillis(),
                id -> {
                  if (!outlet.isFull()) {
                    response.write(": ping\n\n");
                  }
                });
    ended.onComplete(over -> context.vertx().cancelTimer(timer));
    withdrawn.onSuccess(
        why -> {
          subscription.close();
          if (!response.ended()) {
            response.end(": " + why.code() + "\n\n");
          }
        });
  }

  @Override
  public void onEvents(EventRun run) {
    response.write(run.as(MESSAGES));
  }

  @Override
  public void onLive() {
    response.write(": live\n\n");
  }

  @Override
  public void onEnd() {
    response.end();
  }

  @Override
  public void onFailure(Throwable cause) {
    Problem problem = Problem.of(cause);
    response.end(": " + problem.code() + "\n: " + Text.oneLine(problem.detail(), 1000) + "\n\n");
  }

  private static Buffer messagesOf(EventRun run) {
    Buffer messages =
        Buffer.buffer(run.events().stream().mapToInt(event -> event.size() + FRAMING_BYTES).sum());
    for (PublishedEvent event : run.events()) {
      messages.appendString("id: " + event.seq() + "\ndata: ");
      messages.appendBytes(event.bytes()).appendString("\n\n");
    }
    return messages;
  }
}
