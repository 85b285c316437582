package dev.drover.gateway.control;

import static java.util.Objects.requireNonNull;

import dev.drover.model.SessionId;
import dev.drover.model.session.Session;
import dev.drover.platform.members.Fleet;
import dev.drover.platform.members.Member;
import dev.drover.platform.settings.StoredSettings;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Which waiting sessions get the free slots, and which idle ones give theirs up. Every gateway
 * plans for the whole cluster from the same log, and carries out its own part.
 */
record SlotPlan(Map<SessionId, Member> placements, Set<SessionId> evictions) {
  static final SlotPlan NONE = new SlotPlan(Map.of(), Set.of());

  /** A client that is about to send its next prompt keeps its agent. */
  private static final Duration SHORTEST_IDLE = Duration.ofSeconds(2);

  private static final Comparator<Waiting> LONGEST_WAIT =
      Comparator.comparing(Waiting::since).thenComparing(waiting -> waiting.id().value());

  private record Waiting(SessionId id, String user, Instant since, Scheduler.Needs needs) {
    static Waiting of(Session session, StoredSettings stored) {
      return new Waiting(
          session.id(),
          session.by(),
          requireNonNull(session.waitingSince()),
          Scheduler.Needs.of(session, stored));
    }
  }

  /**
   * The user with the fewest working sessions goes next, and among equals the longest wait. Pure.
   *
   * @param assigning the workers of sessions whose assignment is not yet in the log
   * @param isolate runs one session's part of the planning, so that an exception leaves out only
   *     that session
   */
  static SlotPlan of(
      Collection<Session> active,
      Map<SessionId, String> assigning,
      Fleet fleet,
      StoredSettings stored,
      Instant now,
      BiConsumer<SessionId, Runnable> isolate) {
    Map<String, Integer> load = new HashMap<>();
    Map<String, Integer> working = new HashMap<>();
    Map<String, Queue<Waiting>> waiting = new HashMap<>();
    List<Session> idle = new ArrayList<>();
    Consumer<Session> classify =
        session -> {
          String worker =
              session.lease() != null ? session.lease().worker().id() : assigning.get(session.id());
          if (worker != null) {
            load.merge(worker, 1, Integer::sum);
            working.merge(session.by(), session.hasWork() ? 1 : 0, Integer::sum);
            if (session.lease() != null
                && session.jobs().isEmpty()
                && Decider.hasBeenIdleFor(SHORTEST_IDLE, session, now)) {
              idle.add(session);
            }
          } else if (session.needsWorker()) {
            Waiting entry = Waiting.of(session, stored);
            waiting
                .computeIfAbsent(entry.user(), user -> new PriorityQueue<>(LONGEST_WAIT))
                .add(entry);
          }
        };
    active.forEach(session -> isolate.accept(session.id(), () -> classify.accept(session)));
    idle.sort(
        Comparator.<Session, Instant>comparing(session -> session.span().updatedAt())
            .thenComparing(session -> session.id().value()));

    Queue<Queue<Waiting>> users =
        new PriorityQueue<>(
            Comparator.<Queue<Waiting>>comparingInt(
                    queue -> working.getOrDefault(queue.element().user(), 0))
                .thenComparing(Queue::element, LONGEST_WAIT));
    users.addAll(waiting.values());
    SlotPlan plan = new SlotPlan(new LinkedHashMap<>(), new LinkedHashSet<>());
    Set<Scheduler.Needs> unplaceable = new HashSet<>();
    while (!users.isEmpty()) {
      Queue<Waiting> queue = users.remove();
      Waiting next = queue.remove();
      isolate.accept(
          next.id(),
          () -> {
            if (!unplaceable.contains(next.needs())
                && plan.findRoom(next.id(), next.needs(), fleet, load, idle)) {
              working.merge(next.user(), 1, Integer::sum);
            } else {
              unplaceable.add(next.needs());
            }
          });
      if (!queue.isEmpty()) {
        users.add(queue);
      }
    }
    return plan;
  }

  private boolean findRoom(
      SessionId session,
      Scheduler.Needs needs,
      Fleet fleet,
      Map<String, Integer> load,
      List<Session> idle) {
    Scheduler.Choice choice =
        Scheduler.choose(needs, fleet, worker -> load.getOrDefault(worker, 0));
    if (choice instanceof Scheduler.On on) {
      placements.put(session, on.worker());
      load.merge(on.worker().id(), 1, Integer::sum);
      return true;
    }
    List<String> full = ((Scheduler.Wait) choice).full();
    Optional<Session> evicted =
        idle.stream()
            .filter(other -> !evictions.contains(other.id()) && full.contains(other.lastWorker()))
            .findFirst();
    evicted.ifPresent(other -> evictions.add(other.id()));
    return evicted.isPresent();
  }
}
