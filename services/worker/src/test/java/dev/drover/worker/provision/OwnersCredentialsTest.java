package dev.drover.worker.provision;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.agent.AgentDescriptor;
import dev.drover.model.api.Team;
import dev.drover.model.json.Json;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.settings.SessionOwner;
import dev.drover.platform.settings.Setting;
import dev.drover.platform.settings.StoredSecret;
import dev.drover.platform.settings.StoredTeam;
import dev.drover.worker.agents.AgentUse;
import dev.drover.worker.agents.ConfiguredAgent;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whose credentials an agent gets on a worker. */
class OwnersCredentialsTest {
  private static final String OF_CLUSTER = "the-clusters-long-key";
  private static final AgentDescriptor CONFIGURED =
      BotWorker.BOT.withEnvironment(
          Map.of(
              "LLM_API_KEY",
              OF_CLUSTER,
              "OTHER_KEY",
              "short",
              "SETTINGS",
              "{key: " + OF_CLUSTER + "}",
              "LLM_BASE_URL",
              "https://llm.example",
              "MAX_OUTPUT_TOKENS",
              "8000"));

  @TempDir private Path directory;
  private BotWorker worker;

  @BeforeEach
  void start() {
    worker = new BotWorker(directory, BotWorker.PROXIED, CONFIGURED);
  }

  @Test
  void theOwnersKeyComesBeforeTheProjectsAndThatBeforeTheClusters() {
    worker.store(variable("BOT_KEY", "ann", null), "anns");
    worker.store(variable("BOT_KEY", null, "shop"), "shops");

    assertThat(agentOf("ann", "shop").environment()).containsEntry("BOT_KEY", "anns");
    assertThat(agentOf("bob", "shop").environment()).containsEntry("BOT_KEY", "shops");
    assertThat(agentOf("bob", null).environment()).containsEntry("BOT_KEY", OF_CLUSTER);
    assertThat(worker.bot().environment()).containsEntry("BOT_KEY", OF_CLUSTER);
    assertThat(worker.agents.secretsOf("shop")).isEmpty();
  }

  @Test
  void anOwnKeyLeavesTheClustersSettingsAndNoneOfItsOrTheProjectsCredentials() {
    worker.store(signIn(null), file("clusters"));
    worker.store(variable("GH_TOKEN", null, null), "clusters-token");
    worker.store(variable("OTHER_KEY", null, "shop"), "shops");
    worker.store(variable("BOT_KEY", "ann", null), "anns");

    ConfiguredAgent agent = agentOf("ann", "shop");

    assertThat(agent.environment())
        .doesNotContainKeys("LLM_API_KEY", "OTHER_KEY", "SETTINGS", "GH_TOKEN")
        .containsEntry("BOT_URL", "https://llm.example")
        .containsEntry("MAX_OUTPUT_TOKENS", "8000");
    assertThat(agent.secrets().values()).containsOnly("anns");
    assertThat(agent.currentCredentials()).isEmpty();
  }

  @Test
  void aTokenForAToolIsAddedToTheClustersKey() {
    worker.store(variable("GH_TOKEN", null, null), "clusters-token");
    worker.store(variable("GH_TOKEN", "ann", null), "anns-token");

    assertThat(agentOf("ann", null).environment())
        .containsEntry("GH_TOKEN", "anns-token")
        .containsEntry("BOT_KEY", OF_CLUSTER);
  }

  @Test
  void aTeamCanForbidTheClustersKeyAndTheSignInOfTheWorkersUser() {
    Disk.writeAtomically(
        Disk.privateDirectory(directory.resolve("user/.bot")).resolve("auth.json"),
        file("users").getBytes(UTF_8),
        true);
    Team strict =
        Json.read(
            "{\"id\":\"t\",\"members\":[\"ann\"],\"require\":{\"ownCredentials\":true}}"
                .getBytes(UTF_8),
            Team.class);
    worker.agents.adopt(
        worker.log.write(List.of(new StoredTeam(Setting.FORMAT, strict)), List.of()).join());

    assertThat(agentOf("ann", null).environment().toString()).doesNotContain(OF_CLUSTER);
    assertThat(agentOf("ann", null).currentCredentials()).isEmpty();
    assertThat(agentOf("bob", null).currentCredentials()).hasSize(1);
  }

