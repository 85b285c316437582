package dev.drover.platform.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.drover.model.DroverException;
import dev.drover.model.Durations;
import dev.drover.model.Text;
import dev.drover.model.internal.Bounds;
import dev.drover.model.json.Json;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.DumperOptions.ScalarStyle;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/**
 * A YAML node that knows its name and line, so that reading it as the wrong type says where.
 *
 * @param key its {@linkplain ConfigKey#path path} among the declared keys
 */
record YamlValue(YamlSource source, String key, String name, int line, @Nullable Node node) {
  private static final int MAX_DEPTH = 12;
  private static final Pattern SIZE = Pattern.compile("(\\d{1,10}) ?(|B|KiB|MiB|GiB|TiB)");
  private static final Pattern HTTP_URL = Pattern.compile("https?://[\\w.:\\[\\]-]+(/[\\w./~-]*)?");
  private static final String AN_HTTP_URL = "an http or https URL with no password in it";

  boolean isEmpty() {
    return node == null || node.getTag().equals(Tag.NULL);
  }

  boolean isList() {
    return node instanceof SequenceNode;
  }

  String origin() {
    return source.origin(line);
  }

  String text() {
    if (node instanceof ScalarNode scalar) {
      return source.expand(scalar.getValue(), line);
    }
    throw mustBe("text; put quotes around it if it has braces or brackets");
  }

  /** Text whose variables no agent inherits, whatever their names. */
  String secret() {
    if (node instanceof ScalarNode scalar) {
      source.withholdVariablesOf(scalar.getValue());
    }
    return filled();
  }

  String filled() {
    if (text().isBlank()) {
      throw mustBe("more than empty text");
    }
    return text();
  }

  String matching(Pattern form, String description) {
    if (!form.matcher(text()).matches()) {
      throw mustBe(description);
    }
    return text();
  }

  boolean flag() {
    return switch (text().strip().toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on" -> true;
      case "false", "no", "off" -> false;
      default -> throw mustBe("true or false");
    };
  }

  /** One of the choices, in any letter case. */
  String oneOf(String... choices) {
    return Stream.of(choices)
        .filter(text().strip()::equalsIgnoreCase)
        .findFirst()
        .orElseThrow(() -> mustBe("one of " + String.join(", ", choices)));
  }

  /** A list of words, or a line to split into them. */
  List<String> words() {
    return isList() ? list(YamlValue::text) : CommandWords.split(text());
  }

  int count() {
    return number(1, 1_000_000);
  }

  int number(int least, int most) {
    String digits = text().strip();
    if (digits.matches("\\d{1,9}")) {
      int number = Integer.parseInt(digits);
      if (number >= least && number <= most) {
        return number;
      }
    }
    throw mustBe("a whole number from " + least + " to " + most);
  }

  double amount() {
    String number = text().strip().replaceFirst("^\\$", "");
    if (!number.matches("\\d{1,9}(\\.\\d{0,12})?|\\.\\d{1,12}")) {
      throw mustBe(
          "US dollars for a million tokens, such as 1.25, with at most nine digits before the point");
    }
    return Double.parseDouble(number);
  }

  int bytes() {
    return (int) bytesUpTo(1);
  }

  /** A size that need not fit in memory. */
  long manyBytes() {
    return bytesUpTo(1 << 20);
  }

  /** For a size past which data is erased, where 500 is more likely a slip than 500 bytes. */
  long manyBytesWithUnit() {
    if (text().strip().matches("\\d+")) {
      throw mustBe("a positive size with a unit, such as 512MiB or 20GiB");
    }
    return manyBytes();
  }

  private long bytesUpTo(long gibibytes) {
    Matcher size = SIZE.matcher(text().strip());
    if (size.matches()) {
      int shift = 10 * (List.of("KiB", "MiB", "GiB", "TiB").indexOf(size.group(2)) + 1);
      long bytes = Long.parseLong(size.group(1));
      if (bytes >= 1 && bytes <= (gibibytes << 30) >> shift) {
        return bytes << shift;
      }
    }
    String most = gibibytes < 1024 ? gibibytes + "GiB" : (gibibytes >> 10) + "TiB";
    throw mustBe(
        "a size of at most "
            + most
            + ", such as 512KiB or 8MiB: a whole number above 0, in KiB, MiB, GiB or TiB. For the default, leave it out");
  }

  Duration duration() {
    return duration("a positive duration with a unit, such as 500ms, 30s or 10m");
  }

