package dev.drover.gateway.loop;

import static java.net.HttpURLConnection.HTTP_UNAVAILABLE;
import static java.util.stream.Collectors.joining;

import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.internal.ErrorCode;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Keeps an unexpected exception to the session whose data caused it. Code that loops over sessions
 * does each session's work through {@link #isolate}. A fault is logged when it first happens, and
 * is a {@link #problem} until it has not recurred for {@link #MEMORY}. Safe on any thread.
 */
public final class Faults {
  /** The code of {@link #problem} in the status and in the metrics. */
  public static final String PROBLEM = "internal_error";

  /** Long enough for a scrape and an alert to see a fault that happened only once. */
  public static final Duration MEMORY = Duration.ofMinutes(5);

  /** A part's further faults are neither counted nor logged. */
  static final int MAX_FAULTS = 1000;

  private static final Duration WARNING_INTERVAL = Duration.ofMinutes(1);

  /** {@code origin} is the exception's class and top frame, so that each cause is logged. */
  private record Fault(@Nullable SessionId session, String origin) {}

  private final InstantSource clock;
  private final Map<Class<?>, Instant> lastWarnings = new HashMap<>();

  /** When each fault of each part last happened. */
  private final Map<Class<?>, Map<Fault, Instant>> lastFailures =
      new TreeMap<>(Comparator.comparing(Class::getName));

  public Faults(InstantSource clock) {
    this.clock = clock;
  }

  /**
   * Runs {@code work}, and records what it throws as a fault of {@code part}.
   *
   * @param session absent if the work is for no one session
   * @return whether the work ran to its end
   */
  public boolean isolate(Class<?> part, @Nullable SessionId session, Runnable work) {
    try {
      work.run();
      return true;
    } catch (RuntimeException | StackOverflowError e) {
      report(part, session, e);
      return false;
    }
  }

  /** Records a fault that the caller has caught, or that failed a future. */
  public synchronized void report(Class<?> part, @Nullable SessionId session, Throwable failure) {
    Instant now = clock.instant();
    Map<Fault, Instant> failures = lastFailures.computeIfAbsent(part, any -> new HashMap<>());
    Fault key =
        new Fault(
            session, failure.getClass() + " " + Arrays.stream(failure.getStackTrace()).findFirst());
    if (failures.size() >= MAX_FAULTS && !failures.containsKey(key)) {
      failures.values().removeIf(last -> isOver(last, now));
      if (failures.size() >= MAX_FAULTS) {
        return;
      }
    }
    Instant previous = failures.put(key, now);
    if (previous == null || isOver(previous, now)) {
      LoggerFactory.getLogger(part)
          .error("Unexpected failure (session: {})", Objects.toString(session, "none"), failure);
    }
  }

  /**
   * Records the failure of work that {@code part} will try again. While Kafka or the blob store is
   * away all such work fails, so that is no fault, and each part warns of it once a minute.
   */
  public synchronized void retrying(Class<?> part, @Nullable SessionId session, Throwable failure) {
    Throwable cause =
        failure instanceof CompletionException && failure.getCause() != null
            ? failure.getCause()
            : failure;
    if (!isOutage(cause)) {
      report(part, session, cause);
      return;
    }
    Instant now = clock.instant();
    Instant warned = lastWarnings.get(part);
    if (warned == null || !warned.plus(WARNING_INTERVAL).isAfter(now)) {
      lastWarnings.put(part, now);
      LoggerFactory.getLogger(part)
          .warn(
              "A step failed, and will be tried again (session: {}). {}",
              Objects.toString(session, "none"),
              cause.getMessage());
    }
  }

  /** Names parts and counts sessions. Any viewer may read it, so it holds nothing of a session. */
  public synchronized Optional<String> problem() {
    Instant now = clock.instant();
    lastFailures.values().forEach(failures -> failures.values().removeIf(at -> isOver(at, now)));
    lastFailures.values().removeIf(Map::isEmpty);
    if (lastFailures.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        lastFailures.entrySet().stream()
            .map(part -> part.getKey().getSimpleName() + describe(part.getValue()))
            .collect(
                joining(
                    ", ",
                    "Unexpected failures in ",
                    ". Other sessions go on. The gateway's log names each session and cause.")));
  }

  private static String describe(Map<Fault, Instant> failures) {
    long sessions =
        failures.keySet().stream().map(Fault::session).filter(Objects::nonNull).distinct().count();
    String bound = failures.size() >= MAX_FAULTS ? "at least " : "";
    return sessions == 0
        ? ""
        : " (" + bound + sessions + (sessions == 1 ? " session)" : " sessions)");
  }

  private static boolean isOutage(Throwable failure) {
    return failure instanceof TimeoutException
        || ErrorCode.DISK_ERROR.matches(failure)
        || (failure instanceof DroverException known
            && ErrorCode.httpStatusOf(known.code()) == HTTP_UNAVAILABLE);
  }

  private static boolean isOver(Instant lastFailure, Instant now) {
    return !lastFailure.plus(MEMORY).isAfter(now);
  }
}
