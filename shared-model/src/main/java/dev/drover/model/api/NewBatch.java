package dev.drover.model.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.model.event.Budget;
import dev.drover.model.internal.Records;
import dev.drover.model.internal.Schema;
import dev.drover.model.json.Json;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Asks for a task for every combination of a repository, an item and an agent.
 *
 * <p>Start from {@link #of} and add what differs from the defaults.
 *
 * @param task the fields of {@code POST /v1/tasks} that all tasks share. With {@code repos}, its
 *     {@code workspace} needs no {@code kind} or {@code url}.
 * @param repos the repositories to clone. A full path names a repository on the worker.
 * @param agents the agents, each as an id or {@code ID:MODEL}. Agents that did the same work are
 *     ranked.
 * @param items the items, each with a {@code key} and the fields in which it differs from {@code
 *     task}
 * @param from every task starts as a fork of this turn, in place of a workspace
 * @param concurrency how many tasks may exist at once; by default 4, or one for each agent
 * @param trial runs only this many pieces of work, and holds the rest until the batch is resumed
 * @param budget the budget of all tasks together
 * @param publish commits the work of each task that succeeds
 * @param title by default the task's title, or else the start of the prompt
 */
public record NewBatch(
    ObjectNode task,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> repos,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> agents,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<ObjectNode> items,
    @Nullable BatchOrigin from,
    @Schema(min = 1, max = NewBatch.MAX_CONCURRENCY) @Nullable Integer concurrency,
    @Schema(min = 1) @Nullable Integer trial,
    @Nullable Budget budget,
    @Nullable BatchPublication publish,
    @Nullable String title) {
  /** Combinations in one batch. */
  public static final int MAX_ITEMS = 10_000;

  public static final int MAX_CONCURRENCY = 100;

  public static NewBatch of(ObjectNode task) {
    return new NewBatch(task, List.of(), List.of(), List.of(), null, null, null, null, null, null);
  }

  public static NewBatch of(NewTask task) {
    return of((ObjectNode) Json.tree(task));
  }

  public NewBatch withRepos(List<String> urls) {
    return withList("repos", urls);
  }

  public NewBatch withAgents(List<String> ids) {
    return withList("agents", ids);
  }

  public NewBatch withItems(List<ObjectNode> all) {
    return withList("items", all);
  }

  public NewBatch withFrom(@Nullable BatchOrigin turn) {
    return Records.with(this, "from", turn);
  }

  public NewBatch withConcurrency(@Nullable Integer most) {
    return Records.with(this, "concurrency", most);
  }

  public NewBatch withTrial(@Nullable Integer first) {
    return Records.with(this, "trial", first);
  }

  public NewBatch withBudget(@Nullable Budget limits) {
    return Records.with(this, "budget", limits);
  }

  public NewBatch withPublish(@Nullable BatchPublication how) {
    return Records.with(this, "publish", how);
  }

  public NewBatch withTitle(@Nullable String text) {
    return Records.with(this, "title", text);
  }

  /** An empty list would be taken for none, and the task would then run once. */
  private NewBatch withList(String field, List<?> values) {
    if (values.isEmpty()) {
      throw new IllegalArgumentException("'" + field + "' is empty");
    }
    return Records.with(this, field, List.copyOf(values));
  }
}
