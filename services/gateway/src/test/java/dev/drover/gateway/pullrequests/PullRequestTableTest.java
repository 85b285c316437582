package dev.drover.gateway.pullrequests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.gateway.pullrequests.PullRequestTable.RecordKey;
import dev.drover.model.SessionId;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PullRequestTableTest {
  private static final TrackedPullRequest.Id ID =
      TrackedPullRequest.Id.of(new SessionId("s1"), "fix");

  private final PullRequestTable table = new PullRequestTable();

  @Test
  void theFirstRecordOfTheHighestVersionCounts() {
    RecordKey old = new RecordKey(ID, 1, "a");
    RecordKey winner = new RecordKey(ID, 2, "b");
    RecordKey loser = new RecordKey(ID, 2, "a");
    RecordKey late = new RecordKey(ID, 1, "c");

    Stream.of(old, winner, loser, late)
        .forEach(key -> table.put(RecordKey.parse(key.toString()).orElseThrow(), null));

    assertThat(table.current(ID).orElseThrow().key()).isEqualTo(winner);
    assertThat(table.leftovers(ID)).containsExactly(old, loser, late);
    Stream.of(old, loser, late, winner).forEach(table::remove);
    assertThat(table.sessions()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"{\"v\":2,\"pullRequest\":{}}", "{\"v\":1,\"pullRequest\":{}}", "not json"})
  void aRecordThatCannotBeReadHoldsNothing(String value) {
    assertThat(PullRequestTable.parse(new RecordKey(ID, 1, "a"), value.getBytes(UTF_8))).isNull();
  }
}
