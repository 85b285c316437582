package dev.drover.launcher.webhook;

import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.launcher.commands.Table;
import dev.drover.model.api.WebhookView;
import dev.drover.model.json.Json;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Lists webhooks. */
@Command(
    name = "webhooks",
    description =
        "List webhooks: URLs that are told of finished turns, open approvals and failures.",
    subcommands = {
      CreateWebhookCommand.class,
      DeliveriesCommand.class,
      RedeliverCommand.class,
      RemoveWebhookCommand.class
    })
public final class WebhooksCommand implements Callable<Integer> {
  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Override
  public Integer call() {
    List<WebhookView> webhooks = gatewayOptions.startedClient().webhooks().list();
    if (json) {
      System.out.println(Json.text(Map.of("webhooks", webhooks)));
      return 0;
    }
    Table table = new Table("ID", "STATE", "PENDING", "FAILED", "URL", "EVENTS");
    webhooks.forEach(
        each ->
            table.add(
                each.id(),
                each.paused() ? "paused" : "active",
                each.pending(),
                each.failed(),
                each.url(),
                String.join(",", each.events())));
    table.print();
    return 0;
  }
}
