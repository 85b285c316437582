package dev.drover.gateway.sessions;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.api.Problem;
import dev.drover.model.Text;
import dev.drover.model.api.Answer;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionRequested.Question;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Checks a person's answer against what the agent has asked. Pure. */
final class Answers {
  private static final int MAX_BYTES = 64 * 1024;

  /** A session's state keeps its secret answers. */
  private static final int MAX_SECRET_BYTES = 16 * 1024;

  private static final Map<String, Pattern> FORMS =
      Map.of(
          "integer", Pattern.compile("-?\\d{1,18}"),
          "number", Pattern.compile("-?\\d{1,18}(\\.\\d{1,18})?([eE][+-]?\\d{1,2})?"),
          "boolean", Pattern.compile("true|false"));

  private Answers() {}

  static InteractionResolved resolve(InteractionRequested asked, Answer answer, String by) {
    long ways =
        Stream.of(answer.decision() != null, answer.option() != null, !answer.answers().isEmpty())
            .filter(given -> given)
            .count();
    if (ways != 1 || answer.decision() == Decision.CANCELLED) {
      throw Problem.invalid("Give one of 'decision' (allow or deny), 'option' or 'answers'.");
    }
    int most = secretQuestionsOf(asked).isEmpty() ? MAX_BYTES : MAX_SECRET_BYTES;
    if (Json.bytes(answer).length > most) {
      throw ErrorCode.TOO_LARGE.exception("An answer takes at most " + most + " bytes.");
    }
    Decision decision =
        answer.option() != null
            ? decisionOf(asked, answer.option())
            : requireNonNullElse(answer.decision(), Decision.ALLOW);
    if (decision == Decision.ALLOW) {
      check(asked.questions(), answer.answers());
    }
    return new InteractionResolved(
        asked.id(), decision, answer.option(), answer.answers(), answer.message(), by);
  }

  static Set<String> secretQuestionsOf(InteractionRequested asked) {
    return asked.questions().stream()
        .filter(Question::secret)
        .map(Question::id)
        .collect(Collectors.toSet());
  }

  private static void check(List<Question> questions, Map<String, List<String>> answers) {
    List<String> ids = questions.stream().map(Question::id).toList();
    if (!ids.containsAll(answers.keySet())
        || questions.stream()
            .anyMatch(question -> !question.optional() && !answers.containsKey(question.id()))) {
      throw Problem.invalid(
          questions.isEmpty()
              ? "This is a permission: give a 'decision' or an 'option'."
              : questions.stream()
                  .map(question -> question.id() + (question.optional() ? " (optional)" : ""))
                  .collect(
                      Collectors.joining(", ", "This is a question: give 'answers' for ", ".")));
    }
    questions.stream()
        .filter(question -> answers.containsKey(question.id()))
        .forEach(question -> check(question, requireNonNull(answers.get(question.id()))));
  }

  /** No message repeats an answer, which may be a secret. */
  private static void check(Question question, List<String> given) {
    String type = question.type();
    Pattern form = type == null ? null : FORMS.get(type);
    String unmet = null;
    if ((question.closed() || form != null) && !question.multiple() && given.size() != 1) {
      unmet = "one value";
    } else if (question.closed() && !question.options().containsAll(given)) {
      unmet = "among: " + Text.abbreviate(String.join(", ", question.options()), 1000);
    } else if (form != null && !given.stream().allMatch(form.asMatchPredicate())) {
      unmet =
          "boolean".equals(type)
              ? "true or false"
              : "integer".equals(type) ? "a whole number" : "a number";
    }
    if (unmet != null) {
      throw Problem.invalid(
          "The answer to '%s' must be %s.".formatted(Text.oneLine(question.id(), 100), unmet));
    }
  }

  private static Decision decisionOf(InteractionRequested asked, String option) {
    return asked.options().stream()
        .filter(choice -> choice.id().equals(option))
        .map(choice -> choice.kind().startsWith("allow") ? Decision.ALLOW : Decision.DENY)
        .findFirst()
        .orElseThrow(
            () ->
                Problem.invalid(
                    "There is no such option. This interaction has: "
                        + asked.options().stream().map(InteractionRequested.Choice::id).toList()
                        + "."));
  }
}
