package dev.drover.gateway.batches;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.dataformat.csv.CsvMapper;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import dev.drover.model.api.BatchItem;
import dev.drover.model.api.ChangeSize;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload.WorkspacePublished;
import dev.drover.model.event.PullRequestLink;
import dev.drover.model.json.Json;
import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A batch's report for a spreadsheet, with a row for each item. */
final class BatchCsv {
  private record Column(String name, Function<BatchItem, @Nullable Object> value) {}

  /** A spreadsheet would run a cell that starts so as a formula. */
  private static final Pattern FORMULA = Pattern.compile("[\\t\\r]|\\s*[=+@-]");

  private static final CsvMapper CSV = new CsvMapper();

  private static final List<Column> COLUMNS =
      List.of(
          new Column("key", BatchItem::key),
          new Column("repo", BatchItem::repo),
          new Column("agent", BatchItem::agent),
          new Column("model", BatchItem::model),
          new Column("status", BatchItem::status),
          new Column("rank", BatchItem::rank),
          new Column(
              "check",
              item -> item.check() == null ? null : item.check().passed() ? "passed" : "failed"),
          new Column("attempts", BatchItem::attempts),
          new Column("denied", BatchItem::denied),
          new Column("runs", BatchItem::runs),
          new Column("tokens", item -> item.usage().asUsage(null).tokens()),
          new Column(
              "costUsd",
              item ->
                  of(
                      item.usage().costUsd(),
                      cost -> BigDecimal.valueOf(cost).stripTrailingZeros().toPlainString())),
          new Column("workedMillis", BatchItem::workedMillis),
          new Column("files", item -> of(item.changes(), ChangeSize::files)),
          new Column("added", item -> of(item.changes(), ChangeSize::added)),
          new Column("removed", item -> of(item.changes(), ChangeSize::removed)),
          new Column("branch", item -> of(item.published(), WorkspacePublished::branch)),
          new Column("commit", item -> of(item.published(), WorkspacePublished::commit)),
          new Column("pullRequest", item -> of(item.pullRequest(), PullRequestLink::url)),
          new Column("task", BatchItem::task),
          new Column("errorCode", item -> of(item.error(), Failure::code)),
          new Column("error", item -> of(item.error(), Failure::message)),
          new Column("result", item -> of(item.result(), Json::text)));

  private BatchCsv() {}

  static String of(List<BatchItem> items) throws JsonProcessingException {
    Stream<List<String>> rows =
        items.stream()
            .map(item -> COLUMNS.stream().map(column -> cell(column.value().apply(item))).toList());
    return CSV.writer(CsvSchema.emptySchema().withLineSeparator("\r\n"))
        .writeValueAsString(
            Stream.concat(Stream.of(COLUMNS.stream().map(Column::name).toList()), rows).toList());
  }

  private static String cell(@Nullable Object value) {
    String text = Objects.toString(value, "");
    return FORMULA.matcher(text).lookingAt() ? "'" + text : text;
  }

  private static <T> @Nullable Object of(@Nullable T whole, Function<T, Object> part) {
    return whole == null ? null : part.apply(whole);
  }
}
