package dev.drover.agent.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.drover.model.Ids;
import dev.drover.model.event.Channel;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What every engine must do, on real processes. */
abstract class ProcessEngineContract {
  private static final Duration BRIEF = Duration.ofMillis(300);

  @TempDir Path directory;
  final String owner = Ids.random();
  ProcessEngine engine;

  abstract ProcessEngine newEngine(String owner);

  @BeforeEach
  void startEngine() {
    engine = newEngine(owner);
  }

  @AfterEach
  void closeEngine() {
    engine.close();
  }

  /** A child, and all that it has printed. */
  final class Run {
    final ByteArrayOutputStream out = new ByteArrayOutputStream();
    final ByteArrayOutputStream err = new ByteArrayOutputStream();
    final Child child;

    Run(Launch launch) {
      child =
          engine.start(
              launch,
              (channel, bytes) -> (channel == Channel.STDOUT ? out : err).writeBytes(bytes));
    }

    String stdout() {
      return out.toString(UTF_8);
    }

    String stdoutAtExit() {
      child.exit().join();
      return stdout();
    }

    /** Waits for a first line of pids. */
    List<ProcessHandle> pids() {
      await().until(() -> stdout().contains("\n"));
      return Pattern.compile(" ")
          .splitAsStream(stdout().lines().findFirst().orElseThrow())
          .flatMap(pid -> ProcessHandle.of(Long.parseLong(pid)).stream())
          .toList();
    }
  }

  Launch sh(String script) {
    return Launch.of(List.of("sh", "-c", script)).in(directory).withGrace(BRIEF);
  }

  /** A zombie is dead, though the JDK calls it alive. */
  static boolean isRunning(ProcessHandle process) {
    return ProcessTable.read().stream().anyMatch(row -> row.handle().equals(process));
  }

  @Test
  void closingWaitsForACleanUpThatHasBegun() {
    Launch cleanUp = sh("touch begun; sleep 0.3; touch finished");
    engine.start(sh("exit 1").withCleanUp(cleanUp), (channel, bytes) -> {});
    await()
        .pollInterval(Duration.ofMillis(5))
        .until(() -> Files.exists(directory.resolve("begun")));

    engine.close();
    engine = newEngine(owner);
    assertThat(directory.resolve("finished")).exists();
  }

  @Test
  void outputArrivesLiveAndTheExitCodeAfterIt() {
    Run run = new Run(sh("printf 'Continue? '; read answer; echo \"$answer\" >&2; exit 3"));
    await().until(() -> run.stdout().equals("Continue? "));
    assertThat(run.child.write("yes\n".getBytes(UTF_8)).join()).isTrue();
    assertThat(run.child.exit().join()).isEqualTo(new Exit(3, null, false));
    assertThat(run.err.toString(UTF_8)).isEqualTo("yes\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"-rf", "'a' \"b\" \\", "$(touch x) `id`", "{prompt} $1", "a\nb\r\n", ""})
  void aPromptArrivesByteForByte(String prompt) {
    Launch asArgument = Launch.of(List.of("printf", "%s", "{prompt}")).withPrompt(prompt);
    assertThat(new Run(asArgument).stdoutAtExit()).isEqualTo(prompt);
    assertThat(new Run(sh("cat").withPrompt(prompt)).stdoutAtExit()).isEqualTo(prompt);
  }

  @Test
  void aPromptThatNoArgumentCanHoldIsRefusedThereAndFitsOnStdin() {
    Launch asArgument = Launch.of(List.of("printf", "%s", "{prompt}"));
    String longest = "x".repeat(131_071);
    String huge = "é\0".repeat(1_000_000);
    assertThat(new Run(asArgument.withPrompt(longest)).stdoutAtExit()).isEqualTo(longest);
    assertThatThrownBy(() -> asArgument.withPrompt(longest + "x")).hasMessageContaining("on stdin");
    assertThatThrownBy(() -> asArgument.withPrompt("a\0b")).hasMessageContaining("NUL");
    assertThat(new Run(sh("cat").withPrompt(huge)).stdoutAtExit()).isEqualTo(huge);
  }

