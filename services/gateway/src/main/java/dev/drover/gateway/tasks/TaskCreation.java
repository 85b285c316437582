package dev.drover.gateway.tasks;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Fields;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.fleet.FleetDirectory;
import dev.drover.gateway.loop.Futures;
import dev.drover.gateway.sessions.SessionCreation;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.api.NewSession;
import dev.drover.model.api.NewTask;
import dev.drover.model.api.SessionView;
import dev.drover.model.event.Assignment;
import dev.drover.model.event.Request;
import dev.drover.model.event.Settings;
import dev.drover.model.internal.AgentFeature;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.internal.Records;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.settings.SessionOwner;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Chooses a task's agent, admits the task and creates its session. */
public final class TaskCreation {
  private static final Duration DEFAULT_TIMEOUT = Duration.ofHours(1);

  private final Context context;
  private final SessionCreation creation;
  private final FleetDirectory directory;
  private final ChildTasks children;
  private final OutputSchemas schemas;
  private final Blobs blobs;

  public TaskCreation(
      Context context,
      SessionCreation creation,
      FleetDirectory directory,
      ChildTasks children,
      OutputSchemas schemas,
      Blobs blobs) {
    this.context = context;
    this.creation = creation;
    this.directory = directory;
    this.children = children;
    this.schemas = schemas;
    this.blobs = blobs;
  }

  Future<SessionView> create(NewTask task, Call call) {
    NewSession asked = sessionFor(task);
    Request request = call.request("dispatch", task);
    Caller.Agent agent = call.caller().agent();
    return agent == null
        ? creation.create(asked, request, call, id -> prepare(task, asked, call.user()))
        : children.create(
            agent.session(),
            asked,
            request,
            call,
            confined -> prepare(task, confined, call.user()));
  }

  /** Creates the task of an automation's run, once for each idempotency key. */
  public Future<SessionView> createForAutomation(NewTask task, boolean staysOpen, Call call) {
    NewSession asked = sessionFor(task);
    return creation.create(
        asked,
        call.request("automation"),
        call,
        id ->
            prepare(task, asked, call.user())
                .map(
                    settings ->
                        settings.asTask(
                            Records.with(
                                requireNonNull(settings.task()), "staysOpen", staysOpen))));
  }

  /** Creates the task of a batch's run, once. {@code finish} may change its admitted settings. */
  public Future<SessionView> createInBatch(
      NewTask task,
      Request request,
      Call call,
      BiFunction<SessionId, Settings, Future<Settings>> finish) {
    NewSession asked = sessionFor(task);
    return creation.createInBatch(
        asked,
        request,
        call,
        id -> prepare(task, asked, call.user()).compose(settings -> finish.apply(id, settings)));
  }

  /** The settings that the task would get now, if it may run. It stores nothing. */
  public Future<Settings> admit(NewTask task, String owner) {
    return settingsOf(task, sessionFor(task), owner);
  }

  private static NewSession sessionFor(NewTask task) {
    if (task.prompt().isBlank() && task.session().attachments().isEmpty()) {
      throw Problem.invalid("The task's prompt is empty.");
    }
    NewSession session = task.session().withPrompt(task.prompt());
    return PayloadFile.of(task).map(file -> file.attachedTo(session)).orElse(session);
  }

  /** Admits the task, and then stores the file that its prompt names. */
  private Future<Settings> prepare(NewTask task, NewSession wanted, String owner) {
    return settingsOf(task, wanted, owner)
        .compose(
            settings ->
                PayloadFile.of(task)
                    .map(file -> context.executeBlocking(() -> file.storeIn(blobs), false))
                    .orElseGet(Future::succeededFuture)
                    .map(settings));
  }

  private Future<Settings> settingsOf(NewTask task, NewSession wanted, String owner) {
    Assignment assignment =
        new Assignment(
            Fields.shortText("capability", task.capability()),
            requireNonNullElse(task.timeout(), DEFAULT_TIMEOUT),
            task.outputSchema(),
            task.failOnDenied(),
            null);
    Future<?> schema =
        task.outputSchema() == null
            ? Future.succeededFuture()
            : schemas.admit(task.outputSchema(), owner);
    return schema
        .compose(
            valid -> admitFirst(candidatesFor(task.capability(), wanted, owner), wanted, owner))
        .map(settings -> settings.asTask(assignment));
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
}
