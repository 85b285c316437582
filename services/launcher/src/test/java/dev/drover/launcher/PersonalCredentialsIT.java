package dev.drover.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.launcher.rig.Certificate;
import dev.drover.launcher.rig.Eventually;
import dev.drover.launcher.rig.GitServer;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Offline;
import dev.drover.launcher.rig.Program;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.PromptId;
import dev.drover.model.api.AgentView;
import dev.drover.model.api.CredentialSource;
import dev.drover.model.api.GitLogin;
import dev.drover.model.api.Login;
import dev.drover.model.api.NewFork;
import dev.drover.model.api.NewLogin;
import dev.drover.model.api.NewSecret;
import dev.drover.model.api.NewSession;
import dev.drover.model.api.Publication;
import dev.drover.model.api.SecretView;
import dev.drover.model.api.UserRole;
import dev.drover.model.event.Access;
import dev.drover.model.event.Payload.NetworkDenied;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.event.Workspace;
import dev.drover.model.json.Json;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Members who share one sandboxed worker, each with their own credentials. The claude CLI and git
 * are real. The model is the stub, in a network that has only loopback.
 */
@Tag("tools")
class PersonalCredentialsIT {
  /** The shell runs only a prompt's last line, as a fork's first prompt begins with a digest. */
  private static final String CONFIGURATION =
      """
      sandbox:
        kind: bubblewrap
        egress: {allow: ["127.0.0.1:8080"], proxy: "ROOT", caFile: stub.pem}
      agents:
        claude-plan:
          type: claude
          auth: {mode: device-code, login: [sign-in]}
        shell: {protocol: oneshot, command: [sh, -c, "tail -n 1 | sh"], env: {BOT_KEY: key-of-the-cluster}}
      """;

  @AutoClose private static Machine machine;
  @AutoClose private static GitServer forge;
  private static Server root;
  private static Path repositories;

  @BeforeAll
  static void serve(@TempDir Path directory) throws IOException {
    machine = new Machine(directory);
    Certificate stub =
        Certificate.make(machine, "dns:api.anthropic.com,dns:platform.claude.com", "-1d");
    Machine.write(machine.data.resolve("stub.pem"), stub.pem());
    machine
        .configure(CONFIGURATION.replace("ROOT", Offline.URL))
        .install(
            "sign-in",
            """
        mkdir ~/.claude && cat >~/.claude/.credentials.json <<END
        {"claudeAiOauth": {"accessToken": "real-key-expired-access", "refreshToken": "real-key-first-refresh",
         "expiresAt": 1000, "scopes": ["user:inference", "user:profile"]}}
        END""");
    Files.createSymbolicLink(
        machine.home.resolve("bin/claude"), Offline.CLIS.resolve("claude").toRealPath());
    Offline offline =
        new Offline(
            machine,
            Machine.write(directory.resolve("stub-key.pem"), stub.key() + stub.pem()).toString());

    repositories = directory.resolve("forge");
    sh(
        "git init -qb main seed && git -C seed -c user.name=Seed -c user.email=seed@example.com commit -q --allow-empty -m first");
    for (String user : List.of("ann", "bob")) {
      sh("git clone -q --bare seed " + repositories.resolve(user + ".git"));
    }
    forge = new GitServer(repositories, "ann:git-token-of-ann");
    forge.alsoAdmit("bob:git-token-of-bob");
    Offline.admit(machine, URI.create(forge.url));

    root = offline.serve();
    root.agent("shell", AgentView::ready);
  }

