package dev.drover.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.launcher.rig.Eventually;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.api.NewSession;
import dev.drover.model.event.Payload.CheckpointSaved;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.event.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Sessions in the real bubblewrap, with a shell for an agent. */
@Tag("tools")
class SandboxIT {
  private static final NewSession SANDBOXED = NewSession.of("shell").withSandbox("bubblewrap");
  @AutoClose private static Machine machine;
  private static Server server;
  private static Path scripts;

  @BeforeAll
  static void serve(@TempDir Path directory) {
    scripts = directory.resolve("scripts");
    Machine.write(scripts.resolve("bot.sh"), "ls \"${0%/*}\"; [ ! -w \"$0\" ] || echo writable");
    Machine.write(scripts.resolve("notes"), "private");
    machine =
        new Machine(directory)
            .configure(
                """
        agents:
          shell: {protocol: oneshot, command: [sh], auth: {mode: external}, profile: {credentials: .bot/auth.json}}
          scripted: {protocol: oneshot, command: [sh, -e, "%s/bot.sh"]}
          linked: {protocol: oneshot, command: [cat, "%1$s/link"]}
          reader: {protocol: oneshot, command: [cat, "{prompt}"]}
        """
                    .formatted(scripts));
    Machine.write(machine.home.resolve(".bot/auth.json"), "{}");
    Machine.write(machine.home.resolve("diary"), "private");
    server = machine.serve();
  }

  /** Prints the names of those that exist. */
  private static String look(Path... files) {
    return Stream.of(files)
        .map(file -> "[ ! -e '%s' ] || echo %s".formatted(file, file.getFileName()))
        .collect(Collectors.joining("\n", "", "\n"));
  }

  @Test
  void theAgentAndItsSetUpSeeTheirWorkspaceAndOwnHomeAndNotDroversData() {
    String look =
        look(
            machine.data.resolve("token"),
            machine.data.resolve("keyset"),
            machine.data.resolve("broker"),
            machine.home.resolve("diary"),
            machine.work);
    assertThat(server.answer(NewSession.of("shell"), look).lines()).as("on the host").hasSize(5);

    Workspace place =
        Workspace.directory(machine.work.toString()).withSetup("(" + look + ") >seen");
    assertThat(
            server.answer(SANDBOXED.withWorkspace(place), look + "ls -A ~; cat ~/.bot/auth.json"))
        .isEqualTo("my work\n.bot\n.config\n{}");
    assertThat(machine.work.resolve("seen")).hasContent("my work");
  }

  @Test
  void anAgentReadsItsScriptButNotTheFilesBesideIt() {
    NewSession scripted = NewSession.of("scripted").withSandbox("bubblewrap");
    assertThat(server.answer(scripted, "hello")).isEqualTo("bot.sh");
    assertThat(server.answer(scripted.withWorkspace(Workspace.directory(scripts.toString())), "hi"))
        .as("in its own workspace")
        .isEqualTo("bot.sh\nnotes\nwritable");
  }

  @Test
  void aScriptThatHasBecomeALinkShowsNoFile() throws IOException {
    Path link = Files.createSymbolicLink(scripts.resolve("link"), scripts.resolve("notes"));
    try {
      assertThat(server.answer(NewSession.of("linked"), "hi"))
          .as("on the host")
          .isEqualTo("private");
      assertThat(
              server.start(NewSession.of("linked").withSandbox("bubblewrap")).turn("hi").status())
          .isEqualTo(TurnStatus.FAILED);
    } finally {
      Files.delete(link);
    }
  }

  @Test
  void aPromptInTheScriptsPlaceShowsNoFile() {
    String notes = scripts.resolve("notes").toString();
    assertThat(server.answer(NewSession.of("reader"), notes))
        .as("on the host")
        .isEqualTo("private");
    assertThat(server.start(NewSession.of("reader").withSandbox("bubblewrap")).turn(notes).status())
        .isEqualTo(TurnStatus.FAILED);
  }

