package dev.drover.gateway.control;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.gateway.loop.Requester;
import dev.drover.model.Durations;
import dev.drover.model.SessionId;
import dev.drover.model.api.RunningRequest;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.config.WorkspaceSettings;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.platform.members.Format;
import dev.drover.platform.members.Member;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Waits for requests about workspaces for as long as their workers live and work on them. Every
 * gateway reads every worker's reports, so any of them can list a session's requests.
 */
public final class LongRequests {
  /** A worker reports twice a second, so a request with an older report is over. */
  private static final Duration REPORT_LIFE = Duration.ofSeconds(10);

  /** For a worker that reports nothing, as one of an earlier release does. */
  private static final Duration LONGEST_SILENCE = WorkspaceSettings.DEFAULT.timeout();

  private static final int MAX_ABANDONED = 1000;

  private record Report(RunningRequest progress, Instant heardAt) {}

  private final Vertx vertx;
  private final WorkerMessenger messenger;
  private final InstantSource clock;
  private final Duration repeatEvery;
  private final Consumer<JsonNode> unclaimed;

  /** This gateway's own requests, by id. */
  private final Map<String, Wait> waits = new HashMap<>();

  /** The latest report on each request of any gateway, oldest request first. */
  private final Map<String, Report> reports = new LinkedHashMap<>();

  /** The ids of the latest reads whose callers hung up, and that no worker has answered yet. */
  private final Set<String> abandoned = new LinkedHashSet<>();

  /**
   * @param repeatEvery is well within {@link WorkerRequest.Watch#LEASE}
   * @param unclaimed gets the result of a read that was over before its worker could cancel it
   */
  public LongRequests(
      Vertx vertx,
      WorkerMessenger messenger,
      InstantSource clock,
      Duration repeatEvery,
      Consumer<JsonNode> unclaimed) {
    this.unclaimed = unclaimed;
    this.vertx = vertx;
    this.messenger = messenger;
    this.clock = clock;
    this.repeatEvery = repeatEvery;
  }

  /**
   * Fails with {@code worker_unreachable} only if the worker is lost. A read ends when its
   * requester leaves, and a publish goes on.
   */
  public Future<JsonNode> ask(
      Member worker,
      WorkerRequest.WorkspaceRequest question,
      WorkerRequest.Watch watch,
      Requester requester) {
    WorkerRequest request = WorkerRequest.of(worker.incarnation(), question).watched(watch);
    Wait wait = new Wait(worker, request, requester);
    waits.put(request.id(), wait);
    long timer = vertx.setPeriodic(repeatEvery.toMillis(), id -> wait.repeat(question));
    if (question.isRead()) {
      requester.abandoned().onComplete(gone -> wait.abandon());
    }
    return wait.answer
        .future()
        .andThen(
            done -> {
              waits.remove(request.id());
              vertx.cancelTimer(timer);
            });
  }

  /** Those that have run long enough to be reported. */
  public List<RunningRequest> runningIn(SessionId session) {
    forgetOldReports();
    return reports.values().stream()
        .map(Report::progress)
        .filter(progress -> progress.session().equals(session))
        .toList();
  }

  /** Hears every record of the replies topic. */
  public void onReply(WorkerRequest.Reply reply) {
    RunningRequest progress = reply.progress();
    if (progress == null) {
      if (abandoned.remove(reply.id()) && reply.result() != null) {
        unclaimed.accept(reply.result());
      }
      reports.remove(reply.id());
      forgetOldReports();
      return;
    }
    reports.put(progress.id(), new Report(progress, clock.instant()));
    Wait wait = waits.get(reply.id());
    if (wait != null) {
      wait.heardAt = clock.instant();
      wait.requester.progress().accept(progress);
    }
  }

  private void forgetOldReports() {
    Instant oldest = clock.instant().minus(REPORT_LIFE);
    reports.values().removeIf(report -> report.heardAt().isBefore(oldest));
  }

  private final class Wait {
    private final Member worker;
    private final WorkerRequest request;
    private final Requester requester;
    private final Promise<JsonNode> answer;
    private final Instant askedAt = clock.instant();
    private Instant heardAt = askedAt;

    Wait(Member worker, WorkerRequest request, Requester requester) {
      this.worker = worker;
      this.request = request;
      this.requester = requester;
      this.answer = messenger.open(worker.incarnation(), request);
    }

    /** The request or its reply may have been lost. A repeat also shows that it is still wanted. */
    void repeat(WorkerRequest.WorkspaceRequest question) {
      Instant now = clock.instant();
      if (heardAt.plus(LONGEST_SILENCE).isBefore(now)) {
        answer.tryFail(
            ErrorCode.TIMEOUT.exception(
                "Worker %s has said nothing of this request for %s. See its log, and try again."
                    .formatted(worker.id(), Durations.format(LONGEST_SILENCE))));
      } else if (worker.knows(Format.REQUESTS_2)) {
        messenger.send(worker.incarnation(), request);
      } else {
        RunningRequest progress =
            new RunningRequest(
                request.id(),
                question.site().session(),
                question.kind(),
                requester.user(),
                worker.id(),
                "Waiting for worker "
                    + worker.id()
                    + ", whose release cannot report progress or cancel.",
                Duration.between(askedAt, now).toSeconds());
        reports.put(request.id(), new Report(progress, now));
        requester.progress().accept(progress);
      }
    }

    void abandon() {
      if (answer.tryFail(ErrorCode.REQUEST_CANCELLED.exception("The caller has hung up."))
          && worker.knows(Format.REQUESTS_2)) {
        messenger.tell(worker.incarnation(), new WorkerRequest.Cancel(request.id()));
        abandoned.add(request.id());
        if (abandoned.size() > MAX_ABANDONED) {
          abandoned.remove(abandoned.iterator().next());
        }
      }
    }
  }
}
