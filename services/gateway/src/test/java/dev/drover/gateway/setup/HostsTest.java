package dev.drover.gateway.setup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.gateway.api.Caller;
import dev.drover.gateway.fleet.FleetDirectory;
import dev.drover.gateway.log.MemoryTopic;
import dev.drover.gateway.log.TestLoop;
import dev.drover.model.Incarnation;
import dev.drover.model.api.NewSecret;
import dev.drover.model.api.Onboarding;
import dev.drover.model.api.Project;
import dev.drover.model.api.SecretView;
import dev.drover.model.json.Json;
import dev.drover.platform.members.Fleet;
import dev.drover.platform.members.Member;
import dev.drover.platform.members.Role;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.secrets.Keyring;
import dev.drover.platform.settings.SettingsLog;
import dev.drover.platform.settings.StoredSecret;
import dev.drover.platform.settings.StoredSettings;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The hosts of secrets and of projects, on a settings topic with no broker. */
class HostsTest {
  private static final NewSecret TOKEN = NewSecret.ofProject("shop", "TOKEN", "a-secret-value");
  private static final List<String> API = List.of("api.example.com");

  @AutoClose private final TestLoop loop = new TestLoop();
  private final MemoryTopic topic = new MemoryTopic();
  private final SettingsLog log = new SettingsLog(topic);
  private volatile Fleet fleet = Fleet.EMPTY;
  private final FleetDirectory directory =
      new FleetDirectory(() -> fleet, id -> 0, Map.of(), () -> StoredSettings.EMPTY);
  private final SettingsStore store =
      new SettingsStore(
          loop.context(), log, directory, (condition, limit) -> Future.succeededFuture());
  private final Projects projects = new Projects(store, directory);
  private final Keyring keys = Keyring.NONE.withNewKey();
  private final Secrets secrets = new Secrets(store, directory, keys);

  @BeforeEach
  void createProject() {
    save(List.of());
  }

  @Test
  void aSecretWithHostsLeavesNoRecordThatAnEarlierWorkerReads() {
    set(TOKEN);
    assertThat(kinds()).containsExactly("secret");

    SecretView held =
        set(TOKEN.withHosts(List.of("API.Example.com.", "api.example.com", "*.b.io:8443")));

    assertThat(held.hosts()).containsExactly("api.example.com", "*.b.io:8443");
    assertThat(kinds()).containsExactly("held-secret");
  }

  @Test
  void hostsLastUntilTheyAreCleared() {
    set(TOKEN.withHosts(API));

    assertThat(set(TOKEN).hosts()).isEqualTo(API);
    assertThat(kinds()).containsExactly("held-secret");

    set(new NewSecret(null, "shop", "TOKEN", "another", false, List.of(), true, false, null));

    assertThat(stored().hosts()).isEmpty();
    assertThat(kinds()).containsExactly("secret");
  }

  @Test
  void aValueFromAnEarlierGatewayKeepsTheHostsAndRotationHidesItAgain() {
    set(TOKEN.withHosts(API));
    log.write(
            List.of(
                StoredSecret.of(
                    stored().name(), false, "later".getBytes(UTF_8), keys, log.current())),
            List.of())
        .join();
    assertThat(stored().hosts()).isEqualTo(API);

    loop.await(secrets::rotate);

    assertThat(kinds()).containsExactly("held-secret");
    assertThat(stored().open(keys).orElseThrow()).asString(UTF_8).isEqualTo("later");
  }

  @Test
  void rotationKeepsTheHosts() {
    set(TOKEN.withHosts(API));
    Keyring next = keys.withNewKey();

    assertThat(loop.await(new Secrets(store, directory, next)::rotate).resealed()).isEqualTo(1);

    assertThat(stored().value().keyId()).isEqualTo(next.primaryId());
    assertThat(stored().hosts()).isEqualTo(API);
    assertThat(kinds()).containsExactly("held-secret");
  }

  @Test
  void itIsRemovedByItselfOrWithItsProject() {
    String id = set(TOKEN.withHosts(API)).id();
    loop.await(() -> secrets.remove(id, Caller.ROOT));
    assertThat(kinds()).isEmpty();

    set(TOKEN.withHosts(API));
    loop.await(() -> projects.remove("shop"));
    assertThat(kinds()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"two\nlines", "ends\r", " padded", "caf\u00e9"})
  void aValueThatFitsNoHeaderCannotHaveHosts(String value) {
    NewSecret odd = NewSecret.ofProject("shop", "TOKEN", value);
    set(odd);

    assertThatThrownBy(() -> set(odd.withHosts(API)))
        .hasMessageContaining("HTTP header")
        .hasMessageNotContaining(value);
    set(TOKEN.withHosts(API));
    assertThatThrownBy(() -> set(odd)).hasMessageContaining("hosts from before");
  }

