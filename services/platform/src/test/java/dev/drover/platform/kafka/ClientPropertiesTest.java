package dev.drover.platform.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClientPropertiesTest {
  @ParameterizedTest
  @CsvSource({
    "security.protocl, Did you mean security.protocol?",
    "sasl.password, Use sasl.jaas.config.",
    "sasl.mechanisms, Use sasl.mechanism.",
    "of.some.plugin, does not know the property of.some.plugin."
  })
  void anUnknownNameIsReportedWithoutItsValue(String name, String ending) {
    assertThat(ClientProperties.warnings(Map.of(name, "hunter2")))
        .singleElement()
        .asString()
        .contains(name)
        .endsWith(ending)
        .doesNotContain("hunter2");
  }

  @Test
  void aNameThatAnyOfTheClientsKnowsIsNotReported() {
    assertThat(
            ClientProperties.warnings(
                Map.of(
                    "linger.ms", "5",
                    "fetch.min.bytes", "1",
                    "ssl.truststore.type", "PEM",
                    "sasl.oauthbearer.client.credentials.client.id", "drover")))
        .isEmpty();
  }
}
