package dev.drover.gateway.face.grpc;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.Value;
import com.google.protobuf.util.JsonFormat;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.store.EventPage;
import dev.drover.gateway.store.PublishedEvent;
import dev.drover.model.event.EventTypes;
import dev.drover.model.json.Json;
import dev.drover.proto.v1.Event;

/** Converts between the API's JSON and its protobuf messages, whose fields have the same names. */
final class Protos {
  /** One level of JSON takes three in a Struct, and protobuf's parsers stop at a hundred. */
  private static final int MAX_DEPTH = 28;

  private final JsonFormat.Parser parser = JsonFormat.parser().ignoringUnknownFields();
  private final JsonFormat.Printer printer = JsonFormat.printer().omittingInsignificantWhitespace();

  ObjectNode json(Message request) {
    try {
      ObjectNode json = Json.parseObject(printer.print(request).getBytes(UTF_8));
      NestedOptions.flatten(request.getDescriptorForType(), json);
      return json;
    } catch (InvalidProtocolBufferException e) {
      throw Problem.invalid("The request has no JSON form: a Value in it is empty or not finite.");
    }
  }

  /** Fills the builder from an operation's reply. */
  <B extends Message.Builder> B fill(B builder, Object result) {
    if (result instanceof EventPage page) {
      dev.drover.proto.v1.EventPage.Builder events =
          dev.drover.proto.v1.EventPage.newBuilder().setMore(page.more());
      page.events().forEach(event -> events.addEvents(event(event)));
      builder.mergeFrom(events.build());
      return builder;
    }
    JsonNode json = Json.tree(result);
    fitValues(builder.getDescriptorForType(), json);
    return merge(builder, json);
  }

  Event event(PublishedEvent published) {
    ObjectNode json = (ObjectNode) published.tree();
    JsonNode data = json.path("data");
    json.retain("seq", "session", "type", "time", "turn", "epoch", "truncated", "full");
    Event.Builder event = merge(Event.newBuilder(), json);
    FieldDescriptor field =
        EventTypes.all().containsKey(published.type()) && depthOf(data) <= MAX_DEPTH
            ? Event.getDescriptor().findFieldByName(published.type().replace('.', '_'))
            : null;
    return field == null
        ? event.setJson(Json.text(data)).build()
        : event.setField(field, merge(event.newBuilderForField(field), data).build()).build();
  }

  private <B extends Message.Builder> B merge(B builder, JsonNode json) {
    NestedOptions.nest(builder.getDescriptorForType(), json);
    try {
      parser.merge(Json.text(json), builder);
      return builder;
    } catch (InvalidProtocolBufferException e) {
      throw new IllegalStateException("The JSON does not fit " + builder.getClass(), e);
    }
  }

  /**
   * Leaves out each {@code Value} that nests too deeply, which an event still has as JSON. A field
   * {@code x_json} gets the text of {@code x} in any case, as a {@code Value} also rounds long
   * numbers.
   */
  private static void fitValues(Descriptor message, JsonNode json) {
    if (!(json instanceof ObjectNode object)) {
      json.forEach(item -> fitValues(message, item));
      return;
    }
    for (FieldDescriptor field : message.getFields()) {
      JsonNode value = object.get(field.getJsonName());
      if (value == null || field.getType() != FieldDescriptor.Type.MESSAGE || field.isMapField()) {
        continue;
      }
      if (!field.getMessageType().equals(Value.getDescriptor())) {
        fitValues(field.getMessageType(), value);
        continue;
      }
      FieldDescriptor text = message.findFieldByName(field.getName() + "_json");
      if (text != null) {
        object.put(text.getJsonName(), Json.text(value));
      }
      if (depthOf(value) >= MAX_DEPTH) {
        object.remove(field.getJsonName());
      }
    }
  }

  private static int depthOf(JsonNode node) {
    return node.isContainerNode()
        ? 1 + node.valueStream().mapToInt(Protos::depthOf).max().orElse(0)
        : 0;
  }
}
