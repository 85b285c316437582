package dev.drover.gateway.control;

import static java.util.Objects.requireNonNull;

import dev.drover.model.SessionId;
import dev.drover.model.session.Session;
import dev.drover.platform.members.Fleet;
import dev.drover.platform.members.Member;
import dev.drover.platform.members.Role;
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
import java.util.function.Predicate;
import java.util.stream.Collectors;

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

  /** A user's batches take their turns apart from that user's own sessions. */
  private record Account(String user, boolean inBatch) {
    static Account of(Session session) {
      return new Account(session.by(), session.settings().batch() != null);
    }
  }

  private record Waiting(SessionId id, Account user, Instant since, Scheduler.Needs needs) {
    static Waiting of(Session session, StoredSettings stored) {
      return new Waiting(
          session.id(),
          Account.of(session),
          requireNonNull(session.waitingSince()),
          Scheduler.Needs.of(session, stored));
    }
  }

  /**
   * The user with the fewest working sessions goes next, and among equals the longest wait. The
   * tasks of batches come after all others. Pure.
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
    Map<String, Integer> batchLoad = new HashMap<>();
    Map<Account, Integer> working = new HashMap<>();
    Map<Account, Queue<Waiting>> waiting = new HashMap<>();
    List<Session> idle = new ArrayList<>();
    Consumer<Session> classify =
        session -> {
          String worker =
              session.lease() != null ? session.lease().worker().id() : assigning.get(session.id());
          if (worker != null) {
            load.merge(worker, 1, Integer::sum);
            Account account = Account.of(session);
            batchLoad.merge(worker, account.inBatch() ? 1 : 0, Integer::sum);
            working.merge(account, session.hasWork() ? 1 : 0, Integer::sum);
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
            Comparator.<Queue<Waiting>, Boolean>comparing(queue -> queue.element().user().inBatch())
                .thenComparingInt(queue -> working.getOrDefault(queue.element().user(), 0))
                .thenComparing(Queue::element, LONGEST_WAIT));
    users.addAll(waiting.values());
    SlotPlan plan = new SlotPlan(new LinkedHashMap<>(), new LinkedHashSet<>());
    Set<Scheduler.Needs> unplaceable = new HashSet<>();
    Map<String, Integer> batchShares =
        fleet
            .live(Role.WORKER)
            .collect(Collectors.toMap(Member::id, SlotPlan::batchShareOf, Math::min));
    while (!users.isEmpty()) {
      Queue<Waiting> queue = users.remove();
      Waiting next = queue.remove();
      isolate.accept(
          next.id(),
          () -> {
            boolean inBatch = next.user().inBatch();
            Predicate<String> admits =
                worker ->
                    !inBatch
                        || batchLoad.getOrDefault(worker, 0) < batchShares.getOrDefault(worker, 0);
            Optional<String> room =
                unplaceable.contains(next.needs())
                    ? Optional.empty()
                    : plan.findRoom(next, fleet, admits, load, idle);
            if (room.isPresent()) {
              working.merge(next.user(), 1, Integer::sum);
              batchLoad.merge(room.get(), inBatch ? 1 : 0, Integer::sum);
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

  /** A task cannot give its slot up, so batches leave a quarter of them to other sessions. */
  private static int batchShareOf(Member worker) {
    return Math.max(1, worker.report().slots() * 3 / 4);
  }

  /** The worker that takes the session, now or once an idle session has left it. */
  private Optional<String> findRoom(
      Waiting session,
      Fleet fleet,
      Predicate<String> admits,
      Map<String, Integer> load,
      List<Session> idle) {
    Scheduler.Choice choice =
        Scheduler.choose(
            session.needs(),
            fleet,
            worker -> admits.test(worker) ? load.getOrDefault(worker, 0) : Integer.MAX_VALUE);
    if (choice instanceof Scheduler.On on) {
      placements.put(session.id(), on.worker());
      load.merge(on.worker().id(), 1, Integer::sum);
      return Optional.of(on.worker().id());
    }
    List<String> full = ((Scheduler.Wait) choice).full().stream().filter(admits).toList();
    Optional<Session> evicted =
        idle.stream()
            .filter(other -> !evictions.contains(other.id()) && full.contains(other.lastWorker()))
            .findFirst();
    evicted.ifPresent(other -> evictions.add(other.id()));
    return evicted.map(Session::lastWorker);
  }
}
