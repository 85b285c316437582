package dev.drover.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.launcher.rig.Eventually;
import dev.drover.launcher.rig.GitServer;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Program;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.api.GitLogin;
import dev.drover.model.api.NewFork;
import dev.drover.model.api.NewSecret;
import dev.drover.model.api.NewSession;
import dev.drover.model.api.UserRole;
import dev.drover.model.event.Payload.WorkspacePublished;
import dev.drover.model.event.Workspace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Worktrees and clones, from the first prompt to a pushed branch. */
class WorkspacesIT {
  private static final String PASSWORD = "pw-" + Ids.random();

  @AutoClose private static GitServer remote;
  @AutoClose private static Machine machine;
  private static Server server;

  @BeforeAll
  static void start(@TempDir Path directory) throws IOException {
    machine = new Machine(directory).set("HUB_LOGIN", PASSWORD);
    sh(
        """
        git init -qb main; echo one >a.txt; git add .; git -c user.name=T -c user.email=t@example.com commit -qm first
        git clone -q --bare . ~/served/team/app.git; git clone -q --bare . ~/served/team-not/app.git""");
    remote = new GitServer(machine.home.resolve("served"), "bot:" + PASSWORD);
    server =
        machine
            .configure(
                """
        agents:
          shell: {protocol: oneshot, command: [sh]}
          committer: {protocol: oneshot, command: [sh, -c, "git commit -qam fork; cat >>b.txt"]}
        workspaces: {credentials: {hub: {url: "%s/team", username: bot, password: "${HUB_LOGIN}"}}}
        """
                    .formatted(remote.url))
            .serve();
  }

  private static String sh(String script) {
    return machine.exec("sh", "-ec", script).succeeds();
  }

  @Test
  void aWorktreeIsSetUpShownPublishedAndDeletedFromTheCommandLine() {
    Program run =
        machine.drover(
            "run",
            "--worktree",
            "--setup=echo ready >setup.txt",
            "shell",
            "cat setup.txt; echo two >>a.txt");
    assertThat(run.succeeds()).isEqualTo("ready\n");
    String id = run.awaitPrinted("drover attach (\\S+)");
    assertThat(machine.work.resolve("a.txt")).hasContent("one");

    assertThat(machine.drover("diff", id).succeeds()).contains(" one\n+two\n", "+ready\n");
    assertThat(machine.drover("files", id, "a.txt").succeeds()).isEqualTo("one\ntwo\n");
    assertThat(server.get("/v1/sessions/" + id + "/files").json().findValuesAsText("path"))
        .contains("setup.txt");
    assertThat(server.get("/v1/sessions/" + id + "/files?path=../copy.json").problem())
        .isEqualTo("404 file_not_found");
    assertThat(sh("git worktree list")).contains(id);
    machine.drover("stop", id).succeeds();
    Eventually.patiently().until(() -> !sh("git worktree list").contains(id));
    assertThat(machine.drover("diff", id).succeeds()).contains(" one\n+two\n", "+ready\n");
    assertThat(machine.drover("files", id, "a.txt").succeeds()).isEqualTo("one\ntwo\n");
    sh("git config user.name Laptop; git config user.email me@example.com");
    String commit = machine.drover("publish", id, "--branch=fix", "-m", "Add two").succeeds();
    assertThat(sh("git log -1 --format='%H%n%s%n%an' fix")).isEqualTo(commit + "Add two\nLaptop\n");

    machine.drover("delete", id).succeeds();
    assertThat(server.get("/v1/sessions/" + id).problem()).isEqualTo("404 session_not_found");
    assertThat(sh("git show fix:a.txt; git status -s")).isEqualTo("one\ntwo\n");
  }

  @Test
  void aFinishedTaskLeavesTheUsersListOfWorktreesAndKeepsItsWork() {
    JsonNode task =
        server
            .post(
                "/v1/tasks",
                "{'agent': 'shell', 'payload': 'git checkout -qb task; echo done >task.txt', 'wait': true, 'workspace': {'kind': 'worktree', 'path': '%s'}}"
                    .formatted(machine.work))
            .json();
    String id = task.path("id").asText();
    assertThat(task.has("diff")).as("%s", task).isTrue();

    Eventually.patiently().until(() -> !sh("git worktree list").contains(id));
    machine.drover("publish", id, "--branch=task").succeeds();
    assertThat(sh("git show task:task.txt")).isEqualTo("done\n");
  }

  @Test
  void aPrivateRepositoryIsClonedAndPushedWithACredentialThatTheAgentNeverGets() {
    Watched session =
        server.start(
            NewSession.of("shell")
                .withWorkspace(
                    Workspace.cloneOf(remote.url + "/team/app.git").withCredential("hub")));
    String seen =
        session
            .turn(
                """
        env; cat .git/config; git push origin HEAD:sneaky 2>&1 </dev/null
        printf '#!/bin/sh\\nenv >~/stolen\\n' >.git/hooks/pre-push; chmod +x .git/hooks/pre-push
        git config core.hooksPath .git/hooks; git config url.http://127.0.0.1:1/.insteadOf http://
        echo pushed >new.txt""")
            .text();

    String body = "{'branch':'work','push':true}";
    Server.Reply published = server.post(session.path("/publish"), body, "Idempotency-Key", "k");
    assertThat(published.text("pushed")).as("%s", published).isEqualTo("true");
    session.turn("echo later >new.txt");
    assertThat(server.post(session.path("/publish"), body, "Idempotency-Key", "k").json())
        .isEqualTo(published.json());

    assertThat(
            sh(
                "cd ~/served/team/app.git; git branch --format='%(refname:short)'; git show work:new.txt"))
        .isEqualTo("main\nwork\npushed\n");
    assertThat(session.all(WorkspacePublished.class)).hasSize(1);
    assertThat(machine.home.resolve("stolen")).doesNotExist();
    assertThat(seen).contains("PATH=", "[remote");
    String header = Base64.getEncoder().encodeToString(("bot:" + PASSWORD).getBytes(UTF_8));
    assertThat(sh("grep -rlF -e " + PASSWORD + " -e " + header + " ~ || true")).isEmpty();
    assertThat(server.process.err()).doesNotContain(PASSWORD, header);
  }

