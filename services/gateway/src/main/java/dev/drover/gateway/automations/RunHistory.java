package dev.drover.gateway.automations;

import dev.drover.gateway.automations.RunRecord.Ended;
import dev.drover.gateway.automations.RunRecord.Paused;
import dev.drover.gateway.automations.RunRecord.Planned;
import dev.drover.model.SessionId;
import dev.drover.model.api.AutomationRun.Cause;
import dev.drover.model.api.AutomationRun.Status;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The runs of one automation, indexed so that no step has to visit those that are over. */
final class RunHistory {
  static final int FAILURES_TO_PAUSE = 3;

  private final Map<String, Run> runs = new LinkedHashMap<>();
  private final Set<Run> open = new LinkedHashSet<>();
  private final Set<Run> planned = new LinkedHashSet<>();
  private final Set<Run> cancelled = new LinkedHashSet<>();
  private final Set<Run> untidy = new LinkedHashSet<>();
  private final Map<String, Set<Run>> threads = new HashMap<>();
  private final Map<SessionId, Run> tasks = new HashMap<>();

  /** For each period, the runs that have failed since the last that succeeded. */
  private final Map<String, Set<Run>> failures = new HashMap<>();

  /** For each period, the run whose failure has paused it. */
  private final Map<String, Run> pauses = new HashMap<>();

  private Instant lastScheduled = Instant.MIN;
  private long bytes;
  private long changes;
  private boolean unreadable;

  /** With no record, that name is deleted. */
  void apply(String id, String name, @Nullable RunRecord record, Instant now) {
    Run run = runs.computeIfAbsent(id, Run::new);
    boolean hadEnded = run.ended().isPresent();
    Optional<String> oldThread = run.thread();
    Optional<SessionId> oldTask = run.session();
    bytes -= run.bytes();
    if (record == null) {
      run.remove(name);
    } else {
      run.put(name, record, now);
    }
    bytes += run.bytes();
    changes++;

    keep(open, run, run.isOpen());
    keep(planned, run, run.isOpen() && run.has(Planned.class));
    keep(cancelled, run, run.isOpen() && run.has(RunRecord.Cancelled.class));
    keep(untidy, run, !run.needlessNames().isEmpty());
    if (run.session().isEmpty()) {
      oldTask.ifPresent(task -> tasks.remove(task, run));
    } else if (record instanceof Planned || record instanceof Ended) {
      tasks.put(run.session().get(), run);
    }
    run.thread()
        .ifPresentOrElse(
            thread -> threads.computeIfAbsent(thread, first -> new LinkedHashSet<>()).add(run),
            () -> oldThread.ifPresent(thread -> leave(thread, run)));
    if (run.exists()
        && run.fired().cause() == Cause.SCHEDULE
        && run.fired().at().isAfter(lastScheduled)) {
      lastScheduled = run.fired().at();
    }
    if (record instanceof Paused paused) {
      pauses.putIfAbsent(paused.period(), run);
    } else if (!hadEnded) {
      run.ended().ifPresent(end -> count(run, end));
    }
    if (run.names().isEmpty()) {
      runs.remove(id);
      failures.values().removeIf(streak -> streak.remove(run) && streak.isEmpty());
      pauses.values().remove(run);
    }
  }

  void markUnreadable() {
    unreadable = true;
  }

  /** Whether it has a record that this release cannot read, and so must be left alone. */
  boolean isUnreadable() {
    return unreadable;
  }

  Optional<Run> find(String id) {
    return Optional.ofNullable(runs.get(id)).filter(Run::exists);
  }

  /** With the remains of runs that do not exist. */
  Collection<Run> all() {
    return runs.values();
  }

  Stream<Run> newestFirst() {
    List<Run> all = new ArrayList<>(runs.values());
    Collections.reverse(all);
    return all.stream().filter(Run::exists);
  }

  /** The last run that has made or continued the task. */
  Optional<Run> latestOf(SessionId task) {
    return Optional.ofNullable(tasks.get(task));
  }

  /** Grows with each record that is read. */
  long changes() {
    return changes;
  }

  /** In the order in which they fired. */
  Set<Run> open() {
    return open;
  }

  /** The open runs that count against the concurrency. */
  Set<Run> planned() {
    return planned;
  }

  /** The open runs that a person wants ended. */
  Set<Run> cancelled() {
    return cancelled;
  }

  /** Those that are over, and have records which are no longer needed. */
  Set<Run> untidy() {
    return untidy;
  }

  /** The runs of one issue or pull request, in order. */
  Set<Run> inThread(String thread) {
    return threads.getOrDefault(thread, Set.of());
  }

  Instant lastScheduled() {
    return lastScheduled;
  }

  long bytes() {
    return bytes;
  }

  /** The last of the failures that have paused the automation in that period. */
  Optional<Run> pausedBy(String period) {
    return Optional.ofNullable(pauses.get(period));
  }

  /** Whether the run is among the failures that count towards a pause in that period. */
  boolean countsTowardsPause(Run run, String period) {
    return !pauses.containsKey(period) && failures.getOrDefault(period, Set.of()).contains(run);
  }

  private void count(Run run, Ended end) {
    if (end.outcome().status() == Status.SUCCEEDED) {
      failures.remove(end.period());
    } else if (end.outcome().status() == Status.FAILED) {
      Set<Run> streak = failures.computeIfAbsent(end.period(), first -> new HashSet<>());
      streak.add(run);
      if (streak.size() >= FAILURES_TO_PAUSE) {
        pauses.putIfAbsent(end.period(), run);
      }
    }
  }

  private void leave(String thread, Run run) {
    threads.computeIfPresent(thread, (same, all) -> all.remove(run) && all.isEmpty() ? null : all);
  }

  private static void keep(Set<Run> index, Run run, boolean belongs) {
    if (belongs) {
      index.add(run);
    } else {
      index.remove(run);
    }
  }
}
