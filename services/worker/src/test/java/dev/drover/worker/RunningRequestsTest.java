package dev.drover.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.SessionId;
import dev.drover.model.api.Publication;
import dev.drover.model.event.Event;
import dev.drover.model.event.EventCodec;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload.WorkspacePublished;
import dev.drover.model.event.Request;
import dev.drover.model.event.Settings;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.platform.inbox.WorkerRequest.Reply;
import dev.drover.platform.inbox.WorkerRequest.Watch;
import dev.drover.platform.log.TurnSummary;
import dev.drover.worker.session.SessionLog;
import dev.drover.worker.workspace.RequestJob;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.header.Header;
import org.junit.jupiter.api.Test;

class RunningRequestsTest implements SessionLog {
  private static final Duration TIMEOUT = Duration.ofMinutes(15);
  private static final Watch READ = Watch.ofRead("ann");
  private static final Request KEY = new Request("key", "asked");
  private static final WorkerRequest.Publish PUBLISH =
      new WorkerRequest.Publish(site("s_1"), new Publication("work", null, true), true, null);
  private static final WorkspacePublished PUSHED =
      new WorkspacePublished("work", "c0ffee", true, null, null, null);

  private final List<Job> jobs = new ArrayList<>();
  private final List<Reply> replies = new ArrayList<>();
  private final List<Event> log = new ArrayList<>();
  private Instant now = Instant.EPOCH;
  private final RunningRequests requests =
      new RunningRequests("w", question -> new Job(), this, replies::add, TIMEOUT, () -> now);

  @Test
  void aRepeatedRequestRunsOnceAndALostReplyIsSentAgain() {
    requests.accept("q_1", diff("s_1"), READ);
    for (int i = 0; i < 15; i++) {
      pass(Duration.ofSeconds(5));
      requests.accept("q_1", diff("s_1"), READ);
    }
    assertThat(last().progress().doing()).isEqualTo("Working.");
    assertThat(last().progress().seconds()).isEqualTo(75);
    jobs.get(0).result.complete("patch");
    replies.clear();

    requests.accept("q_1", diff("s_1"), READ);

    assertThat(last().result().asText()).isEqualTo("patch");
    assertThat(jobs).hasSize(1);
  }

  @Test
  void aGatewayOfAnEarlierReleaseHearsOnlyTheResultAndWritesTheLogItself() {
    requests.accept("q_1", PUBLISH, null);
    requests.accept("q_2", diff("s_1"), null);
    pass(Duration.ofMinutes(1));
    assertThat(replies).isEmpty();
    jobs.get(0).result.complete(PUSHED);
    assertThat(last().result().has("by")).isFalse();
    assertThat(log).isEmpty();
  }

  @Test
  void whenTheirGatewayDiesAReadEndsAndAPublishIsStillLogged() {
    requests.accept("q_1", diff("s_1"), READ);
    requests.accept("q_2", PUBLISH, new Watch("ann", KEY, true));
    pass(Watch.LEASE.plusSeconds(1));
    assertThat(jobs).extracting(job -> job.result.isDone()).containsExactly(true, false);

    jobs.get(1).result.complete(PUSHED);

    assertThat(log).extracting(Event::data).containsExactly(PUSHED.madeBy("ann"));
    assertThat(log.get(0).request()).isEqualTo(KEY);
  }

  @Test
  void aKeyedRepeatJoinsThePublishAndAReusedKeyIsRefused() {
    requests.accept("q_1", PUBLISH, new Watch("ann", KEY, true));
    requests.accept("q_2", PUBLISH, new Watch("ann", KEY, true));
    requests.accept("q_3", PUBLISH, new Watch("ann", new Request("key", "other"), true));
    assertThat(last().error().code()).isEqualTo("key_reused");
    replies.clear();

    jobs.get(0).result.complete(PUSHED);

    assertThat(replies).extracting(Reply::id).containsExactly("q_1", "q_2");
    assertThat(jobs).hasSize(1);
    assertThat(log).hasSize(1);
  }

  @Test
  void aPublishThatIsCancelledDuringItsPushIsLoggedAsNotPushedAndLeavesItsKeyUnused() {
    requests.accept("q_1", PUBLISH, new Watch("ann", KEY, true));
    Failure cut = new Failure("interrupted", "Committed.");
    jobs.get(0).ifCancelled = new WorkspacePublished("work", "c0ffee", false, null, null, cut);

    requests.cancel("q_1");

    assertThat(((WorkspacePublished) log.get(0).data()).pushError())
        .isEqualTo(new Failure("request_cancelled", "Committed. The request was cancelled."));
    assertThat(log.get(0).request()).isNull();
  }

  @Test
  void aWorkerThatStopsSaysHowFarEachPublishGot() {
    requests.accept("q_1", diff("s_1"), READ);
    assertThat(requests.isPublishing()).isFalse();
    requests.accept("q_2", PUBLISH, new Watch("ann", KEY, true));
    assertThat(requests.isPublishing()).isTrue();
    Failure cut = new Failure("interrupted", "Committed.");
    jobs.get(1).ifCancelled = new WorkspacePublished("work", "c0ffee", false, null, null, cut);

    requests.close();

    assertThat(((WorkspacePublished) log.get(0).data()).pushError().message())
        .isEqualTo("Committed. Worker w was stopped. Publish again.");
    assertThat(replies).extracting(Reply::id).containsExactly("q_2");
  }

  @Test
  void aRequestEndsAtTheTimeOutAndSaysWhatItWasDoing() {
    requests.accept("q_1", PUBLISH, new Watch("ann", null, true));
    pass(TIMEOUT);
    assertThat(last().error()).isNull();
    pass(Duration.ofSeconds(1));
    assertThat(last().error().code()).isEqualTo("timeout");
    assertThat(last().error().message()).contains("15m", "Working.", "workspaces.timeout");
  }

  @Test
  void oneSessionsRequestsLeaveRoomForAnothers() {
    for (int i = 0; i < 1000; i++) {
      requests.accept("q_" + i, diff("s_1"), READ);
    }
    assertThat(last().error().code()).isEqualTo("overloaded");
    replies.clear();
    requests.accept("q_other", diff("s_2"), READ);
    assertThat(replies).isEmpty();
  }

  @Override
  public CompletableFuture<Long> append(SessionId session, byte[] event, List<Header> headers) {
    log.add(EventCodec.decode(event));
    return CompletableFuture.completedFuture(1L);
  }

  @Override
  public CompletableFuture<List<TurnSummary>> turns(SessionId session, long firstSeq) {
    throw new UnsupportedOperationException();
  }

  private void pass(Duration time) {
    now = now.plus(time);
    requests.tick();
  }

  private Reply last() {
    return replies.get(replies.size() - 1);
  }

  private static WorkerRequest.Diff diff(String session) {
    return new WorkerRequest.Diff(site(session));
  }

  private static WorkerRequest.WorkspaceSource site(String session) {
    return new WorkerRequest.WorkspaceSource(
        new SessionId(session), Settings.of("bot", true), null);
  }

  private final class Job implements RequestJob {
    final CompletableFuture<Object> result = new CompletableFuture<>();
    Object ifCancelled;

    Job() {
      jobs.add(this);
    }

    @Override
    public CompletableFuture<Object> result() {
      return result;
    }

    @Override
    public String doing() {
      return "Working.";
    }

    @Override
    public void cancel() {
      if (ifCancelled == null) {
        result.completeExceptionally(ErrorCode.INTERRUPTED.exception("Interrupted."));
      } else {
        result.complete(ifCancelled);
      }
    }
  }
}
