package dev.drover.worker.channel;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import com.google.common.net.InetAddresses;
import dev.drover.agent.loop.Loop;
import dev.drover.agent.process.Child;
import dev.drover.agent.process.Exit;
import dev.drover.agent.process.Launch;
import dev.drover.agent.process.ProcessEngine;
import dev.drover.agent.process.ProcessListener;
import dev.drover.agent.sandbox.SharedNetwork;
import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.event.Channel;
import dev.drover.model.internal.ErrorCode;
import java.net.Inet4Address;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A connection in a sandbox's network, which a socat there joins to its pipes. No file lies on the
 * way, so the session's processes have nothing to replace. Only socat's log says when it has
 * connected, and when the server has finished.
 */
final class SandboxConnection implements Endpoint, ProcessListener {
  private static final String CONNECTED = "starting data transfer loop";
  private static final String SERVER_FINISHED = " N socket 2 ";
  private static final String CONNECTING = "opening connection to";
  private static final int LOG_CHARS = 1000;

  private final Output output;
  private final CompletableFuture<Optional<Endpoint>> opened = new CompletableFuture<>();
  private volatile @Nullable Child socat;

  /** The end of the log. Used on the loop. */
  private String log = "";

  private SandboxConnection(Output output) {
    this.output = output;
  }

  /** Empty if nothing takes the connection. */
  static CompletableFuture<Optional<Endpoint>> open(
      ProcessEngine engine, SharedNetwork network, InetSocketAddress server, Output output) {
    SandboxConnection connection = new SandboxConnection(output);
    Loop loop = engine.newLoop();
    loop.execute(
        () -> {
          try {
            Optional<Launch> launch = network.socat(argumentsFor(server));
            if (launch.isPresent()) {
              connection.socat = engine.start(launch.get(), loop, connection);
            } else {
              connection.opened.complete(Optional.empty());
            }
          } catch (DroverException e) {
            connection.opened.completeExceptionally(e);
          }
        });
    return connection.opened;
  }

  /**
   * A pipe that has room takes 4096 bytes, so with no larger buffer one direction never stalls the
   * other. After the end of its input, socat waits a day for the server's answer.
   */
  private static List<String> argumentsFor(InetSocketAddress server) {
    return List.of(
        "-d",
        "-d",
        "-b4096",
        "-t86400",
        "STDIO",
        "%s:%s:%d,nodelay,connect-timeout=%d"
            .formatted(
                server.getAddress() instanceof Inet4Address ? "TCP4" : "TCP6",
                InetAddresses.toUriString(server.getAddress()),
                server.getPort(),
                HostConnection.PATIENCE.toSeconds()));
  }

  @Override
  public void onOutput(Channel channel, byte[] bytes) {
    if (channel == Channel.STDOUT) {
      opened.complete(Optional.of(this));
      output.accept(channel, bytes);
      return;
    }
    log += new String(bytes, ISO_8859_1);
    if (log.contains(CONNECTED)) {
      opened.complete(Optional.of(this));
    }
    if (log.contains(SERVER_FINISHED)) {
      // With both ends finished, socat exits.
      socat().closeInput();
    }
    log = log.substring(Math.max(0, log.length() - LOG_CHARS));
  }

  @Override
  public void onExit(Exit exit) {
    if (log.contains(CONNECTING)) {
      opened.complete(Optional.empty());
    } else {
      opened.completeExceptionally(
          ErrorCode.SANDBOX_UNAVAILABLE.exception(
              "The session's network cannot be entered (%s)."
                  .formatted(log.isBlank() ? "socat " + exit.describe() : Text.oneLine(log, 300))));
    }
  }

  @Override
  public CompletableFuture<?> write(byte[] bytes) {
    return socat().write(bytes);
  }

  @Override
  public void closeInput() {
    socat().closeInput();
  }

  @Override
  public void pause() {
    socat().pause();
  }

  @Override
  public void resume() {
    socat().resume();
  }

  @Override
  public void close() {
    socat().terminate();
  }

  @Override
  public CompletableFuture<Optional<Exit>> ended() {
    return socat().exit().thenApply(exit -> Optional.empty());
  }

  private Child socat() {
    return requireNonNull(socat);
  }
}
