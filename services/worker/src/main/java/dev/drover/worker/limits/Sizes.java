package dev.drover.worker.limits;

import java.util.List;

/** Sizes in messages. */
public final class Sizes {
  private static final List<String> UNITS = List.of("B", "KiB", "MiB", "GiB", "TiB");

  private Sizes() {}

  /** As {@code drover.yaml} writes a size. */
  public static String describe(long bytes) {
    int unit = Math.min(UNITS.size() - 1, Long.numberOfTrailingZeros(bytes) / 10);
    return (bytes >> (10 * unit)) + UNITS.get(unit);
  }
}
