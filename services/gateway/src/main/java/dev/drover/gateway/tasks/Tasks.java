package dev.drover.gateway.tasks;

import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Fields;
import dev.drover.gateway.api.NotFound;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.fleet.FleetDirectory;
import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.loop.Futures;
import dev.drover.gateway.sessions.SessionCommands;
import dev.drover.gateway.sessions.SessionCreation;
import dev.drover.gateway.sessions.SessionLookup;
import dev.drover.gateway.store.Change;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.api.NewSession;
import dev.drover.model.api.NewTask;
import dev.drover.model.api.SessionView;
import dev.drover.model.api.TaskView;
import dev.drover.model.event.Assignment;
import dev.drover.model.event.Request;
import dev.drover.model.event.Settings;
import dev.drover.model.internal.AgentFeature;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Session;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.settings.SessionOwner;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Dispatches tasks, and waits for them. A task is a session that stops after its turn. */
public final class Tasks implements SessionLog.Listener {
  static final String CANCELLED = "The task was cancelled.";

  private static final Duration DEFAULT_TIMEOUT = Duration.ofHours(1);

  private static final int MAX_WAITING = 10_000;

  /** For a caller who is no admin, so that nobody takes every place. */
  private static final int MAX_WAITING_EACH = 2_000;

  private final Context context;
  private final SessionLookup sessions;
  private final SessionCreation creation;
  private final SessionCommands commands;
  private final FleetDirectory directory;
  private final TaskResults results;
  private final ChildTasks children;
  private final Map<SessionId, Set<Promise<Void>>> waiting = new HashMap<>();
  private final Map<String, Integer> waitersByCaller = new HashMap<>();
  private int waiters;

  public Tasks(
      Context context,
      SessionLookup sessions,
      SessionCreation creation,
      SessionCommands commands,
      FleetDirectory directory,
      TaskResults results,
      ChildTasks children) {
    this.context = context;
    this.sessions = sessions;
    this.creation = creation;
    this.commands = commands;
    this.directory = directory;
    this.results = results;
    this.children = children;
  }

  Future<TaskView> dispatch(TaskOperations.DispatchRequest in, Call call) {
    NewTask task = new NewTask(in.capability(), in.payload(), in.timeout(), in.session());
    if (task.prompt().isBlank() && task.session().attachments().isEmpty()) {
      throw Problem.invalid("The task's prompt is empty.");
    }
    NewSession asked = task.session().withPrompt(task.prompt());
    Assignment assignment =
        new Assignment(
            Fields.shortText("capability", task.capability()),
            requireNonNullElse(task.timeout(), DEFAULT_TIMEOUT));
    Function<NewSession, Future<Settings>> admit =
        wanted ->
            admitFirst(candidatesFor(task.capability(), wanted, call.user()), wanted, call.user())
                .map(settings -> settings.asTask(assignment));
    Request request = call.request("dispatch", task);
    Caller.Agent agent = call.caller().agent();
    Future<SessionView> created =
        agent == null
            ? creation.create(asked, request, call, id -> admit.apply(asked))
            : children.create(agent.session(), asked, request, call, admit);
    return created.compose(session -> await(session.id(), in.waitFor(), call));
  }

  Future<TaskView> get(TaskOperations.TaskRequest in, Call call) {
    return await(in.task(), in.waitFor(), call);
  }

  /** Cancelling one that is done changes nothing. */
  Future<TaskView> cancel(TaskOperations.TaskRequest in, Call call) {
    SessionId id = in.task();
    return find(id)
        .compose(task -> commands.stop(id, CANCELLED, call))
        .compose(receipt -> await(id, in.waitFor(), call));
  }

  @Override
  public void onChange(Change change) {
    if (change.after().hasStopped()) {
      List.copyOf(waiting.getOrDefault(change.after().id(), Set.of()))
          .forEach(Promise::tryComplete);
    }
  }

