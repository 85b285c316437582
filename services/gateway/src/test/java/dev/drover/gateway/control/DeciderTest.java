package dev.drover.gateway.control;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.CheckpointId;
import dev.drover.model.Incarnation;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.api.AgentAbout;
import dev.drover.model.api.Requirements;
import dev.drover.model.api.Team;
import dev.drover.model.event.Budget;
import dev.drover.model.event.ChannelKind;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Entry;
import dev.drover.model.event.Event;
import dev.drover.model.event.OnLost;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.ChannelClosed;
import dev.drover.model.event.Payload.ChannelOpened;
import dev.drover.model.event.Payload.CheckpointSaved;
import dev.drover.model.event.Payload.ControlRequested;
import dev.drover.model.event.Payload.Fact;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.SessionConfirmed;
import dev.drover.model.event.Payload.SessionCreated;
import dev.drover.model.event.Payload.SessionReleased;
import dev.drover.model.event.Payload.SessionUpdated;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Settings;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.Records;
import dev.drover.model.json.Json;
import dev.drover.model.session.Fold;
import dev.drover.model.session.Order;
import dev.drover.model.session.Session;
import dev.drover.model.session.Verdict;
import dev.drover.platform.config.IdleTimeouts;
import dev.drover.platform.members.Fleet;
import dev.drover.platform.members.Format;
import dev.drover.platform.members.Heartbeat;
import dev.drover.platform.members.Member;
import dev.drover.platform.members.Member.Presence;
import dev.drover.platform.members.Role;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.secrets.Keyring;
import dev.drover.platform.settings.Setting;
import dev.drover.platform.settings.StoredSecret;
import dev.drover.platform.settings.StoredSettings;
import dev.drover.platform.settings.StoredTeam;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each test runs the decider against the real fold until it has nothing more to say. */
class DeciderTest {
  private static final SessionId ID = new SessionId("s_1");
  private static final Duration IDLE = IdleTimeouts.DEFAULT.idle();

  private final List<Event> decided = new ArrayList<>();
  private Instant now = Instant.EPOCH;
  private Fleet fleet = fleet(worker("w1", 1, Presence.LIVE));
  private Session session;
  private long seq;
  private boolean answers = true;
  private StoredSettings stored = StoredSettings.EMPTY;

  static Member worker(String id, long rank, Presence presence) {
    WorkerReport.AgentOffer bot =
        new WorkerReport.AgentOffer(
            "bot", "bot", "x", List.of(), List.of(), null, AgentAbout.PLAIN, WorkerReport.Cli.NONE);
    return new Member(
        Role.WORKER,
        new Incarnation(id, rank),
        presence,
        WorkerReport.of(Map.of("name", id), 2, List.of(bot)));
  }

  private static Fleet fleet(Member... members) {
    return new Fleet(List.of(members), 100);
  }

  private static Settings settings(
      String approvals, Map<String, String> selector, Incarnation tether) {
    return new Settings(
        "bot",
        true,
        Workspace.SCRATCH,
        approvals,
        null,
        null,
        null,
        Map.of(),
        selector,
        tether,
        null,
        null,
        null,
        null);
  }

  static Settings settings(OnLost policy) {
    return new Settings(
        "bot",
        true,
        Workspace.SCRATCH,
        "ask",
        null,
        null,
        null,
        Map.of(),
        Map.of(),
        null,
        policy,
        null,
        null,
        null);
  }

  private void append(Event event) {
    session = ((Verdict.Accepted) Fold.apply(session, new Entry(++seq, event))).next();
  }

  private void append(Payload data) {
    append(Event.of(ID, now, data).inEpoch(data instanceof Fact ? session.epoch() : 0));
  }

  private void create(Settings settings, String... prompts) {
    append(new SessionCreated(settings, null, "ann"));
    Stream.of(prompts).forEach(id -> append(PromptSubmitted.of(new PromptId(id), "text", "ann")));
  }

  private List<String> settle() {
    decided.clear();
    List<Event> steps;
    do {
      if (answers && session.lease() != null && !session.lease().confirmed()) {
        append(new SessionConfirmed());
      }
      steps =
          Decider.decide(
              session,
              fleet,
              SlotPlan.of(List.of(session), Map.of(), fleet, stored, now, (id, work) -> work.run()),
              TestRules.of(IdleTimeouts.DEFAULT, stored),
              now);
      steps.forEach(this::append);
      decided.addAll(steps);
    } while (!steps.isEmpty());
    return decided.stream()
        .map(event -> event.type() + (event.turn() == null ? "" : " " + event.turn()))
        .toList();
  }

