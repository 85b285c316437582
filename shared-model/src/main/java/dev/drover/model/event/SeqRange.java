package dev.drover.model.event;

import java.util.List;

/** The events of a session's log whose seq is above {@code after}, and at most {@code upTo}. */
public record SeqRange(long after, long upTo) {
  public static boolean anyHolds(List<SeqRange> ranges, long seq) {
    return ranges.stream().anyMatch(range -> range.after < seq && seq <= range.upTo);
  }
}
