package dev.drover.launcher;

import dev.drover.model.Text;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.MissingParameterException;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.OverwrittenOptionException;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.TypeConversionException;
import picocli.CommandLine.UnmatchedArgumentException;

/**
 * Says what is wrong with a command line, and what to do. It reads the kind of the parser's
 * exception, and never its message. A flag's value may be a secret, so none is quoted.
 */
final class UsageMistake {
  private static final int WORD_CHARS = 60;
  private static final int MOST_NAMED_COMMANDS = 6;

  /** Words that people bring from other tools, by the command that does their job. */
  private static final Map<String, Set<String>> OTHER_NAMES =
      Map.of(
          "sessions", Set.of("ls", "list", "ps"),
          "run", Set.of("chat", "new"),
          "answer", Set.of("approve", "allow", "deny", "reject"),
          "diff", Set.of("review", "changes"),
          "rewind", Set.of("undo", "revert"),
          "publish", Set.of("commit", "push"),
          "delete", Set.of("rm"),
          "usage", Set.of("cost"),
          "pair", Set.of("dashboard"),
          "up", Set.of("start"));

  private final ParameterException mistake;
  private final CommandSpec command;
  private final List<String> words;
  private final Supplier<CommandLine> everyCommand;

  /** Reading every command is slow, so that is done only for a word that this one does not know. */
  UsageMistake(ParameterException mistake, List<String> words, Supplier<CommandLine> everyCommand) {
    this.mistake = mistake;
    this.command = mistake.getCommandLine().getCommandSpec();
    this.words = words;
    this.everyCommand = everyCommand;
  }

  String explain() {
    // A mistyped flag often causes another mistake, which the parser finds first.
    List<String> unknown =
        mistake instanceof UnmatchedArgumentException unmatched
            ? unmatched.getUnmatched()
            : mistake.getCommandLine().getUnmatchedArguments();
    if (!unknown.isEmpty()) {
      String word = unknown.get(0);
      return word.matches("(?s)--?\\p{L}.*")
          ? unknownFlag(word.split("=", 2)[0])
          : unknownWord(word);
    }
    if (mistake instanceof MissingParameterException missing && !missing.getMissing().isEmpty()) {
      return missing(missing.getMissing().get(0));
    }
    if (mistake instanceof OverwrittenOptionException twice) {
      return nameOf(twice.getOverwritten()) + " is given more than once. Keep one.";
    }
    ArgSpec argument = mistake.getArgSpec();
    return argument == null
        ? "These arguments do not go together. " + seeHelp()
        : nameOf(argument) + " " + expectationOf(argument);
  }

  private String unknownFlag(String flag) {
    String problem = "'%s' has no flag %s. ".formatted(command.qualifiedName(), quoted(flag));
    Optional<String> near =
        flag.length() > 2 ? nearest(flag, command.optionsMap().keySet()) : Optional.empty();
    if (List.of("drover exec", "drover shell").contains(command.qualifiedName())
        && near.filter(name -> name.startsWith("--")).isEmpty()) {
      return problem + "Put -- before a command that has flags of its own. " + seeHelp();
    }
    if (near.isPresent()) {
      return problem + didYouMean(near.get());
    }
    List<String> owners =
        below(everyCommand.get().getCommandSpec())
            .filter(other -> other.optionsMap().containsKey(flag))
            .map(other -> "'" + other.qualifiedName() + "'")
            .toList();
    if (command.parent() == null && !owners.isEmpty()) {
      return problem + "Put it after the command's name. " + seeHelp();
    }
    return owners.isEmpty() || owners.size() > MOST_NAMED_COMMANDS
        ? problem + seeHelp()
        : problem + "It is a flag of " + String.join(" and ", owners) + ". " + seeHelp();
  }

  private String unknownWord(String word) {
    if (command.subcommands().isEmpty()) {
      String takes = positionals();
      return "'%s' takes %s, so %s is one word too many. %s"
          .formatted(
              command.qualifiedName(),
              takes.isEmpty() ? "only flags" : takes,
              quoted(word),
              seeHelp());
    }
    String problem = "'%s' has no command %s. ".formatted(command.qualifiedName(), quoted(word));
    Set<String> known = command.subcommands().keySet();
    if (command.parent() != null) {
      return problem
          + nearest(word, known)
              .map(UsageMistake::didYouMean)
              .orElse("It has: " + String.join(", ", known) + ". " + seeHelp());
    }
    List<String> nested =
        below(command)
            .filter(other -> other.name().equals(word))
            .map(CommandSpec::qualifiedName)
            .toList();
    return problem
        + (nested.isEmpty()
            ? commandAlsoKnownAs(word)
                .or(() -> nearest(word, known))
                .map(UsageMistake::didYouMean)
                .orElse(seeHelp())
            : didYouMean(String.join("' or '", nested)));
  }

