package dev.drover.model.session;

import dev.drover.model.event.ContextUsage;
import dev.drover.model.event.PlanLimit;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the agent that ran last has said of its context and its plan. No rule reads it.
 *
 * @param limitsAt when it last named a limit
 * @deprecated Internal to Drover.
 */
@Deprecated
public record Gauges(
    @Nullable ContextUsage context, List<PlanLimit> limits, @Nullable Instant limitsAt) {
  public static final Gauges NONE = new Gauges(null, List.of(), null);

  private static final int MAX_LIMITS = 8;
  private static final int NAME_CHARS = 100;

  Gauges with(@Nullable ContextUsage latest) {
    return new Gauges(latest, limits, limitsAt);
  }

  Gauges with(List<PlanLimit> reported, Instant time) {
    Map<String, PlanLimit> byName = new LinkedHashMap<>();
    Stream.concat(limits.stream(), reported.stream())
        .filter(limit -> limit.name().length() <= NAME_CHARS)
        .forEach(limit -> byName.put(limit.name(), limit));
    return new Gauges(context, byName.values().stream().limit(MAX_LIMITS).toList(), time);
  }
}
