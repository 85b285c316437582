package dev.drover.gateway.control;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.gateway.log.GatewayRig;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.event.AgentChoice;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.AgentChanged;
import dev.drover.model.event.Payload.ControlRequested;
import dev.drover.model.event.Payload.ConversationUpdated;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.JobCompleted;
import dev.drover.model.event.Payload.JobStarted;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnStarted;
import dev.drover.model.event.Settings;
import dev.drover.model.event.Usage;
import dev.drover.model.internal.FoldVersions;
import dev.drover.model.session.Order;
import dev.drover.model.session.Roster;
import dev.drover.model.usage.Spend;
import dev.drover.platform.config.IdleTimeouts;
import dev.drover.platform.members.Format;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Who runs each turn of a session, and what each agent keeps. */
class SeveralAgentsTest {
  private static final AgentChoice SECOND = new AgentChoice("second", null);
  private static final TurnCompleted DONE = TurnCompleted.succeeded("");

  @AutoClose private ControlRig rig;

  @BeforeEach
  void start(@TempDir Path directory) {
    rig = new ControlRig(directory);
  }

  @Test
  void eachAgentResumesItsOwnConversationAndIsToldOfWhatCameAfterIt() {
    SessionId id = rig.start("s_1", "'model':'big','mode':'plan'");
    rig.send(id, GatewayRig.prompt("p2").runOn(SECOND));
    rig.send(id, GatewayRig.prompt("p3"));
    rig.fromAgent(id, new ConversationUpdated("one"), DONE);

    Order.Open guest = rig.last(id, Order.Open.class);
    assertThat(guest.settings())
        .extracting(Settings::agent, Settings::model, Settings::mode)
        .containsExactly("second", null, null);
    assertThat(guest.conversation()).isNull();
    assertThat(guest.resting()).map(Roster.Memory::conversation).containsExactly("one");
    assertThat(rig.last(id, Order.Run.class))
        .extracting(Order.Run::briefing, Order.Run::toldUpTo)
        .containsExactly(true, 0L);

    rig.fromAgent(
        id,
        new ConversationUpdated("two"),
        new Payload.UsageUpdated(new Usage(null, 5, 0, 0, 0, null)),
        DONE);
    Order.Open back = rig.last(id, Order.Open.class);
    assertThat(back.settings()).isEqualTo(rig.session(id).settings());
    assertThat(back.conversation()).isEqualTo("one");
    assertThat(back.resting()).map(Roster.Memory::conversation).containsExactly("two");
    assertThat(rig.last(id, Order.Run.class))
        .extracting(Order.Run::briefing, Order.Run::toldUpTo)
        .containsExactly(true, guest.resting().get(0).toldUpTo());
    assertThat(rig.all(id, TurnStarted.class))
        .map(TurnStarted::agent)
        .containsExactly(null, "second", null);
    assertThat(rig.session(id).ledger())
        .filteredOn(line -> line.usage().tokens() > 0)
        .map(Spend::agent)
        .containsExactly("second");
  }

