package dev.drover.gateway.workspace;

import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.Fields;
import dev.drover.gateway.api.ResultBlobs;
import dev.drover.gateway.control.LongRequests;
import dev.drover.gateway.control.WorkerMessenger;
import dev.drover.gateway.fleet.FleetDirectory;
import dev.drover.gateway.loop.Requester;
import dev.drover.gateway.sessions.SessionLookup;
import dev.drover.model.CheckpointId;
import dev.drover.model.SessionId;
import dev.drover.model.api.FileView;
import dev.drover.model.api.Publication;
import dev.drover.model.api.PullOptions;
import dev.drover.model.api.Rebase;
import dev.drover.model.api.RebaseResult;
import dev.drover.model.api.SessionWork;
import dev.drover.model.event.Payload.WorkspacePublished;
import dev.drover.model.event.Request;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.model.session.Session;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.inbox.MergeResult;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.platform.inbox.WorkspaceOrigin;
import dev.drover.platform.members.Format;
import dev.drover.platform.members.Member;
import dev.drover.platform.settings.SessionOwner;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/**
 * The requests about a session's files. Its own worker answers if it can. Otherwise the last
 * checkpoint does, through another worker.
 */
public final class Workspaces {
  /** Failures that the next worker may not have. */
  private static final Set<ErrorCode> LOCAL =
      Set.of(
          ErrorCode.DIRECTORY_NOT_FOUND,
          ErrorCode.DIRECTORY_NOT_ALLOWED,
          ErrorCode.UNKNOWN_CREDENTIAL,
          ErrorCode.UPGRADE_REQUIRED);

  private final Context context;
  private final SessionLookup sessions;
  private final FleetDirectory directory;
  private final WorkerMessenger messenger;
  private final LongRequests requests;
  private final Blobs blobs;
  private final ResultBlobs results;

  public Workspaces(
      Context context,
      SessionLookup sessions,
      FleetDirectory directory,
      WorkerMessenger messenger,
      LongRequests requests,
      Blobs blobs,
      ResultBlobs results) {
    this.context = context;
    this.sessions = sessions;
    this.directory = directory;
    this.messenger = messenger;
    this.requests = requests;
    this.blobs = blobs;
    this.results = results;
  }

  public Future<FileView> files(SessionId id, String path, Call call) {
    Fields.checkArgument("path", path);
    return latest(id)
        .compose(
            session ->
                read(
                    workersFor(session),
                    new WorkerRequest.Browse(siteOf(session), path, results.lifetimeFor(call)),
                    FileView.class,
                    call.requester()));
  }

  Future<SessionWork> pull(SessionId id, PullOptions asked, Requester requester) {
    return latest(id)
        .compose(
            session -> {
              WorkerRequest.Pull question = PullRules.questionFor(session, asked);
              boolean fromCheckpoint = homeOf(session).isEmpty();
              return read(
                      PullRules.ableWorkers(workersFor(session)),
                      question,
                      SessionWork.class,
                      requester)
                  .map(work -> PullRules.explained(work, session, fromCheckpoint));
            });
  }

  /**
   * Has a worker apply the session's edits, and says whether the file exists. Fails if something is
   * in its way.
   */
  Future<Boolean> editable(SessionId id, String path, Requester requester) {
    return latest(id)
        .compose(
            session ->
                read(
                    workersFor(session),
                    new WorkerRequest.CheckEditable(siteOf(session), path),
                    Boolean.class,
                    requester));
  }

  /** A result that has its {@code by} is in the log already. */
  Future<WorkspacePublished> publish(
      Session session, Publication asked, @Nullable Request key, Requester requester) {
    return publish(
        session,
        asked,
        new WorkerRequest.Watch(requester.user(), key, !session.hasStopped()),
        requester);
  }

  /** For a caller that has more to say in the event, and so writes that itself. */
  public Future<WorkspacePublished> publishUnlogged(
      Session session, Publication asked, @Nullable Request key, Requester requester) {
    return latest(session.id())
        .compose(
            now ->
                publish(
                    now, asked, new WorkerRequest.Watch(requester.user(), key, false), requester));
  }

  private Future<WorkspacePublished> publish(
      Session session, Publication asked, WorkerRequest.Watch watch, Requester requester) {
    return askInTurn(
        Publications.ableWorkers(
            asked,
            asked.push()
                ? Publications.ableToSignIn(directory.needsOf(session), workersFor(session))
                : workersFor(session)),
        new WorkerRequest.Publish(
            siteOf(session), asked, true, session.hasStopped() ? session.span().updatedAt() : null),
        watch,
        WorkspacePublished.class,
        requester);
  }

  /**
   * Brings origin's {@code branch}, and then its {@code base}, into a clone or a worktree. It
   * pushes nothing, and can be repeated at any time, by any gateway.
   *
   * <p>Call it before a prompt, so that the agent sees what people have pushed. Call it again
   * before the publish that follows, which is then a fast-forward, whatever people or the agent
   * have done to their histories. Give {@code base} only when the branch is to get a merge of it.
   *
   * <p>If the result has conflicts, have the agent edit those files until no marker is left; it
   * needs no command. The next merge or publish then concludes the merge. Until then a merge
   * answers with the files that still have markers, and a publish is refused. A base is not merged
   * while the branch has conflicts, so ask for it again.
   *
   * <p>It fails with {@code interrupted} if a turn is running or began meanwhile: ask again after
   * that turn. It fails with {@code ref_not_found} if origin lacks a branch, {@code git_failed} if
   * origin cannot be read, {@code session_stopped}, {@code upgrade_required}, or {@code conflict}
   * for what a person must see to, such as a user's own directory or a rebase left unfinished.
   */
  public Future<MergeResult> merge(
      Session session, String branch, @Nullable String base, Requester requester) {
    return latest(session.id())
        .compose(
            before -> {
              Fields.checkRef("branch", branch);
              Fields.checkRef("base", base);
              MergeRules.checkMayBegin(before);
              return askInTurn(
                      Publications.ableToSignIn(
                          directory.needsOf(before), knowingForges(workersFor(before))),
                      new WorkerRequest.Merge(siteOf(before), branch, base),
                      new WorkerRequest.Watch(requester.user(), null, false),
                      MergeResult.class,
                      requester)
                  .compose(
                      result ->
                          latest(session.id())
                              .map(
                                  after -> {
                                    MergeRules.checkNoTurnMissedIt(before, after);
                                    return result;
                                  }));
            });
  }

