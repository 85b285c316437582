package dev.drover.launcher.automation;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.launcher.commands.InputFile;
import dev.drover.model.api.Automation;
import dev.drover.model.api.AutomationView;
import dev.drover.model.api.NewAutomation;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.model.json.MalformedJsonException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.SequenceNode;

/**
 * The YAML file of automations. Each of its documents is an {@code automations} list, a bare list,
 * or one automation. The gateway judges what their fields say.
 */
final class AutomationFile {
  private static final String LIST = "automations";

  /** Starts a top-level key that is only there to hold anchors. */
  private static final String IGNORED = "x-";

  private final InputFile file;
  private final YamlReader yaml;

  private AutomationFile(InputFile file) {
    this.file = file;
    this.yaml = new YamlReader(file);
  }

  /** The automations of all the files, in order. No id may stand twice. */
  static List<Declared> read(List<InputFile> files) {
    Map<String, Declared> byId = new LinkedHashMap<>();
    for (InputFile file : files) {
      for (Declared next : new AutomationFile(file).automations()) {
        Declared earlier = byId.put(next.id(), next);
        if (earlier != null) {
          throw next.source()
              .mistake("%s has this 'id' too. Change one.".formatted(earlier.source().place()));
        }
      }
    }
    return List.copyOf(byId.values());
  }

  /** A file that {@link #read} takes back. Drover's own pause is no part of a definition. */
  static String write(AutomationView view) {
    boolean pausedByPerson =
        Boolean.TRUE.equals(view.automation().paused()) && view.pausedReason() == null;
    Automation definition = view.automation().withPaused(pausedByPerson ? true : null);
    return YamlWriter.text(Json.tree(Map.of(LIST, List.of(definition))));
  }

  private List<Declared> automations() {
    List<Node> documents = yaml.documents();
    if (documents.isEmpty()) {
      throw ErrorCode.INVALID_REQUEST.exception(
          file.name() + " is empty. List automations under 'automations:', each with an 'id'.");
    }
    return documents.stream().flatMap(each -> listIn(each).stream()).map(this::automation).toList();
  }

  private List<Node> listIn(Node document) {
    if (document instanceof SequenceNode list) {
      return list.getValue();
    }
    Map<String, NodeTuple> entries =
        document instanceof MappingNode mapping ? yaml.entries(mapping) : Map.of();
    if (entries.containsKey("id")) {
      return List.of(document);
    }
    NodeTuple listed = entries.get(LIST);
    if (listed == null) {
      throw yaml.mistake(
          document, "Begin with 'automations:' and a list, or give one automation with its 'id'.");
    }
    entries.forEach(
        (key, entry) -> {
          if (!key.equals(LIST) && !key.startsWith(IGNORED)) {
            throw yaml.mistake(
                entry.getKeyNode(),
                "Unknown key '%s'. Indent an automation's field. Start a key that only holds anchors with 'x-'."
                    .formatted(YamlReader.nameOf(key)));
          }
        });
    if (listed.getValueNode() instanceof SequenceNode list) {
      return list.getValue();
    }
    throw yaml.mistake(
        listed.getKeyNode(), "'automations' must be a list. Start each with '- id: NAME'.");
  }

  private Declared automation(Node node) {
    Map<String, Integer> lines = new HashMap<>();
    if (!(yaml.json(node, NewAutomation.class, lines) instanceof ObjectNode json)) {
      throw yaml.mistake(node, "An automation has fields, such as 'id: NAME'.");
    }
    Source source = new Source(file, json.path("id").asText(""), YamlReader.lineOf(node), lines);
    JsonNode secret = json.remove("secret");
    if (secret != null && !secret.isTextual()) {
      throw source.mistake("'secret' must be text, or ${NAME}. To have one made, leave it out.");
    }
    try {
      // Through bytes, so that its numbers compare equal to those that a gateway sends back.
      JsonNode sent = Json.parseObject(Json.bytes(json));
      return new Declared(
          Json.convertStrictly(sent, Automation.class),
          secret == null ? null : secret.asText(),
          source);
    } catch (MalformedJsonException e) {
      throw source.mistake(e.problem() + ".");
    }
  }
}
