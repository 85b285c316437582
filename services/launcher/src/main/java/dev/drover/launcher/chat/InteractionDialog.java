package dev.drover.launcher.chat;

import dev.drover.launcher.program.UsageException;
import dev.drover.model.api.Answer;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionRequested.Choice;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Puts one interaction to the user, a question at a time. */
public final class InteractionDialog {
  private static final Pattern DENY = Pattern.compile("/deny(?:\\s+(.+))?", Pattern.DOTALL);
  private static final Pattern LISTED_REPLY =
      Pattern.compile("(?i)y|yes|allow|n|no|deny|a|always|\\d{1,3}");

  private final InteractionRequested asked;
  private final Map<String, List<String>> answers = new LinkedHashMap<>();
  private int position;

  public InteractionDialog(InteractionRequested asked) {
    this.asked = asked;
  }

  String id() {
    return asked.id();
  }

  /** Names the question that is being asked. */
  String step() {
    return asked.id() + "/" + position;
  }

  /** All of what is being asked, as nobody should approve a command that they saw only half of. */
  public String question() {
    if (asked.questions().isEmpty()) {
      return permission();
    }
    List<String> lines = new ArrayList<>();
    if (position == 0) {
      if (asked.questions().stream().noneMatch(each -> asked.title().contains(each.text()))) {
        lines.add(ApprovalText.bounded(asked.title()));
      }
      lines.addAll(ApprovalText.cautionsOf(asked));
    }
    lines.add(current().text());
    return String.join("\n", lines);
  }

  public String prompt() {
    if (!asked.questions().isEmpty()) {
      return current().prompt();
    }
    return choices() + "or a reason to refuse: ";
  }

  /**
   * For someone who may still be typing something else, and whose words are therefore no reason.
   */
  String strictPrompt() {
    return asked.questions().isEmpty() ? choices() + "or /deny REASON: " : prompt();
  }

  /** Whether the line would refuse an approval only because it is none of the listed replies. */
  boolean isStray(String line) {
    return asked.questions().isEmpty()
        && !LISTED_REPLY.matcher(line.strip()).matches()
        && !DENY.matcher(line.strip()).matches();
  }

  private String choices() {
    return "  y, n, " + (offersAlways() ? "a, " : "") + (numbered().isEmpty() ? "" : "a number, ");
  }

  /** Whether the next reply must not be shown. */
  public boolean isSecret() {
    return !asked.questions().isEmpty() && current().question().secret();
  }

  /**
   * The whole answer, once this was the last reply needed.
   *
   * @throws UsageException if the reply does not fit. The same question is then still open.
   */
  public Optional<Answer> reply(String line) {
    Matcher denial = DENY.matcher(line.strip());
    if (denial.matches()) {
      return Optional.of(Answer.deny(denial.group(1)));
    }
    if (asked.questions().isEmpty()) {
      return Optional.of(decide(line));
    }
    List<String> given = current().read(line);
    if (!given.isEmpty()) {
      answers.put(current().question().id(), given);
    }
    if (++position < asked.questions().size()) {
      return Optional.empty();
    }
    return Optional.of(answers.isEmpty() ? Answer.allow() : Answer.of(answers));
  }

  /** Allows this, and the like for the rest of the session. */
  public Answer always() {
    if (!offersAlways()) {
      throw new UsageException("This request cannot be allowed for the whole session.");
    }
    return Answer.choose(InteractionRequested.ALLOW_SESSION);
  }

  private String permission() {
    List<String> lines = new ArrayList<>();
    lines.add(
        (asked.url() == null && !ApprovalText.isSaidByItsTitle(asked) ? "? Allow " : "? ")
            + ApprovalText.bounded(asked.title()));
    ApprovalText.detailsOf(asked).ifPresent(lines::add);
    asked.changes().forEach(file -> lines.add(ApprovalText.diffOf(file)));
    lines.addAll(ApprovalText.cautionsOf(asked));
    asked.options().stream()
        .filter(InteractionDialog::isAlways)
        .forEach(option -> lines.add("a. " + ApprovalText.describe(option, asked)));
    List<Choice> others = numbered();
    for (int i = 0; i < others.size(); i++) {
      lines.add((i + 1) + ". " + ApprovalText.describe(others.get(i), asked));
    }
    return String.join("\n", lines).replace("\n", "\n  ");
  }

  private Answer decide(String line) {
    String word = line.strip();
    if (word.matches("(?i)a|always|allow_session")) {
      return always();
    }
    List<Choice> others = numbered();
    if (!word.matches("\\d{1,3}")) {
      return Answer.inWords(line);
    }
    int number = Integer.parseInt(word);
    if (number < 1 || number > others.size()) {
      throw new UsageException("There is no option " + number + ".");
    }
    return Answer.choose(others.get(number - 1).id());
  }

  /** The options that say more than yes and no do. */
  private List<Choice> numbered() {
    List<Choice> others = asked.options().stream().filter(option -> !isAlways(option)).toList();
    return others.stream()
        .filter(
            option ->
                option.description() != null
                    || !option.kind().matches("(allow|reject)(_once)?")
                    || others.stream().filter(other -> other.kind().equals(option.kind())).count()
                        > 1)
        .toList();
  }

  private boolean offersAlways() {
    return asked.options().stream().anyMatch(InteractionDialog::isAlways);
  }

  private static boolean isAlways(Choice option) {
    return option.id().equals(InteractionRequested.ALLOW_SESSION);
  }

  private QuestionText current() {
    return new QuestionText(asked.questions().get(position));
  }
}
