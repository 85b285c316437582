package dev.drover.platform.diff;

import java.util.HashMap;
import java.util.Map;

/** Bounds one side of a diff, as git holds each file in memory and reads it several times. */
public final class SizeBudget {
  private static final long FILE_BYTES = 100L << 20;
  private static final long TOTAL_BYTES = 512L << 20;

  private long left = TOTAL_BYTES;

  /** Takes room for the files, smallest first. Returns those that got none, with the reason. */
  public Map<String, String> refuse(Map<String, Long> sizes) {
    Map<String, String> refused = new HashMap<>();
    for (var file :
        sizes.entrySet().stream()
            .sorted(Map.Entry.<String, Long>comparingByValue().thenComparing(Map.Entry::getKey))
            .toList()) {
      if (file.getValue() > FILE_BYTES) {
        refused.put(file.getKey(), "it is larger than %d MiB".formatted(FILE_BYTES >> 20));
      } else if (file.getValue() > left) {
        refused.put(
            file.getKey(), "the changed files pass %d MiB together".formatted(TOTAL_BYTES >> 20));
      } else {
        left -= file.getValue();
      }
    }
    return refused;
  }
}
