package dev.drover.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.launcher.rig.Eventually;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Program;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Tmux;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.DroverException;
import dev.drover.model.api.AgentView;
import dev.drover.model.api.ChannelRequest;
import dev.drover.model.api.ExecResult;
import dev.drover.model.api.UserRole;
import dev.drover.model.event.Access;
import dev.drover.model.event.Payload.CheckpointSaved;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Commands, terminals and ports in confined sessions, through the command line and a real tmux. */
@Tag("tools")
class ChannelsIT {
  private static final String DROVER = "'" + Machine.DROVER + "' ";

  /**
   * After a command in tmux, prints its exit code and whether the terminal's modes are as before.
   */
  private static final String WATCHED =
      "before=$(stty -g); %s; code=$?; [ $before = $(stty -g) ] && echo restored; (exit $code)";

  /**
   * A script that serves a page of 50 files on port 3000. Asked over its WebSocket, the page says
   * how many it has run, and the server keeps the answer in {@code heard}.
   */
  private static final String SITE =
      """
      for n in $(seq 50); do echo 'window.ran = (window.ran ?? 0) + 1' >$n.js; echo "<script src=$n.js></script>"; done >index.html
      echo '<script>new WebSocket(`ws://${location.host}/ws`).onmessage = (e) => e.target.send(`${e.data} ${ran}`)</script>' >>index.html
      websocketd --address=127.0.0.1 --port=3000 --staticdir=. sh -c 'echo ran; read -r answer; echo $answer >heard'
      """;

  private static final String CURL = "curl -sS --noproxy '*' ";
  private static final String CURL_ONCE_UP =
      CURL + "--retry 60 --retry-delay 1 --retry-all-errors ";

  @AutoClose private static Machine machine;
  private static Server server;

  @TempDir private Path directory;

  @BeforeAll
  static void start(@TempDir Path directory) {
    machine =
        new Machine(directory)
            .set("SHELL", "/bin/sh")
            .configure(
                """
                agents:
                  shell: {protocol: oneshot, command: [sh]}
                  lines: {protocol: lines, command: [sh]}
                """);
    server = machine.serve("serve", "--confine");
    server.agent("shell", AgentView::ready);
    server.agent("lines", AgentView::ready);
  }

  @Test
  void aRealEditorRunsInTheShellThroughAResizeAndCtrlC() {
    Watched session = server.start("shell");
    try (Tmux tmux = tmux(DROVER + "shell " + session.id)) {
      tmux.expect("[$#]$");
      tmux.type("PS1='$ '", "Enter");
      tmux.expect("\n[$]$");
      tmux.type("echo $(stty size) $(cat /proc/1/comm); vim -u NONE -N notes.txt", "Enter");
      tmux.expect("\"notes.txt\" \\[New");
      tmux.run("resize-window", "-x", "100", "-y", "30");
      tmux.expect("^(\n~){28}(?!\n~)");
      tmux.type("i", "héllo wrld", "Left", "Left", "Left", "o", "Escape");
      tmux.type(":put =&columns", "Enter", ":wq", "Enter");
      tmux.expect("50 80 bwrap\n.*[$#]$");

      tmux.type("sh -c 'echo sleep''ing; exec sleep 600'", "Enter");
      tmux.expect("sleeping$");
      tmux.type("C-c");
      tmux.expect("\\^C\n.*[$#]$");
      tmux.type("exit $(($? + 1 - 128))", "Enter");
      tmux.expect("\nrestored\nexit 3$");
    }
    assertThat(session.file("notes.txt")).isEqualTo("héllo world\n100\n");
  }

  @Test
  void execWakesASessionAndItsChangeIsInTheDiffAndInACheckpoint() {
    Watched session = server.start("shell");
    session.turn("echo first >log.txt");
    server.client.restart(session.id);
    session.until(view -> view.worker() == null);
    int saved = session.all(CheckpointSaved.class).size();

    Program exec =
        machine
            .drover("exec", session.id.value(), "--", "tee -a log.txt; echo oops >&2; exit 7")
            .type("piped in\n")
            .finish();

    assertThat(exec.exitCode()).as("%s", exec).isEqualTo(7);
    assertThat(exec.out()).isEqualTo("piped in\n");
    assertThat(exec.err()).endsWith("oops\n");
    assertThat(diffOf(session)).contains("+first\n+piped in\n");
    Eventually.holds(session::toString, () -> session.all(CheckpointSaved.class).size() > saved);
    // With no worker, a gateway reads the diff from the checkpoint.
    session.park();
    assertThat(diffOf(session)).contains("+first\n+piped in\n");
    assertThat(server.client.exec(session.id, "wc -l <log.txt; ls none", Duration.ofMinutes(1)))
        .returns("2\n", ExecResult::stdout)
        .returns(2, ExecResult::exitCode);
  }

