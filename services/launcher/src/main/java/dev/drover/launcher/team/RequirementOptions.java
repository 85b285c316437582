package dev.drover.launcher.team;

import static java.util.Objects.requireNonNullElse;

import dev.drover.model.api.Requirements;
import dev.drover.model.api.Team;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What a team requires, as flags. */
final class RequirementOptions {
  @Option(
      names = "--require-policy",
      paramLabel = "ID",
      description = "One of 'drover policies', which then judges every permission.")
  private @Nullable String policy;

  @Option(
      names = "--require-sandbox",
      paramLabel = "KIND",
      description = "bubblewrap or container.")
  private @Nullable String sandbox;

  @Option(
      names = "--require-agents",
      split = "\\s*,\\s*",
      splitSynopsisLabel = ",",
      paramLabel = "AGENT",
      description = "The only agents that may run.")
  private List<String> agents = new ArrayList<>();

  @Option(
      names = "--require-own-credentials",
      description = "Forbid the cluster's keys, sign-ins and git credentials.")
  private boolean ownCredentials;

  /** The team with the requirements that are given in place of its own. */
  Team over(Team team) {
    Requirements old = requireNonNullElse(team.require(), Requirements.NONE);
    return team.requiring(
        new Requirements(
            policy != null ? policy : old.policy(),
            sandbox != null ? sandbox : old.sandbox(),
            agents.isEmpty() ? old.agents() : agents,
            ownCredentials || old.ownCredentials()));
  }
}
