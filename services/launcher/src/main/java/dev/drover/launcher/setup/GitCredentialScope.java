package dev.drover.launcher.setup;

import dev.drover.client.SecretsClient;
import dev.drover.launcher.program.UsageException;
import dev.drover.model.api.GitLogin;
import dev.drover.model.api.NewSecret;
import dev.drover.model.api.SecretView;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Whose git credentials a command is about. With neither option, they are the cluster's. */
final class GitCredentialScope {
  @Option(names = "--personal", description = "Your own credentials, which only your sessions use.")
  private boolean personal;

  @Option(
      names = "--project",
      paramLabel = "ID",
      description = "A project's credentials, which all of its sessions use.")
  private @Nullable String project;

  boolean isGiven() {
    return personal || project != null;
  }

  void check() {
    if (personal && project != null) {
      throw new UsageException("Give --personal or --project, and not both.");
    }
  }

  NewSecret secretOf(String name, GitLogin login, String token) {
    NewSecret secret = NewSecret.ofGit(project, name, login, token);
    return personal ? secret.asPersonal() : secret;
  }

  List<SecretView> list(SecretsClient secrets) {
    check();
    return (personal ? secrets.listPersonal(null) : secrets.list(null, project))
        .stream()
            .filter(secret -> secret.git() != null)
            .filter(
                secret ->
                    personal
                        || (secret.owner() == null && Objects.equals(secret.project(), project)))
            .toList();
  }
}
