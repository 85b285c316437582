package dev.drover.worker;

import dev.drover.model.DroverException;
import dev.drover.model.Durations;
import dev.drover.model.SessionId;
import dev.drover.model.api.RebaseResult;
import dev.drover.model.api.RunningRequest;
import dev.drover.model.event.Event;
import dev.drover.model.event.EventCodec;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.WorkspacePublished;
import dev.drover.model.event.Payload.WorkspaceRebased;
import dev.drover.model.event.Request;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.platform.inbox.WorkerRequest.Reply;
import dev.drover.platform.inbox.WorkerRequest.Watch;
import dev.drover.platform.inbox.WorkerRequest.WorkspaceRequest;
import dev.drover.worker.session.Failures;
import dev.drover.worker.session.SessionLog;
import dev.drover.worker.workspace.RequestJob;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The requests about workspaces that this worker has taken on. It runs each once, reports its
 * progress, and ends it when it is cancelled or out of time. Thread-safe.
 */
final class RunningRequests implements AutoCloseable {
  static final Duration TICK = Duration.ofMillis(500);

  private static final Duration STOP_PATIENCE = Duration.ofSeconds(5);
  private static final int MAX_RUNNING = 256;
  private static final int MAX_PER_SESSION = 32;
  private static final int MAX_REMEMBERED = 128;

  private final String worker;
  private final Function<WorkspaceRequest, RequestJob> jobs;
  private final SessionLog log;
  private final Consumer<Reply> replies;
  private final Duration timeout;
  private final InstantSource clock;

  /** By the id of each request that waits for it. */
  private final Map<String, TrackedRequest> running = new LinkedHashMap<>();

  /** Replies that would be costly or wrong to work out again, in case one is lost. */
  private final Map<String, Reply> answered = new LinkedHashMap<>();

  RunningRequests(
      String worker,
      Function<WorkspaceRequest, RequestJob> jobs,
      SessionLog log,
      Consumer<Reply> replies,
      Duration timeout,
      InstantSource clock) {
    this.worker = worker;
    this.jobs = jobs;
    this.log = log;
    this.replies = replies;
    this.timeout = timeout;
    this.clock = clock;
  }

  /** {@code watch} is absent if a gateway of an earlier release asks. */
  synchronized void accept(String id, WorkspaceRequest question, @Nullable Watch watch) {
    TrackedRequest known = running.get(id);
    Reply earlier = answered.get(id);
    if (known != null) {
      known.askedAt = clock.instant();
    } else if (earlier != null) {
      replies.accept(earlier);
    } else {
      try {
        begin(id, question, watch);
      } catch (RuntimeException refused) {
        replies.accept(Reply.failed(id, Failures.explain(refused)));
      }
    }
  }

  synchronized void cancel(String id) {
    Optional.ofNullable(running.get(id))
        .ifPresent(
            work -> work.end(ErrorCode.REQUEST_CANCELLED.exception("The request was cancelled.")));
  }

  /** Call it every {@link #TICK}. */
  synchronized void tick() {
    Instant now = clock.instant();
    for (Map.Entry<String, TrackedRequest> each : new ArrayList<>(running.entrySet())) {
      each.getValue().review(each.getKey(), now);
    }
  }

  synchronized boolean isIdle() {
    return running.isEmpty();
  }

  boolean isPublishing() {
    return !publishes().isEmpty();
  }

