package dev.drover.worker.workspace.merge;

import com.google.common.collect.Lists;
import dev.drover.model.SessionId;
import dev.drover.model.json.Json;
import dev.drover.platform.blobs.ObjectStore;
import dev.drover.platform.checkpoint.StoredMerges;
import dev.drover.platform.inbox.MergeResult;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the blob store holds of one session's merges, in {@code merges.json}.
 *
 * @param tips origin's commits that were merged, oldest first
 * @param conflicted the latest result, for as long as its conflicts may be in the files
 * @param state the workspace as the latest merge left it
 */
record MergeLog(
    int v, List<Tip> tips, @Nullable MergeResult conflicted, SavedMerge.@Nullable State state) {
  private static final int FORMAT = 1;
  private static final int MAX_TIPS = 200;

  /**
   * One commit that was merged.
   *
   * @param afterPush the commit that the session had last pushed to the branch by then
   * @param replaced the tip whose history this one had rewritten
   */
  record Tip(String branch, String commit, @Nullable String afterPush, @Nullable String replaced) {}

  static MergeLog read(ObjectStore store, SessionId session) {
    return store
        .read(keyOf(session))
        .map(bytes -> Json.read(bytes, MergeLog.class))
        .orElse(new MergeLog(FORMAT, List.of(), null, null));
  }

  void write(ObjectStore store, SessionId session) {
    store.put(keyOf(session), Json.bytes(this));
  }

  /** Newest first. */
  List<Tip> tipsOf(String branch) {
    return Lists.reverse(tips).stream().filter(tip -> tip.branch().equals(branch)).toList();
  }

  MergeLog with(Tip tip) {
    boolean isKnown =
        tipsOf(tip.branch()).stream()
            .limit(1)
            .anyMatch(
                last ->
                    last.commit().equals(tip.commit())
                        && Objects.equals(last.afterPush(), tip.afterPush()));
    if (isKnown) {
      return this;
    }
    List<Tip> more =
        Stream.concat(tips.stream().skip(Math.max(0, tips.size() + 1 - MAX_TIPS)), Stream.of(tip))
            .toList();
    return new MergeLog(v, more, conflicted, state);
  }

  MergeLog withConflicts(@Nullable MergeResult result) {
    return new MergeLog(v, tips, result, state);
  }

  MergeLog withState(SavedMerge.State saved) {
    return new MergeLog(v, tips, conflicted, saved);
  }

  private static String keyOf(SessionId session) {
    return StoredMerges.keyOf(session);
  }
}