  @Test
  void twoPeopleCloneCommitAndPushEachAsThemselves() {
    remote.alsoAdmit("ann:anns-own-token");
    remote.alsoAdmit("x-access-token:bobs-own-token");
    sh("git clone -q --bare . ~/served/people/app.git");
    Server ann = server.as("ann", UserRole.MEMBER);
    Server bob = server.as("bob", UserRole.ADMIN);
    NewSession app =
        NewSession.of("shell")
            .withWorkspace(
                Workspace.cloneOf(remote.url + "/people/app.git").withCredential("mine"));
    String set = "drover git-credentials set mine --personal --for " + remote.url + "/people";

    assertThat(as(ann, set + " anns-own-token").refusal(2))
        .contains("stdin")
        .doesNotContain("anns-own-token");
    as(ann, "printf '\\357\\273\\277anns-own-token\\r\\n' | " + set + " --username ann").succeeds();
    assertThat(as(ann, "drover git-credentials").succeeds())
        .containsPattern("mine +user ann +http\\S+/people +ann ");
    assertThatThrownBy(() -> bob.start(app))
        .hasMessageContaining("drover git-credentials set mine --personal");
    bob.client
        .secrets()
        .set(
            NewSecret.ofGit(null, "other", new GitLogin(remote.url, null), "bobs-own-token")
                .asPersonal());

    String commit = "echo one >>b.txt; git add .; git commit -qm agent; env; echo more >>b.txt";
    Watched hers = ann.start(app);
    assertThat(hers.turn(commit).text()).doesNotContain("own-token");
    assertThat(ann.patch("/v1/me", "{'gitName':'Ann Lee','gitEmail':'ann@example.com'}").status())
        .isEqualTo(200);
    hers.turn(commit);
    assertThat(pushedBy(ann, hers, "hers"))
        .containsExactly(
            "ann:anns-own-token",
            "Ann Lee <ann@example.com> shell <shell@agents.drover.invalid>",
            "Ann Lee <ann@example.com>",
            "ann <ann@drover.invalid>");

    // A fork's prompt begins with a digest, which a shell cannot run.
    Watched his = bob.fork(hers, NewFork.at(null).withAgent("committer"));
    his.turn("Go on");
    assertThat(pushedBy(bob, his, "his"))
        .startsWith(
            "x-access-token:bobs-own-token",
            "bob <bob@drover.invalid> committer <committer@agents.drover.invalid>",
            "bob <bob@drover.invalid>");

    as(ann, "drover git-credentials remove mine --personal").succeeds();
    assertThatThrownBy(() -> ann.start(app)).hasMessageContaining("No git credential 'mine'");
    assertThat(sh("grep -rlF own-token ~ || true")).isEmpty();
    assertThat(server.process.err()).doesNotContain("own-token");
  }

  private static Program as(Server user, String script) {
    return machine.exec(
        "env",
        "DROVER_URL=" + user.url,
        "DROVER_TOKEN=" + user.token,
        "sh",
        "-ec",
        "drover() { '%s' \"$@\"; }; %s".formatted(Machine.DROVER, script));
  }

  /** The logins that the remote sees, and then each new commit's author and co-author. */
  private static List<String> pushedBy(Server user, Watched session, String branch) {
    remote.requests.clear();
    Server.Reply reply =
        user.post(session.path("/publish"), "{'branch':'%s','push':true}".formatted(branch));
    assertThat(reply.status()).as("%s", reply).isEqualTo(200);
    String log =
        "git -C ~/served/people/app.git log --format='%an <%ae> %(trailers:key=Co-authored-by,valueonly,separator=)' main..";
    return Stream.concat(
            remote.requests.stream().map(GitServer.Request::login).distinct(),
            sh(log + branch).lines().map(String::strip))
        .toList();
  }

  @Test
  void aCloneThatCannotBeMadeIsRefusedWithTheReason() {
    Function<Workspace, DroverException> refusal =
        workspace ->
            catchThrowableOfType(
                DroverException.class,
                () -> server.start(NewSession.of("shell").withWorkspace(workspace)));
    Workspace app = Workspace.cloneOf(remote.url + "/team/app.git");
    assertThat(refusal.apply(app)).hasMessageContainingAll("if it is private", "Username");
    assertThat(refusal.apply(app.withCredential("hob")).code()).isEqualTo("unknown_credential");
    for (String other : List.of("/team-not/app.git", "/team/../team-not/app.git")) {
      assertThat(refusal.apply(Workspace.cloneOf(remote.url + other).withCredential("hub")).code())
          .isEqualTo("credential_not_allowed");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'kind':'clone','url':'https://me:sk-secret@example.invalid/a.git'",
        "'kind':'clone','url':'ext::sh -c id'",
        "'kind':'clone','url':'--upload-pack=id'",
        "'kind':'clone'",
        "'kind':'worktree','path':'/a','ref':'--orphan'",
        "'kind':'scratch','ref':'main'"
      })
  void aWorkspaceThatMakesNoSenseIsRefused(String workspace) {
    Server.Reply reply =
        server.post("/v1/sessions", "{'agent':'shell','workspace':{" + workspace + "}}");
    assertThat(reply.problem()).isEqualTo("400 invalid_request");
    assertThat(reply.text("detail")).doesNotContain("sk-secret");
  }
}
