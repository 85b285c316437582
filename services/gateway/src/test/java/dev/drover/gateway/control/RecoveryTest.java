package dev.drover.gateway.control;

import static dev.drover.model.event.Failure.Kind.OVERLOADED;
import static dev.drover.model.event.Failure.Kind.QUOTA;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.gateway.log.GatewayRig;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.api.SessionState;
import dev.drover.model.api.SessionView;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload.ControlRequested;
import dev.drover.model.event.Payload.ControlRequested.Action;
import dev.drover.model.event.Payload.ConversationUpdated;
import dev.drover.model.event.Payload.SessionParked;
import dev.drover.model.event.Payload.SessionResumed;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.UsageUpdated;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.event.Usage;
import dev.drover.model.session.Order;
import dev.drover.platform.settings.StoredClaim;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.NullSource;

/** What follows a turn that a provider has ended. */
class RecoveryTest {
  private static final String WAITS = "'recovery':{'wait':'6h'}";
  private static final PromptId FIRST = new PromptId("p1");
  private static final PromptId NEXT = new PromptId("p2");

  @AutoClose private ControlRig rig;

  @BeforeEach
  void start(@TempDir Path directory) {
    rig = new ControlRig(directory);
  }

  @Test
  void aSessionWaitsForTheResetWithNoSlotAndItsQueueWaitsBehindTheFollowUp() {
    SessionId id = rig.start("s_1", WAITS);
    rig.send(id, GatewayRig.prompt("p2"));
    Instant reset = rig.now().plus(ofHours(2));
    rig.fail(id, QUOTA, ofHours(2));

    SessionView waiting = rig.view(id);
    assertThat(waiting.state()).isEqualTo(SessionState.PENDING);
    assertThat(waiting.reason()).startsWith("Agent 'mock' has used up its plan.");
    assertThat(waiting.activity().resumeAt()).isEqualTo(reset);
    assertThat(waiting.worker()).isNull();
    assertThat(rig.hasWorkWithin(ofHours(1))).as("The process may rest").isFalse();
    assertThat(rig.hasWorkWithin(ofHours(3))).isTrue();
    rig.after(ofHours(2).minusSeconds(1));
    assertThat(rig.view(id).worker()).isNull();

    rig.after(ofSeconds(1));
    Order.Run followUp = rig.last(id, Order.Run.class);
    assertThat(followUp.prompt().id()).isEqualTo(FIRST.followUp());
    assertThat(followUp.finishes()).isEqualTo(FIRST);
    assertThat(followUp.recovery().maxWait()).isEqualTo(ofHours(4));

    rig.fromAgent(id, TurnCompleted.succeeded(""));
    assertThat(rig.view(id).turn()).isEqualTo(NEXT);
    assertThat(rig.last(id, Order.Run.class).recovery().maxWait())
        .as("A person's prompt starts afresh")
        .isEqualTo(ofHours(6));
  }

  @Test
  void anOutageBacksOffUntilTheWaitIsUsedUp() {
    SessionId id = rig.start("s_1", "'recovery':{'wait':'1m'}");
    List<Long> waited = new ArrayList<>();
    for (rig.fail(id, OVERLOADED, null);
        rig.session(id).hasWork();
        rig.fail(id, OVERLOADED, null)) {
      Duration wait = Duration.between(rig.now(), rig.view(id).activity().resumeAt());
      waited.add(wait.toSeconds());
      rig.after(wait);
    }
    assertThat(waited).containsExactly(5L, 10L, 20L, 25L);
    assertThat(rig.all(id, TurnCompleted.class))
        .map(TurnCompleted::continues)
        .containsExactly(true, true, true, true, false);
  }

  @Test
  void aResetThatHasPassedDoesNotSpin() {
    SessionId id = rig.start("s_1", WAITS);
    for (long seconds : List.of(1L, 2L, 4L)) {
      rig.fail(id, QUOTA, ofMinutes(-1));
      assertThat(rig.view(id).activity().resumeAt()).isEqualTo(rig.now().plusSeconds(seconds));
      rig.after(ofSeconds(seconds));
    }
  }

  @ParameterizedTest
  @NullSource
  @EnumSource(names = {"AUTH", "BILLING", "CONTEXT_FULL", "BAD_REQUEST"})
  void nothingButALimitOrAnOutageIsTriedAgain(Failure.Kind kind) {
    SessionId id = rig.start("s_1", "'recovery':{'wait':'6h','fallback':[{'agent':'second'}]}");
    rig.fail(id, kind, ofMinutes(1));
    assertThat(rig.view(id).state()).isEqualTo(SessionState.IDLE);
  }

