package dev.drover.worker.provision;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.McpServer;
import dev.drover.agent.ModelAccess;
import dev.drover.agent.Profile;
import dev.drover.agent.process.Launch;
import dev.drover.model.api.Project;
import dev.drover.model.json.Json;
import dev.drover.platform.network.HostPattern;
import dev.drover.platform.settings.StoredSecret;
import dev.drover.worker.agents.BoundSecret;
import dev.drover.worker.agents.ConfiguredAgent;
import dev.drover.worker.egress.HeldSecret;
import dev.drover.worker.redact.Secrets;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AgentKeysTest {
  private static final String KEY = "sk-the-real-key";
  private static final StoredSecret.Name STORED_KEY =
      new StoredSecret.Name("bot", null, false, "LLM_API_KEY");
  private static final StoredSecret.Name OF_PROJECT =
      new StoredSecret.Name(null, "shop", false, "GH_TOKEN");
  private static final Project SHOP =
      Json.read("{\"id\": \"shop\"}".getBytes(UTF_8), Project.class);

  @TempDir Path directory;

  private BotWorker proxied(Map<String, String> variables) {
    return new BotWorker(directory, BotWorker.PROXIED, BotWorker.BOT.withEnvironment(variables));
  }

  @Test
  void everyCopyOfAKeyIsThePlaceholderAndOnlyItsProviderIsReached() {
    AgentKeys keys = proxied(Map.of("LLM_API_KEY", KEY, "CONFIG", "{key: " + KEY + "}")).keys();
    BoundSecret held = keys.forProxy().get(0);

    assertThat(keys.forProxy()).hasSize(1);
    assertThat(held.value()).isEqualTo(KEY);
    assertThat(held.hosts())
        .isEqualTo(keys.modelHosts())
        .containsExactly(HostPattern.of("api.bot.example"));
    assertThat(keys.forModule())
        .containsEntry("LLM_API_KEY", held.placeholder())
        .containsEntry("BOT_KEY", held.placeholder())
        .containsEntry("CONFIG", "{key: " + held.placeholder() + "}");
    assertThat(
            keys.disguise(
                new McpServer(
                    "s", List.of("run", KEY), null, Map.of("Authorization", "Bearer " + KEY))))
        .isEqualTo(
            new McpServer(
                "s",
                List.of("run", held.placeholder()),
                null,
                Map.of("Authorization", "Bearer " + held.placeholder())));
    assertThat(keys.disguise(Launch.of(List.of("bot", "--key=" + KEY))).command())
        .containsExactly("bot", "--key=" + held.placeholder());
    assertThat(keys.visible()).isEmpty();
  }

  @Test
  void aBaseUrlTakesThePlaceOfTheProvidersHost() {
    AgentKeys keys =
        proxied(Map.of("BOT_KEY", KEY, "LLM_BASE_URL", "https://llm.example:8443/v1")).keys();

    assertThat(keys.modelHosts())
        .isEqualTo(keys.forProxy().get(0).hosts())
        .containsExactly(HostPattern.of("llm.example:8443"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"x", "placeholder"})
  void aDummyKeySpoilsNoOtherValue(String dummy) {
    AgentKeys keys = proxied(Map.of("BOT_KEY", dummy, "EDITOR", "x")).keys();

    assertThat(
            keys.disguise(Launch.of(List.of("bot")).withEnvironment(keys.inside())).environment())
        .containsEntry("BOT_KEY", HeldSecret.placeholderFor("BOT_KEY"))
        .containsEntry("EDITOR", "x");
  }

  @Test
  void aChangedKeyKeepsItsPlaceholderAndIsAnotherAccount() {
    BotWorker worker = proxied(Map.of());
    worker.store(STORED_KEY, KEY, "api.bot.example");
    ConfiguredAgent before = worker.bot();
    worker.store(STORED_KEY, "sk-the-next-key", "api.bot.example");

    assertThat(worker.bot().environment()).isEqualTo(before.environment());
    assertThat(worker.bot().identity()).isNotEqualTo(before.identity());
    assertThat(worker.bot().account(List.of(), "w")).isNotEqualTo(before.account(List.of(), "w"));
    assertThat(worker.keys().forProxy()).map(BoundSecret::value).containsExactly("sk-the-next-key");
    assertThat(worker.bot().environmentWithoutPlaceholders())
        .doesNotContainKeys("LLM_API_KEY", "BOT_KEY");
  }

  @Test
  void aSecretsOwnHostsAreNotWidenedByABaseUrl() {
    BotWorker worker = proxied(Map.of("LLM_BASE_URL", "http://10.0.0.5:8080"));
    worker.store(STORED_KEY, KEY, "api.bot.example");

    assertThat(worker.keys().forProxy())
        .flatMap(BoundSecret::hosts)
        .containsExactly(HostPattern.of("api.bot.example"));
    assertThat(worker.networkProblem())
        .get()
        .asString()
        .contains("not among the hosts of its secret LLM_API_KEY");
  }

  @Test
  void aWorkerWithNoProxyGivesASecretWithHostsToNothing() {
    BotWorker worker = new BotWorker(directory, "sandbox: {kind: bubblewrap}", BotWorker.BOT);
    worker.store(STORED_KEY, KEY);
    assertThat(worker.bot().problem()).isNull();
    assertThat(worker.bot().environment()).containsValue(KEY);

    worker.store(STORED_KEY, KEY, "api.bot.example");
    worker.store(OF_PROJECT, KEY, "github.com");

    assertThat(worker.bot().problem()).contains("LLM_API_KEY has hosts", "sandbox.egress");
    assertThat(worker.bot().environment()).doesNotContainValue(KEY);
    assertThatThrownBy(() -> worker.agents.valuesOf(SHOP))
        .hasMessageContaining("GH_TOKEN has hosts");
  }

  @Test
  void aProjectsSecretWithHostsIsAVariableAndAPlaceholderForItsServers() {
    BotWorker worker = proxied(Map.of());
    worker.store(OF_PROJECT, KEY, "github.com");
    String placeholder = worker.keys().forProxy().get(0).placeholder();

    assertThat(worker.keys().inside()).containsEntry("GH_TOKEN", placeholder);
    assertThat(worker.agents.valuesOf(SHOP)).containsEntry("GH_TOKEN", placeholder);
    assertThat(worker.agents.secretsOf("shop")).containsValue(KEY);
  }

  @Test
  void anAgentWithNoProcessKeepsItsKeyAndItsSandboxGetsNeitherKeyNorHost() {
    AgentDescriptor chat =
        BotWorker.BOT
            .withCommand()
            .withProfile(Profile.NONE)
            .withEnvironment(Map.of("BOT_KEY", KEY));
    AgentKeys keys = new BotWorker(directory, BotWorker.PROXIED, chat).keys();

    assertThat(keys.forModule()).containsEntry("BOT_KEY", KEY);
    assertThat(keys.inside()).doesNotContainValue(KEY);
    assertThat(keys.forProxy()).isEmpty();
    assertThat(keys.modelHosts()).isEmpty();
  }

  @Test
  void anAgentWithAModelIsNotReadyInASandboxWithNoNetwork() {
    String closed = "sandbox: {kind: bubblewrap, network: false}";

    assertThat(new BotWorker(directory, closed, BotWorker.BOT).networkProblem())
        .get()
        .asString()
        .contains("bubblewrap sandbox has no network", "sandbox.egress");
    assertThat(
            new BotWorker(directory, closed, BotWorker.BOT.withModelAccess(ModelAccess.NONE))
                .networkProblem())
        .isEmpty();
    assertThat(
            new BotWorker(directory, "sandbox: {kind: bubblewrap}", BotWorker.BOT).networkProblem())
        .isEmpty();
  }

  @Test
  void anAgentIsNotReadyIfTheProxyWouldRefuseAllOfItsModels() {
    assertThat(proxied(Map.of("BOT_URL", "http://10.0.0.5:8080")).networkProblem()).isEmpty();
    assertThat(proxied(Map.of("BOT_URL", "http://10.0.0.5:9090")).networkProblem())
        .get()
        .asString()
        .contains("Add \"10.0.0.5:9090\"");
    assertThat(
            proxied(Map.of("BOT_URL", "http://10.0.0.5:9090", "OTHER_KEY", KEY)).networkProblem())
        .isEmpty();
    assertThat(proxied(Map.of("BOT_URL", "llm.example")).networkProblem())
        .get()
        .asString()
        .contains("BOT_URL is no http or https URL");
  }

  @Test
  void aMaskThatAnAgentHasWrittenDoesNotBecomeAWithheldKey() throws IOException {
    Secrets secrets = Secrets.of(Map.of("BOT_KEY", KEY));
    byte[] mask = secrets.mask(KEY.getBytes(UTF_8));
    Secrets withheld = secrets.withholding(List.of(KEY)).and(secrets);

    assertThat(secrets.unmask(new ByteArrayInputStream(mask)).readAllBytes())
        .asString(UTF_8)
        .isEqualTo(KEY);
    assertThat(withheld.unmask(new ByteArrayInputStream(mask)).readAllBytes()).isEqualTo(mask);
    assertThat(withheld.mask(KEY.getBytes(UTF_8))).isEqualTo(mask);
  }
}
