package dev.drover.gateway.store;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.drover.gateway.loop.Faults;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The stretches that were lately found to be missing or damaged. Safe on any thread. */
final class MissingStretches {
  private static final Logger LOG = LoggerFactory.getLogger(MissingStretches.class);
  private static final int REMEMBERED = 1000;

  /** Each error names its stretch. */
  private final Cache<String, Boolean> errors =
      CacheBuilder.newBuilder().expireAfterAccess(Faults.MEMORY).maximumSize(REMEMBERED).build();

  /** Logs each stretch once, however many reads meet it. */
  void note(String error) {
    if (errors.asMap().putIfAbsent(error, true) == null) {
      LOG.error(error);
    }
  }

  boolean any() {
    return errors.asMap().keySet().iterator().hasNext();
  }
}
