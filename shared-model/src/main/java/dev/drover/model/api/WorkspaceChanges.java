package dev.drover.model.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The files that a session or one of its turns has changed.
 *
 * @param base the commit that the session's files are compared with. A scratch workspace has none.
 * @param firstBase the commit that the session began at
 * @param currentBase the commit at which the session's work now branches from its target
 * @param files the changed files, sorted by path
 * @param more how many further files did not fit; ask for one directory to get them
 * @param rebase present while a rebase has conflicts, if a worker has answered
 */
public record WorkspaceChanges(
    @Nullable String base,
    @Nullable String firstBase,
    @Nullable String currentBase,
    List<ChangedFile> files,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) int more,
    @Nullable RebaseConflicts rebase) {

  public WorkspaceChanges withRebase(@Nullable RebaseConflicts left) {
    return new WorkspaceChanges(base, firstBase, currentBase, files, more, left);
  }
}
