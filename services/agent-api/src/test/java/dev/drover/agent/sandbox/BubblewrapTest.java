package dev.drover.agent.sandbox;

import static dev.drover.agent.sandbox.Machine.file;
import static dev.drover.agent.sandbox.Machine.link;
import static dev.drover.agent.sandbox.Machine.program;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.drover.agent.process.Launch;
import dev.drover.agent.process.Restraint;
import dev.drover.model.Ids;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("tools")
class BubblewrapTest extends SandboxContract {
  @Override
  Sandbox newSandbox(boolean network, List<Path> mounts, boolean proxied) {
    SandboxOptions options = new SandboxOptions(network, mounts, null, null, List.of(), proxied);
    return Sandboxes.of(Sandbox.Kind.BUBBLEWRAP, options, engine, owner, System.getenv());
  }

  @Test
  void theSystemIsReadOnlyAndItsStateIsAbsent() {
    String script =
        """
        for path in /etc/passwd /usr /; do [ -w $path ] && echo writable $path; done
        for path in /etc/shadow /home/* /root/.[a-z]* /var/log /mnt; do [ -s $path ] && echo $path; done
        cat /etc/resolv.conf /etc/ssl/certs/ca-certificates.crt >/tmp/copy
        """;
    assertThat(output(sh(script))).isEmpty();
  }

