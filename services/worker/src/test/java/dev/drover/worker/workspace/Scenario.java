package dev.drover.worker.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.drover.model.event.Workspace;
import dev.drover.platform.disk.Disk;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.regex.Pattern;

/**
 * A random life of a session: where it starts, and the turns in which it takes steps.sh's steps.
 */
record Scenario(Start start, List<Turn> turns) {
  private static final List<String> ALL_STEPS =
      Pattern.compile("(?m)^step_(\\w+)\\(\\)")
          .matcher(new String(Disk.read(script("steps.sh")), UTF_8))
          .results()
          .map(match -> match.group(1))
          .toList();

  private static final List<String> USUAL_STEPS = List.of("write", "append", "commit");

  private static final List<String> NESTING_STEPS =
      List.of("init", "init_and_commit", "submodule_add", "submodule_update", "worktree");

  /** A scenario keeps to a few kinds of step, so that they meet each other often. */
  private static final int KINDS_OF_STEP = 14;

  /** A workspace, and how to make one like it by hand. */
  enum Start {
    CLONE("git clone \"$CODE/project\" work"),
    CLONE_AT_TAG("git clone -b v1 \"$CODE/project\" work"),
    CLONE_WITH_SUBMODULE("git clone --recursive -b with-submodule \"$CODE/project\" work"),
    CLONE_OF_NOTHING("git clone \"$CODE/empty\" work"),
    WORKTREE("git -C \"$CODE/project\" worktree add --detach \"$PWD/work\""),
    WORKTREE_WITH_SUBMODULE(
        "git -C \"$CODE/project\" worktree add --detach \"$PWD/work\" with-submodule"),
    SCRATCH("mkdir work");

    private final String command;

    Start(String command) {
      this.command = command;
    }

    Workspace workspace(Path code) {
      String project = code.resolve("project").toString();
      return switch (this) {
        case CLONE -> Workspace.cloneOf(project);
        case CLONE_AT_TAG -> Workspace.cloneOf(project).withRef("v1");
        case CLONE_WITH_SUBMODULE ->
            Workspace.cloneOf(project).withRef("with-submodule").withSubmodules(true);
        case CLONE_OF_NOTHING -> Workspace.cloneOf(code.resolve("empty").toString());
        case WORKTREE -> Workspace.worktree(project);
        case WORKTREE_WITH_SUBMODULE -> Workspace.worktree(project).withRef("with-submodule");
        case SCRATCH -> Workspace.SCRATCH;
      };
    }
  }

  /** What follows a turn's checkpoint. */
  enum Then {
    STAY,
    /** The worker starts again on the same disk, and has forgotten what it kept in memory. */
    RESTART,
    /** An empty worker restores it, while the original is still in its place. */
    MOVE,
    /** An empty worker restores it, with the original and the remotes gone. */
    LOSE_THE_WORKER
  }

  /** {@code steps} are lines of shell. */
  record Turn(List<String> steps, Then then) {}

  static Scenario of(long seed) {
    // The first numbers of a Random are much alike for seeds that are close.
    Random random = new Random(new SplittableRandom(seed).nextLong());
    List<String> kinds = new ArrayList<>(ALL_STEPS);
    Collections.shuffle(kinds, random);
    kinds.subList(KINDS_OF_STEP, kinds.size()).clear();
    kinds.addAll(USUAL_STEPS);
    kinds.add(pick(NESTING_STEPS, random));

    Start start = Start.values()[(int) (seed % Start.values().length)];
    List<Turn> turns = new ArrayList<>();
    for (int left = random.nextInt(2, 5); left > 0; left--) {
      List<String> steps = new ArrayList<>();
      if (turns.isEmpty() && start == Start.SCRATCH) {
        steps.add("step %s 0".formatted(pick(List.of("init_here", "init_and_commit"), random)));
      }
      for (int i = random.nextInt(1, 13); i > 0; i--) {
        steps.add("step %s %d".formatted(pick(kinds, random), random.nextInt(100_000)));
      }
      Then then = random.nextBoolean() ? pick(List.of(Then.values()), random) : Then.STAY;
      turns.add(new Turn(steps, left == 1 ? Then.LOSE_THE_WORKER : then));
    }
    return new Scenario(start, turns);
  }

  static Path script(String name) {
    return Path.of(URI.create(requireNonNull(Scenario.class.getResource(name)).toString()));
  }

  boolean takes(String kind) {
    return turns.stream()
        .flatMap(turn -> turn.steps().stream())
        .anyMatch(step -> step.startsWith("step " + kind + " "));
  }

  Scenario without(Turn turn) {
    return new Scenario(start, turns.stream().filter(it -> !it.equals(turn)).toList());
  }

  Scenario without(String step) {
    return new Scenario(
        start,
        turns.stream()
            .map(
                turn ->
                    new Turn(
                        turn.steps().stream().filter(it -> !it.equals(step)).toList(), turn.then()))
            .toList());
  }

  /** A script for bash that makes the same workspace with no Drover. */
  String asScript() {
    return """
        . '%s'; cd "$(mktemp -d)"; CODE=$PWD/code; make_repositories
        %s; cd work
        %s"""
        .formatted(
            script("steps.sh"),
            start.command,
            turns.stream()
                .map(it -> String.join("; ", it.steps()) + " # checkpoint, " + it.then())
                .collect(joining("\n")));
  }

  private static <T> T pick(List<T> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }
}
