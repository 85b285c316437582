package dev.drover.gateway.api;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.SerializationFeature;
import dev.drover.gateway.loop.Requester;
import dev.drover.model.Ids;
import dev.drover.model.api.RunningRequest;
import dev.drover.model.event.Request;
import dev.drover.model.json.Json;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Who asks, and under which idempotency key.
 *
 * @param traceparent the W3C trace context that came with it
 * @param abandoned completes once nobody waits for the answer, as when the caller has hung up
 * @param progress hears what a worker is doing for the call
 * @param downloads the caller gets the content of a blob in the result, and not its id
 */
public record Call(
    Caller caller,
    @Nullable String key,
    @Nullable String traceparent,
    Future<Void> abandoned,
    Consumer<RunningRequest> progress,
    boolean downloads) {
  private static final Pattern TRACEPARENT =
      Pattern.compile("00-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}");
  private static final int MAX_KEY_CHARS = 255;

  public Call {
    checkKey(key);
    // The standard has a malformed one ignored.
    traceparent =
        traceparent != null && TRACEPARENT.matcher(traceparent).matches() ? traceparent : null;
  }

  /** For a face that shows no progress. */
  public Call(
      Caller caller, @Nullable String key, @Nullable String traceparent, Future<Void> abandoned) {
    this(caller, key, traceparent, abandoned, unheard -> {}, false);
  }

  /** A call that the gateway itself makes for that caller, and never abandons. */
  public static Call onBehalfOf(Caller caller, @Nullable String key) {
    return new Call(caller, key, null, Promise.<Void>promise().future());
  }

  public static void checkKey(@Nullable String key) {
    if (key != null && (key.isEmpty() || key.length() > MAX_KEY_CHARS)) {
      throw Problem.invalid("An idempotency key has 1 to " + MAX_KEY_CHARS + " characters.");
    }
  }

  /** The id of the {@link #request} that this account makes with this key. */
  public static String requestId(String account, String key) {
    return Ids.digest(account, key);
  }

  /** The name that the log records. */
  public String user() {
    return caller.name();
  }

  /** For slow work that ends with this call. A session's agent takes its owner's share. */
  public Requester requester() {
    return new Requester(caller.name(), abandoned, progress);
  }

  /** An id that is new for each call, and the same for its repeats. */
  public String derivedId() {
    return key == null ? Ids.random() : requestId(caller.account(), key);
  }

  /** What marks this call's event, if it has a key. {@code asked} tells a repeat from a reuse. */
  public @Nullable Request request(String operation, @Nullable Object... asked) {
    return key == null
        ? null
        : new Request(requestId(caller.account(), key), Ids.digest(operation, canonical(asked)));
  }

  private static String canonical(Object asked) {
    try {
      return Json.mapper()
          .writer(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS)
          .writeValueAsString(asked);
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException(e);
    }
  }
}
