package dev.drover.gateway.store;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The full-text index of the transcripts. The {@link Indexer} fills it. */
final class TextIndex {
  static final List<String> TABLES =
      List.of(
          "CREATE TABLE passages (id INTEGER PRIMARY KEY, session TEXT, seq INTEGER, type TEXT, time TEXT, text TEXT)",
          "CREATE INDEX passages_in_order ON passages (session, seq)",
          "CREATE VIRTUAL TABLE words USING fts5 (text, content = passages, content_rowid = id, tokenize = 'unicode61 remove_diacritics 2')",
          // Otherwise deleted words would stay in the index until it is next merged.
          "INSERT INTO words (words, rank) VALUES ('secure-delete', 1)");

  /** A passage's id is its time, and a number among those of that millisecond. */
  static final int IDS_PER_MILLI = 1024;

  /** About how much text one transaction erases. Each of its words may change a page. */
  private static final int ERASED_AT_ONCE = 4096;

  /** Erasing even the shortest passage changes several pages. */
  private static final int LEAST_COST = 64;

  /** Characters that end a word in the tables of SQLite's tokenizer, which are Unicode 6.1's. */
  private static final Pattern SEPARATOR =
      Pattern.compile("[\\p{Punct}\\s\\u00a0\\u2000-\\u2027\\u2500-\\u25ff\\u3000-\\u3002\\uff0c]");

  private static final int MAX_TERMS = 32;
  private static final Pattern TERM = Pattern.compile("\"[^\"]*\"\\*?|\\S+");

  private final Database database;

  TextIndex(Database database) {
    this.database = database;
  }

  /** What a user typed as a query in which no word is an operator. Empty if it has no word. */
  static Optional<String> queryOf(String typed) {
    return Optional.of(
            TERM.matcher(typed.replace('\0', ' '))
                .results()
                .map(MatchResult::group)
                .filter(term -> term.codePoints().anyMatch(Character::isLetterOrDigit))
                .limit(MAX_TERMS)
                .map(
                    term ->
                        '"'
                            + term.replace('"', ' ')
                            + '"'
                            + (term.matches("(?s).*\\*\"?") ? "*" : ""))
                .collect(Collectors.joining(" ")))
        .filter(query -> !query.isEmpty());
  }

  /** Takes what was read, but for that of sessions which were trimmed or deleted meanwhile. */
  void add(List<Passages> sessions) {
    List<Passages.Passage> all = new ArrayList<>();
    for (Passages read : sessions) {
      long hidden =
          database
              .number(
                  "UPDATE spans SET indexed_seq = max(indexed_seq, ?), printed = ?, written = ? WHERE id = ? RETURNING trimmed",
                  read.cursor(),
                  read.printed(),
                  read.written(),
                  read.session().value())
              .orElse(Long.MAX_VALUE);
      read.found().stream().filter(passage -> passage.seq() > hidden).forEach(all::add);
    }
    // FTS5 writes a new segment whenever an id is lower than the one before.
    all.sort(Comparator.comparingLong(Passages.Passage::millis));
    all.forEach(this::insert);
  }

  /** Erases a little of the unwanted text, and returns whether there was any. */
  boolean eraseSome() {
    record Passage(long id, String text) {}
    int erased = 0;
    while (erased < ERASED_AT_ONCE) {
      List<Passage> next =
          database.list(
              row -> new Passage(row.getLong(1), row.getString(2)),
              "SELECT id, text FROM unwanted CROSS JOIN passages USING (session) WHERE passages.seq <= unwanted.seq LIMIT 1");
      if (next.isEmpty()) {
        break;
      }
      erased += Math.max(LEAST_COST, eraseStartOf(next.get(0).id(), next.get(0).text()));
    }
    return erased > 0;
  }

  /**
   * Erases a short passage, or the first words of a long one, and returns how many characters that
   * was. A long one at once would take seconds, and a journal as large as the index.
   */
  private int eraseStartOf(long passage, String text) {
    Matcher separator = SEPARATOR.matcher(text);
    int cut =
        separator.find(Math.min(ERASED_AT_ONCE, text.length())) ? separator.end() : text.length();
    database.execute(
        "INSERT INTO words (words, rowid, text) VALUES ('delete', ?, ?)",
        passage,
        text.substring(0, cut));
    if (cut == text.length()) {
      database.execute("DELETE FROM passages WHERE id = ?", passage);
    } else {
      database.execute("UPDATE passages SET text = ? WHERE id = ?", text.substring(cut), passage);
      // FTS5 has counted the row as gone. This counts it again, for the next part's deletion.
      database.execute("INSERT INTO words (rowid, text) VALUES (?, '')", passage);
    }
    return cut;
  }

  private void insert(Passages.Passage passage) {
    long id = freeIdAt(passage.millis());
    database.execute(
        "INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?)",
        id,
        passage.session().value(),
        passage.seq(),
        passage.type(),
        passage.time(),
        passage.text());
    database.execute("INSERT INTO words (rowid, text) VALUES (?, ?)", id, passage.text());
  }

  /** So a search gives the latest first, in whatever order sessions were indexed. */
  private long freeIdAt(long millis) {
    for (long first = millis * IDS_PER_MILLI; ; first += IDS_PER_MILLI) {
      long end = first + IDS_PER_MILLI;
      long next =
          database
              .number(
                  "SELECT id + 1 FROM passages WHERE id >= ? AND id < ? ORDER BY id DESC LIMIT 1",
                  first,
                  end)
              .orElse(first);
      if (next < end) {
        return next;
      }
    }
  }
}
