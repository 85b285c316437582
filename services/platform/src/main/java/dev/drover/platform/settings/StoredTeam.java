package dev.drover.platform.settings;

import dev.drover.model.api.Team;

/** Defines a team. */
public record StoredTeam(int v, Team team) implements Setting {
  static final String KIND = "team/";

  public static String keyOf(String id) {
    return KIND + id;
  }

  @Override
  public String key() {
    return keyOf(team.id());
  }
}
