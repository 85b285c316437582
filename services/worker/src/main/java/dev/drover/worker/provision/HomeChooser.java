package dev.drover.worker.provision;

import dev.drover.agent.Profile;
import dev.drover.agent.sandbox.Sandbox;
import dev.drover.model.api.CredentialSource;
import dev.drover.model.api.Project;
import dev.drover.model.event.Skills;
import dev.drover.platform.settings.SessionOwner;
import dev.drover.worker.agents.Agents;
import dev.drover.worker.agents.ConfiguredAgent;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;

/** Chooses the home that an agent runs in. Thread-safe. */
final class HomeChooser {
  private final Agents agents;
  private final SandboxSource sandboxes;
  private final PrivateHomes homes;

  HomeChooser(Agents agents, SandboxSource sandboxes, PrivateHomes homes) {
    this.agents = agents;
    this.sandboxes = sandboxes;
    this.homes = homes;
  }

  /** Empty for the user's own home. */
  Optional<Path> rootOf(ProvisionRequest request, ConfiguredAgent configured) {
    String project = request.project();
    // The homes that last are shared, so a session with skills of its own needs one to itself.
    if (!request.skills().equals(Skills.NONE)
        && configured.descriptor().profile().skills() != null) {
      return Optional.of(request.privateRoot());
    }
    if (sandboxes.choose(request.sandbox()) == Sandbox.Kind.HOST) {
      // With the cluster's credentials, a home here is only a view of that of the worker's user.
      boolean ofCluster = configured.source() == CredentialSource.CLUSTER;
      boolean needsOne =
          (project != null || !ofCluster || !configured.credentials().isEmpty())
              && !configured.descriptor().profile().equals(Profile.NONE);
      return needsOne
          ? Optional.of(
              homes.lasting(
                  request.agent(),
                  project,
                  false,
                  ofCluster ? null : Objects.toString(request.use().user(), "")))
          : Optional.empty();
    }
    boolean kept =
        project != null
            && request.session() != null
            && agents.stored().findProject(project).filter(Project::keepSandbox).isPresent();
    // A kept sandbox's home from before homes had owners is the root user's.
    String owner =
        SessionOwner.ROOT_USER.equals(request.use().user()) ? null : request.use().user();
    return Optional.of(
        kept ? homes.lasting(request.agent(), project, true, owner) : request.privateRoot());
  }
}
