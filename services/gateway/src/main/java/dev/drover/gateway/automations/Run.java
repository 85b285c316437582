package dev.drover.gateway.automations;

import dev.drover.gateway.automations.RunRecord.Cancelled;
import dev.drover.gateway.automations.RunRecord.Delivered;
import dev.drover.gateway.automations.RunRecord.Ended;
import dev.drover.gateway.automations.RunRecord.Fired;
import dev.drover.gateway.automations.RunRecord.Outcome;
import dev.drover.gateway.automations.RunRecord.Paused;
import dev.drover.gateway.automations.RunRecord.Planned;
import dev.drover.gateway.automations.RunRecord.Source;
import dev.drover.gateway.automations.RunRecord.Started;
import dev.drover.gateway.automations.RunRecord.Waiting;
import dev.drover.model.SessionId;
import dev.drover.model.api.AutomationRun;
import dev.drover.model.api.AutomationRun.Status;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The records of one run, and what they add up to. */
final class Run {
  private final String id;

  /** By their names, in the topic's order. */
  private final Map<String, RunRecord> records = new LinkedHashMap<>();

  private Instant heardAt = Instant.MIN;

  Run(String id) {
    this.id = id;
  }

  String id() {
    return id;
  }

  void put(String name, RunRecord record, Instant now) {
    records.put(name, record);
    heardAt = now;
  }

  void remove(String name) {
    records.remove(name);
  }

  /** When this gateway last read a record of it. */
  Instant heardAt() {
    return heardAt;
  }

  <T extends RunRecord> Optional<T> first(Class<T> kind) {
    return records.values().stream().filter(kind::isInstance).map(kind::cast).findFirst();
  }

  boolean has(Class<? extends RunRecord> kind) {
    return first(kind).isPresent();
  }

  /** A crash may leave records of a run that was never acknowledged, or is half erased. */
  boolean exists() {
    return has(Fired.class);
  }

  Fired fired() {
    return first(Fired.class).orElseThrow();
  }

  Optional<Source> source() {
    return first(Fired.class).map(Fired::source);
  }

  Optional<String> thread() {
    return source().flatMap(Source::thread);
  }

  Optional<Ended> ended() {
    boolean isPlanned = false;
    for (RunRecord record : records.values()) {
      isPlanned |= record instanceof Planned;
      if (record instanceof Ended end && !(isPlanned && end.unplanned())) {
        return Optional.of(end);
      }
    }
    return Optional.empty();
  }

  Optional<Outcome> outcome() {
    return first(Fired.class).map(Fired::refusal).or(() -> ended().map(Ended::outcome));
  }

  boolean isOpen() {
    return exists() && outcome().isEmpty();
  }

  Status status() {
    return outcome()
        .map(Outcome::status)
        .orElse(has(Started.class) ? Status.RUNNING : Status.QUEUED);
  }

  /** The task that it has, or is about to have. */
  Optional<SessionId> session() {
    return ended().isPresent()
        ? ended().map(Ended::session)
        : first(Planned.class).map(Planned::session);
  }

  /** What its delivery takes of a gateway's memory. */
  long bytes() {
    return first(Delivered.class).map(delivered -> delivered.body().length()).orElse(0);
  }

  List<String> names() {
    return List.copyOf(records.keySet());
  }

  /**
   * The records that can go now. Those that would count once another is gone go first and alone, or
   * a crash could bring them to life.
   */
  List<String> needlessNames() {
    if (isOpen() || !exists()) {
      return List.of();
    }
    RunRecord end = ended().orElse(null);
    List<String> overruled = namesOf(record -> record instanceof Ended && record != end);
    return overruled.isEmpty()
        ? namesOf(
            record ->
                !(record instanceof Fired || record instanceof Ended || record instanceof Paused))
        : overruled;
  }

  /** Without these it does not exist, so its other records can go in any order. */
  List<String> firedNames() {
    return namesOf(Fired.class::isInstance);
  }

  /** {@code held} is why no run of its automation starts. */
  AutomationRun view(@Nullable String held) {
    Fired fired = fired();
    Optional<Ended> end = ended();
    Optional<Started> started = first(Started.class).filter(any -> isOpen());
    return new AutomationRun(
        id,
        fired.cause(),
        status(),
        fired.at(),
        source().map(Run::describe).orElse(null),
        source().map(Source::link).orElse(null),
        fired.by(),
        outcome().isPresent() ? outcome().get().reason() : whyItWaits(held),
        end.isPresent() || started.isPresent() ? session().orElse(null) : null,
        end.map(Ended::batch).or(() -> started.map(Started::batch)).orElse(null),
        end.map(Ended::continues)
            .or(() -> first(Planned.class).filter(any -> isOpen()).map(Planned::continues))
            .orElse(null),
        end.map(Ended::branch).orElse(null),
        end.map(Ended::pullRequest).orElse(null),
        end.map(Ended::at).orElse(null));
  }

  private @Nullable String whyItWaits(@Nullable String held) {
    if (has(Cancelled.class)) {
      return "It is being cancelled.";
    }
    return held != null && !has(Planned.class) && fired().cause() != AutomationRun.Cause.MANUAL
        ? held
        : first(Waiting.class).map(Waiting::reason).orElse(null);
  }

  private List<String> namesOf(Predicate<RunRecord> wanted) {
    return records.keySet().stream().filter(name -> wanted.test(records.get(name))).toList();
  }

  private static String describe(Source source) {
    String path = source.repository().replaceFirst("^\\w+://[^/]+/", "");
    return (source.type() + " " + path).strip()
        + (source.subject() == null ? "" : "#" + source.subject().number());
  }
}
