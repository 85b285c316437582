package dev.drover.platform.members;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.Incarnation;
import dev.drover.model.SessionId;
import dev.drover.model.json.Json;
import dev.drover.platform.members.Heartbeat.Status;
import dev.drover.platform.members.Member.Presence;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class FleetTrackerTest {
  private final FleetTracker tracker = new FleetTracker(Role.GATEWAY, new Incarnation("g", 10));
  private long offset = 9;

  private void ownBeats(int count) {
    for (int i = 0; i < count; i++) {
      tracker.hear(
          ++offset, Instant.EPOCH, new Heartbeat(1, Role.GATEWAY, "g", 10L, Status.LIVE, null));
    }
  }

  private static Heartbeat worker(Long incarnation, Status status) {
    return new Heartbeat(1, Role.WORKER, "w", incarnation, status, null);
  }

  private Presence presence() {
    return tracker.fleet().all(Role.WORKER).findFirst().orElseThrow().presence();
  }

  private boolean hasLost(long rank) {
    return tracker.fleet().hasLost(Role.WORKER, new Incarnation("w", rank));
  }

  @Test
  void aWorkerFromBeforeOurStartIsTrustedOnlyOnceItBeatsAgain() {
    tracker.hear(3, Instant.EPOCH, worker(null, Status.LIVE));
    ownBeats(1);
    assertThat(presence()).isEqualTo(Presence.UNCONFIRMED);
    assertThat(hasLost(3)).isFalse();
    tracker.hear(++offset, Instant.EPOCH, worker(3L, Status.LIVE));
    assertThat(presence()).isEqualTo(Presence.LIVE);
  }

  @Test
  void silenceIsCountedInOurOwnBeats() {
    ownBeats(1);
    tracker.hear(++offset, Instant.EPOCH, worker(3L, Status.LIVE));
    ownBeats(4);
    assertThat(hasLost(3)).isFalse();
    ownBeats(1);
    assertThat(hasLost(3)).isTrue();
  }

  @Test
  void aNewIncarnationFreesTheOldAtOnceAndTheOldCannotComeBack() {
    tracker.hear(3, Instant.EPOCH, worker(null, Status.LIVE));
    ownBeats(1);
    tracker.hear(++offset, Instant.EPOCH, worker(null, Status.LIVE));
    assertThat(tracker.hear(++offset, Instant.EPOCH, worker(3L, Status.GONE))).isEmpty();
    assertThat(hasLost(3)).isTrue();
    assertThat(hasLost(11)).isFalse();
  }

  @Test
  void theLastBeatOfAReplacedWorkerIsRemembered() {
    tracker.hear(3, Instant.ofEpochSecond(100), worker(null, Status.LIVE));
    tracker.hear(4, Instant.ofEpochSecond(102), worker(3L, Status.LIVE));
    ownBeats(1);
    tracker.hear(++offset, Instant.ofEpochSecond(187), worker(null, Status.LIVE));
    tracker.hear(++offset, Instant.ofEpochSecond(189), worker(11L, Status.LIVE));
    assertThat(tracker.fleet().lastHeard(new Incarnation("w", 3)))
        .contains(Instant.ofEpochSecond(102));
    assertThat(tracker.fleet().lastHeard(new Incarnation("w", 11)))
        .contains(Instant.ofEpochSecond(189));
    assertThat(tracker.fleet().lastHeard(new Incarnation("w", 1))).isEmpty();
  }

  @Test
  void aWorkerThatWeHaveNotYetReadOfIsNotLost() {
    ownBeats(1);
    assertThat(hasLost(50)).isFalse();
  }

  @Test
  void aLaterProcessWithOurIdSupersedesUs() {
    ownBeats(1);
    assertThat(tracker.isSuperseded()).isFalse();
    tracker.hear(
        ++offset, Instant.EPOCH, new Heartbeat(1, Role.GATEWAY, "g", null, Status.LIVE, null));
    assertThat(tracker.isSuperseded()).isTrue();
  }

  @Test
  void aFormatIsKnownToAllOnlyOnceTheLastMemberWithoutItIsLost() {
    FleetTracker observer = new FleetTracker(Role.GATEWAY, new Incarnation("g", 10));
    Heartbeat own =
        new Heartbeat(1, Role.GATEWAY, "g", 10L, Status.LIVE, null, null, Format.allNames(), null);
    String released = "{\"v\":1,\"role\":\"worker\",\"id\":\"w\",\"status\":\"live\"}";
    observer.hear(3, Instant.EPOCH, Json.read(released.getBytes(UTF_8), Heartbeat.class));
    observer.hear(10, Instant.EPOCH, own);
    assertThat(observer.fleet().allKnow(Format.CHECKPOINT_2)).isFalse();
    observer.hear(11, Instant.EPOCH, worker(3L, Status.LEAVING));
    assertThat(observer.fleet().allKnow(Format.CHECKPOINT_2)).isFalse();
    observer.hear(12, Instant.EPOCH, worker(3L, Status.GONE));
    assertThat(observer.fleet().allKnow(Format.CHECKPOINT_2)).isTrue();
  }

  @Test
  void theFormatsOfALaterReleaseAreIgnored() {
    Heartbeat later =
        new Heartbeat(
            1,
            Role.WORKER,
            "w",
            null,
            Status.LIVE,
            null,
            null,
            List.of("checkpoint/2", "checkpoint/9"),
            null);
    assertThat(tracker.hear(11, Instant.EPOCH, later).orElseThrow().formats())
        .containsExactly(Format.CHECKPOINT_2);
  }

  @Test
  void aWorkerWhoseIdIsTakenServesItsSessionsUntilItsSilenceIsOver() {
    SessionId session = new SessionId("s_1");
    WorkerReport serving =
        Json.with(
            WorkerReport.NONE,
            "sessions",
            List.of(
                new WorkerReport.HeldSession(session, 1, 1, false)
                    .withNetwork(WorkerReport.HeldSession.Network.SERVED)));
    ownBeats(1);
    tracker.hear(
        ++offset, Instant.EPOCH, new Heartbeat(1, Role.WORKER, "w", 3L, Status.LIVE, serving));
    tracker.hear(++offset, Instant.EPOCH, worker(null, Status.LIVE));
    Incarnation successor = new Incarnation("w", offset);
    ownBeats(4);
    assertThat(tracker.fleet().isServedElsewhere(session, successor)).isTrue();
    ownBeats(1);
    assertThat(tracker.fleet().isServedElsewhere(session, successor)).isFalse();
  }
}
