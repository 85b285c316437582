package dev.drover.gateway.store;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.api.SearchPage;
import dev.drover.model.event.Entry;
import dev.drover.model.event.EventCodec;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.model.usage.Spend;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The queries that read across sessions, or all through one. They may take long, so a {@link
 * ReportRunner} runs them.
 */
public final class ReportQueries {
  private static final int OUTLINE_CHARS = 500;

  /** Which sessions count. What is absent selects all. */
  public record Scope(
      @Nullable String session,
      @Nullable String agent,
      @Nullable String project,
      @Nullable String user,
      Map<String, String> labels,
      @Nullable String reader) {}

  /** A line of a session's ledger, with what it can be grouped by. */
  public record Line(
      String session,
      String user,
      @Nullable String project,
      @Nullable String team,
      Map<String, String> labels,
      Spend spend) {}

  private final Database database;
  private final StretchCache.Source stretches;

  ReportQueries(Database database, StretchCache.Source stretches) {
    this.stretches = stretches;
    this.database = database;
  }

  /**
   * Days are inclusive. The scope's agent is the one that spent it, and not the session's latest.
   */
  public void spending(
      Scope scope, @Nullable String from, @Nullable String to, Consumer<Line> visitor) {
    Where where =
        within(scope)
            .and("spend.agent = ?", scope.agent())
            .and("day >= ?", from)
            .and("day <= ?", to);
    database.visit(
        row -> {
          visitor.accept(
              new Line(
                  row.getString(1),
                  row.getString(2),
                  row.getString(3),
                  row.getString(4),
                  Json.read(row.getBytes(5), Labels.class).all(),
                  Json.read(row.getBytes(6), Spend.class)));
          return true;
        },
        "SELECT session, creator, project, team, json_object('all', json(labels)), line FROM spend JOIN sessions ON sessions.id = session"
            + where.sql(),
        where.arguments());
  }

  /** The latest first. */
  public List<SearchPage.Hit> search(String typed, Scope scope, int limit) {
    String query =
        TextIndex.queryOf(typed)
            .orElseThrow(
                () -> ErrorCode.INVALID_REQUEST.exception("'q' has no word to search for."));
    Where where = within(scope).and("agent = ?", scope.agent()).and("words MATCH ?", query);
    Snippets snippets = new Snippets(query);
    return database.list(
        row ->
            new SearchPage.Hit(
                new SessionId(row.getString(1)),
                row.getLong(2),
                row.getString(3),
                Instant.parse(row.getString(4)),
                row.getString(5),
                Text.abbreviate(snippets.of(row.getString(6)), 500)),
        "SELECT session, seq, type, time, title, passages.text FROM words CROSS JOIN passages ON passages.id = words.rowid CROSS JOIN sessions ON sessions.id = session CROSS JOIN spans ON spans.id = session AND seq > trimmed"
            + where.sql()
            + "ORDER BY words.rowid DESC LIMIT ?",
        where.arguments(limit));
  }

  /**
   * A session's last events of these types, in log order, without the inputs that make them large,
   * and with only the start of a text.
   */
  public List<Entry> outline(SessionId session, List<String> types, int limit) {
    List<Entry> events = new ArrayList<>();
    new SessionEvents(database, stretches, session)
        .backwards(
            -1,
            Long.MAX_VALUE,
            types::contains,
            event -> {
              JsonNode json = event.tree();
              ((ObjectNode) json.path("data"))
                  .put(
                      "text",
                      Text.abbreviate(json.at("/data/text").asText().strip(), OUTLINE_CHARS))
                  .remove(List.of("input", "changes", "tool", "error"));
              events.add(EventCodec.readPublished(json));
              return events.size() < limit;
            });
    Collections.reverse(events);
    return events;
  }

  /** The session's last event of those types before a cursor. */
  public Optional<Entry> lastBefore(SessionId session, Predicate<String> types, long before) {
    List<Entry> found = new ArrayList<>();
    new SessionEvents(database, stretches, session)
        .backwards(
            -1,
            before,
            types,
            event -> {
              found.add(EventCodec.readPublished(event.tree()));
              return false;
            });
    return found.stream().findAny();
  }

  private record Labels(Map<String, String> all) {}

  private static Where within(Scope scope) {
    return new Where()
        .and("sessions.id = ?", scope.session())
        .and("project = ?", scope.project())
        .and("creator = ?", scope.user())
        .labelled(scope.labels())
        .visibleTo(scope.reader());
  }
}
