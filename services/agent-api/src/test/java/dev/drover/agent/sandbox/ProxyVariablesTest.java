package dev.drover.agent.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProxyVariablesTest {
  private static Map<String, String> inside(boolean proxiesLoopback, Map<String, String> given) {
    ProxyRoute route =
        new ProxyRoute(Path.of("socket"), Path.of("trust"), List.of(), proxiesLoopback);
    return ProxyVariables.through(new Relay(route), given);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "HTTPS_PROXY",
        "Http_Proxy",
        "all_proxy",
        "ftp_proxy",
        "NO_PROXY",
        "npm_config_proxy",
        "NPM_CONFIG_HTTPS_PROXY",
        "npm_config_noproxy",
        "NPM_CONFIG_CAFILE",
        "PIP_PROXY",
        "CARGO_HTTP_PROXY",
        "GLOBAL_AGENT_HTTP_PROXY",
        "GIT_PROXY_COMMAND",
        "HTTP_PROXY_PASSWORD",
        "SSL_CERT_DIR",
        "SSL_CERT_FILE"
      })
  void theWorkersOwnRouteStaysOutside(String name) {
    assertThat(inside(false, Map.of(name, "company"))).doesNotContainValue("company");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "GOPROXY",
        "TRUST_PROXY",
        "LITELLM_PROXY_API_KEY",
        "npm_config_registry",
        "npm_config_cache"
      })
  void otherVariablesStay(String name) {
    assertThat(inside(false, Map.of(name, "own"))).containsEntry(name, "own");
  }

  @Test
  void javaKeepsItsOwnOptionsButForAnotherRoute() {
    String own =
        "-Xmx1g -Dhttps.proxyHost=company -Dhttp.proxyPassword='a company' \"-Djavax.net.ssl.trustStore=a company\" -Duser.home=/own";
    Map<String, String> inside =
        inside(false, Map.of("MAVEN_OPTS", own, "JAVA_TOOL_OPTIONS", own, "HOME", "/home"));

    assertThat(inside.get("MAVEN_OPTS"))
        .contains("-Dhttps.proxyHost=127.0.0.1")
        .endsWith("-Duser.home=/home -Xmx1g -Duser.home=/own");
    assertThat(inside).containsEntry("JAVA_TOOL_OPTIONS", "-Xmx1g -Duser.home=/own");
  }

  @Test
  void aHomeThatWouldSplitIntoWordsIsLeftOut() {
    assertThat(inside(false, Map.of("HOME", "/my home")).get("MAVEN_OPTS")).doesNotContain("home");
  }

  @Test
  void loopbackIsTheSandboxsOwnUnlessTheOperatorListsIt() {
    assertThat(inside(false, Map.of())).containsEntry("no_proxy", "localhost,127.0.0.1,::1");
    assertThat(inside(true, Map.of())).containsEntry("no_proxy", "localhost");
  }
}
