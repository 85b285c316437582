package dev.drover.worker.workspace;

import dev.drover.model.SessionId;
import dev.drover.worker.workspace.git.CommandRunner;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Who is reading each session's copy. Reads take no lock, so they hold up no job. A job that
 * replaces or deletes a copy ends its reads instead, and they begin again afterwards. Thread-safe.
 */
final class Readers {
  private static final int MAX_AT_ONCE = 4;

  private final Map<CommandRunner, SessionId> reading = new HashMap<>();
  private final Map<SessionId, Integer> wanted = new HashMap<>();
  private final Set<SessionId> closed = new HashSet<>();

  /** Counts a read from when it is asked for, until {@link #leave}. */
  synchronized void arrive(SessionId session) {
    wanted.merge(session, 1, Integer::sum);
  }

  synchronized void leave(SessionId session) {
    wanted.computeIfPresent(session, (same, count) -> count == 1 ? null : count - 1);
  }

  synchronized boolean isWanted(SessionId session) {
    return wanted.containsKey(session);
  }

  /** False while the copy is closed, or has as many readers as it may. */
  synchronized boolean tryBegin(SessionId session, CommandRunner commands) {
    if (closed.contains(session) || isFull(session)) {
      return false;
    }
    reading.put(commands, session);
    return true;
  }

  synchronized void end(CommandRunner commands) {
    reading.remove(commands);
  }

  synchronized boolean isFull(SessionId session) {
    return reading.values().stream().filter(session::equals).count() >= MAX_AT_ONCE;
  }

  /** Cancels the session's reads, and lets none begin until the change is over. */
  <T> T without(SessionId session, Supplier<T> change) {
    close(session);
    try {
      return change.get();
    } finally {
      open(session);
    }
  }

  void without(SessionId session, Runnable change) {
    without(
        session,
        () -> {
          change.run();
          return true;
        });
  }

  private synchronized void close(SessionId session) {
    closed.add(session);
    endAll(session);
  }

  synchronized void endAll(SessionId session) {
    reading.forEach(
        (commands, read) -> {
          if (read.equals(session)) {
            commands.cancel();
          }
        });
  }

  private synchronized void open(SessionId session) {
    closed.remove(session);
  }
}
