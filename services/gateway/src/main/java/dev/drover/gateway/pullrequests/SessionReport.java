package dev.drover.gateway.pullrequests;

import dev.drover.model.SessionId;
import dev.drover.model.event.Check;
import dev.drover.model.usage.Totals;
import org.jspecify.annotations.Nullable;

/**
 * What a pull request says of its session.
 *
 * @param answer the agent's latest, if it has given any
 * @param url the session's page, if the gateway has a public address
 */
record SessionReport(
    SessionId session,
    String agent,
    @Nullable String answer,
    @Nullable Check check,
    Totals usage,
    @Nullable String url) {}
