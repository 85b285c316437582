package dev.drover.worker.provision;

import dev.drover.model.DroverException;
import dev.drover.platform.disk.Disk;
import dev.drover.worker.agents.Agents;
import dev.drover.worker.agents.ConfiguredAgent;
import dev.drover.worker.redact.Secrets;
import dev.drover.worker.workspace.git.CommandEnvironment;
import dev.drover.worker.workspace.git.Confinement;
import dev.drover.worker.workspace.git.GitIdentity;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The variables and the sandbox of git and the set-up command. A personal variable reaches only a
 * command in a sandbox. Thread-safe.
 */
public final class CommandEnvironments {
  private static final Logger LOG = LoggerFactory.getLogger(CommandEnvironments.class);

  private final Agents agents;
  private final PrivateHomes homes;
  private final HomeChooser homeChooser;
  private final Confinements confinements;
  private final RedactedSecrets secrets;
  private final @Nullable SandboxEgress egress;

  CommandEnvironments(
      Agents agents,
      PrivateHomes homes,
      HomeChooser homeChooser,
      Confinements confinements,
      RedactedSecrets secrets,
      @Nullable SandboxEgress egress) {
    this.agents = agents;
    this.homes = homes;
    this.homeChooser = homeChooser;
    this.confinements = confinements;
    this.secrets = secrets;
    this.egress = egress;
  }

  /**
   * For work on the workspace after the agent has run. It also collects the credentials that the
   * agent has refreshed.
   */
  public CommandEnvironment of(ProvisionRequest request) {
    agents.configuredAgent(request.use()).ifPresent(configured -> collect(request, configured));
    ConfiguredAgent configured = agents.configuredAgent(request.use()).orElse(null);
    ConfiguredAgent impersonal = configured == null ? null : confinements.impersonal(configured);
    Map<String, String> outside =
        impersonal == null
            ? agents.neutralEnvironment()
            : impersonal.environmentWithoutPlaceholders();
    Optional<HomeChooser.Choice> choice =
        configured == null
            ? Optional.of(new HomeChooser.Choice(request.privateRoot(), null))
            : homeChooser.choose(request, configured);
    Path root = choice.map(HomeChooser.Choice::root).orElse(null);
    Confinement confinement =
        confinements.of(
            request,
            root,
            outside,
            egress == null ? null : egress.routeOfCommands(request, configured).orElse(null));
    Map<String, String> environment = outside;
    if (confinement != null && root != null) {
      if (configured != null) {
        environment =
            egress == null
                ? configured.environmentWithoutPlaceholders()
                : egress.keysOf(configured, request.project()).inside();
      }
      PrivateHome home = new PrivateHome(root);
      Disk.privateDirectory(home.path());
      environment = home.variables(environment, false);
    }
    return new CommandEnvironment(
        environment,
        configured == null || impersonal == null
            ? Secrets.NONE
            : secrets
                .of(request, configured, configured.currentCredentials())
                .and(RedactedSecrets.maskedOnly(impersonal, configured)),
        confinement,
        GitIdentity.NONE,
        choice
            .map(HomeChooser.Choice::former)
            .map(former -> new PrivateHome(former).path())
            .orElse(null));
  }

  /** For git that runs before the agent has a session, with what a clone would get. */
  CommandEnvironment ofAgent(String agent) {
    return agents
        .configuredAgent(agent)
        .map(
            configured ->
                new CommandEnvironment(
                    configured.environmentWithoutPlaceholders(),
                    Secrets.of(configured.secrets()),
                    null))
        .orElseGet(this::neutral);
  }

  /** For work that is for no agent. */
  CommandEnvironment neutral() {
    return new CommandEnvironment(agents.neutralEnvironment(), Secrets.NONE, null);
  }

  /** A failure here must not cost the session its checkpoint. The next run tries again. */
  private void collect(ProvisionRequest request, ConfiguredAgent configured) {
    try {
      homeChooser
          .choose(request, configured)
          .map(HomeChooser.Choice::root)
          .ifPresent(
              root -> {
                homes.collect(root, configured);
                if (egress != null) {
                  homes.withdrawHeld(root);
                }
              });
    } catch (DroverException | CompletionException e) {
      LOG.warn("A refreshed credential of {} is not yet stored. {}", configured, e.getMessage());
    }
  }
}
