package dev.drover.gateway.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.drover.model.event.Entry;
import dev.drover.model.event.EventCodec;
import dev.drover.model.json.Json;

/** An accepted event as clients get it. Its JSON is made only when one of them asks. */
public final class PublishedEvent {
  private final long seq;
  private final String type;
  private final byte[] record;

  private PublishedEvent(long seq, String type, byte[] record) {
    this.seq = seq;
    this.type = type;
    this.record = record;
  }

  /** Of the value of a record that the fold has accepted. The bytes must never change. */
  public static PublishedEvent ofRecord(long seq, String type, byte[] record) {
    return new PublishedEvent(seq, type, record);
  }

  public long seq() {
    return seq;
  }

  public String type() {
    return type;
  }

  /** One line of JSON. */
  public String json() {
    return new String(bytes(), UTF_8);
  }

  /** The same in UTF-8, made anew. Subscribers share it through their {@code EventRun}. */
  public byte[] bytes() {
    return EventCodec.publish(
        seq, type.equals("interaction.resolved") ? EventCodec.withoutCiphertext(record) : record);
  }

  /** The value of its record, which lacks the seq. */
  byte[] record() {
    return record;
  }

  /** Of its record. */
  public int size() {
    return record.length;
  }

  /** Whether a later {@code .completed} event repeats its text. */
  public boolean isDelta() {
    return isDelta(type);
  }

  static boolean isDelta(String type) {
    return type.endsWith(".delta");
  }

  public Entry entry() {
    return EventCodec.readPublished(tree());
  }

  public JsonNode tree() {
    return Json.read(bytes(), JsonNode.class);
  }

  @JsonValue
  RawValue raw() {
    return new RawValue(json());
  }
}