  @Test
  void aRefreshGoesBackOnlyToItsOwnerAndNeverToTheClusterAfterALogout() {
    worker.store(signIn("ann"), file("anns"));
    worker.store(signIn("bob"), file("bobs"));
    worker.store(signIn(null), file("clusters"));
    Path root = worker.homes.lasting("bot", null, true, "ann");
    Path placed = new PrivateHome(root).path().resolve(BotWorker.SIGN_IN);
    worker.homes.populate(root, agentOf("ann", null), Map.of(), false, false);

    Disk.writeAtomically(placed, file("refreshed").getBytes(UTF_8), true);
    worker.homes.collect(root, agentOf("ann", null));
    assertThat(signInOf("ann")).isEqualTo(file("refreshed"));

    Disk.writeAtomically(placed, file("again").getBytes(UTF_8), true);
    worker.agents.adopt(
        worker
            .log
            .write(List.of(), worker.log.current().keysOfSecrets(signIn("ann")::equals))
            .join());
    worker.homes.collect(root, agentOf("ann", null));
    assertThat(signInOf("bob")).isEqualTo(file("bobs"));
    assertThat(signInOf("carl")).isEqualTo(file("clusters"));
  }

  @Test
  void onTheHostAnOwnKeyHidesTheUsersSignInAndTheSettingsBesideIt() {
    Path user = directory.resolve("user");
    Disk.privateDirectory(user.resolve(".bot"));
    List.of(BotWorker.SIGN_IN, ".bot/settings.json", ".bot.json", ".gitconfig")
        .forEach(path -> Disk.writeAtomically(user.resolve(path), "{}".getBytes(UTF_8), true));
    worker.store(variable("BOT_KEY", "ann", null), "anns");
    Path root = worker.homes.lasting("bot", null, false, "ann");

    worker.homes.populate(root, agentOf("ann", null), Map.of(), true, false);

    Path home = new PrivateHome(root).path();
    assertThat(
            Stream.of(
                    BotWorker.SIGN_IN,
                    ".bot/settings.json",
                    ".bot.json",
                    ".gitconfig",
                    ".bot/sessions")
                .filter(path -> Files.exists(home.resolve(path))))
        .containsExactly(".gitconfig", ".bot/sessions");
  }

  @Test
  void onlyThoseWithTheSameCredentialShareALimit() {
    worker.store(variable("OTHER_KEY", "ann", null), "anns");
    worker.store(variable("OTHER_KEY", "bob", null), "bobs");

    assertThat(Stream.of("ann", "bob", "carl").map(this::accountOf)).doesNotHaveDuplicates();
    assertThat(accountOf("carl")).isEqualTo(accountOf("dora"));
  }

  @Test
  void aWorkerOfAClusterThatHasNoSandboxOpensNoPersonalSecret() {
    worker = new BotWorker(directory, "sandbox: {kind: host}", CONFIGURED);
    worker.store(variable("BOT_KEY", "ann", null), "anns");

    assertThat(agentOf("ann", null).problem()).contains("has no sandbox");
    assertThat(agentOf("ann", null).environment()).doesNotContainKey("BOT_KEY");
    assertThat(agentOf("bob", null).problem()).isNull();
  }

  private ConfiguredAgent agentOf(String user, String project) {
    return worker
        .agents
        .configuredAgent(new AgentUse("bot", new SessionOwner(user, null), project))
        .orElseThrow();
  }

  private String accountOf(String user) {
    return agentOf(user, null).account(List.of(), "w");
  }

  private String signInOf(String user) {
    return new String(agentOf(user, null).credentials().get(0).content(), UTF_8);
  }

  private static StoredSecret.Name variable(String name, String owner, String project) {
    return new StoredSecret.Name("bot", project, false, name, owner, false);
  }

  private static StoredSecret.Name signIn(String owner) {
    return StoredSecret.Name.ofFile("bot", BotWorker.SIGN_IN, owner);
  }

  private static String file(String token) {
    return "{\"access\":\"" + token + "\"}";
  }
}
