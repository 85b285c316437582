package dev.drover.gateway.contract;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import dev.drover.model.event.EventTypes;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Compares records with protobuf messages, field by field and in both directions. The gRPC face
 * converts through JSON, so a field that only one side has would be dropped without a word.
 */
final class ProtoComparison {
  private static final Map<Class<?>, String> SCALARS =
      Map.ofEntries(
          Map.entry(String.class, "string"),
          Map.entry(boolean.class, "bool"),
          Map.entry(Boolean.class, "bool"),
          Map.entry(int.class, "int32"),
          Map.entry(Integer.class, "int32"),
          Map.entry(long.class, "int64"),
          Map.entry(Long.class, "int64"),
          Map.entry(double.class, "double"),
          Map.entry(Double.class, "double"),
          Map.entry(Duration.class, "string"),
          Map.entry(Instant.class, "google.protobuf.Timestamp"),
          Map.entry(ObjectNode.class, "google.protobuf.Struct"),
          Map.entry(JsonNode.class, "google.protobuf.Value"));

  private final SortedSet<String> differences = new TreeSet<>();
  private final Set<List<Object>> compared = new HashSet<>();

  /** One sentence for each difference that has been found. */
  SortedSet<String> differences() {
    return differences;
  }

  /** Compares them and all that they hold. {@code beside} names fields that belong to the call. */
  void compare(Class<?> record, Descriptor message, String... beside) {
    if (!compared.add(List.of(record, message, List.of(beside)))) {
      return;
    }
    Map<String, FieldDescriptor> unmatched = new TreeMap<>();
    fieldsOf(message).forEach(field -> unmatched.put(field.getJsonName(), field));
    for (WireField field : WireField.of(record)) {
      if (record == Envelopes.Event.class && field.name().equals("data")) {
        EventTypes.all().forEach((type, data) -> compareEvent(type, data, unmatched));
        continue;
      }
      FieldDescriptor twin = unmatched.remove(field.name());
      if (twin == null) {
        lacks(message.getName(), field.name());
      } else {
        compare(field.type(), twin);
      }
    }
    Stream.of(beside)
        .filter(name -> unmatched.remove(name) == null)
        .forEach(name -> lacks(message.getName(), name));
    unmatched
        .keySet()
        .forEach(name -> differences.add("record " + record.getSimpleName() + " lacks " + name));
  }

  private void compareEvent(String type, Class<?> data, Map<String, FieldDescriptor> unmatched) {
    String name = type.replace('.', '_');
    unmatched.values().stream()
        .filter(field -> field.getName().equals(name))
        .findFirst()
        .ifPresentOrElse(
            field -> compare(data, unmatched.remove(field.getJsonName()).getMessageType()),
            () -> lacks("Event", name));
  }

  private void compare(JavaType type, FieldDescriptor field) {
    boolean isList = field.isRepeated() && !field.isMapField();
    if (type.isMapLikeType() != field.isMapField() || type.isCollectionLikeType() != isList) {
      differs(field, type.isMapLikeType() ? "a map" : isList ? "not repeated" : "repeated");
      return;
    }
    JavaType element = WireField.written(type.isContainerType() ? type.getContentType() : type);
    FieldDescriptor value =
        field.isMapField() ? field.getMessageType().findFieldByName("value") : field;
    boolean isMessage = value.getType() == FieldDescriptor.Type.MESSAGE;
    if (element.isRecordType() && isMessage) {
      compare(element.getRawClass(), value.getMessageType());
      return;
    }
    String actual =
        isMessage
            ? value.getMessageType().getFullName()
            : value.getType().name().toLowerCase(Locale.ROOT);
    if (!actual.equals(protoTypeOf(element))) {
      differs(field, protoTypeOf(element));
    }
  }

  private static String protoTypeOf(JavaType type) {
    if (type.isCollectionLikeType()) {
      return "google.protobuf.ListValue";
    }
    return type.isEnumType() ? "string" : SCALARS.getOrDefault(type.getRawClass(), "a message");
  }

  /** The gRPC face puts the fields of {@code SessionOptions options} beside the others. */
  private static Stream<FieldDescriptor> fieldsOf(Descriptor message) {
    return message.getFields().stream()
        .flatMap(
            field ->
                field.getName().equals("options")
                        && field.toProto().getTypeName().endsWith(".SessionOptions")
                    ? fieldsOf(field.getMessageType())
                    : Stream.of(field));
  }

  private void lacks(String message, String field) {
    differences.add("message " + message + " lacks " + field);
  }

  private void differs(FieldDescriptor field, String expected) {
    differences.add(
        "%s.%s should be %s"
            .formatted(field.getContainingType().getName(), field.getName(), expected));
  }
}
