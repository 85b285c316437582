package dev.drover.platform.settings;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.platform.secrets.Keyring;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StoredSettingsTest {
  private final Keyring keys = Keyring.NONE.withNewKey();

  private static StoredSettings of(Setting... inOrder) {
    StoredSettings stored = StoredSettings.EMPTY;
    for (Setting setting : inOrder) {
      stored = stored.with(Map.of(setting.key(), setting), stored.position() + 1);
    }
    return stored;
  }

  private StoredSecret signIn(String owner, Instant at) {
    StoredSecret.Name name = StoredSecret.Name.ofFile("bot", "auth.json", owner);
    return new StoredSecret(
        Setting.FORMAT, name, false, at, at, keys.seal(new byte[1], name.id()), List.of(), null);
  }

  private static StoredInstall install(String worker, String stamp) {
    return new StoredInstall(
        1, "bot", worker, StoredInstall.DesiredState.PRESENT, null, null, stamp, null);
  }

  @Test
  void anOlderCredentialThatIsWrittenLaterReplacesNothing() {
    StoredSecret login =
        StoredSecret.of(
            StoredSecret.Name.ofFile("bot", "auth.json", null),
            false,
            new byte[] {0},
            keys,
            StoredSettings.EMPTY);
    StoredSecret older = login.with(new byte[] {1}, login.setAt().plusSeconds(1), keys);
    StoredSecret newer = login.with(new byte[] {2}, login.setAt().plusSeconds(2), keys);
    StoredSettings stored = of(login, newer, older);
    assertThat(stored.secrets()).containsExactly(newer);
    assertThat(stored.keysOutdatedBy(older)).containsExactly(login.key());

    StoredSecret otherAccount = StoredSecret.of(login.name(), false, new byte[] {3}, keys, stored);
    assertThat(
            of(otherAccount, login.with(new byte[] {4}, Instant.now().plusSeconds(60), keys))
                .secrets())
        .containsExactly(otherAccount);
  }

  @Test
  void twoSignInsAreNeverSetAtTheSameMoment() {
    Instant ahead = Instant.now().plusSeconds(3600);
    StoredSecret anns = signIn("ann", ahead);
    StoredSecret clusters = signIn(null, ahead.plusMillis(1));

    StoredSecret again = StoredSecret.of(anns.name(), false, new byte[1], keys, of(anns, clusters));

    assertThat(again.setAt()).isEqualTo(clusters.setAt().plusMillis(1));
  }

  @Test
  void ofTheInstallForAWorkerAndTheOneForAllTheLaterCounts() {
    StoredSettings stored = of(install(null, "a"), install("w1", "b"));
    assertThat(stored.installsOn("w1").get("bot").stamp()).isEqualTo("b");
    assertThat(stored.installsOn("w2").get("bot").stamp()).isEqualTo("a");
    assertThat(
            of(install(null, "a"), install("w1", "b"), install(null, "c"))
                .installsOn("w1")
                .get("bot")
                .stamp())
        .isEqualTo("c");
  }
}
