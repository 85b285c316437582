package dev.drover.model.internal;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads and makes records by the names of their components. */
public final class Records {
  private record Shape(
      List<Method> accessors, Constructor<?> constructor, List<String> jsonNames) {}

  private static final ClassValue<Shape> SHAPES =
      new ClassValue<>() {
        @Override
        protected Shape computeValue(Class<?> type) {
          List<Method> accessors =
              Stream.of(type.getRecordComponents()).map(RecordComponent::getAccessor).toList();
          Constructor<?> constructor =
              call(
                  () ->
                      type.getDeclaredConstructor(
                          accessors.stream().map(Method::getReturnType).toArray(Class<?>[]::new)));
          constructor.setAccessible(true);
          accessors.forEach(accessor -> accessor.setAccessible(true));
          return new Shape(
              accessors, constructor, accessors.stream().flatMap(Records::jsonNames).toList());
        }
      };

  private Records() {}

  /** The components in their order, in a map that the caller may change. */
  public static Map<String, @Nullable Object> valuesOf(Record record) {
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    for (Method accessor : SHAPES.get(record.getClass()).accessors()) {
      values.put(accessor.getName(), call(() -> accessor.invoke(record)));
    }
    return values;
  }

  /** A component that the map lacks is null. A name that the record lacks is a mistake. */
  public static <T extends Record> T make(Class<T> type, Map<String, @Nullable Object> values) {
    Shape shape = SHAPES.get(type);
    Map<String, @Nullable Object> left = new HashMap<>(values);
    Object[] arguments =
        shape.accessors().stream().map(Method::getName).map(left::remove).toArray();
    if (!left.isEmpty()) {
      throw new IllegalArgumentException(type.getSimpleName() + " has no " + left.keySet());
    }
    return type.cast(call(() -> shape.constructor().newInstance(arguments)));
  }

  /** A copy of a record, with another value in one component. */
  @SuppressWarnings("unchecked") // A record is final, so its class is exactly T.
  public static <T extends Record> T with(T record, String component, @Nullable Object value) {
    Map<String, @Nullable Object> values = valuesOf(record);
    values.put(component, value);
    return make((Class<T>) record.getClass(), values);
  }

  /** The names in a record's JSON, with those of the records that are unwrapped into it. */
  public static List<String> jsonNames(Class<?> type) {
    return SHAPES.get(type).jsonNames();
  }

  /** Whether another record's fields stand beside this record's own in JSON. */
  public static boolean unwraps(Class<?> type) {
    return type.isRecord() && SHAPES.get(type).accessors().stream().anyMatch(Records::isUnwrapped);
  }

  static @Nullable Object read(Method getter, Object record) {
    return call(() -> getter.invoke(record));
  }

  private static Stream<String> jsonNames(Method accessor) {
    JsonProperty renamed = accessor.getAnnotation(JsonProperty.class);
    return isUnwrapped(accessor)
        ? jsonNames(accessor.getReturnType()).stream()
        : Stream.of(renamed == null ? accessor.getName() : renamed.value());
  }

  private static boolean isUnwrapped(Method accessor) {
    return accessor.isAnnotationPresent(JsonUnwrapped.class);
  }

  private interface Reflective<T> {
    T run() throws ReflectiveOperationException;
  }

  private static <T> T call(Reflective<T> action) {
    try {
      return action.run();
    } catch (ReflectiveOperationException e) {
      throw e.getCause() instanceof RuntimeException own ? own : new IllegalStateException(e);
    }
  }
}
