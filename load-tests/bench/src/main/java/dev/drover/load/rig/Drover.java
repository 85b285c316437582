package dev.drover.load.rig;

import dev.drover.model.Ids;
import dev.drover.model.json.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Starts Drover's processes through the {@code drover} script, with default settings. Only the
 * probing of installed CLIs is off, so that no figure depends on which a machine has.
 */
public final class Drover {
  /** The benchmark's agent as a line agent. */
  public static final String LINES = "bench-lines";

  /** The same, speaking ACP. */
  public static final String ACP = "bench-acp";

  /** A process that only waits. */
  public static final String CAT = "bench-cat";

  /** A shell that runs each prompt. */
  public static final String SHELL = "bench-sh";

  /** It answers each prompt with that prompt. */
  public static final String ECHO = "bench-echo";

  private static final String CHECKOUT = "drover.checkout";
  private static final String READY = " is ready ";

  private final Lab lab;
  private final String token = Ids.random();
  private final Map<String, String> variables;

  public Drover(Lab lab) {
    this(lab, Map.of(), Map.of());
  }

  /** With further sections of drover.yaml, and variables for the {@link #SHELL}. */
  public Drover(Lab lab, Map<String, Object> sections, Map<String, String> shellVariables) {
    this.lab = lab;
    String python = lab.python();
    Map<String, Object> agents =
        Map.of(
            LINES,
            agent("lines", python, "-S", Lab.AGENT.toString()),
            ACP,
            agent("acp", python, "-S", Lab.AGENT.toString(), "acp"),
            CAT,
            agent("lines", "cat"),
            SHELL,
            Map.of("protocol", "oneshot", "command", List.of("sh", "-e"), "env", shellVariables),
            ECHO,
            agent("oneshot", "cat"));
    Map<String, Object> config = new HashMap<>(sections);
    config.putAll(
        Map.of(
            "agents", agents,
            "blobs", Map.of("directory", lab.path("blobs").toString()),
            "discovery", Map.of("automatic", false)));
    variables =
        Map.of(
            "DROVER_CONFIG",
            lab.write("drover.yaml", Json.text(config)).toString(),
            "DROVER_TOKEN",
            token);
  }

  /** From now on, starts the Drover of that checkout. Blocks until that is built. */
  public static void useCheckout(Path checkout) {
    System.setProperty(CHECKOUT, checkout.toAbsolutePath().toString());
    try {
      if (new ProcessBuilder(script(), "--version").inheritIO().start().onExit().join().exitValue()
          != 0) {
        throw new IllegalArgumentException(checkout + " does not build.");
      }
    } catch (IOException e) {
      throw new UncheckedIOException(checkout + " is no checkout of Drover.", e);
    }
  }

  /** Blocks until a broker runs, and returns its address. */
  public String broker() {
    return start("broker", "--data", "broker", "--port", "0").awaitLine(READY + "at");
  }

  /** All in one process, with the embedded broker. A name's data is kept for its next start. */
  public Gateway serve(String name) {
    return gatewayOf(start("serve", "--data", name, "--port", "0"));
  }

  /** The three services in one process, on a broker that a peer can share. */
  public Gateway serve(String name, String kafka) {
    return gatewayOf(start("serve", "--data", name, "--port", "0", "--kafka", kafka));
  }

  public Gateway gateway(String name, String kafka) {
    return gatewayOf(start("gateway", "--data", name, "--port", "0", "--kafka", kafka));
  }

  public Program worker(String name, String kafka) {
    Program worker = start("worker", "--data", name, "--id", name, "--kafka", kafka);
    worker.awaitLine(READY);
    return worker;
  }

  /** The size of all that is in the blob store. */
  public long storedBytes() {
    return lab.bytesIn("blobs");
  }

  /** The size of the records of Drover's topics, but for heartbeats, on the {@link #broker}. */
  public long kafkaBytes() {
    return lab.bytesIn(
        "broker", file -> file.toString().matches(".*/drover\\.(?!members)[^/]*/\\d+\\.log"));
  }

  public Program start(String... arguments) {
    List<String> command = new ArrayList<>(List.of(script()));
    command.addAll(List.of(arguments));
    return lab.start(variables, command);
  }

  private static String script() {
    return Path.of(System.getProperty(CHECKOUT, Lab.ROOT.toString()), "drover").toString();
  }

  private Gateway gatewayOf(Program process) {
    URI url = URI.create(process.awaitLine(READY + "at"));
    return new Gateway(lab, process, process.age(), url, token);
  }

  private static Map<String, Object> agent(String protocol, String... command) {
    return Map.of("protocol", protocol, "command", List.of(command));
  }
}
