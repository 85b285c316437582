package dev.drover.launcher.login;

import dev.drover.launcher.server.KnownServers;
import dev.drover.launcher.server.ServerOptions;
import java.net.URI;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Switches to another server. */
@Command(name = "use", description = "Send later commands to this server.")
final class UseServerCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "SERVER",
      description = "A server that 'drover servers' lists, or 'local' for this machine's own.")
  private String typed = "";

  @Mixin private ServerOptions local = new ServerOptions();

  @Override
  public Integer call() {
    URI url =
        typed.equals(ServersCommand.LOCAL)
            ? null
            : KnownServers.read(local.data()).named(typed).url();
    KnownServers.update(local.data(), known -> known.using(url));
    System.err.println("Commands now go to " + (url == null ? "this machine's server" : url) + ".");
    ServersCommand.warnIfOverridden(local);
    return 0;
  }
}
