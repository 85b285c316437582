package dev.drover.agent.sandbox;

import static dev.drover.agent.sandbox.Machine.file;
import static dev.drover.agent.sandbox.Machine.link;
import static dev.drover.agent.sandbox.Machine.program;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.drover.agent.process.Child;
import dev.drover.agent.process.Launch;
import dev.drover.agent.process.ProcessEngine;
import dev.drover.agent.process.Restraint;
import dev.drover.model.Ids;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What every sandbox must do, on real processes. */
abstract class SandboxContract {
  /** A function for bash, which sends a line to a port and prints the answer. */
  static final String ASK = "ask() { exec 5<>/dev/tcp/127.0.0.1/$1 && echo $2 >&5 && cat <&5; }; ";

  final List<EchoServer> servers = new ArrayList<>();
  final String owner = Ids.random();
  final ProcessEngine engine = ProcessEngine.create(owner);
  final Map<String, String> variables = new HashMap<>(Map.of("PATH", "/usr/bin:/bin"));

  @TempDir Path root;
  Path user;
  Path data;
  Path work;
  Path clis;
  Enclosure enclosure;
  Sandbox sandbox;

  abstract Sandbox newSandbox(boolean network, List<Path> mounts, boolean proxied);

  @BeforeEach
  void layOutAWorker() throws IOException {
    user = root.resolve("a user, \"x\": y");
    data = user.resolve(".drover");
    work = Files.createDirectories(data.resolve("sessions/1/work"));
    Path home = Files.createDirectories(data.resolve("sessions/1/home"));
    clis = file(data.resolve("clis/version"), "1.0\n").getParent();
    file(data.resolve("sessions/2/work/notes"), "secret");
    file(user.resolve(".ssh/key"), "secret");
    variables.put("HOME", home.toString());
    enclosure =
        new Enclosure(
            List.of(work, home), List.of(clis), List.of(data, user, root.resolve("none")));
    use(false, List.of());
  }

  @AfterEach
  void closeEngine() throws IOException {
    engine.close();
    for (EchoServer server : servers) {
      server.close();
    }
  }

  Path listenAt(Path socket) throws IOException {
    servers.add(new EchoServer(socket));
    return socket;
  }

  /** The socket lies in the hidden directory, at a path too long to connect to. */
  void useProxy(List<Path> mounts, Integer... loopbackPorts) throws IOException {
    Path sockets = Files.createDirectories(data.resolve("egress/" + "long".repeat(30)));
    listenAt(link(root.resolve("short"), sockets).resolve("proxy.sock"));
    listenAt(root.resolve("short/other.sock"));
    Path trust = file(data.resolve("trust/" + ProxyRoute.PEM_FILE), "bundle\n").getParent();
    ProxyRoute route =
        new ProxyRoute(sockets.resolve("proxy.sock"), trust, List.of(loopbackPorts), false);
    enclosure =
        new Enclosure(enclosure.writable(), enclosure.readable(), enclosure.hidden(), route);
    sandbox = newSandbox(true, mounts, true);
    sandbox.prepare(Set.of(), line -> {});
  }

  SharedNetwork sharedNetwork() {
    SharedNetwork network = new SharedNetwork();
    network.prepare(sandbox, enclosure.proxy(), Restraint.NONE);
    return network;
  }

  void use(boolean network, List<Path> mounts) {
    sandbox = newSandbox(network, mounts, false);
    sandbox.prepare(Set.of(), line -> {});
  }

  /** A confined child, and all that it has printed on either pipe. */
  final class Run {
    final ByteArrayOutputStream printed = new ByteArrayOutputStream();
    final Child child;

    Run(Launch launch) {
      child =
          engine.start(
              sandbox.confine(launch, enclosure), (channel, bytes) -> printed.writeBytes(bytes));
    }

    Run ready() {
      await().until(() -> printed.toString(UTF_8).contains("ready"));
      return this;
    }

    String output() {
      child.gone().join();
      return printed.toString(UTF_8).strip();
    }
  }

  Launch launch(String... command) {
    return Launch.of(List.of(command)).in(work).withEnvironment(variables);
  }

  Launch sh(String script, Object... arguments) {
    return launch("sh", "-c", script, "sh")
        .withArguments(List.of(arguments).stream().map(Object::toString).toList());
  }

