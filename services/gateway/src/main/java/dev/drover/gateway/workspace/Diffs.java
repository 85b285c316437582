package dev.drover.gateway.workspace;

import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.Fields;
import dev.drover.gateway.api.ResultBlobs;
import dev.drover.gateway.diff.SavedDiffs;
import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.loop.FairExecutor;
import dev.drover.gateway.loop.Requester;
import dev.drover.model.CheckpointId;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.api.DiffScope;
import dev.drover.model.api.WorkspaceChanges;
import dev.drover.model.event.Blob;
import dev.drover.model.event.Lineage;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.model.session.Session;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.blobs.Lifetime;
import dev.drover.platform.checkpoint.StoredMerges;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.platform.members.Format;
import dev.drover.platform.members.Member;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides who answers a request for a diff. A turn's comes from that turn's checkpoint. A session's
 * comes from its worker, or else from its last checkpoint, or else from a worker that restores it.
 */
public final class Diffs {
  private static final FairExecutor.Shares SHARES =
      new FairExecutor.Shares("diffs", 4, 2, Duration.ofMinutes(2));

  /**
   * How a patch, a list of changes or a file is had from a checkpoint and from a worker.
   *
   * @param unclaimed cleans up after a checkpoint's answer for which nobody waits any more
   */
  private record Form<T>(
      BiFunction<WorkerRequest.WorkspaceSource, DiffScope, WorkerRequest.WorkspaceRequest> question,
      Function<SavedDiffs.Question, SavedDiffs.Answer<T>> fromCheckpoint,
      Function<Blob, Future<T>> fromWorker,
      Consumer<T> unclaimed) {}

  private final Context context;
  private final SessionLog log;
  private final Workspaces workspaces;
  private final FairExecutor threads;
  private final Blobs blobs;
  private final ResultBlobs results;
  private final Form<WorkspaceChanges> lists;

  public Diffs(
      Context context, SessionLog log, Workspaces workspaces, Blobs blobs, ResultBlobs results) {
    this.context = context;
    this.log = log;
    this.workspaces = workspaces;
    this.threads = new FairExecutor(context, SHARES);
    this.blobs = blobs;
    this.results = results;
    this.lists =
        new Form<>(
            (site, scope) -> new WorkerRequest.Compare(site, scope, true, Lifetime.DOWNLOAD),
            new SavedDiffs(blobs)::changes,
            list ->
                context
                    .executeBlocking(
                        () -> Json.read(blobs.read(list), WorkspaceChanges.class), false)
                    .andThen(read -> results.release(list)),
            unclaimed -> {});
  }

  Future<Blob> patch(SessionId id, DiffScope scope, Call call) {
    return answer(
        id,
        new Request<>(
            patches(results.lifetimeFor(call)),
            checked(scope, DiffScope.Base.FIRST),
            call.requester()));
  }

  Future<WorkspaceChanges> changes(SessionId id, DiffScope scope, Requester requester) {
    return answer(id, new Request<>(lists, checked(scope, DiffScope.Base.CURRENT), requester));
  }

  Future<Blob> content(SessionId id, DiffScope asked, DiffScope.Side side, Call call) {
    DiffScope file = checked(asked, DiffScope.Base.FIRST);
    if (file.path() == null) {
      throw ErrorCode.INVALID_REQUEST.exception("Give the 'path' of a changed file.");
    }
    Lifetime lifetime = results.lifetimeFor(call);
    Form<Blob> form =
        new Form<>(
            (site, scope) -> new WorkerRequest.Content(site, scope, side, lifetime),
            question -> new SavedDiffs(blobs.keeping(lifetime)).content(question, side),
            Future::succeededFuture,
            results::release);
    return answer(id, new Request<>(form, file, call.requester()));
  }

  /**
   * That of a stopped session. Its checkpoint answers if it can, which costs no worker anything.
   * The blob lasts, as a task's result names it.
   */
  public Future<Blob> finalDiff(Session session) {
    return ofStopped(
        session,
        new Request<>(patches(Lifetime.LASTING), DiffScope.ALL, Requester.patient(session.by())));
  }

  /**
   * The files that a stopped session has changed itself, and so not those that it was forked with.
   */
  public Future<WorkspaceChanges> finalChanges(Session session, Requester requester) {
    Request<WorkspaceChanges> request =
        new Request<>(lists, checked(DiffScope.ALL, DiffScope.Base.FIRST), requester);
    return session.settings().forkedFrom() == null
        ? ofStopped(session, request)
        : request.sinceItsStart(session);
  }

  private <T> Future<T> ofStopped(Session session, Request<T> request) {
    if (!session.continuity().isSaved()) {
      return request.ofSession(session);
    }
    // A user's own directory has moved on since, so a worker would know no better.
    boolean isUsers = session.settings().workspace().kind() == Workspace.Kind.DIRECTORY;
    return request
        .fromLastCheckpoint(session)
        .compose(
            saved ->
                saved.exact() || isUsers || workspaces.homeOf(session).isEmpty()
                    ? Future.succeededFuture(saved.value())
                    : request.ofSession(session),
            failure -> request.ofSession(session));
  }

  private Form<Blob> patches(Lifetime lifetime) {
    return new Form<>(
        (site, scope) ->
            scope.asksForAll()
                ? new WorkerRequest.Diff(site, lifetime)
                : new WorkerRequest.Compare(site, scope, false, lifetime),
        new SavedDiffs(blobs.keeping(lifetime))::patch,
        Future::succeededFuture,
        results::release);
  }

