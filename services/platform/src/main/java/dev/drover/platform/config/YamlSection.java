package dev.drover.platform.config;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** A mapping whose keys have been checked. A key with no value counts as absent. */
record YamlSection(YamlValue whole, Map<String, YamlValue> values) {
  /** The top level of a file that sets nothing. */
  static YamlSection emptyFile() {
    return new YamlSource(Path.of("drover.yaml"), Map.of()).parse("").section();
  }

  /** The key's value, or else the default that {@link ConfigKeys} declares. */
  YamlValue value(String key) {
    return get(key).orElseGet(() -> whole.absent(key));
  }

  Optional<YamlValue> get(String key) {
    return Optional.ofNullable(values.get(key)).filter(value -> !value.isEmpty());
  }

  YamlValue required(String key) {
    return get(key)
        .orElseThrow(
            () ->
                whole.mustBe((key.matches("[aeiou].*") ? "given an '" : "given a '") + key + "'"));
  }

  YamlSection section(String key) {
    return value(key).section();
  }

  <T> List<T> list(String key, Function<YamlValue, T> read) {
    return get(key).map(value -> value.list(read)).orElse(List.of());
  }

  Map<String, YamlValue> entries(String key) {
    return get(key).map(YamlValue::entries).orElse(Map.of());
  }

  Map<String, String> texts(String key) {
    Map<String, String> texts = new LinkedHashMap<>();
    entries(key).forEach((name, value) -> texts.put(name, value.text()));
    return texts;
  }
}
