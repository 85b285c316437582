package dev.drover.launcher.access;

import dev.drover.client.UsersClient;
import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.launcher.program.EachId;
import dev.drover.model.Text;
import dev.drover.model.api.TokenView;
import dev.drover.model.api.UserRemoval;
import dev.drover.model.json.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Removes people who have left. */
@Command(
    name = "remove",
    description =
        "Revoke a user's tokens, delete their credentials, and stop their sessions. The history stays.")
final class RemoveUserCommand implements Callable<Integer> {
  @Parameters(
      arity = "1..*",
      paramLabel = "USER",
      description = "A user that 'drover users' lists.")
  private List<String> named = new ArrayList<>();

  @Option(names = "--json", description = "Print a line of JSON for each.")
  private boolean json;

  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Override
  public Integer call() {
    UsersClient users = gatewayOptions.startedClient().users();
    EachId.run(named, user -> report(users.remove(user)));
    return 0;
  }

  private void report(UserRemoval removal) {
    if (json) {
      System.out.println(Json.text(removal));
      return;
    }
    System.out.println(
        Text.printable(
            "Removed %s. Tokens revoked: %d. Credentials deleted: %d. Sessions stopped: %d."
                .formatted(
                    removal.user(),
                    removal.tokens(),
                    removal.credentials(),
                    removal.sessions().size())));
    for (TokenView token : removal.tokensMadeForOthers()) {
      System.out.println(
          Text.printable(
              "They made the %s token '%s' for %s, which still works. To end it: drover tokens revoke %s"
                  .formatted(token.role(), token.name(), token.user(), token.id())));
    }
  }
}
