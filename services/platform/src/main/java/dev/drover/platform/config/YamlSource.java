package dev.drover.platform.config;

import static java.util.Objects.requireNonNull;

import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.internal.ErrorCode;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.events.AliasEvent;
import org.yaml.snakeyaml.events.CollectionEndEvent;
import org.yaml.snakeyaml.events.CollectionStartEvent;
import org.yaml.snakeyaml.events.Event;

/** One YAML file being read: where it is, and the variables that it may refer to. */
final class YamlSource {
  private static final Pattern VARIABLE = Pattern.compile("\\$?\\$\\{(\\w+)(?::-([^}]*))?}");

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
      refuseCycles(yaml);
      LoaderOptions options = new LoaderOptions();
      options.setMergeOnCompose(true);
      return new YamlValue(
          this, "", "The file", 1, new Yaml(options).compose(new StringReader(yaml)));
    } catch (YAMLException e) {
      throw ErrorCode.INVALID_CONFIG.exception(YamlSyntax.explain(e, file.toString(), yaml));
    }
  }

  /** The parser's merging never ends if a mapping merges itself, and no key takes such a value. */
  private void refuseCycles(String yaml) {
    // For each collection that has begun and not ended, its anchor or else nothing.
    Deque<Optional<String>> open = new ArrayDeque<>();
    for (Event event : new Yaml().parse(new StringReader(yaml))) {
      if (event instanceof AliasEvent alias) {
        if (open.contains(Optional.of(alias.getAnchor()))) {
          throw error(
              alias.getStartMark().getLine() + 1,
              "This alias is inside the value that it names. Move it out, or remove it.");
        }
      } else if (event instanceof CollectionStartEvent start) {
        open.push(Optional.ofNullable(start.getAnchor()));
      } else if (event instanceof CollectionEndEvent) {
        open.pop();
      }
    }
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
