package dev.drover.gateway.automations;

import dev.cel.common.values.NullValue;
import dev.drover.gateway.api.Problem;
import dev.drover.model.Text;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** A text with CEL in double braces. What an event puts into it is never read as a template. */
final class Template {
  private static final int MAX_EXPRESSIONS = 50;

  /** Of one value, which is cut there. */
  static final int MAX_VALUE_CHARS = 64 * 1024;

  private static final int MAX_CHARS = 128 * 1024;

  private final String field;

  /** The text before each expression, and after the last. */
  private final List<String> literals = new ArrayList<>();

  private final List<Expression> expressions = new ArrayList<>();

  /** Throws a {@link DroverException} that names the field and the mistake. */
  Template(String field, String source, boolean hasForge) {
    this.field = field;
    int from = 0;
    for (int open = source.indexOf("{{"); open >= 0; open = source.indexOf("{{", from)) {
      int close = source.indexOf("}}", open);
      if (close < 0) {
        throw Problem.invalid(
            "'%s' has a {{ with no }} after it. For the braces themselves, write {{ \"{{\" }}."
                .formatted(field));
      }
      if (expressions.size() == MAX_EXPRESSIONS) {
        throw Problem.invalid("'%s' has more than %d {{ }}.".formatted(field, MAX_EXPRESSIONS));
      }
      literals.add(source.substring(from, open));
      expressions.add(new Expression(field, source.substring(open + 2, close).strip(), hasForge));
      from = close + 2;
    }
    literals.add(source.substring(from));
  }

  /** {@code escape} gets each text that comes from the event. */
  String fill(Expression.Variables variables, UnaryOperator<String> escape) {
    StringBuilder filled = new StringBuilder(literals.get(0));
    for (int i = 0; i < expressions.size(); i++) {
      Expression expression = expressions.get(i);
      Object value = expression.evaluate(variables);
      String text = textOf(value);
      boolean isSafe =
          value instanceof Number || value instanceof Boolean || !expression.usesVariables();
      filled.append(isSafe ? text : escape.apply(text)).append(literals.get(i + 1));
      if (filled.length() > MAX_CHARS) {
        throw ErrorCode.TOO_LARGE.exception(
            "'%s' comes to more than %d characters. Name fewer of the event's fields."
                .formatted(field, MAX_CHARS));
      }
    }
    return filled.toString();
  }

  /** With a letter in place of each expression. */
  String sample() {
    return String.join("x", literals);
  }

  private static String textOf(Object value) {
    StringBuilder text = new StringBuilder();
    if (value instanceof String string) {
      text.append(string);
    } else {
      appendJson(value, text);
    }
    return Text.abbreviate(text.toString(), MAX_VALUE_CHARS);
  }

  /** It stops at the limit, as an expression can repeat a large value very often. */
  private static void appendJson(Object value, StringBuilder json) {
    if (json.length() > MAX_VALUE_CHARS) {
      return;
    }
    String separator = "";
    if (value instanceof Map<?, ?> fields) {
      json.append('{');
      for (Map.Entry<?, ?> each : fields.entrySet()) {
        appendJson(String.valueOf(each.getKey()), json.append(separator));
        appendJson(each.getValue(), json.append(": "));
        separator = ", ";
      }
      json.append('}');
    } else if (value instanceof Collection<?> items) {
      json.append('[');
      for (Object item : items) {
        appendJson(item, json.append(separator));
        separator = ", ";
      }
      json.append(']');
    } else if (value instanceof NullValue) {
      json.append("null");
    } else {
      json.append(value instanceof String string ? Json.text(string) : value);
    }
  }
}