  @Test
  void twoMembersRunClaudeAtOnceEachWithTheirOwnKeyLoginAndName() {
    root.client.setup().refresh("claude", null);
    assertThat(root.agent("claude", agent -> !agent.ready()).reason()).contains("not signed in");

    Map<String, Server> members =
        Map.of("ann", root.as("ann", UserRole.MEMBER), "bob", root.as("bob", UserRole.MEMBER));
    Map<String, Watched> sessions = new HashMap<>();
    members.forEach(
        (user, member) -> {
          drover(member, "agents", "login", "claude", "--personal", "--mode=api-key")
              .type("model-key-of-" + user + "\n")
              .succeeds();
          member
              .client
              .secrets()
              .set(
                  NewSecret.ofGit(
                          null, "forge", new GitLogin(forge.url, user), "git-token-of-" + user)
                      .asPersonal());
          member.patch(
              "/v1/me",
              "{'gitName':'%s Example','gitEmail':'%s@example.com'}".formatted(user, user));
          assertThat(member.agent("claude", AgentView::ready).credentials())
              .isEqualTo(CredentialSource.PERSONAL);
          sessions.put(
              user,
              member.start(
                  NewSession.of("claude")
                      .withWorkspace(Workspace.cloneOf(forge.url + "/" + user + ".git"))));
        });

    // Each turn waits for its approval until both are running.
    Map<String, PromptId> turns = new HashMap<>();
    sessions.forEach(
        (user, session) -> turns.put(user, session.prompt("RUN: echo work-of-" + user + " >file")));
    sessions.values().forEach(Watched::asked);
    assertThat(root.client.workers()).singleElement().matches(worker -> worker.sessions() >= 2);
    sessions.forEach(
        (user, session) ->
            members
                .get(user)
                .post(
                    session.path("/interactions/" + session.asked().id()), "{'decision':'allow'}"));

    sessions.forEach(
        (user, session) -> {
          assertThat(session.endOf(turns.get(user)).status())
              .as("%s", session)
              .isEqualTo(TurnStatus.SUCCEEDED);
          members.get(user).client.publish(session.id, new Publication("work", "Add a file", true));

          assertThat(credentialsSentWith("work-of-" + user)).containsOnly("model-key-of-" + user);
          assertThat(forge.requests)
              .filteredOn(
                  request -> request.path().startsWith("/" + user) && request.login() != null)
              .extracting(GitServer.Request::login)
              .containsOnly(user + ":git-token-of-" + user);
          assertThat(
                  sh(
                      "git -C %s log -1 --format='%%an <%%ae>' work"
                          .formatted(repositories.resolve(user + ".git"))))
              .isEqualTo("%s Example <%s@example.com>".formatted(user, user));
        });
    assertThat(
            members
                .get("ann")
                .client
                .share(sessions.get("ann").id, "bob", Access.CONTROL)
                .warning())
        .contains("ANTHROPIC_API_KEY of claude", "the git credential forge", "cannot be read");

    Server keyless = root.as("carl", UserRole.MEMBER);
    assertThat(keyless.agent("claude", agent -> !agent.ready()).credentials())
        .isEqualTo(CredentialSource.CLUSTER);
    assertThatThrownBy(() -> keyless.start("claude"))
        .hasMessageContaining("drover agents login claude --personal");
  }

  @Test
  void aPersonalSignInIsRefreshedForItsOwnerAndClosedToOthers() {
    Server dora = root.as("dora", UserRole.MEMBER);
    assertThat(dora.post("/v1/agents/claude-plan/login", "{}").problem())
        .isEqualTo("403 forbidden");
    assertThat(dora.post("/v1/agents/claude-plan/logout", "{}").problem())
        .isEqualTo("403 forbidden");
    assertThat(dora.post("/v1/secrets", "{'agent':'shell','name':'A_KEY','value':'x'}").problem())
        .isEqualTo("403 forbidden");

    Login login = dora.client.setup().login("claude-plan", new NewLogin(null, null, true));
    Eventually.holds(
        login::toString,
        () -> dora.client.setup().loginStatus(login.id()).state() == Login.State.SUCCEEDED);
    assertThat(root.get("/v1/logins/" + login.id()).problem()).isEqualTo("404 login_not_found");
    assertThat(dora.get("/v1/logins/" + login.id().replace("~", "")).problem())
        .isEqualTo("403 forbidden");
    Instant signedIn = dora.client.secrets().listPersonal("claude-plan").get(0).updatedAt();

    dora.answer(NewSession.of("claude-plan"), "hello-from-dora");

    assertThat(credentialsSentWith("hello-from-dora"))
        .containsOnly("Bearer real-key-refreshed-access");
    assertThat(root.client.secrets().list(null, null))
        .filteredOn(SecretView::file)
        .singleElement()
        .matches(file -> "dora".equals(file.owner()) && file.updatedAt().isAfter(signedIn));
    drover(dora, "agents", "logout", "claude-plan", "--personal").succeeds();
    assertThat(dora.client.secrets().listPersonal(null)).isEmpty();
  }

