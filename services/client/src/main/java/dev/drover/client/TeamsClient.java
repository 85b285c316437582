package dev.drover.client;

import dev.drover.model.api.Team;
import dev.drover.model.api.TeamView;
import java.util.List;

/** Teams, their budgets and their requirements. Only an admin can change them. */
public final class TeamsClient {
  private static final String PATH = "/v1/teams";

  private record Teams(List<TeamView> teams) {}

  private final Transport transport;

  TeamsClient(Transport transport) {
    this.transport = transport;
  }

  /** The caller's own, or all for an admin. */
  public List<TeamView> list() {
    return transport.get(PATH, Teams.class).teams();
  }

  public TeamView get(String id) {
    return transport.get(path(id), TeamView.class);
  }

  /** Replaces a team that has this id. */
  public TeamView save(Team team) {
    return transport.post(PATH, team, TeamView.class);
  }

  public void remove(String id) {
    transport.delete(path(id));
  }

  private static String path(String id) {
    return PATH + "/" + Transport.encode(id);
  }
}
