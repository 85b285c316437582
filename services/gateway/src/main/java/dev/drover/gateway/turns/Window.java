package dev.drover.gateway.turns;

import dev.drover.gateway.store.EventScans;
import dev.drover.gateway.store.PublishedEvent;
import dev.drover.model.DroverException;
import dev.drover.model.event.Entry;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/** The events of one page. It breaks at the start of a turn, unless a single turn fills it. */
final class Window {
  private static final int MAX_BYTES = 2 << 20;

  /** Deltas mostly repeat a whole text that is counted too, and are mostly envelope. */
  private static final int MAX_DELTA_BYTES = 6 << 20;

  private static final String START = "turn.started";
  private static final String IMPORTED = "turn.imported";

  /** What a page with no items is read from. */
  private static final Set<String> OUTLINE =
      Set.of(
          "session.created",
          "session.updated",
          "session.resumed",
          "prompt.submitted",
          START,
          IMPORTED,
          "turn.completed",
          "checkpoint.saved",
          "usage.updated");

  /** How much a page may hold. */
  record Size(int turns, int events, boolean items) {}

  private final Size size;
  private final List<PublishedEvent> taken = new ArrayList<>();
  private int starts;
  private int events;
  private long bytes;
  private long deltaBytes;
  private boolean more;

  private Window(Size size) {
    this.size = size;
  }

  /** The last events below the cursor. */
  static Window before(EventScans log, long cursor, Size size) {
    Window window = new Window(size);
    window.fill(() -> log.backwards(-1, cursor, window::reads, window::take));
    List<PublishedEvent> taken = window.taken;
    if (window.more && window.starts > 0) {
      taken.subList(window.lastStart() + 1, taken.size()).clear();
    }
    Collections.reverse(taken);
    return window;
  }

  /** The first events between the cursors. */
  static Window after(EventScans log, long cursor, long before, Size size) {
    Window window = new Window(size);
    window.fill(() -> log.forwards(cursor, before, window::reads, window::take));
    if (window.more && window.isFull() && window.lastStart() > 0) {
      window.taken.subList(window.lastStart(), window.taken.size()).clear();
    }
    return window;
  }

  /** Oldest first. */
  List<Entry> entries() {
    return taken.stream().map(PublishedEvent::entry).toList();
  }

  /** Whether there are further events in the direction that was read. */
  boolean hasMore() {
    return more;
  }

  /** It ends early at a stretch that cannot be read, and the next page gets the error. */
  private void fill(Runnable scan) {
    try {
      scan.run();
    } catch (DroverException e) {
      if (taken.isEmpty() || !EventScans.isUnreadable(e)) {
        throw e;
      }
      more = true;
    }
  }

  private boolean reads(String type) {
    return size.items() ? !type.equals("native") : OUTLINE.contains(type);
  }

  private boolean take(PublishedEvent event) {
    more = isFull() || (starts >= size.turns() && isStart(event));
    if (more) {
      return false;
    }
    taken.add(event);
    starts += isStart(event) ? 1 : 0;
    if (event.isDelta()) {
      deltaBytes += event.size();
    } else {
      bytes += event.size();
      events += event.type().equals("tool.output") || event.type().equals("check.output") ? 0 : 1;
    }
    return true;
  }

  private boolean isFull() {
    return events >= size.events() || bytes >= MAX_BYTES || deltaBytes >= MAX_DELTA_BYTES;
  }

  /** The index of the start that was taken last, or -1. */
  private int lastStart() {
    int index = taken.size() - 1;
    while (index >= 0 && !isStart(taken.get(index))) {
      index--;
    }
    return index;
  }

  private static boolean isStart(PublishedEvent event) {
    return event.type().equals(START) || event.type().equals(IMPORTED);
  }
}
