package dev.drover.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.launcher.rig.GitServer;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Program;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.api.ChangedFile;
import dev.drover.model.api.DiffScope;
import dev.drover.model.api.NewFork;
import dev.drover.model.api.NewSession;
import dev.drover.model.api.Rebase;
import dev.drover.model.api.RebaseResult;
import dev.drover.model.event.Payload.WorkspacePublished;
import dev.drover.model.event.Payload.WorkspaceRebased;
import dev.drover.model.event.Workspace;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Publishing and rebasing in bubblewrap, and to a server that wants a login for git and for LFS.
 */
@Tag("tools")
class PublishIT {
  private static final String GIT =
      "git() { command git -c user.name=T -c user.email=t@example.com \"$@\"; }\n";
  private static final String LFS_CONTENTS = "find lfs/objects -type f -exec cat {} + | sort";

  @AutoClose private static GitServer forge;
  @AutoClose private static GitServer storage;
  @AutoClose private static Machine machine;
  private static Server server;

  @BeforeAll
  static void start(@TempDir Path directory) throws IOException {
    machine = new Machine(directory);
    sh(
        """
        git init -qb main; echo '*.bin filter=lfs -text' >.gitattributes; git add .; git commit -qm first
        for name in team/lfs team/moved team/frozen team/lease team/rebase user; do git clone -q --bare . ~/served/$name.git; done
        git remote add origin ~/served/user.git""");
    forge = new GitServer(machine.home.resolve("served"), "bot:secret");
    storage = new GitServer(machine.home.resolve("served"), null);
    forge.keepLfsObjectsAt(storage);
    server =
        machine
            .set("HUB_LOGIN", "secret")
            .configure(
                """
        agents:
          shell: {protocol: oneshot, command: [sh]}
          fixer:
            protocol: oneshot
            command: [sh, -c, 'p=$(cat); case $p in "Your work"*) echo "$p"; echo both >work;; *) sh -c "$p";; esac']
        workspaces: {credentials: {hub: {url: "%s/team", username: bot, password: "${HUB_LOGIN}"}}}
        """
                    .formatted(forge.url))
            .serve();
  }

  private static String sh(String script) {
    return machine.exec("sh", "-ec", GIT + script).succeeds();
  }

  private static Watched sandboxed(Workspace workspace) {
    return server.start(NewSession.of("shell").withSandbox("bubblewrap").withWorkspace(workspace));
  }

  private static Watched cloneOf(String name) {
    return sandboxed(Workspace.cloneOf(forge.url + "/team/" + name + ".git").withCredential("hub"));
  }

  private static void turn(Watched session, String script) {
    assertThat(session.turn("set -e\n" + GIT + script).error()).as(session.printed()).isNull();
  }

  private static Program publish(Watched session, String option) {
    return machine.drover("publish", session.id.value(), "--branch=fix", "--push", option);
  }

  /** The last line of stderr, as a slow publish first prints its progress there. */
  private static String refusal(Watched session, String option) {
    Program command = publish(session, option).finish();
    assertThat(command.exitCode()).as("%s", command).isEqualTo(1);
    return command.err().lines().reduce("", (earlier, later) -> later);
  }

  @Test
  void lfsContentIsUploadedAndTheStorageThatTheServerNamesGetsNoLogin() {
    Watched session = cloneOf("lfs");
    turn(session, "echo big >a.bin");
    publish(session, "-mBig").succeeds();

    assertThat(sh("cd ~/served/team/lfs.git; " + LFS_CONTENTS)).isEqualTo("big\n");
    assertThat(storage.requests).isNotEmpty().allMatch(request -> request.authorization() == null);
  }

  @Test
  void anLfsServerThatTheRepositoryNamesMustBeCoveredByTheCredential() {
    Watched session = cloneOf("moved");
    String name = "git config -f .lfsconfig lfs.url " + forge.url + "/%s.git/info/lfs\n";
    turn(session, name.formatted("other") + "echo big >a.bin");

    assertThat(refusal(session, "-mBig")).contains("the push failed", ".lfsconfig");
    assertThat(forge.requests).noneMatch(request -> request.path().startsWith("/other"));
    assertThat(sh("git -C ~/served/team/moved.git branch --list fix")).isEmpty();

    turn(session, name.formatted("team/assets"));
    publish(session, "-mBig").succeeds();
    assertThat(sh("cd ~/served/team/assets.git; " + LFS_CONTENTS)).isEqualTo("big\n");
  }

