package dev.drover.gateway.batches;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.tasks.Tasks;
import dev.drover.model.Ids;
import dev.drover.model.Text;
import dev.drover.model.api.BatchItem;
import dev.drover.model.api.ChangeSize;
import dev.drover.model.api.NewBatch;
import dev.drover.model.api.TaskView;
import dev.drover.model.api.UserRole;
import dev.drover.model.event.Budget;
import dev.drover.model.event.Check;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload.WorkspacePublished;
import dev.drover.model.event.Request;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.internal.Records;
import dev.drover.model.json.Json;
import dev.drover.model.session.Session;
import dev.drover.model.usage.Totals;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A record of the batches' topic. Its key is the batch's id, a slash and its {@link #name}.
 *
 * <p>Two gateways may write at once, and compaction keeps only the last record of a key. So records
 * that could disagree never share a key, and {@link Progress} says which of them counts.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
@JsonSubTypes({
  @JsonSubTypes.Type(name = "definition", value = BatchRecord.Definition.class),
  @JsonSubTypes.Type(name = "page", value = BatchRecord.Page.class),
  @JsonSubTypes.Type(name = "round", value = BatchRecord.Round.class),
  @JsonSubTypes.Type(name = "cancel", value = BatchRecord.Cancel.class),
  @JsonSubTypes.Type(name = "pin", value = BatchRecord.Pin.class),
  @JsonSubTypes.Type(name = "result", value = BatchRecord.Result.class),
  @JsonSubTypes.Type(name = "skip", value = BatchRecord.Skip.class),
  @JsonSubTypes.Type(name = "published", value = BatchRecord.Published.class),
  @JsonSubTypes.Type(name = "unpublished", value = BatchRecord.Unpublished.class),
  @JsonSubTypes.Type(name = "obstacle", value = BatchRecord.Obstacle.class)
})
sealed interface BatchRecord {
  int FORMAT = 1;

  /** The version of its format. */
  @JsonProperty
  default int v() {
    return FORMAT;
  }

  String name();

  /**
   * What was asked for.
   *
   * @param asked with its defaults filled in. Its repositories and items are in the pages.
   * @param role its owner's, with which its tasks are admitted
   * @param request present if it came with an idempotency key
   */
  record Definition(
      NewBatch asked, int pages, String owner, UserRole role, Instant at, @Nullable Request request)
      implements BatchRecord {
    static final String NAME = "definition";

    @Override
    public String name() {
      return NAME;
    }

    Caller caller() {
      return new Caller(owner, role, null, null).issued(at);
    }
  }

  /** As many of the repositories and items as fit in one record. */
  record Page(int number, List<String> repos, List<ObjectNode> items) implements BatchRecord {
    @Override
    public String name() {
      return "page/" + number;
    }
  }

  /**
   * A retry or a resume. Its runs wait behind those of earlier rounds.
   *
   * @param republish runs that have succeeded, and whose publishing is tried again
   * @param budget takes the place of the batch's
   * @param branch likewise
   */
  record Round(
      String id,
      List<Run> runs,
      List<Run> republish,
      @Nullable Budget budget,
      @Nullable String branch,
      String by,
      Instant at)
      implements BatchRecord {
    /** Stands for the runs that the definition itself asks for. */
    static final String FIRST = "first";

    @Override
    public String name() {
      return "round/" + id;
    }
  }

  /** Ends the runs of that round and of those before it. A later round is not affected. */
  record Cancel(String round, Failure why) implements BatchRecord {
    @Override
    public String name() {
      return "cancel/" + round + "/" + why.code();
    }

    boolean isForBudget() {
      return why.code().equals(ErrorCode.BUDGET_EXCEEDED.toString());
    }
  }

  /** The commit at which all agents start one piece of work. The first in the topic counts. */
  record Pin(int work, String id, String commit) implements BatchRecord {
    @Override
    public String name() {
      return "pin/" + work + "/" + id;
    }
  }

  /** How a run's task has ended. It stays when the task is deleted. */
  record Result(
      Run run,
      BatchItem.Status status,
      String agent,
      @Nullable Failure error,
      @Nullable Check check,
      @Nullable JsonNode result,
      int attempts,
      int denied,
      Totals usage,
      long workedMillis,
      @Nullable ChangeSize changes,
      Instant at)
      implements BatchRecord {
    private static final int OUTPUT_CHARS = 500;
    private static final int ERROR_CHARS = 1000;
    private static final int RESULT_BYTES = 4096;

    /** Every gateway keeps every result in memory, so the task's texts are cut. */
    static Result of(
        Run run, Session task, TaskView view, @Nullable ChangeSize changes, Instant now) {
      Failure error = view.error();
      Check check = view.check();
      boolean wasCutShort =
          view.status().equals("interrupted")
              && (Tasks.CANCELLED.equals(task.stopReason())
                  || Tasks.OVER_BUDGET.equals(task.stopReason()));
      return new Result(
          run,
          view.succeeded()
              ? BatchItem.Status.SUCCEEDED
              : wasCutShort ? BatchItem.Status.CANCELLED : BatchItem.Status.FAILED,
          view.agent(),
          error == null ? null : error.withMessage(Text.abbreviate(error.message(), ERROR_CHARS)),
          check == null
              ? null
              : Records.with(check, "output", Text.tail(check.output(), OUTPUT_CHARS)),
          view.result() == null || Json.bytes(view.result()).length > RESULT_BYTES
              ? null
              : view.result(),
          view.attempts(),
          view.denied(),
          view.usage(),
          task.workedAt(now).toMillis(),
          changes,
          task.span().updatedAt());
    }

    @Override
    public String name() {
      return "result/" + run;
    }
  }

  /** These runs end with no task. If a slow gateway makes one after all, its result counts. */
  record Skip(List<Run> runs, BatchItem.Status status, Failure why) implements BatchRecord {
    @Override
    public String name() {
      return "skip/" + Ids.digest(runs.toString(), why.code());
    }
  }

  /** A run's work is on its branch. */
  record Published(Run run, WorkspacePublished branch) implements BatchRecord {
    @Override
    public String name() {
      return "published/" + run;
    }
  }

  /** The publishing that this round asked for has failed, or was called off. */
  record Unpublished(Run run, String round, BatchItem.Status status, Failure why)
      implements BatchRecord {
    @Override
    public String name() {
      return "unpublished/" + run + "/" + round;
    }
  }

  /** Why the batch is held up, for people. It is deleted once that has passed. */
  record Obstacle(String reason) implements BatchRecord {
    static final String NAME = "obstacle";

    @Override
    public String name() {
      return NAME;
    }
  }
}
