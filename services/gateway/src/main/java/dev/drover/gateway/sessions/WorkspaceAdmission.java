package dev.drover.gateway.sessions;

import static java.util.Objects.requireNonNull;

import dev.drover.gateway.control.Scheduler;
import dev.drover.gateway.control.WorkerMessenger;
import dev.drover.model.DroverException;
import dev.drover.model.Incarnation;
import dev.drover.model.event.Settings;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.internal.GitUrls;
import dev.drover.model.internal.Records;
import dev.drover.platform.inbox.WorkerRequest.CheckWorkspace;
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
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Refuses a new session whose workspace none of the workers that could run it can make. When in
 * doubt it accepts: a worker may be away, slow, or of an earlier release.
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
    SessionOwner whose = new SessionOwner(owner, settings.team());
    GitCredentials credentials = GitCredentials.of(stored.get(), whose, settings.project());
    try {
      credentials.checkAllowed(workspace.credential());
    } catch (DroverException forbidden) {
      return Future.failedFuture(forbidden);
    }
    Scheduler.Needs needs = Scheduler.Needs.of(settings, owner, stored.get());
    if (hasUnknownCredential(needs)) {
      String name = requireNonNull(workspace.credential());
      return Future.failedFuture(
          ErrorCode.UNKNOWN_CREDENTIAL.exception(
              "No git credential '%s' is stored for you, the project or the cluster, and no worker that could run the session has it in workspaces.credentials. Check the name. %s"
                  .formatted(name, GitCredentials.howToStore(name, "URL"))));
    }
    List<Member> able =
        suiting(needs).filter(worker -> Scheduler.hasCredential(worker, needs)).toList();
    // Only a worker's own disk can have what the others lack. A remote is the same for all.
    boolean isRemote = workspace.url() != null && !GitUrls.isLocal(workspace.url());
    List<Member> judges = able.stream().filter(worker -> worker.isLive() || !isRemote).toList();
    if (judges.isEmpty()
        || !judges.stream().allMatch(one -> one.isLive() && one.knows(Format.REQUESTS_2))) {
      return Future.succeededFuture();
    }
    CheckWorkspace check =
        new CheckWorkspace(settings.agent(), workspace, whose, settings.project());
    // One worker's yes spares the remote a connection from each of the others.
    Future<?> verdict =
        isRemote && judges.size() > 1
            ? ask(judges.get(0), check)
                .recover(refusal -> askAll(judges.subList(1, judges.size()), check))
            : askAll(judges, check);
    Promise<Void> inTime = Promise.promise();
    long timer = vertx.setTimer(patience.toMillis(), id -> inTime.tryComplete());
    verdict.onComplete(passed -> inTime.tryComplete(), inTime::tryFail);
    return inTime.future().andThen(done -> vertx.cancelTimer(timer));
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
              return REFUSALS.stream().anyMatch(code -> code.matches(answer.cause()))
                  ? Future.failedFuture(answer.cause())
                  : Future.succeededFuture();
            });
  }
}
