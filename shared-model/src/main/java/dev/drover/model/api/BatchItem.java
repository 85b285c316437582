package dev.drover.model.api;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.SessionId;
import dev.drover.model.event.Check;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload.WorkspacePublished;
import dev.drover.model.event.PullRequestLink;
import dev.drover.model.usage.Totals;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One combination of a batch, as of its latest run.
 *
 * @param index its place in the batch, from 0
 * @param work the same for the items that differ only in their agent
 * @param key the key of the item's entry in {@code items}, or else its repository, or else its
 *     agent
 * @param agent absent until a capability has chosen one
 * @param task the id of the item's task; absent until it has started
 * @param reason why it is pending
 * @param error why it failed or was cancelled. The code {@code publish_failed} means that its task
 *     succeeded.
 * @param check the verdict of the latest check, with only the end of its output. The task has more.
 * @param result the task's result, unless that takes more than 4 KiB
 * @param attempts how many of the task's turns were checked
 * @param denied how many of the agent's requests were denied
 * @param runs 1, and one more for each retry
 * @param usage what all of the item's runs have spent
 * @param workedMillis the time spent in the turns of the latest run
 * @param changes absent if its task has no repository or no workspace to compare
 * @param rank from 1, once all agents have ended the same work: by success, then cost, then changed
 *     lines
 */
public record BatchItem(
    int index,
    int work,
    String key,
    @Nullable String agent,
    @Nullable String model,
    @Nullable String repo,
    @Nullable SessionId task,
    Status status,
    @Nullable String reason,
    @Nullable Failure error,
    @Nullable Check check,
    @Nullable JsonNode result,
    int attempts,
    int denied,
    int runs,
    Totals usage,
    long workedMillis,
    @Nullable ChangeSize changes,
    @Nullable WorkspacePublished published,
    @Nullable Integer rank,
    @Nullable PullRequestLink pullRequest) {
  /** The code of an item whose task has succeeded, and whose work is on no branch. */
  public static final String PUBLISH_FAILED = "publish_failed";

  /** How far an item has come. */
  public enum Status {
    /** It has no task yet. */
    QUEUED,
    /** It is not part of the trial, and waits for a resume. */
    HELD,
    /** Its task waits for a worker, or for a provider's limit to pass. */
    PENDING,
    RUNNING,
    /** Its task waits for a person, to answer it or to resume it. */
    WAITING,
    PUBLISHING,
    SUCCEEDED,
    FAILED,
    CANCELLED;

    public boolean isFinal() {
      return this == SUCCEEDED || this == FAILED || this == CANCELLED;
    }

    /** The name in JSON. */
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
