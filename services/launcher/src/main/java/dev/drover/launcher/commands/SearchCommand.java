package dev.drover.launcher.commands;

import dev.drover.model.api.SearchPage;
import dev.drover.model.json.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Searches the transcripts. */
@Command(name = "search", description = "Search all transcripts, the latest first.")
public final class SearchCommand implements Callable<Integer> {
  static final String PARTIAL_NOTE =
      "The gateway's search index is not whole yet, so matches may be missing. Try again later, and if it stays so, see 'drover status'.";

  @Parameters(
      arity = "1..*",
      paramLabel = "WORD",
      description =
          "Words that an event must all have. Several words in one argument are a phrase, and * ends a prefix.")
  private List<String> words = new ArrayList<>();

  @Mixin private ReportFilterOptions filters = new ReportFilterOptions();

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Override
  public Integer call() {
    String typed =
        words.stream()
            .map(word -> word.contains(" ") && !word.contains("\"") ? '"' + word + '"' : word)
            .collect(Collectors.joining(" "));
    SearchPage page =
        gatewayOptions.client().search(filters.and(Map.of("q", typed), gatewayOptions));
    if (page.partial()) {
      System.err.println(PARTIAL_NOTE);
    }
    if (json) {
      System.out.println(Json.text(page));
      return 0;
    }
    Table table = new Table("SESSION", "SEQ", "EVENT", "TEXT");
    page.hits().forEach(hit -> table.add(hit.session(), hit.seq(), hit.type(), hit.snippet()));
    table.print();
    if (page.hits().isEmpty()) {
      System.err.println(
          "Nothing matches. One event must have all of the words, and each must be whole, or end in *.");
    }
    if (page.more()) {
      System.err.println("There are more. Raise --limit, or filter.");
    }
    return 0;
  }
}
