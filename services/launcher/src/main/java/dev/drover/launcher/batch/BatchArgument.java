package dev.drover.launcher.batch;

import dev.drover.client.BatchesClient;
import dev.drover.client.DroverClient;
import dev.drover.launcher.commands.GatewayOptions;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** A command's first argument, and the server that it is on. */
final class BatchArgument {
  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Parameters(index = "0", paramLabel = "ID", description = BatchIds.HELP)
  private String text = "";

  DroverClient client() {
    return gatewayOptions.client();
  }

  BatchesClient batches() {
    return client().batches();
  }

  String id() {
    return BatchIds.find(batches(), text);
  }
}
