package dev.drover.launcher.server;

import static java.util.Objects.requireNonNullElse;

import dev.drover.launcher.program.UsageException;
import dev.drover.platform.config.Config;
import java.net.URI;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Where a gateway listens. */
final class ListenOptions {
  @Option(
      names = "--host",
      paramLabel = "ADDRESS",
      defaultValue = "${env:DROVER_HOST}",
      description = "The address to listen on (DROVER_HOST, gateway.host; default: 127.0.0.1).")
  private @Nullable String host;

  @Option(
      names = "--port",
      paramLabel = "PORT",
      defaultValue = "${env:DROVER_PORT}",
      description = "The port; 0 picks a free one (DROVER_PORT, gateway.port; default: 5243).")
  private @Nullable Integer port;

  @Mixin private PublicUrl publicUrl = new PublicUrl();

  static int checked(int port) {
    if (port < 0 || port > 65_535) {
      throw new UsageException("--port must be from 0 to 65535.");
    }
    return port;
  }

  String host(Config config) {
    return host == null || host.isEmpty() ? config.host() : host;
  }

  int port(Config config) {
    return checked(requireNonNullElse(port, config.port()));
  }

  @Nullable URI publicUrl(Config config) {
    return publicUrl.given().orElse(config.publicUrl());
  }

  /** These options, for a server that is started in the background. */
  List<String> arguments() {
    return Stream.of(
            Stream.ofNullable(host).map(value -> "--host=" + value),
            Stream.ofNullable(port).map(value -> "--port=" + value),
            publicUrl.given().stream().map(value -> "--public-url=" + value))
        .flatMap(words -> words)
        .toList();
  }
}
