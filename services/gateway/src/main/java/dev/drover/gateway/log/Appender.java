package dev.drover.gateway.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.gateway.store.AppendOutcome;
import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.SessionId;
import dev.drover.model.event.Event;
import dev.drover.model.event.EventCodec;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.SessionCreated;
import dev.drover.model.event.Payload.SessionResumed;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.kafka.Sender;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/**
 * Appends events, and answers with what the fold made of them when they were read back. So a reply
 * is the verdict that every gateway reaches, and a client reads its own writes.
 */
public final class Appender {
  static final String REPLY_HEADER = "drover-reply";

  private static final Duration PATIENCE = Duration.ofSeconds(10);
  private static final long MAX_UNSENT_BYTES = 24 << 20;

  private final Context context;
  private final Sender sender;
  private final String topic;
  private final Blobs blobs;
  private final String self = Ids.random();
  private final Map<String, Promise<AppendOutcome>> waiting = new HashMap<>();
  private long serial;
  private long unsentBytes;

  Appender(Context context, Sender sender, String topic, Blobs blobs) {
    this.context = context;
    this.sender = sender;
    this.topic = topic;
    this.blobs = blobs;
  }

  /** Events that need no blob enter the log in the order of these calls. */
  public Future<AppendOutcome> append(Event event) {
    byte[] whole = EventCodec.encode(event);
    if (unsentBytes > MAX_UNSENT_BYTES) {
      return Future.failedFuture(
          ErrorCode.OVERLOADED.exception("Kafka is not taking writes fast enough. Try again."));
    }
    unsentBytes += whole.length;
    String tag = self + "/" + ++serial;
    Promise<AppendOutcome> outcome = Promise.promise();
    waiting.put(tag, outcome);
    long timer = context.owner().setTimer(PATIENCE.toMillis(), id -> outcome.tryFail(unknown()));

    Future<byte[]> value =
        Blobs.fits(whole) && !hasAttachments(event.data())
            ? Future.succeededFuture(whole)
            : context.executeBlocking(() -> blobs.encodeToFit(claimAttachments(event)), false);
    value
        .onFailure(outcome::tryFail)
        .compose(bytes -> send(event.session(), bytes, tag))
        .onFailure(failure -> outcome.tryFail(unknown()))
        .onComplete(sent -> unsentBytes -= whole.length);
    return outcome
        .future()
        .andThen(
            done -> {
              waiting.remove(tag);
              context.owner().cancelTimer(timer);
            });
  }

  void reply(String tag, AppendOutcome outcome) {
    Promise<AppendOutcome> promise = waiting.get(tag);
    if (promise != null) {
      promise.tryComplete(outcome);
    }
  }

  private static boolean hasAttachments(@Nullable Payload data) {
    if (data instanceof SessionCreated created) {
      return hasAttachments(created.prompt());
    }
    return data instanceof SessionResumed resumed
        ? hasAttachments(resumed.note())
        : data instanceof PromptSubmitted prompt && !prompt.attachments().isEmpty();
  }

  /** A session gets its own copy of an upload, which is erased with it. */
  private Event claimAttachments(Event event) {
    UnaryOperator<PromptSubmitted> claim =
        prompt ->
            prompt.withAttachments(
                prompt.attachments().stream()
                    .map(upload -> blobs.claim(event.session(), upload))
                    .toList());
    if (event.data() instanceof SessionCreated created && created.prompt() != null) {
      return event.withData(
          new SessionCreated(created.settings(), claim.apply(created.prompt()), created.by()),
          null);
    }
    if (event.data() instanceof SessionResumed resumed && resumed.note() != null) {
      return event.withData(
          new SessionResumed(resumed.reason(), resumed.by(), claim.apply(resumed.note())), null);
    }
    return event.data() instanceof PromptSubmitted prompt
        ? event.withData(claim.apply(prompt), null)
        : event;
  }

  private Future<Long> send(SessionId session, byte[] value, String tag) {
    RecordHeader reply = new RecordHeader(REPLY_HEADER, tag.getBytes(UTF_8));
    return Future.fromCompletionStage(sender.send(topic, session.value(), value, reply), context);
  }

  private static DroverException unknown() {
    return ErrorCode.OUTCOME_UNKNOWN.exception(
        "Kafka has not confirmed the write, which may yet succeed. Repeat it with the same idempotency key.");
  }
}
