package dev.drover.gateway.store;

import dev.drover.model.event.BatchRun;
import dev.drover.model.json.Json;
import dev.drover.model.session.Session;
import java.util.List;
import java.util.Objects;

/** The query for a page of sessions, in forms that avoid reading all of them. */
final class SessionListQuery {
  private static final String NEWEST_FIRST = "ORDER BY created_at DESC, id DESC LIMIT ?";
  private static final String NAME_CONTAINS =
      "instr(lower(id || ' ' || coalesce(title, '')), lower(?))";
  private static final String SESSIONS_WITH_WORDS =
      "SELECT session FROM words CROSS JOIN passages ON passages.id = words.rowid CROSS JOIN spans ON spans.id = session AND seq > trimmed WHERE words MATCH ?";

  /**
   * Spares a look-up of each other session's passage. Older sessions that are still in use have
   * many above the newest sessions' first.
   */
  private static final String PASSAGE_OF_CANDIDATES =
      "+words.rowid IN (SELECT id FROM passages WHERE session IN (SELECT value FROM json_each(?)))";

  /** How many pages of the newest sessions are tried first for a text. */
  private static final int PAGES_TRIED = 4;

  private final Database database;
  private final SessionFilter filter;

  SessionListQuery(Database database, SessionFilter filter) {
    this.database = database;
    this.filter = filter;
  }

  List<Session> read() {
    String text = filter.text();
    if (text == null) {
      return page(where());
    }
    String words = TextIndex.queryOf(text).orElse("\"\"");
    // A common text fills the page from the newest sessions, and a rare one has few entries to
    // read.
    List<Session> newest = amongNewest(text, words);
    return newest.size() == filter.limit() ? newest : amongAll(text, words);
  }

  /**
   * Passages are numbered by their time, so the index need not be read below these sessions' first.
   */
  private List<Session> amongNewest(String text, String words) {
    record Candidate(String id, long firstPassage) {}
    Where where = where();
    List<Candidate> candidates =
        database.list(
            row -> new Candidate(row.getString(1), row.getLong(2)),
            "SELECT id, coalesce((SELECT passages.id FROM passages WHERE session = sessions.id ORDER BY seq LIMIT 1), 1 << 62) FROM sessions"
                + where.sql()
                + NEWEST_FIRST,
            where.arguments(PAGES_TRIED * filter.limit()));
    String ids = Json.text(candidates.stream().map(Candidate::id).toList());
    return page(
        new Where()
            .and("id IN (SELECT value FROM json_each(?))", ids)
            .and(
                "("
                    + NAME_CONTAINS
                    + " OR id IN ("
                    + SESSIONS_WITH_WORDS
                    + " AND words.rowid >= ? AND "
                    + PASSAGE_OF_CANDIDATES
                    + "))",
                text,
                words,
                candidates.stream().mapToLong(Candidate::firstPassage).min().orElse(Long.MAX_VALUE),
                ids));
  }

  private List<Session> amongAll(String text, String words) {
    Where where = where();
    String named = NameIndex.queryOf(text).orElse(null);
    if (named == null) {
      return page(
          where.and("(" + NAME_CONTAINS + " OR id IN (" + SESSIONS_WITH_WORDS + "))", text, words));
    }
    // With no index, SQLite can only go from the matches to their rows, and never through all rows.
    where.and(
        "number IN (SELECT rowid FROM names WHERE names MATCH ? UNION SELECT number FROM sessions WHERE id IN ("
            + SESSIONS_WITH_WORDS
            + "))",
        named,
        words);
    return database.list(
        StoreReader::sessionOf,
        StoreReader.SESSIONS
            + " WHERE number IN (SELECT number FROM sessions NOT INDEXED"
            + where.sql()
            + NEWEST_FIRST
            + ") "
            + NEWEST_FIRST,
        where.arguments(filter.limit(), filter.limit()));
  }

  private List<Session> page(Where where) {
    return database.list(
        StoreReader::sessionOf,
        StoreReader.SESSIONS + where.sql() + NEWEST_FIRST,
        where.arguments(filter.limit()));
  }

  private Where where() {
    Where where =
        new Where()
            .and("state IS NOT NULL")
            .and("state = ?", Objects.toString(filter.state(), null))
            .and("agent = ?", filter.agent())
            .labelled(filter.labels())
            .and(
                "(json_extract(labels, ?) IS NOT NULL) = ?",
                "$.\"" + BatchRun.LABEL + "\"",
                filter.inBatch())
            .visibleTo(filter.reader());
    SessionFilter.Place below = filter.below();
    return below == null
        ? where
        : where.and("(created_at, id) < (?, ?)", below.createdAtMillis(), below.id());
  }
}
