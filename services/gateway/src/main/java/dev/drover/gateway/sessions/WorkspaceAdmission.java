package dev.drover.gateway.sessions;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.gateway.control.Scheduler;
import dev.drover.gateway.control.WorkerMessenger;
import dev.drover.gateway.loop.Futures;
import dev.drover.model.DroverException;
import dev.drover.model.Incarnation;
import dev.drover.model.event.Settings;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.internal.GitUrls;
import dev.drover.model.internal.Records;
import dev.drover.platform.inbox.WorkerRequest.CheckWorkspace;
import dev.drover.platform.inbox.WorkerRequest.FindStart;
import dev.drover.platform.members.Fleet;
import dev.drover.platform.members.Format;
import dev.drover.platform.members.Member;
import dev.drover.platform.members.Role;
import dev.drover.platform.settings.GitCredentials;
import dev.drover.platform.settings.SessionOwner;
import dev.drover.platform.settings.StoredSettings;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a new session whose workspace none of the workers that could run it can make. When in
 * doubt it accepts: a worker may be away, slow, or of an earlier release. The same workers find the
 * commit at which a workspace would start.
 */
public final class WorkspaceAdmission {
  /** What a worker says of a wrong workspace. Any other failure is no verdict. */
  private static final Set<ErrorCode> REFUSALS =
      Set.of(
          ErrorCode.CREDENTIAL_NOT_ALLOWED,
          ErrorCode.DIRECTORY_NOT_ALLOWED,
          ErrorCode.DIRECTORY_NOT_FOUND,
          ErrorCode.GIT_FAILED,
          ErrorCode.REF_NOT_FOUND);

  private record Question(Incarnation worker, CheckWorkspace check) {}

  private final Vertx vertx;
  private final Supplier<Fleet> fleet;
  private final Supplier<StoredSettings> stored;
  private final WorkerMessenger messenger;
  private final Duration patience;

  /** A batch of one owner's like sessions shares each answer that is on its way. */
  private final Map<Question, Future<?>> asked = new HashMap<>();

  public WorkspaceAdmission(
      Vertx vertx,
      Supplier<Fleet> fleet,
      Supplier<StoredSettings> stored,
      WorkerMessenger messenger,
      Duration patience) {
    this.stored = stored;
    this.vertx = vertx;
    this.fleet = fleet;
    this.messenger = messenger;
    this.patience = patience;
  }

  /** Fails with one worker's reason, if all give one in time. */
  public Future<Void> check(Settings settings, String owner) {
    Workspace workspace = settings.workspace();
    // A fork is made from a checkpoint, and a tethered session's client names no workspace.
    if (workspace.kind() == Workspace.Kind.SCRATCH
        || settings.forkedFrom() != null
        || settings.tether() != null) {
      return Future.succeededFuture();
    }
    List<Member> judges;
    try {
      judges = judgesOf(settings, owner);
    } catch (DroverException refusal) {
      return Future.failedFuture(refusal);
    }
    if (judges.isEmpty()
        || !judges.stream().allMatch(one -> one.isLive() && one.knows(Format.REQUESTS_2))) {
      return Future.succeededFuture();
    }
    CheckWorkspace check = checkOf(settings, owner);
    // One worker's yes spares the remote a connection from each of the others.
    Future<?> verdict =
        isRemote(workspace) && judges.size() > 1
            ? ask(judges.get(0), check)
                .recover(refusal -> askAll(judges.subList(1, judges.size()), check))
            : askAll(judges, check);
    Promise<Void> inTime = Promise.promise();
    long timer = vertx.setTimer(patience.toMillis(), id -> inTime.tryComplete());
    verdict.onComplete(passed -> inTime.tryComplete(), inTime::tryFail);
    return inTime.future().andThen(done -> vertx.cancelTimer(timer));
  }

  /**
   * The full id of the commit at which the session's clone or worktree would start now, so that
   * several sessions can start at one. Empty for any other workspace, and for an empty repository.
   * Fails as {@link #check} does if every worker refuses, and with a code of 503 while that is
   * open.
   */
  public Future<Optional<String>> startCommitOf(Settings settings, String owner) {
    Workspace.Kind kind = settings.workspace().kind();
    if ((kind != Workspace.Kind.CLONE && kind != Workspace.Kind.WORKTREE)
        || settings.forkedFrom() != null) {
      return Future.succeededFuture(Optional.empty());
    }
    return Futures.attempt(
        () -> findStart(judgesOf(settings, owner), new FindStart(checkOf(settings, owner))));
  }

