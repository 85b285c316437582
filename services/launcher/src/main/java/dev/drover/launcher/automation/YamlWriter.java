package dev.drover.launcher.automation;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.launcher.commands.ControlEscapes;
import java.io.StringWriter;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.DumperOptions.FlowStyle;
import org.yaml.snakeyaml.DumperOptions.ScalarStyle;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/**
 * Writes JSON as YAML that {@link YamlReader} reads back the same, and that a terminal can show.
 */
final class YamlWriter {
  /** Only double quotes can hold these as escapes. */
  private static final Pattern UNSEEN = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}&&[^\\n]]");

  private YamlWriter() {}

  static String text(JsonNode json) {
    DumperOptions options = new DumperOptions();
    options.setSplitLines(false);
    options.setIndicatorIndent(2);
    options.setIndentWithIndicator(true);
    StringWriter yaml = new StringWriter();
    new Yaml(options).serialize(nodeOf(json), yaml);
    return ControlEscapes.in(yaml.toString());
  }

  private static Node nodeOf(JsonNode json) {
    if (json.isObject()) {
      return new MappingNode(
          Tag.MAP,
          json.propertyStream()
              .map(field -> new NodeTuple(nodeOf(field.getKey()), nodeOf(field.getValue())))
              .toList(),
          FlowStyle.BLOCK);
    }
    if (json.isArray()) {
      return new SequenceNode(
          Tag.SEQ, json.valueStream().map(YamlWriter::nodeOf).toList(), FlowStyle.BLOCK);
    }
    if (json.isTextual()) {
      return nodeOf(json.asText());
    }
    Tag number = json.isIntegralNumber() ? Tag.INT : Tag.FLOAT;
    Tag tag = json.isNumber() ? number : json.isBoolean() ? Tag.BOOL : Tag.NULL;
    return new ScalarNode(tag, json.asText(), null, null, ScalarStyle.PLAIN);
  }

  /** The emitter adds quotes where plain text would read as something else. */
  private static Node nodeOf(String text) {
    ScalarStyle readable = text.contains("\n") ? ScalarStyle.LITERAL : ScalarStyle.PLAIN;
    return new ScalarNode(
        Tag.STR,
        text,
        null,
        null,
        UNSEEN.matcher(text).find() ? ScalarStyle.DOUBLE_QUOTED : readable);
  }
}