  @Test
  void anAgentWhoseBriefingNoModelSawIsBriefedAgain() {
    SessionId id = rig.start("s_1", "");
    rig.fromAgent(id, DONE);
    rig.send(id, GatewayRig.prompt("p2").runOn(SECOND));
    rig.fromAgent(id, new ConversationUpdated("two"), TurnCompleted.failed("api_error", "No."));
    rig.send(id, GatewayRig.prompt("p3"));
    rig.fromAgent(id, DONE);
    rig.send(id, GatewayRig.prompt("p4").runOn(SECOND));
    assertThat(rig.last(id, Order.Run.class))
        .extracting(Order.Run::briefing, Order.Run::toldUpTo)
        .containsExactly(true, 0L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aHandOffKeepsTheEarlierConversationOnlyOnceEveryServiceIsUpgraded(boolean upgraded) {
    rig.fleetKnows(upgraded ? Set.of(Format.FOLD_3) : Set.of());
    SessionId id = rig.start("s_1", "");
    rig.fromAgent(id, new ConversationUpdated("one"), DONE);
    rig.update(id, "agent", "second");
    rig.send(id, GatewayRig.prompt("p2"));
    rig.fromAgent(id, DONE);
    rig.update(id, "agent", "mock");
    rig.send(id, GatewayRig.prompt("p3"));

    assertThat(rig.last(id, Order.Open.class).conversation()).isEqualTo(upgraded ? "one" : null);
    assertThat(rig.all(id, Payload.class).stream().mapToInt(FoldVersions::neededFor).max())
        .hasValue(upgraded ? 3 : 2);
  }

  @Test
  void aWorkerOfAnEarlierReleaseGetsNoSessionThatItWouldGetWrong() {
    rig.fleetKnows(Set.of());
    assertThat(rig.view(rig.start("s_1", "'recovery':{'wait':'1h'}")).worker()).isNull();
    assertThat(rig.view(rig.start("s_2", "")).worker()).isEqualTo("w1");
  }

  @Test
  void whatAnAgentChoseForItselfHoldsUntilAPersonChoosesOrItCouldEvadeApprovals() {
    SessionId id = rig.start("s_1", "'mode':'plan'");
    rig.fromAgent(id, new AgentChanged(null, "acceptEdits"), new AgentChanged("small", null), DONE);
    rig.after(Duration.ofHours(1));
    rig.send(id, GatewayRig.prompt("p2"));
    assertThat(rig.last(id, Order.Open.class).changed())
        .isEqualTo(new AgentChanged("small", "acceptEdits"));

    rig.fromAgent(id, DONE);
    rig.update(id, "approvals", "deny");
    rig.send(id, GatewayRig.prompt("p3"));
    assertThat(rig.last(id, Order.Open.class).changed()).isEqualTo(new AgentChanged("small", null));

    rig.fromAgent(id, DONE);
    rig.update(id, "model", "big");
    rig.send(id, GatewayRig.prompt("p4"));
    assertThat(rig.last(id, Order.Open.class).changed()).isNull();
  }

  @ParameterizedTest
  @CsvSource({"once, w1", "always,"})
  void aProcessThatWasLetOffAskingEndsOnceApprovalsMustBeEnforced(String option, String worker) {
    SessionId id = rig.start("s_1", "");
    rig.fromAgent(
        id,
        InteractionRequested.permission("i1", "make", null, null)
            .withOptions(List.of(new InteractionRequested.Choice(option, "allow_" + option, ""))));
    rig.send(id, new InteractionResolved("i1", Decision.ALLOW, option, Map.of(), null, "ann"));
    rig.fromAgent(id, DONE);
    rig.update(id, "approvals", "read-only");
    assertThat(rig.view(id).worker()).isEqualTo(worker);
  }

  @Test
  void aBackgroundJobKeepsItsProcessUpToALimitAndThenEndsInItsOwnTurn() {
    SessionId id = rig.start("s_1", "");
    rig.fromAgent(id, new JobStarted("j1", "make", null), DONE);
    rig.after(IdleTimeouts.DEFAULT.job().minusSeconds(1));
    assertThat(rig.view(id).activity().jobs()).hasSize(1);
    rig.after(Duration.ofSeconds(1));

    assertThat(rig.view(id).worker()).isNull();
    assertThat(rig.gateway.events(id))
        .filteredOn(event -> event.data() instanceof JobCompleted)
        .singleElement()
        .extracting(Event::turn, Event::data)
        .containsExactly(
            new PromptId("p1"),
            new JobCompleted(
                "j1", "stopped", "It ran past sessions.jobTimeout, and the session was idle."));
  }

  @Test
  void aNewModelLetsAJobRunUntilTheNextPromptAndThenSaysThatItWasStopped() {
    SessionId id = rig.start("s_1", "");
    rig.fromAgent(id, new JobStarted("j1", "make", null), DONE);
    rig.update(id, "model", "big");
    assertThat(rig.all(id, JobCompleted.class)).isEmpty();
    rig.send(id, GatewayRig.prompt("p2"));
    assertThat(rig.all(id, JobCompleted.class))
        .singleElement()
        .extracting(JobCompleted::summary)
        .asString()
        .contains("settings had changed");
  }

  @Test
  void allowLeavesToAPersonWhatIsForAPersonOnly() {
    SessionId id = rig.start("s_1", "'approvals':'allow'");
    rig.fromAgent(
        id,
        InteractionRequested.permission("i1", "rm", null, null).personOnly(true),
        InteractionRequested.permission("i2", "ls", null, null));
    assertThat(rig.session(id).interactions())
        .singleElement()
        .matches(open -> open.id().equals("i1") && open.needsAPerson("allow"));
  }

  @Test
  void aGrantAnswersItsLikeAndLastsUntilARestart() {
    SessionId id = rig.start("s_1", "");
    InteractionRequested asked = InteractionRequested.permission("i1", "make", null, null);
    rig.fromAgent(id, asked.withGrant("Run: make", false));
    rig.send(
        id,
        new InteractionResolved(
            "i1", Decision.ALLOW, InteractionRequested.ALLOW_SESSION, Map.of(), null, "ann"));
    rig.fromAgent(id, asked.withGrant("Run: make", true));
    assertThat(rig.all(id, InteractionResolved.class))
        .map(InteractionResolved::by)
        .containsExactly("ann", "grant");

    rig.fromAgent(id, DONE);
    rig.send(id, GatewayRig.prompt("p2").runOn(SECOND));
    assertThat(rig.last(id, Order.Open.class).grants()).containsExactly("Run: make");
    rig.send(id, new ControlRequested(ControlRequested.Action.RESTART, "ann", null));
    assertThat(rig.view(id).activity().grants()).isEmpty();
  }
}
