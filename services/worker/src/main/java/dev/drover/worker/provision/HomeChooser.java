package dev.drover.worker.provision;

import dev.drover.agent.Profile;
import dev.drover.agent.sandbox.Sandbox;
import dev.drover.model.api.CredentialSource;
import dev.drover.model.api.Project;
import dev.drover.model.event.Skills;
import dev.drover.platform.settings.AgentCredentials;
import dev.drover.platform.settings.SessionOwner;
import dev.drover.worker.agents.Agents;
import dev.drover.worker.agents.ConfiguredAgent;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Chooses the home that an agent runs in. Thread-safe. */
final class HomeChooser {
  /**
   * The root of a home.
   *
   * @param former the root of the shared home, if the session may have left a conversation there
   */
  record Choice(Path root, @Nullable Path former) {}

  private final Agents agents;
  private final SandboxSource sandboxes;
  private final PrivateHomes homes;

  HomeChooser(Agents agents, SandboxSource sandboxes, PrivateHomes homes) {
    this.agents = agents;
    this.sandboxes = sandboxes;
    this.homes = homes;
  }

  /** Empty for the user's own home. */
  Optional<Choice> choose(ProvisionRequest request, ConfiguredAgent configured) {
    String project = request.project();
    // The homes that last are shared, so a session with skills of its own needs one to itself.
    if (!request.skills().equals(Skills.NONE)
        && configured.descriptor().profile().skills() != null) {
      return Optional.of(new Choice(request.privateRoot(), null));
    }
    if (sandboxes.choose(request.sandbox()) == Sandbox.Kind.HOST) {
      // With the cluster's credentials, a home here is only a view of that of the worker's user.
      boolean ofCluster = configured.source() == CredentialSource.CLUSTER;
      boolean needsOne =
          (project != null || !ofCluster || !configured.credentials().isEmpty())
              && !configured.descriptor().profile().equals(Profile.NONE);
      return needsOne
          ? Optional.of(
              new Choice(
                  homes.lasting(
                      request.agent(),
                      project,
                      false,
                      ofCluster ? null : Objects.toString(request.use().user(), "")),
                  null))
          : Optional.empty();
    }
    boolean kept =
        project != null
            && request.session() != null
            && agents.stored().findProject(project).filter(Project::keepSandbox).isPresent();
    return Optional.of(
        kept ? keptHome(request, configured) : new Choice(request.privateRoot(), null));
  }

  /**
   * Each owner has one. Earlier releases kept one for all of a project's sessions, and those that
   * began there go on in it, as do the root user's. They leave it for good once their owner has
   * credentials that the others must not see, or must not see the cluster's.
   */
  private Choice keptHome(ProvisionRequest request, ConfiguredAgent configured) {
    String user = request.use().user();
    Path shared = homes.lasting(request.agent(), request.project(), true, null);
    if (user == null) {
      return new Choice(shared, null);
    }
    Path own = homes.lasting(request.agent(), request.project(), true, user);
    if (!request.predatesOwnedHomes() && !user.equals(SessionOwner.ROOT_USER)) {
      return new Choice(own, null);
    }
    PrivateHome ownHome = new PrivateHome(own);
    if (Files.isDirectory(shared) && !ownHome.replacesShared() && mayShare(configured)) {
      return new Choice(shared, null);
    }
    ownHome.replaceShared();
    return new Choice(own, shared);
  }

  private boolean mayShare(ConfiguredAgent configured) {
    AgentCredentials credentials = configured.credentialsIn(agents.stored());
    // The agent may have been configured just before a secret was removed.
    return configured.source() != CredentialSource.PERSONAL
        && credentials.personal().isEmpty()
        && credentials.forbiddingTeam() == null;
  }
}
