package dev.drover.worker.provision;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.agent.SignInFormat;
import dev.drover.platform.settings.SettingsLog;
import dev.drover.worker.agents.AgentUse;
import dev.drover.worker.agents.Agents;
import dev.drover.worker.agents.ConfiguredAgent;
import dev.drover.worker.agents.Credential;
import dev.drover.worker.egress.ProxiedRequests;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * The sign-ins of the settings topic and of the worker's user, and the way to their providers.
 * Thread-safe.
 */
record StoredSignIns(Agents agents, SettingsLog log, PrivateHomes homes, ProxiedRequests requests)
    implements SignInTokens.Source {
  private static final Duration CATCH_UP_PATIENCE = Duration.ofSeconds(10);

  @Override
  public Optional<ConfiguredAgent> agent(AgentUse use, boolean caughtUp) {
    if (caughtUp) {
      // Kafka's own futures take no time limit.
      CompletableFuture<Void> over = new CompletableFuture<>();
      log.catchUp().thenAccept(agents::adopt).whenComplete((done, failure) -> over.complete(null));
      over.completeOnTimeout(null, CATCH_UP_PATIENCE.toMillis(), TimeUnit.MILLISECONDS).join();
    }
    return agents.configuredAgent(use);
  }

  @Override
  public ObjectNode post(SignInFormat.Refresh refresh) throws IOException {
    return requests.post(refresh.url(), refresh.body());
  }

  @Override
  public void store(Credential fresh, ConfiguredAgent agent) {
    homes.passBack(fresh, agent);
  }
}
