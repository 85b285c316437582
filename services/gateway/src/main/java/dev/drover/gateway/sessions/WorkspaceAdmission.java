package dev.drover.gateway.sessions;

import dev.drover.gateway.control.Scheduler;
import dev.drover.gateway.control.WorkerMessenger;
import dev.drover.model.Incarnation;
import dev.drover.model.event.Settings;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.internal.GitUrls;
import dev.drover.platform.inbox.WorkerRequest.CheckWorkspace;
import dev.drover.platform.members.Fleet;
import dev.drover.platform.members.Format;
import dev.drover.platform.members.Member;
import dev.drover.platform.members.Role;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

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
  private final WorkerMessenger messenger;
  private final Duration patience;

  /** A batch of like sessions shares each answer that is on its way. */
  private final Map<Question, Future<?>> asked = new HashMap<>();

  public WorkspaceAdmission(
      Vertx vertx, Supplier<Fleet> fleet, WorkerMessenger messenger, Duration patience) {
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
    Scheduler.Needs needs = Scheduler.Needs.of(settings);
    List<Member> suitable =
        fleet.get().all(Role.WORKER).filter(worker -> Scheduler.suits(worker, needs)).toList();
    List<Member> able =
        suitable.stream().filter(worker -> Scheduler.hasCredential(worker, needs)).toList();
    if (able.isEmpty() && suitable.stream().anyMatch(Member::isLive)) {
      return Future.failedFuture(
          ErrorCode.UNKNOWN_CREDENTIAL.exception(
              "No worker that could run the session has the git credential '%s'. Correct the name, or add it to workspaces.credentials."
                  .formatted(workspace.credential())));
    }
    // Only a worker's own disk can have what the others lack. A remote is the same for all.
    boolean isRemote = workspace.url() != null && !GitUrls.isLocal(workspace.url());
    List<Member> judges = able.stream().filter(worker -> worker.isLive() || !isRemote).toList();
    if (judges.isEmpty()
        || !judges.stream().allMatch(one -> one.isLive() && one.knows(Format.REQUESTS_2))) {
      return Future.succeededFuture();
    }
    CheckWorkspace check = new CheckWorkspace(settings.agent(), workspace);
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
