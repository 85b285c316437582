package dev.drover.model.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.drover.model.event.BudgetUse;
import java.util.List;

/**
 * A team, and what it has spent.
 *
 * @param spending what was spent of the team's budget, and then of the member budget by each member
 *     who has spent anything. A member sees no other member's entry.
 * @param callersDefault this team pays for the caller's sessions that name no team
 * @param warnings for admins: a limit that a member can avoid, or requirements that no agent meets
 */
public record TeamView(
    @JsonUnwrapped Team team,
    List<BudgetUse> spending,
    boolean callersDefault,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> warnings) {}
