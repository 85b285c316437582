package dev.drover.worker.provision;

import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.StrictMode;
import dev.drover.agent.process.Launch;
import dev.drover.model.Ids;
import dev.drover.model.api.Project;
import dev.drover.model.event.Skills;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * What changes for a session whose team requires a policy. A policy sees only what the agent asks,
 * so the files that a member controls must not stop the agent from asking.
 */
final class StrictProvisioning {
  private static final String CAUSE = "A team requires a policy of this session";

  private static final String GIT_SETTINGS = "GIT_CONFIG_PARAMETERS";

  private StrictProvisioning() {}

  static ProvisionedAgent provide(Provisioner provisioner, ProvisionRequest request) {
    Skills asked = request.skills();
    return inStrictMode(provisioner.provide(request.withSkills(withoutAdded(asked))), asked);
  }

  /**
   * A skill can allow tools and bring hooks, so the session's own are left out. They count as
   * removed, which keeps the session in the home that it had with them.
   */
  private static Skills withoutAdded(Skills asked) {
    return asked.then(new Skills(List.of(), namesAddedBy(asked)));
  }

  /** The agent in its strict mode, with warnings of what that costs and of what it leaves open. */
  private static ProvisionedAgent inStrictMode(ProvisionedAgent agent, Skills asked) {
    AgentDescriptor descriptor = agent.module().descriptor();
    Optional<StrictMode> mode = descriptor.strictMode();
    List<String> warnings = new ArrayList<>(agent.warnings());
    if (mode.isEmpty() && !descriptor.command().isEmpty()) {
      warnings.add(
          "%s, but agent '%s' cannot be told to ignore the workspace's settings. The policy does not see what those allow or run."
              .formatted(CAUSE, descriptor.id()));
    }
    mode.map(StrictMode::caveat)
        .ifPresent(
            caveat ->
                warnings.add(
                    "%s, so agent '%s' runs in its strict mode. %s"
                        .formatted(CAUSE, descriptor.id(), caveat)));
    if (!asked.add().isEmpty()) {
      warnings.add(
          "%s, so it goes without its own skills (%s), which could allow tools. An admin can add them to a project."
              .formatted(CAUSE, String.join(", ", namesAddedBy(asked))));
    }
    UnaryOperator<Launch> strict = mode.map(StrictMode::launch).orElse(UnaryOperator.identity());
    return new ProvisionedAgent(
        agent.module(),
        agent.environment(),
        launch -> agent.sandbox().apply(strict.apply(withoutBareRepositories(launch))),
        agent.confinement(),
        agent.secrets(),
        warnings,
        agent.maxMessageBytes(),
        // A process from before the requirement is replaced.
        Ids.digest(agent.identity(), "strict"),
        agent.account());
  }

  /**
   * Plain files can make any directory look like a bare repository, whose settings name commands
   * that even {@code git status} runs.
   */
  private static Launch withoutBareRepositories(Launch launch) {
    String earlier = launch.environment().getOrDefault(GIT_SETTINGS, "");
    return launch.withVariable(GIT_SETTINGS, (earlier + " 'safe.bareRepository=explicit'").strip());
  }

  private static List<String> namesAddedBy(Skills asked) {
    return asked.add().stream().map(Project.Skill::name).toList();
  }
}
