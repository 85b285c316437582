package dev.drover.platform.config;

import static java.util.Objects.requireNonNull;

import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.internal.ErrorCode;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.reader.ReaderException;

/** One YAML file being read: where it is, and the variables that it may refer to. */
final class YamlSource {
  private static final Pattern VARIABLE = Pattern.compile("\\$?\\$\\{(\\w+)(?::-([^}]*))?}");

  /** By a part of the parser's message. The first that fits counts. */
  private static final List<Map.Entry<String, String>> ADVICE =
      List.of(
          Map.entry("escape", "In double quotes, write a backslash twice. Or use single quotes."),
          Map.entry("quoted scalar", "A quote is not closed, here or above."),
          Map.entry("flow ", "A [ or { is not closed, or lacks a comma between its items."),
          Map.entry(
              "alias",
              "A value that starts with * must name an earlier &anchor. Otherwise put quotes around it."),
          Map.entry("single document", "The file may hold only one document. Remove the '---'."),
          Map.entry("simple key", "A key, here or just above, lacks its ': '."),
          Map.entry(
              "mapping values",
              "Check the line's indent, and put quotes around a value that has ': ' in it."),
          Map.entry("any token", "Put quotes around a value that starts with this character."));

  private final Path file;
  private final Map<String, String> variables;
  private final Set<String> secretVariables = new HashSet<>();

  YamlSource(Path file, Map<String, String> variables) {
    this.file = file;
    this.variables = variables;
  }

  /** Scalars stay text until a key asks for a type, so {@code no} and {@code 1.10} are safe. */
  YamlValue parse(String yaml) {
    try {
      LoaderOptions options = new LoaderOptions();
      options.setMergeOnCompose(true);
      return new YamlValue(this, "The file", 1, new Yaml(options).compose(new StringReader(yaml)));
    } catch (MarkedYAMLException e) {
      Mark at = e.getProblemMark();
      String problem = e.getContext() + ": " + e.getProblem();
      throw error(
          at.getLine() + 1,
          explain(
              problem,
              at.getColumn() + 1,
              yaml.lines().skip(at.getLine()).findFirst().orElse(""),
              yaml));
    } catch (YAMLException e) {
      throw ErrorCode.INVALID_CONFIG.exception(
          file
              + (e instanceof ReaderException
                  ? " is not valid YAML, as it has a control character. Remove that, and save the file as UTF-8 text."
                  : " cannot be read as YAML, as it is too large, nests too deeply, or has too many aliases. Simplify it."));
    }
  }

  private static String explain(String problem, int column, String line, String whole) {
    if (problem.contains("\\t(TAB)")) {
      return "YAML is indented with spaces, and this line has a tab.";
    }
    if (line.strip().startsWith("```")) {
      return "This is a Markdown fence, and not YAML. Remove the line.";
    }
    return "This is not valid YAML at column %d. %s".formatted(column, adviceOn(problem))
        + (whole.indexOf('\u00a0') >= 0
            ? " The file has a no-break space, which YAML does not take for a space."
            : "");
  }

  /** The parser's own words name its tokens and states. */
  private static String adviceOn(String problem) {
    return ADVICE.stream()
        .filter(advice -> problem.contains(advice.getKey()))
        .map(Map.Entry::getValue)
        .findFirst()
        .orElse(
            "Indent each line like the others of its level, write 'key: value', and put quotes around a value with special characters.");
  }

  /** Fills {@code ${NAME}} and {@code ${NAME:-default}}. {@code $${NAME}} stays, less one $. */
  String expand(String text, int line) {
    return VARIABLE.matcher(text).replaceAll(use -> Matcher.quoteReplacement(valueOf(use, line)));
  }

  void withholdVariablesOf(String text) {
    VARIABLE.matcher(text).results().forEach(use -> secretVariables.add(use.group(1)));
  }

  private String valueOf(MatchResult use, int line) {
    if (use.group().startsWith("$$")) {
      return use.group().substring(1);
    }
    String name = use.group(1);
    if (Text.namesASecret(name)) {
      secretVariables.add(name);
    }
    String value = variables.getOrDefault(name, use.group(2));
    if (value == null) {
      throw error(
          line,
          "The variable %1$s is not set. Set it, give a default with ${%1$s:-value}, or write $${%1$s} to keep the text."
              .formatted(name));
    }
    return value;
  }

  Path directory() {
    return requireNonNull(file.toAbsolutePath().getParent());
  }

  Set<String> secretVariables() {
    return Set.copyOf(secretVariables);
  }

  String origin(int line) {
    return file + ", line " + line;
  }

  DroverException error(int line, String sentence) {
    return ErrorCode.INVALID_CONFIG.exception(origin(line) + ": " + sentence);
  }
}