  @Test
  void aSessionWithNothingToDoCostsNoWorker() {
    create(Settings.of("bot", true));
    assertThat(settle()).isEmpty();
  }

  private void openTerminal() {
    Member w1 = worker("w1", 1, Presence.LIVE);
    fleet =
        fleet(
            new Member(
                Role.WORKER,
                w1.incarnation(),
                Presence.LIVE,
                w1.report(),
                null,
                Set.of(Format.values())),
            new Member(Role.GATEWAY, new Incarnation("g1", 2), Presence.LIVE, w1.report()));
    create(Settings.of("bot", true));
    append(
        new ChannelOpened(
            "c1",
            ChannelKind.TERMINAL,
            "ann",
            null,
            null,
            null,
            null,
            false,
            new Incarnation("g1", 2)));
  }

  private void closeTerminal() {
    append(
        Event.of(ID, now, new ChannelClosed("c1", null, null, false, false))
            .inEpoch(session.epoch()));
  }

  @Test
  void aTerminalWakesASessionAndKeepsItThroughIdlenessAndAPark() {
    openTerminal();
    assertThat(settle()).containsExactly("session.assigned");

    now = now.plus(IDLE.multipliedBy(2));
    assertThat(settle()).isEmpty();
    append(new Payload.SessionParked(null, "ann", null));
    append(PromptSubmitted.of(new PromptId("p1"), "text", "ann"));
    assertThat(settle()).isEmpty();

    closeTerminal();
    assertThat(settle()).containsExactly("session.released");
  }

  @Test
  void aRestartWaitsUntilTheWorkerHasClosedATerminal() {
    openTerminal();
    settle();
    append(new ControlRequested(ControlRequested.Action.RESTART, "ann", null));
    assertThat(settle()).containsExactly("channel.closing");

    closeTerminal();
    assertThat(settle()).containsExactly("session.released");
  }

  @ParameterizedTest
  @CsvSource({"GATEWAY, channel.closing", "WORKER, channel.closed session.released"})
  void aTerminalEndsWithItsGatewayOrItsWorkerAndDoesNotMove(Role lost, String steps) {
    openTerminal();
    settle();
    fleet =
        new Fleet(
            fleet.members().stream()
                .map(
                    each ->
                        each.role() == lost ? Records.with(each, "presence", Presence.LOST) : each)
                .toList(),
            100);

    assertThat(settle()).containsExactly(steps.split(" "));
  }

  @Test
  void aTerminalThatNeverBeganDoesNotHoldUpAStop() {
    openTerminal();
    append(new ControlRequested(ControlRequested.Action.STOP, "ann", null));

    assertThat(settle()).containsExactly("channel.closed", "session.stopped");
  }

  @Test
  void aRequiredPolicyMovesASessionOffAWorkerOfAnEarlierRelease() {
    create(settings("deny", Map.of(), null), "p1");
    settle();
    append(
        Event.of(ID, now, TurnCompleted.interrupted())
            .inEpoch(session.epoch())
            .inTurn(new PromptId("p1")));
    append(PromptSubmitted.of(new PromptId("p2"), "text", "ann"));
    StoredTeam team =
        new StoredTeam(
            Setting.FORMAT,
            Team.of("careful", "ann").requiring(Requirements.NONE.withPolicy("read-only")));
    stored = stored.with(Map.of(team.key(), team), 1);
    Member earlier = asking("w1", Set.of());
    fleet = fleet(earlier);
    assertThat(settle()).containsExactly("session.released");

    fleet = fleet(earlier, asking("w2", Set.of(Format.TEAMS_1)));
    assertThat(settle()).endsWith("turn.started p2");
    assertThat(session.lease().worker().id()).isEqualTo("w2");
  }

