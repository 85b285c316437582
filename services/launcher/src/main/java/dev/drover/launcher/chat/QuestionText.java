package dev.drover.launcher.chat;

import static java.util.Objects.requireNonNullElse;

import dev.drover.launcher.program.UsageException;
import dev.drover.model.Text;
import dev.drover.model.event.Payload.InteractionRequested.Question;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One question as text, and what a typed line means as its answer. */
record QuestionText(Question question) {
  private static final Pattern WITH_REMARK =
      Pattern.compile("([\\d, ]+): +(\\S.*)", Pattern.DOTALL);

  String text() {
    StringBuilder text = new StringBuilder("? " + question.text());
    for (int i = 0; i < question.options().size(); i++) {
      String option = question.options().get(i);
      String description = question.descriptions().get(option);
      text.append("\n  ").append(isNumbered() ? (i + 1) + ". " : "• ").append(option);
      text.append(description == null ? "" : ": " + description.replace("\n", "\n     "));
    }
    return text.toString();
  }

  String prompt() {
    return "  "
        + wanted()
        + (question.secret() ? " (not shown)" : "")
        + (question.optional() ? ", or Enter to skip" : "")
        + ": ";
  }

  /** Empty if it is left out. A refusal never quotes the line, which may be a secret. */
  List<String> read(String line) {
    if (line.isBlank()) {
      if (question.optional()) {
        return List.of();
      }
      throw new UsageException("This needs an answer. To decline, reply: /deny [REASON]");
    }
    if (question.secret() && question.options().isEmpty() && question.type() == null) {
      return List.of(line);
    }
    Matcher remarked = WITH_REMARK.matcher(line.strip());
    if (remarked.matches() && !question.closed()) {
      List<String> chosen = partsOf(remarked.group(1));
      if (!chosen.isEmpty() && question.options().containsAll(chosen)) {
        return Stream.concat(chosen.stream(), Stream.of(remarked.group(2))).toList();
      }
    }
    List<String> parts = partsOf(line);
    if (parts.isEmpty() || !parts.stream().allMatch(this::fits)) {
      String listed =
          question.closed() && !question.options().isEmpty()
              ? " It has: " + Text.oneLine(String.join(", ", question.options()), 200) + "."
              : "";
      throw new UsageException(
          "The answer to '%s' must be %s.%s"
              .formatted(Text.oneLine(question.text(), 60), wanted(), listed));
    }
    return parts;
  }

  private String wanted() {
    if (isBoolean()) {
      return "y or n";
    }
    if (question.options().isEmpty()) {
      return question.type() == null
          ? "your answer"
          : question.type().equals("integer") ? "a whole number" : "a number";
    }
    String choice = question.multiple() ? "numbers with commas between" : "a number";
    return question.closed()
        ? choice + " from the list"
        : choice + ", your own words, or both as '1: words'";
  }

  private List<String> partsOf(String reply) {
    boolean several = question.multiple() && !question.options().contains(reply.strip());
    return (several ? Pattern.compile(",").splitAsStream(reply) : Stream.of(reply))
        .map(String::strip)
        .filter(part -> !part.isEmpty())
        .map(this::meaningOf)
        .toList();
  }

  private String meaningOf(String part) {
    int number = isNumbered() && part.matches("\\d{1,3}") ? Integer.parseInt(part) : 0;
    if (number >= 1 && number <= question.options().size()) {
      return question.options().get(number - 1);
    }
    if (isBoolean() && part.matches("(?i)y|yes|true")) {
      return "true";
    }
    return isBoolean() && part.matches("(?i)n|no|false") ? "false" : part;
  }

  private boolean fits(String answer) {
    if (question.closed() && !question.options().isEmpty()) {
      return question.options().contains(answer);
    }
    return switch (requireNonNullElse(question.type(), "text")) {
      case "boolean" -> answer.matches("true|false");
      case "integer" -> answer.matches("-?\\d+");
      case "number" -> answer.matches("-?\\d+(\\.\\d+)?([eE][-+]?\\d+)?");
      default -> true;
    };
  }

  private boolean isBoolean() {
    return "boolean".equals(question.type());
  }

  /** Where a form's options are numbers, a typed number is the option itself and not its place. */
  private boolean isNumbered() {
    return !question.closed()
        || !question.options().stream().allMatch(option -> option.matches("-?[\\d.]+"));
  }
}
