package dev.drover.gateway.face.mcp;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Fields;
import dev.drover.gateway.api.NoFields;
import dev.drover.gateway.api.NotFound;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.face.OperationRunner;
import dev.drover.gateway.fleet.FleetDirectory;
import dev.drover.gateway.sessions.EventQuery;
import dev.drover.gateway.sessions.ListQuery;
import dev.drover.gateway.sessions.SessionLookup;
import dev.drover.gateway.sessions.SessionOperations;
import dev.drover.gateway.setup.AgentOperations;
import dev.drover.gateway.tasks.TaskOperations;
import dev.drover.gateway.tasks.Wait;
import dev.drover.gateway.workspace.WorkspaceOperations;
import dev.drover.model.Ids;
import dev.drover.model.SessionId;
import dev.drover.model.api.Abilities;
import dev.drover.model.api.AgentView;
import dev.drover.model.api.DiffScope;
import dev.drover.model.api.TaskView;
import dev.drover.model.event.Blob;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.AgentFeature;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.blobs.ObjectStore;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The tools, for one call. Each runs operations as the caller, so none has a check of its own. */
final class Tools {
  /** Most clients give up on a call after a minute. */
  private static final int USUAL_WAIT_SECONDS = 45;

  private static final int LONGEST_WAIT_SECONDS = 3600;
  private static final int CANCEL_WAIT_SECONDS = 20;
  private static final int LISTED_SESSIONS = 100;
  private static final int LISTED_MODELS = 20;

  @FunctionalInterface
  interface Tool {
    Future<ToolResult> run(ObjectNode arguments);
  }

  private record AgentSummary(
      String id,
      String label,
      List<String> capabilities,
      boolean asksForApproval,
      List<String> models) {}

  private record Named(String task) {}

  private record Following(String task, @Nullable Long after, @Nullable Integer waitSeconds) {}

  private record Fetching(String task, long offset, @Nullable Integer waitSeconds) {}

  private record Paging(String task, long offset) {}

  private final Vertx vertx;
  private final OperationRunner runner;
  private final SessionLookup sessions;
  private final FleetDirectory fleet;
  private final Blobs blobs;
  private final Call call;
  private final @Nullable String directory;

  /** {@code directory} is where the client works, if it has said. */
  Tools(
      Vertx vertx,
      OperationRunner runner,
      SessionLookup sessions,
      FleetDirectory fleet,
      Blobs blobs,
      Call call,
      @Nullable String directory) {
    this.vertx = vertx;
    this.runner = runner;
    this.sessions = sessions;
    this.fleet = fleet;
    this.blobs = blobs;
    this.call = call;
    this.directory = directory;
  }

  Map<String, Tool> byName() {
    return Map.of(
        "list_agents", tool(NoFields.class, nothing -> listAgents()),
        "dispatch_task", tool(Dispatch.class, this::dispatch),
        "follow_task", tool(Following.class, this::follow),
        "get_result", tool(Fetching.class, this::result),
        "get_diff", tool(Paging.class, this::diff),
        "list_tasks", tool(NoFields.class, nothing -> listTasks()),
        "cancel_task", tool(Named.class, this::cancel));
  }

  private Future<ToolResult> listAgents() {
    return runner
        .run(AgentOperations.AGENTS, new AgentOperations.AgentQuery(null), call)
        .map(
            catalog ->
                catalog.agents().stream()
                    .filter(agent -> agent.ready() && has(agent, AgentFeature.TURNS))
                    .map(Tools::inShort)
                    .toList())
        .map(agents -> ToolResult.json(Map.of("agents", agents)));
  }

  private Future<ToolResult> dispatch(Dispatch asked) {
    Wait wait = waitOf(asked.waitSeconds());
    return ownWorkspace(asked.agent())
        .compose(
            own -> runner.run(TaskOperations.DISPATCH, asked.asTask(own.orElse(null), wait), call))
        .map(task -> ToolResult.json(report(task, 0)));
  }

  private Future<ToolResult> follow(Following asked) {
    if (asked.after() != null && asked.after() < 0) {
      throw Problem.invalid("'after' cannot be negative.");
    }
    return task(asked.task(), waitOf(asked.waitSeconds()))
        .compose(
            task ->
                runner
                    .run(
                        SessionOperations.EVENTS,
                        new SessionOperations.Events(
                            task.id(), new EventQuery(asked.after(), null, null, null, false)),
                        call)
                    .compose(
                        page ->
                            vertx.executeBlocking(
                                () -> Activity.of(page, requireNonNullElse(asked.after(), 0L)),
                                false))
                    .map(
                        activity ->
                            ToolResult.json(
                                report(task, 0).setAll((ObjectNode) Json.tree(activity)))));
  }

  private Future<ToolResult> result(Fetching asked) {
    return task(asked.task(), waitOf(asked.waitSeconds()))
        .map(task -> ToolResult.json(report(task, asked.offset())));
  }

