package dev.drover.gateway.batches;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.NotFound;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.api.Right;
import dev.drover.gateway.batches.BatchRecord.Pin;
import dev.drover.gateway.batches.BatchRecord.Result;
import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.loop.Requester;
import dev.drover.gateway.sessions.OwnLabel;
import dev.drover.model.Ids;
import dev.drover.model.SessionId;
import dev.drover.model.api.BatchOrigin;
import dev.drover.model.api.BatchPublication;
import dev.drover.model.api.ChangeSize;
import dev.drover.model.api.NewTask;
import dev.drover.model.api.Publication;
import dev.drover.model.api.TaskView;
import dev.drover.model.event.BatchRun;
import dev.drover.model.event.Budget;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload.ControlRequested;
import dev.drover.model.event.Payload.WorkspacePublished;
import dev.drover.model.event.Settings;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.internal.Records;
import dev.drover.model.json.Json;
import dev.drover.model.session.Session;
import io.vertx.core.Future;
import java.time.InstantSource;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A batch's tasks as real sessions, made and published with its owner's rights. */
final class ClusterTasks implements BatchTasks {
  /** With these, a task's changes can be had a moment later. */
  private static final Set<ErrorCode> BUSY =
      Set.of(ErrorCode.BLOB_STORE_ERROR, ErrorCode.OVERLOADED);

  private final SessionLog sessions;
  private final BatchLog batches;
  private final BatchWiring.Parts parts;
  private final InstantSource clock;

  ClusterTasks(
      SessionLog sessions, BatchLog batches, BatchWiring.Parts parts, InstantSource clock) {
    this.sessions = sessions;
    this.batches = batches;
    this.parts = parts;
    this.clock = clock;
  }

  @Override
  public Future<Map<Run, Session>> find(String batch, Collection<Run> runs) {
    Map<Run, Session> found = new HashMap<>();
    return Future.all(
            runs.stream()
                .map(
                    run ->
                        sessions
                            .find(run.taskIn(batch))
                            .map(task -> task.map(session -> found.put(run, session))))
                .toList())
        .map(found);
  }

  @Override
  public Future<Void> catchUp() {
    return sessions.catchUp();
  }

  /** The batch with the very turn that it starts from, if it starts from one. */
  Future<Combinations> withTurn(Combinations all, Caller caller) {
    BatchOrigin from = all.asked().from();
    return from == null
        ? Future.succeededFuture(all)
        : original(from, caller)
            .compose(session -> parts.forks().turnOf(session, from.turn(), caller))
            .map(
                turn ->
                    new Combinations(
                        all.asked().withFrom(new BatchOrigin(from.session(), turn.orElse(null)))));
  }

  /**
   * For each item, the fields that it has from the session that it is forked from. Safe on any
   * thread.
   */
  Future<IntFunction<ObjectNode>> defaultsOf(Combinations all, Caller caller) {
    BatchOrigin from = all.asked().from();
    if (from == null) {
      return Future.succeededFuture(item -> Json.object());
    }
    return original(from, caller)
        .map(
            session -> {
              Settings settings = parts.forks().settingsFor(session, caller);
              return item ->
                  OriginDefaults.of(settings, all.agentOf(item), all.namesACapability(item));
            });
  }

  Future<Settings> admit(NewTask task, @Nullable Budget batch, Caller caller) {
    NewTask capped = within(task, batch);
    return parts
        .sessions()
        .admitWhole(
            SessionId.random(),
            capped.session(),
            caller,
            id -> parts.tasks().admit(capped, caller.name()));
  }

  Future<Void> checkForge(Settings settings, Caller owner) {
    return parts.pullRequests().checkForge(settings, owner.name());
  }

  @Override
  public Future<?> start(Batch batch, Run run) {
    Combinations all = batch.combinations();
    Budget budget = batch.progress().budget();
    Call call = callFor(batch);
    return defaultsOf(all, call.caller())
        .compose(
            defaults ->
                parts
                    .tasks()
                    .createInBatch(
                        within(all.taskOf(run.item(), defaults.apply(run.item())), budget),
                        run.requestIn(batch.id()),
                        call,
                        (id, settings) ->
                            atItsStart(batch, run, settings, call.caller())
                                .map(placed -> inBatch(placed, settings, run.in(batch.id())))))
        // The task exists, and is too old or too far gone for its creation to be repeated.
        .recover(
            failure ->
                ErrorCode.KEY_REUSED.matches(failure)
                    ? Future.succeededFuture()
                    : Future.failedFuture(failure));
  }

  @Override
  public Future<?> stop(SessionId task, String reason) {
    return sessions.append(
        Event.of(
            task,
            clock.instant(),
            new ControlRequested(ControlRequested.Action.STOP, "controller", reason)));
  }