  @Test
  void aFailedPushIsAnErrorAndAnEventAndLeavesItsKeyForARepeat() {
    Watched session = cloneOf("frozen");
    turn(session, "echo work >work");
    sh("git -C ~/served/team/frozen.git config receive.maxInputSize 1");
    String body = "{'branch':'fix','push':true}";

    Server.Reply failed = server.post(session.path("/publish"), body, "Idempotency-Key", "k");
    assertThat(failed.problem()).isEqualTo("409 git_failed");
    WorkspacePublished half = session.first(WorkspacePublished.class);
    assertThat(half.pushed()).isFalse();
    assertThat(failed.text("detail")).isEqualTo(half.pushError().message()).contains(half.commit());

    sh("git -C ~/served/team/frozen.git config --unset receive.maxInputSize");
    Server.Reply repeated = server.post(session.path("/publish"), body, "Idempotency-Key", "k");
    assertThat(repeated.text("pushed")).as("%s", repeated).isEqualTo("true");
    assertThat(sh("git -C ~/served/team/frozen.git rev-parse fix").strip())
        .isEqualTo(half.commit());
  }

  @Test
  void aPrivateBranchIsReplacedUntilSomeoneElsePushesToIt() {
    Watched session = cloneOf("lease");
    turn(session, "echo work >work; git add .; git commit -qm work");
    String first = publish(session, "-mUnused").succeeds().strip();
    turn(session, "git commit -q --amend -m amended");

    assertThat(refusal(session, "-mUnused")).contains("replace");
    Program replacing = publish(session, "--replace");
    replacing.succeeds();
    assertThat(replacing.err()).contains("It replaces " + first);

    sh(
        "cd ~/served/team/lease.git; git branch -f fix $(git commit-tree -p fix -m theirs fix^{tree})");
    turn(session, "git commit -q --amend -m again");
    assertThat(refusal(session, "--replace")).contains("did not publish");
    assertThat(sh("git -C ~/served/team/lease.git log --format=%s fix"))
        .isEqualTo("theirs\namended\nfirst\n");
  }

  @Test
  void aRebasesConflictsAreGivenUpOrHandedToTheAgentAndAForkHasThem() {
    Workspace clone = Workspace.cloneOf(forge.url + "/team/rebase.git").withCredential("hub");
    Watched session =
        server.start(NewSession.of("fixer").withSandbox("bubblewrap").withWorkspace(clone));
    String id = session.id.value();
    turn(session, "echo mine >work; git add .; git commit -qm work");
    publish(session, "-mUnused").succeeds();
    sh(
        """
        git clone -q ~/served/team/rebase.git ~/colleague; cd ~/colleague
        echo theirs | tee work >theirs; git add .; git commit -qm upstream; git push -q""");

    Program conflicted = machine.drover("rebase", id).finish();
    assertThat(conflicted.exitCode()).as("%s", conflicted).isEqualTo(1);
    assertThat(conflicted.out()).isEqualTo("work\n");
    assertThat(conflicted.err()).contains("Rebased onto origin/main", "--resolve", "--abort");

    Watched fork = server.fork(session, NewFork.at(null));
    assertThat(server.client.changes(fork.id, DiffScope.ALL).currentBase())
        .isEqualTo(session.first(WorkspaceRebased.class).base());
    String abort = "{'abort':true}";
    Server.Reply aborted = server.post(fork.path("/rebase"), abort, "Idempotency-Key", "abort");
    assertThat(fork.file("work")).as("%s", aborted).isEqualTo("mine\n");
    assertThat(server.post(fork.path("/rebase"), abort, "Idempotency-Key", "abort").json())
        .isEqualTo(aborted.json());

    RebaseResult handed = server.client.rebase(session.id, Rebase.ONTO_TARGET.resolving());
    assertThat(session.endOf(handed.prompt()).text()).contains("- \"work\"");
    assertThat(server.client.changes(session.id, DiffScope.ALL).files())
        .extracting(ChangedFile::path)
        .containsExactly("work");
    assertThat(machine.drover("logs", id).succeeds()).containsOnlyOnce("with conflicts in work.");
    assertThat(refusal(session, "-mUnused")).contains("--replace");
    publish(session, "--replace").succeeds();
    assertThat(sh("cd ~/served/team/rebase.git; git log --format=%s fix; git show fix:work"))
        .isEqualTo("work\nupstream\nfirst\nboth\n");
  }

  @Test
  void aSandboxedWorktreePublishesToTheUsersRepositoryWhichRunsNothingOfTheAgents() {
    Watched session = sandboxed(Workspace.worktree(machine.work.toString()));
    Path mark = machine.home.resolve("escaped");
    turn(
        session,
        """
        echo work >work; git add .; git commit -qm work; echo big >a.bin
        git config remote.origin.receivepack 'touch %1$s; git receive-pack'
        git config uploadpack.packObjectsHook 'touch %1$s;'
        """
            .formatted(mark));
    publish(session, "-mBig").succeeds();

    assertThat(sh("git log --format=%s fix; cd .git; " + LFS_CONTENTS))
        .isEqualTo("Big\nwork\nfirst\nbig\n");
    assertThat(sh("cd ~/served/user.git; git show fix:work; " + LFS_CONTENTS))
        .isEqualTo("work\nbig\n");
    assertThat(mark).doesNotExist();
  }
}
