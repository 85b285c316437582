package dev.drover.gateway.pullrequests;

import dev.drover.model.internal.Records;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One trip of feedback to the agent, and of its fix to the branch. Each stage is stored before it
 * is acted on, and its action can be repeated.
 *
 * @param text the feedback while it is {@code MERGING}, and the whole prompt while {@code
 *     PROMPTING}
 * @param keys of that feedback
 * @param withBase the branch conflicts with its base
 * @param cursor the prompt comes after this event. It is absent if the agent was not needed.
 * @param headBefore the branch's tip before the round's push
 * @param refusals how often a step was refused for a cause that time does not mend
 */
record Round(
    String id,
    Stage stage,
    String text,
    List<String> keys,
    boolean withBase,
    @Nullable Long cursor,
    @Nullable String headBefore,
    int refusals) {
  enum Stage {
    MERGING,
    PROMPTING,
    WORKING,
    PUBLISHING
  }

  static Round begin(String id, String feedback, List<String> keys, boolean withBase) {
    return new Round(id, Stage.MERGING, feedback, keys, withBase, null, null, 0);
  }

  Round prompting(String prompt, long after) {
    return new Round(id, Stage.PROMPTING, prompt, List.of(), withBase, after, null, 0);
  }

  Round working() {
    return new Round(id, Stage.WORKING, "", List.of(), withBase, cursor, null, 0);
  }

  Round publishing(String head) {
    return new Round(id, Stage.PUBLISHING, "", List.of(), withBase, cursor, head, 0);
  }

  Round refused() {
    return Records.with(this, "refusals", refusals + 1);
  }
}
