package dev.drover.launcher.setup;

import dev.drover.client.SetupClient;
import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.launcher.program.EachId;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Signs an agent out. */
@Command(
    name = "logout",
    description =
        "Delete an agent's stored keys and credential files. Credentials that a worker has of its own stay.")
final class LogoutCommand implements Callable<Integer> {
  @Parameters(
      arity = "1..*",
      paramLabel = "AGENT",
      description = "An agent that 'drover agents' lists.")
  private List<String> agents = new ArrayList<>();

  @Option(names = "--personal", description = "Delete your own credentials, and not the cluster's.")
  private boolean personal;

  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Override
  public Integer call() {
    EachId.run(
        agents,
        agent -> {
          SetupClient setup = gatewayOptions.startedClient().setup();
          if (personal) {
            setup.logoutPersonal(agent);
          } else {
            setup.logout(agent);
          }
          System.err.println(
              "Drover holds no %ssign-in of %s any more."
                  .formatted(personal ? "personal " : "", agent));
        });
    return 0;
  }
}
