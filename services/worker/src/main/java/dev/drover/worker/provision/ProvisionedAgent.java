package dev.drover.worker.provision;

import dev.drover.agent.AgentModule;
import dev.drover.agent.process.Launch;
import dev.drover.model.Ids;
import dev.drover.worker.redact.Secrets;
import dev.drover.worker.workspace.git.Confinement;
import dev.drover.worker.workspace.git.GitIdentity;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * An agent that is ready to start.
 *
 * @param confinement that of {@code sandbox}. Null on the host, and for an agent with no process.
 * @param warnings name the parts of its project that the agent cannot take
 * @param identity changes with anything for which a running process would have to be replaced
 * @param account the same for agents that call one provider with one credential
 */
public record ProvisionedAgent(
    AgentModule module,
    Map<String, String> environment,
    UnaryOperator<Launch> sandbox,
    @Nullable Confinement confinement,
    Secrets secrets,
    List<String> warnings,
    int maxMessageBytes,
    String identity,
    String account) {

  /** Leaves out the variables, which hold secrets. */
  @Override
  public String toString() {
    return module.descriptor().id();
  }

  ProvisionedAgent withSecrets(Secrets more) {
    return new ProvisionedAgent(
        module,
        environment,
        sandbox,
        confinement,
        more.and(secrets),
        warnings,
        maxMessageBytes,
        identity,
        account);
  }

  /** A process that was started for another author is replaced. */
  ProvisionedAgent committingAs(GitIdentity git) {
    return new ProvisionedAgent(
        module,
        git.addTo(environment),
        sandbox,
        confinement,
        secrets,
        warnings,
        maxMessageBytes,
        Ids.digest(identity, String.valueOf(git.author())),
        account);
  }
}
