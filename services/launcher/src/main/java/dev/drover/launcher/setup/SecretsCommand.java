package dev.drover.launcher.setup;

import dev.drover.client.SecretsClient;
import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.launcher.commands.Table;
import dev.drover.model.api.SecretView;
import dev.drover.model.json.Json;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Lists secrets. */
@Command(
    name = "secrets",
    description = "List all secrets, masked.",
    subcommands = {RotateCommand.class})
public final class SecretsCommand implements Callable<Integer> {
  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Option(
      names = "--personal",
      description = "List only your own secrets. You need not be an admin.")
  private boolean personal;

  @Override
  public Integer call() {
    SecretsClient secrets = gatewayOptions.startedClient().secrets();
    print(personal ? secrets.listPersonal(null) : secrets.list(null, null), json);
    return 0;
  }

  static void print(List<SecretView> secrets, boolean json) {
    if (json) {
      System.out.println(Json.text(Map.of("secrets", secrets)));
      return;
    }
    Table table = new Table("OF", "NAME", "VALUE", "KEY", "CHANGED", "ONLY TO");
    secrets.forEach(
        secret ->
            table.add(
                holderOf(secret),
                (secret.file() ? "~/" : "") + secret.name(),
                secret.value(),
                secret.keyId(),
                secret.updatedAt().truncatedTo(ChronoUnit.SECONDS),
                secret.git() == null ? String.join(",", secret.hosts()) : secret.git().url()));
    table.print();
  }

  private static String holderOf(SecretView secret) {
    return Stream.of(
            secret.git() == null ? secret.agent() : "git",
            secret.project() == null ? null : "project " + secret.project(),
            secret.owner() == null ? null : "user " + secret.owner())
        .filter(Objects::nonNull)
        .collect(Collectors.joining(", "));
  }
}
