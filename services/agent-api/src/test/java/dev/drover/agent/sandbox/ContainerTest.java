package dev.drover.agent.sandbox;

import static dev.drover.agent.Distribution.Manager.NPM;
import static dev.drover.agent.Distribution.Manager.PIP;
import static dev.drover.agent.sandbox.Machine.file;
import static dev.drover.agent.sandbox.Machine.program;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.agent.process.Launch;
import dev.drover.agent.process.ProcessEngine;
import dev.drover.agent.process.Restraint;
import dev.drover.model.Ids;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** What is said to the engine, which a script stands in for. */
@DisabledOnOs(OS.WINDOWS)
class ContainerTest {
  private static final String ENGINE =
      """
      #!/bin/sh
      cd "$HOME"; echo "$*" >>calls
      case $1 in
        --version) cat version ;;
        info) cat info ;;
        ps) cat containers ;;
        image) test -f "$3" ;;
        build) test ! -f offline && cat >"$3" || { echo 'no route' >&2; exit 1; } ;;
        run) case $* in *' sh sh') exec sh ;; esac; exit 137 ;;
      esac""";

  private final ProcessEngine engine = ProcessEngine.create(Ids.random());
  private final List<String> progress = new ArrayList<>();
  private Path root;
  private Sandbox sandbox;

  @BeforeEach
  void installEngine(@TempDir Path directory) throws IOException {
    root = directory.toRealPath();
    program(root.resolve("engine"), ENGINE);
    file(root.resolve("version"), "Docker version 28");
    file(root.resolve("info"), "[name=seccomp]");
    sandbox = sandbox(List.of("make"));
  }

  @AfterEach
  void closeEngine() {
    engine.close();
  }

  @Test
  void theImageIsBuiltOnlyWhenItsRecipeChangesOrItIsGone() throws IOException {
    sandbox.prepare(Set.of(NPM), progress::add);
    sandbox.prepare(Set.of(NPM), progress::add);
    assertThat(progress).hasSize(1);
    assertThat(lastImage())
        .content()
        .contains("FROM node:", "ca-certificates git git-lfs make socat \\");

    sandbox.prepare(Set.of(PIP), progress::add);
    sandbox.prepare(Set.of(NPM), progress::add);
    assertThat(progress).hasSize(2);
    assertThat(lastImage()).content().contains("python3 python3-venv");

    Files.delete(lastImage());
    sandbox.prepare(Set.of(NPM), progress::add);
    assertThat(progress).hasSize(3);
  }

  @Test
  void failuresSayWhatToDo() throws IOException {
    assertThatThrownBy(() -> sandbox(List.of("make; true")).prepare(Set.of(), progress::add))
        .hasMessageContaining("Correct sandbox.packages");
    file(root.resolve("offline"), "");
    assertThatThrownBy(this::confined).hasMessageContaining("could not be built (no route)");
    Files.delete(root.resolve("info"));
    assertThatThrownBy(this::confined).hasMessageContaining("does not answer");
    Files.delete(root.resolve("engine"));
    assertThatThrownBy(this::confined).hasMessageContaining("set sandbox.engine");
  }

  @Test
  void theClientKeepsTheServicesVariablesAndPassesTheLaunchsByName() throws IOException {
    Launch launch = confined();

    assertThat(launch.environment())
        .containsEntry("HOME", root.toString())
        .doesNotContainKey("DOCKER_HOST")
        .containsEntry("DROVER_INSIDE_0", "DOCKER_HOST=s3cret");
    assertThat(launch.command())
        .contains("--env=DROVER_INSIDE_0", "--cap-drop=ALL", "--network=none")
        .noneMatch(argument -> argument.contains("s3cret"))
        .endsWith("git", "status");
  }

  @Test
  void aSessionsLimitsAreOptionsOfTheEngine() throws IOException {
    sandbox.prepare(Set.of(), progress::add);
    Restraint limits = new Restraint(List.of("wrapper"), List.of("--memory=5"));
    Launch launch =
        sandbox.confine(
            Launch.of(List.of("git")).in(root).under(limits),
            new Enclosure(List.of(), List.of(), List.of()));

    assertThat(launch.command()).containsSubsequence("run", "--memory=5", "/bin/sh");
    assertThat(launch.restraint()).isEqualTo(limits);
  }

  @Test
  void mountsAreQuotedAndParentsComeFirst() throws IOException {
    String work = root + "/a, \"\"b\"\": c";
    assertThat(confined().command())
        .containsSequence(
            "--mount=type=bind,\"source=%1$s\",\"target=%1$s\"".formatted(work),
            "--mount=type=tmpfs,\"target=%s/data\"".formatted(work),
            "--mount=type=bind,\"source=%1$s/data/clis\",\"target=%1$s/data/clis\",readonly"
                .formatted(work));
  }

