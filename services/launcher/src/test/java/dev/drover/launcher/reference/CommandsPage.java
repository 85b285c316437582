package dev.drover.launcher.reference;

import static dev.drover.launcher.reference.Markdown.code;
import static dev.drover.launcher.reference.Markdown.link;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import java.lang.reflect.Member;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;

/** Makes commands.md from picocli's model, which also gives {@code --help}. */
final class CommandsPage {
  private static final String INTRODUCTION =
      """
      Every `drover` command, with its arguments and flags. `drover COMMAND --help` prints the same text.
      [Command line](cli.md) explains what the commands share: finding a server, ids, output and exit codes.

      Every command takes `--help`. Flags that many commands share are described once, under
      [Shared flags](#shared-flags).
      """;

  /** What a terminal shows plainly, and a page shows as code: flags, variables and quoted words. */
  private static final Pattern CODE =
      Pattern.compile("(?<![\\w'-])(?:'([^']+)'(?!\\w)|(--[a-z][\\w-]*|DROVER_[A-Z_]+(?:=\\w+)?))");

  private final Markdown page =
      new Markdown("Commands", "the commands' picocli annotations", INTRODUCTION);
  private final Map<Class<?>, List<OptionSpec>> shared =
      new TreeMap<>(Comparator.comparing(Class::getSimpleName));

  private CommandsPage() {}

  /** {@code groups} has the names of the top-level commands, by heading. */
  static String text(CommandLine drover, Map<String, List<String>> groups) {
    CommandsPage writer = new CommandsPage();
    withSubcommands(drover)
        .flatMap(command -> flagsByClass(command).entrySet().stream())
        .collect(groupingBy(Map.Entry::getKey))
        .forEach(
            (owner, uses) -> {
              List<OptionSpec> flags = uses.get(0).getValue();
              // One or two flags are worth a reader's detour only if most commands have them.
              if (uses.size() >= (flags.size() < 3 ? 20 : 3)) {
                writer.shared.put(owner, flags);
              }
            });
    groups.forEach(
        (heading, names) ->
            writer.group(
                heading,
                names.stream()
                    .map(drover.getSubcommands()::get)
                    .flatMap(CommandsPage::withSubcommands)
                    .toList()));
    writer.page.section("Shared flags");
    writer.shared.forEach(
        (owner, flags) -> {
          writer.page.entry(headingOf(owner));
          writer.page.table(
              List.of("Flag", "Description"), flags.stream().map(CommandsPage::row).toList());
        });
    return writer.page.toString();
  }

  static Stream<CommandSpec> withSubcommands(CommandLine command) {
    return Stream.concat(
        Stream.of(command.getCommandSpec()),
        command.getSubcommands().values().stream().flatMap(CommandsPage::withSubcommands));
  }

  private void group(String heading, List<CommandSpec> commands) {
    page.section(heading);
    page.table(
        List.of("Command", "Purpose"),
        commands.stream()
            .map(
                command ->
                    List.of(
                        link(
                            code(command.qualifiedName().replaceFirst("drover ", "")),
                            command.qualifiedName()),
                        help(command.usageMessage().description()[0])))
            .toList());
    commands.forEach(this::command);
  }

  private void command(CommandSpec command) {
    List<PositionalParamSpec> arguments =
        command.positionalParameters().stream()
            .filter(argument -> !argument.hidden())
            .sorted(Comparator.comparing(PositionalParamSpec::index))
            .toList();
    Map<Class<?>, List<OptionSpec>> flags = flagsByClass(command);
    page.entry(command.qualifiedName());
    page.text(help(command.usageMessage().description()));
    page.text(
        "```\n%s%s%s\n```"
            .formatted(
                command.qualifiedName(),
                flags.isEmpty() ? "" : " [FLAGS]",
                arguments.stream().map(argument -> " " + synopsis(argument)).collect(joining())));
    List<List<String>> rows = new ArrayList<>();
    arguments.stream()
        .filter(argument -> argument.description().length > 0)
        .forEach(
            argument ->
                rows.add(List.of(code(argument.paramLabel()), help(argument.description()))));
    List<List<String>> sharedRows = new ArrayList<>();
    flags.forEach(
        (owner, options) -> {
          if (shared.containsKey(owner)) {
            String names =
                options.stream().map(option -> code(option.longestName())).collect(joining(", "));
            sharedRows.add(List.of(names, "See " + link(headingOf(owner), headingOf(owner)) + "."));
          } else {
            options.forEach(option -> rows.add(row(option)));
          }
        });
    rows.addAll(sharedRows);
    page.table(List.of("Argument or flag", "Description"), rows);
  }

  private static Map<Class<?>, List<OptionSpec>> flagsByClass(CommandSpec command) {
    return command.options().stream()
        .filter(option -> !option.hidden() && !option.usageHelp() && !option.versionHelp())
        .collect(groupingBy(CommandsPage::declaringClass, LinkedHashMap::new, toList()));
  }

  private static Class<?> declaringClass(ArgSpec argument) {
    return ((Member) argument.userObject()).getDeclaringClass();
  }

  private static List<String> row(OptionSpec option) {
    String description = help(option.description());
    String value = option.arity().max() == 0 ? "" : " " + option.paramLabel();
    String names =
        Stream.of(option.names())
            .map(name -> option.negatable() ? name.replaceFirst("^--(no-)?", "--[no-]") : name)
            .map(name -> code(name.startsWith("--") ? name + value : name))
            .collect(joining(", "));
    return List.of(
        names,
        (option.required() && option.group() == null ? "Required. " : "")
            + description
            + (option.isMultiValue() && !description.contains("Repeat") ? " Repeatable." : ""));
  }

  private static String synopsis(PositionalParamSpec argument) {
    String label = argument.paramLabel() + (argument.isMultiValue() ? "..." : "");
    return argument.arity().min() == 0 ? "[" + label + "]" : label;
  }

  /** {@code BudgetOptions} gives "Budget flags". */
  private static String headingOf(Class<?> owner) {
    String words =
        owner
            .getSimpleName()
            .replaceFirst("(Options?|Flags)$", "")
            .replaceAll("(?<=.)(?=[A-Z])", " ");
    return words.charAt(0) + words.substring(1).toLowerCase(Locale.ROOT) + " flags";
  }

  /** Help is plain text, and a format string. */
  static String help(String... lines) {
    String text = String.join(" ", lines).replace("%%", "%");
    return Markdown.prose(CODE.matcher(text).replaceAll("`$1$2`"));
  }
}