  @Test
  void execPassesAnyBytesBothWaysAndEndsWithEitherEndOfItsPipe() throws IOException {
    String exec = DROVER + "exec " + server.start("shell").id + " -- ";
    byte[] bytes = new byte[8 << 20];
    new Random(1).nextBytes(bytes);
    Path file = Files.write(directory.resolve("bytes"), bytes);

    sh("%s cat <'%s' | cmp - '%2$s'".formatted(exec, file)).succeeds();
    assertThat(sh(exec + "wc -c <&-").succeeds()).isEqualTo("0\n");
    assertThat(sh(exec.replace(" -- ", " ls -la")).refusal(2)).contains("Put -- before");
    assertThat(sh("yes | " + exec + "head -n 2").succeeds()).isEqualTo("y\ny\n");
    assertThat(sh(exec + "yes 'a  b' | head -n 1").succeeds()).isEqualTo("a  b\n");
  }

  @Test
  void aTimeoutOrCtrlCEndsTheCommand() {
    Watched session = server.start("shell");
    Program slow = machine.drover("exec", session.id.value(), "--timeout=100ms", "--", "sleep 600");
    assertThat(slow.exitCode()).as("%s", slow).isEqualTo(124);

    try (Tmux tmux = tmux(DROVER + "exec " + session.id + " -- 'echo begun; sleep 601'")) {
      tmux.expect("begun$");
      tmux.type("C-c");
      tmux.expect("restored\nexit 130$");
    }
    awaitNoChannel(session, "sleep 601");
  }

  @Test
  void aViewerOpensNothingAndWithdrawingAShareEndsATerminal() {
    Watched session = server.start("shell");
    Server guest = server.as("guest", UserRole.MEMBER);
    server.client.share(session.id, "guest", Access.VIEW);

    assertThat(guest.post(session.path("/exec"), "{'command':'true'}").problem())
        .isEqualTo("403 forbidden");
    for (ChannelRequest.Opening request :
        List.of(
            new ChannelRequest.Exec("true", null),
            new ChannelRequest.Terminal(80, 24, null, null),
            new ChannelRequest.Port(3000),
            new ChannelRequest.Connection(3000))) {
      assertThatThrownBy(() -> guest.client.open(session.id, request, reason -> {}))
          .isInstanceOfSatisfying(
              DroverException.class, e -> assertThat(e.code()).isEqualTo("forbidden"));
    }

    server.client.share(session.id, "guest", Access.CONTROL);
    String shell = "DROVER_TOKEN=%s %s shell %s -- vim -u NONE held.txt";
    try (Tmux tmux = tmux(shell.formatted(guest.token, DROVER, session.id))) {
      tmux.expect("\"held.txt\" \\[New");
      server.client.share(session.id, "guest", Access.VIEW);
      tmux.expect("drover: (?s:.*)\nrestored\nexit 1$");
      assertThat(tmux.run("display", "-p", "#{alternate_on}")).isEqualTo("0\n");
    }
    awaitNoChannel(session, "held.txt");
  }

  @Test
  void theShellNeedsATerminalAndItsEscapeLeavesAServerThatDoesNotAnswer() {
    Watched session = server.start("shell");
    assertThat(machine.drover("shell", session.id.value()).refusal(2)).contains("drover exec");

    try (Tmux tmux = tmux(DROVER + "shell " + session.id + " -- 'echo begun; sleep 602'")) {
      tmux.expect("begun$");
      sh("kill -STOP " + server.process.pid()).succeeds();
      try {
        tmux.type("Enter", "~", ".");
        tmux.expect("drover: You left the terminal.*\nrestored\nexit 1$");
      } finally {
        sh("kill -CONT " + server.process.pid()).succeeds();
      }
    }
    awaitNoChannel(session, "sleep 602");
  }

  @Test
  void theChatRunsALineThatBeginsWithAnExclamationMark() {
    Watched session = server.start("shell");
    try (Tmux tmux = tmux(DROVER + "attach " + session.id)) {
      tmux.expect("Ctrl-D leaves.\n>$");
      tmux.type("!printf 'a\\033]0;b\\007'; exit 4", "Enter");
      tmux.expect("a␛]0;b␇\n! It exited with code 4.");
    }
  }