  private <T> Future<T> answer(SessionId id, Request<T> request) {
    PromptId turn = request.scope.turn();
    return workspaces
        .latest(id)
        .compose(
            session ->
                turn != null
                    ? request.ofTurn(session, turn)
                    : request.scope.base() == DiffScope.Base.START
                        ? request.sinceItsStart(session)
                        : request.ofSession(session));
  }

  /** With its base filled in, and its path as git would write it. */
  private static DiffScope checked(DiffScope asked, DiffScope.Base usual) {
    Fields.checkArgument("path", asked.path());
    String path =
        Stream.ofNullable(asked.path())
            .flatMap(whole -> Stream.of(whole.split("/")))
            .filter(name -> !name.isEmpty() && !name.equals("."))
            .collect(Collectors.joining("/"));
    return new DiffScope(
        asked.turn(), path.isEmpty() ? null : path, requireNonNullElse(asked.base(), usual));
  }

  private final class Request<T> {
    private final Form<T> form;
    private final DiffScope scope;
    private final Requester requester;

    Request(Form<T> form, DiffScope scope, Requester requester) {
      this.form = form;
      this.scope = scope;
      this.requester = requester;
    }

    Future<T> ofTurn(Session session, PromptId turn) {
      if (session.isRunning(turn) || session.queued(turn).isPresent()) {
        throw ErrorCode.CONFLICT.exception(
            "Turn %s has not ended. Wait for it, or ask for the session's changes."
                .formatted(turn));
      }
      return log.report(requester, store -> store.checkpointOf(session.id(), turn))
          // A checkpoint that stores nothing is an earlier one, named again.
          .compose(saved -> fromCheckpoint(session, saved.id(), saved.bytes() == 0, null))
          .map(SavedDiffs.Answer::value);
    }

    /** Only checkpoints know where a fork began. */
    Future<T> sinceItsStart(Session session) {
      Lineage origin = session.settings().forkedFrom();
      if (origin == null) {
        return new Request<>(form, scope.withBase(DiffScope.Base.FIRST), requester)
            .ofSession(session);
      }
      CheckpointId latest =
          requireNonNullElse(session.continuity().checkpoint(), origin.checkpoint());
      return fromCheckpoint(session, latest, false, origin.checkpoint())
          .map(SavedDiffs.Answer::value);
    }

    Future<T> ofSession(Session session) {
      return workspaces
          .homeOf(session)
          .map(
              home ->
                  fromWorkers(session, List.of(home))
                      .recover(
                          failure ->
                              workspaces.homeOf(session).isEmpty()
                                  ? withoutItsWorker(session)
                                  : Future.failedFuture(failure)))
          .orElseGet(() -> withoutItsWorker(session));
    }

    /**
     * Fails if the session has none, or if people have edited files since. It also fails after a
     * rebase or a merge, unless no worker could show that.
     */
    Future<SavedDiffs.Answer<T>> fromLastCheckpoint(Session session) {
      CheckpointId latest = session.continuity().checkpoint();
      if (latest == null || !session.continuity().edits().isEmpty()) {
        return outdated();
      }
      if (workspaces.strangers(session).isEmpty()) {
        return fromCheckpoint(session, latest, false, null);
      }
      StoredMerges merges = new StoredMerges(blobs.store(), session.id());
      return context
          .executeBlocking(() -> merges.hasAnyAfter(latest), false)
          .compose(
              isBehind -> isBehind ? outdated() : fromCheckpoint(session, latest, false, null));
    }

    private Future<SavedDiffs.Answer<T>> outdated() {
      return Future.failedFuture(ErrorCode.NO_CHECKPOINT.exception("No checkpoint is up to date."));
    }

    private Future<T> withoutItsWorker(Session session) {
      return fromLastCheckpoint(session)
          .map(SavedDiffs.Answer::value)
          .recover(
              failure -> {
                List<Member> strangers = workspaces.strangers(session);
                boolean aWorkerMayKnow =
                    ErrorCode.NO_CHECKPOINT.matches(failure)
                        || (ErrorCode.GIT_FAILED.matches(failure) && !strangers.isEmpty());
                return aWorkerMayKnow
                    ? fromWorkers(session, strangers)
                    : Future.failedFuture(failure);
              });
    }

    private Future<SavedDiffs.Answer<T>> fromCheckpoint(
        Session session, CheckpointId id, boolean unchanged, @Nullable CheckpointId since) {
      SavedDiffs.Question question =
          new SavedDiffs.Question(session.id(), id, scope, unchanged, since);
      return threads.run(
          requester,
          () -> form.fromCheckpoint().apply(question),
          late -> form.unclaimed().accept(late.value()));
    }

    /** Every release answers the plain question. Any other goes only to a worker that knows it. */
    private Future<T> fromWorkers(Session session, List<Member> workers) {
      WorkerRequest.WorkspaceRequest question =
          form.question().apply(Workspaces.siteOf(session), scope);
      boolean plain = question instanceof WorkerRequest.Diff;
      Format needed =
          question instanceof WorkerRequest.Content ? Format.CONTENT_1 : Format.COMPARE_1;
      List<Member> able = workers.stream().filter(worker -> plain || worker.knows(needed)).toList();
      if (able.isEmpty() && !workers.isEmpty()) {
        Member worker = workers.get(0);
        return Future.failedFuture(
            ErrorCode.UPGRADE_REQUIRED.exception(
                "Worker %s runs an earlier release, which gives only %s. Upgrade it."
                    .formatted(
                        worker.id(),
                        worker.knows(Format.COMPARE_1)
                            ? "diffs, and not a changed file's content"
                            : "the session's whole diff")));
      }
      return workspaces.read(able, question, Blob.class, requester).compose(form.fromWorker());
    }
  }
}
