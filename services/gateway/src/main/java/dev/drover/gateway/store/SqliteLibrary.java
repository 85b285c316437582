package dev.drover.gateway.store;

import org.sqlite.SQLiteJDBCLoader;

/** SQLite's native library, which is otherwise unpacked and loaded by the first connection. */
public final class SqliteLibrary {
  private SqliteLibrary() {}

  /** Blocks. */
  public static void load() {
    try {
      SQLiteJDBCLoader.initialize();
    } catch (Exception e) {
      throw new IllegalStateException("Cannot load SQLite's native library", e);
    }
  }
}
