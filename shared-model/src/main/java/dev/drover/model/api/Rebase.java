package dev.drover.model.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * Asks to put a session's work onto a base that has moved. While an earlier rebase has conflicts,
 * it only lists those that are left.
 *
 * @param onto a branch, a tag or a commit: origin's for a clone, and your repository's for a
 *     worktree. By default, the session's target branch.
 * @param resolve if there are conflicts, sends the agent a prompt to resolve them
 * @param abort gives up the rebase that has conflicts, and takes neither of the other fields
 */
public record Rebase(
    @Nullable String onto,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean resolve,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean abort) {
  public static final Rebase ONTO_TARGET = new Rebase(null, false, false);
  public static final Rebase ABORT = new Rebase(null, false, true);

  public static Rebase onto(String base) {
    return new Rebase(base, false, false);
  }

  /** Hands any conflicts to the agent. */
  public Rebase resolving() {
    return new Rebase(onto, true, abort);
  }
}
