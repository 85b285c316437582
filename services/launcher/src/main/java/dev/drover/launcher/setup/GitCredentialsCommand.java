package dev.drover.launcher.setup;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.client.DroverClient;
import dev.drover.client.SecretsClient;
import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.launcher.commands.Table;
import dev.drover.model.api.GitLogin;
import dev.drover.model.api.SecretView;
import dev.drover.model.api.UserRole;
import dev.drover.model.json.Json;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Lists git credentials. */
@Command(
    name = "git-credentials",
    description = "List your git credentials, or as an admin everyone's.",
    subcommands = {SetGitCredentialCommand.class, RemoveGitCredentialCommand.class})
public final class GitCredentialsCommand implements Callable<Integer> {
  @Mixin private GitCredentialScope scope = new GitCredentialScope();
  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Override
  public Integer call() {
    DroverClient client = gatewayOptions.startedClient();
    List<SecretView> credentials =
        scope.isGiven() ? scope.list(client.secrets()) : allVisibleTo(client);
    if (json) {
      System.out.println(Json.text(Map.of("secrets", credentials)));
      return 0;
    }
    Table table = new Table("NAME", "OF", "URL", "USERNAME", "CHANGED", "FORGE");
    for (SecretView credential : credentials) {
      GitLogin login = requireNonNull(credential.git());
      table.add(
          credential.name(),
          whose(credential),
          login.url(),
          login.app() != null
              ? "App " + login.app().id()
              : requireNonNullElse(login.username(), GitLogin.USUAL_USERNAME),
          credential.updatedAt().truncatedTo(ChronoUnit.SECONDS),
          login.forge() == null ? "-" : login.forge().name().toLowerCase(Locale.ROOT));
    }
    table.print();
    return 0;
  }

  static String whose(SecretView credential) {
    if (credential.owner() != null) {
      return "user " + credential.owner();
    }
    return credential.project() != null ? "project " + credential.project() : "the cluster";
  }

  private static List<SecretView> allVisibleTo(DroverClient client) {
    SecretsClient secrets = client.secrets();
    return (client.me().role() == UserRole.ADMIN
            ? secrets.list(null, null)
            : secrets.listPersonal(null))
        .stream().filter(secret -> secret.git() != null).toList();
  }
}
