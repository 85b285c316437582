package dev.drover.launcher.access;

import dev.drover.client.DroverClient;
import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.model.Text;
import dev.drover.model.api.Identity;
import dev.drover.model.api.ProfileChange;
import dev.drover.model.json.Json;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Shows who the caller is, and changes what their commits carry. */
@Command(
    name = "profile",
    description = "Show your teams and groups, or set the name and address on your commits.")
public final class ProfileCommand implements Callable<Integer> {
  @Option(
      names = "--git-name",
      paramLabel = "NAME",
      description = "The author's name. An empty one clears it.")
  private @Nullable String gitName;

  @Option(
      names = "--git-email",
      paramLabel = "ADDRESS",
      description = "The author's address. An empty one clears it.")
  private @Nullable String gitEmail;

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Override
  public Integer call() {
    DroverClient client = gatewayOptions.startedClient();
    Identity me =
        gitName == null && gitEmail == null
            ? client.me()
            : client.updateProfile(new ProfileChange(gitName, gitEmail));
    if (json) {
      System.out.println(Json.text(me));
      return 0;
    }
    print("User", me.user());
    print("Role", me.role().toString());
    print("Git name", me.gitName());
    print("Git email", me.gitEmail());
    print("Teams", String.join(", ", me.teams()));
    print("Groups", String.join(", ", me.groups()));
    return 0;
  }

  private static void print(String label, @Nullable String value) {
    System.out.printf(
        "%-11s%s%n",
        label, value == null || value.isEmpty() ? "-" : Text.oneLine(value, value.length()));
  }
}
