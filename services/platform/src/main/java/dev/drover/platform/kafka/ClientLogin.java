package dev.drover.platform.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.Text;
import dev.drover.model.internal.ErrorCode;
import java.io.File;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.types.Password;
import org.apache.kafka.common.security.JaasContext;

/** The operator's client properties, completed for signing in, and the secrets that are in them. */
final class ClientLogin {
  private static final String JAAS = "sasl.jaas.config";
  private static final String TOKEN_URL = "sasl.oauthbearer.token.endpoint.url";
  private static final String OAUTH = "org.apache.kafka.common.security.oauthbearer.OAuthBearer";
  private static final String ALLOWED = "org.apache.kafka.sasl.oauthbearer.allowed.";
  private static final String MASK = "[secret]";

  /** A URL's user and password, a header's credentials, and a JWT. */
  private static final Pattern SECRET_BY_FORM =
      Pattern.compile(
          "(?<=://)[^/@\\s]+(?=@)|(?<=Basic |Bearer )[\\w+/=.~-]{16,}|eyJ[\\w-]+\\.[\\w-]+\\.[\\w-]*");

  /** The lists that this class has set, as opposed to those that the operator gave the JVM. */
  private static final Map<String, Set<String>> OWN_LISTS = new HashMap<>();

  private final Map<String, String> properties;
  private final List<String> secrets;

  ClientLogin(Map<String, String> given) {
    properties = new HashMap<>(given);
    if (given.containsKey(TOKEN_URL)) {
      // Kafka's default handler would ignore the endpoint, and send a token that it makes up.
      properties.putIfAbsent("sasl.login.callback.handler.class", OAUTH + "LoginCallbackHandler");
      if (System.getProperty("java.security.auth.login.config") == null) {
        properties.putIfAbsent(JAAS, OAUTH + "LoginModule required;");
      }
    }
    Set<String> found = new HashSet<>();
    given.forEach(
        (name, value) -> {
          if (KafkaSettings.isSecret(name)) {
            found.add(value);
          }
          if (name.equals(JAAS) && !value.isBlank()) {
            found.addAll(secretsInJaas(value));
          }
        });
    List.copyOf(found).forEach(secret -> found.add(URLEncoder.encode(secret, UTF_8)));
    secrets =
        found.stream()
            .map(String::strip)
            .filter(secret -> !secret.isEmpty())
            .sorted(Comparator.comparingInt(String::length).reversed())
            .toList();
  }

  Map<String, String> properties() {
    return properties;
  }

  /**
   * Kafka's client opens only the token endpoint and the key files that a system property lists.
   * That guards against properties from strangers, whereas these are the operator's own.
   */
  void allowItsEndpointAndFiles() {
    properties.forEach(
        (name, value) -> {
          if (name.equals(TOKEN_URL)) {
            allow(ALLOWED + "urls", value.strip());
          } else if (name.matches("sasl\\.oauthbearer\\..*\\.file")) {
            allow(ALLOWED + "files", new File(value.strip()).getAbsolutePath());
          }
        });
  }

  String mask(String text) {
    String masked = SECRET_BY_FORM.matcher(text).replaceAll(MASK);
    for (String secret : secrets) {
      masked = masked.replace(secret, MASK);
    }
    return masked;
  }

  /** A list that the operator has set stays as it is. */
  private static synchronized void allow(String list, String entry) {
    if (System.getProperty(list) == null || OWN_LISTS.containsKey(list)) {
      Set<String> entries = OWN_LISTS.computeIfAbsent(list, name -> new LinkedHashSet<>());
      entries.add(entry);
      System.setProperty(list, String.join(",", entries));
    }
  }

  private static List<String> secretsInJaas(String jaas) {
    JaasContext parsed;
    try {
      parsed = JaasContext.loadClientContext(Map.of(JAAS, new Password(jaas)));
    } catch (IllegalArgumentException | KafkaException e) {
      // Kafka's message quotes the word where it stopped, which may be a part of a password.
      throw ErrorCode.KAFKA_UNREACHABLE.exception(
          "Kafka cannot read sasl.jaas.config under kafka.properties in drover.yaml. Write one login module, as in: CLASS required username=\"NAME\" password=\"PASSWORD\"; End it with that semicolon, and put a backslash before each quote or backslash in a value.");
    }
    List<String> found = new ArrayList<>();
    parsed
        .configurationEntries()
        .forEach(
            entry ->
                entry
                    .getOptions()
                    .forEach(
                        (name, value) -> {
                          if (Text.namesASecret(name)) {
                            found.add(String.valueOf(value));
                          }
                        }));
    return found;
  }
}
