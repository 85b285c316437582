package dev.drover.gateway.batches;

import static java.util.Objects.requireNonNull;

import dev.drover.gateway.batches.BatchRecord.Cancel;
import dev.drover.gateway.batches.BatchRecord.Published;
import dev.drover.gateway.batches.BatchRecord.Result;
import dev.drover.gateway.batches.BatchRecord.Round;
import dev.drover.gateway.batches.BatchRecord.Skip;
import dev.drover.gateway.batches.BatchRecord.Unpublished;
import dev.drover.model.api.BatchItem.Status;
import dev.drover.model.api.BatchPublication;
import dev.drover.model.api.NewBatch;
import dev.drover.model.event.Budget;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload.WorkspacePublished;
import dev.drover.model.internal.Records;
import dev.drover.model.usage.Totals;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What the records of a batch add up to. It does not depend on the order in which they came, but
 * for that of the rounds. Pure.
 */
final class Progress {
  /**
   * An item, as of its latest run.
   *
   * @param run absent if no round has asked for it
   * @param round the latest that has asked for the run or for its publishing
   * @param status {@code QUEUED} until the run has a result, whether or not it has a task
   * @param cancel what ends the run, if it is still open
   */
  record Item(
      int index,
      @Nullable Run run,
      String round,
      Status status,
      @Nullable Result result,
      @Nullable Failure error,
      @Nullable WorkspacePublished published,
      @Nullable Cancel cancel) {
    boolean isOpen() {
      return status == Status.QUEUED || status == Status.PUBLISHING;
    }
  }

  /** A run, and the round that asks for it. */
  private record Wish(Run run, String round) {}

  private final NewBatch asked;

  /** The place of each round, from 0. */
  private final Map<String, Integer> rounds = new HashMap<>(Map.of(Round.FIRST, 0));

  private final Map<Run, Result> results = new HashMap<>();
  private final Map<Run, Skip> skips = new HashMap<>();
  private final Map<Run, WorkspacePublished> published = new HashMap<>();
  private final Map<Wish, Unpublished> unpublished = new HashMap<>();
  private final Map<Run, String> republished = new HashMap<>();
  private final List<Cancel> cancels;
  private final List<Item> items;
  private final List<Item> open;
  private String lastRound = Round.FIRST;
  private @Nullable Budget budget;
  private @Nullable BatchPublication publish;
  private Instant updatedAt;
  private Totals spent = Totals.NONE;
  private long workedMillis;

  Progress(Batch batch) {
    Combinations all = batch.combinations();
    asked = all.asked();
    budget = asked.budget();
    publish = asked.publish();
    updatedAt = batch.definition().at();
    Map<Integer, Wish> latest = new HashMap<>();
    long first =
        asked.trial() == null
            ? all.size()
            : Math.min(all.size(), (long) asked.trial() * all.agents());
    for (int item = 0; item < first; item++) {
      latest.put(item, new Wish(new Run(item, 1), Round.FIRST));
    }
    batch.all(Round.class).forEach(round -> add(round, latest));
    batch.all(Result.class).forEach(this::add);
    batch
        .all(Skip.class)
        .sorted(Comparator.comparing(skip -> skip.why().code() + skip.why().message()))
        .forEach(skip -> skip.runs().forEach(run -> skips.putIfAbsent(run, skip)));
    batch.all(Published.class).forEach(done -> published.put(done.run(), done.branch()));
    batch
        .all(Unpublished.class)
        .forEach(failed -> unpublished.put(new Wish(failed.run(), failed.round()), failed));
    cancels =
        batch
            .all(Cancel.class)
            .sorted(
                Comparator.comparing(Cancel::isForBudget)
                    .thenComparingInt(cancel -> placeOf(cancel.round())))
            .toList();
    items =
        IntStream.range(0, all.size()).mapToObj(item -> itemOf(item, latest.get(item))).toList();
    open =
        items.stream()
            .filter(Item::isOpen)
            .sorted(Comparator.comparingInt(item -> placeOf(item.round())))
            .toList();
  }

  List<Item> items() {
    return items;
  }

  /** The items that have more to do, in the order in which they do it. */
  List<Item> open() {
    return open;
  }

