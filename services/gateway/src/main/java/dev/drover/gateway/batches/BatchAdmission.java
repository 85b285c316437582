package dev.drover.gateway.batches;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.collect.Lists;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Fields;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.loop.Futures;
import dev.drover.model.DroverException;
import dev.drover.model.api.BatchPublication;
import dev.drover.model.api.NewBatch;
import dev.drover.model.api.NewTask;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.internal.Records;
import dev.drover.model.json.Json;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/**
 * Refuses a batch of which any task would be refused, before anything is stored. It leaves the
 * repositories themselves to each task.
 */
final class BatchAdmission {
  /** Every gateway keeps every batch in memory. */
  private static final long CLUSTER_BYTES = 128 << 20;

  private static final long MEMBER_BYTES = 32 << 20;

  /** About what an item's records take once it has ended. */
  private static final int BYTES_PER_ITEM = 600;

  private static final int MAX_UNFINISHED_EACH = 50;
  private static final int CHECKS_AT_ONCE = 50;

  /** An item that stands for all with the same settings. */
  private record Sample(int item, NewTask task) {}

  private final Context context;
  private final BatchTable table;
  private final ClusterTasks tasks;
  private final BiFunction<Record, Caller, Future<Void>> checkBlobs;

  /** {@code checkBlobs} fails unless the caller may read each blob that the record names. */
  BatchAdmission(
      Context context,
      BatchTable table,
      ClusterTasks tasks,
      BiFunction<Record, Caller, Future<Void>> checkBlobs) {
    this.context = context;
    this.table = table;
    this.tasks = tasks;
    this.checkBlobs = checkBlobs;
  }

  /** Gives the batch with its defaults. */
  Future<Combinations> admit(NewBatch asked, Caller caller) {
    return context
        .executeBlocking(() -> BatchForm.check(asked), false)
        .compose(checked -> tasks.withTurn(checked, caller))
        .compose(
            all ->
                tasks
                    .defaultsOf(all, caller)
                    .compose(
                        defaults -> context.executeBlocking(() -> samplesOf(all, defaults), false))
                    .compose(
                        samples -> {
                          checkRoom(all, caller);
                          return admitEach(all, samples, caller)
                              .map(
                                  new Combinations(
                                      BatchForm.titled(all.asked(), samples.get(0).task())));
                        }));
  }

  private void checkRoom(Combinations all, Caller caller) {
    List<Batch> own =
        table.whole().filter(batch -> batch.definition().owner().equals(caller.name())).toList();
    long wanted = (long) all.size() * BYTES_PER_ITEM;
    if (bytesOf(table.whole()) + wanted > CLUSTER_BYTES
        || (!caller.isAdmin() && bytesOf(own.stream()) + wanted > MEMBER_BYTES)) {
      throw ErrorCode.CONFLICT.exception(
          "There is no room for the report of this batch beside those that are stored. Remove batches that are done.");
    }
    if (!caller.isAdmin()
        && own.stream().filter(batch -> !batch.progress().isDone()).count()
            >= MAX_UNFINISHED_EACH) {
      throw ErrorCode.CONFLICT.exception(
          "A user may have %d batches that are not done. Wait for one, or cancel it."
              .formatted(MAX_UNFINISHED_EACH));
    }
  }

  private static long bytesOf(Stream<Batch> batches) {
    return batches
        .mapToLong(batch -> batch.bytes() + (long) batch.progress().open().size() * BYTES_PER_ITEM)
        .sum();
  }

  /**
   * Makes each item's task, and keeps the first of those that differ only in what is checked here.
   */
  private static List<Sample> samplesOf(Combinations all, IntFunction<ObjectNode> defaults) {
    Map<NewTask, Sample> samples = new LinkedHashMap<>();
    // The repositories are checked already, and change nothing else.
    for (int item = 0; item < all.size() && all.repoIndexOf(item) == 0; item++) {
      NewTask task = taskOf(all, item, defaults.apply(item));
      NewTask settings =
          Records.with(task, "payload", TextNode.valueOf(""))
              .withSession(session -> Records.with(session, "title", null));
      samples.putIfAbsent(settings, new Sample(item, task));
    }
    return List.copyOf(samples.values());
  }

