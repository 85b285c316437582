package dev.drover.platform.inbox;

import org.jspecify.annotations.Nullable;

/**
 * The answer to {@link WorkerRequest.FindOrigin}.
 *
 * @param url where a push would go, with no login. It may be a path, or {@code user@host:path}.
 *     Absent if the repository has no {@code origin}.
 * @param branch the session's target: its {@code ref} if that is a branch, and else the remote's
 *     default branch for a clone, or the branch that the user had checked out. Origin need not have
 *     a user's branch.
 */
public record WorkspaceOrigin(@Nullable String url, @Nullable String branch) {}
