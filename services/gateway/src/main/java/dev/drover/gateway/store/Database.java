package dev.drover.gateway.store;

import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.MalformedJsonException;
import dev.drover.platform.disk.Disk;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.sqlite.ProgressHandler;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteErrorCode;

/** One SQLite connection, for one thread at a time. */
final class Database implements AutoCloseable {
  /** Makes a value of the current row. */
  interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  /** Takes the current row, and says whether it wants the next. */
  interface RowVisitor {
    boolean visit(ResultSet row) throws SQLException;
  }

  /** Large, because each page is a system call, and most of what is written is runs of events. */
  static final int PAGE_BYTES = 16 * 1024;

  /**
   * SQLite reuses its journal from the start at about this size, unless a reader still needs it.
   */
  static final int USUAL_JOURNAL_BYTES = 16 << 20;

  private static final int LOCK_WAIT_MILLIS = 10_000;

  /** Enough for a subscriber's query to end. The writer must not sit out a long search. */
  private static final int READER_WAIT_MILLIS = 20;

  /** Of SQLite's virtual machine. A search's inner reads take only a few each. */
  private static final int STEPS_BETWEEN_CHECKS = 200;

  private final Path file;
  private final Connection connection;
  private final Map<String, PreparedStatement> statements = new HashMap<>();
  private boolean interruptible;

  Database(Path file) {
    this.file = file;
    SQLiteConfig config = new SQLiteConfig();
    // A power cut may lose the last commits but cannot damage the file, and Kafka has them.
    config.setSynchronous(SQLiteConfig.SynchronousMode.NORMAL);
    // What is deleted is overwritten, and not merely unlinked.
    config.setPragma(SQLiteConfig.Pragma.SECURE_DELETE, "true");
    config.setJournalSizeLimit(USUAL_JOURNAL_BYTES + (4 << 20));
    config.setBusyTimeout(LOCK_WAIT_MILLIS);
    config.setGetGeneratedKeys(false);
    try {
      connection = config.createConnection("jdbc:sqlite:" + file.toUri());
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  /** Gives a new file the settings that it then keeps. */
  void format() {
    execute("PRAGMA page_size = " + PAGE_BYTES);
    execute("PRAGMA auto_vacuum = INCREMENTAL");
    list(row -> 0, "PRAGMA journal_mode = WAL");
  }

  void execute(String sql, @Nullable Object... arguments) {
    try {
      prepare(sql, arguments).executeUpdate();
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  void transaction(Runnable work) {
    transactionOf(
        () -> {
          work.run();
          return true;
        });
  }

  /** Returns what the work returns. A failure leaves the connection unfit for more writes. */
  boolean transactionOf(BooleanSupplier work) {
    execute("BEGIN");
    boolean result = work.getAsBoolean();
    execute("COMMIT");
    return result;
  }

  /** The first column of the first row. */
  Optional<Long> number(String sql, @Nullable Object... arguments) {
    return list(row -> row.getLong(1), sql, arguments).stream().findFirst();
  }

  <T> List<T> list(RowReader<T> reader, String sql, @Nullable Object... arguments) {
    List<T> all = new ArrayList<>();
    visit(row -> all.add(reader.read(row)), sql, arguments);
    return all;
  }

  void visit(RowVisitor visitor, String sql, @Nullable Object... arguments) {
    try (ResultSet rows = prepare(sql, arguments).executeQuery()) {
      boolean wanted = true;
      while (wanted && rows.next()) {
        checkNotInterrupted();
        wanted = visitor.visit(rows);
      }
    } catch (SQLException e) {

      forget(sql);
      checkNotInterrupted();
      throw failure(e);
    } catch (MalformedJsonException e) {
      throw damaged(e);
    }
  }

  /**
   * From now on, a query fails with a {@link CancellationException} if its thread is interrupted.
   */
  void heedInterrupts() {
    interruptible = true;
    try {
      ProgressHandler.setHandler(
          connection,
          STEPS_BETWEEN_CHECKS,
          new ProgressHandler() {
            @Override
            protected int progress() {
              return Thread.currentThread().isInterrupted() ? 1 : 0;
            }
          });
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  long journalBytes() {
    return journalBytes(file);
  }

  /**
   * The size of SQLite's write-ahead log, which holds each changed page until it is copied into the
   * file.
   */
  static long journalBytes(Path file) {
    return Path.of(file + "-wal").toFile().length();
  }

  /** Copies the journal into the file and empties it. Returns false if a reader still needs it. */
  boolean emptyJournal() {
    number("PRAGMA busy_timeout = " + READER_WAIT_MILLIS);
    boolean blocked = number("PRAGMA wal_checkpoint(TRUNCATE)").orElseThrow() != 0;
    number("PRAGMA busy_timeout = " + LOCK_WAIT_MILLIS);
    return !blocked;
  }

  /** How much of the file holds nothing. */
  long unusedBytes() {
    return number("PRAGMA freelist_count").orElseThrow() * PAGE_BYTES;
  }

  /** Moves the file's last pages into unused ones. The file is cut when the journal is emptied. */
  void shrinkBy(int bytes) {
    // A prepared statement would stop after the first page.
    try (Statement statement = connection.createStatement()) {
      statement.executeUpdate("PRAGMA incremental_vacuum(" + bytes / PAGE_BYTES + ")");
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  private void checkNotInterrupted() {
    if (interruptible && Thread.currentThread().isInterrupted()) {
      throw new CancellationException("The query was interrupted");
    }
  }

  /** The driver may or may not have closed a statement that failed, so it is never used again. */
  private void forget(String sql) {
    PreparedStatement failed = statements.remove(sql);
    try {
      if (failed != null) {
        failed.close();
      }
    } catch (SQLException sameFailure) {
      // Closing repeats the statement's error, which the caller has.
    }
  }

  private PreparedStatement prepare(String sql, @Nullable Object[] arguments) throws SQLException {
    PreparedStatement statement = statements.get(sql);
    if (statement == null) {
      statement = connection.prepareStatement(sql);
      statements.put(sql, statement);
    }
    for (int i = 0; i < arguments.length; i++) {
      statement.setObject(i + 1, arguments[i]);
    }
    return statement;
  }

  /** While it exists, the store is not opened again. */
  static Path damageMarkOf(Path file) {
    return Path.of(file + ".damaged");
  }

  private DroverException damaged(Exception cause) {
    Disk.writeAtomically(damageMarkOf(file), new byte[0], false);
    return ErrorCode.STORE_DAMAGED.exception(
        "The gateway's store %s is damaged. Nothing is lost: start the gateway again, and it is rebuilt from Kafka."
            .formatted(file),
        cause);
  }

  private DroverException failure(SQLException cause) {
    if (cause.getErrorCode() == SQLiteErrorCode.SQLITE_CORRUPT.code
        || cause.getErrorCode() == SQLiteErrorCode.SQLITE_NOTADB.code) {
      return damaged(cause);
    }
    return ErrorCode.STORE_ERROR.exception(
        "The gateway's store %s failed: %s. Check the free space, or delete it: it is rebuilt from Kafka."
            .formatted(file, Text.oneLine(String.valueOf(cause.getMessage()), 200)),
        cause);
  }
}
