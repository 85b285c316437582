package dev.drover.modules.acp;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One thing that can be chosen in an ACP session. */
final class Choice {
  final String kind;
  private final String category;
  final Map<String, String> names = new LinkedHashMap<>();
  @Nullable String current;
  @Nullable String configId;

  /** What the agent last named as current. It may know Drover's choice by another id. */
  private @Nullable String named;

  private Choice(String kind, String category) {
    this.kind = kind;
    this.category = category;
  }

  static Choice model() {
    return new Choice("model", "model");
  }

  static Choice mode() {
    return new Choice("mode", "mode");
  }

  static Choice reasoning() {
    return new Choice("reasoning", "thought_level");
  }

  /** Reads the answer that opened a session. */
  Choice read(JsonNode state) {
    switch (kind) {
      case "model" -> readOwn(state.path("models"), "availableModels", "modelId", "currentModelId");
      case "mode" -> readOwn(state.path("modes"), "availableModes", "id", "currentModeId");
      default -> {}
    }
    readOptions(state);
    return this;
  }

  /** Returns whether the config options hold this choice. */
  boolean readOptions(JsonNode state) {
    Optional<JsonNode> found =
        state
            .path("configOptions")
            .valueStream()
            .filter(
                option ->
                    option.path("category").asText(option.path("id").asText()).equals(category))
            .min(Comparator.comparing(option -> !option.path("id").asText().equals(kind)));
    found.ifPresent(
        option -> {
          configId = option.path("id").asText();
          current = option.path("currentValue").textValue();
          names.clear();
          // The values may be in groups.
          option
              .path("options")
              .findParents("value")
              .forEach(item -> names.put(item.path("value").asText(), item.path("name").asText()));
        });
    return found.isPresent();
  }

  /** Takes what is current as the point from which a switch counts. */
  void settle() {
    named = current;
  }

  /** Where the agent has switched since. A new process can be given only what is listed. */
  @Nullable String switched() {
    boolean differs = named != null && current != null && !current.equals(named);
    settle();
    return differs && names.containsKey(current) ? current : null;
  }

  /** See {@link Quirk#WRAPPED_MODELS}. */
  static String unwrapped(String model) {
    return model.replaceAll("^\\$runtime\\|[^|]*\\||\\([\\w-]+\\)$", "");
  }

  /** By id, or by the name that people see: some ids are URLs. */
  Optional<String> find(String wanted) {
    return names.containsKey(wanted)
        ? Optional.of(wanted)
        : names.keySet().stream().filter(id -> wanted.equalsIgnoreCase(names.get(id))).findFirst();
  }

  private void readOwn(JsonNode own, String list, String id, String currentId) {
    own.path(list).forEach(item -> names.put(item.path(id).asText(), item.path("name").asText()));
    current = own.path(currentId).textValue();
  }
}