  /** A worker whose agent has approvals. */
  private static Member asking(String id, Set<Format> formats) {
    WorkerReport.AgentOffer bot =
        new WorkerReport.AgentOffer(
            "bot",
            "bot",
            "x",
            List.of("approvals"),
            List.of(),
            null,
            AgentAbout.PLAIN,
            WorkerReport.Cli.NONE);
    return new Member(
        Role.WORKER,
        new Incarnation(id, 1),
        Presence.LIVE,
        WorkerReport.of(Map.of(), 2, List.of(bot)),
        null,
        formats);
  }

  @Test
  void afterARestartTheCutTurnIsLostAndTheQueuedPromptRuns() {
    create(Settings.of("bot", true), "p1", "p2");
    assertThat(settle()).containsExactly("session.assigned", "turn.started p1");
    append(InteractionRequested.permission("i1", "rm", null, null));

    fleet = fleet(worker("w1", 50, Presence.LIVE));
    assertThat(settle())
        .containsExactly(
            "interaction.resolved p1",
            "turn.completed p1",
            "session.released",
            "session.assigned",
            "turn.started p2");
    assertThat(((TurnCompleted) decided.get(1).data()).status()).isEqualTo(TurnStatus.LOST);
  }

  @ParameterizedTest
  @CsvSource({"15, 15", "101,", "-1,"})
  void aLossSaysWhenTheWorkerWasLastHeardUnlessItsClockIsWrong(long beat, Long recorded) {
    create(Settings.of("bot", true), "p1");
    settle();

    now = Instant.ofEpochSecond(100);
    fleet =
        new Fleet(
            List.of(worker("w1", 50, Presence.LIVE)),
            100,
            Map.of(
                new Incarnation("w1", 1),
                new Fleet.LastBeat(Instant.ofEpochSecond(beat), Heartbeat.Status.LIVE)));
    settle();

    assertThat(decided)
        .extracting(Event::data)
        .contains(
            new SessionReleased(
                "worker_lost", recorded == null ? null : Instant.ofEpochSecond(recorded)));
  }

  @Test
  void noTurnStartsOnAWorkerThatMayBeGone() {
    create(Settings.of("bot", true), "p1", "p2");
    settle();
    append(Event.of(ID, now, TurnCompleted.succeeded("")).inTurn(new PromptId("p1")).inEpoch(1));
    fleet = fleet(worker("w1", 1, Presence.UNCONFIRMED));
    assertThat(settle()).isEmpty();
  }

  @Test
  void aLineAgentsInputInDoubtIsNamedAndNotSentAgain() {
    create(Settings.of("bot", false), "p1");
    settle();
    fleet = fleet(worker("w1", 50, Presence.LIVE));
    assertThat(settle())
        .containsExactly("prompt.dropped", "notice", "session.released", "session.assigned");
    assertThat(((Notice) decided.get(1).data()).text()).contains("p1 (text)");
    assertThat(session.lease().orders()).hasSize(1);
  }

  @Test
  void anIdleSessionGivesUpItsSlotAndReturnsToTheWorkerThatHasItsFiles() {
    create(Settings.of("bot", true), "p1");
    settle();
    append(Event.of(ID, now, TurnCompleted.succeeded("")).inTurn(new PromptId("p1")).inEpoch(1));
    now = now.plus(IDLE);
    assertThat(settle()).isEmpty();
    now = now.plusMillis(1);
    assertThat(settle()).containsExactly("session.released");

    fleet = fleet(worker("w0", 2, Presence.LIVE), worker("w1", 1, Presence.LIVE));
    append(PromptSubmitted.of(new PromptId("p2"), "text", "ann"));
    assertThat(Scheduler.choose(Scheduler.Needs.of(session), fleet, id -> id.equals("w1") ? 2 : 0))
        .as("Its turn left no checkpoint")
        .isInstanceOf(Scheduler.Wait.class);
    settle();
    assertThat(session.lastWorker()).isEqualTo("w1");
  }

