package dev.drover.agent.process;

import dev.drover.model.Daemons;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Ends trees: TERM, then KILL. One thread serves them all, from one look at the process table. */
final class Reaper implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger(Reaper.class.getName());
  private static final long LOOK_EVERY_MILLIS = 25;

  /** A process in uninterruptible sleep, or one that changed its user, outlasts KILL. */
  private static final Duration GIVE_UP_AFTER = Duration.ofSeconds(5);

  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(Daemons.named("drover-reaper"));
  private final List<Job> jobs = new ArrayList<>();

  /** Completes when the tree is gone, with the number of processes that it had at first. */
  CompletableFuture<Integer> end(Tree tree, Duration grace) {
    Job job = new Job(tree, grace);
    thread.execute(
        () -> {
          jobs.add(job);
          if (jobs.size() == 1) {
            look();
          }
        });
    return job.done;
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }

  private void look() {
    try {
      List<ProcessTable.Row> table =
          jobs.stream().allMatch(job -> job.tree.isOurs())
              ? ProcessTable.readRecent()
              : ProcessTable.read();
      jobs.forEach(job -> job.advance(table));
    } finally {
      jobs.removeIf(job -> job.done.isDone());
      if (!jobs.isEmpty()) {
        thread.schedule(this::look, LOOK_EVERY_MILLIS, TimeUnit.MILLISECONDS);
      }
    }
  }

  private static final class Job {
    final CompletableFuture<Integer> done = new CompletableFuture<>();
    private final Tree tree;
    private final Duration grace;
    private int warned;
    private long warnedAt;
    private boolean wasEmpty;

    Job(Tree tree, Duration grace) {
      this.tree = tree;
      this.grace = grace;
    }

    void advance(List<ProcessTable.Row> table) {
      List<ProcessTable.Row> members = tree.membersIn(table);
      Duration waited = Duration.ofNanos(System.nanoTime() - warnedAt);
      if (members.isEmpty()) {
        // One look can miss a process that is in the middle of a fork or an exec.
        if (wasEmpty) {
          done.complete(warned);
        }
      } else if (warned == 0) {
        // TERM goes out once: what starts after it may be the tree's own cleaning up.
        tree.warn(members);
        warned = members.size();
        warnedAt = System.nanoTime();
      } else if (waited.compareTo(grace.plus(GIVE_UP_AFTER)) > 0) {
        LOG.log(System.Logger.Level.WARNING, "Process {0} outlasted KILL", members.get(0).handle());
        done.complete(warned);
      } else if (waited.compareTo(grace) >= 0) {
        tree.kill(members);
      }
      wasEmpty = members.isEmpty();
    }
  }
}
