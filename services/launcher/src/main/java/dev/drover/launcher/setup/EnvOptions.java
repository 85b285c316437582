package dev.drover.launcher.setup;

import dev.drover.client.SecretsClient;
import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.launcher.commands.UserInput;
import dev.drover.launcher.program.EachId;
import dev.drover.launcher.program.UsageException;
import dev.drover.model.api.NewSecret;
import dev.drover.model.api.SecretView;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.config.CommandWords;
import dev.drover.platform.config.EnvFile;
import dev.drover.platform.settings.StoredSecret;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Changes and lists the secrets of an agent or of a project. */
final class EnvOptions {
  @Parameters(index = "0", paramLabel = "ID", description = "The id of the agent or the project.")
  String owner = "";

  @Option(
      names = "--set",
      paramLabel = "NAME[=VALUE]",
      description =
          "Set a variable. With no value, it is asked for, which keeps it out of your shell's history.")
  private List<String> set = new ArrayList<>();

  @Option(
      names = "--file",
      paramLabel = "FILE",
      description = "Set the variables of an env file, with NAME=VALUE on each line.")
  private @Nullable String file;

  @Option(
      names = "--unset",
      paramLabel = "NAME",
      description = "Remove a variable. Repeat it for more.")
  private List<String> unset = new ArrayList<>();

  @Option(
      names = "--plain",
      description = "The values are not secret: show them, and do not redact them.")
  private boolean plain;

  @Option(
      names = "--host",
      paramLabel = "HOST",
      split = ",",
      description =
          "Keep these values outside the sandbox, and send them only to this host. Repeat it for more. Without it, a secret keeps its hosts.")
  private List<String> hosts = new ArrayList<>();

  @Option(
      names = "--clear-hosts",
      description = "These secrets lose their hosts, so agents can read them.")
  private boolean clearHosts;

  /** Otherwise the error would quote them, and one may be a value that has lost its name. */
  @Parameters(index = "1..*", hidden = true)
  private List<String> strays = new ArrayList<>();

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  int run(@Nullable String agent, @Nullable String project, boolean personal) {
    if (!strays.isEmpty()
        || !set.stream().allMatch(each -> each.matches("(?s)[A-Za-z_]\\w*(=.*)?"))) {
      throw new UsageException(
          "Write each variable as --set NAME or --set NAME=VALUE. See --help for the other options.");
    }
    if ((clearHosts || !hosts.isEmpty()) && set.isEmpty() && file == null) {
      throw new UsageException("A secret's hosts change only with its value. Add --set NAME.");
    }
    if (clearHosts && !hosts.isEmpty()) {
      throw new UsageException("Give --host or --clear-hosts, and not both.");
    }
    Map<String, String> fromFile =
        file == null
            ? Map.of()
            : EnvFile.read(
                CommandWords.path(file, Path.of("").toAbsolutePath()),
                (name, value) -> {
                  if (!value.isBlank()) {
                    StoredSecret.checkVariable(name, value);
                  }
                });
    SecretsClient secrets = gatewayOptions.startedClient().secrets();
    Supplier<List<SecretView>> listed =
        () ->
            (personal ? secrets.listPersonal(agent) : secrets.list(agent, project))
                .stream()
                    .filter(
                        secret ->
                            secret.git() == null
                                && (agent == null) == (secret.agent() == null)
                                && Objects.equals(project, secret.project()))
                    .toList();
    EachId.run(
        unset,
        name ->
            secrets.remove(
                listed.get().stream()
                    .filter(secret -> secret.name().equals(name))
                    .findFirst()
                    .orElseThrow(
                        () ->
                            ErrorCode.SECRET_NOT_FOUND.exception(
                                "No variable " + name + " is set."))
                    .id()));
    fromFile.forEach(
        (name, value) -> {
          if (value.isBlank()) {
            System.err.println(name + " is empty in the file, so it is left as it is.");
          } else {
            secrets.set(
                new NewSecret(
                    agent, project, name, value, plain, hosts, clearHosts, personal, null));
          }
        });
    for (String each : set) {
      String[] parts = each.split("=", 2);
      secrets.set(
          new NewSecret(
              agent,
              project,
              parts[0],
              parts.length == 2 ? parts[1] : UserInput.secret(parts[0]),
              plain,
              hosts,
              clearHosts,
              personal,
              null));
    }
    SecretsCommand.print(listed.get(), json);
    return 0;
  }
}
