package dev.drover.launcher.commands;

import dev.drover.launcher.forward.Forwarder;
import dev.drover.launcher.forward.PortPair;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Brings a session's servers to this machine's loopback. */
@Command(name = "forward", description = "Reach a server in a session's sandbox from this machine.")
public final class ForwardCommand implements Callable<Integer> {
  @Mixin private SessionArgument session = new SessionArgument();

  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "PORT",
      description =
          "The server's port, such as 3000. LOCAL:REMOTE names another local one, and 0:3000 takes any that is free.")
  private List<String> ports = List.of();

  @Override
  public Integer call() {
    List<PortPair> pairs = PortPair.parse(ports, session.gatewayOptions.dashboardPorts());
    new Forwarder(session.client(), session.id()).run(pairs);
    return 0;
  }
}
