package dev.drover.launcher.setup;

import dev.drover.client.SecretsClient;
import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.launcher.commands.UserInput;
import dev.drover.launcher.program.UsageException;
import dev.drover.model.api.ForgeKind;
import dev.drover.model.api.GitLogin;
import dev.drover.model.api.SecretView;
import dev.drover.platform.forge.AppKey;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Stores a git credential. */
@Command(
    name = "set",
    description = "Store a git credential. Its password or token is asked for, or read from stdin.")
final class SetGitCredentialCommand implements Callable<Integer> {
  @Parameters(
      index = "0",
      paramLabel = "NAME",
      description = "Its name, such as github. One of that name is replaced.")
  private String name = "";

  /** Otherwise the error would quote them, and one may be the token. */
  @Parameters(index = "1..*", hidden = true)
  private List<String> strays = new ArrayList<>();

  @Option(
      names = "--for",
      required = true,
      paramLabel = "URL",
      description =
          "The credential is sent only to repositories under this URL, such as https://github.com/acme.")
  private String url = "";

  @Option(
      names = "--username",
      paramLabel = "USER",
      description = "The user name that goes with it. By default " + GitLogin.USUAL_USERNAME + ".")
  private @Nullable String username;

  @Option(
      names = "--forge",
      paramLabel = "KIND",
      description = "For pull requests and triggers on your own server: github, gitlab or gitea.")
  private @Nullable ForgeKind forge;

  @Option(
      names = "--forge-home",
      paramLabel = "URL",
      description = "The forge's home page, if that has a path, such as https://example.com/git.")
  private @Nullable String server;

  @Option(
      names = "--forge-api",
      paramLabel = "URL",
      description = "The forge's API, if it is not in the usual place.")
  private @Nullable String api;

  @Mixin private GitHubAppOptions app = new GitHubAppOptions();
  @Mixin private GitCredentialScope scope = new GitCredentialScope();
  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Override
  public Integer call() {
    if (!strays.isEmpty()) {
      throw new UsageException(
          "Give only the credential's name. The token is asked for, or read from stdin, so that it stays out of your shell's history.");
    }
    scope.check();
    GitLogin login = new GitLogin(url, username, forge, server, api, app.app());
    SecretsClient secrets = gatewayOptions.startedClient().secrets();
    String value = login.app() != null ? app.readKey() : UserInput.secret("the password or token");
    if (login.app() == null && AppKey.looksLikeOne(value)) {
      throw new UsageException(
          "That is a key, and no token. For a GitHub App's key, add --app ID.");
    }
    SecretView stored = secrets.set(scope.secretOf(name, login, value));
    System.err.printf(
        "Stored the git credential '%s' of %s, for %s.%n",
        stored.name(), GitCredentialsCommand.whose(stored), url);
    return 0;
  }
}
