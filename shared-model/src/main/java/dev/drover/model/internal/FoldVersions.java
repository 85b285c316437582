package dev.drover.model.internal;

import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Derives the version of the fold that a record needs from its {@link SinceFold} marks. */
public final class FoldVersions {
  /** For each type that can hold a mark, the version that a value of it needs. */
  private static final ClassValue<List<ToIntFunction<Object>>> NEEDS =
      new ClassValue<>() {
        @Override
        protected List<ToIntFunction<Object>> computeValue(Class<?> type) {
          return type.isEnum()
              ? needsOfEnum(type)
              : type.isRecord() ? needsOfRecord(type) : List.of();
        }
      };

  private FoldVersions() {}

  /** The highest mark in the value and in the records inside it, or 1. */
  public static int neededFor(@Nullable Object value) {
    int version = 1;
    if (value != null) {
      for (ToIntFunction<Object> need : NEEDS.get(value.getClass())) {
        version = Math.max(version, need.applyAsInt(value));
      }
    }
    return version;
  }

  private static List<ToIntFunction<Object>> needsOfEnum(Class<?> type) {
    Map<String, Integer> marked =
        Stream.of(type.getFields())
            .filter(constant -> constant.isAnnotationPresent(SinceFold.class))
            .collect(Collectors.toMap(Field::getName, FoldVersions::markOf));
    return marked.isEmpty()
        ? List.of()
        : List.of(value -> marked.getOrDefault(((Enum<?>) value).name(), 1));
  }

  private static List<ToIntFunction<Object>> needsOfRecord(Class<?> type) {
    List<ToIntFunction<Object>> needs = new ArrayList<>();
    if (type.isAnnotationPresent(SinceFold.class)) {
      int version = markOf(type);
      needs.add(value -> version);
    }
    for (Method method : type.getMethods()) {
      if (method.isAnnotationPresent(SinceFold.class)) {
        int version = markOf(method);
        needs.add(value -> isSet(Records.read(method, value)) ? version : 1);
      }
    }
    for (RecordComponent component : type.getRecordComponents()) {
      if (component.getType() != type && !NEEDS.get(component.getType()).isEmpty()) {
        Method accessor = component.getAccessor();
        needs.add(value -> neededFor(Records.read(accessor, value)));
      }
    }
    return List.copyOf(needs);
  }

  private static boolean isSet(@Nullable Object value) {
    return value != null && !value.equals(false);
  }

  private static int markOf(AnnotatedElement marked) {
    return marked.getAnnotation(SinceFold.class).value();
  }
}
