package dev.drover.worker.workspace;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import dev.drover.platform.disk.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Whatever an agent does with git and files, another worker restores the same workspace. {@code
 * -Ddrover.seeds=1000} runs more seeds, from {@code -Ddrover.firstSeed}. A seed that runs alone and
 * fails is cut down to the steps that matter.
 */
@EnabledOnOs(value = OS.LINUX, disabledReason = "Needs GNU tools, and names that are not UTF-8")
class CheckpointPropertyTest {
  private static final int USUAL_SEEDS = 21;
  private static final int SEEDS = Integer.getInteger("drover.seeds", USUAL_SEEDS);
  private static final long FIRST_SEED = Long.getLong("drover.firstSeed", 0);

  /** A step may fail, so these show that the steps still reach the states that are hard to copy. */
  private static final Map<String, Predicate<WorkspaceState.Repository>> HARD_STATES =
      Map.of(
          "conflict", has("status", "u "),
          "merge", has("operation", "MERGE_HEAD"),
          "rebase", has("operation", "rebase-"),
          "stash", has("stash order", ""),
          "name that is not UTF-8", has("status", ".*[\351\377]"),
          "nested repository",
              it -> !it.prefix().isEmpty() && it.common().endsWith(it.prefix() + ".git"),
          "submodule", it -> it.common().contains("/modules/"),
          "inner worktree", it -> !it.prefix().isEmpty() && it.linked());

  private static final Map<String, Integer> restored = new TreeMap<>();

  @TempDir static Path directory;
  @AutoClose private static WorkerDisk shell;
  private static Path stage;
  private static WorkspaceState.Repository users;

  /** Every seed plays in one place, as the repositories name each other by their full paths. */
  @BeforeAll
  static void makeRepositories() throws IOException {
    shell = new WorkerDisk(directory, "shell", 0);
    stage = Disk.privateDirectory(directory.toRealPath().resolve("stage"));
    Path code = stage.resolve("code");
    RoundTrip.run(shell, code, stage, List.of("make_repositories"));
    users = WorkspaceState.of(shell, code.resolve("project")).repositories().get(0);
    shell.sh(directory, "mv stage pristine");
  }

  @AfterAll
  static void theHardStatesWereReached() {
    System.out.println(SEEDS + " seeds restored: " + restored);
    if (FIRST_SEED == 0 && SEEDS >= USUAL_SEEDS) {
      assertThat(restored).containsOnlyKeys(HARD_STATES.keySet());
    }
  }

  static LongStream seeds() {
    return LongStream.range(FIRST_SEED, FIRST_SEED + SEEDS);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void aRestoredWorkspaceEqualsItsOriginalAndLeavesItAlone(long seed) throws IOException {
    Scenario scenario = Scenario.of(seed);
    List<String> faults = play(scenario, CheckpointPropertyTest::countHardStates);
    if (faults.isEmpty()) {
      return;
    }
    if (SEEDS == 1) {
      scenario = shrink(scenario);
      faults = play(scenario, original -> {});
    }
    fail(
        """
        Seed %d (%s) fails in %s:
        %s
        Run it alone with -Ddrover.firstSeed=%1$d -Ddrover.seeds=1, or make its workspace in bash:
        %s"""
            .formatted(
                seed,
                scenario.start(),
                faults.stream().map(it -> it.substring(0, it.indexOf(':'))).distinct().toList(),
                faults.stream().limit(20).collect(joining("\n")),
                scenario.asScript()));
  }

  private static List<String> play(Scenario scenario, Consumer<WorkspaceState> onRestore)
      throws IOException {
    Disk.delete(stage);
    shell.sh(directory, "cp -a pristine stage");
    try (RoundTrip trip = new RoundTrip(stage, scenario, users, onRestore)) {
      return trip.play();
    }
  }

  /** Leaves out whole turns, and then single steps, for as long as the scenario still fails. */
  private static Scenario shrink(Scenario failing) throws IOException {
    Scenario least = failing;
    for (Scenario.Turn turn : failing.turns()) {
      least = fails(least.without(turn)) ? least.without(turn) : least;
    }
    for (String step : least.turns().stream().flatMap(turn -> turn.steps().stream()).toList()) {
      least = fails(least.without(step)) ? least.without(step) : least;
    }
    return least;
  }

  private static boolean fails(Scenario scenario) throws IOException {
    return !play(scenario, original -> {}).isEmpty();
  }

  private static void countHardStates(WorkspaceState original) {
    HARD_STATES.forEach(
        (name, holds) -> {
          if (original.repositories().stream().anyMatch(holds)) {
            restored.merge(name, 1, Integer::sum);
          }
        });
  }

  private static Predicate<WorkspaceState.Repository> has(String aspect, String start) {
    Pattern pattern = Pattern.compile(start);
    return repository ->
        repository.facts().stream()
            .anyMatch(
                fact -> fact.aspect().equals(aspect) && pattern.matcher(fact.text()).lookingAt());
  }
}
