package dev.drover.launcher.setup;

import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.launcher.commands.Table;
import dev.drover.model.Text;
import dev.drover.model.api.RegistryPage;
import dev.drover.model.json.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Searches the registry. */
@Command(name = "search", description = "List the agents that can be installed.")
final class SearchAgentsCommand implements Callable<Integer> {
  @Parameters(paramLabel = "TEXT", description = "Words that an entry must have.")
  private List<String> words = new ArrayList<>();

  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Override
  public Integer call() {
    RegistryPage page = gatewayOptions.startedClient().setup().search(String.join(" ", words));
    if (json) {
      System.out.println(Json.text(page));
      return 0;
    }
    Table table = new Table("ID", "NAME", "FROM", "READY", "INSTALLED WITH", "ABOUT");
    page.agents()
        .forEach(
            entry ->
                table.add(
                    entry.id(),
                    entry.label(),
                    entry.origin(),
                    entry.ready() ? "yes" : "no",
                    entry.install(),
                    entry.description() != null ? entry.description() : entry.homepage()));
    table.print();
    Optional.ofNullable(page.warning()).map(Text::printable).ifPresent(System.err::println);
    return 0;
  }
}