  @Test
  void theNetworkIsTheHosts() throws IOException {
    use(true, List.of());
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      assertThat(output(connectTo(server))).isEqualTo("open");
    }
  }

  @Test
  void anInterpreterInTheHiddenHomeIsFoundOnPath() throws IOException {
    Path runtime = root.resolve("home/.nvm/v24");
    file(runtime.resolve("include/node.h"), "");
    file(runtime.resolve("lib/text"), "from the runtime");
    file(runtime.resolve("share/keys"), "secret");
    program(
        runtime.resolve("bin/fake-node"),
        "#!/bin/sh\ncat \"$3/lib/text\"; grep -r secre[t] \"$3\"");
    Path cli = program(user.resolve(".local/bin/cli"), "#!/usr/bin/env -S fake-node --flag");
    variables.put("PATH", runtime.resolve("bin") + ":/usr/bin:/bin");

    assertThat(output(launch(cli.toString(), runtime.toString()))).isEqualTo("from the runtime");
  }

  @Test
  void aVenvRunsWithThePythonThatItWasMadeFrom() throws IOException {
    Path venv = user.resolve("venv");
    file(venv.resolve("pyvenv.cfg"), "");
    link(venv.resolve("bin/python"), program(user.resolve(".pyenv/python"), "#!/bin/sh\necho ran"));
    Path cli = program(venv.resolve("bin/cli"), "#!/bin/sh\nexec \"${0%/*}/python\"");

    assertThat(output(launch(cli.toString()))).isEqualTo("ran");
  }

  @Test
  void aScriptInTheWorkspaceCannotAskForItsInterpreter() throws IOException {
    Path target = program(root.resolve("private/run"), "#!/bin/sh\necho reached");
    program(work.resolve("tool"), "#!" + target);
    program(clis.resolve("tool"), "#!" + target);

    assertThat(output(launch(clis + "/tool"))).isEqualTo("reached");
    assertThat(output(launch("./tool"))).doesNotContain("reached");
  }

  @Test
  void aHiddenDirectoryIsNeverMountedForAProgram() throws IOException {
    Path modules = file(root.resolve("node_modules/keys"), "secret").getParent();
    Path cli = program(modules.resolve("cli"), "#!/bin/sh\nls \"${0%/*}\"");
    enclosure = new Enclosure(List.of(work), List.of(), List.of(modules));

    assertThat(output(launch(cli.toString()))).isEqualTo("cli");
  }

  @Test
  void anAgentBehindAWrapperGetsItsGraceToo() {
    String agent = "trap 'read word; echo $word; exit' TERM; echo ready; sleep 600 & wait";
    String word = Ids.random();
    Launch wrapper = sh("sh -c \"$1\"; : $2", agent, word).withGrace(Duration.ofMinutes(1));
    Run run = new Run(wrapper).ready();
    ProcessHandle wrapping =
        ProcessHandle.of(run.child.pid())
            .orElseThrow()
            .descendants()
            .filter(each -> each.info().commandLine().orElse("").matches(".*sh -c sh -c .*" + word))
            .findFirst()
            .orElseThrow();

    run.child.terminate();
    await().until(() -> !wrapping.isAlive());
    run.child.write("goodbye\n".getBytes(UTF_8));

    assertThat(run.output()).isEqualTo("ready\ngoodbye");
  }

  @Test
  void itOutlivesTheThreadThatStartedIt() throws Exception {
    AtomicReference<Path> task = new AtomicReference<>();
    FutureTask<Run> start =
        new FutureTask<>(
            () -> {
              task.set(Path.of("/proc/thread-self").toRealPath());
              return new Run(sh("echo ready; cat")).ready();
            });
    new Thread(start).start();
    Run run = start.get();
    await().until(() -> Files.notExists(task.get()));

    run.child.write("alive".getBytes(UTF_8));
    run.child.closeInput();

    assertThat(run.output()).isEqualTo("ready\nalive");
  }

  @Test
  void prepareSaysWhatTheMachineLacks() throws IOException {
    Sandbox lacking =
        Sandboxes.of(
            Sandbox.Kind.BUBBLEWRAP,
            SandboxOptions.DEFAULT,
            engine,
            owner,
            Map.of("PATH", root.toString()));
    assertThatThrownBy(() -> lacking.prepare(Set.of(), line -> {}))
        .hasMessageContaining("apt install bubblewrap");

    program(root.resolve("bwrap"), "#!/bin/sh\necho 'bwrap: No permissions' >&2; exit 1");
    assertThatThrownBy(() -> lacking.prepare(Set.of(), line -> {}))
        .hasMessageContainingAll("bwrap: No permissions", "user.max_user_namespaces");
  }

  @Test
  void prepareRefusesAProxyThatItCannotEnforce() throws IOException {
    Path bin = root.resolve("bin");
    Path bwrap = Launch.of(List.of("bwrap")).program().orElseThrow();
    link(bin.resolve("sh"), "/bin/sh");
    link(bin.resolve("bwrap"), bwrap);
    SandboxOptions proxied = new SandboxOptions(true, List.of(), null, null, List.of(), true);
    Sandbox lacking =
        Sandboxes.of(
            Sandbox.Kind.BUBBLEWRAP, proxied, engine, owner, Map.of("PATH", bin.toString()));
    ThrowingCallable prepare = () -> lacking.prepare(Set.of(), line -> {});
    assertThatThrownBy(prepare).hasMessageContaining("apt install socat");

    program(bin.resolve("socat"), "#!/bin/sh\necho 'a library is missing' >&2");
    assertThatThrownBy(prepare)
        .hasMessageContainingAll("cannot be enforced", "a library is missing");

    Files.delete(bin.resolve("socat"));
    link(bin.resolve("socat"), Launch.of(List.of("socat")).program().orElseThrow());
    assertThatThrownBy(prepare).hasMessageContaining("apt install util-linux");

    link(bin.resolve("nsenter"), Launch.of(List.of("nsenter")).program().orElseThrow());
    assertThatCode(prepare).doesNotThrowAnyException();
  }

  @Test
  void aResolverOnTheHostsLoopbackHearsNothing() throws IOException {
    try (DatagramChannel resolver = DatagramChannel.open()) {
      resolver.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      String send = "printf $0 >/dev/udp/127.0.0.1/" + resolver.socket().getLocalPort();
      useProxy(List.of());
      assertThat(output(launch("bash", "-c", send + " && echo sent", "proxied"))).isEqualTo("sent");
      use(true, List.of());
      output(launch("bash", "-c", send, "open"));

      ByteBuffer first = ByteBuffer.allocate(16);
      resolver.receive(first);
      assertThat(UTF_8.decode(first.flip()).toString()).isEqualTo("open");
    }
  }

  @Test
  void aSharedNetworkIsUnderTheLimitsIsMadeAgainIfKilledAndEndsWhenClosed() throws IOException {
    useProxy(List.of());
    SharedNetwork network = new SharedNetwork();
    Restraint limits =
        new Restraint(List.of("/bin/sh", "-c", "ulimit -n 321; exec \"$@\"", "sh"), List.of());
    network.prepare(sandbox, enclosure.proxy(), limits);
    List<ProcessHandle> first = processesOf(network);
    for (ProcessHandle process : first) {
      assertThat(Path.of("/proc/" + process.pid(), "limits"))
          .content()
          .containsPattern("open files +321");
    }

    first.get(0).destroyForcibly();
    await().until(() -> network.name().isEmpty());
    network.prepare(sandbox, enclosure.proxy(), limits);
    assertThat(output(network.join(launch("bash", "-c", ASK + "ask ${http_proxy##*:} again"))))
        .isEqualTo("again");

    List<ProcessHandle> second = processesOf(network);
    network.close();
    network.prepare(sandbox, enclosure.proxy(), limits);
    await().until(() -> second.stream().noneMatch(ProcessHandle::isAlive));
    assertThat(network.name()).isEmpty();
  }

  /** The holder's first process, its shell and its relay. */
  private static List<ProcessHandle> processesOf(SharedNetwork network) {
    ProcessHandle first =
        ProcessHandle.of(Long.parseLong(network.name().orElseThrow())).orElseThrow();
    return Stream.concat(Stream.of(first), first.descendants()).toList();
  }

  /** From a namespace of its own, it could rename another file over the one that is covered. */
  @Test
  void aProcessMakesNoUserNamespaceWhereAPathThatItCanWriteToHoldsACover() throws IOException {
    String nest = "unshare --user true 2>/dev/null && echo nested; true";
    List<Path> writable = enclosure.writable();
    List<Path> settings = List.of(file(work.resolve(".git/config"), ""));
    assertThat(output(sh(nest))).isEqualTo("nested");

    enclosure = new Enclosure(writable, settings, List.of());
    assertThat(output(sh(nest))).isEmpty();
    assertThat(output(sharedNetwork().join(sh(nest)))).isEmpty();

    enclosure = new Enclosure(writable, settings, List.of(), null, Map.of(), true);
    assertThat(output(sh(nest))).isEqualTo("nested");
  }
}
