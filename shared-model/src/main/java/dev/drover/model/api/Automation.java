package dev.drover.model.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.model.internal.Records;
import dev.drover.model.internal.Schema;
import dev.drover.model.json.Json;
import org.jspecify.annotations.Nullable;

/**
 * Starts a task or a batch on a schedule, or for each delivery of a trigger.
 *
 * <p>Start from {@link #of} and add what differs from the defaults.
 *
 * @param task the fields of {@code POST /v1/tasks}. Its prompt and its title are templates.
 * @param batch the fields of {@code POST /v1/batches}, in place of a task
 * @param publish commits the work of a task that succeeds and changes something
 * @param reply posts the task's answer on the issue or the pull request that fired it
 * @param overlap what a firing does while {@code concurrency} runs are in progress; by default it
 *     waits
 * @param concurrency how many runs may be in progress at once; by default 1
 * @param paused if absent, a new automation runs, and one that exists stays as it is
 */
public record Automation(
    String id,
    @Nullable String description,
    @Nullable Schedule schedule,
    @Nullable Trigger trigger,
    @Nullable ObjectNode task,
    @Nullable ObjectNode batch,
    @Nullable AutomationPublication publish,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean reply,
    @Nullable Overlap overlap,
    @Schema(min = 1, max = Automation.MAX_CONCURRENCY) @Nullable Integer concurrency,
    @Nullable Boolean paused) {
  public static final int MAX_CONCURRENCY = 100;

  /** Whether a firing that finds no room waits, or is only recorded. */
  public enum Overlap {
    QUEUE,
    SKIP
  }

  public static Automation of(String id, NewTask task) {
    return named(id).with("task", Json.tree(task));
  }

  public static Automation of(String id, NewBatch batch) {
    return named(id).with("batch", Json.tree(batch));
  }

  public Automation withDescription(@Nullable String text) {
    return with("description", text);
  }

  public Automation withSchedule(@Nullable Schedule times) {
    return with("schedule", times);
  }

  public Automation withTrigger(@Nullable Trigger source) {
    return with("trigger", source);
  }

  public Automation withPublish(@Nullable AutomationPublication how) {
    return with("publish", how);
  }

  public Automation withReply(boolean post) {
    return with("reply", post);
  }

  public Automation withOverlap(@Nullable Overlap rule) {
    return with("overlap", rule);
  }

  public Automation withConcurrency(@Nullable Integer most) {
    return with("concurrency", most);
  }

  public Automation withPaused(@Nullable Boolean held) {
    return with("paused", held);
  }

  private static Automation named(String id) {
    return new Automation(id, null, null, null, null, null, null, false, null, null, null);
  }

  private Automation with(String component, @Nullable Object value) {
    return Records.with(this, component, value);
  }
}
