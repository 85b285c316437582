package dev.drover.model.api;

import dev.drover.model.event.PeriodBudget;
import dev.drover.model.internal.Records;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * People who share a budget, and what an admin requires of their sessions.
 *
 * @param members each is a user's name, {@code group:NAME} for a group of the identity provider, or
 *     {@code *} for everyone
 * @param budget the budget of all the team's sessions together
 * @param memberBudget the budget of each member's sessions in this team
 */
public record Team(
    String id,
    List<String> members,
    @Nullable PeriodBudget budget,
    @Nullable PeriodBudget memberBudget,
    @Nullable Requirements require) {
  public static final String EVERYONE = "*";
  public static final String GROUP_PREFIX = "group:";

  /** A team with no budget and no requirement. */
  public static Team of(String id, String... members) {
    return new Team(id, List.of(members), null, null, null);
  }

  public Team withBudget(@Nullable PeriodBudget limit) {
    return Records.with(this, "budget", limit);
  }

  public Team withMemberBudget(@Nullable PeriodBudget limit) {
    return Records.with(this, "memberBudget", limit);
  }

  public Team requiring(@Nullable Requirements required) {
    return Records.with(this, "require", required);
  }

  public boolean hasBudget() {
    return budget != null || memberBudget != null;
  }
}
