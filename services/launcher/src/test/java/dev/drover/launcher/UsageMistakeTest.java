package dev.drover.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;

/** Every command is given every kind of wrong command line. None is run. */
class UsageMistakeTest {
  private static final Pattern PARSERS_WORDS =
      Pattern.compile(
          "Unmatched|at index|Missing required|Invalid value|Unknown option|Expected parameter|is not an? (int|long|double|boolean)"
              + "|expected one of|should be|positional|Error:|Exception|java\\.|picocli|dev\\.drover|\\bnull\\b|<\\w+>"
              + "|do not go together|cannot be used");
  private static final String SECRET = "sk-s3cret";
  private static final CommandLine DROVER = Main.drover();

  static {
    CommandLine everyCommand = Main.drover();
    DROVER.setParameterExceptionHandler(new Execution(() -> everyCommand));
    DROVER.setExecutionStrategy(parsed -> 0);
  }

  static Stream<Named<CommandSpec>> commands() {
    return withAllBelow(DROVER).map(command -> Named.of(command.qualifiedName(), command));
  }

  @ParameterizedTest
  @MethodSource("commands")
  void aMissingArgumentIsNamed(CommandSpec command) {
    List<ArgSpec> required = required(command);
    for (int given = 0; given < required.size(); given++) {
      assertThat(refusal(line(command, required.subList(0, given))))
          .contains("'" + command.qualifiedName() + "' needs ", "Write: ");
    }
    for (OptionSpec flag : command.options()) {
      if (flag.arity().min() > 0) {
        String needs = flag.longestName() + " needs a value";
        assertThat(refusal(valid(command, flag.longestName()))).contains(needs, flag.paramLabel());
        assertThat(refusal(valid(command, flag.longestName(), "--help"))).contains(needs);
      }
    }
  }

  @ParameterizedTest
  @MethodSource("commands")
  void anExtraArgumentIsNamed(CommandSpec command) {
    List<PositionalParamSpec> positionals = command.positionalParameters();
    if (positionals.stream().noneMatch(ArgSpec::isMultiValue)) {
      List<ArgSpec> all = new ArrayList<>(positionals);
      command.options().stream().filter(flag -> required(command).contains(flag)).forEach(all::add);
      List<String> words = line(command, all);
      words.add("surplus");
      assertThat(refusal(words))
          .contains("'surplus'", "See: " + command.qualifiedName() + " --help");
    }
    for (OptionSpec flag : command.options()) {
      if (!flag.isMultiValue()
          && flag.group() == null
          && !flag.usageHelp()
          && !flag.versionHelp()) {
        assertThat(refusal(valid(command, sample(flag), sample(flag))))
            .contains(flag.longestName() + " is given more than once");
      }
    }
  }

  @ParameterizedTest
  @MethodSource("commands")
  void anUnknownWordGetsTheOneThatWasMeant(CommandSpec command) {
    assertThat(refusal(valid(command, "--zzzzzzzz=" + SECRET)))
        .contains("has no flag '--zzzzzzzz'", "--help");
    assertThat(refusal(valid(command, "-Z"))).contains("has no flag '-Z'", "--help");
    for (OptionSpec flag : command.options()) {
      // With no other argument, so that what is missing does not hide it.
      List<String> words = line(command, List.of());
      words.add(flag.longestName() + "q");
      assertThat(refusal(words)).endsWith("Did you mean '" + flag.longestName() + "'?");
    }
    for (String name : command.subcommands().keySet()) {
      assertThat(refusal(valid(command, name + "q")))
          .containsPattern("has no command '" + name + "q'. Did you mean '" + name + "s?'");
    }
  }

