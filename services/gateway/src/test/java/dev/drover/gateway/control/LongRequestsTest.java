package dev.drover.gateway.control;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.gateway.log.TestClock;
import dev.drover.gateway.log.TestLoop;
import dev.drover.gateway.loop.Requester;
import dev.drover.model.DroverException;
import dev.drover.model.Incarnation;
import dev.drover.model.SessionId;
import dev.drover.model.api.Publication;
import dev.drover.model.api.RunningRequest;
import dev.drover.model.event.Settings;
import dev.drover.model.json.Json;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.platform.inbox.WorkerRequest.Reply;
import dev.drover.platform.members.Fleet;
import dev.drover.platform.members.Format;
import dev.drover.platform.members.Member;
import dev.drover.platform.members.Role;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LongRequestsTest {
  private static final SessionId SESSION = new SessionId("s_1");
  private static final WorkerRequest.WorkspaceSource SITE =
      new WorkerRequest.WorkspaceSource(SESSION, Settings.of("bot", true), null);
  private static final WorkerRequest.Diff DIFF = new WorkerRequest.Diff(SITE);
  private static final WorkerRequest.Publish PUBLISH =
      new WorkerRequest.Publish(SITE, new Publication("work", null, true), true, null);
  private static final Member WORKER = worker(Format.REQUESTS_2);
  private static final Member EARLIER_WORKER = worker();

  @AutoClose private final TestLoop loop = new TestLoop();
  private final TestClock clock = new TestClock();
  private final List<WorkerRequest> inbox = new CopyOnWriteArrayList<>();
  private final List<RunningRequest> shown = new CopyOnWriteArrayList<>();
  private final List<JsonNode> unclaimed = new CopyOnWriteArrayList<>();
  private final Promise<Void> hangUp = Promise.promise();

  /** Its 25 s are 10 ms. */
  private final WorkerMessenger messenger =
      new WorkerMessenger(
          loop.context(),
          (worker, key, value) ->
              CompletableFuture.completedFuture(inbox.add(Json.read(value, WorkerRequest.class))),
          Duration.ofMillis(10));

  private final LongRequests requests =
      new LongRequests(
          loop.context().owner(), messenger, clock, Duration.ofMillis(5), unclaimed::add);

  @BeforeEach
  void start() {
    messenger.observe(requests::onReply);
  }

  @Test
  void aPublishOutlastsThePatienceOfAQuickQuestionAndShowsItsProgress() {
    Future<JsonNode> publish = ask(WORKER, PUBLISH);
    String id = inbox.get(0).id();
    assertThat(codeOf(loop.get(() -> messenger.ask(WORKER.incarnation(), PUBLISH))))
        .isEqualTo("worker_unreachable");
    for (int i = 0; i < 3; i++) {
      loop.run(() -> clock.advance(Duration.ofMinutes(10)));
      hear(Reply.progress(id, progressOf(id)));
      inbox.clear();
      loop.until(() -> !inbox.isEmpty());
    }
    assertThat(inbox.get(0).id()).isEqualTo(id);
    assertThat(shown).hasSize(3).containsOnly(progressOf(id));

    hear(Reply.of(id, "pushed"));

    assertThat(loop.await(() -> publish).asText()).isEqualTo("pushed");
  }

  @Test
  void aRequestFailsAsSoonAsItsWorkerIsLost() {
    Future<JsonNode> diff = ask(WORKER, DIFF);
    loop.run(() -> messenger.onFleetChange(new Fleet(List.of(WORKER), 9)));
    assertThat(diff.isComplete()).isFalse();
    loop.run(() -> messenger.onFleetChange(new Fleet(List.of(), 9)));
    assertThat(codeOf(diff)).isEqualTo("worker_unreachable");
  }

  @Test
  void aHangUpCancelsAReadAndNotAPublish() {
    Future<JsonNode> diff = ask(WORKER, DIFF);
    String id = inbox.get(0).id();
    Future<JsonNode> publish = ask(WORKER, PUBLISH);

    loop.run(hangUp::complete);

    assertThat(codeOf(diff)).isEqualTo("request_cancelled");
    assertThat(publish.isComplete()).isFalse();
    assertThat(inbox.stream().map(WorkerRequest::task))
        .filteredOn(WorkerRequest.Cancel.class::isInstance)
        .containsExactly(new WorkerRequest.Cancel(id));
  }

  @Test
  void theResultOfAReadThatOvertookItsCancelIsCleanedUpOnce() {
    ask(WORKER, DIFF);
    loop.run(hangUp::complete);

    hear(Reply.of("q_of_another_gateway", "theirs"));
    hear(Reply.of(inbox.get(0).id(), "late"));
    hear(Reply.of(inbox.get(0).id(), "late"));

    assertThat(unclaimed).extracting(JsonNode::asText).containsExactly("late");
  }

  @Test
  void aWorkerOfAnEarlierReleaseIsAskedOnceAndWaitedForButNotForEver() {
    Future<JsonNode> publish = ask(EARLIER_WORKER, PUBLISH);
    loop.until(() -> shown.size() > 5);
    assertThat(inbox).hasSize(1);
    assertThat(listed(SESSION)).containsExactly(inbox.get(0).id());
    assertThat(publish.isComplete()).isFalse();
    clock.advance(Duration.ofMinutes(16));
    assertThat(codeOf(publish)).isEqualTo("timeout");
  }

  @Test
  void anotherGatewaysRequestIsListedUntilItEndsOrItsWorkerFallsSilent() {
    hear(Reply.progress("q_1", progressOf("q_1")));
    hear(Reply.progress("q_joined", progressOf("q_1")));
    hear(Reply.progress("q_2", progressOf("q_2")));
    assertThat(listed(SESSION)).containsExactly("q_1", "q_2");
    assertThat(listed(new SessionId("s_2"))).isEmpty();
    hear(Reply.of("q_1", true));
    assertThat(listed(SESSION)).containsExactly("q_2");
    clock.advance(Duration.ofMinutes(1));
    assertThat(listed(SESSION)).isEmpty();
  }

  private Future<JsonNode> ask(Member worker, WorkerRequest.WorkspaceRequest question) {
    Requester ann = new Requester("ann", hangUp.future(), shown::add);
    return loop.get(() -> requests.ask(worker, question, WorkerRequest.Watch.ofRead("ann"), ann));
  }

  private void hear(Reply reply) {
    loop.run(() -> messenger.onReply(Json.read(Json.bytes(reply), Reply.class)));
  }

  private List<String> listed(SessionId session) {
    return loop.get(() -> requests.runningIn(session)).stream().map(RunningRequest::id).toList();
  }

  private String codeOf(Future<?> answer) {
    loop.until(answer::isComplete);
    return ((DroverException) answer.cause()).code();
  }

  private static RunningRequest progressOf(String id) {
    return new RunningRequest(id, SESSION, "publish", "ann", "w", "Pushing.", 75);
  }

  private static Member worker(Format... formats) {
    return new Member(
        Role.WORKER, new Incarnation("w", 1), Member.Presence.LIVE, null, null, Set.of(formats));
  }
}
