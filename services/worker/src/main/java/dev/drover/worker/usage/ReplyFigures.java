package dev.drover.worker.usage;

import static dev.drover.worker.usage.ReplyField.CACHED_APART;
import static dev.drover.worker.usage.ReplyField.CACHED_WITHIN;
import static dev.drover.worker.usage.ReplyField.ERROR;
import static dev.drover.worker.usage.ReplyField.FINISH;
import static dev.drover.worker.usage.ReplyField.INPUT;
import static dev.drover.worker.usage.ReplyField.MODEL;
import static dev.drover.worker.usage.ReplyField.OUTPUT;
import static dev.drover.worker.usage.ReplyField.OUTPUT_SO_FAR;
import static dev.drover.worker.usage.ReplyField.PROMPT;
import static dev.drover.worker.usage.ReplyField.TEXT;
import static dev.drover.worker.usage.ReplyField.THOUGHTS;
import static dev.drover.worker.usage.ReplyField.TOOL_PROMPT;
import static dev.drover.worker.usage.ReplyField.TOTAL;
import static dev.drover.worker.usage.ReplyField.WRITTEN_APART;
import static dev.drover.worker.usage.ReplyField.WRITTEN_WITHIN;

import dev.drover.model.event.Usage;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What one reply has said so far. Every API gives running totals, so the highest counts. */
final class ReplyFigures {
  /** Far above any real count, and low enough that sums cannot overflow. */
  private static final double MOST_TOKENS = 1e15;

  private final Map<ReplyField, Long> counts = new EnumMap<>(ReplyField.class);
  private @Nullable String model;
  private long textBytes;
  private long openTextBytes;
  private boolean finished;
  private boolean failed;

  void onNumber(ReplyField field, double value) {
    counts.put(field, Math.max(count(field), (long) Math.min(value, MOST_TOKENS)));
  }

  /** {@code start} is the string's beginning, and {@code bytes} its whole length. */
  void onString(ReplyField field, String start, long bytes) {
    if (field == TEXT) {
      textBytes += bytes;
    } else if (field == MODEL && !start.isBlank()) {
      model = start;
    }
    finished |= field == FINISH;
    failed |= field == ERROR;
  }

  /** So much has come of a text that has not ended. */
  void onOpenText(long bytes) {
    openTextBytes = bytes;
  }

  long textBytes() {
    return textBytes + openTextBytes;
  }

  boolean hasFailed() {
    return failed;
  }

  /** Whether the provider has given its last word on the output. */
  boolean isFinal() {
    return count(OUTPUT) > 0 || (finished && count(OUTPUT_SO_FAR) + count(THOUGHTS) > 0);
  }

  Usage stated() {
    long cached = Math.max(count(CACHED_APART), count(CACHED_WITHIN));
    long written = Math.max(count(WRITTEN_APART), count(WRITTEN_WITHIN));
    long uncached =
        count(PROMPT) > 0
            ? count(PROMPT) - cached - written
            : count(INPUT) - count(CACHED_WITHIN) - count(WRITTEN_WITHIN);
    long input = Math.max(0, uncached) + count(TOOL_PROMPT);
    long output = Math.max(count(OUTPUT), count(OUTPUT_SO_FAR)) + count(THOUGHTS);
    return new Usage(
        model,
        input,
        cached,
        written,
        Math.max(output, count(TOTAL) - input - cached - written),
        null);
  }

  private long count(ReplyField field) {
    return counts.getOrDefault(field, 0L);
  }
}
