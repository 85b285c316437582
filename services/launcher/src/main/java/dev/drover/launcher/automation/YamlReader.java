package dev.drover.launcher.automation;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BigIntegerNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.DoubleNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.drover.launcher.commands.InputFile;
import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.platform.config.YamlSyntax;
import java.io.StringReader;
import java.lang.reflect.Type;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/**
 * Turns a YAML file into JSON. A value's field decides its type, so {@code ref: 1.10} and {@code
 * title: no} stay as they were written. Text that YAML would cut short without a word is refused.
 */
final class YamlReader {
  private static final int MAX_ALIASES = 10_000;
  private static final int MAX_DEPTH = 100;

  /** Aliases can make a small file stand for a huge one. */
  private static final int MAX_VALUES = 1_000_000;

  private static final long MAX_CHARS = 64 << 20;

  private static final Pattern NUMBER =
      Pattern.compile("[-+]?((0|[1-9]\\d{0,30})(\\.\\d{0,30})?|\\.\\d{1,30})([eE][-+]?\\d{1,2})?");

  /** Such as the end of {@code Fix #{{ forge.number }}}, or of {@code See #7}. */
  private static final Pattern MEANT_AS_TEXT = Pattern.compile("[ \\t]++#(\\{\\{|\\d)");

  /** Any anchor, and then a tag other than YAML's own, which have two marks. */
  private static final Pattern TAGGED = Pattern.compile("(&\\S++\\s++)?!(?!!)");

  private static final int LOOKAHEAD = 100;

  private final InputFile file;

  /** The parser counts its positions in these. */
  private final int[] codePoints;

  private int values;
  private long chars;

  YamlReader(InputFile file) {
    this.file = file;
    this.codePoints = file.text().codePoints().toArray();
  }

  /** Those that are not empty. */
  List<Node> documents() {
    LoaderOptions options = new LoaderOptions();
    options.setMaxAliasesForCollections(MAX_ALIASES);
    options.setNestingDepthLimit(MAX_DEPTH);
    List<Node> documents = new ArrayList<>();
    try {
      new Yaml(options).composeAll(new StringReader(file.text())).forEach(documents::add);
    } catch (YAMLException e) {
      throw ErrorCode.INVALID_REQUEST.exception(YamlSyntax.explain(e, file.name(), file.text()));
    } catch (NumberFormatException e) {
      throw ErrorCode.INVALID_REQUEST.exception(
          file.name()
              + " has a \\U in double quotes that is no character. Write the backslash twice.");
    }
    documents.removeIf(YamlReader::isNull);
    return documents;
  }

  /** A mapping's entries by their keys, with those that {@code <<} merges into it. */
  Map<String, NodeTuple> entries(MappingNode mapping) {
    return entries(mapping, 0);
  }

  /** The parser's own merging never ends if a mapping merges itself. */
  private Map<String, NodeTuple> entries(MappingNode mapping, int depth) {
    Map<String, NodeTuple> entries = new LinkedHashMap<>();
    List<Node> merged = new ArrayList<>();
    for (NodeTuple entry : mapping.getValue()) {
      count(mapping, depth);
      Node value = entry.getValueNode();
      if (!(entry.getKeyNode() instanceof ScalarNode key)) {
        throw mistake(mapping, "Put quotes around a value that starts with {{.");
      } else if (key.getTag().equals(Tag.MERGE)) {
        merged.addAll(value instanceof SequenceNode list ? list.getValue() : List.of(value));
      } else if (entries.put(key.getValue(), entry) != null) {
        throw mistake(
            key, "The key '%s' is there twice. Remove one.".formatted(nameOf(key.getValue())));
      }
    }
    for (Node other : merged) {
      count(mapping, depth);
      if (!(other instanceof MappingNode defaults)) {
        throw mistake(mapping, "'<<' takes the alias of a mapping, such as *defaults.");
      }
      entries(defaults, depth + 1).forEach(entries::putIfAbsent);
    }
    return entries;
  }