  @Override
  public Future<Result> resultOf(Batch batch, Run run, Session stopped) {
    return viewOf(stopped)
        .compose(
            view ->
                changesOf(batch, stopped)
                    .map(
                        changes ->
                            Result.of(run, stopped, view, changes.orElse(null), clock.instant())))
        .onSuccess(
            result -> {
              if (!batch.progress().isToPublish(result)) {
                releaseCopy(batch, stopped);
              }
            });
  }

  Future<TaskView> viewOf(Session task) {
    return parts.results().withoutDiff(task);
  }

  @Override
  public Future<WorkspacePublished> publish(Batch batch, Run run) {
    BatchPublication how = requireNonNull(batch.progress().publish());
    String branch = batch.combinations().branchOf(run.item(), how);
    Call call = callFor(batch);
    return parts
        .lookup()
        .get(run.taskIn(batch.id()))
        .compose(
            task -> {
              boolean push =
                  requireNonNullElse(
                      how.push(), task.settings().workspace().kind() == Workspace.Kind.CLONE);
              return parts
                  .pullRequests()
                  .publish(
                      task.id(),
                      new Publication(branch, how.message(), push, false, how.pullRequest()),
                      call)
                  .onSuccess(published -> releaseCopy(batch, task));
            });
  }

  /**
   * Thousands of workspaces would fill a worker's disk long before retention deletes them. Those of
   * a single race stay, as someone is about to compare them.
   */
  private void releaseCopy(Batch batch, Session task) {
    if (batch.combinations().size() > batch.combinations().agents()) {
      parts.releaseCopy().accept(task);
    }
  }

  private Future<Optional<ChangeSize>> changesOf(Batch batch, Session task) {
    if (task.continuity().checkpoint() == null) {
      return Future.succeededFuture(Optional.empty());
    }
    // A share of its own, so that the owner's diffs never wait behind it. No user has this name.
    return parts
        .diffs()
        .finalChanges(task, Requester.patient("batch " + batch.id()))
        .map(changes -> Optional.of(ChangeSize.of(changes)))
        .recover(
            failure ->
                BUSY.stream().anyMatch(code -> code.matches(failure))
                    ? Future.failedFuture(failure)
                    : Future.succeededFuture(Optional.empty()));
  }

  /** As a fork of the batch's turn, or in a race at the commit that its rivals start from. */
  private Future<Settings> atItsStart(Batch batch, Run run, Settings settings, Caller owner) {
    Combinations all = batch.combinations();
    BatchOrigin from = all.asked().from();
    if (from != null) {
      return original(from, owner)
          .compose(
              session ->
                  parts
                      .forks()
                      .copyFor(run.taskIn(batch.id()), session, from.turn(), settings, owner));
    }
    int work = all.workOf(run.item());
    if (!all.isRace()) {
      return Future.succeededFuture(settings);
    }
    Future<Void> pinned =
        batch.commitOf(work).isPresent()
            ? Future.succeededFuture()
            : parts
                .workspaces()
                .startCommitOf(settings, owner.name())
                .compose(
                    commit ->
                        commit.isEmpty() || batch.commitOf(work).isPresent()
                            ? Future.succeededFuture()
                            : batches.write(
                                batch.id(), List.of(new Pin(work, Ids.random(), commit.get()))));
    return pinned.map(
        stored ->
            batch
                .commitOf(work)
                .map(
                    commit ->
                        Records.with(settings, "workspace", settings.workspace().withRef(commit)))
                .orElse(settings));
  }

  /** Asked at each start, as a share can be withdrawn. */
  private Future<Session> original(BatchOrigin from, Caller caller) {
    return parts
        .lookup()
        .latest(from.session())
        .map(
            session -> {
              if (!caller.mayRead(session)) {
                throw NotFound.session(from.session().value());
              }
              if (!caller.isAdmin() && !Right.CONTROL_SESSION.isHeld(caller, session)) {
                throw Problem.forbidden(
                    "You may only view this session, and so cannot start from it. Ask its owner, %s, for control."
                        .formatted(session.by()));
              }
              return session;
            });
  }

  private static Settings inBatch(Settings placed, Settings admitted, BatchRun run) {
    return Records.with(placed, "labels", OwnLabel.BATCH.set(placed.labels(), run.id()))
        .asTask(Records.with(requireNonNull(admitted.task()), "batch", run));
  }

  /**
   * No one task may spend more than its whole batch. So it also runs only where that can be
   * counted.
   */
  private static NewTask within(NewTask task, @Nullable Budget batch) {
    if (batch == null) {
      return task;
    }
    Budget own = requireNonNullElse(task.session().budget(), Budget.NONE);
    Budget both =
        new Budget(
            least(own.tokens(), batch.tokens()),
            least(own.costUsd(), batch.costUsd()),
            least(own.time(), batch.time()));
    return task.withSession(session -> session.withBudget(both));
  }

  private static <T extends Comparable<T>> @Nullable T least(@Nullable T one, @Nullable T other) {
    return one == null || (other != null && other.compareTo(one) < 0) ? other : one;
  }

  private static Call callFor(Batch batch) {
    return Call.onBehalfOf(batch.definition().caller(), null);
  }
}
