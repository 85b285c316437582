package dev.drover.modules;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.AgentModule;
import dev.drover.agent.Catalog;
import dev.drover.agent.SignInFormat;
import dev.drover.model.json.Json;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class SignInFormatsTest {
  private static final String CLAUDE =
      "{'claudeAiOauth': {'accessToken': 'real-1', 'refreshToken': 'real-2', 'expiresAt': 1000, 'next': 'real-3'}, 'mcpOAuth': {'a': 'real-4'}}";
  private static final String CHATGPT =
      "{'auth_mode': 'chatgpt', 'OPENAI_API_KEY': 'real-0', 'last_refresh': '2020-01-01T00:00:00Z', 'tokens': {'access_token': 'real-1', 'refresh_token': 'real-2', 'id_token': 'e30.e30.real-3'}}";

  private static SignInFormat formatOf(String agent) {
    return requireNonNull(
        new Catalog(BuiltIns.agents())
            .find(agent)
            .orElseThrow()
            .descriptor()
            .modelAccess()
            .signInFormat());
  }

  private static ObjectNode json(String text) {
    return Json.parseObject(text.replace('\'', '"').getBytes(UTF_8));
  }

  static Stream<Arguments> files() {
    return Stream.of(
        Arguments.of("claude", CLAUDE, "api.anthropic.com"),
        Arguments.of("codex", CHATGPT, "chatgpt.com"),
        Arguments.of("codex", "{'OPENAI_API_KEY': 'real-1'}", "api.openai.com"));
  }

  @ParameterizedTest
  @MethodSource("files")
  void aDisguiseHasNoSecretAndNeverExpires(String agent, String text, String host) {
    SignInFormat format = formatOf(agent);
    ObjectNode file = json(text);
    ObjectNode disguised = format.disguise(file, "stand-in");
    SignInFormat.Token real = format.tokenIn(file).orElseThrow();

    assertThat(real.value()).isEqualTo("real-1");
    assertThat(real.provider().hosts()).containsExactly(host);
    assertThat(disguised.toString()).doesNotContain("real-");
    assertThat(format.tokenIn(disguised))
        .contains(new SignInFormat.Token("stand-in", null, real.provider()));
    assertThat(file).isEqualTo(json(text));
  }

  @Test
  void aReplyWithNoRefreshTokenKeepsTheOldOneAndOneWithNoAccessTokenIsRefused() {
    Instant now = Instant.parse("2030-01-01T00:00:00Z");
    Map.of("claude", CLAUDE, "codex", CHATGPT)
        .forEach(
            (agent, text) -> {
              SignInFormat format = formatOf(agent);
              ObjectNode fresh =
                  format.refreshed(json(text), json("{'access_token': 'next'}"), now).orElseThrow();

              assertThat(format.tokenIn(fresh).orElseThrow().value()).isEqualTo("next");
              assertThat(format.tokenIn(fresh).orElseThrow().expiresAt()).isAfter(now);
              assertThat(format.refreshOf(fresh, Map.of()).body().path("refresh_token").asText())
                  .isEqualTo("real-2");
              assertThat(format.refreshed(json(text), json("{'error': 'invalid_grant'}"), now))
                  .isEmpty();
              assertThat(format.tokenIn(json("{'tokens': 5, 'claudeAiOauth': []}"))).isEmpty();
            });
  }

  @Test
  void everyKeyOfABuiltInAgentHasAProvider() {
    for (AgentModule module : BuiltIns.agents()) {
      AgentDescriptor agent = module.descriptor();
      assertThat(
              agent.modelAccess().providers().stream()
                  .flatMap(provider -> provider.keys().stream())
                  .toList())
          .as(agent.id())
          .containsExactlyInAnyOrderElementsOf(agent.authentication().keys());
    }
  }
}
