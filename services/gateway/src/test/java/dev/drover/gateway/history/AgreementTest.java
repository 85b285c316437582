package dev.drover.gateway.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.Incarnation;
import dev.drover.platform.members.Fleet;
import dev.drover.platform.members.Format;
import dev.drover.platform.members.Member;
import dev.drover.platform.members.Role;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class AgreementTest {
  private static final Member GATEWAY = member(Role.GATEWAY, "g1", "a");

  @Test
  void everyRunningGatewayAndWorkerMustHaveTheSameStore() {
    Member lost = new Member(Role.WORKER, new Incarnation("gone", 1), Member.Presence.LOST, null);
    assertThat(
            of(
                null,
                GATEWAY,
                member(Role.WORKER, "w1", "a"),
                member(Role.DISCOVERY, "d1", null),
                lost))
        .isEqualTo(new Agreement.Reached("a"));
  }

  @Test
  void theOddOneIsNamedEvenIfItIsTheGatewayThatIsAsked() {
    assertThat(of(null, GATEWAY, member(Role.WORKER, "w1", "b"), member(Role.WORKER, "w2", "b")))
        .isInstanceOf(Agreement.Mismatch.class)
        .asString()
        .contains("The blob store of g1 is not that of w1");
    assertThat(of(null, GATEWAY, member(Role.WORKER, "w1", "b")))
        .asString()
        .contains("of w1 is not that of g1");
  }

  @Test
  void anEarlierReleaseOrAnUnreadIdIsOnlyAReasonToWait() {
    Member released =
        new Member(Role.WORKER, new Incarnation("old", 1), Member.Presence.LEAVING, null);
    assertThat(of(null, GATEWAY, released))
        .isInstanceOf(Agreement.Pending.class)
        .asString()
        .contains("An earlier release still runs on old");
    assertThat(of(null, GATEWAY, member(Role.WORKER, "w1", null)))
        .isInstanceOf(Agreement.Pending.class);
  }

  @Test
  void aStoreThatWasSwappedUnderTheGatewayNeedsARestart() {
    assertThat(of("before", GATEWAY))
        .isInstanceOf(Agreement.Mismatch.class)
        .asString()
        .contains("restart");
  }

  private static Agreement of(String sealedIn, Member... members) {
    return Agreement.of(new Fleet(List.of(members), 9), "a", sealedIn, null);
  }

  private static Member member(Role role, String id, String blobStore) {
    return new Member(
        role,
        new Incarnation(id, 1),
        Member.Presence.LIVE,
        null,
        null,
        Set.of(Format.HISTORY_1),
        blobStore);
  }
}
