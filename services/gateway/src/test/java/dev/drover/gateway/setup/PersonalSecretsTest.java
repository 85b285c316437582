package dev.drover.gateway.setup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.gateway.api.Caller;
import dev.drover.gateway.control.SandboxAdmission;
import dev.drover.gateway.control.Scheduler;
import dev.drover.gateway.fleet.FleetDirectory;
import dev.drover.gateway.log.MemoryTopic;
import dev.drover.gateway.log.TestLoop;
import dev.drover.model.Incarnation;
import dev.drover.model.api.AgentAbout;
import dev.drover.model.api.GitLogin;
import dev.drover.model.api.NewSecret;
import dev.drover.model.api.SecretView;
import dev.drover.model.api.Team;
import dev.drover.model.api.UserRole;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.Records;
import dev.drover.model.json.Json;
import dev.drover.platform.members.Fleet;
import dev.drover.platform.members.Format;
import dev.drover.platform.members.Member;
import dev.drover.platform.members.Role;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.secrets.Keyring;
import dev.drover.platform.settings.SessionOwner;
import dev.drover.platform.settings.Setting;
import dev.drover.platform.settings.SettingsLog;
import dev.drover.platform.settings.StoredTeam;
import io.vertx.core.Future;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What people can store, and what follows for their readiness and placement. */
class PersonalSecretsTest {
  private static final Caller ANN = new Caller("ann", UserRole.MEMBER, null, null);
  private static final NewSecret KEY = NewSecret.ofAgent("bot", "BOT_KEY", "a-secret-value");
  private static final GitLogin FORGE = new GitLogin("https://git.example/acme", null);
  private static final Set<Format> CURRENT = EnumSet.allOf(Format.class);

  @AutoClose private final TestLoop loop = new TestLoop();
  private final SettingsLog log = new SettingsLog(new MemoryTopic());
  private volatile Fleet fleet = fleetOf(worker("boxed", "It is not signed in.", true, CURRENT));
  private final FleetDirectory directory =
      new FleetDirectory(() -> fleet, id -> 0, Map.of(), log::current);
  private final SettingsStore store =
      new SettingsStore(
          loop.context(), log, directory, (condition, limit) -> Future.succeededFuture());
  private final Keyring keys = Keyring.NONE.withNewKey();
  private final Secrets secrets = new Secrets(store, directory, keys);

