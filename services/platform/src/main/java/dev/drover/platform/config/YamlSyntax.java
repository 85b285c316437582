package dev.drover.platform.config;

import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.reader.ReaderException;

/**
 * Says why the parser has refused a YAML file, and what to change. It quotes nothing of the file.
 */
public final class YamlSyntax {
  private static final Pattern NEEDS_QUOTES =
      Pattern.compile("^[ -]*+\\w++: ++(\\{\\{|(\"[^\"\\\\]*+\"|'[^']*+') ++[^ #])");

  private static final Pattern BARE_VARIABLE =
      Pattern.compile("(?:[\\[,]|: ) *+[^\\s\"',\\[{]*?\\$\\{");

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

  private YamlSyntax() {}

  /** Begins with the file's name, and the line if there is one. */
  public static String explain(YAMLException failure, String name, String yaml) {
    if (failure instanceof MarkedYAMLException marked) {
      Mark at = marked.getProblemMark();
      return "%s, line %d: %s"
          .formatted(
              name,
              at.getLine() + 1,
              explain(
                  marked.getContext() + ": " + marked.getProblem(),
                  at.getColumn() + 1,
                  yaml.lines().skip(at.getLine()).findFirst().orElse(""),
                  yaml));
    }
    return name
        + (failure instanceof ReaderException
            ? " is not valid YAML, as it has a control character. Remove that, and save the file as UTF-8 text."
            : " cannot be read as YAML, as it is too large, nests too deeply, or has too many aliases. Simplify it.");
  }

  private static String explain(String problem, int column, String line, String whole) {
    if (problem.contains("\\t(TAB)")) {
      return "YAML is indented with spaces, and this line has a tab.";
    }
    if (line.strip().startsWith("```")) {
      return "This is a Markdown fence, and not YAML. Remove the line.";
    }
    if (problem.contains("flow ") && BARE_VARIABLE.matcher(line).find()) {
      return "This is not valid YAML at column %d. Inside [ ] or { }, put quotes around a value that has ${NAME}."
          .formatted(column);
    }
    String advice =
        NEEDS_QUOTES.matcher(line).find()
            ? "Put single quotes around the whole of a value that starts with {{ or with a quoted part."
            : adviceOn(problem);
    return "This is not valid YAML at column %d. %s".formatted(column, advice)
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
}
