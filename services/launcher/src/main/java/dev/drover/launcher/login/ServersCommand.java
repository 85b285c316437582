package dev.drover.launcher.login;

import dev.drover.launcher.commands.Table;
import dev.drover.launcher.server.KnownServers;
import dev.drover.launcher.server.ServerOptions;
import dev.drover.model.api.UserRole;
import dev.drover.model.json.Json;
import java.net.URI;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Lists the servers that the command line is signed in to. */
@Command(
    name = "servers",
    description = "List the servers that you are signed in to, or switch among them.",
    subcommands = UseServerCommand.class)
public final class ServersCommand implements Callable<Integer> {
  /** Stands for the server that runs, or is started, in the data directory. */
  static final String LOCAL = "local";

  /** A sign-in without its token. */
  private record Listed(URI url, String user, UserRole role, Instant expiresAt) {}

  private record Listing(String current, List<Listed> servers) {}

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Mixin private ServerOptions local = new ServerOptions();

  @Override
  public Integer call() {
    KnownServers known = KnownServers.read(local.data());
    String current = known.inUse().map(server -> server.url().toString()).orElse(LOCAL);
    if (json) {
      List<Listed> servers =
          known.servers().stream()
              .map(
                  server ->
                      new Listed(server.url(), server.user(), server.role(), server.expiresAt()))
              .toList();
      System.out.println(Json.text(new Listing(current, servers)));
      return 0;
    }
    Table table = new Table("", "SERVER", "USER", "ROLE", "EXPIRES");
    table.add(current.equals(LOCAL) ? "*" : "", LOCAL, null, null, null);
    for (KnownServers.SignIn server : known.servers()) {
      table.add(
          current.equals(server.url().toString()) ? "*" : "",
          server.url(),
          server.user(),
          server.role(),
          server.hasExpired() ? "expired" : server.expiresAt().truncatedTo(ChronoUnit.SECONDS));
    }
    table.print();
    warnIfOverridden(local);
    return 0;
  }

  static void warnIfOverridden(ServerOptions local) {
    if (local.givenToken().isPresent()
        || !System.getenv().getOrDefault("DROVER_URL", "").isEmpty()) {
      System.err.println(
          "DROVER_URL or DROVER_TOKEN is set, and comes first. Unset both to use the current server.");
    }
  }
}
