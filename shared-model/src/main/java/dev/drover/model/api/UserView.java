package dev.drover.model.api;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Someone whom the cluster knows.
 *
 * @param role the highest role that the identity provider or one of their tokens gives the user
 * @param name their full name, from their profile or the identity provider
 * @param teams the ids of the teams that they are in
 * @param openSessions how many of their own sessions have not stopped
 * @param tokens how many tokens and sign-ins they have
 * @param credentials how many personal secrets they have
 * @param removedAt when an admin removed them, unless they have been let in since
 */
public record UserView(
    String user,
    @Nullable UserRole role,
    @Nullable String name,
    @Nullable String email,
    List<String> teams,
    int openSessions,
    int tokens,
    int credentials,
    @Nullable Instant removedAt) {}
