package dev.drover.launcher.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.drover.launcher.program.UsageException;
import dev.drover.model.Daemons;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.ProcessMetrics;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Answers an orchestrator's probes, for a service that has no port of its own. */
final class ProbeServer {
  @Option(
      names = "--probes",
      paramLabel = "HOST:PORT",
      defaultValue = "${env:DROVER_PROBES}",
      description = "Serve /healthz, /readyz and /metrics at this address (DROVER_PROBES).")
  private @Nullable String address;

  private volatile BooleanSupplier ready = () -> false;

  /** They are answered until the process ends, so also while it drains. */
  void listen() {
    if (address == null || address.isEmpty()) {
      return;
    }
    Matcher parts = Pattern.compile("(.+):(\\d{1,5})").matcher(address);
    if (!parts.matches() || Integer.parseInt(parts.group(2)) > 65_535) {
      throw new UsageException("--probes must look like 127.0.0.1:5244.");
    }
    try {
      // Without these, one client that sends nothing more would hold a thread for ever.
      System.setProperty("sun.net.httpserver.maxReqTime", "5");
      System.setProperty("jdk.httpserver.maxConnections", "64");
      HttpServer server =
          HttpServer.create(
              new InetSocketAddress(parts.group(1), Integer.parseInt(parts.group(2))), 0);
      server.setExecutor(Executors.newCachedThreadPool(Daemons.named("drover-probes")));
      server.createContext("/healthz", exchange -> answer(exchange, true));
      server.createContext("/readyz", exchange -> answer(exchange, ready.getAsBoolean()));
      ProcessMetrics metrics = new ProcessMetrics();
      server.createContext(
          "/metrics", exchange -> send(exchange, metrics.scrape().getBytes(UTF_8)));
      server.start();
    } catch (IOException e) {
      throw ErrorCode.CANNOT_LISTEN.exception(
          "Cannot serve probes on %s: %s. Check --probes.".formatted(address, e.getMessage()), e);
    }
  }

  void readyWhen(BooleanSupplier condition) {
    ready = condition;
  }

  private static void answer(HttpExchange exchange, boolean good) throws IOException {
    try (exchange) {
      exchange.sendResponseHeaders(good ? 200 : 503, -1);
    }
  }

  private static void send(HttpExchange exchange, byte[] metrics) throws IOException {
    try (exchange) {
      exchange.getResponseHeaders().set("Content-Type", ProcessMetrics.CONTENT_TYPE);
      exchange.sendResponseHeaders(200, metrics.length);
      exchange.getResponseBody().write(metrics);
    }
  }
}