  private static NewTask taskOf(Combinations all, int item, ObjectNode defaults) {
    try {
      NewTask task = all.taskOf(item, defaults);
      Fields.shortText("title", task.session().title());
      if (task.prompt().isBlank() && task.session().attachments().isEmpty()) {
        throw Problem.invalid("The task's prompt is empty.");
      }
      return task;
    } catch (DroverException failure) {
      boolean isItems =
          !all.asked().items().isEmpty() && !failsWithoutItsEntry(all, item, defaults, failure);
      throw BatchForm.located(isItems ? "items[" + all.entryIndexOf(item) + "]" : "task", failure);
    }
  }

  private static boolean failsWithoutItsEntry(
      Combinations all, int item, ObjectNode defaults, DroverException failure) {
    try {
      all.taskOf(item, defaults, Json.object().put("prompt", "any"));
      return false;
    } catch (DroverException same) {
      return Objects.equals(same.getMessage(), failure.getMessage());
    }
  }

  /**
   * A few at a time, each group in its own turn on the event loop. The first item's refusal is
   * given.
   */
  private Future<Void> admitEach(Combinations all, List<Sample> samples, Caller caller) {
    Future<Void> done = Future.succeededFuture();
    for (List<Sample> group : Lists.partition(samples, CHECKS_AT_ONCE)) {
      done =
          done.compose(
              earlier ->
                  Futures.attemptOn(
                      context,
                      () ->
                          group.stream().map(sample -> admit(all, sample, caller)).toList().stream()
                              .reduce((first, second) -> first.compose(passed -> second))
                              .orElseThrow()));
    }
    return done;
  }

  private Future<Void> admit(Combinations all, Sample sample, Caller caller) {
    return Futures.attempt(() -> checkBlobs.apply(sample.task(), caller))
        .compose(readable -> tasks.admit(sample.task(), all.asked().budget(), caller))
        .compose(
            settings -> {
              checkPlace(all, settings.workspace().kind());
              BatchPublication publish = all.asked().publish();
              return publish == null || publish.pullRequest() == null
                  ? Future.<Void>succeededFuture()
                  : tasks.checkForge(settings, caller);
            })
        .recover(failure -> Future.failedFuture(located(all, sample.item(), failure)));
  }

  private static void checkPlace(Combinations all, Workspace.Kind kind) {
    boolean publishes = all.asked().publish() != null;
    if (kind == Workspace.Kind.DIRECTORY
        && all.asked().from() == null
        && (all.isRace() || publishes)) {
      throw Problem.invalid(
          "The tasks would all work in one directory, so their changes could not be told apart. Use a worktree or a clone.");
    }
    if (kind == Workspace.Kind.SCRATCH && publishes) {
      throw Problem.invalid(
          "Scratch has no repository to publish to. Give 'repos', or leave 'publish' out.");
    }
  }

  private static Throwable located(Combinations all, int item, Throwable failure) {
    if (!(failure instanceof DroverException known)) {
      return failure;
    }
    boolean hasOwnSettings =
        all.entryOf(item)
            .propertyStream()
            .anyMatch(field -> !Set.of("key", "payload", "prompt").contains(field.getKey()));
    if (all.agentIndexOf(item) > 0
        || (!all.asked().agents().isEmpty() && ErrorCode.UNKNOWN_AGENT.matches(failure))) {
      return BatchForm.located("agents[" + all.agentIndexOf(item) + "]", known);
    }
    return hasOwnSettings
        ? BatchForm.located("items[" + all.entryIndexOf(item) + "]", known)
        : known;
  }
}
