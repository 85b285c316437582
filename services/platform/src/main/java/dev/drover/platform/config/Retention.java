package dev.drover.platform.config;

import dev.drover.platform.RepeatingTasks;
import java.time.Duration;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;

/**
 * How long things are kept. An absent time is for ever.
 *
 * @param events the age at which events are trimmed
 * @param sessions how long a session may be unused before it is deleted
 * @param workspaces how long a worker keeps an unused copy that a checkpoint holds
 * @param interval how often all this is seen to
 * @param kafkaBytes about how many bytes of events Kafka keeps, counted uncompressed. Older records
 *     are trimmed once they are sealed in the blob store, and stay readable. Absent for no limit.
 * @param eventsBytes the oldest events expire once the sealed history takes more than this in the
 *     blob store. Absent for no limit.
 * @param audit the age at which entries of the audit trail are erased
 */
public record Retention(
    @Nullable Duration events,
    @Nullable Duration sessions,
    @Nullable Duration workspaces,
    Duration interval,
    @Nullable Long kafkaBytes,
    @Nullable Long eventsBytes,
    @Nullable Duration audit) {
  private static final Duration FIRST_ROUND = Duration.ofMinutes(1);

  public static final Retention DEFAULT = StorageKeys.retention(YamlSection.emptyFile());

  /** Retention by age alone. */
  public Retention(
      @Nullable Duration events,
      @Nullable Duration sessions,
      @Nullable Duration workspaces,
      Duration interval) {
    this(events, sessions, workspaces, interval, null, null, DEFAULT.audit);
  }

  /**
   * Runs the round at each interval. The first comes sooner, so that restarts cannot put it off for
   * ever.
   */
  public void schedule(Runnable round, ScheduledExecutorService thread) {
    Duration first = interval.compareTo(FIRST_ROUND) < 0 ? interval : FIRST_ROUND;
    RepeatingTasks.schedule(thread, first, interval, round);
  }
}
