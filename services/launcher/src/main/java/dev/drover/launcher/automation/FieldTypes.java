package dev.drover.launcher.automation;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.api.NewBatch;
import dev.drover.model.api.NewSession;
import dev.drover.model.api.NewTask;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The Java type that each part of an automation's JSON is bound to. */
final class FieldTypes {
  /** Of a part that may hold any JSON, or that Drover does not know. */
  static final Type ANY = JsonNode.class;

  /** A batch's item, which the gateway lays over the batch's task. */
  private record Item(String key, String prompt, @JsonUnwrapped NewTask task) {}

  /** The parts that travel as trees, and that the gateway binds later. */
  private static final Map<String, Type> TREES =
      Map.of("task", NewTask.class, "batch", NewBatch.class, "items", Item[].class);

  private FieldTypes() {}

  static Type ofField(Type owner, String name) {
    if (owner instanceof ParameterizedType map && map.getRawType() == Map.class) {
      return map.getActualTypeArguments()[1];
    }
    if (!(owner instanceof Class<?> type) || !type.isRecord()) {
      return ANY;
    }
    for (RecordComponent component : type.getRecordComponents()) {
      JsonProperty renamed = component.getAccessor().getAnnotation(JsonProperty.class);
      if (isUnwrapped(component)) {
        Type inner = ofField(component.getType(), name);
        if (!inner.equals(ANY)) {
          return inner;
        }
      } else if (name.equals(renamed == null ? component.getName() : renamed.value())) {
        return TREES.getOrDefault(name, component.getGenericType());
      }
    }
    return ANY;
  }

  /** Empty unless it is a list. */
  static Optional<Type> ofItems(Type type) {
    if (type instanceof ParameterizedType list && list.getRawType() == List.class) {
      return Optional.of(list.getActualTypeArguments()[0]);
    }
    return type instanceof Class<?> array
        ? Optional.ofNullable(array.getComponentType())
        : Optional.empty();
  }

  static boolean isFlag(Type type) {
    return type == boolean.class || type == Boolean.class;
  }

  static boolean isNumber(Type type) {
    return Set.<Type>of(Integer.class, Long.class, Double.class).contains(type);
  }

  static boolean isText(Type type) {
    return type == String.class || (type instanceof Class<?> named && named.isEnum());
  }

  /** A task writes its session's fields beside its own by hand, with no annotation. */
  private static boolean isUnwrapped(RecordComponent component) {
    return component.getAccessor().isAnnotationPresent(JsonUnwrapped.class)
        || component.getType() == NewSession.class;
  }
}
