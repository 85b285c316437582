package dev.drover.gateway.face.http;

import dev.drover.gateway.api.Problem;
import dev.drover.gateway.face.ConnectionTuning;
import dev.drover.model.api.RunningRequest;
import dev.drover.model.event.Blob;
import io.vertx.core.Future;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The response to a request that may take minutes. A client that accepts lines of JSON gets the
 * progress in them, and then the outcome. Any other hears nothing until the outcome, so that its
 * status is right.
 */
final class ProgressResponse {
  private static final String JSON_LINES = "application/x-ndjson";
  private static final Duration TICK = Duration.ofSeconds(1);

  private final RoutingContext context;
  private final HttpServerResponse response;
  private final boolean wantsLines;
  private @Nullable RunningRequest unsent;

  ProgressResponse(RoutingContext context) {
    this.context = context;
    this.response = context.response();
    this.wantsLines =
        context.request().headers().getAll("Accept").stream()
            .anyMatch(types -> types.contains(JSON_LINES));
  }

  void report(RunningRequest progress) {
    unsent = progress;
    if (response.headWritten()) {
      tick();
    }
  }

  /**
   * @param isFile a blob in the result stands for its content
   * @param plainly sends a result that came before the first line
   */
  Future<Void> send(
      Future<?> result,
      boolean isFile,
      Duration heartbeat,
      Function<Future<?>, Future<Void>> plainly) {
    long timer =
        context.vertx().setPeriodic(Math.min(TICK.toMillis(), heartbeat.toMillis()), id -> tick());
    return result.transform(
        done -> {
          context.vertx().cancelTimer(timer);
          if (!response.headWritten()) {
            return plainly.apply(result);
          }
          String name = isFile && done.result() instanceof Blob ? "download" : "result";
          return response.end(
              Responses.line(
                  done.succeeded()
                      ? Map.of(name, done.result())
                      : Map.of("error", Responses.bodyOf(Problem.of(done.cause())))));
        });
  }

  private void tick() {
    if (response.closed() || response.ended()) {
      return;
    }
    if (!wantsLines) {
      ConnectionTuning.putOffIdleTimeout(context.request().connection());
    } else if (!response.writeQueueFull()) {
      if (!response.headWritten()) {
        // The second header keeps nginx from gathering the lines.
        Responses.head(response, 200, JSON_LINES)
            .putHeader("X-Accel-Buffering", "no")
            .setChunked(true);
      }
      response.write(Responses.line(unsent == null ? Map.of() : Map.of("progress", unsent)));
      unsent = null;
    }
  }
}