  private static Optional<String> commandAlsoKnownAs(String word) {
    return OTHER_NAMES.entrySet().stream()
        .filter(names -> names.getValue().contains(word))
        .map(Map.Entry::getKey)
        .findFirst();
  }

  private String missing(ArgSpec argument) {
    String about = String.join(" ", argument.description()).strip();
    if (!(argument instanceof OptionSpec flag)) {
      return "'%s' needs %s. %s Write: %s %s"
          .formatted(
              command.qualifiedName(),
              argument.paramLabel(),
              about,
              command.qualifiedName(),
              positionals());
    }
    String name = flag.longestName();
    boolean given = Stream.of(flag.names()).anyMatch(words::contains) || !flag.required();
    return "%s. %s Write: %s %s"
        .formatted(
            given ? name + " needs a value" : "'" + command.qualifiedName() + "' needs " + name,
            about,
            name,
            flag.paramLabel());
  }

  private String expectationOf(ArgSpec argument) {
    Class<?> type = argument.auxiliaryTypes()[0];
    if (argument.typeInfo().isMap()) {
      return "must be written as " + argument.paramLabel() + ", with the '='.";
    }
    if (type == Duration.class && mistake.getCause() instanceof TypeConversionException refusal) {
      return String.valueOf(refusal.getMessage());
    }
    if (type.isEnum()) {
      List<String> choices =
          Stream.of(type.getEnumConstants())
              .map(choice -> choice.toString().toLowerCase(Locale.ROOT))
              .toList();
      return "must be one of: "
          + String.join(", ", choices)
          + "."
          + Optional.ofNullable(mistake.getValue())
              .flatMap(value -> nearest(value, choices))
              .map(near -> " " + didYouMean(near))
              .orElse("");
    }
    if (argument.typeInfo().isBoolean()) {
      return "takes no value. Write it alone, or leave it out.";
    }
    if (Set.of(int.class, Integer.class, long.class, Long.class).contains(type)) {
      return String.valueOf(mistake.getValue()).matches("-?\\d+")
          ? "is too large. Give a smaller number."
          : "must be a whole number, such as 10.";
    }
    return type == double.class || type == Double.class
        ? "must be a number, such as 2.5."
        : "has a value that cannot be used. " + seeHelp();
  }

  private String positionals() {
    return command.positionalParameters().stream()
        .filter(each -> !each.hidden())
        .map(
            each ->
                (each.required() ? "%s" : "[%s]")
                    .formatted(each.paramLabel() + (each.isMultiValue() ? "..." : "")))
        .collect(Collectors.joining(" "));
  }

  private String seeHelp() {
    return "See: " + command.qualifiedName() + " --help";
  }

  /** The only name that begins with the word, or else one that it is a likely slip for. */
  private static Optional<String> nearest(String word, Collection<String> names) {
    List<String> begun = names.stream().filter(name -> name.startsWith(word)).toList();
    // Any word of two letters is two edits from any other, such as 'up'.
    return begun.size() == 1
        ? Optional.of(begun.get(0))
        : Text.nearest(word, new TreeSet<>(names))
            .filter(name -> word.length() > 2 || name.startsWith(word));
  }

  private static Stream<CommandSpec> below(CommandSpec parent) {
    return parent.subcommands().values().stream()
        .map(CommandLine::getCommandSpec)
        .flatMap(child -> Stream.concat(Stream.of(child), below(child)));
  }

  private static String nameOf(ArgSpec argument) {
    return argument instanceof OptionSpec flag ? flag.longestName() : argument.paramLabel();
  }

  private static String didYouMean(String name) {
    return "Did you mean '" + name + "'?";
  }

  private static String quoted(String word) {
    return "'" + Text.oneLine(word, WORD_CHARS) + "'";
  }
}
