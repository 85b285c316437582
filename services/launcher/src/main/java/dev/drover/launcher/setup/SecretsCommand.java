package dev.drover.launcher.setup;

import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.launcher.commands.Table;
import dev.drover.model.api.SecretView;
import dev.drover.model.json.Json;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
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

  @Override
  public Integer call() {
    print(gatewayOptions.startedClient().secrets().list(null, null), json);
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
                secret.agent() != null ? secret.agent() : "project " + secret.project(),
                (secret.file() ? "~/" : "") + secret.name(),
                secret.value(),
                secret.keyId(),
                secret.updatedAt().truncatedTo(ChronoUnit.SECONDS),
                String.join(",", secret.hosts())));
    table.print();
  }
}
