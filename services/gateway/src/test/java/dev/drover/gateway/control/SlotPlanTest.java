package dev.drover.gateway.control;

import static dev.drover.gateway.control.DeciderTest.worker;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.gateway.log.Damage;
import dev.drover.gateway.log.TestClock;
import dev.drover.gateway.loop.Faults;
import dev.drover.model.Incarnation;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.event.Assignment;
import dev.drover.model.event.BatchRun;
import dev.drover.model.event.Entry;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.SessionAssigned;
import dev.drover.model.event.Payload.SessionCreated;
import dev.drover.model.event.Settings;
import dev.drover.model.session.Fold;
import dev.drover.model.session.Session;
import dev.drover.model.session.Verdict;
import dev.drover.platform.members.Fleet;
import dev.drover.platform.members.Member;
import dev.drover.platform.members.Member.Presence;
import dev.drover.platform.members.Role;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.settings.StoredSettings;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SlotPlanTest {
  private static final Instant LATER = Instant.EPOCH.plusSeconds(1000);

  private final List<Session> sessions = new ArrayList<>();
  private Fleet fleet = new Fleet(List.of(worker("w1", 1, Presence.LIVE)), 100);

  /** One whose id starts with "task" is a batch's. */
  private Session create(String id, String user, boolean hasWork) {
    Settings plain = Settings.of("bot", true);
    Settings settings =
        id.startsWith("task")
            ? plain.asTask(
                new Assignment(null, Duration.ofHours(1), null, false, new BatchRun("b_1", 0, 1)))
            : plain;
    PromptSubmitted prompt = hasWork ? PromptSubmitted.of(PromptId.random(), "go", user) : null;
    return fold(
        null,
        Event.of(
            new SessionId(id),
            Instant.EPOCH.plusSeconds(sessions.size()),
            new SessionCreated(settings, prompt, user)));
  }

  private void waits(String id, String user) {
    sessions.add(create(id, user, true));
  }

  private void holdsASlot(String id, String user, boolean hasWork) {
    Session created = create(id, user, hasWork);
    sessions.add(
        fold(
            created,
            Event.of(created.id(), created.span().updatedAt(), new SessionAssigned("w1", 1))
                .inEpoch(1)));
  }

  private static Session fold(Session state, Event event) {
    return ((Verdict.Accepted) Fold.apply(state, new Entry(1, event))).next();
  }

  private SlotPlan plan() {
    return SlotPlan.of(
        sessions, Map.of(), fleet, StoredSettings.EMPTY, LATER, (id, work) -> work.run());
  }

  private static List<String> names(Collection<SessionId> ids) {
    return ids.stream().map(SessionId::value).toList();
  }

  @Test
  void usersTakeTurnsHoweverManySessionsOneHasQueued() {
    fleet = new Fleet(List.of(worker("w1", 1, Presence.LIVE), worker("w2", 2, Presence.LIVE)), 100);
    Stream.of("a1", "a2", "a3", "a4").forEach(id -> waits(id, "ann"));
    waits("b1", "bob");
    waits("b2", "bob");
    assertThat(names(plan().placements().keySet())).containsExactly("a1", "b1", "a2", "b2");
  }

  @Test
  void aSessionThatThrowsKeepsNoOtherFromItsSlot() {
    sessions.add(Damage.with(create("bad", "ann", true), "settings", null));
    waits("good", "ann");
    Faults faults = new Faults(new TestClock());

    SlotPlan plan =
        SlotPlan.of(
            sessions,
            Map.of(),
            fleet,
            StoredSettings.EMPTY,
            LATER,
            (id, work) -> faults.isolate(Controller.class, id, work));

    assertThat(names(plan.placements().keySet())).containsExactly("good");
    assertThat(faults.problem()).isPresent();
  }

  @Test
  void theFreeSlotGoesToTheUserWhoHasNone() {
    holdsASlot("a1", "ann", true);
    waits("a2", "ann");
    waits("b1", "bob");
    assertThat(names(plan().placements().keySet())).containsExactly("b1");
  }

  @Test
  void aSlotThatIsPromisedIsNotGivenTwice() {
    holdsASlot("a1", "ann", true);
    waits("a2", "ann");
    waits("b1", "bob");
    assertThat(
            SlotPlan.of(
                    sessions,
                    Map.of(new SessionId("a2"), "w1"),
                    fleet,
                    StoredSettings.EMPTY,
                    LATER,
                    (id, work) -> work.run())
                .placements())
        .isEmpty();
  }

  @Test
  void theLongestIdleSessionMakesRoomForEachThatWaits() {
    holdsASlot("old", "ann", false);
    holdsASlot("recent", "ann", false);
    assertThat(plan()).isEqualTo(SlotPlan.NONE);
    waits("b1", "bob");
    assertThat(names(plan().evictions())).containsExactly("old");
  }

  @Test
  void aDirectoryAndACredentialNarrowTheChoiceAndAWaitNamesThem() {
    Member plain = worker("w1", 1, Presence.LIVE);
    BiFunction<String, Boolean, Member> looked =
        (id, found) ->
            new Member(
                Role.WORKER,
                new Incarnation(id, 2),
                Presence.LIVE,
                new WorkerReport(
                    Map.of(),
                    2,
                    plain.report().agents(),
                    List.of(),
                    List.of(),
                    Map.of("/code", found),
                    List.of(),
                    WorkerReport.WorkerSetup.BARE));
    BiFunction<Scheduler.Needs, List<Member>, String> choose =
        (needs, workers) -> {
          Scheduler.Choice choice = Scheduler.choose(needs, new Fleet(workers, 100), id -> 0);
          return choice instanceof Scheduler.On on
              ? on.worker().id()
              : ((Scheduler.Wait) choice).reason();
        };
    Scheduler.Needs fresh =
        new Scheduler.Needs("bot", Map.of(), "/code", null, null, null, true, Set.of(), false);
    assertThat(choose.apply(fresh, List.of(plain, looked.apply("w2", false)))).contains("looking");
    assertThat(choose.apply(fresh, List.of(plain, looked.apply("w2", true)))).isEqualTo("w2");
    assertThat(
            choose.apply(
                new Scheduler.Needs(
                    "bot", Map.of(), "/code", null, null, "w0", true, Set.of(), false),
                List.of(looked.apply("w2", false))))
        .contains("No live worker has the directory /code", "w0");
    assertThat(
            choose.apply(
                new Scheduler.Needs(
                    "bot", Map.of(), null, "github", null, null, false, Set.of(), false),
                List.of(plain)))
        .contains("credential 'github'");
  }

  @Test
  void aBatchComesAfterOtherSessionsAndLeavesThemASlot() {
    fleet = new Fleet(List.of(worker("w1", 1, Presence.LIVE), worker("w2", 2, Presence.LIVE)), 100);
    Stream.of("task1", "task2", "task3").forEach(id -> waits(id, "ann"));
    assertThat(names(plan().placements().keySet())).containsExactly("task1", "task2");

    Stream.of("a1", "a2", "a3").forEach(id -> waits(id, "ann"));
    assertThat(names(plan().placements().keySet())).containsExactly("a1", "a2", "a3", "task1");
  }

  @Test
  void aBatchThatHasItsShareEvictsNobody() {
    holdsASlot("task1", "ann", true);
    holdsASlot("idle", "bob", false);
    waits("task2", "ann");

    assertThat(plan()).isEqualTo(SlotPlan.NONE);
  }
}
