package dev.drover.platform.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.model.json.Json;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The readers of drover.yaml do what the declared keys, and so settings.md, promise. */
class ConfigKeysTest {
  /** Each optional section with only what it requires. Every name that a user chooses is "x". */
  private static final String REQUIRED =
      """
      {"gateway": {"tls": {"certificate": "c", "key": "k"}},
       "blobs": {"s3": {"bucket": "b"}},
       "workspaces": {"credentials": {"x": {"url": "https://example.com", "password": "p"}}},
       "sandbox": {"egress": {}},
       "oidc": {"issuer": "https://example.com", "clientId": "c", "admins": "a"},
       "tracing": {"endpoint": "https://example.com"},
       "prices": {"x": {"input": 1, "output": 1}},
       "agents": {"x": {"auth": {"mode": "none"}}}}
      """;

  static Stream<String> keys() {
    return ConfigKeys.ALL.stream().map(ConfigKey::path);
  }

  static Stream<String> keysWithDefaults() {
    return keys().filter(path -> ConfigKeys.at(path).byDefault() != null);
  }

  @ParameterizedTest
  @MethodSource("keys")
  void aDeclaredKeyIsReadSoAWrongValueIsRefused(String path) {
    ConfigKey key = ConfigKeys.at(path);
    ObjectNode file = fileAround(key);
    sectionOf(file, key).putArray(key.name()).addArray();

    assertThatThrownBy(() -> read(file)).hasMessageContaining("'" + key.name() + "' must be");
  }

  @ParameterizedTest
  @MethodSource("keysWithDefaults")
  void writingTheDeclaredDefaultChangesNothing(String path) {
    ConfigKey key = ConfigKeys.at(path);
    ObjectNode file = fileAround(key);
    Config without = read(file);
    sectionOf(file, key).put(key.name(), key.byDefault());

    assertThat(read(file)).isEqualTo(without);
  }

  /** A file in which the key may stand. */
  private static ObjectNode fileAround(ConfigKey key) {
    ObjectNode file = Json.parseObject(REQUIRED.getBytes(UTF_8));
    file.withObject("/sandbox").put("kind", "bubblewrap");
    if (key.path().equals("sandbox.kind")) {
      file.remove("sandbox");
    } else if (key.path().equals("blobs.directory")) {
      file.remove("blobs");
    } else if (key.path().endsWith("mcpServers.*.headers")) {
      sectionOf(file, key).put("url", "https://example.com");
    } else if (key.path().startsWith("agents.*.providers.")) {
      sectionOf(file, key).put("baseUrl", "URL");
    } else if (key.parent().equals("blobs.s3")) {
      sectionOf(file, key).put("accessKey", "a").put("secretKey", "s");
    }
    return file;
  }

  private static ObjectNode sectionOf(ObjectNode file, ConfigKey key) {
    return key.parent().isEmpty()
        ? file
        : file.withObject("/" + key.parent().replace('.', '/').replace('*', 'x'));
  }

  private static Config read(ObjectNode file) {
    return ConfigFile.parse(file.toString(), Path.of("drover.yaml"), Map.of());
  }
}
