package dev.drover.launcher.chat;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.model.api.SessionState;
import dev.drover.model.api.SessionView;
import dev.drover.model.event.ContextUsage;
import dev.drover.model.event.Payload;
import dev.drover.model.event.PlanLimit;
import dev.drover.model.event.Remarks;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Words for what a session waits for, and for its gauges. They are not yet safe for a terminal. */
public final class StatusText {
  private StatusText() {}

  /** In the user's time zone. */
  public static String time(Instant time) {
    return Remarks.time(time, ZoneId.systemDefault());
  }

  public static Optional<String> remarkOn(Payload data) {
    return Remarks.on(data, ZoneId.systemDefault());
  }

  /** What keeps the session's queue from running, if anything does, and what to do about it. */
  public static Optional<String> holdup(SessionView session) {
    return holdup(session, "drover resume " + session.id());
  }

  static Optional<String> holdup(SessionView session, String howToResume) {
    Instant resumeAt = session.activity().resumeAt();
    if (session.hold() != null) {
      String reason = session.hold().reason();
      return Optional.of(
          "The session is parked"
              + (reason == null ? "" : ": " + reason.replaceFirst("\\.$", ""))
              + ". To go on: "
              + howToResume);
    }
    if (session.state() != SessionState.PENDING) {
      return Optional.empty();
    }
    return Optional.of(
        resumeAt == null
            ? "Waiting for a worker. " + requireNonNullElse(session.reason(), "")
            : limitWait(session.reason(), resumeAt) + " To try now: " + howToResume);
  }

  public static String limitWait(@Nullable String reason, Instant resumeAt) {
    return (reason == null ? "" : reason + " ") + "Next try: " + time(resumeAt) + ".";
  }

  public static String context(ContextUsage context) {
    Long window = context.windowTokens();
    return window == null || window <= 0
        ? String.format(Locale.ROOT, "%,d tokens", context.usedTokens())
        : String.format(
            Locale.ROOT,
            "%,d of %,d tokens (%.0f%%)",
            context.usedTokens(),
            window,
            100.0 * context.usedTokens() / window);
  }

  /** A figure from before the limit's reset says nothing of now, and is left out. */
  public static String limit(PlanLimit limit, Instant now) {
    Instant reset = limit.resetsAt();
    if (reset != null && isStale(limit, now)) {
      return limit.name() + ": not known since its reset at " + time(reset);
    }
    return limit.name()
        + ": "
        + (limit.usedPercent() == null
            ? "use not known"
            : Math.round(limit.usedPercent()) + "% used")
        + (reset == null ? "" : ", resets at " + time(reset));
  }

  /** The limit that is nearest to being used up, for a table. */
  public static Optional<String> fullest(List<PlanLimit> limits, Instant now) {
    return limits.stream()
        .filter(limit -> limit.usedPercent() != null && !isStale(limit, now))
        .max(Comparator.comparingDouble(limit -> requireNonNull(limit.usedPercent())))
        .map(limit -> Math.round(requireNonNull(limit.usedPercent())) + "% (" + limit.name() + ")");
  }

  private static boolean isStale(PlanLimit limit, Instant now) {
    return limit.resetsAt() != null && !limit.resetsAt().isAfter(now);
  }
}