  @Test
  void neitherAKeptHomeNorAForkGivesOneMemberAnothersKey() {
    Server eve = root.as("eve", UserRole.MEMBER);
    Server fay = root.as("fay", UserRole.MEMBER);
    root.post("/v1/projects", "{'id':'shop','keepSandbox':true}");
    assertThat(
            drover(
                    eve,
                    "agents",
                    "env",
                    "shell",
                    "--personal",
                    "--set",
                    "BOT_KEY=personal-key-of-eve")
                .succeeds())
        .contains("user eve")
        .doesNotContain("personal-key");
    fay.client.secrets().set(NewSecret.ofAgent("shell", "BOT_KEY", "a-key-of-fay").asPersonal());
    NewSession inShop = NewSession.of("shell").withProject("shop");
    // Reversed, as a key itself would be redacted.
    String look = "{ echo $BOT_KEY; cat ~/kept saved; } 2>/dev/null | rev";

    Watched original = eve.start(inShop);
    original.turn("echo $BOT_KEY | tee ~/kept >saved");
    assertThat(eve.answer(inShop, look).lines().map(PersonalCredentialsIT::reversed))
        .containsExactly("personal-key-of-eve", "personal-key-of-eve");

    Program share = drover(eve, "share", original.id.value(), "fay", "control");
    share.succeeds();
    assertThat(share.err())
        .contains("fay can now use eve's personal credentials", "can also read BOT_KEY of shell");
    assertThat(drover(eve, "share", original.id.value(), "viewer", "control").finish().err())
        .contains("There is no user 'viewer'");

    assertThat(
            fay.fork(original, NewFork.at(null))
                .turn(look)
                .text()
                .lines()
                .map(PersonalCredentialsIT::reversed))
        .satisfiesExactly(
            key -> assertThat(key).isEqualTo("a-key-of-fay"),
            saved -> assertThat(saved).startsWith("REDACTED"));
  }

  @Test
  void aPersonalSecretsHostsOpenNothing() {
    Server gus = root.as("gus", UserRole.MEMBER);
    gus.client
        .secrets()
        .set(
            NewSecret.ofAgent("shell", "BOT_KEY", "key-of-gus")
                .withHosts(List.of("platform.claude.com"))
                .asPersonal());

    Watched session = gus.start("shell");
    session.turn("curl -sS https://platform.claude.com/ || :");

    assertThat(session.first(NetworkDenied.class).host()).isEqualTo("platform.claude.com");
  }

  @Test
  void aMemberWhoForgetsTheFlagIsToldOfIt() {
    Server hal = root.as("hal", UserRole.MEMBER);
    List<Program> commands =
        List.of(
            drover(hal, "agents", "env", "shell", "--set", "BOT_KEY=key-of-hal"),
            drover(hal, "git-credentials", "remove", "forge"));

    assertThat(commands)
        .allSatisfy(
            command ->
                assertThat(command.finish().err())
                    .contains("needs the role admin", "(--personal)"));
  }

  private static List<String> credentialsSentWith(String words) {
    return Offline.requestsOf(machine)
        .lines()
        .filter(line -> line.contains(words))
        .map(line -> Json.parseObject(line.getBytes(UTF_8)).path("credential").asText())
        .toList();
  }

  private static Program drover(Server user, String... arguments) {
    return machine.exec(
        Stream.concat(
                Stream.of(
                    "env", "DROVER_URL=" + user.url, "DROVER_TOKEN=" + user.token, Machine.DROVER),
                Stream.of(arguments))
            .toArray(String[]::new));
  }

  private static String sh(String script) {
    return machine.exec("sh", "-c", script).succeeds().strip();
  }

  private static String reversed(String text) {
    return new StringBuilder(text).reverse().toString();
  }
}
