package dev.drover.worker.provision;

import dev.drover.worker.agents.AgentUse;
import dev.drover.worker.agents.Agents;
import dev.drover.worker.agents.BoundSecret;
import dev.drover.worker.agents.ConfiguredAgent;
import dev.drover.worker.agents.Credential;
import dev.drover.worker.redact.Secrets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gathers the secrets that are kept out of a session's events and checkpoints. Thread-safe. */
final class RedactedSecrets {
  private final Agents agents;
  private final @Nullable SandboxEgress egress;

  RedactedSecrets(Agents agents, @Nullable SandboxEgress egress) {
    this.agents = agents;
    this.egress = egress;
  }

  /** The keys of an agent that does not run now. */
  Secrets of(AgentUse use) {
    return agents
        .configuredAgent(use)
        .map(configured -> of(configured, configured.currentCredentials()))
        .orElse(Secrets.NONE);
  }

  /**
   * Keys that the session's agent does not get, and that a restore must therefore not put into its
   * files.
   */
  static Secrets maskedOnly(ConfiguredAgent impersonal, ConfiguredAgent configured) {
    Map<String, String> others = new HashMap<>(impersonal.secrets());
    others.values().removeAll(configured.secrets().values());
    return Secrets.of(others).withholding(others.values());
  }

  Secrets of(ProvisionRequest request, ConfiguredAgent configured, List<Credential> credentials) {
    Secrets secrets = of(configured, credentials);
    if (request.token() != null) {
      String token = request.token().text();
      secrets =
          secrets
              .and(Secrets.of(Map.of(AgentCustomization.TOKEN, token)))
              .withholding(egress == null ? List.of() : List.of(token));
    }
    return request.project() == null
        ? secrets
        : secrets
            .and(Secrets.of(agents.secretsOf(request.project())))
            .withholding(valuesOf(agents.boundSecretsOf(request.project())));
  }

  private Secrets of(ConfiguredAgent configured, List<Credential> credentials) {
    List<BoundSecret> withheld =
        egress == null ? configured.bound() : egress.keysOf(configured, null).withheld();
    Map<String, String> values = new HashMap<>(configured.secrets());
    withheld.forEach(secret -> values.putIfAbsent(secret.name(), secret.value()));
    Map<String, String> tokens = new HashMap<>();
    credentials.forEach(credential -> tokens.putAll(credential.tokens()));
    values.putAll(tokens);
    return Secrets.of(values)
        .withholding(valuesOf(withheld))
        .withholding(egress == null ? List.of() : tokens.values());
  }

  private static List<String> valuesOf(List<BoundSecret> secrets) {
    return secrets.stream().map(BoundSecret::value).toList();
  }
}
