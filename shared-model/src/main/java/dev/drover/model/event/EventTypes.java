package dev.drover.model.event;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonTypeName;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The names of the payload types, read once from their annotations. */
public final class EventTypes {
  private static final Map<String, Class<? extends Payload>> BY_NAME =
      leaves(Payload.class)
          .filter(type -> type.isAnnotationPresent(JsonTypeName.class))
          .collect(
              Collectors.toUnmodifiableMap(
                  type -> type.getAnnotation(JsonTypeName.class).value(), type -> type));
  private static final Map<Class<?>, String> NAMES =
      BY_NAME.entrySet().stream().collect(Collectors.toMap(Map.Entry::getValue, Map.Entry::getKey));

  private EventTypes() {}

  /** Every type that this release knows, by name. */
  public static Map<String, Class<? extends Payload>> all() {
    return BY_NAME;
  }

  static String nameOf(Class<?> type) {
    return requireNonNull(NAMES.get(type));
  }

  private static Stream<Class<? extends Payload>> leaves(Class<?> type) {
    return type.isSealed()
        ? Arrays.stream(type.getPermittedSubclasses()).flatMap(EventTypes::leaves)
        : Stream.of(type.asSubclass(Payload.class));
  }
}
