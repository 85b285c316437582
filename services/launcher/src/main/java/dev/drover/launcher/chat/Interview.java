package dev.drover.launcher.chat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.Text;
import dev.drover.model.api.Answer;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.json.Json;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Puts one interaction to the user, a question at a time. */
public final class Interview {
  private static final int SHOWN_CHARS = 4000;

  private final InteractionRequested asked;
  private final Map<String, List<String>> answers = new LinkedHashMap<>();

  public Interview(InteractionRequested asked) {
    this.asked = asked;
  }

  String id() {
    return asked.id();
  }

  /** All of what is being asked, as nobody should approve a command that they saw only half of. */
  public String question() {
    if (asked.questions().isEmpty()) {
      return "? Allow " + indented(asked.title()) + details();
    }
    InteractionRequested.Question question = current();
    return IntStream.range(0, question.options().size())
        .mapToObj(i -> "\n  " + (i + 1) + ". " + question.options().get(i))
        .collect(Collectors.joining("", "? " + question.text(), ""));
  }

  public String prompt() {
    return asked.questions().isEmpty()
        ? "  y, n, or a reason to refuse: "
        : "  a number, or your own words: ";
  }

  /** The whole answer, once this was the last reply needed. */
  public Optional<Answer> reply(String line) {
    if (asked.questions().isEmpty()) {
      return Optional.of(Answer.inWords(line));
    }
    InteractionRequested.Question question = current();
    Stream<String> parts =
        question.multiple() ? Pattern.compile(",").splitAsStream(line) : Stream.of(line);
    answers.put(question.id(), parts.map(part -> choose(question, part.strip())).toList());
    return answers.size() == asked.questions().size()
        ? Optional.of(Answer.of(answers))
        : Optional.empty();
  }

  /** What the title leaves out of the input, such as a file's new text. A command is its title. */
  private String details() {
    if (asked.input() == null || (asked.tool() != null && asked.tool().command() != null)) {
      return "";
    }
    String fields =
        asked
            .input()
            .propertyStream()
            .map(field -> Map.entry(field.getKey(), textOf(field.getValue())))
            .filter(
                field -> field.getValue().isEmpty() || !asked.title().endsWith(field.getValue()))
            .map(field -> "\n" + field.getKey() + ": " + field.getValue().replace("\n", "\n  "))
            .collect(Collectors.joining());
    return indented(fields);
  }

  private static String textOf(JsonNode value) {
    return value.isTextual() ? value.asText().stripTrailing() : Json.text(value);
  }

  private static String indented(String text) {
    int hidden = text.length() - SHOWN_CHARS;
    return Text.abbreviate(text, SHOWN_CHARS).replace("\n", "\n  ")
        + (hidden > 0 ? " (and " + hidden + " more characters)" : "");
  }

  private InteractionRequested.Question current() {
    return asked.questions().get(answers.size());
  }

  private static String choose(InteractionRequested.Question question, String reply) {
    int number = reply.matches("\\d{1,3}") ? Integer.parseInt(reply) : 0;
    return number >= 1 && number <= question.options().size()
        ? question.options().get(number - 1)
        : reply;
  }
}
