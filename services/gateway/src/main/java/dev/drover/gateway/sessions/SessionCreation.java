package dev.drover.gateway.sessions;

import static java.util.Objects.requireNonNull;

import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.fleet.FleetDirectory;
import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.loop.Futures;
import dev.drover.gateway.store.AppendOutcome;
import dev.drover.model.DroverException;
import dev.drover.model.Incarnation;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.api.NewSession;
import dev.drover.model.api.SessionView;
import dev.drover.model.event.AgentChoice;
import dev.drover.model.event.Entry;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.SessionCreated;
import dev.drover.model.event.Recovery;
import dev.drover.model.event.Request;
import dev.drover.model.event.Settings;
import dev.drover.model.internal.Records;
import dev.drover.model.session.Fold;
import dev.drover.model.session.Session;
import dev.drover.model.session.Verdict;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.settings.SessionOwner;
import io.vertx.core.Future;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Admits and creates sessions: plain ones, tasks and forks alike. */
public final class SessionCreation {
  /** Checks a new session against the cluster's set-up, and fills in its project's defaults. */
  @FunctionalInterface
  public interface SetupCheck {
    Future<NewSession> vet(NewSession asked);
  }

  private final SessionLog log;
  private final RequestWriter writer;
  private final SessionQueries queries;
  private final FleetDirectory directory;
  private final Admission admission;
  private final SessionQuota quota;
  private final SetupCheck setup;
  private final WorkspaceAdmission workspaces;
  private final TeamAdmission teams;

  public SessionCreation(
      SessionLog log,
      RequestWriter writer,
      SessionQueries queries,
      FleetDirectory directory,
      Admission admission,
      SessionQuota quota,
      SetupCheck setup,
      WorkspaceAdmission workspaces,
      TeamAdmission teams) {
    this.log = log;
    this.writer = writer;
    this.queries = queries;
    this.directory = directory;
    this.admission = admission;
    this.quota = quota;
    this.setup = setup;
    this.workspaces = workspaces;
    this.teams = teams;
  }

  /** With a {@code tether}, the session stops if that gateway dies. */
  public Future<SessionView> create(NewSession asked, @Nullable Incarnation tether, Call call) {
    return create(
        asked, call.request("create", asked), call, id -> admit(asked, call.user(), tether));
  }

  /**
   * {@code settingsOf} is asked only if the request is no repeat. Of {@code asked}, only the prompt
   * is stored.
   */
  public Future<SessionView> create(
      NewSession asked,
      @Nullable Request request,
      Call call,
      Function<SessionId, Future<Settings>> settingsOf) {
    return create(asked, request, call, settingsOf, SessionQuota.Pool.OWN);
  }

  /** The id of the session that the request with this id creates. */
  public static SessionId idFor(String request) {
    return SessionId.derivedFrom(request);
  }

  /** Like {@link #create}, but the session does not count against its owner's own. */
  public Future<SessionView> createInBatch(
      NewSession asked,
      Request request,
      Call call,
      Function<SessionId, Future<Settings>> settingsOf) {
    return create(asked, request, call, settingsOf, SessionQuota.Pool.BATCHES);
  }

  /**
   * Creates a session with no prompt, under that id. Once it is admitted, {@code store} saves the
   * files that it begins with, and gives its final settings. If the id is taken, the outcome is a
   * rejection, with the session that has it.
   */
  public Future<AppendOutcome> createWithFiles(
      SessionId id, NewSession asked, Call call, Function<Settings, Future<Settings>> store) {
    return quota.within(
        call.caller(),
        SessionQuota.Pool.OWN,
        () ->
            admitWhole(id, asked, call.caller(), same -> admit(asked, call.user(), null))
                .compose(settings -> workspaces.check(settings, call.user()).map(settings))
                .compose(store)
                .compose(
                    settings ->
                        writer.append(
                            writer.event(id, new SessionCreated(settings, null, call.user())))));
  }

  private Future<SessionView> create(
      NewSession asked,
      @Nullable Request request,
      Call call,
      Function<SessionId, Future<Settings>> settingsOf,
      SessionQuota.Pool pool) {
    SessionId id = request == null ? SessionId.random() : idFor(request.id());
    PromptSubmitted first =
        asked.prompt() == null
            ? null
            : new PromptSubmitted(
                PromptId.derivedFrom(id.value()),
                asked.prompt(),
                call.user(),
                asked.last(),
                false,
                asked.attachments(),
                call.traceparent());
    Function<Settings, SessionCreated> creation =
        settings -> new SessionCreated(settings, first, call.user());
    Supplier<Future<Session>> write =
        () ->
            admitWhole(id, asked, call.caller(), settingsOf)
                .compose(settings -> workspaces.check(settings, call.user()).map(settings))
                .compose(
                    settings ->
                        writer.append(
                            writer.event(id, creation.apply(settings)).requestedAs(request)))
                .map(outcome -> requireNonNull(outcome.session()));
    Future<Optional<Session>> earlier =
        request == null ? Future.succeededFuture(Optional.empty()) : log.find(id);
    return earlier
        .compose(
            found ->
                found
                    .map(Future::succeededFuture)
                    .orElseGet(() -> quota.within(call.caller(), pool, write)))
        .map(
            session -> {
              if (request != null
                  && (session.phase() == Session.Phase.DELETED
                      || writer.firstAnswer(session, request).isEmpty())) {
                throw RequestWriter.keyReused();
              }
              return queries.view(asCreated(session, creation.apply(session.settings())));
            });
  }