  @Test
  void aMemberSeesAndRemovesOnlyTheirOwnAndAnAdminSeesNoValue() {
    SecretView anns = set("ann", KEY.asPersonal());
    SecretView bobs = set("bob", KEY.asPersonal());
    SecretView clusters = set("admin", KEY);

    assertThat(list("ann", null, true)).containsExactly(anns);
    assertThat(list("admin", "bot", false)).containsExactly(clusters);
    assertThat(list("admin", null, false))
        .hasSize(3)
        .noneMatch(view -> Json.text(view).contains(KEY.value()));
    for (SecretView other : List.of(bobs, clusters)) {
      assertThatThrownBy(() -> loop.await(() -> secrets.remove(other.id(), ANN)))
          .hasMessageContaining("no such secret");
    }

    loop.await(() -> secrets.signOut("bot", null));
    loop.await(() -> secrets.signOut("bot", "ann"));
    assertThat(list("admin", null, false)).containsExactly(bobs);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "LLM_BASE_URL",
        "LD_PRELOAD",
        "NODE_OPTIONS",
        "KEY_FILE",
        "npm_config_key",
        "DROVER_TOKEN"
      })
  void aMemberCannotSetASetting(String name) {
    assertThatThrownBy(() -> set("ann", NewSecret.ofAgent("bot", name, "x").asPersonal()))
        .hasMessageMatching(".*(is a setting|Drover's to set).*");
  }

  @Test
  void aWrongGitCredentialIsRefusedWithoutItsValue() {
    assertThat(set("ann", NewSecret.ofGit(null, "git.example", FORGE, "token").asPersonal()).git())
        .isEqualTo(FORGE);

    for (String url :
        List.of(
            "git@git.example:acme",
            "https://me:hunter2@git.example",
            "https://git.example/?a",
            "https://")) {
      assertThatThrownBy(() -> set("ann", NewSecret.ofGit(null, "a", new GitLogin(url, null), "t")))
          .hasMessageContaining("'url'")
          .hasMessageNotContaining("hunter2");
    }
    assertThatThrownBy(() -> set("ann", NewSecret.ofGit(null, "a", FORGE, "hunter2\r\n")))
        .hasMessageContaining("one line")
        .hasMessageNotContaining("hunter2");
    assertThatThrownBy(() -> set("ann", NewSecret.ofGit("shop", "a", FORGE, "t").asPersonal()))
        .hasMessageContaining("Leave 'project' out");
  }

  @Test
  void eachMemberHasALimitOfTheirOwn() {
    IntStream.range(0, 50)
        .forEach(n -> set("ann", NewSecret.ofAgent("bot", "A" + n + "_KEY", "x").asPersonal()));

    assertThatThrownBy(() -> set("ann", KEY.asPersonal())).hasMessageContaining("already have 50");
    assertThat(set("ann", NewSecret.ofAgent("bot", "A0_KEY", "new").asPersonal()).owner())
        .isEqualTo("ann");
    assertThat(set("bob", KEY.asPersonal()).owner()).isEqualTo("bob");
  }

  @Test
  void noneIsStoredWhileAnEarlierGatewayRuns() {
    fleet =
        fleetOf(
            fleet.members().get(0),
            new Member(
                Role.GATEWAY,
                new Incarnation("g", 1),
                Member.Presence.LIVE,
                WorkerReport.of(Map.of(), 0, List.of())));

    assertThatThrownBy(() -> set("ann", KEY.asPersonal())).hasMessageContaining("Upgrade");
    assertThatThrownBy(() -> set("admin", NewSecret.ofGit(null, "a", FORGE, "t")))
        .hasMessageContaining("Upgrade");
  }

  @Test
  void anAgentIsReadyOnlyForThoseWhoHaveAKey() {
    set("ann", KEY.asPersonal());
    Readiness readiness = new Readiness(store, directory, secrets, keys, false);

    assertThat(directory.obstacleTo("bot", "ann")).isEmpty();
    assertThat(directory.obstacleTo("bot", "bob").orElseThrow())
        .contains("not signed in", "drover agents login bot --personal");
    assertThat(readiness.onboarding("ann").usable()).isTrue();
    assertThat(readiness.onboarding("bob").usable()).isFalse();
  }

  @Test
  void aTeamThatForbidsTheClustersKeyIsNamedAndItsMembersOwnKeyDoes() {
    fleet = fleetOf(worker("boxed", null, true, CURRENT));
    Team strict =
        Json.read(
            "{\"id\":\"strict\",\"members\":[\"ann\"],\"require\":{\"ownCredentials\":true}}"
                .getBytes(UTF_8),
            Team.class);
    log.write(List.of(new StoredTeam(Setting.FORMAT, strict)), List.of()).join();

    assertThat(directory.obstacleTo("bot", "bob")).isEmpty();
    assertThat(directory.obstacleTo("bot", "ann").orElseThrow())
        .contains("team 'strict' forbids", "--personal");
    set("ann", KEY.asPersonal());
    assertThat(directory.obstacleTo("bot", "ann")).isEmpty();
  }

  @Test
  void aPersonalCredentialGoesOnlyToASandboxedWorkerOfThisRelease() {
    set("ann", KEY.asPersonal());
    set("bob", NewSecret.ofGit(null, "forge", FORGE, "token").asPersonal());
    Member bare = worker("bare", null, false, CURRENT);
    Member earlier = worker("earlier", null, true, Set.of());
    Member boxed = worker("boxed", null, true, CURRENT);

    for (String user : List.of("ann", "bob")) {
      Scheduler.Needs needs =
          Scheduler.Needs.of("bot")
              .withCredentials(
                  log.current(),
                  new SessionOwner(user, null),
                  null,
                  Workspace.cloneOf(FORGE.url() + "/app.git"));
      assertThat(Scheduler.choose(needs, fleetOf(bare, earlier, boxed), id -> 0))
          .isEqualTo(new Scheduler.On(boxed));
      assertThat(Scheduler.choose(needs, fleetOf(earlier), id -> 0).toString())
          .contains("earlier release");
      assertThatThrownBy(() -> SandboxAdmission.check(needs, fleetOf(bare)))
          .hasMessageContaining("Worker bare has no sandbox");
    }
    fleet = fleetOf(bare, earlier);
    assertThat(directory.obstacleTo("bot", "carl")).isEmpty();
  }

  private SecretView set(String user, NewSecret secret) {
    return loop.await(() -> secrets.set(secret, user));
  }

  private List<SecretView> list(String user, String agent, boolean personal) {
    return loop.await(
        () -> secrets.list(new SetupOperations.SecretQuery(agent, null, personal), user));
  }

  private static Fleet fleetOf(Member... members) {
    return new Fleet(List.of(members), 1);
  }

  private static Member worker(String id, String problem, boolean sandboxed, Set<Format> formats) {
    List<String> keys = List.of("BOT_KEY");
    WorkerReport.AgentOffer bot =
        new WorkerReport.AgentOffer(
            "bot",
            "Bot",
            "test",
            List.of(),
            List.of(),
            problem,
            Records.with(Records.with(AgentAbout.PLAIN, "keys", keys), "auth", "api-key"),
            new WorkerReport.Cli(
                true, null, List.of(), null, new WorkerReport.OwnKeys(true, keys, List.of())));
    WorkerReport.WorkerSetup setup =
        new WorkerReport.WorkerSetup(
            0, List.of(sandboxed ? "bubblewrap" : "host"), List.of(), Map.of(), null, sandboxed);
    return new Member(
        Role.WORKER,
        new Incarnation(id, 1),
        Member.Presence.LIVE,
        Records.with(WorkerReport.of(Map.of(), 1, List.of(bot)), "setup", setup),
        null,
        formats);
  }
}