  @Test
  void stdinIsClosedWhenThePromptIsAnArgument() {
    Launch waits = Launch.of(List.of("sh", "-c", "cat; echo \"$0\"", "{prompt}"));
    assertThat(new Run(waits.withPrompt("hi")).stdoutAtExit()).isEqualTo("hi\n");
  }

  @Test
  void megabytesOnStderrDoNotBlockASilentStdout() {
    Run run = new Run(sh("head -c 8000000 /dev/zero >&2; echo done"));
    assertThat(run.stdoutAtExit()).isEqualTo("done\n");
    assertThat(run.err.size()).isEqualTo(8_000_000);
  }

  @Test
  void aPausedFloodIsHeldBackAndCanStillBeEnded() {
    Run flood = new Run(sh("read go; exec yes"));
    flood.child.pause();
    flood.child.write("go\n".getBytes(UTF_8));
    await().during(BRIEF).until(() -> flood.out.size() <= 2 * Spawned.CHUNK_BYTES);
    assertThat(new Run(sh("echo other")).stdoutAtExit()).isEqualTo("other\n");
    flood.child.resume();
    await()
        .pollInterval(Duration.ofMillis(1))
        .until(() -> flood.out.size() > 2 * Spawned.CHUNK_BYTES);
    flood.child.pause();

    flood.child.terminate().join();
    assertThat(flood.child.exit().join().succeeded()).isFalse();
  }

  @Test
  void outputThatWasPausedIsNotLostAtExit() {
    Run run = new Run(sh("read go; echo first; sleep 0.1; echo last"));
    run.child.pause();
    run.child.write("go\n".getBytes(UTF_8));
    assertThat(run.stdoutAtExit()).isEqualTo("first\nlast\n");
  }

  @Test
  void aWriteToAProcessThatNeverReadsBlocksNothingAndFailsAtItsEnd() {
    Run run = new Run(sh("echo up; exec sleep 600"));
    CompletableFuture<Boolean> written = run.child.write(new byte[4 << 20]);
    await().until(() -> run.stdout().equals("up\n"));
    assertThat(written).isNotDone();
    run.child.terminate().join();
    assertThat(written.join()).isFalse();
  }

  @Test
  void aProcessThatDiesDuringAWriteFailsTheWrite() {
    Run run = new Run(sh("head -c 10 >/dev/null; exit 7"));
    assertThat(run.child.write(new byte[4 << 20]).join()).isFalse();
    assertThat(run.child.exit().join().code()).isEqualTo(7);
    assertThat(run.child.write(new byte[1]).join()).isFalse();
  }

  @Test
  void aTimeoutEndsTheProcess() {
    assertThat(new Run(sh("sleep 600").withTimeout(BRIEF)).child.exit().join().timedOut()).isTrue();
  }

  @Test
  void lastWordsOnTermAreHeard() {
    String script = "trap 'sleep 0.4; echo bye; exit 0' TERM; echo up; while :; do sleep 1; done";
    Run run = new Run(sh(script).withGrace(Duration.ofSeconds(30)));
    await().until(() -> run.stdout().equals("up\n"));
    run.child.terminate();
    assertThat(run.stdoutAtExit()).isEqualTo("up\nbye\n");
  }

  @Test
  void theEndOfOutputIsNotAnExit() {
    Run run = new Run(sh("exec >&- 2>&-; read go; exit 4"));
    await().during(BRIEF).until(() -> !run.child.exit().isDone());
    run.child.closeInput();
    assertThat(run.child.exit().join().code()).isEqualTo(4);
  }