  /** The worker writes the event. */
  Future<RebaseResult> rebase(
      Session session, Rebase asked, @Nullable Request key, Requester requester) {
    directory.upgradeGate().admitRebase();
    return askInTurn(
        Publications.ableToSignIn(
            directory.needsOf(session), RebaseRules.ableWorkers(workersFor(session))),
        new WorkerRequest.Rebase(siteOf(session), asked.onto(), asked.abort()),
        new WorkerRequest.Watch(requester.user(), key, true),
        RebaseResult.class,
        requester);
  }

  /**
   * Where a publish of the session would push, and the branch that the session started from. It
   * works during a turn, and for a stopped session. It fails with {@code not_a_repository} for a
   * workspace that has none.
   *
   * <p>A clone's URL is its workspace's. Any other is read from the user's repository, whose
   * settings only an agent outside a sandbox can change. So use it only with a credential that
   * covers it, as a push does, and keep the answer for as long as a pull request is followed.
   */
  public Future<WorkspaceOrigin> origin(Session session, Requester requester) {
    return latest(session.id())
        .compose(
            now ->
                read(
                    knowingForges(workersFor(now)),
                    new WorkerRequest.FindOrigin(siteOf(now)),
                    WorkspaceOrigin.class,
                    requester));
  }

  private static List<Member> knowingForges(List<Member> workers) {
    List<Member> able = workers.stream().filter(worker -> worker.knows(Format.FORGES_1)).toList();
    if (able.isEmpty() && !workers.isEmpty()) {
      throw ErrorCode.UPGRADE_REQUIRED.exception(
          "Worker %s runs an earlier release, which knows nothing of pull requests. Upgrade it."
              .formatted(workers.get(0).id()));
    }
    return able;
  }

  /**
   * Lets whichever worker serves a stopped session delete its copy now, unless that holds work
   * which is neither in the last checkpoint nor pushed. If the message is lost, retention sees to
   * the copy.
   */
  public void release(Session stopped) {
    CheckpointId last = stopped.continuity().checkpoint();
    if (last != null) {
      workersFor(stopped)
          .forEach(
              worker ->
                  messenger.tell(
                      worker.incarnation(), new WorkerRequest.Discard(stopped.id(), last)));
    }
  }

  /** Erases what the workers and the blob store hold of a deleted session. */
  public Future<?> erase(SessionId id) {
    directory
        .present()
        .forEach(
            worker -> messenger.tell(worker.incarnation(), new WorkerRequest.Discard(id, null)));
    return context.executeBlocking(Executors.callable(() -> blobs.erase(id)), false);
  }

  /** Fails if the session has no workspace yet. */
  Future<Session> latest(SessionId id) {
    return sessions
        .latest(id)
        .map(
            session -> {
              if (session.lastWorker() == null && session.continuity().checkpoint() == null) {
                throw ErrorCode.CONFLICT.exception(
                    "The session has no workspace yet. Send it a prompt first.");
              }
              return session;
            });
  }

  <T> Future<T> read(
      List<Member> workers,
      WorkerRequest.WorkspaceRequest question,
      Class<T> type,
      Requester requester) {
    return askInTurn(
        workers, question, WorkerRequest.Watch.ofRead(requester.user()), type, requester);
  }

  private List<Member> workersFor(Session session) {
    return homeOf(session).map(List::of).orElseGet(() -> strangers(session));
  }

  private <T> Future<T> askInTurn(
      List<Member> workers,
      WorkerRequest.WorkspaceRequest question,
      WorkerRequest.Watch watch,
      Class<T> type,
      Requester requester) {
    if (workers.isEmpty()) {
      return Future.failedFuture(
          ErrorCode.NO_WORKERS.exception(
              "No live worker has this workspace, or can restore it. Start one with: drover worker"));
    }
    return requests
        .ask(workers.get(0), question, watch, requester)
        .map(result -> Json.convert(result, type))
        .recover(
            failure ->
                workers.size() > 1 && LOCAL.stream().anyMatch(code -> code.matches(failure))
                    ? askInTurn(
                        workers.subList(1, workers.size()), question, watch, type, requester)
                    : Future.failedFuture(failure));
  }

  Optional<Member> homeOf(Session session) {
    return directory
        .present()
        .filter(worker -> worker.id().equals(session.lastWorker()))
        .findFirst();
  }

  /**
   * Those that the session itself could move to. With no checkpoint, they would have nothing to
   * show.
   */
  List<Member> strangers(Session session) {
    return directory
        .present()
        .filter(worker -> session.continuity().checkpoint() != null && worker.isLive())
        .filter(worker -> worker.report().hasLabels(session.settings().workerSelector()))
        .filter(worker -> worker.report().setup().offers(session.settings().sandbox()))
        .toList();
  }

  static WorkerRequest.WorkspaceSource siteOf(Session session) {
    return new WorkerRequest.WorkspaceSource(
        session.id(),
        session.settings(),
        session.continuity().checkpoint(),
        session.continuity().edits(),
        SessionOwner.of(session));
  }
}
