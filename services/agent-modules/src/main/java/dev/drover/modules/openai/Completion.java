package dev.drover.modules.openai;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.agent.AgentContext;
import dev.drover.agent.loop.Loop;
import dev.drover.agent.protocol.Narrator;
import dev.drover.agent.stream.EventStreamReader;
import dev.drover.agent.stream.StreamReader;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload.ContextUpdated;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.TurnStatus;
import java.io.ByteArrayOutputStream;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import org.jspecify.annotations.Nullable;

/** One turn's request. It is sent again only while nothing of an answer has been shown. */
final class Completion {
  private final AgentContext context;
  private final Endpoint endpoint;
  private final Narrator narrator;
  private final byte[] body;
  private final int maxRetries;
  private int retries;
  private @Nullable Attempt attempt;
  private Loop.Timer retry = Loop.Timer.NONE;

  Completion(
      AgentContext context, Endpoint endpoint, Narrator narrator, byte[] body, int maxRetries) {
    this.context = context;
    this.endpoint = endpoint;
    this.narrator = narrator;
    this.body = body;
    this.maxRetries = maxRetries;
  }

  void send() {
    attempt = new Attempt();
  }

  void cancel() {
    retry.cancel();
    if (attempt != null) {
      attempt.exchange.cancel(true);
      attempt = null;
    }
  }

  private void retryOrFail(Failure why, Instant now) {
    cancel();
    Duration wait = Backoff.before(++retries, why.retryAt(), now);
    if (wait.compareTo(Backoff.LONGEST) > 0) {
      fail(
          why.withMessage(
              why.message()
                  + " It asks for a wait of "
                  + wait.plusSeconds(30).toMinutes()
                  + " min."));
    } else if (retries > maxRetries) {
      fail(why);
    } else {
      context.emit(
          Notice.warning(
              "%s Retry %d of %d in %.1f s."
                  .formatted(why.message(), retries, maxRetries, wait.toMillis() / 1000.0)));
      retry = context.loop().after(wait, this::send);
    }
  }

  private void fail(Failure why) {
    cancel();
    narrator.complete(new TurnCompleted(TurnStatus.FAILED, null, why, null));
  }

  /** One try. It reads a chunk at a time, and only while the log has room. */
  private final class Attempt implements Flow.Subscriber<List<ByteBuffer>> {
    final CompletableFuture<?> exchange;
    private final Chunks chunks = new Chunks(narrator, endpoint.model());
    private final StreamReader events =
        new EventStreamReader(context.maxMessageBytes(), chunks::accept);
    private final ByteArrayOutputStream whole = new ByteArrayOutputStream();
    private final CompletableFuture<HttpResponse.ResponseInfo> head = new CompletableFuture<>();
    private final CompletableFuture<Flow.Subscription> subscription = new CompletableFuture<>();

    Attempt() {
      exchange =
          context
              .http()
              .sendAsync(
                  endpoint.post(body),
                  info -> {
                    head.complete(info);
                    return HttpResponse.BodySubscribers.fromSubscriber(this);
                  });
      exchange.whenComplete((response, failure) -> onLoop(() -> ended(failure)));
    }

    @Override
    public void onSubscribe(Flow.Subscription given) {
      subscription.complete(given);
      given.request(1);
    }

    @Override
    public void onNext(List<ByteBuffer> buffers) {
      onLoop(
          () -> {
            buffers.forEach(this::read);
            if (chunks.isDone()) {
              ended(null);
            } else {
              context.whenWritable(() -> subscription.join().request(1));
            }
          });
    }

    @Override
    public void onError(Throwable failure) {}

    @Override
    public void onComplete() {}

    private void onLoop(Runnable task) {
      context
          .loop()
          .execute(
              () -> {
                if (equals(attempt)) {
                  task.run();
                }
              });
    }

    private void read(ByteBuffer buffer) {
      byte[] bytes = new byte[buffer.remaining()];
      buffer.get(bytes);
      if (head.join().statusCode() == 200 && !header("Content-Type").contains("json")) {
        events.accept(bytes);
      } else if (whole.size() + bytes.length <= context.maxMessageBytes()) {
        whole.writeBytes(bytes);
      } else {
        throw StreamReader.tooLarge(context.maxMessageBytes());
      }
    }

    private void ended(@Nullable Throwable failure) {
      Instant now = Instant.now();
      if (!head.isDone()) {
        retryOrFail(ApiErrors.unreachable(endpoint, failure), now);
        return;
      }
      if (head.join().statusCode() != 200) {
        refused(head.join(), now);
        return;
      }
      if (failure == null) {
        events.end();
        // A server may ignore "stream", and answer all at once.
        chunks.accept(whole.toString(UTF_8));
      }
      Optional<TurnCompleted> outcome = chunks.outcome(endpoint::redact, now);
      chunks.context().map(ContextUpdated::new).ifPresent(context::emit);
      if (outcome.isPresent()) {
        cancel();
        narrator.complete(outcome.get());
      } else if (chunks.hasShownText()) {
        fail(ApiErrors.broken("The model's answer broke off. Ask it to go on."));
      } else {
        // A whole reply that holds no answer is no outage: the URL may be that of a web page.
        String why = "The model's API at " + endpoint + " sent no answer.";
        retryOrFail(failure == null ? new Failure("api_error", why) : ApiErrors.broken(why), now);
      }
    }

    private void refused(HttpResponse.ResponseInfo reply, Instant now) {
      String text = whole.toString(UTF_8);
      String message =
          "The model's API answered %d: %s"
              .formatted(reply.statusCode(), endpoint.redact(Chunks.errorIn(text)));
      Failure why =
          ApiErrors.withReset(
              ApiErrors.of(message, reply.statusCode(), Chunks.parse(text).path("error"), now),
              reply.headers(),
              now);
      if (why.isTemporary()) {
        retryOrFail(why, now);
      } else {
        fail(why);
      }
    }

    private String header(String name) {
      return head.join().headers().firstValue(name).orElse("");
    }
  }
}
