package dev.drover.worker.workspace.publish;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The commits of a workspace that matter to publishing it.
 *
 * @param head absent before the first commit
 * @param bases the commit that the session began at, and the one where its work now branches off
 * @param formerHeads what HEAD's reflog lists
 * @param inClone the repository is the session's alone
 * @param trailer the line that ends the message of each commit that Drover makes for the session
 */
record SessionHistory(
    @Nullable String head,
    List<String> bases,
    Set<String> formerHeads,
    boolean inClone,
    String trailer) {
  boolean wasCheckedOut(String commit) {
    return formerHeads.contains(commit);
  }
}
