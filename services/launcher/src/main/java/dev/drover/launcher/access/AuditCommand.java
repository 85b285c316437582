package dev.drover.launcher.access;

import dev.drover.client.UsersClient;
import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.launcher.commands.Table;
import dev.drover.launcher.program.UsageException;
import dev.drover.model.Durations;
import dev.drover.model.api.AuditEntry;
import dev.drover.model.api.AuditPage;
import dev.drover.model.api.AuditQuery;
import dev.drover.model.json.Json;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Prints the audit trail. */
@Command(
    name = "audit",
    description = "Show who changed the cluster and who was refused, newest first.")
public final class AuditCommand implements Callable<Integer> {
  private static final int MAX_PAGE = 1000;
  private static final int MAX_LIMIT = 100_000;

  @Option(names = "--user", paramLabel = "USER", description = "Only what this user did.")
  private @Nullable String user;

  @Option(
      names = "--from",
      paramLabel = "TIME",
      description =
          "From a day in UTC (2026-01-31), a time (2026-01-31T09:00:00Z), or this long ago (12h).")
  private @Nullable String from;

  @Option(
      names = "--to",
      paramLabel = "TIME",
      description = "Up to the end of a day, or up to a time, written as for --from.")
  private @Nullable String to;

  @Option(names = "--limit", paramLabel = "N", description = "How many entries (default: 100).")
  private int limit = 100;

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Override
  public Integer call() {
    if (limit < 1 || limit > MAX_LIMIT) {
      throw new UsageException("--limit must be from 1 to " + MAX_LIMIT + ".");
    }
    Instant first = timeOf("--from", from, 0);
    Instant end = timeOf("--to", to, 1);
    UsersClient users = gatewayOptions.startedClient().users();
    List<AuditEntry> entries = new ArrayList<>();
    String next = null;
    do {
      AuditPage page =
          users.audit(
              new AuditQuery(user, first, end, Math.min(MAX_PAGE, limit - entries.size()), next));
      entries.addAll(page.entries());
      next = page.next();
    } while (next != null && entries.size() < limit);
    if (json) {
      System.out.println(Json.text(new AuditPage(entries, next)));
      return 0;
    }
    print(entries);
    if (next != null) {
      System.err.println("There may be earlier entries. Raise --limit, or pass --to.");
    }
    return 0;
  }

  private static void print(List<AuditEntry> entries) {
    Table table = new Table("TIME", "USER", "ACTION", "OUTCOME", "DETAILS");
    for (AuditEntry entry : entries) {
      table.add(
          entry.at().truncatedTo(ChronoUnit.SECONDS),
          entry.agentOf() == null
              ? entry.user()
              : entry.user() + " (agent of " + entry.agentOf() + ")",
          entry.action(),
          entry.reason() == null ? entry.outcome() : entry.outcome() + ": " + entry.reason(),
          entry.details().entrySet().stream()
              .map(Object::toString)
              .collect(Collectors.joining(" ")));
    }
    table.print();
  }

  /** A day stands for its start, {@code daysLater} days on. */
  private static @Nullable Instant timeOf(String flag, @Nullable String text, int daysLater) {
    if (text == null) {
      return null;
    }
    try {
      return Durations.parse(text)
          .map(ago -> Instant.now().minus(ago))
          .orElseGet(
              () ->
                  text.contains("T")
                      ? OffsetDateTime.parse(text).toInstant()
                      : LocalDate.parse(text)
                          .plusDays(daysLater)
                          .atStartOfDay()
                          .toInstant(ZoneOffset.UTC));
    } catch (DateTimeException e) {
      throw new UsageException(
          flag
              + " takes a day such as 2026-01-31, a time such as 2026-01-31T09:00:00Z, or an age such as 12h.");
    }
  }
}
