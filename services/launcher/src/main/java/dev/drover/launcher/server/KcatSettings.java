package dev.drover.launcher.server;

import dev.drover.model.internal.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.types.Password;
import org.apache.kafka.common.security.JaasContext;

/** The properties of Kafka's Java client, translated for librdkafka, which kcat is built on. */
final class KcatSettings {
  private static final Set<String> SAME_NAME =
      Set.of(
          "bootstrap.servers",
          "security.protocol",
          "sasl.mechanism",
          "sasl.kerberos.service.name",
          "sasl.oauthbearer.token.endpoint.url",
          "sasl.oauthbearer.scope",
          "ssl.key.password");
  private static final Map<String, String> RENAMED =
      Map.of(
          "sasl.oauthbearer.client.credentials.client.id", "sasl.oauthbearer.client.id",
          "sasl.oauthbearer.client.credentials.client.secret", "sasl.oauthbearer.client.secret");

  /** By the name of the option in {@code sasl.jaas.config}. */
  private static final Map<String, String> FROM_LOGIN =
      Map.of(
          "username", "sasl.username",
          "password", "sasl.password",
          "clientId", "sasl.oauthbearer.client.id",
          "clientSecret", "sasl.oauthbearer.client.secret",
          "scope", "sasl.oauthbearer.scope",
          "principal", "sasl.kerberos.principal",
          "keyTab", "sasl.kerberos.keytab");

  private final Map<String, String> java;
  private final Map<String, String> properties = new TreeMap<>();
  private final List<String> missing = new ArrayList<>();

  private KcatSettings(Map<String, String> java) {
    this.java = java;
  }

  /** Leaves out what only tunes a Java client. Throws if kcat has no way to sign in. */
  static KcatSettings from(Map<String, String> java) {
    KcatSettings settings = new KcatSettings(java);
    java.forEach(
        (name, value) -> {
          if (SAME_NAME.contains(name) || RENAMED.containsKey(name)) {
            settings.put(RENAMED.getOrDefault(name, name), value);
          }
        });
    settings.translateLogin();
    settings.translateTrust();
    settings.translateClientCertificate();
    return settings;
  }

  Map<String, String> properties() {
    return properties;
  }

  /** A sentence for each setting that the user must add by hand. */
  List<String> missing() {
    return missing;
  }

  private void translateLogin() {
    String login = java.getOrDefault("sasl.jaas.config", "");
    if (login.contains(".msk.") || java.getOrDefault("sasl.mechanism", "").equals("AWS_MSK_IAM")) {
      throw ErrorCode.INVALID_CONFIG.exception(
          "kcat cannot sign in with MSK's IAM. Use a Java client, with: drover kafka-config --java");
    }
    if (!login.isBlank()) {
      optionsOf(login)
          .forEach(
              (option, value) -> {
                String name = FROM_LOGIN.get(option);
                if (name != null) {
                  put(name, String.valueOf(value));
                }
              });
    }
    if (java.containsKey("sasl.oauthbearer.token.endpoint.url")) {
      put("sasl.oauthbearer.method", "oidc");
    }
  }

  /** Kafka's own message can quote the password, so it is not passed on. */
  private static Map<String, ?> optionsOf(String login) {
    try {
      return JaasContext.loadClientContext(Map.of("sasl.jaas.config", new Password(login)))
          .configurationEntries()
          .get(0)
          .getOptions();
    } catch (KafkaException | IllegalArgumentException e) {
      throw ErrorCode.INVALID_CONFIG.exception(
          "sasl.jaas.config in kafka.properties is not valid. It looks like: LoginModule required username=\"NAME\" password=\"PASSWORD\";");
    }
  }

  private void translateTrust() {
    String file = java.get("ssl.truststore.location");
    if (file != null && typeOf("ssl.truststore.type").equals("PEM")) {
      put("ssl.ca.location", file);
    } else if (file != null || java.containsKey("ssl.truststore.certificates")) {
      missing.add(
          "kcat reads the brokers' certificate authority only from a PEM file. Save it as one, and add: -X ssl.ca.location=FILE");
    }
    // Java checks the broker's name unless this is empty. librdkafka before 2.0 does only if told.
    if (java.getOrDefault("security.protocol", "").toUpperCase(Locale.ROOT).endsWith("SSL")) {
      String check = "ssl.endpoint.identification.algorithm";
      put(check, java.getOrDefault(check, "https").isEmpty() ? "none" : "https");
    }
  }

  private void translateClientCertificate() {
    String file = java.get("ssl.keystore.location");
    String type = typeOf("ssl.keystore.type");
    if (file != null && type.equals("PEM")) {
      put("ssl.certificate.location", file);
      put("ssl.key.location", file);
    } else if (file != null && type.equals("PKCS12")) {
      put("ssl.keystore.location", file);
      put("ssl.keystore.password", java.getOrDefault("ssl.keystore.password", ""));
    } else if (file != null || java.containsKey("ssl.keystore.key")) {
      missing.add(
          "kcat reads a client certificate only from PEM or PKCS12 files. Save it as PEM, and add: -X ssl.certificate.location=FILE -X ssl.key.location=FILE");
    }
  }

  private String typeOf(String store) {
    return java.getOrDefault(store, "JKS").toUpperCase(Locale.ROOT);
  }

  /** kcat's file has no quoting, so a line break would begin another setting. */
  private void put(String name, String value) {
    if (value.lines().count() > 1 || !value.equals(value.strip())) {
      missing.add(
          "kcat's file cannot hold this %1$s, which has a line break or an outer space. Add: -X %1$s=VALUE"
              .formatted(name));
    } else {
      properties.put(name, value);
    }
  }
}
