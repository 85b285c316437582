package dev.drover.gateway.stream;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.Set;

/** One session's subscriptions, and its tail: the events that the store may not have yet. */
final class Feed {
  final Set<Subscription> subscriptions = new LinkedHashSet<>();
  final Deque<EventRun> tail = new ArrayDeque<>();

  /** The last event to have left the tail. */
  long trimmed;

  void trim(long stored) {
    while (!tail.isEmpty() && tail.element().lastSeq() <= stored) {
      trimmed = tail.remove().lastSeq();
    }
  }
}
