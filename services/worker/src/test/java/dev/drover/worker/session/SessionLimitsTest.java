package dev.drover.worker.session;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.agent.process.Launch;
import dev.drover.agent.stream.TextReader;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.event.Channel;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload.ControlRequested;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Settings;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.event.Verify;
import dev.drover.model.event.Workspace;
import dev.drover.model.json.Json;
import dev.drover.model.session.Order;
import dev.drover.model.session.Prompt;
import dev.drover.platform.config.SessionLimits;
import dev.drover.platform.config.SessionLimits.CgroupUse;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.inbox.InboxMessage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Real processes against the worker's own watch. Every script is bounded in itself, and would
 * succeed if no limit stopped it. With {@code -Ddrover.cgroup=own}, they run in cgroups too.
 */
@Tag("tools")
@Timeout(120)
class SessionLimitsTest {
  static final long MIB = 1 << 20;
  static final SessionId GREEDY = new SessionId("s_greedy");
  static final SessionId NEIGHBOUR = new SessionId("s_neighbour");
  static final Settings SHELL = Settings.of("shell", true);

  /** Holds 100 MB, and then waits for as many seconds as follow it. */
  static final String HOLD = "perl -e '$x = q(x); $x x= 1e8; sleep shift' ";

  @TempDir Path directory;
  TestWorker worker;
  private final Map<SessionId, Integer> orders = new HashMap<>();
  private int epoch = 1;

  @AfterEach
  void closeWorker() {
    worker.close();
  }

  @Test
  void withNoLimitsTheSameScriptsSucceedAndNothingWrapsThem() {
    start(SessionLimits.NONE, SHELL);
    assertSucceeds(
        GREEDY, HOLD + "0; for i in $(seq 40); do sleep 0.3 & done; wait; " + write("big", 12));
    assertSucceeds(GREEDY, "grep -q 'file locks *unlimited' /proc/self/limits");
  }

  @Test
  void theSessionThatPassesItsMemoryEndsAloneAndKeepsItsWork() {
    start(new SessionLimits(64 * MIB, null, null), SHELL);
    open(NEIGHBOUR, SHELL);
    Path go = directory.resolve("go");
    PromptId waiting = run(NEIGHBOUR, "until [ -e '%s' ]; do sleep 0.05; done".formatted(go));

    assertPasses("limits.sessionMemory (64MiB)", "echo kept >file; " + HOLD + 20);
    assertThat(
            worker.events().stream()
                .filter(event -> event.session().equals(GREEDY))
                .map(Event::type))
        .endsWith("checkpoint.saved", "turn.completed");

    assertSucceeds(
        GREEDY,
        "grep kept file && grep -x 1000 /proc/self/oom_score_adj && touch '%s'".formatted(go));
    assertThat(endOf(waiting).status()).isEqualTo(TurnStatus.SUCCEEDED);
  }

  @Test
  void aCheckThatPassesALimitEndsItsTurnWithNoFurtherAttempt() {
    start(new SessionLimits(64 * MIB, null, null), SHELL);
    Prompt prompt = Prompt.of("true");
    order(
        GREEDY,
        new Order.Run(
            prompt,
            false,
            0,
            null,
            null,
            new Order.Attempt(prompt.id(), Verify.of(HOLD + 20), 1, true)));

    TurnCompleted end = endOf(prompt.id());
    assertThat(end.error().code()).isEqualTo("resource_limit");
    assertThat(end.continues()).isFalse();
  }

  @Test
  void pagesThatProcessesShareCountOnce() {
    start(new SessionLimits(160 * MIB, null, null), SHELL);
    assertSucceeds(GREEDY, "perl -e '$x = q(x); $x x= 1e8; fork; fork; sleep 1; wait; wait'");
  }

  @Test
  void aDaemonWithNoParentSessionOrVariablesIsCountedAndKilled() {
    start(new SessionLimits(64 * MIB, null, null), SHELL);
    Path pid = directory.resolve("pid");
    assertPasses(
        "limits.sessionMemory",
        "(env -i setsid perl -e 'exit if fork; open F, q(>), shift; print F $$; close F; $x = q(x); $x x= 1e8; sleep 20' '%s' &); sleep 20"
            .formatted(pid));
    assertGone(pid);
  }

