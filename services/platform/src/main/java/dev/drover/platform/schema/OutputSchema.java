package dev.drover.platform.schema;

import com.fasterxml.jackson.databind.JsonNode;
import com.networknt.schema.Error;
import com.networknt.schema.SchemaException;
import dev.drover.model.Text;
import dev.drover.model.json.Json;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The JSON Schema that a task's answer must fit. Any thread may use it, and its methods block. */
public final class OutputSchema {
  private static final int MAX_PROBLEMS = 10;
  private static final int PROBLEM_CHARS = 300;

  /**
   * What an answer came to.
   *
   * @param value absent unless it fits
   * @param problems sentences for the agent; empty if it fits
   */
  public record Reading(@Nullable JsonNode value, List<String> problems) {
    private static Reading misfit(String problem) {
      return new Reading(null, List.of(problem));
    }
  }

  private final JsonNode schema;

  private OutputSchema(JsonNode schema) {
    this.schema = schema;
  }

  /** Throws {@code invalid_request}, naming the place, unless answers can be checked with it. */
  public static OutputSchema of(JsonNode schema) {
    SchemaAdmission.check(schema);
    return new OutputSchema(schema);
  }

  /** What the task's prompt gains. */
  public String instructions() {
    return "When you are done, your final message must be one JSON value and nothing else. It must fit this JSON Schema:\n\n"
        + Json.text(schema);
  }

  /** Finds the one JSON value that the answer gives, and checks it. */
  public Reading read(String answer) {
    try {
      return choose(AnswerValues.in(answer), new BoundedValidator(schema));
    } catch (AnswerValues.Unreadable e) {
      return Reading.misfit(e.problem());
    } catch (Effort.Exhausted | SchemaException e) {
      return Reading.misfit(
          "The answer could not be checked: "
              + Text.oneLine(String.valueOf(e.getMessage()), PROBLEM_CHARS));
    }
  }

  /**
   * A value of another type than the schema wants, such as "[1]" in a sentence, is no rival. Of two
   * that are, none is taken, even if only one fits: that may be a draft.
   */
  private static Reading choose(List<JsonNode> values, BoundedValidator validator) {
    if (values.isEmpty()) {
      return Reading.misfit("The answer holds no JSON.");
    }
    List<JsonNode> rivals =
        values.size() == 1
            ? values
            : values.stream()
                .filter(
                    value ->
                        validator.errorsOf(value).stream().noneMatch(OutputSchema::isOfRootType))
                .toList();
    if (rivals.size() > 1) {
      return Reading.misfit(
          "The answer holds " + rivals.size() + " different JSON values. Give only one.");
    }
    JsonNode value = (rivals.isEmpty() ? values : rivals).get(0);
    List<String> problems =
        validator.errorsOf(value).stream()
            .map(OutputSchema::sentenceFor)
            .distinct()
            .limit(MAX_PROBLEMS)
            .toList();
    return new Reading(problems.isEmpty() ? value : null, problems);
  }

  private static boolean isOfRootType(Error error) {
    return "type".equals(error.getKeyword()) && error.getInstanceLocation().getNameCount() == 0;
  }

  private static String sentenceFor(Error error) {
    return "At %s: %s."
        .formatted(
            SchemaAdmission.nameOf(error.getInstanceLocation()),
            Text.oneLine(error.getMessage(), PROBLEM_CHARS));
  }
}