  private void count(Node node, int depth) {
    if (depth > MAX_DEPTH || ++values > MAX_VALUES || chars > MAX_CHARS) {
      throw mistake(node, "This holds itself, or its aliases make the file too large.");
    }
  }

  /** Puts the line of each field into {@code lines}, by a path such as {@code task.verify}. */
  JsonNode json(Node node, Type type, Map<String, Integer> lines) {
    return json(node, type, "", 0, lines);
  }

  private JsonNode json(Node node, Type type, String path, int depth, Map<String, Integer> lines) {
    chars += path.length() + (node instanceof ScalarNode scalar ? scalar.getValue().length() : 0);
    count(node, depth);
    if (TAGGED.matcher(textAt(node.getStartMark().getIndex())).lookingAt()) {
      throw mistake(node, "YAML reads a leading ! as a tag. Put quotes around the value.");
    }
    if (node instanceof MappingNode mapping) {
      ObjectNode object = Json.object();
      entries(mapping)
          .forEach(
              (key, entry) -> {
                String inner = path.isEmpty() ? key : path + "." + key;
                lines.put(inner, lineOf(entry.getKeyNode()));
                Type field = FieldTypes.ofField(type, key);
                object.set(key, json(entry.getValueNode(), field, inner, depth + 1, lines));
              });
      return object;
    }
    Optional<Type> items = FieldTypes.ofItems(type);
    ArrayNode list = Json.mapper().createArrayNode();
    if (node instanceof SequenceNode sequence) {
      for (Node item : sequence.getValue()) {
        String inner = path + "." + list.size();
        lines.put(inner, lineOf(item));
        list.add(json(item, items.orElse(FieldTypes.ANY), inner, depth + 1, lines));
      }
      return list;
    }
    if (isNull(node)) {
      refuseCutText(node);
      return NullNode.getInstance();
    }
    // A lone value counts as a list of one.
    JsonNode value = scalar((ScalarNode) node, items.orElse(type));
    return items.isPresent() ? list.add(value) : value;
  }

  private JsonNode scalar(ScalarNode node, Type type) {
    String text = node.getValue();
    if (FieldTypes.isFlag(type) && text.matches("(?i)true|yes|on|false|no|off")) {
      return BooleanNode.valueOf(text.matches("(?i)true|yes|on"));
    }
    boolean isUntyped =
        node.isPlain()
            && !FieldTypes.isText(type)
            && !textAt(node.getStartMark().getIndex()).startsWith("!!str");
    if (isUntyped && text.matches("true|True|TRUE|false|False|FALSE")) {
      return BooleanNode.valueOf(Boolean.parseBoolean(text));
    }
    if ((isUntyped || FieldTypes.isNumber(type)) && NUMBER.matcher(text).matches()) {
      return text.matches("[-+]?\\d+")
          ? BigIntegerNode.valueOf(new BigInteger(text))
          : DoubleNode.valueOf(Double.parseDouble(text));
    }
    if (node.isPlain()) {
      refuseCutText(node);
    }
    return TextNode.valueOf(text);
  }

  private void refuseCutText(Node node) {
    if (MEANT_AS_TEXT.matcher(textAt(node.getEndMark().getIndex())).lookingAt()) {
      throw mistake(
          node,
          "YAML drops all from ' #' on, as a comment. Put quotes around the value, or a space after the #.");
    }
  }

  private String textAt(int index) {
    return new String(codePoints, index, Math.min(LOOKAHEAD, codePoints.length - index));
  }

  DroverException mistake(Node at, String sentence) {
    return file.mistake(lineOf(at), sentence);
  }

  static String nameOf(String key) {
    return Text.oneLine(key, 64);
  }

  static boolean isNull(Node node) {
    return node.getTag().equals(Tag.NULL);
  }

  static int lineOf(Node node) {
    return node.getStartMark().getLine() + 1;
  }
}
