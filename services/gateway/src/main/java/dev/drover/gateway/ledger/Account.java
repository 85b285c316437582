package dev.drover.gateway.ledger;

import org.jspecify.annotations.Nullable;

/**
 * What a budget is for.
 *
 * @param user one member of the team; absent for the whole team
 */
record Account(String team, @Nullable String user) {}
