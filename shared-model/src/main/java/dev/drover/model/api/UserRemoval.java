package dev.drover.model.api;

import dev.drover.model.SessionId;
import java.util.List;

/**
 * What removing a user did.
 *
 * @param tokens how many tokens and sign-ins were revoked
 * @param credentials how many personal secrets were deleted
 * @param sessions the sessions that were told to stop
 * @param tokensMadeForOthers the tokens that the user made for other users as an admin. These still
 *     work.
 */
public record UserRemoval(
    String user,
    int tokens,
    int credentials,
    List<SessionId> sessions,
    List<TokenView> tokensMadeForOthers) {}