  @Test
  void aBudgetKeepsASessionWhoseTokensOnlyTheProxyCountsWithItsOwnersKey() {
    List<String> keys = List.of("BOT_KEY");
    WorkerReport.AgentOffer bot =
        new WorkerReport.AgentOffer(
            "bot",
            "bot",
            "x",
            List.of("turns"),
            List.of(),
            null,
            AgentAbout.PLAIN,
            new WorkerReport.Cli(
                true, null, List.of(), null, new WorkerReport.OwnKeys(true, keys, keys)));
    WorkerReport.WorkerSetup sandboxed =
        new WorkerReport.WorkerSetup(0, List.of("bubblewrap"), List.of(), Map.of(), null, true);
    fleet =
        fleet(
            new Member(
                Role.WORKER,
                new Incarnation("w1", 1),
                Presence.LIVE,
                Records.with(WorkerReport.of(Map.of(), 2, List.of(bot)), "setup", sandboxed),
                null,
                Set.of(Format.values())));
    StoredSecret key =
        StoredSecret.of(
            new StoredSecret.Name("bot", null, false, "BOT_KEY", "ann", false),
            false,
            new byte[1],
            Keyring.NONE.withNewKey(),
            stored);
    stored = stored.with(Map.of(key.key(), key), 1);
    create(Json.with(Settings.of("bot", true), "budget", new Budget(100L, null, null)), "p1");

    assertThat(settle()).doesNotContain("session.released").endsWith("turn.started p1");
  }

  @Test
  void aBudgetOfTokensMovesASessionToAWorkerThatCountsThem() {
    create(Settings.of("bot", true), "p1");
    settle();
    append(Event.of(ID, now, TurnCompleted.succeeded("")).inEpoch(1).inTurn(new PromptId("p1")));
    Settings limited = Json.with(session.settings(), "budget", new Budget(100L, null, null));
    append(new SessionUpdated(limited, session.revision() + 1, "ann"));
    append(PromptSubmitted.of(new PromptId("p2"), "text", "ann"));
    assertThat(settle()).containsExactly("session.released");
    assertThat(Scheduler.choose(Scheduler.Needs.of(session), fleet, worker -> 0).toString())
        .contains("counts this agent's tokens");

    WorkerReport.AgentOffer metering =
        new WorkerReport.AgentOffer(
            "bot",
            "bot",
            "x",
            List.of("metering"),
            List.of(),
            null,
            AgentAbout.PLAIN,
            WorkerReport.Cli.NONE);
    fleet =
        fleet(
            worker("w1", 1, Presence.LIVE),
            new Member(
                Role.WORKER,
                new Incarnation("w2", 2),
                Presence.LIVE,
                WorkerReport.of(Map.of(), 2, List.of(metering))));
    assertThat(settle()).endsWith("turn.started p2");
    assertThat(session.lastWorker()).isEqualTo("w2");
  }

  @Test
  void aSelectorPlacesAndAWaitSaysWhy() {
    Settings onW2 = settings("ask", Map.of("name", "w2"), null);
    create(onW2, "p1");
    assertThat(Scheduler.choose(Scheduler.Needs.of(session), fleet, worker -> 0).toString())
        .contains("labels {name=w2}");
    fleet = fleet(worker("w1", 1, Presence.LIVE), worker("w2", 2, Presence.LIVE));
    assertThat(Scheduler.choose(Scheduler.Needs.of(session), fleet, worker -> 2).toString())
        .contains("Every slot");
    settle();
    assertThat(session.lastWorker()).isEqualTo("w2");
  }

  @ParameterizedTest
  @CsvSource({"allow,ALLOW", "deny,DENY"})
  void aPolicyAnswersInItsOwnName(String policy, Decision decision) {
    create(settings(policy, Map.of(), null), "p1");
    settle();
    append(InteractionRequested.permission("i1", "rm", null, null));
    settle();
    assertThat(decided)
        .extracting(Event::data)
        .containsExactly(InteractionResolved.of("i1", decision, "policy:" + policy));
  }

  @Test
  void aTetheredSessionStopsWithItsGatewayAndEveryPromptEnds() {
    create(settings("ask", Map.of(), new Incarnation("g", 7)), "p1", "p2");
    assertThat(settle())
        .containsExactly(
            "control.requested", "turn.completed p1", "turn.completed p2", "session.stopped");
  }

  @Test
  void gatewaysDivideEveryPartitionAndADeathMovesOnlyTheDeadOnes() {
    Function<List<String>, Fleet> gateways =
        ids ->
            new Fleet(
                ids.stream()
                    .map(
                        id -> new Member(Role.GATEWAY, new Incarnation(id, 1), Presence.LIVE, null))
                    .toList(),
                1);
    Fleet three = gateways.apply(List.of("a", "b", "c"));
    assertThat(
            Stream.of("a", "b", "c")
                .flatMap(id -> OwnedPartitions.of(id, three, 64).partitions().stream()))
        .hasSize(64)
        .doesNotHaveDuplicates();
    assertThat(OwnedPartitions.of("a", gateways.apply(List.of("a", "b")), 64).partitions())
        .containsAll(OwnedPartitions.of("a", three, 64).partitions());
  }

