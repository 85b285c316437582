package dev.drover.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.api.RunningRequest;
import dev.drover.model.json.Json;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * The lines of JSON with which a gateway answers a request that takes long: one each second, and
 * then the outcome.
 */
final class ProgressLines implements Flow.Subscriber<String> {
  static final String TYPE = "application/x-ndjson";

  /** One line is asked for at a time. Empty stands for the end of the response. */
  private final BlockingQueue<Optional<String>> lines = new LinkedBlockingQueue<>();

  private final CompletableFuture<Flow.Subscription> subscription = new CompletableFuture<>();

  /** Completes when the gateway has begun to answer in lines. */
  CompletableFuture<?> begun() {
    return subscription;
  }

  /** Gathers any other kind of response whole. */
  HttpResponse.BodySubscriber<byte[]> subscriberFor(HttpResponse.ResponseInfo response) {
    return response.headers().allValues("Content-Type").contains(TYPE)
        ? HttpResponse.BodySubscribers.fromLineSubscriber(this, over -> new byte[0], UTF_8, "\n")
        : HttpResponse.BodySubscribers.ofByteArray();
  }

  /** Returns the last line, which has a {@code result}, a {@code download} or an {@code error}. */
  JsonNode awaitOutcome(Duration longestSilence, Consumer<RunningRequest> onProgress)
      throws IOException, InterruptedException {
    String doing = "";
    while (true) {
      subscription.join().request(1);
      Optional<String> next = lines.poll(longestSilence.toMillis(), TimeUnit.MILLISECONDS);
      if (next == null) {
        throw new HttpTimeoutException("The gateway has fallen silent.");
      }
      String text = next.orElseThrow(() -> new IOException("The response was cut off."));
      JsonNode line = Json.read(text.getBytes(UTF_8), JsonNode.class);
      if (line.has("result") || line.has("download") || line.has("error")) {
        return line;
      }
      if (line.has("progress")) {
        RunningRequest progress = Json.convert(line.get("progress"), RunningRequest.class);
        if (!progress.doing().equals(doing)) {
          doing = progress.doing();
          onProgress.accept(progress);
        }
      }
    }
  }

  @Override
  public void onSubscribe(Flow.Subscription given) {
    subscription.complete(given);
  }

  @Override
  public void onNext(String line) {
    lines.add(Optional.of(line));
  }

  @Override
  public void onError(Throwable failure) {
    onComplete();
  }

  @Override
  public void onComplete() {
    lines.add(Optional.empty());
  }
}