  @Test
  void aHomeLastsForOneSessionUnlessItsProjectKeepsIt() {
    server.post("/v1/projects", "{'id': 'kept', 'sandbox': 'bubblewrap', 'keepSandbox': true}");
    NewSession kept = NewSession.of("shell").withProject("kept");
    String count = "echo >>~/visits; wc -l <~/visits";
    assertThat(
            Stream.of(SANDBOXED, SANDBOXED, kept, kept)
                .map(session -> server.answer(session, count)))
        .containsExactly("1", "1", "1", "2");
    assertThat(
            server
                .post("/v1/sessions", "{'agent': 'shell', 'project': 'kept', 'sandbox': 'host'}")
                .status())
        .isEqualTo(400);
  }

  @Test
  void aWorktreeSeesNoOtherSessionsCommitsButFollowsItsTargetAndIsPublished() {
    Path repository = machine.home.resolve("team");
    String commit = "git -c user.name=a -c user.email=a@b commit -q --allow-empty -m ";
    machine
        .exec("sh", "-ec", "git init -qb main ../team; cd ../team;" + commit + "first")
        .succeeds();
    Workspace place = Workspace.worktree(repository.toString());
    server.answer(
        NewSession.of("shell").withWorkspace(place), commit + "hosted; git branch hosted");
    server.answer(SANDBOXED.withWorkspace(place), commit + "sandboxed; git branch sandboxed");

    Watched session = server.start(SANDBOXED.withWorkspace(place));
    String look = look(repository.resolve(".git")) + "git log --all --reflog --format=%s";
    assertThat(session.turn(look).text()).isEqualTo("first\n");

    machine.exec("sh", "-ec", "cd ../team;" + commit + "second").succeeds();
    session.turn(
        "echo ours >ours; git add .;"
            + commit
            + "ours; git -c user.name=a -c user.email=a@b rebase -q main");
    machine.drover("publish", session.id.value(), "--branch=fix").succeeds();
    assertThat(machine.exec("git", "-C", "../team", "log", "--format=%s", "fix").succeeds())
        .isEqualTo("ours\nsecond\nfirst\n");
  }

  @Test
  void anAgentInTheUsersRepositoryCommitsButGetsAtNoHookOrSettingAndLeavesNothingBehind() {
    machine
        .exec(
            "sh",
            "-ec",
            "git init -q ../mine; git -C ../mine remote add origin https://me:sesame@example.com/a")
        .succeeds();
    Path repository = machine.home.resolve("mine");
    Workspace place = Workspace.directory(repository.toString());
    String script =
        """
        git commit -qm one --allow-empty && echo committed; git remote get-url origin
        touch .git/hooks/pre-push 2>/dev/null || echo refused""";
    Watched session = server.start(SANDBOXED.withWorkspace(place));
    assertThat(session.turn(script).text())
        .isEqualTo("committed\nhttps://example.com/a\nrefused\n");
    assertThat(repository.resolve(".git/commondir")).exists();

    machine.drover("stop", session.id.value()).succeeds();
    Eventually.patiently().until(() -> Files.notExists(repository.resolve(".git/commondir")));
  }

  @Test
  void theGitThatSavesAWorkspaceRunsInTheSandboxToo() {
    Path repository = machine.home.resolve("repository");
    machine
        .exec(
            "sh",
            "-c",
            "git init -q ../repository && git -C ../repository -c user.name=a -c user.email=a@b commit -qm first --allow-empty")
        .succeeds();
    Path outside = machine.home.resolve("written by a filter");
    for (Workspace place :
        List.of(
            Workspace.cloneOf(repository.toString()), Workspace.worktree(repository.toString()))) {
      Watched session = server.start(SANDBOXED.withWorkspace(place));
      TurnCompleted turn =
          session.turn(
              """
          echo one >committed && git add . && git commit -qm second
          git config filter.own.clean "touch '%s'; echo filtered"
          echo 'notes filter=own' >.gitattributes; echo two >notes"""
                  .formatted(outside));
      assertThat(turn.status()).as("%s", session).isEqualTo(TurnStatus.SUCCEEDED);
      assertThat(session.all(CheckpointSaved.class)).as("%s", session).hasSize(1);
      assertThat(new String(server.client.diff(session.id), UTF_8)).contains("+one", "+filtered");
      server.client.delete(session.id);
      Eventually.patiently()
          .until(() -> Files.notExists(machine.data.resolve("worker/sessions/" + session.id)));
    }
    assertThat(outside).doesNotExist();
  }
}