  private void steer(String id, String turn) {
    append(
        Event.of(
                ID,
                now,
                new PromptSubmitted(new PromptId(id), "text", "ann", false, true, List.of()))
            .inTurn(new PromptId(turn)));
  }

  @Test
  void aSteeringPromptThatWasNotTakenRunsNextAndOneInDoubtIsLostWithItsTurn() {
    create(Settings.of("bot", true), "p1");
    settle();
    steer("left", "p1");
    append(Event.of(ID, now, TurnCompleted.succeeded("")).inTurn(new PromptId("p1")).inEpoch(1));
    assertThat(settle()).containsExactly("turn.started left");

    steer("late", "p1");
    steer("doubt", "left");
    fleet = fleet(worker("w1", 50, Presence.LIVE));
    assertThat(settle())
        .containsExactly(
            "turn.completed doubt",
            "turn.completed left",
            "session.released",
            "session.assigned",
            "turn.started late");
  }

  @Test
  void anApprovalBetweenTurnsKeepsItsAgentAndHoldsUpNoPrompt() {
    create(Settings.of("bot", true), "p1");
    settle();
    append(Event.of(ID, now, TurnCompleted.succeeded("")).inTurn(new PromptId("p1")).inEpoch(1));
    append(InteractionRequested.permission("i1", "rm", null, null));
    now = now.plus(IDLE.multipliedBy(2));
    assertThat(settle()).isEmpty();

    append(PromptSubmitted.of(new PromptId("p2"), "text", "ann"));
    assertThat(settle()).containsExactly("turn.started p2");
  }

  @Test
  void aDrainLetsTheTurnEndAndThenMovesTheSessionWithItsCheckpoint() {
    create(Settings.of("bot", true), "p1", "p2");
    settle();
    fleet = fleet(worker("w1", 1, Presence.LEAVING), worker("w2", 2, Presence.LIVE));
    assertThat(settle()).isEmpty();
    append(new CheckpointSaved(new CheckpointId(1, 1), 9));
    append(Event.of(ID, now, TurnCompleted.succeeded("")).inTurn(new PromptId("p1")).inEpoch(1));
    assertThat(settle())
        .containsExactly("session.released", "session.assigned", "notice", "turn.started p2");
    assertThat(((Order.Open) session.lease().orders().get(0).task()).checkpoint())
        .hasToString("1-1");
  }

  @Test
  void aFollowUpGoesAheadOfTheQueueOnceForEachLossAndAtMostThreeTimes() {
    create(settings(OnLost.CONTINUE), "p1", "p2");
    settle();
    for (int rank = 2; rank <= 4; rank++) {
      fleet = fleet(worker("w1", rank, Presence.LIVE));
      settle();
      Event followUp = decided.get(2);
      assertThat(session.turn().id()).isEqualTo(((PromptSubmitted) followUp.data()).id());
      assertThat(Fold.apply(session, new Entry(++seq, followUp)))
          .isInstanceOf(Verdict.Rejected.class);
    }
    fleet = fleet(worker("w1", 5, Presence.LIVE));
    assertThat(settle()).doesNotContain("prompt.submitted").endsWith("turn.started p2");
  }

  @Test
  void aPromptForAWorkerThatHasDiedUnnoticedWaitsAndRunsElsewhere() {
    create(Settings.of("bot", true), "p1");
    settle();
    append(Event.of(ID, now, TurnCompleted.succeeded("")).inTurn(new PromptId("p1")).inEpoch(1));
    answers = false;
    append(PromptSubmitted.of(new PromptId("p2"), "text", "ann"));
    assertThat(settle()).isEmpty();
    fleet = fleet(worker("w1", 50, Presence.LIVE));
    assertThat(settle()).containsExactly("session.released", "session.assigned");
    answers = true;
    assertThat(settle()).containsExactly("turn.started p2");
  }
}