  @Test
  void eachFallbackTakesOverWhenTheLimitWouldOutlastTheWaitAndTheNextPromptComesBack() {
    SessionId id =
        rig.start(
            "s_1",
            "'model':'own','recovery':{'wait':'1h','fallback':[{'agent':'mock','model':'small'},{'agent':'second'}]}");
    rig.fromAgent(id, new ConversationUpdated("mine"));
    rig.fail(id, QUOTA, ofHours(2));
    assertThat(rig.last(id, Order.Open.class))
        .extracting(open -> open.settings().model(), Order.Open::conversation)
        .containsExactly("small", "mine");

    rig.fail(id, QUOTA, ofHours(2));
    assertThat(rig.view(id).activity().activeAgent()).isEqualTo("second");
    assertThat(rig.last(id, Order.Open.class).settings().model()).isNull();
    assertThat(rig.last(id, Order.Run.class))
        .extracting(Order.Run::briefing, Order.Run::finishes)
        .containsExactly(true, FIRST);

    rig.fail(id, QUOTA, ofMinutes(5));
    assertThat(rig.view(id).reason()).startsWith("Agent 'second'");
    rig.after(ofMinutes(5));
    assertThat(rig.session(id).workingAgent()).isEqualTo("second");
    rig.fail(id, QUOTA, ofHours(2));
    assertThat(rig.view(id).state()).isEqualTo(SessionState.IDLE);

    rig.send(id, GatewayRig.prompt("p2"));
    assertThat(rig.last(id, Order.Open.class))
        .extracting(open -> open.settings().model(), Order.Open::conversation)
        .containsExactly("own", "mine");
  }

  @ParameterizedTest
  @CsvSource({"INTERRUPT, false", "INTERRUPT, true", "CANCEL, true"})
  void aWaitIsCalledOffByTheFirstPromptsIdOrItsOwn(Action action, boolean ownId) {
    SessionId id = rig.start("s_1", WAITS);
    rig.send(id, GatewayRig.prompt("p2"));
    rig.fail(id, QUOTA, ofHours(2));
    rig.send(id, new ControlRequested(action, "ann", null), ownId ? FIRST.followUp() : FIRST);

    assertThat(rig.all(id, TurnCompleted.class))
        .map(TurnCompleted::status)
        .containsExactly(TurnStatus.FAILED, TurnStatus.INTERRUPTED);
    assertThat(rig.view(id).turn()).isEqualTo(NEXT);
  }

  @Test
  void anInterruptThatMeetsTheFailureWins() {
    SessionId id = rig.start("s_1", WAITS);
    rig.send(id, new ControlRequested(Action.INTERRUPT, "ann", null), FIRST);
    rig.fail(id, QUOTA, ofHours(2));
    assertThat(rig.all(id, TurnCompleted.class))
        .map(TurnCompleted::status)
        .containsExactly(TurnStatus.FAILED, TurnStatus.INTERRUPTED);
    assertThat(rig.view(id).state()).isEqualTo(SessionState.IDLE);
  }

  @Test
  void aNoteRunsInPlaceOfTheFollowUp() {
    SessionId id = rig.start("s_1", WAITS + ",'onFailure':'park'");
    rig.fail(id, QUOTA, ofHours(2));
    rig.send(id, new SessionResumed(null, "ann", GatewayRig.prompt("p2")));
    assertThat(rig.view(id).turn()).isEqualTo(NEXT);
    assertThat(rig.view(id).queue()).isEmpty();
  }

  @Test
  void aRecoveryThatIsSetDuringATurnCountsForIt() {
    SessionId id = rig.start("s_1", "");
    rig.update(id, "recovery", Map.of("wait", "6h"));
    assertThat(rig.last(id, Order.Recover.class).recovery().maxWait()).isEqualTo(ofHours(6));
  }

  @Test
  void aHandOffEndsTheWait() {
    SessionId id = rig.start("s_1", WAITS);
    rig.fail(id, QUOTA, ofHours(2));
    rig.update(id, "agent", "second");
    assertThat(rig.view(id).turn()).isEqualTo(FIRST.followUp());
    assertThat(rig.session(id).workingAgent()).isEqualTo("second");
  }

  @Test
  void aParkedSessionDoesNotWakeAtTheReset() {
    SessionId id = rig.start("s_1", WAITS);
    rig.fail(id, QUOTA, ofHours(2));
    rig.send(id, new SessionParked(null, "ann", null));
    rig.after(ofHours(3));
    assertThat(rig.view(id).state()).isEqualTo(SessionState.PARKED);
    rig.send(id, new SessionResumed(null, "ann", null));
    rig.after(ofSeconds(1));
    assertThat(rig.view(id).turn()).isEqualTo(FIRST.followUp());
  }