  @ParameterizedTest
  @MethodSource("commands")
  void aValueOfTheWrongTypeIsToldWhatItMustBe(CommandSpec command) {
    for (OptionSpec flag : command.options()) {
      if (!takesAnyText(flag)) {
        assertThat(refusal(valid(command, flag.longestName() + "=" + SECRET)))
            .containsPattern(flag.longestName() + " (must be|takes no value)");
      }
    }
    List<PositionalParamSpec> positionals = command.positionalParameters();
    for (int index = 0; index < positionals.size(); index++) {
      if (!takesAnyText(positionals.get(index))) {
        List<String> words = line(command, positionals.subList(0, index));
        words.add(SECRET);
        assertThat(refusal(words)).contains(positionals.get(index).paramLabel() + " must be");
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          sesions                           | 'drover' has no command 'sesions'. Did you mean 'sessions'?
          drain w1                          | Did you mean 'drover workers drain'?
          ls                                | 'drover' has no command 'ls'. Did you mean 'sessions'?
          approve a                         | Did you mean 'answer'?
          xylophone                         | 'drover' has no command 'xylophone'. See: drover --help
          tokens list                       | It has: create, revoke.
          --json sessions                   | Put it after the command's name.
          stop                              | 'drover stop' needs ID. A session's id, or a unique start of it. Write: drover stop ID...
          logs a b                          | 'drover logs' takes ID, so 'b' is one word too many.
          run demo --wait-for 1h            | Did you mean '--wait-for-limits'?
          run demo --wait-for-limits 0s     | --wait-for-limits must be above 0. To not wait at all, pass --no-recovery
          run demo --on-failure prak        | must be one of: continue, park. Did you mean 'park'?
          set a --on-lost continue          | It is a flag of 'drover run'
          wait a --timeout 0                | --timeout must be above 0.
          wait a --timeout 30               | --timeout must be a whole number with a unit
          wait a --timeout 99999d           | --timeout must be at most 36500d.
          logs a -n 99999999999             | --lines is too large.
          """)
  void theWordsAreForPeople(String line, String message) {
    assertThat(refusal(List.of(line.split(" ")))).contains(message);
  }

  /** Also checks what holds for every refusal. */
  private static String refusal(List<String> words) {
    PrintStream stderr = System.err;
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    System.setErr(new PrintStream(printed, true, UTF_8));
    try {
      assertThat(DROVER.execute(words.toArray(String[]::new))).as("%s", words).isEqualTo(2);
    } finally {
      System.setErr(stderr);
    }
    String message = printed.toString(UTF_8).strip();
    assertThat(message)
        .as("%s", words)
        .startsWith("drover: ")
        .hasLineCount(1)
        .doesNotContain(SECRET)
        .doesNotContainPattern(PARSERS_WORDS);
    return message;
  }

  private static List<String> valid(CommandSpec command, String... more) {
    List<String> words =
        line(
            command,
            required(command).stream()
                .filter(
                    each ->
                        !(each instanceof OptionSpec flag
                            && more[0].startsWith(flag.longestName())))
                .toList());
    Collections.addAll(words, more);
    return words;
  }

  private static List<String> line(CommandSpec command, List<? extends ArgSpec> arguments) {
    List<String> words = new ArrayList<>(List.of(command.qualifiedName().split(" ")));
    words.remove(0);
    arguments.forEach(argument -> words.add(sample(argument)));
    return words;
  }

  private static List<ArgSpec> required(CommandSpec command) {
    return Stream.<ArgSpec>concat(
            command.positionalParameters().stream(), command.options().stream())
        .filter(argument -> argument.required() && argument.group() == null)
        .toList();
  }

  private static String sample(ArgSpec argument) {
    Class<?> type = argument.auxiliaryTypes()[0];
    String value =
        type.isEnum()
            ? ((Enum<?>) type.getEnumConstants()[0]).name()
            : type == Duration.class ? "1s" : "1";
    if (argument instanceof OptionSpec flag) {
      return flag.longestName() + (flag.typeInfo().isBoolean() ? "" : "=" + value);
    }
    return value;
  }

  private static boolean takesAnyText(ArgSpec argument) {
    return !argument.typeInfo().isMap()
        && Set.of(String.class, Path.class).contains(argument.auxiliaryTypes()[0]);
  }

  private static Stream<CommandSpec> withAllBelow(CommandLine command) {
    return Stream.concat(
        Stream.of(command.getCommandSpec()),
        command.getSubcommands().values().stream().flatMap(UsageMistakeTest::withAllBelow));
  }
}
