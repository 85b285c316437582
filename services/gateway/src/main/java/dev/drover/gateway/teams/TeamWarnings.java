package dev.drover.gateway.teams;

import dev.drover.gateway.policy.TeamRequirements;
import dev.drover.model.api.Team;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.settings.Memberships;
import dev.drover.platform.settings.SessionOwner;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What an admin may not have meant by a team, alone or beside the others. Pure. */
final class TeamWarnings {
  private static final int MAX_WARNINGS = 10;

  private TeamWarnings() {}

  /** Only those who are listed by name are compared. */
  static List<String> of(Team team, Memberships teams, List<WorkerReport.AgentOffer> offers) {
    return team.members().stream()
        .filter(member -> !member.startsWith(Team.GROUP_PREFIX) && !member.equals(Team.EVERYONE))
        .flatMap(
            user ->
                Stream.concat(
                    unlimited(team, user, teams).stream(),
                    withoutAgent(team, user, teams, offers).stream()))
        .limit(MAX_WARNINGS)
        .toList();
  }

  private static Optional<String> unlimited(Team team, String user, Memberships teams) {
    List<Team> payers = teams.payersFor(user);
    Optional<Team> free =
        payers.stream()
            .filter(payer -> teams.budgetedTeamOf(new SessionOwner(user, payer.id())).isEmpty())
            .findFirst();
    return payers.stream()
        .filter(Team::hasBudget)
        .findFirst()
        .filter(limited -> free.isPresent() && (team.hasBudget() || team.equals(free.get())))
        .map(
            limited ->
                "%s has a budget in team '%s', but can spend without limit by naming team '%s', which has none."
                    .formatted(user, limited.id(), free.orElseThrow().id()));
  }

  private static Optional<String> withoutAgent(
      Team team, String user, Memberships teams, List<WorkerReport.AgentOffer> offers) {
    TeamRequirements required = new TeamRequirements(teams, new SessionOwner(user, team.id()));
    return team.require() == null || offers.isEmpty() || offers.stream().anyMatch(required::allows)
        ? Optional.empty()
        : Optional.of(
            user
                + " can run no agent: none is on the list of each of their teams, and asks before it acts if a policy is required.");
  }
}
