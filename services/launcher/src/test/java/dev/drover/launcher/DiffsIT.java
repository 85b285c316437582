package dev.drover.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.launcher.rig.Grpc;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Program;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.PromptId;
import dev.drover.model.api.ChangedFile;
import dev.drover.model.api.DiffScope;
import dev.drover.model.api.NewSession;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.event.Workspace;
import dev.drover.model.json.Json;
import dev.drover.proto.v1.CompareRequest;
import dev.drover.proto.v1.WorkspaceChanges;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A worker reads files and a gateway reads checkpoints, and the two give the same diffs. */
@Tag("slow")
class DiffsIT {
  @AutoClose private static Machine machine;
  private static Server server;

  @BeforeAll
  static void start(@TempDir Path directory) {
    machine = new Machine(directory);
    sh(
        """
        git config --global user.name T; git config --global user.email t@example.com
        git config --global protocol.file.allow always; git config --global core.autocrlf true
        git init -q ~/lib; echo 1 >~/lib/one; git -C ~/lib add .; git -C ~/lib commit -qm one""");
    server = machine.configure("agents: {shell: {protocol: oneshot, command: [sh]}}").serve();
  }

  @ParameterizedTest
  @EnumSource(Workspace.Kind.class)
  void aFirstTurnsDiffIsTheWorkersOwn(Workspace.Kind kind) {
    String repository = repository(kind.name());
    Workspace workspace =
        switch (kind) {
          case DIRECTORY -> Workspace.directory(repository + "/dir");
          case WORKTREE -> Workspace.worktree(repository).withSetup("git submodule update --init");
          case CLONE -> Workspace.cloneOf(repository).withSetup("git submodule update --init");
          case SCRATCH -> Workspace.SCRATCH;
        };
    Watched session = server.start(NewSession.of("shell").withWorkspace(workspace));

    PromptId turn =
        run(
            session,
            """
            test ! -e long || mv long moved; test ! -e lib || echo 2 >>lib/one
            printf 'more\\r\\n' >>run.bat; echo 'out*' >>.gitignore; echo x >out; ln -s out link
            git init -q app; echo x >app/main.c; printf 'a\\0b' >"$(printf 'caf\\351')"; chmod +x caf*""");

    String live = patch(session, DiffScope.ALL);
    assertThat(live)
        .contains("app/main.c", "caf\\351", "new file mode 120000")
        .doesNotContain("/out\n");
    assertThat(patch(session, DiffScope.ALL.withTurn(turn))).isEqualTo(live);
    assertThat(server.client.changes(session.id, DiffScope.ALL.withTurn(turn)))
        .isEqualTo(server.client.changes(session.id, DiffScope.ALL));
  }

  @Test
  void eachTurnShowsOnlyItsOwnWorkOnEveryFace() {
    Workspace scratch = Workspace.SCRATCH.withSetup("echo s >set-up");
    Watched session = server.start(NewSession.of("shell").withWorkspace(scratch));
    PromptId first = run(session, "seq 20 >a; echo b >b");
    PromptId second = run(session, "mv a c; echo 21 >>c");
    PromptId idle = run(session, "true");
    String id = session.id.value();

    assertThat(paths(session, DiffScope.ALL.withTurn(first))).containsExactly("a", "b");
    assertThat(paths(session, DiffScope.ALL.withTurn(idle))).isEmpty();
    assertThat(server.get(session.path("/changes?turn=" + second)).json().toString())
        .startsWith(
            "{'files':[{'path':'c','oldPath':'a','status':'renamed','added':1,'removed':0,'binary':false,'fingerprint':"
                .replace('\'', '"'));
    assertThat(machine.drover("diff", id, "a", "--turn", second.value(), "--side=old").succeeds())
        .endsWith("\n20\n");
    assertThat(machine.drover("diff", id, "c", "--side=new").succeeds()).endsWith("\n21\n");
    assertThat(server.get(session.path("/content?path=c&side=old")).problem())
        .isEqualTo("404 file_not_found");
    assertThat(server.get(session.path("/content?path=c")).problem())
        .isEqualTo("400 invalid_request");
    assertThat(server.get(session.path("/content?side=new")).problem())
        .isEqualTo("400 invalid_request");
    assertThat(server.text(server.request(session.path("/diff?path=./b&turn=" + first))).body())
        .containsOnlyOnce("diff --git")
        .endsWith("+b\n");
    assertThat(server.get(session.path("/changes?base=last")).problem())
        .isEqualTo("400 invalid_request");
    try (Grpc grpc = new Grpc(server)) {
      CompareRequest.Builder request =
          CompareRequest.newBuilder().setSession(id).setTurn(second.value());
      assertThat(grpc.unary("Changes", request, WorkspaceChanges.getDefaultInstance()).getFiles(0))
          .matches(file -> file.getStatus().equals("renamed") && file.getOldPath().equals("a"));
    }
    assertThat(machine.drover("logs", id).succeeds())
        .containsSubsequence("Turn " + first, "Turn " + second, "Turn " + idle);
    assertThat(machine.drover("diff", id, "--turn", second.value(), "--stat").succeeds())
        .isEqualTo("renamed   a => c  +1 -0\n1 file changed, +1 -0\n")
        .isEqualTo(machine.drover("diff", id, "--turn", "2", "--stat").succeeds());
  }