  /**
   * Ends the publishes, and blocks briefly until their callers and logs are told how far they got.
   * A read is left to its caller, who can ask another worker.
   */
  @Override
  public void close() {
    List<TrackedRequest> cut;
    synchronized (this) {
      cut = publishes();
      cut.forEach(
          work ->
              work.end(
                  ErrorCode.INTERRUPTED.exception(
                      "Worker %s was stopped. %s again."
                          .formatted(
                              worker,
                              work.question instanceof WorkerRequest.Publish
                                  ? "Publish"
                                  : "Ask"))));
    }
    CompletableFuture.allOf(
            cut.stream().map(work -> work.finished).toArray(CompletableFuture[]::new))
        .completeOnTimeout(null, STOP_PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
        .join();
  }

  private synchronized List<TrackedRequest> publishes() {
    return running.values().stream().filter(work -> !work.question.isRead()).toList();
  }

  private void begin(String id, WorkspaceRequest question, @Nullable Watch watch) {
    SessionId session = question.site().session();
    List<TrackedRequest> ofSession =
        running.values().stream().filter(work -> work.session.equals(session)).toList();
    if (running.size() >= MAX_RUNNING || ofSession.size() >= MAX_PER_SESSION) {
      throw ErrorCode.OVERLOADED.exception("The worker has too many requests. Try again.");
    }
    Request key = watch == null ? null : watch.key();
    Optional<TrackedRequest> original =
        ofSession.stream().filter(work -> work.hasKey(key)).findFirst();
    TrackedRequest work = original.orElseGet(() -> new TrackedRequest(id, question, watch));
    running.put(id, work);
    if (original.isEmpty()) {
      work.job
          .result()
          .thenApply(work::explainCutPush)
          .thenCompose(work::logged)
          .whenComplete(work::finish);
    }
  }

  private void remember(Reply reply) {
    answered.put(reply.id(), reply);
    if (answered.size() > MAX_REMEMBERED) {
      answered.remove(answered.keySet().iterator().next());
    }
  }

  private final class TrackedRequest {
    private final String id;
    private final WorkspaceRequest question;
    private final SessionId session;
    private final @Nullable Watch watch;
    private final RequestJob job;
    private final Instant startedAt = clock.instant();
    private final CompletableFuture<Boolean> finished = new CompletableFuture<>();
    private Instant askedAt = startedAt;
    private volatile @Nullable DroverException whyEnded;

    TrackedRequest(String id, WorkspaceRequest question, @Nullable Watch watch) {
      this.id = id;
      this.question = question;
      this.session = question.site().session();
      this.watch = watch;
      this.job = jobs.apply(question);
    }

    /** Throws if the key is this one's, but was used to ask for something else. */
    boolean hasKey(@Nullable Request key) {
      Request own = watch == null ? null : watch.key();
      if (key == null || own == null || !own.id().equals(key.id())) {
        return false;
      }
      if (!own.equals(key)) {
        throw ErrorCode.KEY_REUSED.exception(
            "This idempotency key was used for another request. Use a new key.");
      }
      return true;
    }

    void review(String requestId, Instant now) {
      Duration age = Duration.between(startedAt, now);
      if (age.compareTo(timeout) > 0) {
        end(
            ErrorCode.TIMEOUT.exception(
                "The request ran past %s. %s Raise workspaces.timeout."
                    .formatted(Durations.format(timeout), job.doing())));
      } else if (watch != null && question.isRead() && askedAt.plus(Watch.LEASE).isBefore(now)) {
        end(ErrorCode.REQUEST_CANCELLED.exception("The request's gateway fell silent. Try again."));
      }
      if (watch != null && isSlow(now) && running.containsKey(requestId)) {
        replies.accept(
            Reply.progress(
                requestId,
                new RunningRequest(
                    id,
                    session,
                    question.kind(),
                    watch.by(),
                    worker,
                    job.doing(),
                    age.toSeconds())));
      }
    }

    void end(DroverException why) {
      if (whyEnded == null) {
        whyEnded = why;
        job.cancel();
      }
    }

    /** A publish that is ended during its push has made its branch, and so has a result. */
    Object explainCutPush(Object result) {
      DroverException why = whyEnded;
      if (why == null || !(result instanceof WorkspacePublished made) || made.pushError() == null) {
        return result;
      }
      Failure cut = new Failure(why.code(), made.pushError().message() + " " + why.getMessage());
      return new WorkspacePublished(
          made.branch(), made.commit(), false, null, made.replaced(), cut);
    }

    /** The key stays unused after a failed push, so that a repeat pushes again. */
    CompletableFuture<Object> logged(Object result) {
      if (watch == null || !watch.logged()) {
        return CompletableFuture.completedFuture(result);
      }
      if (result instanceof WorkspacePublished made) {
        WorkspacePublished done = made.madeBy(watch.by());
        return append(done, done.pushError() == null ? watch.key() : null).thenApply(seq -> done);
      }
      if (question instanceof WorkerRequest.Rebase asked
          && result instanceof RebaseResult made
          && made.changed()) {
        WorkspaceRebased done =
            new WorkspaceRebased(
                made.onto(), made.base(), made.conflicts(), asked.abort(), made.kept(), watch.by());
        return append(done, watch.key()).thenApply(seq -> made);
      }
      return CompletableFuture.completedFuture(result);
    }

    private CompletableFuture<?> append(Payload data, @Nullable Request key) {
      Event event = Event.of(session, clock.instant(), data).requestedAs(key);
      return log.append(session, EventCodec.encode(event), List.of());
    }

    void finish(Object result, @Nullable Throwable failure) {
      DroverException why = failure == null ? null : explain(failure);
      synchronized (RunningRequests.this) {
        for (String each : List.copyOf(running.keySet())) {
          if (running.remove(each, this)) {
            Reply reply = why == null ? Reply.of(each, result) : Reply.failed(each, why);
            if (watch != null && (!question.isRead() || isSlow(clock.instant()))) {
              remember(reply);
            }
            replies.accept(reply);
          }
        }
      }
      finished.complete(true);
    }

    private DroverException explain(Throwable failure) {
      DroverException cause = Failures.explain(failure);
      DroverException why = whyEnded;
      return why != null && ErrorCode.INTERRUPTED.matches(cause) ? why : cause;
    }

    private boolean isSlow(Instant now) {
      return !now.isBefore(startedAt.plus(TICK));
    }
  }
}