  /**
   * Every check of a creation, but for the quota and a worker's look at the workspace. It stores
   * nothing.
   */
  public Future<Settings> admitWhole(
      SessionId id,
      NewSession asked,
      Caller caller,
      Function<SessionId, Future<Settings>> settingsOf) {
    OwnLabel.checkAbsent(asked.labels());
    return teams
        .checkRequest(asked.options(), caller)
        .compose(checked -> settingsOf.apply(id))
        .map(settings -> asked.budget() == null ? settings : AdminBudgets.setBy(caller, settings))
        .compose(settings -> teams.checkNew(id, settings, caller).map(settings))
        .map(settings -> fittingTheCluster(settings, caller.name()))
        .map(settings -> workspaces.withOwnCredential(settings, caller.name()));
  }

  /** The settings of a new session, if it may be made. */
  public Future<Settings> admit(NewSession asked, String owner, @Nullable Incarnation tether) {
    return setup
        .vet(asked)
        .map(vetted -> settingsOf(teams.fillIn(asked, vetted, owner), owner, tether))
        .compose(settings -> admitFallbacks(settings, owner, readyAgentsOf(settings, owner)));
  }

  /**
   * Fails unless that agent is ready, and can keep the session's policy, budget and skills. Gives
   * the choice with the agent's own id.
   */
  Future<AgentChoice> admitGuest(Settings session, String owner, AgentChoice asked) {
    return admitGuest(session, owner, asked, readyAgentsOf(session, owner));
  }

  /** Looks an agent up by its name, and throws unless it is ready for this session. */
  Function<String, WorkerReport.AgentOffer> readyAgentsOf(Settings session, String owner) {
    return agent ->
        directory.admit(agent, new SessionOwner(owner, session.team()), session.project());
  }

  /**
   * The settings with their fallbacks' own ids. {@code lookUp} decides whether each must be ready
   * now.
   */
  Future<Settings> admitFallbacks(
      Settings settings, String owner, Function<String, WorkerReport.AgentOffer> lookUp) {
    Recovery recovery = settings.options().recovery();
    if (recovery == null || recovery.fallback().isEmpty()) {
      return Future.succeededFuture(settings);
    }
    List<Future<AgentChoice>> admitted =
        recovery.fallback().stream()
            .map(
                asked ->
                    Futures.attempt(() -> admitGuest(settings, owner, asked, lookUp))
                        .recover(
                            failure -> Future.failedFuture(ofFallback(asked, settings, failure))))
            .toList();
    return Future.all(admitted)
        .map(
            all -> {
              Recovery checked = new Recovery(recovery.maxWait(), all.list());
              return Records.with(
                  settings, "options", settings.options().toBuilder().recovery(checked).build());
            });
  }

  private Future<AgentChoice> admitGuest(
      Settings session,
      String owner,
      AgentChoice asked,
      Function<String, WorkerReport.AgentOffer> lookUp) {
    WorkerReport.AgentOffer agent = lookUp.apply(asked.agent());
    Admission.checkCanTakeTurns(session, agent);
    AgentChoice choice = new AgentChoice(agent.id(), asked.model());
    directory.admitSandbox(session.runOn(choice), owner);
    return check(session.runOn(choice), owner).map(choice);
  }

  private static Throwable ofFallback(AgentChoice fallback, Settings settings, Throwable failure) {
    String hint =
        settings.project() == null
            ? ""
            : " If it comes from the project '%s', give this session a 'recovery' of its own."
                .formatted(settings.project());
    return failure instanceof DroverException why
        ? new DroverException(
            why.code(),
            "The fallback '%s' could not take over. %s"
                .formatted(Text.oneLine(fallback.agent(), 64), why.getMessage() + hint))
        : failure;
  }

  /**
   * Fails unless an existing session may go on with these settings. Its agent need not be ready.
   */
  Future<?> check(Settings wanted, String owner) {
    WorkerReport.AgentOffer agent =
        directory.known(wanted.agent(), new SessionOwner(owner, wanted.team()), wanted.project());
    teams.check(wanted, owner, agent);
    admission.checkSkills(wanted.skills(), agent);
    return setup.vet(requestFor(wanted)).map(vetted -> admission.settings(vetted, agent, null));
  }

  private Settings settingsOf(NewSession filled, String owner, @Nullable Incarnation tether) {
    WorkerReport.AgentOffer agent =
        directory.admit(
            filled.agent(), new SessionOwner(owner, filled.options().team()), filled.project());
    Settings given =
        admission
            .settings(filled, agent, tether)
            .withDelegation(admission.delegation(filled.delegation()));
    Settings settings =
        filled.approvals() == null ? teams.withRequiredApprovals(given, owner) : given;
    teams.check(settings, owner, agent);
    return settings;
  }

  private Settings fittingTheCluster(Settings settings, String owner) {
    directory.upgradeGate().admit(settings.workspace());
    directory.admitSandbox(settings, owner);
    return settings;
  }

  private static NewSession requestFor(Settings settings) {
    return new NewSession(
        settings.agent(),
        null,
        false,
        List.of(),
        settings.workspace(),
        settings.model(),
        settings.mode(),
        settings.approvals(),
        settings.title(),
        settings.labels(),
        settings.workerSelector(),
        settings.onLost(),
        settings.reasoning(),
        settings.project(),
        settings.sandbox(),
        settings.options());
  }

  /**
   * The session with its settings and none of its later work, which is what a repeat is told too.
   */
  private static Session asCreated(Session session, SessionCreated creation) {
    Session.Span span = session.span();
    Entry first = new Entry(span.firstSeq(), Event.of(session.id(), span.createdAt(), creation));
    return ((Verdict.Accepted) Fold.apply(null, first)).next();
  }
}