  String output(Launch launch) {
    return new Run(launch).output();
  }

  static boolean anyProcessMentions(String word) {
    return ProcessHandle.allProcesses()
        .anyMatch(process -> process.info().commandLine().orElse("").contains(word));
  }

  @Test
  void pipesAndTheExitCodePass() {
    Run run = new Run(sh("cat; echo oops >&2; exit 7").withPrompt("日本語\n"));
    assertThat(run.output().lines()).containsExactlyInAnyOrder("日本語", "oops");
    assertThat(run.child.exit().join().code()).isEqualTo(7);
  }

  @Test
  void variablesArriveIntactAndOnNoCommandLine() {
    variables.putAll(Map.of("KEY", "s3cret '\"$x\n=*", "TMPDIR", user.toString(), "a.b", "c"));
    Launch launch = sh("printf '%s|' \"$KEY\" \"$HOME\" \"$TMPDIR\"; env | grep DROVER_INSIDE");

    assertThat(output(launch)).isEqualTo("s3cret '\"$x\n=*|" + variables.get("HOME") + "|/tmp|");
    assertThat(sandbox.confine(launch, enclosure).command()).noneMatch(a -> a.contains("s3cret"));
  }

  @Test
  void theLoaderOnTheHostDoesNotSeeTheLaunchsVariables() {
    variables.put("LD_PRELOAD", "/no/such.so");
    // Each program that starts with the variable complains once.
    assertThat(output(sh(":")).lines()).singleElement().asString().contains("/no/such.so");
  }

  @Test
  void onlyWhatIsNamedIsSeenAndOnlyWhatIsWritableChanges() throws IOException {
    Path extra = file(root.resolve("extra/tool"), "extra\n");
    file(root.resolve("unnamed"), "secret");
    use(false, List.of(extra.getParent()));
    String script =
        """
        exec 2>/dev/null; grep -r secret "$1"; cat "$2/version" "$3"
        touch made "$HOME/made" "$2/made" "$3.made" "$1/made"
        """;

    assertThat(output(sh(script, root, clis, extra))).isEqualTo("1.0\nextra");
    try (var all = Files.walk(root)) {
      assertThat(all.filter(path -> path.toString().endsWith("made")))
          .containsExactlyInAnyOrder(work.resolve("made"), work.resolveSibling("home/made"));
    }
  }

  @Test
  void whatIsHiddenInAWorkspaceStaysHiddenAndCannotBeMovedAway() throws IOException {
    Path config = file(user.resolve(".config/drover/drover.yaml"), "secret");
    enclosure = new Enclosure(List.of(user, work), List.of(clis), List.of(user, data, config));

    String script =
        "cd \"$1\"; exec 2>/dev/null; mv .config c; mv .drover d; grep -rl secret .; cat \"$2/version\"";
    assertThat(output(sh(script, user, clis))).isEqualTo("./.ssh/key\n1.0");
    assertThat(config).hasContent("secret");
  }

  @Test
  void aWorkspaceBehindALinkKeepsItsNameAndItsSecrets() throws IOException {
    Path alias = link(root.resolve("alias"), user);
    enclosure = new Enclosure(List.of(alias), List.of(), List.of(data));

    assertThat(output(sh("grep -rl secret \"$1/\"", alias).in(alias)))
        .isEqualTo(alias + "/.ssh/key");
  }

  @Test
  void aPathThatTheProcessCouldRedirectIsRefused() throws IOException {
    Path planted = link(work.resolve(".git"), user.resolve(".ssh"));
    enclosure = new Enclosure(List.of(work, planted), List.of(), List.of(user));

    assertThatThrownBy(() -> sandbox.confine(sh(":"), enclosure))
        .hasMessageContaining(planted + " goes through a symbolic link");
  }

  @Test
  void aPackageInTheHiddenHomeRunsWithItsDependencies() throws IOException {
    Path modules = user.resolve("project/node_modules");
    file(modules.resolve("dep/text"), "from a dependency");
    file(user.resolve("project/.env"), "secret");
    program(modules.resolve("cli/main"), "#!/bin/sh\ncat \"$1/dep/text\"; grep -r secre[t] \"$2\"");
    link(user.resolve(".local/bin/cli"), link(modules.resolve(".bin/cli"), "../cli/main"));

    String cli = user.resolve(".local/bin/cli").toString();
    assertThat(output(launch(cli, modules.toString(), user.toString())))
        .isEqualTo("from a dependency");
  }

