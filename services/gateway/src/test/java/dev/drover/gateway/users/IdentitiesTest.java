package dev.drover.gateway.users;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.gateway.api.Caller;
import dev.drover.gateway.log.MemoryTopic;
import dev.drover.gateway.log.TestLoop;
import dev.drover.model.api.UserRole;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.settings.Setting;
import dev.drover.platform.settings.SettingsLog;
import dev.drover.platform.settings.StoredIdentity;
import dev.drover.platform.settings.StoredRemoval;
import io.vertx.core.Future;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IdentitiesTest {
  @AutoClose private final TestLoop loop = new TestLoop();
  private final MemoryTopic topic = new MemoryTopic();
  private final SettingsLog log = new SettingsLog(topic);
  private final Identities identities = new Identities(loop.context(), log);

  /** Each token is its second of issue, and its groups as letters. A '-' is no claim at all. */
  @ParameterizedTest
  @CsvSource({
    "1:a 2:b, b",
    "1:a 2:, ''",
    "1:a 2:-, a",
    "2:a 1:, a",
    "2:a 1:b, a",
    "2:- 1:a, a",
    "1:a 3:- 2:b, b",
    "1:a 1:b, ab",
    "1:a 3:a 2:, a"
  })
  void onlyALaterTokenThatListsGroupsTakesOneAway(String tokens, String expected) {
    for (String token : tokens.split(" ", -1)) {
      String letters = token.substring(2);
      record(
          said(
              "ann",
              token.charAt(0) - '0',
              null,
              letters.equals("-") ? null : letters.chars().mapToObj(Character::toString).toList()));
    }

    assertThat(String.join("", ann().groups())).isEqualTo(expected);
  }

  @Test
  void onlyAChangeIsWritten() {
    loop.await(
        () ->
            Future.all(
                IntStream.range(0, 50)
                    .mapToObj(n -> identities.record(said("ann", 1, "Ann", List.of("a", "b"))))
                    .toList()));
    record(said("ann", 2, "Ann", List.of("b", "a", "a")));
    record(said("ann", 3, null, null));
    record(said("ann", 0, "Old name", null));
    assertThat(log.current().position()).isEqualTo(1);

    record(said("ann", 4, "Ann B", null));
    assertThat(new SettingsLog(topic).current().identity("ann").orElseThrow())
        .extracting(StoredIdentity::name, StoredIdentity::groups)
        .containsExactly("Ann B", List.of("a", "b"));
  }

  @Test
  void aRequestFailsIfItsGroupsCannotBeStoredAndTheNextTriesAgain() {
    topic.failWrites(ErrorCode.OUTCOME_UNKNOWN.exception("Kafka is away."));
    assertThatThrownBy(() -> record(said("ann", 1, null, List.of("a"))))
        .hasMessageContaining("Kafka is away");

    topic.failWrites(null);
    record(said("ann", 1, null, List.of("a")));
    assertThat(ann().groups()).containsExactly("a");
  }

  @Test
  void aTokenFromBeforeARemovalBringsNobodyBack() {
    log.write(
            List.of(new StoredRemoval(Setting.FORMAT, "ann", Instant.ofEpochSecond(5))), List.of())
        .join();

    record(said("ann", 5, "Ann", null));
    assertThat(log.current().identity("ann")).isEmpty();
    record(said("ann", 6, "Ann", null));
    assertThat(ann().name()).isEqualTo("Ann");
  }

  @Test
  void whatIsStoredIsBoundedAndNoGroupIsDroppedForThat() {
    assertThat(said("ann", 1, "Ann <a@b>\nSigned-off-by: X", null).name()).isNull();
    assertThatThrownBy(
            () -> said("ann", 1, null, IntStream.range(0, 2001).mapToObj(String::valueOf).toList()))
        .hasMessageContaining("more groups");
    log.write(
            IntStream.range(0, Identities.MAX_USERS)
                .mapToObj(n -> said("u" + n, 1, null, n == 7 ? null : List.of("a")).addedTo(null))
                .toList(),
            List.of())
        .join();

    record(said("ann", 1, null, List.of("a")));
    assertThat(log.current().identity("u7")).isEmpty();
    assertThatThrownBy(() -> record(said("bob", 1, null, List.of("a"))))
        .hasMessageContaining("10000 users");
  }

  private StoredIdentity ann() {
    return log.current().identity("ann").orElseThrow();
  }

  private void record(ProviderStatement said) {
    loop.await(() -> identities.record(said));
  }

  private static ProviderStatement said(String user, int second, String name, List<String> groups) {
    return new ProviderStatement(
        new Caller(user, UserRole.MEMBER, null, null).issued(Instant.ofEpochSecond(second)),
        name,
        null,
        groups);
  }
}
