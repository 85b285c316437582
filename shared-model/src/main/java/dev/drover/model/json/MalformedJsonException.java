package dev.drover.model.json;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.exc.InvalidNullException;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.internal.UnknownField;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/**
 * JSON that does not parse or does not fit. Says where, and never quotes a value from the input.
 */
public final class MalformedJsonException extends DroverException {
  private final String problem;

  public MalformedJsonException(String problem) {
    super("invalid_request", "The JSON is not valid: " + problem + ".");
    this.problem = problem;
  }

  /** What is wrong, as a clause. */
  public String problem() {
    return problem;
  }

  static MalformedJsonException from(IOException e) {
    return new MalformedJsonException(explain(e));
  }

  private static String explain(IOException e) {
    if (e instanceof StreamConstraintsException) {
      return "it nests deeper than " + Json.MAX_DEPTH + " levels, or a name or number is too long";
    }
    if (e instanceof UnrecognizedPropertyException unknown) {
      return unknownField(unknown);
    }
    if (e instanceof JsonMappingException mapping && !mapping.getPath().isEmpty()) {
      return "'" + path(mapping) + "' " + misfit(mapping);
    }
    if (e.getCause() instanceof IllegalArgumentException refused) {
      return String.valueOf(refused.getMessage());
    }
    if (e instanceof JsonProcessingException syntax && syntax.getLocation() != null) {
      JsonLocation at = syntax.getLocation();
      return "check it at line " + at.getLineNr() + ", column " + at.getColumnNr();
    }
    return "it is not UTF-8 text of the expected shape";
  }

  private static String unknownField(UnrecognizedPropertyException e) {
    List<String> known =
        e.getKnownPropertyIds() == null
            ? List.of()
            : e.getKnownPropertyIds().stream().map(String::valueOf).toList();
    return UnknownField.explain(path(e), e.getPropertyName(), known);
  }

  private static String misfit(JsonMappingException e) {
    if (e instanceof InvalidNullException) {
      return "is required";
    }
    if (e.getCause() instanceof IllegalArgumentException refused) {
      return "is wrong: " + refused.getMessage();
    }
    return e instanceof MismatchedInputException mismatch && mismatch.getTargetType() != null
        ? "must be " + shapeOf(mismatch.getTargetType())
        : "has the wrong form";
  }

  private static String shapeOf(Class<?> type) {
    if (type.isEnum()) {
      return Arrays.stream(type.getEnumConstants())
          .map(constant -> constant.toString().toLowerCase(Locale.ROOT))
          .collect(Collectors.joining(", ", "one of ", ""));
    }
    if (type == String.class) {
      return "a string";
    }
    if (type == Duration.class) {
      return "a positive duration with a unit, such as 30s or 10m";
    }
    if (type == Instant.class) {
      return "an RFC 3339 time";
    }
    if (type == boolean.class || type == Boolean.class) {
      return "true or false";
    }
    if (type == int.class || type == Integer.class) {
      return "a number that is whole, and at most " + Integer.MAX_VALUE;
    }
    if (type.isPrimitive() || Number.class.isAssignableFrom(type)) {
      return "a number";
    }
    return Collection.class.isAssignableFrom(type) ? "a list" : "an object";
  }

  private static String path(JsonMappingException e) {
    return Text.oneLine(
        e.getPath().stream()
            .map(step -> requireNonNullElse(step.getFieldName(), String.valueOf(step.getIndex())))
            .collect(Collectors.joining(".")),
        100);
  }
}
