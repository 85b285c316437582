package dev.drover.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Program;
import dev.drover.model.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The client commands, from a machine on which nothing is set up. */
class CommandLineIT {
  @AutoClose private static Machine machine;
  private static Program firstRun;

  @BeforeAll
  static void runWithNothingSetUp(@TempDir Path directory) {
    machine = new Machine(directory);
    Machine.write(
        machine.data.resolve("server.json"),
        "{\"pid\": 1, \"url\": \"http://127.0.0.1:1\", \"confined\": true}");
    firstRun = machine.drover("run", "demo", "hello").type("y\n").finish();
  }

  private static String drover(String... arguments) {
    return machine.drover(arguments).succeeds();
  }

  @Test
  void theFirstRunStartsAServerAsksAndEditsAFileHere() throws IOException {
    assertThat(firstRun.succeeds())
        .startsWith("Hello! I am Drover's demo agent")
        .endsWith("That was the demo.\n");
    assertThat(firstRun.err())
        .contains(
            "Starting Drover in the background",
            "The last server here ran with --confine",
            "● Edit drover-demo.md",
            "? Allow Edit",
            "allowed by admin");
    assertThat(machine.work.resolve("drover-demo.md")).content().startsWith("- hello\n");
    assertThat(
            PosixFilePermissions.toString(
                Files.getPosixFilePermissions(machine.data.resolve("token"))))
        .isEqualTo("rw-------");
    assertThat(drover("up")).startsWith("Drover is already running at http://127.0.0.1:");
  }

  @Test
  void commandsThatWaitFollowALimitToTheLastTurn() {
    Program run =
        machine.drover("run", "--scratch", "--wait-for-limits=1h", "demo", "show limit 1");
    assertThat(run.succeeds()).isEqualTo("The limit has reset, so I finished the job.\n");
    assertThat(run.err()).contains("(plan used up, resets at ", "↻ Drover waits until ");

    String id =
        drover(
                "run",
                "--detach",
                "--scratch",
                "--wait-for-limits=1h",
                "--on-failure=park",
                "--max-time=2h",
                "demo",
                "show limit 900")
            .strip();
    Program waiting = machine.drover("wait", id);
    waiting.awaitPrinted("Next try: .* To try now: drover resume");
    drover("send", id, "show usage");
    drover("interrupt", id);
    assertThat(waiting.finish().exitCode()).isEqualTo(1);
    assertThat(waiting.err()).contains("The session is parked: A turn failed");
    drover("resume", id);
    assertThat(drover("wait", id)).startsWith("That is how much");
    assertThat(drover("status", id))
        .contains("waits up to 1h, parks after a failure", "(25%)", "7 days: 81% used")
        .contains("Workspace  scratch", "Approvals  ask", "Budget     2h")
        .containsPattern("Used +[\\d,]+ tokens");
  }

  @Test
  void aPromptInThePlaceOfTheAgentIsAWrongCommandLine() {
    Program run = machine.drover("run", "fix the tests");
    assertThat(run.finish().exitCode()).isEqualTo(2);
    assertThat(run.err()).contains("Name an agent before the prompt");
  }

  @Test
  void aChatIsNamedAfterItsFirstPrompt() {
    machine
        .drover("run", "--scratch", "--approvals=allow", "demo")
        .type("paint the shed\nand the fence\n")
        .succeeds();
    assertThat(drover("sessions")).contains("paint the shed").doesNotContain("and the fence");
  }

  @Test
  void aSearchSaysThatNothingMatches() {
    Program search = machine.drover("search", "xylophone");
    search.succeeds();
    assertThat(search.err()).contains("Nothing matches.");
  }

  @Test
  void aDetachedSessionIsSteeredByAPrefixOfItsId() {
    String id = drover("run", "--detach", "--scratch", "demo", "first").strip();
    String prefix = id.substring(2, 12);
    Program waiting = machine.drover("wait", prefix);
    waiting.awaitPrinted("It asks: Edit");
    assertThat(drover("sessions", "--state=waiting"))
        .containsPattern(id + " +demo +waiting +local .* first");
    Program early = machine.drover("send", prefix, "yes");
    drover("queue", prefix, "--cancel", early.succeeds().strip());
    assertThat(early.err()).contains("Reply with: drover answer " + id);
    drover("answer", prefix, "allow");
    assertThat(waiting.succeeds()).startsWith("Done");

    drover("send", prefix, "second");
    drover("interrupt", prefix);
    assertThat(machine.drover("wait", prefix).refusal(1)).contains("interrupted");
    assertThat(machine.drover("attach", prefix).type("third\nno thanks\n").succeeds())
        .contains("I changed nothing");
    drover("stop", prefix);

    assertThat(drover("logs", prefix))
        .containsSubsequence(
            "> first",
            "> (queued) yes",
            "> (cancelled) yes",
            "allowed",
            "> second",
            "✗ ",
            "> third",
            "denied by admin: no thanks",
            "has stopped");
    assertThat(drover("logs", "--lines=1", "--follow", prefix))
        .isEqualTo("The session has stopped.\n");
    assertThat(drover("trace", prefix))
        .containsSubsequence("session.created", "turn.started", "session.stopped");
  }

