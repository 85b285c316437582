package dev.drover.agent.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.agent.process.Child;
import dev.drover.agent.process.Launch;
import dev.drover.agent.process.ProcessEngine;
import dev.drover.agent.process.Restraint;
import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.event.Channel;
import dev.drover.model.internal.ErrorCode;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A shell in a sandbox of its own, which keeps a network and its relay for other sandboxes to join.
 * It reads its commands from the worker, and so ends when the worker does.
 */
final class NetworkHolder {
  private static final int PATIENCE_SECONDS = 30;
  private static final int MAX_COMPLAINT_CHARS = 500;

  private final Child shell;
  private final @Nullable Relay relay;
  private final String socat;
  private final Set<Integer> relayed = new HashSet<>();
  private volatile CompletableFuture<Boolean> answered = new CompletableFuture<>();
  private volatile String complaint = "";
  private volatile String network = "";

  private NetworkHolder(
      ProcessEngine engine, Launch confined, Optional<Relay> relay, String socat) {
    this.relay = relay.orElse(null);
    this.socat = socat;
    relay.ifPresent(started -> relayed.addAll(started.route().loopbackPorts()));
    this.shell = engine.start(confined, this::hear);
    shell.exit().thenRun(() -> answered.complete(false));
  }

  /** What a sandbox confines to make a holder. */
  static Launch shell(Restraint limits) {
    return Launch.of(List.of("sh"))
        .in(Path.of("/"))
        .withEnvironment(Map.of("PATH", "/usr/bin:/bin"))
        .under(limits);
  }

  /**
   * Blocks until the network can be joined.
   *
   * @param relay the one that {@code confined} starts
   * @param socat as it is run inside
   * @param naming gives the network's name from the pid of the launch
   * @throws DroverException if it does not start
   */
  static NetworkHolder start(
      ProcessEngine engine,
      Launch confined,
      Optional<Relay> relay,
      String socat,
      LongFunction<Optional<String>> naming) {
    NetworkHolder holder = new NetworkHolder(engine, confined, relay, socat);
    Optional<String> name = holder.run("") ? naming.apply(holder.shell.pid()) : Optional.empty();
    if (name.isEmpty()) {
      holder.end();
      throw ErrorCode.SANDBOX_UNAVAILABLE.exception(
          "The sandbox's network did not start (%s)."
              .formatted(
                  holder.complaint.isBlank() ? "it said nothing" : holder.complaint.strip()));
    }
    holder.network = name.get();
    return holder;
  }

  /** For {@link Launch#joining}. Empty once the holder has ended, as its pid may be used again. */
  Optional<String> network() {
    return shell.exit().isDone() ? Optional.empty() : Optional.of(network);
  }

  /** Blocks. Relays the route's new loopback ports, and says whether the holder still runs. */
  boolean update(@Nullable ProxyRoute route) {
    List<Integer> more =
        route == null ? List.of() : route.loopbackPorts().stream().filter(relayed::add).toList();
    return run(relay == null || more.isEmpty() ? "" : relay.add(socat, more));
  }

  void end() {
    shell.closeInput();
    shell.terminate();
  }

  private boolean run(String script) {
    CompletableFuture<Boolean> answer = new CompletableFuture<>();
    answered = answer;
    shell.write((script + "echo\n").getBytes(UTF_8));
    if (shell.exit().isDone()) {
      return false;
    }
    return answer.completeOnTimeout(false, PATIENCE_SECONDS, TimeUnit.SECONDS).join();
  }

  private void hear(Channel channel, byte[] bytes) {
    if (channel == Channel.STDOUT) {
      answered.complete(true);
    } else {
      complaint = Text.oneLine(complaint + " " + new String(bytes, UTF_8), MAX_COMPLAINT_CHARS);
    }
  }
}
