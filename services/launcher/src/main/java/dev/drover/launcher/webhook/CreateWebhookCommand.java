package dev.drover.launcher.webhook;

import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.launcher.commands.UserInput;
import dev.drover.model.api.NewWebhook;
import dev.drover.model.api.WebhookView;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Saves a webhook. */
@Command(
    name = "create",
    description = "Make a webhook, or change the one with this id. Prints its signing secret.")
final class CreateWebhookCommand implements Callable<Integer> {
  @Parameters(index = "0", paramLabel = "ID", description = "A name for it.")
  private String id = "";

  @Parameters(index = "1", paramLabel = "URL", description = "Where its messages are posted.")
  private String url = "";

  @Option(
      names = "--event",
      paramLabel = "TYPE",
      split = ",",
      description =
          "turn.completed, turn.failed, interaction.requested, agent.failed, budget.warning or automation.paused. By default all.")
  private List<String> events = List.of();

  @Option(names = "--own-secret", description = "Ask for the secret, or read it from stdin.")
  private boolean ownSecret;

  @Option(names = "--paused", description = "Hold its messages until it is saved without this.")
  private boolean paused;

  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Override
  public Integer call() {
    String secret = ownSecret ? UserInput.secret("Secret") : null;
    WebhookView saved =
        gatewayOptions
            .startedClient()
            .webhooks()
            .save(new NewWebhook(id, url, events, secret, paused));
    System.err.println("Saved " + id + ", for " + String.join(", ", saved.events()) + ".");
    if (!ownSecret) {
      System.out.println(saved.secret());
    }
    return 0;
  }
}