  @Test
  void rootlessEnginesMapTheUserEachInItsWay() throws IOException {
    file(root.resolve("info"), "[name=seccomp name=rootless]");
    assertThat(confined().command()).contains("--user=0:0").doesNotContain("--userns=keep-id");

    file(root.resolve("version"), "podman version 5");
    file(root.resolve("info"), "rootless=true");
    assertThat(confined().command())
        .contains("--userns=keep-id")
        .anyMatch(argument -> argument.endsWith(",notmpcopyup"));
  }

  @Test
  void containersLeftByACrashOrAKilledClientAreRemoved() throws IOException {
    file(root.resolve("containers"), "c1\nc2\n");
    Launch launch = confined();
    engine.start(launch, (channel, bytes) -> {}).gone().join();

    String name =
        launch.command().stream()
            .filter(each -> each.startsWith("--name="))
            .findAny()
            .orElseThrow();
    assertThat(launch.command()).contains("--label=dev.drover.owner=w1");
    assertThat(Files.readAllLines(root.resolve("calls")))
        .containsSubsequence(
            "ps --all --quiet --filter=label=dev.drover.owner=w1",
            "rm --force c1 c2",
            name.replace("--name=", "rm --force "));
  }

  @Test
  void commandsJoinTheNetworkOfAHolderThatIsUnderTheSameLimits() throws IOException {
    sandbox.prepare(Set.of(), progress::add);
    SharedNetwork network = new SharedNetwork();
    network.prepare(sandbox, null, new Restraint(List.of(), List.of("--memory=5")));
    String holder = network.name().orElseThrow();

    Launch joined =
        sandbox.confine(
            network.join(Launch.of(List.of("git")).in(root)),
            new Enclosure(List.of(), List.of(), List.of()));

    assertThat(joined.command())
        .contains("--network=container:" + holder)
        .doesNotContain("--network=none");
    assertThat(Files.readAllLines(root.resolve("calls")))
        .filteredOn(call -> call.contains("--name=" + holder))
        .singleElement()
        .asString()
        .contains("--cap-drop=ALL", "--memory=5", "--network=none", "dev.drover.owner=w1");
    assertThat(network.socat(List.of("-V")).orElseThrow().command())
        .endsWith("exec", "--interactive", holder, "socat", "-V");
  }

  private Sandbox sandbox(List<String> packages) {
    return Sandboxes.of(
        Sandbox.Kind.CONTAINER,
        new SandboxOptions(false, List.of(), root + "/engine", null, packages),
        engine,
        "w1",
        Map.of("PATH", "/usr/bin:/bin", "HOME", root.toString()));
  }

  private Launch confined() throws IOException {
    Path work = root.resolve("a, \"b\": c");
    Path clis = Files.createDirectories(work.resolve("data/clis"));
    Sandbox fresh = sandbox(List.of());
    fresh.prepare(Set.of(), progress::add);
    return fresh.confine(
        Launch.of(List.of("git", "status"))
            .in(work)
            .withEnvironment(Map.of("DOCKER_HOST", "s3cret")),
        new Enclosure(List.of(work), List.of(clis), List.of(clis.getParent())));
  }

  private Path lastImage() {
    String line = progress.get(progress.size() - 1);
    return root.resolve(line.substring(line.indexOf("drover-sandbox:")));
  }

  @Test
  void aProxiedImageHasSocatAndAnEngineThatFailsTheTrialIsRefused() throws IOException {
    SandboxOptions options =
        new SandboxOptions(true, List.of(), root + "/engine", null, List.of(), true);
    Sandbox proxied =
        Sandboxes.of(
            Sandbox.Kind.CONTAINER,
            options,
            engine,
            "w1",
            Map.of("PATH", "/usr/bin:/bin", "HOME", root.toString()));

    assertThatThrownBy(() -> proxied.prepare(Set.of(), progress::add))
        .hasMessageContainingAll("sandbox.egress cannot be enforced", "sandbox.kind");
    assertThatThrownBy(
            () ->
                proxied.confine(
                    Launch.of(List.of("sh")), new Enclosure(List.of(), List.of(), List.of())))
        .hasMessageContaining("not prepared");
    assertThat(lastImage()).content().contains("git-lfs socat");
    assertThat(root.resolve("calls"))
        .content()
        .contains(
            "--network=none", "\"target=/drover-egress/proxy.sock\",readonly", "--env=ALL_PROXY= ");
  }
}
