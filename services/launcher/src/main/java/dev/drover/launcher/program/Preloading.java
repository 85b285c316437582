package dev.drover.launcher.program;

import dev.drover.model.Daemons;
import dev.drover.model.json.Json;
import java.util.List;

/**
 * Has another core do what a start will need in a moment. A new JVM spends most of its time on
 * first uses, and each of those is done only once, by whichever thread comes first.
 */
public final class Preloading {
  private Preloading() {}

  /** A failure is dropped, as the real first use meets it again, and reports it. */
  public static void inBackground(Runnable firstUse) {
    Thread thread = Daemons.named("drover-preload").newThread(firstUse);
    thread.setUncaughtExceptionHandler((from, failure) -> {});
    thread.start();
  }

  /** Has Jackson work out how to read these types. */
  public static void readersOf(List<Class<?>> types) {
    types.forEach(Json.mapper()::readerFor);
  }

  public static void writersOf(List<Class<?>> types) {
    types.forEach(Json.mapper()::writerFor);
  }
}
