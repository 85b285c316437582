package dev.drover.gateway.teams;

import dev.drover.gateway.api.NoFields;
import dev.drover.gateway.api.Operation;
import dev.drover.gateway.api.Right;
import dev.drover.gateway.api.Status;
import dev.drover.model.api.Team;
import dev.drover.model.api.TeamView;
import java.util.List;

/** Teams. A team has members, budgets and requirements. */
public final class TeamOperations {
  record OneTeam(String team) {}

  record TeamList(List<TeamView> teams) {}

  static final Operation<NoFields, TeamList> TEAMS =
      Operation.get("teams", "/v1/teams", NoFields.class, TeamList.class)
          .summary("List your teams and what they have spent. An admin gets every team")
          .needs(Right.SIGNED_IN)
          .handledBy(
              Teams.class, (teams, in, call) -> teams.list(call.caller()).map(TeamList::new));

  static final Operation<Team, TeamView> SAVE_TEAM =
      Operation.post("saveTeam", "/v1/teams", Team.class, TeamView.class)
          .summary("Make or replace a team")
          .needs(Right.CHANGE_CLUSTER)
          .auditing("id", "members", "budget", "memberBudget", "require")
          .handledBy(Teams.class, (teams, in, call) -> teams.save(in, call.caller()));

  static final Operation<OneTeam, TeamView> TEAM =
      Operation.get("team", "/v1/teams/{team}", OneTeam.class, TeamView.class)
          .summary("Get a team")
          .needs(Right.SIGNED_IN)
          .rpc("GetTeam")
          .handledBy(Teams.class, (teams, in, call) -> teams.get(in.team(), call.caller()));

  static final Operation<OneTeam, Status> REMOVE_TEAM =
      Operation.delete("removeTeam", "/v1/teams/{team}", OneTeam.class, Status.class)
          .summary("Remove a team. What it has spent stays in the ledger")
          .needs(Right.CHANGE_CLUSTER)
          .auditing("team")
          .handledBy(Teams.class, (teams, in, call) -> teams.remove(in.team(), call.caller()));

  private TeamOperations() {}
}