  @Test
  void aLinkInTheWorkspaceMountsNothing() throws IOException {
    Path target = program(user.resolve("node_modules/private/run"), "#!/bin/sh\necho reached");
    link(work.resolve("tool"), target);

    assertThat(output(launch(target.toString()))).isEqualTo("reached");
    assertThat(output(launch("./tool"))).contains("not found").doesNotContain("reached");
  }

  @Test
  void thereAreNoPrivilegesAndNoOtherProcesses() {
    String script = "grep -E 'CapEff|CapBnd|NoNewPrivs' /proc/self/status; cat /proc/*/comm";
    assertThat(output(sh(script)))
        .contains("CapEff:\t0000000000000000", "CapBnd:\t0000000000000000", "NoNewPrivs:\t1")
        .doesNotContain("java");
  }

  @Test
  void withoutNetworkAServerOnTheHostIsOutOfReach() throws IOException {
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      assertThat(output(connectTo(server))).contains("refused");
    }
    assertThat(output(sh("grep : /proc/net/dev | cut -d: -f1"))).isEqualTo("lo");
  }

  Launch connectTo(ServerSocket server) {
    return launch("bash", "-c", ": </dev/tcp/127.0.0.1/" + server.getLocalPort() + " && echo open");
  }

  @Test
  void termLeavesTimeForLastWords() {
    Launch agent = sh("trap 'read word; echo $word; exit 3' TERM; echo ready; sleep 600 & wait");
    Run run = new Run(agent.withGrace(Duration.ofMinutes(1))).ready();

    run.child.terminate();
    run.child.write("goodbye\n".getBytes(UTF_8));

    assertThat(run.output()).endsWith("goodbye");
    assertThat(run.child.exit().join().code()).isEqualTo(3);
  }

  @Test
  void nothingIsLeftOfAProcessThatIgnoresTerm() {
    String script =
        "trap '' TERM; env -i setsid sh -c 'echo ready; sleep 600; :' \"$1\" & sleep 600";
    String word = Ids.random();
    Run run = new Run(sh(script, word).withGrace(Duration.ofMillis(100))).ready();
    assertThat(anyProcessMentions(word)).isTrue();

    run.child.terminate().join();

    assertThat(anyProcessMentions(word)).isFalse();
  }

  @Test
  void theProxyAnswersFromTheFirstInstantAndLeavesThePipesAlone() throws IOException {
    useProxy(List.of());
    Run run =
        new Run(
            launch("bash", "-c", ASK + "ask ${HTTPS_PROXY##*:} hello; cat; exit 7")
                .withPrompt("input"));

    assertThat(run.output()).isEqualTo("hello\ninput");
    assertThat(run.child.exit().join().code()).isEqualTo(7);
  }

  @Test
  void aLoopbackPortIsATunnelThroughTheProxyEvenIfItIsTheProxysUsualOne() throws IOException {
    useProxy(List.of(), 80, 8080, 23128);

    assertThat(
            output(launch("bash", "-c", ASK + "ask 8080 a; ask 23128 b; ask ${http_proxy##*:} c"))
                .lines())
        .containsExactly(
            "CONNECT 127.0.0.1:8080 HTTP/1.0 a", "CONNECT 127.0.0.1:23128 HTTP/1.0 b", "c");
  }

  @Test
  void aProxiedProcessSeesOneSocketTheCertificatesAndNoNetwork() throws IOException {
    useProxy(List.of());
    String script =
        """
        find /drover-egress "$1" -exec test -S {} ';' -print; grep : /proc/net/dev | cut -d: -f1 | tr -d ' '
        cat "$SSL_CERT_FILE" /etc/ssl/certs/ca-certificates.crt; [ -w "$SSL_CERT_FILE" ] && echo writable
        """;

    assertThat(output(sh(script, root)).lines())
        .containsExactly("/drover-egress/proxy.sock", "lo", "bundle", "bundle");
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      assertThat(output(connectTo(server))).contains("refused");
    }
  }

  @Test
  void withoutARouteAProxiedProcessHasNoNetworkAndNoWordOfTheWorkersProxy() throws IOException {
    variables.put("HTTPS_PROXY", "http://me:s3cret@proxy.test");
    sandbox = newSandbox(true, List.of(), true);
    sandbox.prepare(Set.of(), line -> {});

    assertThat(output(sh("cat /proc/[0-9]*/environ"))).contains("HOME=").doesNotContain("s3cret");
    assertThat(output(sh("grep : /proc/net/dev | cut -d: -f1"))).isEqualTo("lo");
  }

  @Test
  void aSocketOfTheHostInAMountIsCoveredUnlessItIsNamed() throws IOException {
    Path run = Files.createDirectories(root.resolve("run"));
    Path resolver = listenAt(run.resolve("a resolver"));
    Path database = listenAt(run.resolve("database"));
    Launch sockets =
        sh("for each; do [ -S \"$each\" ] && echo \"${each##*/}\"; done", resolver, database);

    use(false, List.of(run));
    assertThat(output(sockets)).isEqualTo("a resolver\ndatabase");
    useProxy(List.of(run, database));
    assertThat(output(sockets)).isEqualTo("database");
  }

  @Test
  void aServerIsReachedFromItsSharedNetworkAndFromNoOther() {
    SharedNetwork network = sharedNetwork();
    String server = "socat -d -d TCP4-LISTEN:3000,bind=127.0.0.1,fork 'EXEC:head -n 1' 2>&1";
    new Run(network.join(sh(server + " | sed -u 's/listening on/ready/'"))).ready();
    Launch client = launch("bash", "-c", ASK + "ask 3000 hello");

    assertThat(output(network.join(client))).isEqualTo("hello");
    assertThat(output(sharedNetwork().join(client))).contains("refused");
    assertThat(output(client)).contains("refused");
  }

  @Test
  void aSharedNetworkGivesNoPrivilegeNoProcessAndNoWayOut() throws IOException {
    useProxy(List.of());
    SharedNetwork network = sharedNetwork();
    String script =
        "grep -E 'CapEff|CapBnd|NoNewPrivs' /proc/self/status; cat /proc/*/comm; grep : /proc/net/dev | cut -d: -f1 | xargs echo devices";

    assertThat(output(network.join(sh(script))))
        .contains("CapEff:\t0000000000000000", "CapBnd:\t0000000000000000", "NoNewPrivs:\t1")
        .doesNotContain("java", "socat")
        .endsWith("devices lo");
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      assertThat(output(network.join(connectTo(server)))).contains("refused");
    }
  }

  @Test
  void aSharedRelayOutlastsEachCommandAndGainsPorts() throws IOException {
    useProxy(List.of(), 8080);
    SharedNetwork network = sharedNetwork();
    assertThat(output(network.join(launch("bash", "-c", ASK + "ask 8080 a"))))
        .isEqualTo("CONNECT 127.0.0.1:8080 HTTP/1.0 a");

    ProxyRoute before = requireNonNull(enclosure.proxy());
    ProxyRoute after = new ProxyRoute(before.socket(), before.trust(), List.of(8080, 5243), false);
    network.prepare(sandbox, after, Restraint.NONE);

    Launch later = launch("bash", "-c", ASK + "ask 5243 b; ask ${http_proxy##*:} c");
    assertThat(output(network.join(later)).lines())
        .containsExactly("CONNECT 127.0.0.1:5243 HTTP/1.0 b", "c");
  }

  @Test
  void theRelayServesLastWordsAndDoesNotDelayTheEnd() throws IOException {
    useProxy(List.of(), 8080);
    String agent = "trap 'read word; ask 8080 $word; exit 3' TERM; echo ready; sleep 600 & wait";
    Run run = new Run(launch("bash", "-c", ASK + agent).withGrace(Duration.ofHours(1))).ready();

    run.child.terminate();
    run.child.write("goodbye\n".getBytes(UTF_8));

    await().until(run.child.gone()::isDone);
    assertThat(run.output()).endsWith("HTTP/1.0 goodbye");
    assertThat(run.child.exit().join().code()).isEqualTo(3);
  }
}
