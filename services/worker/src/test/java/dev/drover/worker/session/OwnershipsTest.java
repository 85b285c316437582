package dev.drover.worker.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.SessionId;
import dev.drover.platform.members.HeartbeatLease;
import dev.drover.platform.members.Role;
import dev.drover.platform.members.WorkerReport.HeldSession;
import dev.drover.platform.pace.Pace;
import dev.drover.platform.pace.RestingPace;
import dev.drover.worker.egress.Ownership;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The test plays the members topic, and moves the clocks. */
class OwnershipsTest {
  private static final SessionId ID = new SessionId("s_1");
  private static final long TERM = HeartbeatLease.TERM.toMillis();

  private long monotonic;
  private long wall;
  private long offset = 40;
  private int earlyBeats;
  private final HeartbeatLease lease = new HeartbeatLease(() -> monotonic, () -> wall);
  private final Ownerships ownerships =
      new Ownerships(CompletableFuture.completedFuture(lease), () -> earlyBeats++, Pace.steady());
  private Ownership ownership;

  @BeforeEach
  void open() {
    beat();
    ownerships.begin(ID, 1, offset);
    ownership = ownerships.of(ID, 1);
  }

  private void beat() {
    lease.onOwnHeartbeat(++offset, lease.now());
  }

  private void beatsOf(Role role, String id, int count) {
    for (int i = 0; i < count; i++) {
      lease.onOtherHeartbeat(++offset, role, id);
    }
  }

  private HeldSession.Network listed() {
    return ownerships.describe(new HeldSession(ID, 1, 1, false)).network();
  }

  @Test
  void certaintyLastsFromWhenAHeartbeatWasSentEvenIfTheWallClockIsSetBack() {
    HeartbeatLease.Stamp sent = lease.now();
    monotonic += TERM - 1;
    wall -= 60_000;
    lease.onOwnHeartbeat(++offset, sent);
    assertThat(ownership.isSure()).isTrue();
    monotonic++;
    assertThat(ownership.isSure()).isFalse();
  }

  @Test
  void aSuspendedMachineIsNotSureWhenItWakes() {
    wall += TERM;
    assertThat(ownership.isSure()).isFalse();
  }

  @Test
  void aGapInWhichNoGatewayLostTheWorkerNeedsNoGatewayToEnd() {
    monotonic += 600_000;
    CompletableFuture<Void> sure = ownership.whenSure();
    beatsOf(Role.GATEWAY, "g1", 4);
    beatsOf(Role.GATEWAY, "g2", 4);
    beatsOf(Role.WORKER, "w2", 300);
    assertThat(sure).isNotDone();
    beat();
    assertThat(sure).isCompleted();
    beatsOf(Role.GATEWAY, "g1", 4);
    assertThat(ownership.isSure()).isTrue();
    assertThat(listed()).isEqualTo(HeldSession.Network.SERVED);
  }

  @Test
  void aLostWorkerWaitsForAGatewayThatHasHeardItSinceToConfirmThatEpoch() {
    beatsOf(Role.GATEWAY, "g1", 5);
    CompletableFuture<Void> sure = ownership.whenSure();
    earlyBeats = 0;
    beat();
    long returned = offset;
    beat();
    assertThat(earlyBeats).isOne();
    assertThat(listed()).isEqualTo(HeldSession.Network.IN_DOUBT);
    ownerships.confirm(ID, 1, returned - 1);
    ownerships.confirm(ID, 2, returned);
    assertThat(sure).isNotDone();

    ownerships.confirm(ID, 1, returned);
    assertThat(sure).isCompleted();
    assertThat(listed()).isEqualTo(HeldSession.Network.SERVED);
  }

  @Test
  void heartbeatsThatWereCompactedAwayMayHaveBeenAGateways() {
    offset += 4;
    beatsOf(Role.GATEWAY, "g1", 1);
    beat();
    assertThat(ownership.isSure()).isFalse();
  }

  @Test
  void anEpochThatHasEndedIsNeverSureAgainAndTheNextIs() {
    ownerships.end(ID, 1);
    CompletableFuture<Void> sure = ownership.whenSure();
    ownerships.confirm(ID, 1, offset);
    beat();
    assertThat(sure).isNotDone();
    assertThat(listed()).isNull();

    ownerships.begin(ID, 2, offset);
    ownerships.end(ID, 1);
    assertThat(ownerships.of(ID, 1).isSure()).isFalse();
    assertThat(ownerships.of(ID, 2).isSure()).isTrue();
  }

  @Test
  void aSessionWithNoProxyCostsNoHeartbeatAndListsNothing() {
    SessionId plain = new SessionId("s_2");
    HeldSession held = new HeldSession(plain, 1, 1, false);
    earlyBeats = 0;
    ownerships.begin(plain, 1, offset);
    assertThat(ownerships.describe(held)).isEqualTo(held);
    ownerships.end(plain, 1);
    assertThat(earlyBeats).isZero();
  }

  @Test
  void atRestNoRequestWaitsForAHeartbeat() {
    try (Pace pace = RestingPace.create()) {
      Ownerships resting = new Ownerships(CompletableFuture.completedFuture(lease), () -> {}, pace);
      resting.begin(ID, 1, offset);
      Ownership job = resting.of(ID, 1);
      monotonic += Pace.ROUND.toMillis();
      assertThat(job.whenSure()).isCompleted();
      assertThat(pace.isResting()).isTrue();

      pace.onHeartbeatOf(99);
      assertThat(job.isSure()).as("once another process is heard").isFalse();
    }
  }
}