  private Future<ToolResult> diff(Paging asked) {
    return task(asked.task(), Wait.NONE)
        .compose(this::patchOf)
        .compose(
            patch ->
                patch.isEmpty()
                    ? Future.succeededFuture(ToolResult.text("The task has changed no file."))
                    : vertx.executeBlocking(() -> read(patch.get(), asked.offset()), false));
  }

  private Future<ToolResult> listTasks() {
    return runner
        .run(
            SessionOperations.LIST,
            new ListQuery(null, null, List.of(), null, LISTED_SESSIONS, null, null, null),
            call)
        .map(
            page ->
                page.sessions().stream()
                    .filter(session -> session.task() != null)
                    .map(
                        session ->
                            ((ObjectNode) Json.tree(session))
                                .retain("id", "agent", "title", "state", "parent", "createdAt"))
                    .toList())
        .map(tasks -> ToolResult.json(Map.of("tasks", tasks)));
  }

  private Future<ToolResult> cancel(Named asked) {
    return runner
        .run(
            TaskOperations.CANCEL_TASK,
            new TaskOperations.TaskRequest(idOf(asked.task()), waitOf(CANCEL_WAIT_SECONDS)),
            call)
        .map(task -> ToolResult.json(report(task, 0)));
  }

  /** An agent that has a directory of its own keeps it, as on the command line. */
  private Future<Optional<Workspace>> ownWorkspace(@Nullable String agent) {
    Caller.Agent self = call.caller().agent();
    if (self != null) {
      return sessions.get(self.session()).map(parent -> Optional.of(parent.settings().workspace()));
    }
    return Future.succeededFuture(
        Optional.ofNullable(agent)
            .flatMap(id -> fleet.catalog().agent(id, null))
            .map(known -> known.about().path())
            .or(() -> Optional.ofNullable(directory))
            .map(Workspace::directory));
  }

  private Future<Optional<Blob>> patchOf(TaskView task) {
    if (task.diffError() != null) {
      throw ErrorCode.NO_DIFF.exception(task.diffError());
    }
    return task.done()
        ? Future.succeededFuture(Optional.ofNullable(task.diff()))
        : runner
            .run(
                WorkspaceOperations.DIFF,
                new WorkspaceOperations.Compare(task.id(), DiffScope.ALL),
                call)
            .map(patch -> Optional.of(patch).filter(some -> some.bytes() > 0));
  }

  /** Blocks. */
  private ToolResult read(Blob patch, long offset) {
    try (ObjectStore.Fetched fetched = blobs.fetch(patch.blob())) {
      Excerpt part = Excerpt.of(fetched.file(), offset);
      return part.next() == null
          ? ToolResult.text(part.text())
          : ToolResult.text(
              part.text(),
              "The diff has %d bytes. Go on with offset %d.".formatted(patch.bytes(), part.next()));
    }
  }

  private Future<TaskView> task(String id, Wait wait) {
    return runner.run(TaskOperations.TASK, new TaskOperations.TaskRequest(idOf(id), wait), call);
  }

  private static SessionId idOf(String task) {
    if (!Ids.isWellFormed(task)) {
      throw NotFound.task(task);
    }
    return new SessionId(task);
  }

  private static ObjectNode report(TaskView task, long offset) {
    ObjectNode report = ((ObjectNode) Json.tree(task)).without(List.of("output", "diff"));
    if (task.result() != null && Json.text(task.result()).length() > Excerpt.SIZE) {
      report
          .put(
              "resultNote",
              "The result fits the schema, and is too long to repeat. It is in the output.")
          .remove("result");
    }
    if (task.output() != null) {
      Excerpt part = Excerpt.of(task.output(), offset);
      report.put("output", part.text());
      Optional.ofNullable(part.next()).ifPresent(next -> report.put("nextOffset", next));
    }
    return task.diff() == null ? report : report.put("diffBytes", task.diff().bytes());
  }

  private static AgentSummary inShort(AgentView agent) {
    return new AgentSummary(
        agent.id(),
        agent.label(),
        agent.capabilities(),
        has(agent, AgentFeature.APPROVALS),
        agent.abilities().models().stream()
            .map(Abilities.Option::id)
            .limit(LISTED_MODELS)
            .toList());
  }

  private static boolean has(AgentView agent, AgentFeature feature) {
    return agent.features().contains(feature.toString());
  }

  private static Wait waitOf(@Nullable Integer seconds) {
    return new Wait(
        1000L
            * Fields.within(
                "waitSeconds",
                requireNonNullElse(seconds, USUAL_WAIT_SECONDS),
                0,
                LONGEST_WAIT_SECONDS));
  }

  private static <A> Tool tool(Class<A> type, Function<A, Future<ToolResult>> action) {
    return arguments -> action.apply(Json.convertStrictly(arguments, type));
  }
}
