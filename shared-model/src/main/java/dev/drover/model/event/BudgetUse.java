package dev.drover.model.event;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What has been spent of one budget in its present day or month.
 *
 * @param user whose member budget it is; absent for the team's own
 * @param percent how much is used of whichever limit is closest, rounded down. From 100 on, new
 *     work is refused.
 * @param resetsAt when the next day or month begins
 */
public record BudgetUse(
    String team,
    @Nullable String user,
    PeriodBudget budget,
    double costUsd,
    long tokens,
    int percent,
    Instant resetsAt) {}
