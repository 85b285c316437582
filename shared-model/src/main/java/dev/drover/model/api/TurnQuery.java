package dev.drover.model.api;

import dev.drover.model.internal.Records;
import dev.drover.model.internal.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Which of a session's turns are wanted. With neither {@code before} nor {@code after}, the latest.
 *
 * @param before only turns before this {@code seq}, or before the turn with this id
 * @param after only turns after this {@code seq}. 0 is the start.
 * @param limit the most turns, not counting queued prompts. A turn is never parted from the prompts
 *     that were cancelled after its start.
 * @param maxEvents the most events that are read, not counting streamed pieces. A page also ends at
 *     about 2 MiB. Only a turn that fills a page by itself is split.
 * @param items {@code false} leaves out the items, which is much quicker
 */
public record TurnQuery(
    @Nullable String before,
    @Schema(min = 0) @Nullable Long after,
    @Schema(min = 1, max = 1000, byDefault = "20") @Nullable Integer limit,
    @Schema(min = 1, max = 10_000, byDefault = "10000") @Nullable Integer maxEvents,
    @Nullable Boolean items) {

  public static final TurnQuery LATEST = new TurnQuery(null, null, null, null, null);

  public TurnQuery withBefore(@Nullable String seqOrTurn) {
    return Records.with(this, "before", seqOrTurn);
  }

  public TurnQuery withAfter(@Nullable Long seq) {
    return Records.with(this, "after", seq);
  }

  public TurnQuery withLimit(@Nullable Integer turns) {
    return Records.with(this, "limit", turns);
  }

  public TurnQuery withMaxEvents(@Nullable Integer events) {
    return Records.with(this, "maxEvents", events);
  }

  public TurnQuery withoutItems() {
    return Records.with(this, "items", false);
  }
}
