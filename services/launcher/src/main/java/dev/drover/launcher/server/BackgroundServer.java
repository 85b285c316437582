package dev.drover.launcher.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.gateway.access.Credentials;
import dev.drover.launcher.program.FailurePrinter;
import dev.drover.launcher.program.RelaunchArguments;
import dev.drover.model.internal.ErrorCode;
import dev.drover.modules.BuiltIns;
import dev.drover.platform.disk.Disk;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Runs {@code serve} in the background. */
public final class BackgroundServer {
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final Duration POLL = Duration.ofMillis(25);

  private BackgroundServer() {}

  /**
   * Starts a server for {@code run}, unless one runs, and says so.
   *
   * <p>A drover.yaml in the current directory can replace any agent's command, and the directory
   * may be a stranger's repository. So that file is used only for an agent that is not built in.
   */
  public static void ensureFor(String agent, ServerOptions options) {
    // A new server would take a user's token for its admin's.
    if (options.givenToken().filter(Credentials::isNamedToken).isPresent()
        && ServerInfo.find(options.data()).isEmpty()) {
      throw ErrorCode.UNREACHABLE.exception(
          "DROVER_TOKEN is a user's token, and no server runs here. Set DROVER_URL to the gateway that made it.");
    }
    Optional<Path> file = options.file(!isBuiltIn(agent));
    file.filter(path -> ServerInfo.predates(options.data(), path))
        .ifPresent(
            path ->
                System.err.println(
                    path + " is newer than the server. To use it: drover down && drover up"));
    if (start(
            options,
            file,
            List.of("--any-port"),
            ConfineOption.isOnIn(System.getenv()),
            () ->
                System.err.println("Starting Drover in the background. Stop it with: drover down"))
        && !file.equals(options.file(true))) {
      System.err.println(
          "It does not use ./drover.yaml unasked. To use it: drover down && drover up");
    }
  }

  public static boolean isBuiltIn(String agent) {
    return BuiltIns.agents().stream().anyMatch(module -> module.descriptor().id().equals(agent));
  }

  /** Returns once a server is ready, and whether this call started it. */
  static boolean start(
      ServerOptions options,
      Optional<Path> file,
      List<String> arguments,
      boolean confined,
      Runnable onStarting) {
    Path data = Disk.privateDirectory(options.data());
    if (isRunning(data, confined)) {
      return false;
    }
    Path log = data.resolve("serve.log");
    // Two commands that both find no server must not both start one.
    try (FileChannel turn = Disk.lock(data.resolve("up.lock"))) {
      if (isRunning(data, confined)) {
        return false;
      }
      onStarting.run();
      if (!confined && ServerInfo.lastWasConfined(data)) {
        System.err.println(
            "The last server here ran with --confine, and this one does not. To confine its agents: drover down && drover up --confine");
      }
      List<String> command = new ArrayList<>(RelaunchArguments.command());
      command.addAll(List.of("serve", "--background", "--data=" + data));
      file.ifPresent(path -> command.add("--config=" + path));
      command.addAll(arguments);
      if (confined) {
        command.add(ConfineOption.FLAG);
      }
      Process server =
          new ProcessBuilder(command)
              .directory(data.toFile())
              .redirectErrorStream(true)
              .redirectOutput(log.toFile())
              .start();
      server.getOutputStream().close();
      waitUntil(() -> !server.isAlive() || read(log).contains(ServeCommand.READY), "start", log);
      if (!server.isAlive()) {
        throw ErrorCode.START_FAILED.exception(lastWordsIn(log));
      }
      return true;
    } catch (IOException e) {
      throw Disk.failure("start a server in", data, e);
    }
  }

  /** Returns once it has ended, and whether one was running. */
  static boolean stop(Path data) {
    Optional<ServerInfo> running = ServerInfo.find(data);
    running.flatMap(server -> ProcessHandle.of(server.pid())).ifPresent(ProcessHandle::destroy);
    waitUntil(() -> ServerInfo.find(data).isEmpty(), "stop", data.resolve("serve.log"));
    return running.isPresent();
  }

  /** Throws if a server runs whose agents should be confined, and are not. */
  private static boolean isRunning(Path data, boolean confined) {
    Optional<ServerInfo> running = ServerInfo.find(data);
    if (confined && running.filter(server -> !server.confined()).isPresent()) {
      throw ErrorCode.CONFLICT.exception(
          "Drover is already running, and was started without --confine. To confine its agents: drover down && drover up --confine");
    }
    return running.isPresent();
  }

  /** A failure's further lines are indented. */
  private static String lastWordsIn(Path log) {
    Matcher failure =
        Pattern.compile("(?m)^" + FailurePrinter.PREFIX + "(.*+(?:\\R  .*+)*+)").matcher(read(log));
    return failure.find() ? failure.group(1) : "The server did not start. See " + log + ".";
  }

  private static String read(Path log) {
    try {
      return new String(Files.readAllBytes(log), UTF_8);
    } catch (IOException e) {
      throw Disk.failure("read", log, e);
    }
  }

  private static void waitUntil(BooleanSupplier condition, String verb, Path log) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() > deadline) {
        throw ErrorCode.TIMEOUT.exception(
            "The server is taking long to " + verb + ". See " + log + ".");
      }
      LockSupport.parkNanos(POLL.toNanos());
    }
  }
}
