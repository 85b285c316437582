package dev.drover.platform.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.model.DroverException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.errors.IllegalSaslStateException;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnsupportedSaslMechanismException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Kafka's real client fails on each of these before it connects to anything. */
class KafkaFailuresTest {
  private static final String PLAIN = "org.apache.kafka.common.security.plain.PlainLoginModule";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          sasl.jaas.config                   | com.example.Login required password="hunter2"; | com.example.Login
          sasl.jaas.config                   | PLAIN required password="a" hunter2";          | cannot read sasl.jaas.config
          sasl.jaas.config                   | PLAIN required password="hunter2"              | that semicolon
          sasl.jaas.config                   | PLAIN hunter2;                                 | cannot read sasl.jaas.config
          sasl.client.callback.handler.class | com.example.Handler                            | com.example.Handler could not be found
          security.protocol                  | SASL_TLS                                       | SASL_TLS
          ssl.truststore.location            | /no/such/ca.pem                                | NoSuchFileException /no/such/ca.pem
          """)
  void aMistakeInThePropertiesIsNamedAndNoSecretIs(String name, String value, String cause) {
    Map<String, String> properties = new HashMap<>();
    properties.put("security.protocol", "SASL_SSL");
    properties.put("sasl.mechanism", "PLAIN");
    properties.put("sasl.jaas.config", PLAIN + " required username=\"u\" password=\"hunter2\";");
    properties.put(name, value.replace("PLAIN", PLAIN));

    assertThatThrownBy(() -> Cluster.connect(KafkaSettings.DEFAULT.at("127.0.0.1:1", properties)))
        .isInstanceOf(DroverException.class)
        .hasMessageContaining(cause)
        .hasMessageNotContainingAny("hunter2", "HOST:PORT")
        .hasNoCause();
  }

  @ParameterizedTest
  @CsvSource({"sasl.jaas.config", "sasl.mechanism"})
  void aSaslPropertyThatIsMissingIsNamed(String missing) {
    Map<String, String> properties = new HashMap<>();
    properties.put("security.protocol", "SASL_PLAINTEXT");
    properties.put("sasl.mechanism", "PLAIN");
    properties.put("sasl.jaas.config", PLAIN + " required username=\"u\" password=\"hunter2\";");
    properties.remove(missing);

    assertThatThrownBy(() -> Cluster.connect(KafkaSettings.DEFAULT.at("127.0.0.1:1", properties)))
        .hasMessageContainingAll("Set " + missing, "drover.yaml");
  }

  @Test
  void aMechanismThatTheListenerLacksIsNotBlamedOnTheCredentials() {
    for (Throwable refusal :
        List.of(
            new IllegalSaslStateException("enabled mechanisms are []"),
            new UnsupportedSaslMechanismException("enabled mechanisms are [PLAIN]"))) {
      assertThat(failures("k:1", Map.of()).ofRequest(refusal))
          .hasMessageContainingAll("enabled mechanisms", "security.protocol", "sasl.mechanism")
          .hasMessageNotContaining("credentials");
    }
  }

  @Test
  void anAddressWithNoPortIsNamed() {
    assertThatThrownBy(() -> Cluster.connect(KafkaSettings.DEFAULT.at("127.0.0.1", Map.of())))
        .hasMessageContainingAll("Invalid url", "Give a HOST:PORT");
  }

  @Test
  void aSecretThatABrokerRepeatsIsMaskedInEachOfItsForms() {
    Map<String, String> properties =
        Map.of(
            "sasl.jaas.config",
            PLAIN + " required username=\"ann\" password=\"a b&c\";",
            "ssl.key.password",
            "hunter2");
    Throwable refusal =
        new SaslAuthenticationException(
            "ann, a b&c, "
                + URLEncoder.encode("a b&c", UTF_8)
                + ", hunter2, https://u:p@idp, eyJa.b.c");

    assertThat(failures("k:1", properties).ofRequest(refusal))
        .hasMessageContaining("ann, [secret], [secret], [secret], https://[secret]@idp, [secret].");
  }

  @Test
  void aClosedPortIsToldFromOneThatSpeaksAnotherProtocol() throws IOException {
    KafkaFailures failures;
    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      failures = failures("127.0.0.1:" + silent.getLocalPort(), Map.of());
      assertThat(failures.ofFirstContact(new TimeoutException()))
          .hasMessageContainingAll("port is open", "security.protocol=PLAINTEXT");
    }
    assertThat(failures.ofFirstContact(new TimeoutException()))
        .hasMessageContaining("Connection refused");
  }

  private static KafkaFailures failures(String bootstrap, Map<String, String> properties) {
    return new KafkaFailures(
        KafkaSettings.DEFAULT.at(bootstrap, properties), new ClientLogin(properties));
  }
}
