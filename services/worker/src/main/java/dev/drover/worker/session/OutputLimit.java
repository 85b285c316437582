package dev.drover.worker.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.FileChanged;
import dev.drover.model.event.Payload.Media;
import dev.drover.model.event.Payload.MessageCompleted;
import dev.drover.model.event.Payload.MessageDelta;
import dev.drover.model.event.Payload.Native;
import dev.drover.model.event.Payload.Output;
import dev.drover.model.event.Payload.PlanUpdated;
import dev.drover.model.event.Payload.ReasoningCompleted;
import dev.drover.model.event.Payload.ReasoningDelta;
import dev.drover.model.event.Payload.ToolOutput;
import dev.drover.model.event.Payload.ToolStarted;
import dev.drover.model.json.Json;
import dev.drover.worker.limits.Sizes;
import org.jspecify.annotations.Nullable;

/**
 * Counts what a session's agent has put out since its last prompt, against {@code
 * limits.sessionOutput}. Used on the session's loop.
 */
final class OutputLimit {
  /** What becomes of an event. */
  enum Verdict {
    KEEP,
    /** This event is the first that does not fit. It is dropped. */
    EXCEEDED,
    DROP
  }

  private final @Nullable Long limitBytes;
  private long bytes;

  /** Bytes of deltas, which the event that completes their message will repeat. */
  private long streamedBytes;

  private boolean exceeded;

  /** With null, there is no limit. */
  OutputLimit(@Nullable Long limitBytes) {
    this.limitBytes = limitBytes;
  }

  void reset() {
    bytes = 0;
    streamedBytes = 0;
    exceeded = false;
  }

  boolean isExceeded() {
    return exceeded;
  }

  /** Events that are no output, such as an approval or the end of a turn, are always kept. */
  Verdict judge(Payload event) {
    if (limitBytes == null) {
      return Verdict.KEEP;
    }
    long size = sizeOf(event);
    if (size < 0) {
      return Verdict.KEEP;
    }
    if (exceeded) {
      return Verdict.DROP;
    }
    bytes += withoutRepeats(event, size);
    exceeded = bytes > limitBytes;
    return exceeded ? Verdict.EXCEEDED : Verdict.KEEP;
  }

  /** {@code consequence} is a sentence on what has happened to the session. */
  Failure failure(String consequence) {
    return new Failure(
        Failure.RESOURCE_LIMIT,
        "The agent's output for one prompt passed limits.sessionOutput (%s). %s Have it write long output to a file, or raise the limit on the workers."
            .formatted(Sizes.describe(limitBytes == null ? 0 : limitBytes), consequence));
  }

  private long withoutRepeats(Payload event, long size) {
    if (event instanceof MessageDelta || event instanceof ReasoningDelta) {
      streamedBytes += size;
    } else if (event instanceof MessageCompleted || event instanceof ReasoningCompleted) {
      long repeated = Math.min(size, streamedBytes);
      streamedBytes -= repeated;
      return size - repeated;
    }
    return size;
  }

  /** In bytes, or -1 for an event that is no output. */
  private static long sizeOf(Payload event) {
    if (event instanceof Media media) {
      return media.content().bytes();
    }
    if (event instanceof ToolStarted
        || event instanceof FileChanged
        || event instanceof PlanUpdated
        || event instanceof Native) {
      return Json.bytes(event).length;
    }
    String text = textOf(event);
    return text == null ? -1 : text.getBytes(UTF_8).length;
  }

  private static @Nullable String textOf(Payload event) {
    if (event instanceof Output output) {
      return output.text();
    } else if (event instanceof ToolOutput output) {
      return output.text();
    } else if (event instanceof MessageDelta delta) {
      return delta.text();
    } else if (event instanceof ReasoningDelta delta) {
      return delta.text();
    } else if (event instanceof MessageCompleted message) {
      return message.text();
    }
    return event instanceof ReasoningCompleted reasoning ? reasoning.text() : null;
  }
}