  /** {@code form} describes what is expected, for the error. */
  Duration duration(String form) {
    Duration duration = Durations.parse(text()).orElseThrow(() -> mustBe(form));
    if (duration.compareTo(Bounds.LONGEST) > 0) {
      throw mustBe("at most " + Durations.format(Bounds.LONGEST));
    }
    return duration;
  }

  Path path() {
    return CommandWords.path(text(), source.directory());
  }

  String httpUrlText() {
    return matching(HTTP_URL, AN_HTTP_URL);
  }

  URI httpUrl() {
    try {
      return URI.create(httpUrlText());
    } catch (IllegalArgumentException e) {
      throw mustBe(AN_HTTP_URL);
    }
  }

  /** As JSON, with every scalar as text. */
  JsonNode tree() {
    return tree(MAX_DEPTH);
  }

  private JsonNode tree(int depth) {
    if (depth == 0) {
      throw mustBe("nested less deeply, and not refer to itself");
    }
    if (isEmpty()) {
      return NullNode.getInstance();
    }
    if (isList()) {
      return Json.mapper().createArrayNode().addAll(list(item -> item.tree(depth - 1)));
    }
    if (!(node instanceof MappingNode)) {
      return TextNode.valueOf(text());
    }
    ObjectNode object = Json.object();
    entries().forEach((word, value) -> object.set(word, value.tree(depth - 1)));
    return object;
  }

  /** A lone value counts as a list of one. */
  <T> List<T> list(Function<YamlValue, T> read) {
    if (!(node instanceof SequenceNode sequence)) {
      return List.of(read.apply(this));
    }
    return sequence.getValue().stream()
        .map(
            item ->
                read.apply(new YamlValue(source, key, "Each item of " + name, lineOf(item), item)))
        .toList();
  }

  /** The entries of a mapping whose keys are the user's to choose, in order. */
  Map<String, YamlValue> entries() {
    return entries(chosen -> "*");
  }

  /** {@code declaredAs} gives the last part of an entry's path. */
  private Map<String, YamlValue> entries(UnaryOperator<String> declaredAs) {
    Map<String, YamlValue> entries = new LinkedHashMap<>();
    if (isEmpty()) {
      return entries;
    }
    if (!(node instanceof MappingNode mapping)) {
      throw mustBe("a mapping, with a 'key: value' on each line");
    }
    for (NodeTuple entry : mapping.getValue()) {
      int keyLine = lineOf(entry.getKeyNode());
      String word = new YamlValue(source, key, "A key", keyLine, entry.getKeyNode()).text();
      String path = pathOf(declaredAs.apply(word));
      YamlValue value =
          new YamlValue(source, path, "'" + word + "'", keyLine, entry.getValueNode());
      if (entries.put(word, value) != null) {
        throw source.error(keyLine, "The key '" + word + "' is there twice. Remove one.");
      }
    }
    return entries;
  }

  /** A mapping that may have only the keys that {@link ConfigKeys} declares for it. */
  YamlSection section() {
    return section(ConfigKeys.namesIn(key));
  }

  /** A mapping that may have only some of its declared keys. */
  YamlSection sectionOfOnly(String... names) {
    return section(ConfigKeys.namesIn(key).stream().filter(List.of(names)::contains).toList());
  }

  /** What stands for a key that this mapping lacks: its declared default, or an empty value. */
  YamlValue absent(String child) {
    ConfigKey declared = ConfigKeys.at(pathOf(child));
    Node byDefault =
        declared.byDefault() == null
            ? null
            : new ScalarNode(Tag.STR, declared.byDefault(), null, null, ScalarStyle.PLAIN);
    return new YamlValue(source, declared.path(), "'" + child + "'", line, byDefault);
  }

  private String pathOf(String child) {
    return key.isEmpty() ? child : key + "." + child;
  }

  private YamlSection section(List<String> known) {
    Map<String, YamlValue> entries = entries(UnaryOperator.identity());
    entries.forEach(
        (word, value) -> {
          if (!known.contains(word)) {
            String advice =
                Text.nearest(word, known)
                    .map(near -> "Did you mean '" + near + "'?")
                    .orElse("The keys here are " + String.join(", ", known) + ".");
            throw source.error(value.line, "Unknown key '" + word + "'. " + advice);
          }
        });
    return new YamlSection(this, entries);
  }

  DroverException mustBe(String what) {
    return source.error(line, name + " must be " + what + ".");
  }

  private static int lineOf(Node node) {
    return node.getStartMark().getLine() + 1;
  }
}
