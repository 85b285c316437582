package dev.drover.worker.provision;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.AgentModule;
import dev.drover.agent.Authentication;
import dev.drover.agent.Catalog;
import dev.drover.agent.LlmRule;
import dev.drover.agent.ModelAccess;
import dev.drover.agent.ModelProvider;
import dev.drover.agent.Profile;
import dev.drover.agent.SignInFormat;
import dev.drover.model.json.Json;
import dev.drover.platform.config.Config;
import dev.drover.platform.config.ConfigFile;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.kafka.CompactedLog;
import dev.drover.platform.secrets.Keyring;
import dev.drover.platform.settings.SettingsLog;
import dev.drover.platform.settings.StoredSecret;
import dev.drover.worker.agents.Agents;
import dev.drover.worker.agents.ConfiguredAgent;
import dev.drover.worker.agents.WorkerSettings;
import java.net.URI;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ObjLongConsumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * A worker's agents with no broker behind them. It has one agent, whose key goes to
 * api.bot.example.
 */
final class BotWorker {
  static final String PROXIED = "sandbox: {kind: bubblewrap, egress: {allow: [\"10.0.0.5:8080\"]}}";
  static final String SIGN_IN = ".bot/auth.json";
  static final ModelProvider API =
      ModelProvider.at("api.bot.example").withKeys("BOT_KEY").withBaseUrls("BOT_URL");
  static final AgentDescriptor BOT =
      AgentDescriptor.of("bot", "lines")
          .withCommand("bot")
          .withAuthentication(
              new Authentication(Authentication.Mode.EXTERNAL, List.of("BOT_KEY"), List.of()))
          .withLlmRules(LlmRule.all("BOT_KEY", "BOT_URL", "BOT_MODEL"))
          .withProfile(Profile.of(".bot/sessions", SIGN_IN))
          .withModelAccess(
              ModelAccess.of(API, ModelProvider.at("api.other.example").withKeys("OTHER_KEY"))
                  .withSignInFormat(new Format()));

  final WorkerSettings settings;
  final Agents agents;
  final SettingsLog log;
  final PrivateHomes homes;

  /** A file of {@code access}, {@code refresh} and {@code expires}, which a reply has too. */
  private record Format() implements SignInFormat {
    @Override
    public String path() {
      return SIGN_IN;
    }

    @Override
    public Optional<Token> tokenIn(ObjectNode file) {
      return Optional.ofNullable(file.path("access").textValue())
          .map(
              token -> new Token(token, Instant.ofEpochSecond(file.path("expires").asLong()), API));
    }

    @Override
    public ObjectNode disguise(ObjectNode file, String placeholder) {
      return Json.object().put("access", placeholder);
    }

    @Override
    public Refresh refreshOf(ObjectNode file, Map<String, String> environment) {
      return new Refresh(URI.create("https://auth.bot.example"), file);
    }

    @Override
    public Optional<ObjectNode> refreshed(ObjectNode file, ObjectNode reply, Instant now) {
      return Optional.of(reply);
    }
  }

  private record MemoryLog(
      ObjLongConsumer<List<ConsumerRecord<String, byte[]>>> handler, AtomicLong end)
      implements CompactedLog {
    @Override
    public CompletableFuture<Long> catchUp() {
      return CompletableFuture.completedFuture(end.get());
    }

    @Override
    public CompletableFuture<Long> write(Map<String, ?> written, Collection<String> deleted) {
      List<ConsumerRecord<String, byte[]>> records = new ArrayList<>();
      written.forEach(
          (key, value) ->
              records.add(new ConsumerRecord<>("settings", 0, 0, key, Json.bytes(value))));
      deleted.forEach(key -> records.add(new ConsumerRecord<>("settings", 0, 0, key, null)));
      handler.accept(records, end.incrementAndGet());
      return catchUp();
    }

    @Override
    public void close() {}
  }

  BotWorker(Path directory, String yaml, AgentDescriptor agent) {
    Path file = directory.resolve("drover.yaml");
    Disk.writeAtomically(file, yaml.getBytes(UTF_8), false);
    Config config = ConfigFile.read(file, Map.of());
    settings =
        new WorkerSettings(
            "w",
            Map.of(),
            1,
            config.workspaces(),
            config.retention(),
            Map.of("HOME", directory.resolve("user").toString()),
            1,
            null,
            config.limits().session(),
            config.setup(),
            Keyring.NONE.withNewKey(),
            List.of(),
            false);
    AgentModule module =
        AgentModule.of(
            agent,
            Set.of(),
            context -> {
              throw new AssertionError("It is never run");
            });
    agents = new Agents(settings, new Catalog(List.of(module)), type -> Optional.empty());
    log = new SettingsLog(handler -> new MemoryLog(handler, new AtomicLong()));
    homes = new PrivateHomes(directory.resolve("homes"), agents, log, settings.keys());
  }

  void store(StoredSecret.Name name, String value, String... hosts) {
    StoredSecret secret =
        StoredSecret.of(name, false, value.getBytes(UTF_8), settings.keys(), log.current());
    agents.adopt(log.write(secret.withHosts(List.of(hosts))).join());
  }

  ConfiguredAgent bot() {
    return agents.configuredAgent("bot").orElseThrow();
  }

  AgentKeys keys() {
    return new AgentKeys(bot(), agents.boundSecretsOf("shop"), settings.environment());
  }

  Optional<String> networkProblem() {
    return new ModelReach(settings.setup().sandbox(), settings.environment(), Runnable::run)
        .problemOf(bot());
  }
}
