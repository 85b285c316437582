package dev.drover.launcher.batch;

import static java.util.Objects.requireNonNullElse;

import dev.drover.launcher.commands.Table;
import dev.drover.model.Text;
import dev.drover.model.api.BatchItem;
import dev.drover.model.api.BatchView;
import dev.drover.model.event.Payload.WorkspacePublished;
import dev.drover.model.json.Json;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A batch's items as a table, without the columns that none of them has a value for. */
final class ItemTable {
  private static final int TEXT_CHARS = 200;

  private record Column(String heading, Function<BatchItem, @Nullable Object> cell) {}

  private ItemTable() {}

  /** Agents that did the same work are in the order of their ranks. */
  static Table of(BatchView batch, List<BatchItem> items) {
    List<Column> columns =
        columns(Race.of(batch).isPresent()).stream()
            .filter(column -> items.stream().anyMatch(item -> column.cell().apply(item) != null))
            .toList();
    Table table = new Table(columns.stream().map(Column::heading).toArray(String[]::new));
    items.stream()
        .sorted(
            Comparator.comparingInt(BatchItem::work)
                .thenComparingInt(item -> requireNonNullElse(item.rank(), 0)))
        .forEach(
            item -> table.add(columns.stream().map(each -> each.cell().apply(item)).toArray()));
    return table;
  }

  private static List<Column> columns(boolean isRace) {
    return List.of(
        new Column("KEY", item -> isRace ? null : item.key()),
        new Column("REPO", item -> isRace || item.key().equals(item.repo()) ? null : item.repo()),
        new Column("RANK", BatchItem::rank),
        new Column("AGENT", ItemTable::agent),
        new Column("STATUS", BatchItem::status),
        new Column("CHECK", ItemTable::check),
        new Column("COST", item -> Figures.cost(item.usage())),
        new Column(
            "CHANGES", item -> item.changes() == null ? null : Figures.changes(item.changes())),
        new Column("ATTEMPTS", item -> item.attempts() == 0 ? null : item.attempts()),
        new Column("DENIED", item -> item.denied() == 0 ? null : item.denied()),
        new Column("TIME", ItemTable::time),
        new Column("BRANCH", ItemTable::branch),
        new Column(
            "PULL REQUEST", item -> item.pullRequest() == null ? null : item.pullRequest().url()),
        new Column("TASK", BatchItem::task),
        new Column(
            "RESULT", item -> item.result() == null ? null : brief(Json.text(item.result()))),
        new Column(
            "WHY", item -> brief(item.error() == null ? item.reason() : item.error().message())));
  }

  private static @Nullable String agent(BatchItem item) {
    return item.agent() == null || item.model() == null
        ? item.agent()
        : item.agent() + ":" + item.model();
  }

  private static @Nullable String check(BatchItem item) {
    if (item.check() == null) {
      return null;
    }
    return item.check().passed() ? "passed" : "failed";
  }

  private static @Nullable String time(BatchItem item) {
    return item.workedMillis() == 0 ? null : Figures.time(Duration.ofMillis(item.workedMillis()));
  }

  private static @Nullable String branch(BatchItem item) {
    WorkspacePublished published = item.published();
    return published == null ? null : published.branch() + (published.pushed() ? " (pushed)" : "");
  }

  private static @Nullable String brief(@Nullable String text) {
    return text == null ? null : Text.oneLine(text, TEXT_CHARS);
  }
}