  @Test
  void aScriptGetsJsonAndTextIsNeverExpanded() {
    String prompt = "@file ${HOME} naïve 🚀";
    assertThat(drover("run", "echo", prompt)).isEqualTo(prompt + "\n");
    assertThat(machine.drover("run", "echo", "-").type("a\n\033]0;title\007b\n").succeeds())
        .isEqualTo("a\n␛]0;title␇b\n");
    assertThat(
            drover("run", "--json", "--scratch", "demo", "hi")
                .lines()
                .map(line -> Json.parseObject(line.getBytes(UTF_8)).path("type").asText()))
        .startsWith("session.created")
        .endsWith("turn.completed");
    assertThat(drover("agents")).containsPattern("demo +Demo +yes +- +- +local");
    assertThat(drover("workers", "--json")).startsWith("{\"workers\":[{\"id\":\"local\"");
  }

  @Test
  void aTaskSaysThatItWillBeDenied() {
    Program task = machine.drover("dispatch", "--scratch", "--agent=demo", "hi");

    assertThat(task.succeeds()).contains("I changed nothing");
    assertThat(task.err()).contains("is denied. To let it work, pass --approvals.");
  }

  @Test
  void aWorktreeOutsideARepositoryNamesTheDirectory() {
    Program run = machine.drover("run", "--worktree", "demo", "hi");

    assertThat(run.exitCode()).isOne();
    assertThat(run.err()).contains("A worktree needs a git repository at " + machine.work);
  }

  @Test
  void aFileThatTheServerHasNotReadIsPointedOut(@TempDir Path elsewhere) {
    Path file =
        Machine.write(
            elsewhere.resolve("new.yaml"),
            "agents: {bot: {protocol: lines, command: [sh, no-such-script]}}");

    assertThat(machine.drover("run", "--config=" + file, "bot", "hi").finish().err())
        .contains(file + " is newer than the server", "There is no agent 'bot'");
    assertThat(machine.drover("agents", "check", "--config=" + file, "bot").finish().out())
        .containsPattern("lines +failed .*no-such-script");
  }

  @Test
  void theWrongSchemeIsNotTakenForAServerThatIsDown() {
    String url = drover("up").strip().replaceFirst(".* http:", "https:");

    assertThat(machine.drover("sessions", "--url=" + url).refusal(1))
        .endsWith("needs http:// or https://.");
  }

  @Test
  void aCommandGoesOnPastAnIdThatFailsAndNamesIt() {
    String one = drover("run", "--detach", "echo").strip();
    String two = drover("run", "--detach", "echo").strip();
    drover("park", one, two);
    // A second id is no note, with or without its s_.
    Program resume = machine.drover("resume", one, two.substring(2, 10));
    resume.succeeds();
    assertThat(resume.err()).contains("attach " + one, "attach " + two);

    Program stop = machine.drover("stop", one, "zzz", two).finish();
    assertThat(stop.exitCode()).isEqualTo(1);
    assertThat(stop.err().lines())
        .containsExactly(
            "drover: zzz: No session's id starts with 'zzz'. List them with: drover sessions",
            "Stopped " + one + ".",
            "Stopped " + two + ".",
            "drover: 1 of 3 failed: zzz");
  }

  @Test
  void aMistakeGetsOneSentence() {
    assertThat(machine.drover("sessions", "--state=asleep").refusal(1)).doesNotContain("JSON");
    String id = drover("run", "--detach", "echo").strip();
    assertThat(machine.drover("export", id, "--format=pdf").refusal(1))
        .startsWith("drover: --format ");
    assertThat(machine.drover("help", "sesions").refusal(2)).endsWith("Did you mean 'sessions'?");
    assertThat(machine.drover("run", "deno", "hi").refusal(1)).endsWith("Did you mean 'demo'?");
    assertThat(machine.drover("run", "--dir=nowhere", "demo", "hi").refusal(1))
        .contains("nowhere does not exist");
    assertThat(machine.drover("logs", "zzz").refusal(1))
        .contains("No session's id starts with 'zzz'");
    assertThat(machine.drover("sesions").refusal(2)).endsWith("Did you mean 'sessions'?");
    assertThat(machine.drover("sessions", "--url=http://127.0.0.1:1").refusal(1))
        .contains("Cannot reach Drover at", "Start it with 'drover up'");
    assertThat(machine.drover("serve").refusal(1)).contains(machine.data + " is in use");
  }

  @Test
  @Tag("slow")
  void eachCommandThatGetsFewJarsFindsItsClasses(@TempDir Path directory) throws IOException {
    Matcher list =
        Pattern.compile("(?s)\\n *(answer \\|.*?)\\)")
            .matcher(Files.readString(Machine.CHECKOUT.resolve("deploy/launch.sh")));
    assertThat(list.find()).isTrue();
    try (Machine own = new Machine(directory)) {
      assertThat(list.group(1).split("[\\s|\\\\]+"))
          .hasSizeGreaterThan(20)
          .allSatisfy(
              command ->
                  assertThat(own.drover(command, "--help").succeeds())
                      .contains("drover " + command));
    }
  }
}
