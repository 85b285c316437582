package dev.drover.gateway.tasks;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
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
import dev.drover.model.event.Assignment;
import dev.drover.model.event.Blob;
import dev.drover.model.event.Channel;
import dev.drover.model.event.Event;
import dev.drover.model.event.EventCodec;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload.AgentExited;
import dev.drover.model.event.Payload.Output;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnStarted;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Session;
import dev.drover.model.usage.Prices;
import dev.drover.platform.blobs.Blobs;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Puts a task's result together from its log and its workspace. */
public final class TaskResults {
  private static final int LAST_EVENTS = 500;
  private static final int LAST_BYTES = 8 << 20;
  private static final int STDERR_CHARS = 4000;

  /** The failures that leave an answer which may fit the schema. */
  private static final Set<String> AFTER_AN_ANSWER = Set.of(Failure.CHECK_FAILED, Failure.DENIED);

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
  private final OutputSchemas schemas;

  public TaskResults(
      Context context,
      SessionLog log,
      SessionQueries queries,
      Diffs diffs,
      Blobs blobs,
      Prices prices,
      OutputSchemas schemas) {
    this.context = context;
    this.log = log;
    this.queries = queries;
    this.diffs = diffs;
    this.blobs = blobs;
    this.prices = prices;
    this.schemas = schemas;
  }

  Future<TaskView> of(Session task) {
    return of(task, this::changesOf);
  }

  /** Spares the work of making a patch. */
  public Future<TaskView> withoutDiff(Session task) {
    return of(task, any -> Future.succeededFuture(new Changes(null, null)));
  }

  /** The result that the event gave, if it ended the last turn of a task whose answer fits. */
  public Future<Optional<JsonNode>> resultAt(SessionId id, long seq) {
    return log.find(id)
        .compose(
            found -> {
              Session task = found.orElse(null);
              Session.Result end = task == null ? null : task.result();
              return task == null || end == null || end.seq() != seq || schemaOf(task).isEmpty()
                  ? Future.succeededFuture(Optional.empty())
                  : endingOf(id, end).compose(ending -> resultOf(task, end, ending));
            });
  }

  private Future<TaskView> of(Session task, Function<Session, Future<Changes>> changesOf) {
    Session.Result end = task.result();
    if (!task.isDone() || end == null) {
      return Future.succeededFuture(underWay(task));
    }
    return endingOf(task.id(), end)
        .compose(
            ending ->
                resultOf(task, end, ending)
                    .compose(
                        result ->
                            changesOf
                                .apply(task)
                                .map(
                                    changes ->
                                        done(task, end, ending, result.orElse(null), changes))));
  }

  private TaskView underWay(Session task) {
    SessionView view = queries.view(task);
    SessionState state = view.state() == SessionState.IDLE ? SessionState.RUNNING : view.state();
    return new TaskView(
        task.id(),
        state.toString(),
        false,
        view.reason(),
        requireNonNullElse(view.activity().activeAgent(), task.settings().agent()),
        task.settings().approvals(),
        null,
        null,
        null,
        null,
        prices.total(task.spending()),
        null,
        null,
        view.activity().resumeAt(),
        task.check(),
        null,
        task.attempts(),
        task.denied());
  }

  private TaskView done(
      Session task, Session.Result end, Ending ending, @Nullable JsonNode result, Changes changes) {
    return new TaskView(
        task.id(),
        end.status().name().toLowerCase(Locale.ROOT),
        true,
        null,
        task.settings().runOn(task.guest()).agent(),
        task.settings().approvals(),
        ending.output(),
        errorOf(task, end),
        ending.exitCode(),
        ending.stderr(),
        prices.total(task.spending()),
        changes.diff(),
        changes.error(),
        null,
        task.check(),
        result,
        task.attempts(),
        task.denied());
  }

  /** The log holds only the answer's text. What a turn said before it was cut is no answer. */
  private Future<Optional<JsonNode>> resultOf(Session task, Session.Result end, Ending ending) {
    String answer = ending.output();
    boolean answered =
        end.status() == TurnStatus.SUCCEEDED
            || (end.error() != null && AFTER_AN_ANSWER.contains(end.error().code()));
    return answer == null || !answered
        ? Future.succeededFuture(Optional.empty())
        : schemaOf(task)
            .map(schema -> schemas.read(schema, answer, task.by()))
            .orElseGet(() -> Future.succeededFuture(Optional.empty()));
  }

  private static Optional<JsonNode> schemaOf(Session task) {
    return Optional.ofNullable(task.settings().task()).map(Assignment::outputSchema);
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