  @Test
  void aStormOfForksIsKilledWhole() {
    start(new SessionLimits(null, 20, null), SHELL);
    assertSucceeds(GREEDY, "for i in $(seq 15); do sleep 0.3 & done; wait");

    Path pids = directory.resolve("pids");
    // 128 processes, each in a session of its own, which ignore TERM.
    assertPasses(
        "limits.sessionProcesses (20)",
        "perl -MPOSIX -e '$SIG{TERM} = q(IGNORE); open F, q(>>), shift; for (1..7) { fork or do { setsid; syswrite F, qq($$\\n) }; select undef, undef, undef, 0.03 } sleep 20' '%s'"
            .formatted(pids));
    assertGone(pids);
    assertSucceeds(GREEDY, "true");
  }

  @Test
  void threadsHaveAWiderLimit() {
    start(new SessionLimits(null, 3, null), SHELL);
    String threads =
        "exec perl -Mthreads -e 'threads->create(sub { sleep 20 })->detach for 1..%d; sleep %d'";
    assertSucceeds(GREEDY, threads.formatted(20, 1));
    assertPasses(
        "152 processes and threads that limits.sessionProcesses (3)", threads.formatted(160, 20));
  }

  @Test
  void theSetUpCommandIsHeldToTheLimits() {
    String once = "[ -e tried ] || { touch tried; %s20; }".formatted(HOLD);
    start(new SessionLimits(64 * MIB, null, null), in(Workspace.SCRATCH.withSetup(once)));
    assertPasses("limits.sessionMemory", "true");
    assertSucceeds(GREEDY, "true");
  }

  @Test
  void aSetUpThatFillsTheDiskFailsTheTurnBeforeTheAgentStarts() {
    start(
        new SessionLimits(null, null, 8 * MIB), in(Workspace.SCRATCH.withSetup(write("big", 12))));
    assertPasses("limits.sessionDisk (8MiB)", "touch ran");
    assertSucceeds(GREEDY, "rm big && [ ! -e ran ]");
  }

  @Test
  void betweenTurnsABreachIsANotice() throws IOException {
    start(new SessionLimits(64 * MIB, null, null), SHELL);
    Path go = directory.resolve("go");
    worker.scripts.put(
        "background",
        agent -> {
          agent.start(
              Launch.of(
                  List.of(
                      "sh",
                      "-c",
                      "until [ -e '%s' ]; do sleep 0.05; done; %s20".formatted(go, HOLD))),
              new TextReader(Channel.STDOUT, agent.loop(), agent::emit),
              ending -> {});
          agent.emit(TurnCompleted.succeeded(""));
        });
    assertSucceeds(GREEDY, "background");
    Files.createFile(go);

    assertThat(worker.awaitEvent(Notice.class, 1).toString())
        .contains("limits.sessionMemory (64MiB)");
    assertSucceeds(GREEDY, "true");
  }

  @Test
  void aLineAgentsSessionStopsWithTheReason() {
    start(new SessionLimits(64 * MIB, null, null), Settings.of("shell", false));
    run(GREEDY, HOLD + 20);
    ControlRequested stop = worker.awaitEvent(ControlRequested.class, 1);
    assertThat(stop.action()).isEqualTo(ControlRequested.Action.STOP);
    assertThat(stop.reason()).contains("limits.sessionMemory (64MiB)");
  }

  @Test
  void overItsDiskASessionMayCleanUpButNotGrowAndItsCheckpointStaysSmall() {
    start(new SessionLimits(null, null, 8 * MIB), SHELL);
    assertSucceeds(
        GREEDY,
        "truncate -s 1G sparse; %s; ln small link; sleep 0.3; rm sparse link"
            .formatted(write("small", 5)));

    assertPasses("limits.sessionDisk (8MiB), and take 17MiB", write("big", 12));
    assertThat(worker.awaitEvent(Notice.class, 1).toString()).contains("big");
    assertThat(bytesIn("blobs")).isLessThan(8 * MIB);

    // The room to clean up, a tenth of the limit, is given once and not for each turn.
    assertSucceeds(GREEDY, "head -c 500K /dev/urandom >>notes");
    assertPasses("limits.sessionDisk", "head -c 500K /dev/urandom >>notes");
    assertSucceeds(GREEDY, "rm big notes && [ -s small ]");
    assertPasses("limits.sessionDisk", write("big", 4));
  }

