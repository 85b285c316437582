package dev.drover.launcher.rig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.platform.disk.Disk;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.URL;
import java.nio.file.Path;

/**
 * The model stub in a network namespace that has only loopback. A real agent CLI joins that
 * namespace, so all of it is real but the model, and it can reach nothing else.
 */
public final class Offline {
  public static final String URL = "http://127.0.0.1:8080";
  public static final String KEY = "dummy-key";
  public static final Path STUB =
      Machine.CHECKOUT.resolve("services/launcher/src/test/resources/model-stub.mjs");

  public static final Path CLIS = Machine.CHECKOUT.resolve(".ci/node_modules/.bin");
  private static final String LOG = "requests.jsonl";
  private static final boolean ROOT = System.getProperty("user.name").equals("root");

  private final Machine machine;
  private final long stub;

  public Offline(Machine machine) {
    this(machine, "");
  }

  /**
   * With a key and a certificate in {@code pemFile}, the stub is also a proxy that plays any host.
   */
  public Offline(Machine machine, String pemFile) {
    this.machine = machine;
    String script =
        "PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec node \"$0\" 8080 \"$1\" \"$2\"";
    Program process =
        machine.exec(
            "unshare",
            ROOT ? "-n" : "-rn",
            "sh",
            "-c",
            script,
            STUB.toString(),
            Machine.write(machine.home.resolveSibling(LOG), "").toString(),
            pemFile);
    process.awaitPrinted(URL);
    stub = process.pid();
    machine.install("browse", "exec " + enter() + " curl -fsS \"$1\"");
    machine.install("offline", "exec " + enter() + " \"$@\"");
    machine.set("SHELL", "/bin/bash").set("NO_COLOR", "1");
  }

  /** Puts the pinned CLI on the machine's PATH, ahead of any other of that name. */
  public void install(String program) {
    Path pinned = CLIS.resolve(program);
    assertThat(pinned).as("Run .ci/run once, to install the agent CLIs").isExecutable();
    machine.install(program, "exec %s '%s' \"$@\"".formatted(enter(), pinned));
  }

  /**
   * Has a CLI that Drover installs with npm join the namespace too, while npm itself stays outside.
   */
  public void catchInstalled(String program) {
    String node = machine.exec("sh", "-c", "command -v node").succeeds().strip();
    machine.install(
        "node",
        "case $1 in */.bin/%s) exec %s '%3$s' \"$@\" ;; esac\nexec '%3$s' \"$@\""
            .formatted(program, enter(), node));
  }

  /** Opens a page of the stub, as a user would in a browser. */
  public static void open(Machine machine, String url) {
    machine.exec(machine.home.resolve("bin/browse").toString(), url).succeeds();
  }

  /**
   * Replaces the stub's rules, which model-stub.mjs describes. Single quotes stand for double ones.
   */
  public static void setRules(Machine machine, String json) {
    machine
        .exec(
            machine.home.resolve("bin/offline").toString(),
            "curl",
            "-fsS",
            "-d",
            json.replace('\'', '"'),
            URL + "/stub/rules")
        .succeeds();
  }

  /** Lets the CLIs reach this one gateway, at the address that it has outside. */
  public static void admit(Machine machine, Server gateway) {
    admit(machine, gateway.url);
  }

  /** Lets the namespace reach this one server on loopback, at the address that it has outside. */
  public static void admit(Machine machine, URI server) {
    String relay = STUB.resolveSibling("relay.mjs").toString();
    String port = String.valueOf(server.getPort());
    String socket = machine.home.resolveSibling(port + ".sock").toString();
    machine.exec("node", relay, socket, port).awaitPrinted("relaying");
    machine
        .exec(machine.home.resolve("bin/offline").toString(), "node", relay, port, socket)
        .awaitPrinted("relaying");
  }

  /**
   * Starts {@code drover serve} in the namespace, for a worker whose egress proxy makes the CLIs'
   * connections. The gateway has the same address outside.
   */
  public Server serve() {
    String relay = STUB.resolveSibling("relay.mjs").toString();
    String socket = machine.home.resolveSibling("gateway.sock").toString();
    String offline = machine.home.resolve("bin/offline").toString();
    String port = String.valueOf(freePort());
    machine.exec("node", relay, port, socket).awaitPrinted("relaying");
    machine.exec(offline, "node", relay, socket, port).awaitPrinted("relaying");
    return machine.connect(machine.set("DROVER_PORT", port).exec(offline, Machine.DROVER, "serve"));
  }

  public static int freePort() {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Every request that the stub has had, as JSON lines. */
  public static String requestsOf(Machine machine) {
    return new String(Disk.read(machine.home.resolveSibling(LOG)), UTF_8);
  }

  private String enter() {
    return "nsenter --target %d %s --net"
        .formatted(stub, ROOT ? "" : "--user --preserve-credentials");
  }
}
