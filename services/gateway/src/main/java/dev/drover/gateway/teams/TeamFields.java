package dev.drover.gateway.teams;

import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Fields;
import dev.drover.gateway.api.Problem;
import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.api.Requirements;
import dev.drover.model.api.Team;
import dev.drover.model.event.PeriodBudget;
import dev.drover.model.internal.ErrorCode;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks what can be checked of a team by itself. */
final class TeamFields {
  private static final int MAX_MEMBERS = 1000;
  private static final int MAX_AGENTS = 100;
  private static final int MAX_GROUP_CHARS = 256;
  private static final double MAX_COST_USD = 1e9;

  private TeamFields() {}

  static void check(Team team) {
    Fields.checkId("A team's id", team.id());
    if (team.members().size() > MAX_MEMBERS) {
      throw ErrorCode.TOO_LARGE.exception(
          "A team lists at most " + MAX_MEMBERS + " members. List a group for more.");
    }
    team.members().forEach(TeamFields::checkMember);
    check("budget", team.budget());
    check("memberBudget", team.memberBudget());
    Requirements required = requireNonNullElse(team.require(), Requirements.NONE);
    if (required.sandbox() != null
        && !List.of("bubblewrap", "container").contains(required.sandbox())) {
      throw Problem.invalid("A required 'sandbox' is bubblewrap or container.");
    }
    if (required.agents().size() > MAX_AGENTS) {
      throw ErrorCode.TOO_LARGE.exception("A team lists at most " + MAX_AGENTS + " agents.");
    }
  }

  private static void checkMember(String member) {
    String shown = Text.oneLine(member, 64);
    if (member.startsWith(Team.GROUP_PREFIX)) {
      String group = member.substring(Team.GROUP_PREFIX.length());
      if (group.isEmpty()
          || group.length() > MAX_GROUP_CHARS
          || !group.equals(group.strip())
          || group.chars().anyMatch(Character::isISOControl)) {
        throw Problem.invalid(
            "'%s' names no group. Write group:NAME, with up to %d characters and no space at either end."
                .formatted(shown, MAX_GROUP_CHARS));
      }
    } else if (!member.equals(Team.EVERYONE)) {
      try {
        Caller.checkName(member);
      } catch (DroverException e) {
        throw Problem.invalid(
            "The member '%s' is no user, group:NAME or *. %s".formatted(shown, e.getMessage()));
      }
    }
  }

  private static void check(String field, @Nullable PeriodBudget budget) {
    if (budget == null) {
      return;
    }
    Double cost = budget.costUsd();
    Long tokens = budget.tokens();
    if (cost == null && tokens == null) {
      throw Problem.invalid("'%s' needs 'costUsd', 'tokens' or both.".formatted(field));
    }
    if ((tokens != null && tokens <= 0) || (cost != null && !(cost > 0 && cost <= MAX_COST_USD))) {
      throw Problem.invalid(
          "A limit of '%s' is a number above zero, and at most a billion dollars."
              .formatted(field));
    }
    String zone = budget.timezone();
    if (zone != null && !ZoneId.getAvailableZoneIds().contains(zone)) {
      throw Problem.invalid(
          "'%s' is no time zone. %s"
              .formatted(
                  Text.oneLine(zone, 64),
                  Text.nearest(zone, List.copyOf(ZoneId.getAvailableZoneIds()))
                      .map("Did you mean '%s'?"::formatted)
                      .orElse("Give a name such as Europe/Berlin.")));
    }
  }
}