  @Test
  void aTreeThatIgnoresTermIsKilled() {
    Run run = new Run(sh("trap '' TERM; env -i sleep 600 & echo $$ $!; wait"));
    List<ProcessHandle> tree = run.pids();
    assertThat(tree).hasSize(2);
    run.child.terminate().join();
    assertThat(tree).noneMatch(ProcessEngineContract::isRunning);
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aServerThatHoldsThePipeIgnoresTermAndLeavesTheGroupDelaysNoExitAndDoesNotSurvive() {
    Run run = new Run(sh("trap '' TERM; (setsid sleep 600 & echo $!); read go; echo done"));
    List<ProcessHandle> server = run.pids();
    assertThat(server).hasSize(1);
    run.child.closeInput();

    assertThat(run.stdoutAtExit()).endsWith("done\n");
    run.child.gone().join();
    assertThat(server).noneMatch(ProcessEngineContract::isRunning);
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void leftoversOfTheSameOwnerAreEndedAndNobodyElses() {
    Run left = new Run(sh("echo $$; exec sleep 600"));
    List<ProcessHandle> leftovers = left.pids();
    try (ProcessEngine stranger = newEngine(owner + "x");
        ProcessEngine successor = newEngine(owner)) {
      Child bystander = stranger.start(sh("exec sleep 600"), (channel, bytes) -> {});
      assertThat(successor.endLeftovers(BRIEF).join()).isEqualTo(1);
      assertThat(leftovers).noneMatch(ProcessEngineContract::isRunning);
      assertThat(bystander.exit()).isNotDone();
    }
  }

  @Test
  void theChildGetsExactlyItsEnvironment() {
    Map<String, String> service =
        Map.of(
            "PATH", System.getenv("PATH"),
            "KEEP", "1",
            "DROVER_TOKEN", "t",
            "KAFKA_OPTS", "k",
            "Agent__ApiKey", "a",
            "NESTED", "1");
    Launch env =
        Launch.of(List.of("env")).withEnvironment(Environment.scrub(service, Set.of("NESTED")));
    assertThat(
            new Run(env).stdoutAtExit().lines().map(line -> line.substring(0, line.indexOf('='))))
        .containsExactlyInAnyOrder("PATH", "KEEP", Environment.MARK);
  }

  @Test
  void aDirectoryAndAProgramMayHaveSpaces() throws IOException {
    Path spaced = Files.createDirectory(directory.resolve("my work")).toRealPath();
    script(spaced.resolve("my tool"), "#!/bin/sh\npwd -P\n", "rwx------");
    assertThat(new Run(Launch.of(List.of("./my tool")).in(spaced)).stdoutAtExit())
        .isEqualTo(spaced + "\n");
  }

  @Test
  void whatCannotStartIsNamedWithItsFix() throws IOException {
    Path plain = script(directory.resolve("plain"), "#!/bin/sh\n", "rw-------");
    Path crlf = script(directory.resolve("crlf"), "#!/bin/sh\r\n", "rwx------");
    Launch offThePath = Launch.of(List.of("sh")).withEnvironment(Map.of("PATH", "/nowhere"));

    assertThatThrownBy(() -> new Run(offThePath)).hasMessageContaining("not on the service's PATH");
    assertThatThrownBy(() -> new Run(Launch.of(List.of("/no/such"))))
        .hasMessageContaining("/no/such does not exist");
    assertThatThrownBy(() -> new Run(Launch.of(List.of(plain.toString()))))
        .hasMessageContaining("chmod +x " + plain);
    assertThatThrownBy(() -> new Run(Launch.of(List.of(crlf.toString()))))
        .hasMessageContaining("line ends");
    assertThatThrownBy(() -> new Run(sh("true").in(directory.resolve("gone"))))
        .hasMessageContaining("gone does not exist");
  }

  @Test
  void aFileInTheWorkspaceCannotStandInForACommand() throws IOException {
    script(directory.resolve("tool"), "#!/bin/sh\n", "rwx------");
    Launch launch = Launch.of(List.of("tool")).in(directory).withEnvironment(Map.of("PATH", ":."));
    assertThatThrownBy(launch::resolve).hasMessageContaining("not on the service's PATH");
  }

  private static Path script(Path file, String text, String mode) throws IOException {
    return Files.setPosixFilePermissions(
        Files.writeString(file, text), PosixFilePermissions.fromString(mode));
  }
}
