package dev.drover.platform.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.platform.network.Destination;
import dev.drover.platform.network.HostPattern;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The keys {@code sandbox.egress} and {@code limits.session*}. */
class ConfinementKeysTest {
  private static final String EGRESS = "sandbox:\n  kind: bubblewrap\n  egress:\n    ";

  private static Config read(String yaml) {
    return ConfigFile.parse(yaml, Path.of("/etc/drover.yaml"), Map.of("LOGIN", "ann:p%40ss"));
  }

  @Test
  void everyKeyIsRead() {
    Config config =
        read(
            """
        sandbox:
          kind: container
          egress:
            allow: [Example.com, "*.github.com", "127.0.0.1:8080"]
            presets: NPM
            internal: [git.corp]
            otherwise: ask
            proxy: http://${LOGIN}@proxy.corp:3128
            direct: ["*.corp"]
            caFile: corp.pem
        limits: {sessionMemory: 4GiB, sessionProcesses: 500, sessionDisk: 1TiB}
        """);
    EgressSettings egress = config.setup().sandbox().egress();

    assertThat(egress.listed())
        .map(HostPattern::toString)
        .containsExactly(
            "example.com",
            "*.github.com",
            "127.0.0.1:8080",
            "registry.npmjs.org",
            "registry.yarnpkg.com",
            "git.corp");
    assertThat(egress.asks()).isTrue();
    assertThat(egress.direct()).containsExactly(HostPattern.of("*.corp"));
    assertThat(egress.caFile()).isEqualTo(Path.of("/etc/corp.pem"));
    assertThat(egress.companyProxy())
        .isEqualTo(
            new EgressSettings.CompanyProxy(new Destination("proxy.corp", 3128), "ann", "p@ss"));
    assertThat(config.limits().session()).isEqualTo(new SessionLimits(4L << 30, 500, 1L << 40));
    assertThat(config.secretVariables())
        .as("the variables that no agent inherits")
        .containsExactly("LOGIN");
    assertThat(config.toString()).doesNotContain("p@ss");
  }

  @Test
  void anEmptyEgressClosesTheNetworkAndNoneLeavesItAsItWas() {
    assertThat(read(EGRESS + "# allow: [a.com]").setup().sandbox().egress())
        .isEqualTo(EgressSettings.allowing(List.of()));
    assertThat(Config.defaults().setup().sandbox().egress()).isNull();
    assertThat(Config.defaults().limits().session()).isEqualTo(SessionLimits.NONE);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      allow: [*.github.com]              | put quotes around it
      allow: *.github.com                | put quotes around it
      allow: [*]                         | put quotes around it
      allow: ["*"]                       | must be a host such as
      allow: [https://github.com/acme]   | with no scheme or path
      allow: a.com, b.com                | must be a host such as
      internal: [10.0.0.0/8]             | must be a host such as
      presets: [pip]                     | one of npm, pypi
      otherwise: allow                   | one of deny, ask
      alow: [a.com]                      | Did you mean 'allow'?
      proxy: ann:hunter2@proxy.corp:3128 | must be a URL such as
      proxy: socks5://ann:hunter2@proxy  | must be a URL such as
      proxy: http://ann:hunter2 x@proxy  | must be a URL such as
      proxy: http://ann:hunter2@x@proxy  | %40
      proxy: http://ann:1#hunter2@proxy  | %40
      proxy: http://ann:1/hunter2@proxy  | %40
      proxy: "http://ann:hunter2@proxy   | A quote is not closed
      """)
  void aMistakeNamesItsLineAndItsCauseAndNoPassword(String line, String cause) {
    assertThatThrownBy(() -> read(EGRESS + line))
        .hasMessageContainingAll("line 4", cause)
        .hasMessageNotContaining("hunter2")
        .hasNoCause();
  }

  @Test
  void aProxyWhoseNameHasAnUnderscoreKeepsItsLogin() {
    assertThat(
            read(EGRESS + "proxy: http://ann:a+b%3Ac@my_proxy:3128/")
                .setup()
                .sandbox()
                .egress()
                .companyProxy())
        .isEqualTo(
            new EgressSettings.CompanyProxy(new Destination("my_proxy", 3128), "ann", "a+b:c"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      sandbox: {egress: {}}                                   | beside it, even with --confine
      sandbox: {kind: host, egress: {allow: a.com}}           | the kind bubblewrap or container
      sandbox: {kind: bubblewrap, network: false, egress: {}} | without 'network: false'
      sandbox: {kind: bubblewrap, egress: [a.com]}            | must be a mapping
      limits: {sessionMemory: 4096}                           | with a unit
      limits: {sessionMemory: 4GB}                            | in KiB, MiB, GiB or TiB
      limits: {sessionDisk: 0GiB}                             | above 0
      limits: {sessionProcesses: 0}                           | a whole number from 1
      """)
  void whatCannotBeEnforcedIsRefused(String yaml, String cause) {
    assertThatThrownBy(() -> read("\n" + yaml)).hasMessageContainingAll("line 2", cause);
  }
}