  @Test
  void aTaskStaysOpenAndItsTimeoutCountsItsTurnsButNotItsWait() {
    SessionId id = rig.start("s_1", WAITS + ",'task':{'timeout':'10m'}");
    rig.after(ofMinutes(6));
    rig.fail(id, QUOTA, ofHours(2));
    rig.after(ofHours(2));
    rig.after(ofMinutes(4).minusSeconds(1));
    assertThat(rig.all(id, ControlRequested.class)).isEmpty();
    rig.after(ofSeconds(1));
    assertThat(rig.all(id, ControlRequested.class))
        .map(ControlRequested::by)
        .containsExactly("deadline");
  }

  @Test
  void onFailureHoldsTheQueueOnlyOnceTheTurnHasFailedForGood() {
    SessionId id = rig.start("s_1", WAITS + ",'onFailure':'park'");
    rig.send(id, GatewayRig.prompt("p2"));
    rig.fail(id, QUOTA, ofHours(2));
    rig.after(ofHours(2));
    assertThat(rig.view(id).state()).isEqualTo(SessionState.RUNNING);

    rig.fail(id, Failure.Kind.AUTH, null);
    assertThat(rig.view(id).state()).isEqualTo(SessionState.PARKED);
    assertThat(rig.view(id).hold().reason()).isEqualTo("A turn failed, so the queue is held. No.");
    rig.send(id, new SessionResumed(null, "ann", null));
    assertThat(rig.view(id).turn()).isEqualTo(NEXT);

    rig.fromAgent(id, TurnCompleted.interrupted());
    assertThat(rig.view(id).state())
        .as("A person's interrupt is no failure")
        .isEqualTo(SessionState.IDLE);
  }

  @Test
  void ofSessionsWithOneCredentialOneProbesAndTheRestFollowItsFirstAnswer() {
    List<SessionId> all = limited(8, WAITS);
    rig.after(ofHours(1));
    assertThat(rig.settings.current().all(StoredClaim.class)).isNotEmpty();
    assertThat(running(all)).hasSize(1);

    rig.fail(running(all).get(0), QUOTA, ofHours(2));
    rig.after(ofSeconds(1));
    assertThat(all)
        .map(id -> rig.view(id).activity().resumeAt())
        .containsOnly(rig.now().plus(ofHours(2)).minusSeconds(1));

    rig.after(ofHours(2));
    assertThat(running(all)).hasSize(1);
    rig.fromAgent(running(all).get(0), new UsageUpdated(new Usage(null, 10, 0, 0, 1, null)));
    rig.after(ofSeconds(1));
    assertThat(running(all)).isEqualTo(all);
  }

  @Test
  void anotherGatewaysClaimHoldsUntilItExpires() {
    List<SessionId> all = limited(2, WAITS);
    Instant expiry = rig.now().plus(ofHours(1)).plus(LimitWaits.CLAIM_LASTS);
    rig.settings
        .write(
            List.of(new StoredClaim(1, "limit-key of mock", "s_elsewhere.p.1", expiry)), List.of())
        .join();
    rig.after(ofHours(1));
    assertThat(running(all)).isEmpty();
    rig.after(LimitWaits.CLAIM_LASTS);
    assertThat(running(all)).hasSize(1);
  }

  @Test
  void aProbeThatIsStoppedGivesWayAndOneThatRunsSilentlyCountsInTheEnd() {
    List<SessionId> all = limited(3, WAITS);
    rig.after(ofHours(1));
    rig.fromAgent(running(all).get(0), TurnCompleted.interrupted());
    rig.after(LimitWaits.CLAIM_LASTS);
    assertThat(running(all)).hasSize(1);
    rig.after(SharedLimit.PROBE_PATIENCE.plusSeconds(1));
    assertThat(running(all)).hasSize(2);
  }

  @Test
  void aSessionWaitsForOthersNoLongerThanItsOwnWaitAndNotForAnotherCredential() {
    limited(1, WAITS);
    SessionId hasty = rig.start("s_hasty", "'recovery':{'wait':'10m'}");
    SessionId other = rig.start("s_other", WAITS + ",'agent':'second'");
    rig.fail(hasty, QUOTA, ofMinutes(1));
    rig.fail(other, QUOTA, ofMinutes(1));
    rig.after(ofMinutes(1));
    assertThat(running(List.of(hasty, other))).hasSize(2);
  }

  private List<SessionId> limited(int count, String members) {
    List<SessionId> all =
        IntStream.range(0, count).mapToObj(i -> rig.start("s_" + i, members)).toList();
    all.forEach(id -> rig.fail(id, QUOTA, ofHours(1)));
    return all;
  }

  private List<SessionId> running(List<SessionId> all) {
    return all.stream().filter(id -> rig.session(id).turn() != null).toList();
  }
}
