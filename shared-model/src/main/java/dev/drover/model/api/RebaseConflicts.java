package dev.drover.model.api;

import java.util.List;

/**
 * What is left to resolve of a rebase.
 *
 * @param onto the name of the new base, such as {@code origin/main}
 * @param paths the first 200 files that still hold conflict markers
 */
public record RebaseConflicts(String onto, List<String> paths) {}
