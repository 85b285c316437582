package dev.drover.gateway.control;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.DroverException;
import dev.drover.model.Incarnation;
import dev.drover.model.SessionId;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.platform.inbox.InboxMessage;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.platform.kafka.Cluster;
import dev.drover.platform.kafka.TopicReader;
import dev.drover.platform.members.Fleet;
import dev.drover.platform.members.Role;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** Carries messages to workers' inboxes, and the replies to requests back. */
public final class WorkerMessenger {
  /** For a quick question. It is less than a client waits for a reply. */
  public static final Duration PATIENCE = Duration.ofSeconds(25);

  private static final long MAX_UNSENT_BYTES = 32 << 20;
  private static final int MAX_PENDING = 1000;

  /** Writes a record to a worker's inbox. Completes, on any thread, once it is stored or lost. */
  public interface Inboxes {
    CompletionStage<?> send(String worker, String key, byte[] value);
  }

  private record Pending(Incarnation worker, Promise<JsonNode> answer) {}

  private final Context context;
  private final Inboxes inboxes;
  private final Duration patience;
  private final AtomicLong unsentBytes = new AtomicLong();
  private final Map<String, Pending> open = new HashMap<>();

  private Consumer<WorkerRequest.Reply> observer = reply -> {};

  public WorkerMessenger(Context context, Inboxes inboxes, Duration patience) {
    this.context = context;
    this.inboxes = inboxes;
    this.patience = patience;
  }

  /** The observer hears every record of the replies topic, also those for other gateways. */
  public void observe(Consumer<WorkerRequest.Reply> replies) {
    observer = replies;
  }

  /** Blocks. Answers arrive for as long as the reader is open. */
  public TopicReader listen(Cluster cluster, Consumer<Throwable> onFatal) {
    return TopicReader.follow(
        cluster,
        cluster.topics().replies(),
        false,
        records ->
            records.forEach(
                record ->
                    TopicReader.parse(record, WorkerRequest.Reply.class)
                        .ifPresent(reply -> context.runOnContext(ignored -> onReply(reply)))),
        onFatal);
  }

  /** The request may be lost. */
  public void tell(Incarnation worker, WorkerRequest.Task task) {
    send(worker, WorkerRequest.of(worker, task));
  }

  /**
   * For a quick question. Fails with {@code worker_unreachable} if no answer comes in time, in
   * which case the work may yet be done.
   */
  public Future<JsonNode> ask(Incarnation worker, WorkerRequest.Request query) {
    Promise<JsonNode> answer = open(worker, WorkerRequest.of(worker, query));
    long timer =
        context
            .owner()
            .setTimer(
                patience.toMillis(),
                id ->
                    answer.tryFail(
                        ErrorCode.WORKER_UNREACHABLE.exception(
                            "Worker "
                                + worker.id()
                                + " has not answered. It may be busy. Try again.")));
    return answer.future().andThen(done -> context.owner().cancelTimer(timer));
  }

  /**
   * Sends the request, and waits until it is answered, the worker is lost, or the caller fails it.
   */
  Promise<JsonNode> open(Incarnation worker, WorkerRequest request) {
    Promise<JsonNode> answer = Promise.promise();
    if (open.size() >= MAX_PENDING) {
      answer.fail(ErrorCode.OVERLOADED.exception("Too many requests wait for workers. Try again."));
      return answer;
    }
    open.put(request.id(), new Pending(worker, answer));
    answer.future().onComplete(done -> open.remove(request.id()));
    send(worker, request);
    return answer;
  }

  void send(Incarnation worker, SessionId session, int epoch, InboxMessage.Body body) {
    send(
        worker,
        session.value(),
        new InboxMessage(InboxMessage.FORMAT, worker.rank(), session, epoch, body));
  }

  public void onFleetChange(Fleet fleet) {
    List.copyOf(open.values()).stream()
        .filter(pending -> fleet.hasLost(Role.WORKER, pending.worker()))
        .forEach(pending -> pending.answer().tryFail(lost(pending.worker())));
  }

  void send(Incarnation worker, WorkerRequest request) {
    send(worker, request.id(), request);
  }

  /** Drops the message if too much is unsent: it will be sent again if it still matters. */
  private void send(Incarnation worker, String key, Object message) {
    if (unsentBytes.get() < MAX_UNSENT_BYTES) {
      byte[] value = Json.bytes(message);
      unsentBytes.addAndGet(value.length);
      inboxes
          .send(worker.id(), key, value)
          .whenComplete((offset, failure) -> unsentBytes.addAndGet(-value.length));
    }
  }

  /** Call it on the event loop. */
  public void onReply(WorkerRequest.Reply reply) {
    observer.accept(reply);
    Pending pending = reply.progress() == null ? open.get(reply.id()) : null;
    if (pending != null && reply.error() != null) {
      pending.answer().tryFail(new DroverException(reply.error().code(), reply.error().message()));
    } else if (pending != null) {
      pending.answer().tryComplete(reply.result());
    }
  }

  private static DroverException lost(Incarnation worker) {
    return ErrorCode.WORKER_UNREACHABLE.exception(
        "Worker " + worker.id() + " was lost before it answered. Try again.");
  }
}
