package dev.drover.gateway.store;

import dev.drover.model.SessionId;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * One pass over the sessions whose text is not all in the search index, the latest first. It
 * blocks.
 */
final class IndexRound {
  /** How a round ended. */
  enum Outcome {
    /** The index has all that the store had when the round began. */
    DONE,
    MORE,
    /** What is left cannot be read now. */
    STUCK
  }

  private static final int MAX_SESSIONS = 4096;
  private static final Duration ROUND = Duration.ofSeconds(1);
  private static final Duration EACH_SESSION = Duration.ofMillis(200);

  /** About how much text one transaction adds. New events wait for at most one. */
  private static final int STEP_CHARS = 128 * 1024;

  private static final int STEP_SESSIONS = 256;

  private final StoreReader reader;
  private final Consumer<List<Passages>> writer;
  private final BiConsumer<SessionId, RuntimeException> onFailure;
  private final List<Passages> unwritten = new ArrayList<>();
  private long unwrittenChars;

  IndexRound(
      StoreReader reader,
      Consumer<List<Passages>> writer,
      BiConsumer<SessionId, RuntimeException> onFailure) {
    this.reader = reader;
    this.writer = writer;
    this.onFailure = onFailure;
  }

  /** {@code postponed} are left out, and a session that fails is added to them. */
  Outcome run(Set<SessionId> postponed, Instant now) {
    long deadline = System.nanoTime() + ROUND.toNanos();
    List<Passages.Progress> due = reader.unindexed(MAX_SESSIONS);
    boolean hasMore = false;
    boolean isStuck = false;
    for (Passages.Progress session : due) {
      if (System.nanoTime() > deadline) {
        hasMore = true;
        break;
      }
      Passages passages = new Passages(session, now);
      try {
        if (!postponed.contains(session.session())) {
          hasMore |= !read(session, passages);
        }
      } catch (RuntimeException e) {
        postponed.add(session.session());
        onFailure.accept(session.session(), e);
      }
      isStuck |= postponed.contains(session.session());
      keep(passages, session);
    }
    write();
    if (hasMore || (due.size() == MAX_SESSIONS && postponed.size() < MAX_SESSIONS)) {
      return Outcome.MORE;
    }
    return isStuck ? Outcome.STUCK : Outcome.DONE;
  }

  /** Returns whether it has come to the session's end. */
  private boolean read(Passages.Progress session, Passages passages) {
    long deadline = System.nanoTime() + EACH_SESSION.toNanos();
    AtomicBoolean isWhole = new AtomicBoolean(true);
    reader
        .eventsOf(session.session())
        .forwards(
            session.cursor(),
            session.last() + 1,
            passages::wants,
            event -> {
              passages.add(event);
              isWhole.set(passages.chars() < STEP_CHARS && System.nanoTime() < deadline);
              return isWhole.get();
            });
    if (isWhole.get()) {
      passages.finish();
    }
    return isWhole.get();
  }

  private void keep(Passages passages, Passages.Progress from) {
    if (passages.cursor() > from.cursor()) {
      unwritten.add(passages);
      unwrittenChars += passages.chars();
    }
    if (unwrittenChars >= STEP_CHARS || unwritten.size() >= STEP_SESSIONS) {
      write();
    }
  }

  private void write() {
    if (!unwritten.isEmpty()) {
      writer.accept(List.copyOf(unwritten));
      unwritten.clear();
      unwrittenChars = 0;
    }
  }
}