  @Test
  void aFileThatIsDeletedButOpenCounts() {
    start(new SessionLimits(null, null, 8 * MIB), SHELL);
    assertPasses(
        "limits.sessionDisk", "exec 3>hidden; rm hidden; head -c 12M /dev/urandom >&3; sleep 20");
    assertSucceeds(GREEDY, write("fits", 6));
  }

  @Test
  void inAUsersDirectoryOnlyTheSessionsOwnGrowthCountsAlsoInLaterEpochs() throws IOException {
    Path users = Files.createDirectory(directory.resolve("users"));
    Files.write(users.resolve("before"), new byte[12 << 20]);
    Settings settings = in(Workspace.directory(users.toString()));
    start(new SessionLimits(null, null, 8 * MIB), settings);
    assertSucceeds(GREEDY, write("first", 5));

    Files.write(users.resolve("between"), new byte[12 << 20]);
    assertSucceeds(GREEDY, write("second", 1));

    epoch++;
    orders.clear();
    open(GREEDY, settings);
    assertPasses("limits.sessionDisk (8MiB), and take 10MiB", write("third", 4));
  }

  void start(SessionLimits limits, Settings settings) {
    CgroupUse cgroup =
        CgroupUse.valueOf(System.getProperty("drover.cgroup", "never").toUpperCase(Locale.ROOT));
    worker =
        new TestWorker(
            directory,
            "w1",
            new SessionLimits(
                limits.memoryBytes(), limits.processes(), limits.diskBytes(), cgroup));
    open(GREEDY, settings);
  }

  void assertPasses(String limit, String script) {
    TurnCompleted end = endOf(run(GREEDY, script));
    assertThat(end.status()).as("%s", end).isEqualTo(TurnStatus.FAILED);
    assertThat(end.error().code()).as("%s", end).isEqualTo("resource_limit");
    assertThat(end.error().message()).contains(limit, "raise the limit");
  }

  void assertSucceeds(SessionId session, String script) {
    TurnCompleted end = endOf(run(session, script));
    assertThat(end.status()).as("%s", end).isEqualTo(TurnStatus.SUCCEEDED);
  }

  private static Settings in(Workspace workspace) {
    ObjectNode settings = (ObjectNode) Json.tree(SHELL);
    return Json.convert(settings.set("workspace", Json.tree(workspace)), Settings.class);
  }

  /** The file appears whole, so its size does not depend on when the watch looks. */
  private static String write(String file, int mebibytes) {
    return "head -c %dM /dev/urandom >~/draft; mv ~/draft %s".formatted(mebibytes, file);
  }

  private long bytesIn(String name) {
    try (Stream<Path> files = Files.walk(directory.resolve(name))) {
      return files.filter(Files::isRegularFile).mapToLong(file -> file.toFile().length()).sum();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A zombie has no command. */
  private static void assertGone(Path pids) {
    assertThat(new String(Disk.read(pids), UTF_8).lines().map(Long::valueOf))
        .isNotEmpty()
        .allSatisfy(
            pid ->
                assertThat(ProcessHandle.of(pid).flatMap(process -> process.info().command()))
                    .isEmpty());
  }

  private void open(SessionId session, Settings settings) {
    order(session, new Order.Open(settings, null, 0, null, List.of()));
  }

  private PromptId run(SessionId session, String script) {
    Prompt prompt = Prompt.of(script);
    order(session, new Order.Run(prompt));
    return prompt.id();
  }

  private TurnCompleted endOf(PromptId turn) {
    return await()
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofSeconds(60))
        .until(
            () ->
                worker.events().stream()
                    .filter(event -> turn.equals(event.turn()))
                    .map(Event::data)
                    .filter(TurnCompleted.class::isInstance)
                    .map(TurnCompleted.class::cast)
                    .findFirst(),
            Optional::isPresent)
        .orElseThrow();
  }

  private void order(SessionId session, Order.Task task) {
    Order order = new Order(orders.merge(session, 1, Integer::sum), task);
    worker.sessions.route(
        new InboxMessage(
            InboxMessage.FORMAT, 1, session, epoch, new InboxMessage.TakeOrder(order, 0)));
  }
}
