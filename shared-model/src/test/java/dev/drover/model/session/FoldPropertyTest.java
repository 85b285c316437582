package dev.drover.model.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.PromptId;
import dev.drover.model.event.Cause;
import dev.drover.model.event.Entry;
import dev.drover.model.event.Event;
import dev.drover.model.event.EventCodec;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.ControlRequested;
import dev.drover.model.event.Payload.Fact;
import dev.drover.model.event.Payload.PromptDelivered;
import dev.drover.model.event.Payload.PromptDropped;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.SessionAssigned;
import dev.drover.model.event.Payload.SessionDeleted;
import dev.drover.model.event.Payload.SessionReleased;
import dev.drover.model.event.Payload.SessionStopped;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnStarted;
import dev.drover.model.json.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.statistics.Statistics;

/** The promises, checked on the accepted events alone and without the fold's own state. */
class FoldPropertyTest {
  private static final String SEED = "20260102";

  @Property(seed = SEED, tries = 300)
  void onlyTheCurrentOwnerIsHeard(@ForAll long seed) {
    int epoch = 0;
    boolean owned = false;
    for (Event event : accepted(Writers.log(seed))) {
      if (event.data() instanceof SessionAssigned) {
        assertThat(owned).isFalse();
        assertThat(event.epoch()).isEqualTo(++epoch);
        owned = true;
      } else if (event.epoch() != 0 || event.data() instanceof Fact) {
        assertThat(owned).isTrue();
        assertThat(event.epoch()).isEqualTo(epoch);
        owned = !(event.data() instanceof SessionReleased);
      }
    }
  }

  @Property(seed = SEED, tries = 300)
  void aPromptRunsAtMostOnceAndEndsOnceBeforeTheSessionStops(@ForAll long seed) {
    Set<PromptId> submitted = new HashSet<>();
    Set<PromptId> started = new HashSet<>();
    Set<PromptId> ended = new HashSet<>();
    PromptId running = null;
    boolean stopRequested = false;
    boolean stopped = false;
    for (Event event : accepted(Writers.log(seed))) {
      Payload data = event.data();
      assertThat(stopped).isEqualTo(data instanceof SessionDeleted);
      if (data instanceof PromptSubmitted prompt) {
        assertThat(stopRequested).isFalse();
        assertThat(submitted.add(prompt.id())).isTrue();
      } else if (data instanceof TurnStarted) {
        assertThat(running).isNull();
        running = event.turn();
        assertThat(submitted).contains(running);
        assertThat(ended).doesNotContain(running);
        assertThat(started.add(running)).isTrue();
      } else if (data instanceof TurnCompleted) {
        assertThat(ended.add(event.turn())).isTrue();
        running = event.turn().equals(running) ? null : running;
      } else if (data instanceof PromptDelivered delivered) {
        assertThat(ended.add(delivered.id())).isTrue();
      } else if (data instanceof PromptDropped dropped) {
        ended.addAll(dropped.ids());
      } else if (data instanceof SessionReleased) {
        assertThat(running).isNull();
      } else if (data instanceof ControlRequested control) {
        stopRequested |= control.action() == ControlRequested.Action.STOP;
      } else if (data instanceof SessionStopped) {
        assertThat(ended).isEqualTo(submitted);
        stopped = true;
      }
    }
    Statistics.label("ran turns and stopped")
        .collect(stopped && started.size() > 2)
        .coverage(cover -> cover.check(true).percentage(share -> share > 10));
  }

  @Property(seed = SEED, tries = 300)
  void ordersAreDenseAndNoPromptIsOrderedTwice(@ForAll long seed) {
    Session state = null;
    Map<Integer, Integer> issued = new HashMap<>();
    Set<PromptId> ordered = new HashSet<>();
    for (Entry entry : Writers.log(seed)) {
      state = step(state, entry);
      for (Order order : state.lease() == null ? List.<Order>of() : state.lease().orders()) {
        if (order.number() > issued.getOrDefault(state.epoch(), 0)) {
          assertThat(order.number()).isEqualTo(issued.merge(state.epoch(), 1, Integer::sum));
          if (order.task() instanceof Order.Run run) {
            assertThat(ordered.add(run.prompt().id())).isTrue();
          }
        }
      }
    }
  }

  @Property(seed = SEED, tries = 300)
  void aSnapshotPlusTheRestEqualsTheWholeLog(@ForAll long seed) {
    List<Entry> log = Writers.log(seed);
    int cut = 1 + Math.floorMod(seed, log.size() - 1);
    Session snapshot = Json.read(Json.bytes(fold(null, log.subList(0, cut))), Session.class);
    List<Entry> rest =
        log.subList(cut, log.size()).stream()
            .map(
                entry ->
                    new Entry(entry.seq(), EventCodec.decode(EventCodec.encode(entry.event()))))
            .toList();
    assertThat(fold(snapshot, rest)).isEqualTo(fold(null, log));
  }

  @Property(seed = SEED, tries = 100)
  void aFailedCheckThatContinuesGetsOneFollowUpBeforeAnyOtherTurnStarts(@ForAll long seed) {
    PromptId due = null;
    boolean followedUp = false;
    for (Event event : accepted(Writers.log(seed))) {
      if (event.data() instanceof TurnCompleted end && end.continuesAfterCheck()) {
        due = event.turn().followUp();
      } else if (event.data() instanceof PromptSubmitted prompt && prompt.cause() == Cause.CHECK) {
        assertThat(prompt.id()).isEqualTo(due);
        due = null;
        followedUp = true;
      } else if (event.data() instanceof TurnStarted) {
        assertThat(due).isNull();
      }
    }
    Statistics.label("followed up a check")
        .collect(followedUp)
        .coverage(cover -> cover.check(true).percentage(share -> share > 10));
  }

  private static List<Event> accepted(List<Entry> log) {
    List<Event> accepted = new ArrayList<>();
    Session state = null;
    for (Entry entry : log) {
      state = step(state, entry);
      if (state.span().lastSeq() == entry.seq()) {
        accepted.add(entry.event());
      }
    }
    return accepted;
  }

  private static Session fold(Session start, List<Entry> entries) {
    Session state = start;
    for (Entry entry : entries) {
      state = step(state, entry);
    }
    return state;
  }

  private static Session step(Session state, Entry entry) {
    return Fold.apply(state, entry) instanceof Verdict.Accepted accepted ? accepted.next() : state;
  }
}
