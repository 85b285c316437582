package dev.drover.model.api;

import dev.drover.model.PromptId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a request to rebase has done.
 *
 * @param onto the name of the new base, such as {@code origin/main}
 * @param base the commit that the work now builds on. Absent only after an abort in a repository
 *     that began empty.
 * @param conflicts the first 200 files that hold conflict markers
 * @param changed false if the work was on that base already, or had these conflicts already
 * @param kept after an abort, a commit in the workspace that keeps the edits made while resolving
 * @param prompt the id of the prompt that asks the agent to resolve the conflicts
 */
public record RebaseResult(
    String onto,
    @Nullable String base,
    List<String> conflicts,
    boolean changed,
    @Nullable String kept,
    @Nullable PromptId prompt) {
  public static final int MAX_CONFLICTS = 200;

  public RebaseResult handedOverIn(@Nullable PromptId id) {
    return new RebaseResult(onto, base, conflicts, changed, kept, id);
  }
}
