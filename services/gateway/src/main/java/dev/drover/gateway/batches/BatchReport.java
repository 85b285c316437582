package dev.drover.gateway.batches;

import static java.util.Objects.requireNonNull;

import dev.drover.gateway.batches.BatchRecord.Cancel;
import dev.drover.gateway.batches.BatchRecord.Definition;
import dev.drover.gateway.batches.BatchRecord.Result;
import dev.drover.model.api.BatchCounts;
import dev.drover.model.api.BatchItem;
import dev.drover.model.api.BatchItem.Status;
import dev.drover.model.api.BatchView;
import dev.drover.model.api.NewBatch;
import dev.drover.model.api.SessionState;
import dev.drover.model.api.TaskView;
import dev.drover.model.event.Failure;
import dev.drover.model.session.Session;
import dev.drover.model.usage.Prices;
import java.time.Instant;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A batch as the API shows it, from its records and the tasks of its window. Pure. */
final class BatchReport {
  /** An unknown cost comes after every known one. */
  private static final Comparator<Result> RANKING =
      Comparator.<Result, Boolean>comparing(result -> result.status() != Status.SUCCEEDED)
          .thenComparing(result -> result.check() == null || !result.check().passed())
          .thenComparing(
              result -> result.usage().costUsd(), Comparator.nullsLast(Comparator.naturalOrder()))
          .thenComparingLong(
              result ->
                  result.changes() == null
                      ? Long.MAX_VALUE
                      : result.changes().added() + result.changes().removed())
          .thenComparingLong(result -> result.usage().asUsage(null).tokens())
          .thenComparingInt(result -> result.run().item());

  /** A batch's records at one moment. */
  record Stored(
      String id,
      Definition definition,
      Combinations combinations,
      Progress progress,
      @Nullable String obstacle) {
    static Stored of(Batch batch) {
      return new Stored(
          batch.id(),
          batch.definition(),
          batch.combinations(),
          batch.progress(),
          batch.obstacle().orElse(null));
    }
  }

  private final String id;
  private final Definition definition;
  private final Combinations all;
  private final Progress progress;
  private final @Nullable String obstacle;
  private final Map<Run, Session> tasks;
  private final Map<Run, TaskView> views;
  private final Prices prices;
  private final Instant now;

  /** {@code views} has one of each task. Once made, it is safe on any thread. */
  BatchReport(
      Stored batch, Map<Run, Session> tasks, Map<Run, TaskView> views, Prices prices, Instant now) {
    id = batch.id();
    definition = batch.definition();
    all = batch.combinations();
    progress = batch.progress();
    obstacle = batch.obstacle();
    this.tasks = tasks;
    this.views = views;
    this.prices = prices;
    this.now = now;
  }

  BatchView withoutItems() {
    return view(null, 0, 0);
  }

  /** With a page of the items that have this status, or with none, of all. */
  BatchView view(@Nullable Status only, int offset, int limit) {
    List<Progress.Item> page =
        progress.items().stream()
            .filter(item -> only == null || statusOf(item) == only)
            .skip(offset)
            .limit(limit + 1L)
            .toList();
    BatchCounts counts = counts();
    Optional<Failure> cutShort =
        progress
            .cancel()
            .filter(any -> counts.cancelled() > 0 || !progress.isDone())
            .map(Cancel::why);
    NewBatch asked = all.asked();
    return new BatchView(
        id,
        requireNonNull(asked.title()),
        definition.owner(),
        definition.at(),
        !progress.isDone()
            ? BatchView.Status.RUNNING
            : cutShort.isPresent()
                ? BatchView.Status.CANCELLED
                : counts.held() > 0 ? BatchView.Status.HELD : BatchView.Status.FINISHED,
        progress.isDone(),
        cutShort.map(Failure::message).orElse(progress.isDone() ? null : obstacle),
        asked.agents(),
        asked.from(),
        requireNonNull(asked.concurrency()),
        progress.budget(),
        progress.publish(),
        counts,
        Spending.of(progress, tasks, prices, now).usage(),
        page.stream().limit(limit).map(this::view).toList(),
        page.size() > limit);
  }

  private BatchCounts counts() {
    Map<Status, Integer> counts = new EnumMap<>(Status.class);
    progress.items().forEach(item -> counts.merge(statusOf(item), 1, Integer::sum));
    ToIntFunction<Status> of = status -> counts.getOrDefault(status, 0);
    return new BatchCounts(
        all.size(),
        of.applyAsInt(Status.QUEUED),
        of.applyAsInt(Status.HELD),
        Stream.of(Status.PENDING, Status.RUNNING, Status.WAITING, Status.PUBLISHING)
            .mapToInt(of)
            .sum(),
        of.applyAsInt(Status.SUCCEEDED),
        of.applyAsInt(Status.FAILED),
        of.applyAsInt(Status.CANCELLED));
  }

  private Status statusOf(Progress.Item item) {
    if (item.status() != Status.QUEUED || !tasks.containsKey(item.run())) {
      return item.status();
    }
    return switch (SessionState.of(tasks.get(item.run()))) {
      case PENDING -> Status.PENDING;
      case WAITING, PARKED -> Status.WAITING;
      default -> Status.RUNNING;
    };
  }

  private BatchItem view(Progress.Item item) {
    int index = item.index();
    Run run = item.run();
    Result ended = item.result();
    Session task = ended == null && run != null ? tasks.get(run) : null;
    Result shown = task == null ? ended : soFar(requireNonNull(run), task);
    TaskView live = task == null ? null : views.get(run);
    return new BatchItem(
        index,
        all.workOf(index),
        all.keyOf(index),
        shown != null ? shown.agent() : all.agentOf(index),
        all.modelOf(index),
        all.repoOf(index),
        shown == null ? null : shown.run().taskIn(id),
        statusOf(item),
        live == null ? null : live.reason(),
        item.error(),
        shown == null ? null : shown.check(),
        shown == null ? null : shown.result(),
        shown == null ? 0 : shown.attempts(),
        shown == null ? 0 : shown.denied(),
        run == null ? 1 : run.number(),
        task == null
            ? progress.spentOn(item)
            : progress.spentOn(item).plus(prices.total(task.spending())),
        shown == null ? 0 : shown.workedMillis(),
        shown == null ? null : shown.changes(),
        item.published(),
        rankOf(item),
        item.published() == null ? null : item.published().pullRequest());
  }

  private Result soFar(Run run, Session task) {
    return Result.of(run, task, requireNonNull(views.get(run)), null, now);
  }

  private @Nullable Integer rankOf(Progress.Item item) {
    if (!all.isRace()) {
      return null;
    }
    int first = all.workOf(item.index()) * all.agents();
    List<Progress.Item> rivals = progress.items().subList(first, first + all.agents());
    if (item.result() == null
        || rivals.stream().anyMatch(rival -> rival.status() == Status.QUEUED)) {
      return null;
    }
    int place =
        rivals.stream()
            .flatMap(rival -> Stream.ofNullable(rival.result()))
            .filter(result -> result.status() != Status.CANCELLED)
            .sorted(RANKING)
            .toList()
            .indexOf(item.result());
    return place < 0 ? null : place + 1;
  }
}
