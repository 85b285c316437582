package dev.drover.launcher.setup;

import dev.drover.client.SecretsClient;
import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.launcher.program.EachId;
import dev.drover.model.api.SecretView;
import dev.drover.model.internal.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Removes git credentials. */
@Command(
    name = "remove",
    description = "Remove a git credential: the cluster's, unless an option says whose.")
final class RemoveGitCredentialCommand implements Callable<Integer> {
  @Parameters(arity = "1..*", paramLabel = "NAME", description = "A credential's name.")
  private List<String> names = new ArrayList<>();

  @Mixin private GitCredentialScope scope = new GitCredentialScope();
  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Override
  public Integer call() {
    SecretsClient secrets = gatewayOptions.startedClient().secrets();
    List<SecretView> stored = scope.list(secrets);
    EachId.run(
        names,
        name -> {
          SecretView credential =
              stored.stream()
                  .filter(each -> each.name().equals(name))
                  .findFirst()
                  .orElseThrow(
                      () ->
                          ErrorCode.SECRET_NOT_FOUND.exception(
                              "There is no such git credential. Say whose it is with --personal or --project, or list them with: drover git-credentials"));
          secrets.remove(credential.id());
          System.err.printf(
              "Removed the git credential '%s' of %s.%n",
              name, GitCredentialsCommand.whose(credential));
        });
    return 0;
  }
}
