package dev.drover.launcher.access;

import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.launcher.commands.Table;
import dev.drover.model.api.UserView;
import dev.drover.model.json.Json;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Lists the cluster's users. */
@Command(
    name = "users",
    description = "List everyone whom the cluster knows, or remove someone who has left.",
    subcommands = RemoveUserCommand.class)
public final class UsersCommand implements Callable<Integer> {
  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Override
  public Integer call() {
    List<UserView> users = gatewayOptions.startedClient().users().list();
    if (json) {
      System.out.println(Json.text(Map.of("users", users)));
      return 0;
    }
    Table table =
        new Table("USER", "ROLE", "NAME", "TEAMS", "OPEN SESSIONS", "TOKENS", "CREDENTIALS");
    for (UserView user : users) {
      table.add(
          user.user(),
          user.removedAt() != null ? "removed" : user.role(),
          user.name(),
          user.teams().isEmpty() ? null : String.join(",", user.teams()),
          user.openSessions(),
          user.tokens(),
          user.credentials());
    }
    table.print();
    return 0;
  }
}
