package dev.drover.launcher.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.Test;

class KcatSettingsTest {
  private static final String JAAS = "sasl.jaas.config";

  @Test
  void aPasswordLosesItsQuotingAndJavasTuningIsLeftOut() {
    KcatSettings kcat =
        KcatSettings.from(
            Map.of(
                "security.protocol",
                "SASL_SSL",
                "sasl.mechanism",
                "SCRAM-SHA-512",
                "linger.ms",
                "5",
                "ssl.truststore.type",
                "PEM",
                "ssl.truststore.location",
                "/etc/ca.pem",
                JAAS,
                "a.Module required\n username='ann' password=\"a \\\"b\\\";=#c\";"));

    assertThat(kcat.properties())
        .isEqualTo(
            Map.of(
                "security.protocol", "SASL_SSL",
                "sasl.mechanism", "SCRAM-SHA-512",
                "sasl.username", "ann",
                "sasl.password", "a \"b\";=#c",
                "ssl.ca.location", "/etc/ca.pem",
                "ssl.endpoint.identification.algorithm", "https"));
    assertThat(kcat.missing()).isEmpty();
  }

  @Test
  void oauthAsksTheSameEndpointAsTheSameClient() {
    assertThat(
            KcatSettings.from(
                    Map.of(
                        "sasl.oauthbearer.token.endpoint.url",
                        "https://id.example.com/token",
                        JAAS,
                        "a.Module required clientId=\"id\" clientSecret=\"secret\";"))
                .properties())
        .isEqualTo(
            Map.of(
                "sasl.oauthbearer.method", "oidc",
                "sasl.oauthbearer.token.endpoint.url", "https://id.example.com/token",
                "sasl.oauthbearer.client.id", "id",
                "sasl.oauthbearer.client.secret", "secret"));
  }

  @Test
  void whatKcatCannotReadIsNamedAndNotPrinted() {
    KcatSettings kcat =
        KcatSettings.from(
            Map.of(
                "ssl.truststore.location", "/etc/ca.jks",
                "ssl.keystore.location", "/etc/me.jks",
                "ssl.key.password", "first\ndebug=all"));

    assertThat(kcat.properties()).isEmpty();
    assertThat(String.join("\n", kcat.missing()))
        .contains("-X ssl.ca.location", "-X ssl.key.location", "-X ssl.key.password")
        .doesNotContain("first");
  }

  @Test
  void aLoginThatCannotWorkIsRefusedWithoutItsPassword() {
    assertThatThrownBy(() -> KcatSettings.from(Map.of("sasl.mechanism", "AWS_MSK_IAM")))
        .hasMessageContaining("--java");
    assertThatThrownBy(() -> KcatSettings.from(Map.of(JAAS, "a.Module required hunter2;")))
        .hasMessageContaining(JAAS)
        .hasMessageNotContaining("hunter2")
        .hasNoCause();
  }
}
