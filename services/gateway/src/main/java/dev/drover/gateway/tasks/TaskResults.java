package dev.drover.gateway.tasks;

import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.api.Problem;
import dev.drover.gateway.control.OrphanStopper;
import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.sessions.SessionQueries;
import dev.drover.gateway.store.EventPage;
import dev.drover.gateway.store.EventRange;
import dev.drover.gateway.store.PublishedEvent;
import dev.drover.gateway.workspace.Diffs;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.api.SessionState;
import dev.drover.model.api.SessionView;
import dev.drover.model.api.TaskView;
import dev.drover.model.event.Blob;
import dev.drover.model.event.Channel;
import dev.drover.model.event.Event;
import dev.drover.model.event.EventCodec;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload.AgentExited;
import dev.drover.model.event.Payload.Output;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnStarted;
import dev.drover.model.event.Settings;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Session;
import dev.drover.model.usage.Prices;
import dev.drover.model.usage.Totals;
import dev.drover.platform.blobs.Blobs;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Puts a task's result together from its log and its workspace. */
public final class TaskResults {
  private static final int LAST_EVENTS = 500;
  private static final int LAST_BYTES = 8 << 20;
  private static final int STDERR_CHARS = 4000;

  /** What the last events of its turn say. */
  private record Ending(
      @Nullable String output, @Nullable Integer exitCode, @Nullable String stderr) {}

  private record Changes(@Nullable Blob diff, @Nullable String error) {}

  private final Context context;
  private final SessionLog log;
  private final SessionQueries queries;
  private final Diffs diffs;
  private final Blobs blobs;
  private final Prices prices;

  public TaskResults(
      Context context,
      SessionLog log,
      SessionQueries queries,
      Diffs diffs,
      Blobs blobs,
      Prices prices) {
    this.context = context;
    this.log = log;
    this.queries = queries;
    this.diffs = diffs;
    this.blobs = blobs;
    this.prices = prices;
  }

  Future<TaskView> of(Session task) {
    return of(task, this::changesOf);
  }

  /** Spares the work of making a patch. */
  public Future<TaskView> withoutDiff(Session task) {
    return of(task, any -> Future.succeededFuture(new Changes(null, null)));
  }

  private Future<TaskView> of(Session task, Function<Session, Future<Changes>> changesOf) {
    Settings settings = task.settings();
    Totals usage = prices.total(task.spending());
    Session.Result result = task.result();
    if (!task.hasStopped() || result == null) {
      SessionView view = queries.view(task);
      SessionState state = view.state() == SessionState.IDLE ? SessionState.RUNNING : view.state();
      return Future.succeededFuture(
          new TaskView(
              task.id(),
              state.toString(),
              false,
              view.reason(),
              requireNonNullElse(view.activity().activeAgent(), settings.agent()),
              settings.approvals(),
              null,
              null,
              null,
              null,
              usage,
              null,
              null,
              view.activity().resumeAt(),
              null,
              null,
              0,
              0));
    }
    Failure error = errorOf(task, result);
    return endingOf(task.id(), result)
        .compose(
            ending ->
                changesOf
                    .apply(task)
                    .map(
                        changes ->
                            new TaskView(
                                task.id(),
                                result.status().name().toLowerCase(Locale.ROOT),
                                true,
                                null,
                                settings.runOn(task.guest()).agent(),
                                settings.approvals(),
                                ending.output(),
                                error,
                                ending.exitCode(),
                                ending.stderr(),
                                usage,
                                changes.diff(),
                                changes.error(),
                                null,
                                null,
                                null,
                                0,
                                0)));
  }

  /** A turn that a park had cut was still to go on, so there too it is the cancel that ended it. */
  private static @Nullable Failure errorOf(Session task, Session.Result result) {
    Failure own = result.error();
    if (result.status() != TurnStatus.INTERRUPTED
        || (own != null && !own.code().equals(Failure.PARKED))) {
      return own;
    }
    if (OrphanStopper.REASON.equals(task.stopReason())) {
      return new Failure("parent_stopped", OrphanStopper.REASON);
    }
    if (Tasks.OVER_BUDGET.equals(task.stopReason())) {
      return new Failure(ErrorCode.BUDGET_EXCEEDED.toString(), Tasks.OVER_BUDGET);
    }
    return Tasks.CANCELLED.equals(task.stopReason())
        ? new Failure("cancelled", Tasks.CANCELLED)
        : new Failure("interrupted", "The task was interrupted.");
  }

  private Future<Ending> endingOf(SessionId id, Session.Result result) {
    boolean succeeded = result.status() == TurnStatus.SUCCEEDED;
    return log.query(
            store ->
                store.events(
                    id,
                    new EventRange(
                        store.oldestCursor(id),
                        result.seq() + 1,
                        succeeded ? 1 : LAST_EVENTS,
                        true,
                        false,
                        LAST_BYTES)))
        .compose(page -> context.executeBlocking(() -> read(page), false));
  }

  /** Blocks. */
  private Ending read(EventPage last) {
    String output = null;
    Integer exitCode = null;
    String stderr = "";
    for (PublishedEvent published : last.events()) {
      Event event = EventCodec.readPublished(published.tree()).event();
      if (event.data() instanceof TurnStarted) {
        // What came before belongs to a turn that was followed up.
        exitCode = null;
        stderr = "";
      } else if (event.data() instanceof TurnCompleted) {
        output = ((TurnCompleted) blobs.wholeData(event)).text();
      } else if (event.data() instanceof AgentExited exit) {
        exitCode = exit.code();
      } else if (event.data() instanceof Output printed && printed.stream() == Channel.STDERR) {
        stderr = Text.tail(stderr + printed.text(), STDERR_CHARS);
      }
    }
    return new Ending(output, exitCode, stderr.isEmpty() ? null : stderr);
  }

  private Future<Changes> changesOf(Session task) {
    if (task.continuity().checkpoint() == null && !task.continuity().unsaved()) {
      return Future.succeededFuture(new Changes(null, null));
    }
    return diffs
        .finalDiff(task)
        .map(patch -> new Changes(patch.bytes() == 0 ? null : patch, null))
        .otherwise(failure -> new Changes(null, Problem.of(failure).detail()));
  }
}
