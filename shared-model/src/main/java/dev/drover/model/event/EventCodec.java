package dev.drover.model.event;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.model.DroverException;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.event.Payload.SessionParked;
import dev.drover.model.event.Payload.SessionShared;
import dev.drover.model.internal.Bounds;
import dev.drover.model.internal.FoldVersions;
import dev.drover.model.json.Json;
import dev.drover.model.json.MalformedJsonException;
import java.time.Instant;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The JSON of events. A client's form is the stored form with {@code seq} put in front, so fields
 * and types from a later release pass through a gateway untouched.
 */
public final class EventCodec {
  /** The version of the stored form. */
  public static final int FORMAT = 1;

  /**
   * The version of the fold's rules. A record says in {@code fold} which it needs, so gateways can
   * be upgraded one by one until a new feature is used.
   */
  public static final int FOLD = 3;

  private EventCodec() {}

  private record Envelope(
      @Nullable Long seq,
      SessionId session,
      String type,
      Instant time,
      @Nullable PromptId turn,
      @Nullable Integer epoch,
      JsonNode data,
      @Nullable Boolean truncated,
      @Nullable Blob full,
      @Nullable Integer ack,
      @Nullable Request request,
      int v,
      @Nullable Integer fold) {

    Event with(Payload payload) {
      return new Event(
          session,
          time,
          payload,
          turn,
          requireNonNullElse(epoch, 0),
          requireNonNullElse(ack, 0),
          request,
          full);
    }
  }

  /**
   * The value of the event's Kafka record.
   *
   * @throws DroverException if {@link #decode} could not read it back, so every reader would skip
   *     it
   */
  public static byte[] encode(Event event) {
    Bounds.checkStorable(event);
    // In a session's snapshot these users are JSON names, which have limits that text has not.
    if (event.data() instanceof SessionShared shared) {
      Bounds.checkStorable(Map.of(shared.user(), true));
    } else if (event.data() instanceof SessionParked parked && parked.user() != null) {
      Bounds.checkStorable(Map.of(parked.user(), true));
    }
    int fold = FoldVersions.neededFor(event.data());
    return Json.bytes(
        new Envelope(
            null,
            event.session(),
            event.type(),
            event.time(),
            event.turn(),
            event.epoch() == 0 ? null : event.epoch(),
            Json.object().pojoNode(event.data()),
            event.full() == null ? null : true,
            event.full(),
            event.ack() == 0 ? null : event.ack(),
            event.request(),
            FORMAT,
            fold == 1 ? null : fold));
  }

  /**
   * Reads a Kafka record's value.
   *
   * @throws MalformedJsonException if it is no event; every reader skips such a record
   * @throws NewerFormatException if a later release wrote it and a reader must not go past it
   */
  public static Event decode(byte[] stored) {
    if (stored.length < 2 || stored[0] != '{' || stored[1] == 0) {
      throw new MalformedJsonException(
          "a record is one UTF-8 object that starts at its first byte");
    }
    JsonNode json = Json.read(stored, JsonNode.class);
    if (json.path("v").asInt() > FORMAT || json.path("fold").asInt() > FOLD) {
      throw new NewerFormatException();
    }
    Envelope envelope = Json.convert(json, Envelope.class);
    if (envelope.v() != FORMAT || json.has("seq")) {
      throw new MalformedJsonException("a record has the format version in 'v', and no 'seq'");
    }
    return envelope.with(payload(envelope.type(), envelope.data()));
  }

  /** Binds an event's {@code data}. A type that this release lacks is {@link Payload.Unknown}. */
  public static Payload payload(String type, JsonNode data) {
    if (!data.isObject()) {
      throw new MalformedJsonException("'data' must be an object");
    }
    Class<? extends Payload> known = EventTypes.all().get(type);
    return known == null ? new Payload.Unknown(type, data) : Json.convert(data, known);
  }

  /**
   * A record's value without the ciphertext of secret answers, which only workers have a use for.
   */
  public static byte[] withoutCiphertext(byte[] stored) {
    try {
      JsonNode json = Json.read(stored, JsonNode.class);
      return json.path("data") instanceof ObjectNode data && data.remove("encrypted") != null
          ? Json.bytes(json)
          : stored;
    } catch (MalformedJsonException noEvent) {
      return stored;
    }
  }

  /** What clients get for a record that {@link #decode} took: one line of JSON. */
  public static byte[] publish(long seq, byte[] stored) {
    byte[] head = ("{\"seq\":" + seq + ",").getBytes(UTF_8);
    byte[] line = Arrays.copyOf(head, head.length + stored.length - 1);
    System.arraycopy(stored, 1, line, head.length, stored.length - 1);
    if (!ByteScan.hasControl(stored)) {
      return line;
    }
    for (int i = head.length; i < line.length; i++) {
      // In valid JSON these two bytes can only be white space.
      if (line[i] == '\n' || line[i] == '\r') {
        line[i] = ' ';
      }
    }
    return line;
  }

  /**
   * Reads an event as a gateway serves it. Data that a later release changed beyond recognition
   * comes back as {@link Payload.Unknown}, so an old client keeps reading.
   */
  public static Entry readPublished(JsonNode json) {
    Envelope envelope = Json.convert(json, Envelope.class);
    Payload data;
    try {
      data = payload(envelope.type(), envelope.data());
    } catch (MalformedJsonException e) {
      data = new Payload.Unknown(envelope.type(), envelope.data());
    }
    return new Entry(requireNonNullElse(envelope.seq(), 0L), envelope.with(data));
  }
}
