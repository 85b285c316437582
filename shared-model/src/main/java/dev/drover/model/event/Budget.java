package dev.drover.model.event;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The most that a session may spend, over all its turns. An absent field means no limit.
 *
 * @param tokens tokens of every kind, including cached tokens
 * @param costUsd the cost in US dollars
 * @param time time spent in turns, not counting waits for an answer
 */
public record Budget(@Nullable Long tokens, @Nullable Double costUsd, @Nullable Duration time) {
  public static final Budget NONE = new Budget(null, null, null);

  public Budget {
    if ((tokens != null && tokens <= 0)
        || (costUsd != null && !(costUsd > 0 && Double.isFinite(costUsd)))) {
      throw new IllegalArgumentException("a limit is a number above zero");
    }
  }
}
