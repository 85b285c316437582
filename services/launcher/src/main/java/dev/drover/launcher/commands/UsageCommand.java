package dev.drover.launcher.commands;

import dev.drover.model.api.UsageReport;
import dev.drover.model.json.Json;
import dev.drover.model.usage.Totals;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Reports usage. */
@Command(name = "usage", description = "Sum up tokens and cost.")
public final class UsageCommand implements Callable<Integer> {
  @Option(
      names = {"--by", "--group-by"},
      split = ",",
      paramLabel = "WHAT",
      description =
          "session, agent (the default), model, user, team, project, day, label or label:KEY.")
  private List<String> given = new ArrayList<>();

  @Option(
      names = "--from",
      paramLabel = "DAY",
      description = "The first day, in UTC, such as 2026-01-31.")
  private String from = "";

  @Option(names = "--to", paramLabel = "DAY", description = "The last day.")
  private String to = "";

  @Option(
      names = "--user",
      paramLabel = "NAME",
      description = "Only the sessions that this user made.")
  private String user = "";

  @Mixin private ReportFilterOptions filters = new ReportFilterOptions();

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Override
  public Integer call() {
    List<String> by = given.isEmpty() ? List.of("agent") : given;
    UsageReport report =
        gatewayOptions
            .client()
            .usage(
                filters.and(
                    Map.of("groupBy", String.join(",", by), "from", from, "to", to, "user", user),
                    gatewayOptions));
    if (json) {
      System.out.println(Json.text(report));
      return 0;
    }
    Table table =
        new Table(
            Stream.concat(
                    by.stream().map(name -> name.toUpperCase(Locale.ROOT)),
                    Stream.of("TURNS", "INPUT", "CACHED", "OUTPUT", "COST", "UNPRICED"))
                .toArray(String[]::new));
    report
        .groups()
        .forEach(
            group ->
                table.add(
                    row(
                        by.stream().map(name -> group.key().getOrDefault(name, "-")),
                        group.totals())));
    table.add(
        row(
            IntStream.range(0, by.size()).mapToObj(column -> column == 0 ? "total" : ""),
            report.total()));
    table.print();
    if (report.more()) {
      System.err.println("The total counts more rows than these. Raise --limit.");
    }
    return 0;
  }

  private static Object[] row(Stream<String> key, Totals sum) {
    return Stream.concat(
            key,
            Stream.of(
                sum.turns(),
                sum.inputTokens() + sum.cacheWriteTokens(),
                sum.cachedTokens(),
                sum.outputTokens(),
                sum.costUsd() == null ? "-" : String.format(Locale.ROOT, "$%.4f", sum.costUsd()),
                sum.unpricedTurns() == 0 ? "-" : sum.unpricedTurns() + " turn(s)"))
        .toArray();
  }
}
