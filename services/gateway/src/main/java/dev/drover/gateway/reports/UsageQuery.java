package dev.drover.gateway.reports;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonFormat;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Fields;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.store.ReportQueries;
import dev.drover.gateway.store.StoreReader;
import dev.drover.model.api.UsageReport;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.internal.Schema;
import dev.drover.model.usage.Prices;
import dev.drover.model.usage.Totals;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The parameters of a report of usage.
 *
 * @param groupBy any of {@code session}, {@code agent}, {@code model}, {@code user}, {@code team},
 *     {@code project}, {@code day}, {@code label} and {@code label:KEY}. One value may hold
 *     several, separated by commas.
 * @param label only sessions with these labels, each written as {@code key=value}
 * @param session only this session
 * @param agent only this agent
 * @param project only this project's sessions
 * @param user only this user's sessions
 * @param from the first day, in UTC, such as 2026-01-31
 * @param to the last day
 * @param limit the most groups to give
 */
public record UsageQuery(
    @JsonFormat(with = JsonFormat.Feature.ACCEPT_SINGLE_VALUE_AS_ARRAY) List<String> groupBy,
    @JsonFormat(with = JsonFormat.Feature.ACCEPT_SINGLE_VALUE_AS_ARRAY) List<String> label,
    @Nullable String session,
    @Nullable String agent,
    @Nullable String project,
    @Nullable String user,
    @Nullable String from,
    @Nullable String to,
    @Schema(min = 1, max = 10_000, byDefault = "1000") @Nullable Integer limit) {
  private static final String LABEL = "label:";
  private static final Pattern DIMENSION =
      Pattern.compile("session|agent|model|user|team|project|day|label(:.+)?");
  private static final DateTimeFormatter DAY =
      new DateTimeFormatterBuilder()
          .appendValue(ChronoField.YEAR, 4)
          .appendPattern("-MM-dd")
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);
  private static final int MAX_GROUPS = 200_000;

  /** Checks the parameters, and returns what makes the report. */
  public Function<StoreReader, UsageReport> report(Prices prices, Caller caller) {
    List<String> dimensions =
        groupBy.stream().flatMap(Pattern.compile("\\s*,\\s*")::splitAsStream).distinct().toList();
    if (dimensions.size() > 8 || !dimensions.stream().allMatch(DIMENSION.asMatchPredicate())) {
      throw Problem.invalid(
          "'groupBy' takes session, agent, model, user, team, project, day, label and label:KEY.");
    }
    int most = Fields.within("limit", requireNonNullElse(limit, 1000), 1, 10_000);
    ReportQueries.Scope scope =
        new ReportQueries.Scope(
            session, agent, project, user, Fields.pairs(label), caller.reader());
    String first = day("from", from);
    String last = day("to", to);
    if (first != null && last != null && first.compareTo(last) > 0) {
      throw Problem.invalid("'from' is after 'to'.");
    }
    return store -> {
      Map<Map<String, String>, Totals> groups = new HashMap<>();
      AtomicReference<Totals> total = new AtomicReference<>(Totals.NONE);
      store
          .reports()
          .spending(
              scope,
              first,
              last,
              line -> {
                Totals priced = prices.total(line.spend());
                total.set(priced.plus(requireNonNull(total.get())));
                keysOf(line, dimensions).forEach(key -> groups.merge(key, priced, Totals::plus));
                if (groups.size() > MAX_GROUPS) {
                  throw ErrorCode.TOO_LARGE.exception(
                      "The report has over "
                          + MAX_GROUPS
                          + " groups. Filter it, or group by less.");
                }
              });
      return new UsageReport(
          costliest(groups, most), requireNonNull(total.get()), groups.size() > most);
    };
  }

  private static List<UsageReport.Group> costliest(
      Map<Map<String, String>, Totals> groups, int most) {
    return groups.entrySet().stream()
        .map(group -> new UsageReport.Group(group.getKey(), group.getValue()))
        .sorted(
            Comparator.<UsageReport.Group>comparingDouble(
                    group -> -requireNonNullElse(group.totals().costUsd(), 0.0))
                .thenComparing(group -> group.key().toString()))
        .limit(most)
        .toList();
  }

  /** Grouped by {@code label} alone, a line counts once under each of its session's labels. */
  private static List<Map<String, String>> keysOf(
      ReportQueries.Line line, List<String> dimensions) {
    Map<String, String> key = new LinkedHashMap<>();
    dimensions.forEach(
        dimension ->
            Optional.ofNullable(valueOf(line, dimension))
                .ifPresent(value -> key.put(dimension, value)));
    if (!dimensions.contains("label") || line.labels().isEmpty()) {
      return dimensions.isEmpty() ? List.of() : List.of(key);
    }
    return line.labels().entrySet().stream()
        .map(
            pair -> {
              Map<String, String> labelled = new LinkedHashMap<>(key);
              labelled.put("label", pair.getKey() + "=" + pair.getValue());
              return labelled;
            })
        .toList();
  }

  private static @Nullable String valueOf(ReportQueries.Line line, String dimension) {
    return switch (dimension) {
      case "session" -> line.session();
      case "agent" -> line.spend().agent();
      case "model" -> line.spend().usage().model();
      case "user" -> line.user();
      case "team" -> line.team();
      case "project" -> line.project();
      case "day" -> line.spend().day();
      case "label" -> null;
      default -> line.labels().get(dimension.substring(LABEL.length()));
    };
  }

  private static @Nullable String day(String field, @Nullable String given) {
    try {
      // Days are compared as text, so a year has four digits.
      return given == null ? null : LocalDate.parse(given, DAY).toString();
    } catch (DateTimeParseException e) {
      throw Problem.invalid("'" + field + "' must be a day, such as 2026-01-31.");
    }
  }
}