  @Test
  void aTasksDiffComesFromItsCheckpointAndApplies() {
    String repository = repository("task");
    Program task =
        machine.drover(
            "dispatch",
            "--agent=shell",
            "--repo=" + repository,
            "--json",
            "mv long dir/moved; git init -q app; echo x >app/main.c");
    String id = Json.parseObject(task.succeeds().getBytes(UTF_8)).path("id").asText();
    String blob = server.get("/v1/tasks/" + id).json().at("/diff/blob").asText();

    Machine.write(
        machine.work.resolve("patch"), server.text(server.request("/v1/blobs/" + blob)).body());
    assertThat(
            machine
                .exec("sh", "-ec", "cd task; git apply --index ../patch; git status -s")
                .succeeds())
        .isEqualTo("A  app/main.c\nR  long -> dir/moved\n");
  }

  @Test
  void afterARebaseTheCommandLineSaysThatTheBasesDiffer() {
    String repository = repository("rebased");
    Watched session =
        server.start(NewSession.of("shell").withWorkspace(Workspace.worktree(repository)));
    run(session, "echo x >mine; git add mine; git commit -qm mine");
    sh("cd rebased; echo y >theirs; git add theirs; git commit -qm theirs");
    run(session, "git rebase -q main; truncate -s 101M huge");

    assertThat(paths(session, DiffScope.ALL)).containsExactly("huge", "mine");
    Program plain = machine.drover("diff", session.id.value());
    assertThat(plain.succeeds()).contains("b/mine", "b/theirs");
    assertThat(plain.err()).contains("Add --base current", "larger than 100 MiB: huge");
    Program current = machine.drover("diff", session.id.value(), "--base", "current");
    assertThat(current.succeeds()).contains("b/mine").doesNotContain("theirs");
    assertThat(current.err()).doesNotContain("--base", "LFS");
  }

  @Test
  void theCommandLineSaysThatAPatchLacksLfsContent() {
    Watched session = server.start(NewSession.of("shell").withWorkspace(Workspace.SCRATCH));
    PromptId turn = run(session, "echo '*.bin filter=lfs -text' >.gitattributes; echo big >a.bin");

    Program diff = machine.drover("diff", session.id.value(), "--turn", turn.value());

    assertThat(diff.succeeds()).contains("+oid sha256:");
    assertThat(diff.err()).contains("LFS pointers", "GIT_LFS_SKIP_SMUDGE=1");
  }

  private static String repository(String name) {
    sh(
        """
        git init -qb main %1$s; cd %1$s; mkdir dir; echo '*.bat eol=crlf' >.gitattributes
        for place in . dir; do seq 50 >$place/long; printf 'first\\r\\n' >$place/run.bat; done
        git submodule -q add ~/lib lib; git add .; git commit -qm first"""
            .formatted(name));
    return machine.work.resolve(name).toString();
  }

  private static PromptId run(Watched session, String script) {
    PromptId turn = session.prompt("set -e; " + script);
    assertThat(session.endOf(turn).status()).as("%s", session).isEqualTo(TurnStatus.SUCCEEDED);
    return turn;
  }

  private static String patch(Watched session, DiffScope scope) {
    return new String(server.client.diff(session.id, scope), UTF_8);
  }

  private static List<String> paths(Watched session, DiffScope scope) {
    return server.client.changes(session.id, scope).files().stream()
        .map(ChangedFile::path)
        .toList();
  }

  private static void sh(String script) {
    machine.exec("sh", "-ec", script).succeeds();
  }
}
