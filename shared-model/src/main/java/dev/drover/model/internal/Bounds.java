package dev.drover.model.internal;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.Durations;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The limits on every number, duration and time that comes from outside. They are far beyond any
 * real use, and near enough that no sum overflows and every value can be stored and read back. The
 * checks walk a record's components, so a new field is bounded without being named here.
 */
public final class Bounds {
  /** A hundred years, whose nanoseconds still fit in a {@code long}. */
  public static final Duration LONGEST = Duration.ofDays(36_500);

  /** The largest whole number that every JSON library keeps exactly. */
  public static final long LARGEST = (1L << 53) - 1;

  private static final Instant YEAR_0 = Instant.parse("0000-01-01T00:00:00Z");
  private static final Instant YEAR_10000 = Instant.parse("+10000-01-01T00:00:00Z");

  /** The {@code name} of a component whose fields stand beside its parent's is empty. */
  private record Component(String name, Method accessor, boolean nullable) {}

  private static final ClassValue<List<Component>> COMPONENTS =
      new ClassValue<>() {
        @Override
        protected List<Component> computeValue(Class<?> type) {
          return Stream.of(type.getRecordComponents())
              .filter(Bounds::canBreach)
              .map(
                  component -> {
                    Method accessor = component.getAccessor();
                    accessor.setAccessible(true);
                    return new Component(
                        accessor.isAnnotationPresent(JsonUnwrapped.class)
                            ? ""
                            : component.getName(),
                        accessor,
                        component.getAnnotatedType().isAnnotationPresent(Nullable.class)
                            || Collection.class.isAssignableFrom(component.getType())
                            || Map.class.isAssignableFrom(component.getType()));
                  })
              .toList();
        }
      };

  /** Says what a value must be, if it is not. A null is one that stands where none may. */
  private interface Rule {
    @Nullable String unmetBy(@Nullable Object value);
  }

  /** A value that a rule refuses, at a path of fields. */
  private record Breach(String field, String unmet) {
    Breach under(String parent) {
      return new Breach(
          parent.isEmpty() || field.isEmpty() ? parent + field : parent + "." + field, unmet);
    }
  }

  private Bounds() {}

  /** Throws {@code invalid_request}, naming the field and its limit, if a value is beyond it. */
  public static void check(Object request) {
    walk("", request, Bounds::unmetLimit);
  }

  /**
   * Throws {@code invalid_request} unless the record's JSON reads back as the same record. This
   * allows more than {@link #check}, as it also sees values that earlier releases accepted.
   */
  public static void checkStorable(Object record) {
    walk("", record, Bounds::unmetStorageLimit);
  }

  /** Both {@link #check} and {@link #checkStorable}, in one walk. */
  public static void checkWithinLimitsAndStorable(Object record) {
    walk("", record, Bounds::unmetEitherLimit);
  }

  /** Returns the duration, or throws as {@link #check} does. */
  public static Duration duration(String field, Duration value) {
    walk(field, value, Bounds::unmetLimit);
    return value;
  }

  /** Whether the time has a year of four digits, as RFC 3339 asks. */
  public static boolean allows(Instant time) {
    return !time.isBefore(YEAR_0) && time.isBefore(YEAR_10000);
  }

  /** Reading a component costs a call by reflection, so those that cannot matter are not read. */
  private static boolean canBreach(RecordComponent component) {
    Class<?> type = component.getType();
    return type != int.class
        && type != boolean.class
        && !(type == String.class
            && component.getAnnotatedType().isAnnotationPresent(Nullable.class));
  }

  private static @Nullable String unmetEitherLimit(@Nullable Object value) {
    String unmet = unmetLimit(value);
    // For any other value, the first rule includes the second.
    return unmet == null && value instanceof Duration ? unmetStorageLimit(value) : unmet;
  }

  private static @Nullable String unmetLimit(@Nullable Object value) {
    if (value instanceof Number number && !(Math.abs(number.doubleValue()) <= LARGEST)) {
      return "a number from -%1$d to %1$d".formatted(LARGEST);
    }
    if (value instanceof Duration duration) {
      return duration.compareTo(LONGEST) > 0 ? "at most " + Durations.format(LONGEST) : null;
    }
    return unmetStorageLimit(value);
  }

  private static @Nullable String unmetStorageLimit(@Nullable Object value) {
    if (value instanceof Instant time && !allows(time)) {
      return "a time in the years 0000 to 9999";
    }
    if (value instanceof Duration duration && !hasText(duration)) {
      return "a positive duration that nine digits and a unit can express";
    }
    if (value instanceof JsonNode tree && !ForeignJson.isStorable(tree)) {
      return ForeignJson.REQUIREMENT;
    }
    return value == null ? "free of nulls" : null;
  }

  private static boolean hasText(Duration duration) {
    try {
      return Durations.parse(Durations.format(duration)).isPresent();
    } catch (ArithmeticException e) {
      return false;
    }
  }

  private static void walk(String field, @Nullable Object value, Rule rule) {
    Breach breach = firstBreach(value, rule);
    if (breach != null) {
      String path = breach.under(field).field();
      throw ErrorCode.INVALID_REQUEST.exception(
          "%s must be %s."
              .formatted(path.isEmpty() ? "The request" : "'" + path + "'", breach.unmet()));
    }
  }

  /** Every event passes through here, so a field's name is put together only for a breach. */
  private static @Nullable Breach firstBreach(@Nullable Object value, Rule rule) {
    if (value instanceof String) {
      return null;
    }
    if (value instanceof Record) {
      for (Component component : COMPONENTS.get(value.getClass())) {
        Object part = read(component, value);
        Breach breach = part == null && component.nullable() ? null : firstBreach(part, rule);
        if (breach != null) {
          return breach.under(component.name());
        }
      }
      return null;
    }
    // A test for an interface that fails is slow, so the common classes go first.
    boolean plain =
        value instanceof Number
            || value instanceof Instant
            || value instanceof Enum
            || value instanceof Boolean;
    if (!plain && value instanceof Collection<?> items) {
      for (Object item : items) {
        Breach breach = item instanceof String ? null : firstBreach(item, rule);
        if (breach != null) {
          return breach;
        }
      }
      return null;
    }
    if (!plain && value instanceof Map<?, ?> entries) {
      for (Map.Entry<?, ?> entry : entries.entrySet()) {
        Breach breach =
            ForeignJson.isName(entry.getKey())
                ? firstBreach(entry.getValue(), rule)
                : new Breach("", ForeignJson.REQUIREMENT);
        if (breach != null) {
          return breach;
        }
      }
      return null;
    }
    String unmet = rule.unmetBy(value);
    return unmet == null ? null : new Breach("", unmet);
  }

  private static @Nullable Object read(Component component, Object record) {
    try {
      return component.accessor().invoke(record);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Cannot read " + component.accessor(), e);
    }
  }
}
