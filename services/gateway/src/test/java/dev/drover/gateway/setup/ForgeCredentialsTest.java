package dev.drover.gateway.setup;

import static dev.drover.model.api.ForgeKind.GITEA;
import static dev.drover.model.api.ForgeKind.GITHUB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.gateway.control.Scheduler;
import dev.drover.gateway.fleet.FleetDirectory;
import dev.drover.gateway.log.MemoryTopic;
import dev.drover.gateway.log.TestLoop;
import dev.drover.model.Incarnation;
import dev.drover.model.api.GitHubApp;
import dev.drover.model.api.GitLogin;
import dev.drover.model.api.NewSecret;
import dev.drover.model.api.SecretView;
import dev.drover.model.event.Workspace;
import dev.drover.model.json.Json;
import dev.drover.platform.members.Fleet;
import dev.drover.platform.members.Format;
import dev.drover.platform.members.Member;
import dev.drover.platform.members.Role;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.secrets.Keyring;
import dev.drover.platform.settings.SessionOwner;
import dev.drover.platform.settings.SettingsLog;
import dev.drover.platform.settings.StoredSecret;
import io.vertx.core.Future;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What a git credential may say of its forge, and what earlier releases get of that. */
class ForgeCredentialsTest {
  private static final String URL = "https://git.example/code/acme";
  private static final GitLogin APP = new GitLogin(URL, null).withApp(new GitHubApp("42", null));

  private static String key;

  @AutoClose private final TestLoop loop = new TestLoop();
  private final SettingsLog log = new SettingsLog(new MemoryTopic());
  private volatile Fleet fleet = new Fleet(List.of(), 1);
  private final FleetDirectory directory =
      new FleetDirectory(() -> fleet, id -> 0, Map.of(), log::current);
  private final Secrets secrets =
      new Secrets(
          new SettingsStore(
              loop.context(), log, directory, (condition, limit) -> Future.succeededFuture()),
          directory,
          Keyring.NONE.withNewKey());

  @BeforeAll
  static void makeKey() throws GeneralSecurityException {
    KeyPairGenerator rsa = KeyPairGenerator.getInstance("RSA");
    rsa.initialize(2048);
    key =
        "-----BEGIN PRIVATE KEY-----\r\n%s\r\n-----END PRIVATE KEY-----\r\n"
            .formatted(
                Base64.getMimeEncoder()
                    .encodeToString(rsa.generateKeyPair().getPrivate().getEncoded()));
  }

  @Test
  void aViewHasTheForgeThatGoesWithoutSaying() {
    assertThat(set(new GitLogin("https://codeberg.org/acme", null), "t").git().forge())
        .isEqualTo(GITEA);
    assertThat(set(new GitLogin(URL, null), "t").git().forge()).isNull();
    SecretView app = set(APP, key);
    assertThat(app.git()).isEqualTo(APP.withForge(GITHUB));
    assertThat(Json.text(app)).doesNotContain("PRIVATE", "MII");
  }

  @Test
  void theTokenGoesOnlyToItsOwnHostOrToApiBeforeIt() {
    for (String api : List.of("https://git.example:8443/rest", "https://api.git.example")) {
      assertThat(set(new GitLogin(URL, null, GITEA, null, api, null), "t").git().api())
          .isEqualTo(api);
    }
    for (String api :
        List.of(
            "https://other.example",
            "https://git.example.other.example",
            "https://git.example@other.example",
            "https://pages.git.example",
            "http://git.example/api/v1",
            "https://git.example/api?a")) {
      assertRefused(new GitLogin(URL, null, GITEA, null, api, null), "t", "'api' gets its token");
    }
    for (String server : List.of("https://other.example/code", "https://git.example/co", "code")) {
      assertRefused(new GitLogin(URL, null, GITEA, server, null, null), "t", "'server'");
    }
    assertRefused(
        new GitLogin(URL, null, null, "https://git.example/code", null, null), "t", "give 'forge'");
    assertRefused(new GitLogin("https://git_host", null).withForge(GITEA), "t", "no valid URL");
  }

  @Test
  void aWrongAppIsRefusedWithoutItsKey() {
    assertRefused(APP, "ghp_token", "not a key in PEM");
    assertRefused(APP, key.substring(0, 800), "cut off");
    assertRefused(new GitLogin(URL, null), key, "give the App's id too");
    assertRefused(APP.withForge(GITEA), key, "Only GitHub has Apps");
    assertRefused(APP.withApp(new GitHubApp("my-app", null)), key, "App ID");
    assertRefused(APP.withApp(new GitHubApp("Iv23liAbC", 0L)), key, "'installation'");
    assertRefused(new GitLogin(URL, "ann").withApp(APP.app()), key, "no 'username'");
  }

  @Test
  void anEarlierGatewayStopsItAndAnEarlierWorkerGetsNeitherTheKeyNorItsSessions() {
    fleet = new Fleet(List.of(member(Role.GATEWAY, Format.TEAMS_1)), 1);
    assertRefused(APP, key, "Upgrade it first");
    assertRefused(new GitLogin(URL, null).withForge(GITEA), "t", "Upgrade it first");
    set(new GitLogin(URL, null), "t");
    Member earlier = member(Role.WORKER, Format.TEAMS_1);
    assertThat(needsOf(URL + "/shop").canSignInOn(earlier)).isTrue();

    fleet = new Fleet(List.of(earlier), 1);
    set(APP, key);
    assertThat(log.current().all(StoredSecret.class).map(StoredSecret::key))
        .singleElement()
        .asString()
        .startsWith("app-secret/");
    assertThat(needsOf(URL + "/shop").canSignInOn(earlier)).isFalse();
    assertThat(needsOf(URL + "/shop").canSignInOn(member(Role.WORKER, Format.values()))).isTrue();
    assertThat(needsOf("https://other.example/a/b").canSignInOn(earlier)).isTrue();
  }

  private Scheduler.Needs needsOf(String url) {
    return Scheduler.Needs.of("bot")
        .withCredentials(
            log.current(), new SessionOwner("ann", null), null, Workspace.cloneOf(url));
  }

  private static Member member(Role role, Format... formats) {
    return new Member(
        role,
        new Incarnation("m", 1),
        Member.Presence.LIVE,
        WorkerReport.of(Map.of(), 0, List.of()),
        null,
        Set.of(formats));
  }

  private void assertRefused(GitLogin login, String value, String cause) {
    assertThatThrownBy(() -> set(login, value))
        .hasMessageContaining(cause)
        .hasMessageNotContainingAny("MII", "ghp_");
  }

  private SecretView set(GitLogin login, String value) {
    return loop.await(() -> secrets.set(NewSecret.ofGit(null, "hub", login, value), "admin"));
  }
}