  /** Asks one worker after another, until one has found the commit. */
  private Future<Optional<String>> findStart(List<Member> workers, FindStart question) {
    if (workers.isEmpty()) {
      return Future.failedFuture(
          ErrorCode.NO_WORKERS.exception(
              "No live worker could run the session, so its start commit is not known yet."));
    }
    Future<Optional<String>> first = findStart(workers.get(0), question);
    return workers.size() == 1
        ? first
        : first.recover(
            failure ->
                findStart(workers.subList(1, workers.size()), question)
                    .recover(other -> Future.failedFuture(isRefusal(other) ? failure : other)));
  }

  private Future<Optional<String>> findStart(Member worker, FindStart question) {
    if (!worker.isLive()) {
      return Future.failedFuture(
          ErrorCode.WORKER_UNREACHABLE.exception(
              "Worker %s may have the repository, but is away.".formatted(worker.id())));
    }
    if (!worker.knows(Format.FIND_START_1)) {
      return Future.failedFuture(
          ErrorCode.UPGRADE_REQUIRED.exception(
              "Worker %s runs an earlier release, which cannot find a start commit. Upgrade it."
                  .formatted(worker.id())));
    }
    return messenger
        .ask(worker.incarnation(), question)
        .map(commit -> Optional.ofNullable(commit).map(JsonNode::textValue))
        .recover(
            failure ->
                Future.failedFuture(
                    isRefusal(failure)
                        ? failure
                        : ErrorCode.WORKER_UNREACHABLE.exception(
                            "The start commit is not known yet. " + failure.getMessage())));
  }

  /**
   * The workers whose word on the workspace counts. Throws if the session may not use its
   * credential, or if nobody has that.
   */
  private List<Member> judgesOf(Settings settings, String owner) {
    Workspace workspace = settings.workspace();
    GitCredentials.of(stored.get(), new SessionOwner(owner, settings.team()), settings.project())
        .checkAllowed(workspace.credential());
    Scheduler.Needs needs = Scheduler.Needs.of(settings, owner, stored.get());
    if (hasUnknownCredential(needs)) {
      String name = requireNonNull(workspace.credential());
      throw ErrorCode.UNKNOWN_CREDENTIAL.exception(
          "No git credential '%s' is stored for you, the project or the cluster, and no worker that could run the session has it in workspaces.credentials. Check the name. %s"
              .formatted(name, GitCredentials.howToStore(name, "URL")));
    }
    // Only a worker's own disk can have what the others lack. A remote is the same for all.
    return suiting(needs)
        .filter(worker -> Scheduler.hasCredential(worker, needs))
        .filter(worker -> worker.isLive() || !isRemote(workspace))
        .toList();
  }

  private static boolean isRemote(Workspace workspace) {
    return workspace.url() != null && !GitUrls.isLocal(workspace.url());
  }

  private static CheckWorkspace checkOf(Settings settings, String owner) {
    return new CheckWorkspace(
        settings.agent(),
        settings.workspace(),
        new SessionOwner(owner, settings.team()),
        settings.project());
  }

  private static boolean isRefusal(@Nullable Throwable failure) {
    return REFUSALS.stream().anyMatch(code -> code.matches(failure));
  }

  /**
   * A fork names the credential that its original did. If whoever forks has none of that name, the
   * fork names none, and so gets theirs by its URL.
   */
  Settings withOwnCredential(Settings settings, String owner) {
    String name = settings.workspace().credential();
    if (settings.forkedFrom() == null || name == null) {
      return settings;
    }
    GitCredentials credentials =
        GitCredentials.of(
            stored.get(), new SessionOwner(owner, settings.team()), settings.project());
    boolean isForbidden = credentials.forbiddingTeam() != null && !credentials.has(name);
    return isForbidden || hasUnknownCredential(Scheduler.Needs.of(settings, owner, stored.get()))
        ? Records.with(settings, "workspace", settings.workspace().withCredential(null))
        : settings;
  }

  /**
   * Whether only a worker could have the credential, a live one lacks it, and no known one has it.
   */
  private boolean hasUnknownCredential(Scheduler.Needs needs) {
    return suiting(needs).anyMatch(Member::isLive)
        && suiting(needs).noneMatch(worker -> Scheduler.hasCredential(worker, needs));
  }

  private Stream<Member> suiting(Scheduler.Needs needs) {
    return fleet.get().all(Role.WORKER).filter(worker -> Scheduler.suits(worker, needs));
  }

  private Future<Void> askAll(List<Member> workers, CheckWorkspace check) {
    return Future.any(workers.stream().map(worker -> ask(worker, check)).toList()).mapEmpty();
  }

  /** Fails only if the worker refuses the workspace. */
  private Future<Void> ask(Member worker, CheckWorkspace check) {
    Question question = new Question(worker.incarnation(), check);
    return asked
        .computeIfAbsent(question, first -> messenger.ask(first.worker(), check))
        .transform(
            answer -> {
              asked.remove(question);
              return isRefusal(answer.cause())
                  ? Future.failedFuture(answer.cause())
                  : Future.succeededFuture();
            });
  }
}