  @Test
  void theAgentsServerIsReachedByChromiumAndByExecAndByNoOtherSession() {
    Watched session = server.start("shell");
    Watched neighbour = server.start("shell");
    session.prompt("head -c 48M /dev/urandom >large\n" + SITE);

    assertThat(exec(session, CURL_ONCE_UP + "localhost:3000/1.js").stdout()).contains("window.ran");
    assertThat(exec(neighbour, CURL + "localhost:3000/1.js").stderr())
        .contains("Failed to connect");

    try (Program forward = machine.drover("forward", session.id.value(), "0:3000")) {
      String url = forward.awaitPrinted("(http://localhost:\\d+) -> 3000");
      try (Program chromium = chromium(url)) {
        assertThat(exec(session, "until [ -s heard ]; do sleep 0.1; done; cat heard").stdout())
            .as("%s%n%s", forward, chromium)
            .isEqualTo("ran 50\n");
      }
      assertThat(sh(CURL + url + "/large | sha256sum").succeeds())
          .isEqualTo(exec(session, "sha256sum <large; rm large").stdout());

      // The page's origin is a stranger to the gateway.
      assertThat(server.post(session.path("/exec"), "{'command':'true'}", "Origin", url).problem())
          .isEqualTo("403 origin_not_allowed");
      assertThat(
              machine
                  .drover("forward", session.id.value(), server.url.getPort() + ":3000")
                  .refusal(2))
          .contains("dashboard");

      session.stop();
      assertThat(forward.finish().exitCode()).as("%s", forward).isEqualTo(1);
      assertThat(forward.err()).contains("drover: The session has stopped");
    }
  }

  @Test
  void aMembersForwardWaitsForItsServerOutlastsARestartAndEndsWithTheShare() {
    Watched session = server.start("lines");
    Server guest = server.as("visitor", UserRole.MEMBER);
    server.client.share(session.id, "visitor", Access.CONTROL);
    String echo = "socat TCP6-LISTEN:3000,bind=[::1],fork,reuseaddr EXEC:cat";

    try (Program forward =
        sh(
            "DROVER_TOKEN=%s exec %s forward %s 0:3000"
                .formatted(guest.token, DROVER, session.id))) {
      String port = forward.awaitPrinted("localhost:(\\d+) -> 3000");
      String request =
          "printf 'GET /\\nCookie: drover-sign-in=abc; a=b\\n' | socat -t60 - TCP:127.0.0.1:"
              + port;
      String echoed = "GET /\nCookie: drover-sign-in=***; a=b\n";
      sh(request).finish();
      forward.awaitPrinted("Nothing in the session takes connections on port 3000");

      session.prompt(echo);
      Eventually.holds(forward::toString, () -> sh(request).finish().out().equals(echoed));

      server.client.restart(session.id);
      forward.awaitPrinted("Port 3000 is open again");
      session.prompt(echo);
      Eventually.holds(forward::toString, () -> sh(request).finish().out().equals(echoed));

      server.client.share(session.id, "visitor", Access.VIEW);
      assertThat(forward.finish().exitCode()).as("%s", forward).isEqualTo(1);
      assertThat(forward.err()).contains("drover: You no longer have control");
    }
    session.stop();
  }

  @Test
  void aParkDoesNotWaitForAnOpenPort() {
    Watched session = server.start("demo");
    try (Program forward = machine.drover("forward", session.id.value(), "0:3000")) {
      forward.awaitPrinted("localhost:(\\d+) -> 3000");

      assertThat(machine.drover("park", session.id.value()).finish().err())
          .contains("It keeps its worker while", "Parked.");
    }
    session.stop();
  }

  /** It stays open, and resolves no name but the page's. */
  private Program chromium(String url) {
    return machine.exec(
        "chromium",
        "--headless",
        "--no-sandbox",
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost",
        "--remote-debugging-port=0",
        "--user-data-dir=" + machine.home.resolve("chromium"),
        url);
  }

  private static ExecResult exec(Watched session, String command) {
    return server.client.exec(session.id, command, Program.PATIENCE);
  }

  private Tmux tmux(String command) {
    Tmux tmux = new Tmux(machine, directory.resolve("tmux"));
    tmux.open(machine.work, WATCHED.formatted(command));
    return tmux;
  }

  private static Program sh(String script) {
    return machine.exec("sh", "-c", script);
  }

  private static String diffOf(Watched session) {
    return new String(server.client.diff(session.id), UTF_8);
  }

  /** Nor is any process of the server's left whose command ends with these words. */
  private static void awaitNoChannel(Watched session, String words) {
    session.until(view -> view.activity().channels().isEmpty());
    assertThat(ProcessHandle.of(server.process.pid()).orElseThrow().descendants())
        .noneMatch(process -> process.info().commandLine().orElse("").endsWith(words));
  }
}
