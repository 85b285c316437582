package dev.drover.launcher.webhook;

import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.launcher.program.EachId;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Removes a webhook. */
@Command(name = "remove", description = "Remove a webhook, with its deliveries.")
final class RemoveWebhookCommand implements Callable<Integer> {
  @Parameters(arity = "1..*", paramLabel = "ID", description = "A webhook's id.")
  private List<String> ids = new ArrayList<>();

  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Override
  public Integer call() {
    EachId.run(
        ids,
        id -> {
          gatewayOptions.startedClient().webhooks().remove(id);
          System.err.println("Removed " + id + ".");
        });
    return 0;
  }
}