  @Test
  void aSecretWithHostsIsNeverPlain() {
    assertThatThrownBy(() -> set(new NewSecret(null, "shop", "A", "b", true).withHosts(API)))
        .hasMessageContaining("plain value");
    assertThat(set(NewSecret.ofProject("shop", "A_MODEL", "b").withHosts(API)).plain()).isFalse();
  }

  @Test
  void wrongHostsAreRefusedWithTheCause() {
    List<String> many =
        IntStream.rangeClosed(0, HostLists.MAX_OF_PROJECT).mapToObj(n -> "h" + n + ".io").toList();

    assertThatThrownBy(() -> set(TOKEN.withHosts(List.of("https://a.io/v1"))))
        .hasMessageContainingAll("no scheme or path", "'https://a.io/v1'");
    assertThatThrownBy(() -> set(TOKEN.withHosts(List.of("me:hunter2@a.io"))))
        .hasMessageContaining("Entry 1")
        .hasMessageNotContaining("hunter2");
    assertThatThrownBy(() -> set(TOKEN.withHosts(many))).hasMessageContaining("at most 20 ");
    assertThatThrownBy(
            () -> set(new NewSecret(null, "shop", "A", "b", false, API, true, false, null)))
        .hasMessageContaining("not both");
    assertThatThrownBy(() -> set(TOKEN.withHosts(List.of("*.com"))))
        .hasMessageContaining("anyone can get a name");
    assertThatThrownBy(() -> save(many)).hasMessageContaining("at most 200 ");
    assertThatThrownBy(() -> save(List.of("*"))).hasMessageContaining("'allowHosts'");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"localhost:9092", "127.0.0.1", "[::1]", "10.0.0.5:8080", "0.0.0.0", "[fe80::1]"})
  void aProjectCannotListAPrivateAddress(String host) {
    assertThatThrownBy(() -> save(List.of(host))).hasMessageContaining("private address");
  }

  @Test
  void hostsAreRefusedWhileAnEarlierGatewayRuns() {
    assertThat(save(List.of("API.example.com")).allowHosts()).isEqualTo(API);

    fleet =
        new Fleet(
            List.of(
                new Member(
                    Role.GATEWAY,
                    new Incarnation("g0", 1),
                    Member.Presence.LIVE,
                    WorkerReport.of(Map.of(), 0, List.of()))),
            1);

    assertThatThrownBy(() -> save(API)).hasMessageContaining("Upgrade");
    assertThatThrownBy(() -> set(TOKEN.withHosts(API))).hasMessageContaining("Upgrade");
    assertThat(set(TOKEN).hosts()).isEmpty();
  }

  @Test
  void aWorkerThatCannotEnforceItsSandboxIsAProblemOfTheCluster() {
    WorkerReport.WorkerSetup setup =
        new WorkerReport.WorkerSetup(
            0,
            List.of("bubblewrap"),
            keys.keyIds(),
            Map.of("bubblewrap", "It needs socat."),
            null,
            true);
    WorkerReport report =
        new WorkerReport(Map.of(), 1, List.of(), List.of(), List.of(), Map.of(), List.of(), setup);
    fleet =
        new Fleet(
            List.of(new Member(Role.WORKER, new Incarnation("w", 1), Member.Presence.LIVE, report)),
            1);

    Onboarding state = new Readiness(store, directory, secrets, keys, false).onboarding("admin");

    assertThat(state.problems())
        .contains("Worker w runs no agent, as its sandbox does not work. It needs socat.");
    assertThat(state.advice()).doesNotContain("install");
  }

  private SecretView set(NewSecret secret) {
    return loop.await(() -> secrets.set(secret, "admin"));
  }

  private Project save(List<String> hosts) {
    return loop.await(
        () ->
            projects.save(
                Json.convert(Json.tree(Map.of("id", "shop", "allowHosts", hosts)), Project.class)));
  }

  private StoredSecret stored() {
    return log.current().secrets().get(0);
  }

  /** The first part of the key of each version that the topic holds. */
  private List<String> kinds() {
    return log.current().keysOfSecrets(name -> true).stream()
        .map(key -> key.split("/", 2)[0])
        .toList();
  }
}
