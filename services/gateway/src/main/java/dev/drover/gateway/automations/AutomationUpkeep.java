package dev.drover.gateway.automations;

import dev.drover.gateway.loop.Faults;
import dev.drover.model.SessionId;
import dev.drover.model.api.AutomationRun.Cause;
import dev.drover.model.api.AutomationRun.Status;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Erases what runs no longer need, the runs that have expired, and those of removed automations.
 */
final class AutomationUpkeep {
  static final Duration KEPT = Duration.ofDays(30);
  static final int KEPT_THAT_RAN = 10_000;
  static final int KEPT_THAT_DID_NOT = 1000;

  /** Between two searches for expired runs. It is longer than the storing of a firing can take. */
  static final Duration INTERVAL = Duration.ofMinutes(2);

  private static final int KEYS_AT_ONCE = 5000;
  private static final Set<Status> DID_NOT_RUN =
      Set.of(Status.FILTERED, Status.SKIPPED, Status.MISSED);

  private final AutomationTopic topic;
  private final Predicate<SessionId> isOwned;
  private final InstantSource clock;
  private final Faults faults;
  private Instant nextSearch = Instant.MIN;
  private boolean erasing;

  AutomationUpkeep(
      AutomationTopic topic, Predicate<SessionId> isOwned, InstantSource clock, Faults faults) {
    this.topic = topic;
    this.isOwned = isOwned;
    this.clock = clock;
    this.faults = faults;
  }

  void tick() {
    boolean searches = !clock.instant().isBefore(nextSearch);
    if (erasing) {
      return;
    }
    if (searches) {
      nextSearch = clock.instant().plus(INTERVAL);
    }
    if (needlessKeys(searches).findAny().isPresent()) {
      erasing = true;
      topic
          .catchUp()
          .map(current -> needlessKeys(searches).limit(KEYS_AT_ONCE).toList())
          .andThen(
              keys ->
                  nextSearch =
                      keys.succeeded() && keys.result().size() == KEYS_AT_ONCE
                          ? Instant.MIN
                          : nextSearch)
          .compose(topic::erase)
          .onFailure(failure -> faults.retrying(AutomationUpkeep.class, null, failure))
          .onComplete(done -> erasing = false);
    }
  }

  boolean isBusy() {
    return erasing;
  }

  private Stream<String> needlessKeys(boolean searches) {
    Stream<String> ofLive =
        topic.table().all().stream()
            .filter(
                state ->
                    isOwned.test(state.stored().controlledAs()) && !state.runs().isUnreadable())
            .flatMap(
                state -> {
                  String stamp = state.stored().stamp();
                  Stream<String> spent =
                      keys(stamp, state.runs().untidy().stream(), Run::needlessNames);
                  return searches
                      ? Stream.of(
                              spent,
                              keys(stamp, expiredIn(state).stream(), Run::firedNames),
                              keys(stamp, remainsIn(state), Run::names))
                          .flatMap(each -> each)
                      : spent;
                });
    Stream<String> ofRemoved =
        topic.table().orphans().entrySet().stream()
            .filter(each -> isOwned.test(SessionId.derivedFrom(each.getKey())))
            .flatMap(each -> keys(each.getKey(), each.getValue().all().stream(), Run::names));
    return Stream.concat(ofLive, ofRemoved);
  }

  /** The runs that pause it stay, and so does the one that says how far its schedule has come. */
  private List<Run> expiredIn(AutomationState state) {
    Instant oldest = clock.instant().minus(KEPT);
    List<Run> expired = new ArrayList<>();
    int ran = 0;
    int didNot = 0;
    for (Run run : state.runs().newestFirst().filter(each -> !each.isOpen()).toList()) {
      boolean isSurplus =
          DID_NOT_RUN.contains(run.status()) ? ++didNot > KEPT_THAT_DID_NOT : ++ran > KEPT_THAT_RAN;
      Instant endedAt = run.ended().map(RunRecord.Ended::at).orElse(run.fired().at());
      boolean isNeeded =
          state.pausedBy().equals(Optional.of(run))
              || state.runs().countsTowardsPause(run, state.stored().period())
              || (run.fired().cause() == Cause.SCHEDULE
                  && run.fired().at().equals(state.runs().lastScheduled()));
      if (!isNeeded && (isSurplus || endedAt.isBefore(oldest))) {
        expired.add(run);
      }
    }
    return expired;
  }

  private Stream<Run> remainsIn(AutomationState state) {
    Instant before = clock.instant().minus(INTERVAL);
    return state.runs().all().stream()
        .filter(run -> !run.exists() && run.heardAt().isBefore(before));
  }

  private static Stream<String> keys(
      String stamp, Stream<Run> runs, Function<Run, List<String>> names) {
    return runs.flatMap(
        run -> names.apply(run).stream().map(name -> AutomationTable.keyOf(stamp, run.id(), name)));
  }
}
