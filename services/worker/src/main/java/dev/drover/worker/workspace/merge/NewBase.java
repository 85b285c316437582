package dev.drover.worker.workspace.merge;

import org.jspecify.annotations.Nullable;

/**
 * What the work is rebased onto.
 *
 * @param name for people, such as {@code origin/main}
 * @param commit which the workspace has
 * @param trackingRef the ref that fetching it has set
 */
public record NewBase(String name, String commit, @Nullable String trackingRef) {}
