package dev.drover.gateway.sessions;

import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.api.Fields;
import dev.drover.gateway.store.EventRange;
import dev.drover.model.internal.Bounds;
import dev.drover.model.internal.Schema;
import org.jspecify.annotations.Nullable;

/**
 * The parameters of a page or a stream of events.
 *
 * @param after only events after this {@code seq}. 0 is the start of the log. Without it, reading
 *     starts at the oldest event that is kept.
 * @param before only events before this {@code seq}. Without {@code after}, it pages backwards.
 * @param tail only this many of the latest events
 * @param limit the most events in a page. A page also ends at about 2 MiB.
 * @param deltas {@code false} leaves out the {@code .delta} events
 */
public record EventQuery(
    @Schema(min = 0) @Nullable Long after,
    @Schema(min = 0) @Nullable Long before,
    @Schema(min = 0) @Nullable Integer tail,
    @Schema(min = 1, max = EventQuery.MAX_EVENTS, byDefault = "1000") @Nullable Integer limit,
    @Nullable Boolean deltas) {

  static final int MAX_EVENTS = 10_000;
  private static final int PAGE_BYTES = 2 << 20;

  public EventQuery {
    if ((after != null && after < 0)
        || (before != null && before < 0)
        || (tail != null && tail < 0)) {
      throw new IllegalArgumentException("'after', 'before' and 'tail' cannot be negative");
    }
    if (after != null && tail != null) {
      throw new IllegalArgumentException("give 'after' or 'tail', not both");
    }
    // Released clients say "no end" with the largest long. A cursor is only compared, so any will
    // do.
    after = after == null ? null : Math.min(after, Bounds.LARGEST);
    before = before == null ? null : Math.min(before, Bounds.LARGEST);
  }

  long cursor() {
    return requireNonNullElse(after, 0L);
  }

  boolean wantsDeltas() {
    return requireNonNullElse(deltas, true);
  }

  /** Forwards from {@code after}; backwards with {@code tail}, or with {@code before} alone. */
  EventRange range() {
    int most =
        Fields.within(
            "limit", requireNonNullElse(limit, tail == null ? 1000 : MAX_EVENTS), 1, MAX_EVENTS);
    return new EventRange(
        cursor(),
        requireNonNullElse(before, Long.MAX_VALUE),
        tail == null ? most : Math.min(tail, most),
        after == null && (tail != null || before != null),
        wantsDeltas(),
        PAGE_BYTES);
  }
}
