package dev.drover.launcher.setup;

import dev.drover.client.SecretsClient;
import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.launcher.commands.UserInput;
import dev.drover.launcher.program.UsageException;
import dev.drover.model.api.GitLogin;
import dev.drover.model.api.SecretView;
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
      description = "It is sent only to repositories under this, such as https://github.com/acme.")
  private String url = "";

  @Option(
      names = "--username",
      paramLabel = "USER",
      description = "The user name that goes with it. By default " + GitLogin.USUAL_USERNAME + ".")
  private @Nullable String username;

  @Mixin private GitCredentialScope scope = new GitCredentialScope();
  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Override
  public Integer call() {
    if (!strays.isEmpty()) {
      throw new UsageException(
          "Give only the credential's name. The token is asked for, or read from stdin, so that it stays out of your shell's history.");
    }
    scope.check();
    SecretsClient secrets = gatewayOptions.startedClient().secrets();
    SecretView stored =
        secrets.set(
            scope.secretOf(
                name, new GitLogin(url, username), UserInput.secret("the password or token")));
    System.err.printf(
        "Stored the git credential '%s' of %s, for %s.%n",
        stored.name(), GitCredentialsCommand.whose(stored), url);
    return 0;
  }
}