  /**
   * In the catalog's order, but those that ask before they act come first, as only they can be
   * denied.
   */
  private List<WorkerReport.AgentOffer> candidatesFor(
      @Nullable String capability, NewSession asked, String owner) {
    if (capability == null) {
      return List.of(
          directory.admit(
              asked.agent(), new SessionOwner(owner, asked.options().team()), asked.project()));
    }
    List<WorkerReport.AgentOffer> able =
        directory.live().stream()
            .filter(worker -> worker.report().hasLabels(asked.workerSelector()))
            .flatMap(
                worker ->
                    directory.offersFor(
                        worker, new SessionOwner(owner, asked.options().team()), asked.project()))
            .filter(offer -> offer.capabilities().contains(capability))
            .sorted(
                WorkerReport.AgentOffer.READINESS.thenComparing(
                    offer -> !offer.has(AgentFeature.APPROVALS)))
            .toList();
    if (able.isEmpty()) {
      List<String> known =
          directory
              .offers()
              .flatMap(offer -> offer.capabilities().stream())
              .distinct()
              .sorted()
              .toList();
      if (known.contains(capability) && !asked.workerSelector().isEmpty()) {
        throw ErrorCode.AGENT_NOT_READY.exception(
            "No live worker with the labels %s has an agent with that capability."
                .formatted(new TreeMap<>(asked.workerSelector())));
      }
      throw directory.live().isEmpty()
          ? ErrorCode.NO_WORKERS.exception(directory.whyNoWorkers())
          : ErrorCode.UNKNOWN_CAPABILITY.exception(
              "No agent of a live worker has the capability '%s'. The workers know: %s."
                  .formatted(Text.oneLine(capability, 64), String.join(", ", known)));
    }
    if (able.get(0).problem() != null) {
      throw ErrorCode.AGENT_NOT_READY.exception(
          "No agent with the capability '%s' is ready. %s"
              .formatted(capability, able.get(0).problem()));
    }
    Set<String> seen = new HashSet<>();
    return able.stream().filter(offer -> offer.problem() == null && seen.add(offer.id())).toList();
  }

  /**
   * The first that can keep the task's model, policy and budget. If none can, the first one's
   * reason is given.
   */
  private Future<Settings> admitFirst(
      List<WorkerReport.AgentOffer> agents, NewSession asked, String owner) {
    Future<Settings> first = Futures.attempt(() -> admit(agents.get(0), asked, owner));
    return agents.size() == 1
        ? first
        : first.recover(
            refusal ->
                admitFirst(agents.subList(1, agents.size()), asked, owner)
                    .recover(another -> first));
  }

  /** An agent that never asks cannot be denied anything, and its task says so. */
  private Future<Settings> admit(WorkerReport.AgentOffer agent, NewSession asked, String owner) {
    if (!agent.has(AgentFeature.TURNS)) {
      throw ErrorCode.UNSUPPORTED_FEATURE.exception(
          "Agent '"
              + agent.id()
              + "' has no turns, so it cannot run a task. Give it the protocol oneshot.");
    }
    String usual = agent.has(AgentFeature.APPROVALS) ? Settings.DENY : Settings.ALLOW;
    return creation.admit(
        asked.withAgent(agent.id()).withApprovals(requireNonNullElse(asked.approvals(), usual)),
        owner,
        null);
  }

  private Future<TaskView> await(SessionId id, @Nullable Wait wait, Call call) {
    if (wait == null || wait.equals(Wait.NONE)) {
      return find(id).compose(results::of);
    }
    String caller = call.caller().account();
    if (waiters >= MAX_WAITING
        || (!call.caller().isAdmin()
            && waitersByCaller.getOrDefault(caller, 0) >= MAX_WAITING_EACH)) {
      throw ErrorCode.OVERLOADED.exception("Too many requests wait for tasks. Poll instead.");
    }
    // It listens before it looks, so that an end between the two is not missed.
    Promise<Void> over = Promise.promise();
    waiters++;
    waitersByCaller.merge(caller, 1, Integer::sum);
    waiting.computeIfAbsent(id, key -> new HashSet<>()).add(over);
    long timer = context.owner().setTimer(wait.millis(), fired -> over.tryComplete());
    call.abandoned()
        .onComplete(gone -> over.tryFail(ErrorCode.CANCELLED.exception("The caller has hung up.")));
    find(id)
        .onComplete(
            found -> {
              if (found.failed() || found.result().hasStopped()) {
                over.tryComplete();
              }
            });
    return over.future()
        .andThen(
            ended -> {
              waiters--;
              waitersByCaller.computeIfPresent(
                  caller, (key, count) -> count == 1 ? null : count - 1);
              waiting.computeIfPresent(
                  id, (key, all) -> all.remove(over) && all.isEmpty() ? null : all);
              context.owner().cancelTimer(timer);
            })
        .compose(ended -> find(id))
        .compose(results::of);
  }

  private Future<Session> find(SessionId id) {
    return sessions
        .find(id, session -> true)
        .map(
            found ->
                found
                    .filter(session -> session.settings().task() != null)
                    .orElseThrow(() -> NotFound.task(id.value())));
  }
}
