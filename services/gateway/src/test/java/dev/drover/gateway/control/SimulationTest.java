package dev.drover.gateway.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.model.Incarnation;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.event.Entry;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.SessionAssigned;
import dev.drover.model.event.Payload.SessionReleased;
import dev.drover.model.event.Payload.SessionResumed;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnStarted;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.session.Fold;
import dev.drover.model.session.Session;
import dev.drover.model.session.Verdict;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** {@code -Ddrover.seeds=10000} runs more seeds. A failure names its seed. */
class SimulationTest {
  private static final int SEEDS = Integer.getInteger("drover.seeds", 200);
  private static final int STEPS = 1500;

  /** How often each hard thing happened, over all seeds. */
  private final Map<String, Integer> seen = new TreeMap<>();

  @Test
  @Timeout(1800)
  void thePromisesHoldWhateverIsDelayedRepeatedPausedOrKilled() {
    for (long seed = 0; seed < SEEDS; seed++) {
      try {
        check(new Simulation(seed, true, this::note));
      } catch (AssertionError e) {
        throw new AssertionError("Seed " + seed + ": " + e.getMessage(), e);
      }
    }
    System.out.println(SEEDS + " seeds: " + seen);
    Stream.of(
            "turn SUCCEEDED",
            "turn LOST",
            "turn INTERRUPTED",
            "follow-up LOST",
            "follow-up LIMIT",
            "follow-up CHECK",
            "follow-up SCHEMA",
            "attempt started",
            "attempt cancelled",
            "attempts used up",
            "fallback",
            "wait PROBE",
            "wait SHARED",
            "parked on failure",
            "released limit",
            "released switched",
            "fenced",
            "rejected ALREADY_OWNED",
            "rejected DUPLICATE_REQUEST",
            "released drained",
            "released idle",
            "released parked",
            "released restarted",
            "released updated",
            "sealer killed",
            "sealer overtaken",
            "sealer met blob_store_error",
            "trimmed",
            "started from a snapshot")
        .forEach(what -> assertThat(seen.getOrDefault(what, 0)).as(what).isGreaterThan(SEEDS / 10));
  }

  @Test
  void theCheckFailsOnWorkersThatTakeEveryOrder() {
    assertThatThrownBy(
            () ->
                LongStream.range(0, 20)
                    .forEach(seed -> check(new Simulation(seed, false, this::note))))
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("run twice");
  }

  private void check(Simulation cluster) {
    cluster.suffer(STEPS);
    assertThat(cluster.executed).as("prompts run twice").doesNotHaveDuplicates();
    cluster.heal();
    assertThat(cluster.executed).as("prompts run twice").doesNotHaveDuplicates();

    NavigableMap<Long, Simulation.Written> byOffset = accept(cluster.log);
    List<Simulation.Written> accepted = List.copyOf(byOffset.values());
    checkHistory(cluster, byOffset);
    checkOwners(accepted);
    checkPrompts(accepted.stream().map(Simulation.Written::event).toList(), cluster.executed);
    for (SessionId session : Simulation.SESSIONS) {
      FollowUpCheck check = new FollowUpCheck(cluster.ranOn, this::note);
      accepted.stream()
          .map(Simulation.Written::event)
          .filter(event -> event.session().equals(session))
          .forEach(check::accept);
      check.end();
    }
    assertThat(cluster.gateways[0].sessions).isEqualTo(cluster.gateways[1].sessions);
    assertThat(cluster.gateways[0].sessions.values())
        .as("sessions that are stuck")
        .noneMatch(session -> session.hasWork() || session.phase() == Session.Phase.STOPPING);
    assertThat(cluster.workers).as("orphans").allMatch(worker -> worker.heldSessions.isEmpty());
  }

  /** Nothing that Kafka has lost is unsealed, and a snapshot is as good as the whole log. */
  private static void checkHistory(
      Simulation cluster, NavigableMap<Long, Simulation.Written> accepted) {
    SimulatedHistory history = cluster.history;
    long cut = history.latestSnapshot().offset();
    assertThat(history.start(0)).as("Kafka's start").isLessThanOrEqualTo(cut);
    assertThat(cluster.gateways[0].sessions).isEqualTo(history.foldBelow(Long.MAX_VALUE));
    for (SessionId session : Simulation.SESSIONS) {
      assertThat(history.sealedEventsOf(session))
          .as("the sealed events of %s", session)
          .isEqualTo(
              accepted.headMap(cut).keySet().stream()
                  .filter(seq -> accepted.get(seq).event().session().equals(session))
                  .toList());
    }
  }

  private NavigableMap<Long, Simulation.Written> accept(Map<Long, Simulation.Written> log) {
    Map<SessionId, Session> sessions = new HashMap<>();
    NavigableMap<Long, Simulation.Written> accepted = new TreeMap<>();
    for (long seq : log.keySet()) {
      Simulation.Written record = log.get(seq);
      Verdict verdict =
          Fold.apply(sessions.get(record.event().session()), new Entry(seq, record.event()));
      if (verdict instanceof Verdict.Accepted next) {
        sessions.put(record.event().session(), next.next());
        accepted.put(seq, record);
      } else {
        note(record.worker() != null ? "fenced" : "rejected " + ((Verdict.Rejected) verdict).why());
      }
    }
    return accepted;
  }

  /** By who really wrote each record, and not by the epoch that it claims. */
  private void checkOwners(List<Simulation.Written> accepted) {
    Map<SessionId, Incarnation> owners = new HashMap<>();
    for (Simulation.Written record : accepted) {
      SessionId session = record.event().session();
      if (record.worker() != null) {
        assertThat(record.worker()).as("the writer of a fact").isEqualTo(owners.get(session));
      }
      if (record.event().data() instanceof SessionAssigned assigned) {
        assertThat(owners.put(session, new Incarnation(assigned.worker(), assigned.incarnation())))
            .as("a second owner")
            .isNull();
      } else if (record.event().data() instanceof SessionReleased released) {
        owners.remove(session);
        note("released " + released.reason());
      }
    }
  }

  private void checkPrompts(List<Event> accepted, List<PromptId> executed) {
    List<PromptId> submitted = new ArrayList<>();
    List<PromptId> started = new ArrayList<>();
    Map<PromptId, TurnStatus> ends = new HashMap<>();
    for (Event event : accepted) {
      if (event.data() instanceof PromptSubmitted prompt) {
        submitted.add(prompt.id());

      } else if (event.data() instanceof SessionResumed resumed && resumed.note() != null) {
        submitted.add(resumed.note().id());
      } else if (event.data() instanceof TurnStarted) {
        started.add(event.turn());
      } else if (event.data() instanceof TurnCompleted end) {
        assertThat(ends.put(event.turn(), end.status())).as("a second end").isNull();
        assertThat(end.status() != TurnStatus.SUCCEEDED || executed.contains(event.turn()))
            .as("a success that ran")
            .isTrue();
        note("turn " + end.status());
      }
    }
    assertThat(submitted).doesNotHaveDuplicates();
    assertThat(ends.keySet()).as("prompts that ended").isEqualTo(Set.copyOf(submitted));
    assertThat(started.containsAll(executed)).as("only started turns ran").isTrue();
  }

  private void note(String what) {
    seen.merge(what, 1, Integer::sum);
  }
}
