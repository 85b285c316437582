package dev.drover.worker.channel;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.agent.process.ProcessEngine;
import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.SessionId;
import dev.drover.model.event.Screen;
import dev.drover.worker.redact.Secrets;
import dev.drover.worker.workspace.git.CommandEnvironment;
import dev.drover.worker.workspace.git.CommandRunner;
import dev.drover.worker.workspace.git.Confinement;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Real programs on real pseudo-terminals, on the host. */
@EnabledOnOs(OS.LINUX)
class TerminalsTest {
  private static final long PATIENCE_MILLIS = 1000L * Integer.getInteger("drover.patience", 90);

  final ProcessEngine engine = ProcessEngine.create("terminals-" + Ids.random());
  final Map<String, String> variables = new HashMap<>(Map.of("PATH", "/usr/bin:/bin"));
  @TempDir Path workspace;

  /** Each byte is one character. */
  @SuppressWarnings("JdkObsolete") // Two threads use it.
  private final StringBuffer shown = new StringBuffer();

  private Endpoint terminal;

  Confinement confinement() {
    return null;
  }

  @AfterEach
  void endEverything() {
    engine.close();
  }

  @Test
  void aCommandHasAControllingTerminalOfTheGivenKindAndSize() throws Exception {
    open("echo \"$TERM\" $(stty size) \"[$DROVER_TERMINAL]\" $PWD >/dev/tty; exit 7");

    assertThat(exitCode()).isEqualTo(7);
    assertThat(shown).hasToString("vt220 24 80 [] " + workspace.toRealPath() + "\r\n");
  }

  @Test
  void aSignalIsReportedAsAShellWould() throws Exception {
    open("kill -KILL $$");

    assertThat(exitCode()).isEqualTo(137);
  }

  @Test
  void theShellHasJobControlAndOutlivesCtrlC() throws Exception {
    open(null);
    type("sh -c 'trap \"echo re\"\"sumed\" CONT; echo be\"\"gun; while :; do read x; done'\n");
    awaitShown("begun");
    type("\032");
    awaitShown("Stopped");
    type("fg\n");
    awaitShown("resumed");
    type("\003");
    awaitShown("^C");
    type("echo \"${BASH_VERSION:+bash} saw $?\"; exit 3\n");

    assertThat(exitCode()).isEqualTo(3);
    assertThat(shown).contains("bash saw 130");
  }

  @Test
  void theLastOfManySizesReachesTheProgramWithASignal() throws Exception {
    open("trap 'stty size' WINCH; echo begun; while :; do sleep 0.02; done");
    awaitShown("begun");

    for (int columns = 100; columns <= 300; columns++) {
      terminal.resize(columns, 50);
    }

    awaitShown("50 300");
  }

  @Test
  void aLargePasteOfAnyBytesComesBackUnchanged() throws Exception {
    variables.putAll(Map.of("PERL_UNICODE", "SDA", "LC_ALL", "xx_XX.UTF-8"));
    byte[] paste = new byte[1 << 20];
    new Random(1).nextBytes(paste);
    open("stty raw -echo; printf begun; head -c " + paste.length);
    awaitShown("begun");

    for (int at = 0; at < paste.length; at += 1 << 16) {
      terminal.write(Arrays.copyOfRange(paste, at, at + (1 << 16)));
    }

    assertThat(exitCode()).isZero();
    assertThat(shown.substring(shown.indexOf("begun") + 5).getBytes(ISO_8859_1)).isEqualTo(paste);
  }

  @Test
  void backspaceErasesAWholeCharacterAndTheEndOfInputIsCtrlD() throws Exception {
    open("cat >typed");
    type("aé\177b\n");
    terminal.closeInput();

    assertThat(exitCode()).isZero();
    assertThat(workspace.resolve("typed")).hasContent("ab");
  }

  @Test
  void keysArriveWhileNobodyReadsAFlood() throws Exception {
    open("yes & read line; touch heard; wait");
    terminal.pause();
    awaitUntil(() -> exists("yes"));
    type("go\n");

    awaitUntil(() -> Files.exists(workspace.resolve("heard")));
  }

  @Test
  void aJobThatStillFloodsDoesNotPutOffTheEnd() throws Exception {
    open("trap '' HUP; yes & read line; exit 5");
    awaitShown("y\r\ny");
    type("\n");

    assertThat(exitCode()).isEqualTo(5);
  }

  @Test
  void closingEndsTheShellItsJobsAndItsDaemons() throws Exception {
    String seconds = "9" + new Random().nextInt(1_000_000);
    open(null);
    type("nohup sleep %1$s & setsid -f sleep %1$s; sleep %1$s\n".formatted(seconds));
    awaitUntil(() -> sleepers(seconds).size() == 3);

    terminal.close();

    terminal.ended().get(PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
    assertThat(sleepers(seconds)).isEmpty();
  }

  @Test
  void withoutBashTheShellIsSh() throws Exception {
    onlyOnPath("sh", "perl");
    open(null);
    type("echo \"is ${SHELL##*/}\"; exit\n");

    assertThat(exitCode()).isZero();
    assertThat(shown).contains("is sh");
  }

  @Test
  void withoutPerlTheRefusalSaysWhatToInstall() throws Exception {
    onlyOnPath("sh");

    assertThatThrownBy(() -> open(null))
        .isInstanceOf(DroverException.class)
        .hasMessageContaining("apt install perl-base");
  }

  private void open(String command) {
    variables.put("HOME", workspace.toString());
    CommandEnvironment environment = new CommandEnvironment(variables, Secrets.NONE, confinement());
    CommandRunner commands = new CommandRunner(engine, () -> environment, Duration.ofMinutes(1));
    terminal =
        Terminals.open(
            new Site(new SessionId("s_1"), commands, workspace, variables),
            new Screen(80, 24, "vt220"),
            command,
            (stream, bytes) -> shown.append(new String(bytes, ISO_8859_1)));
  }

  private void onlyOnPath(String... programs) throws IOException {
    Path bin = Files.createDirectory(workspace.resolve("bin"));
    for (String program : programs) {
      Files.createSymbolicLink(
          bin.resolve(program), Path.of(program.equals("sh") ? "/bin" : "/usr/bin", program));
    }
    variables.put("PATH", bin.toString());
  }

  private void type(String keys) {
    terminal.write(keys.getBytes(UTF_8));
  }

  private Integer exitCode() throws Exception {
    return terminal.ended().get(PATIENCE_MILLIS, TimeUnit.MILLISECONDS).orElseThrow().code();
  }

  private void awaitShown(String text) throws InterruptedException {
    awaitUntil(() -> shown.indexOf(text) >= 0);
  }

  private void awaitUntil(BooleanSupplier condition) throws InterruptedException {
    long start = System.nanoTime();
    while (!condition.getAsBoolean()) {
      assertThat(Duration.ofNanos(System.nanoTime() - start))
          .as(() -> "The wait, with the terminal showing: " + shown)
          .isLessThan(Duration.ofMillis(PATIENCE_MILLIS));
      Thread.sleep(5);
    }
  }

  private static boolean exists(String program) {
    return ProcessHandle.current()
        .descendants()
        .anyMatch(each -> each.info().command().orElse("").endsWith("/" + program));
  }

  private static List<ProcessHandle> sleepers(String seconds) {
    return ProcessHandle.allProcesses()
        .filter(each -> each.info().commandLine().orElse("").endsWith("/sleep " + seconds))
        .toList();
  }
}