  /**
   * The first open items, which alone may have a task. An item leaves only by ending, so a gateway
   * that lags sees no item here that is not here in truth, or over.
   */
  List<Item> window() {
    return open.subList(0, Math.min(open.size(), requireNonNull(asked.concurrency())));
  }

  /** The runs of the window that have no result, and so may have a task that is not over. */
  List<Run> unrecorded() {
    return window().stream()
        .filter(item -> item.result() == null)
        .map(item -> requireNonNull(item.run()))
        .toList();
  }

  boolean isDone() {
    return open.isEmpty();
  }

  boolean hasResult(Run run) {
    return results.containsKey(run);
  }

  /** Whether the run was given up without a task, and no task of it has ended since. */
  boolean isSkipped(Run run) {
    return skips.containsKey(run) && !hasResult(run);
  }

  String lastRound() {
    return lastRound;
  }

  /** What has cut the latest round short. */
  Optional<Cancel> cancel() {
    return cancelOf(lastRound);
  }

  @Nullable Budget budget() {
    return budget;
  }

  @Nullable BatchPublication publish() {
    return publish;
  }

  /** By the tasks that have a result. */
  Totals spent() {
    return spent;
  }

  /** The same for one item. */
  Totals spentOn(Item item) {
    return IntStream.rangeClosed(1, item.run() == null ? 0 : item.run().number())
        .mapToObj(number -> results.get(new Run(item.index(), number)))
        .filter(Objects::nonNull)
        .map(Result::usage)
        .reduce(Totals.NONE, Totals::plus);
  }

  long workedMillis() {
    return workedMillis;
  }

  Instant updatedAt() {
    return updatedAt;
  }

  /** Two gateways may ask for the same run. It keeps the place that it got first. */
  private void add(Round round, Map<Integer, Wish> latest) {
    rounds.put(round.id(), rounds.size());
    lastRound = round.id();
    budget = round.budget() == null ? budget : round.budget();
    publish =
        round.branch() == null || publish == null
            ? publish
            : Records.with(publish, "branch", round.branch());
    updatedAt = Collections.max(List.of(updatedAt, round.at()));
    round
        .runs()
        .forEach(
            run ->
                latest.merge(
                    run.item(),
                    new Wish(run, round.id()),
                    (earlier, later) ->
                        later.run().number() > earlier.run().number() ? later : earlier));
    round.republish().forEach(run -> republished.put(run, round.id()));
  }

  private void add(Result result) {
    results.put(result.run(), result);
    spent = spent.plus(result.usage());
    workedMillis += result.workedMillis();
    updatedAt = Collections.max(List.of(updatedAt, result.at()));
  }

  private Item itemOf(int index, @Nullable Wish request) {
    if (request == null) {
      Failure why = cancelOf(Round.FIRST).map(Cancel::why).orElse(null);
      return new Item(
          index,
          null,
          Round.FIRST,
          why == null ? Status.HELD : Status.CANCELLED,
          null,
          why,
          null,
          null);
    }
    Run run = request.run();
    String round = republished.getOrDefault(run, request.round());
    Result result = results.get(run);
    Skip skip = skips.get(run);
    if (result == null) {
      return skip == null
          ? new Item(
              index, run, round, Status.QUEUED, null, null, null, cancelOf(round).orElse(null))
          : new Item(index, run, round, skip.status(), null, skip.why(), null, null);
    }
    if (!isToPublish(result) || published.containsKey(run)) {
      return new Item(
          index, run, round, result.status(), result, result.error(), published.get(run), null);
    }
    Unpublished failed = unpublished.get(new Wish(run, round));
    return failed == null
        ? new Item(
            index, run, round, Status.PUBLISHING, result, null, null, cancelOf(round).orElse(null))
        : new Item(index, run, round, failed.status(), result, failed.why(), null, null);
  }

  boolean isToPublish(Result result) {
    return asked.publish() != null
        && result.status() == Status.SUCCEEDED
        && (result.changes() == null || result.changes().files() > 0);
  }

  /** A person's comes before the budget's. */
  private Optional<Cancel> cancelOf(String round) {
    return cancels.stream().filter(cancel -> placeOf(cancel.round()) >= placeOf(round)).findFirst();
  }

  private int placeOf(String round) {
    return rounds.getOrDefault(round, -1);
  }
}
