package dev.drover.platform.members;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs the start and the end of each loss of Kafka. Its clients' own logs are off. One thread. */
final class OutageLog {
  private static final Logger LOG = LoggerFactory.getLogger(OutageLog.class);

  private boolean out;

  void note(boolean inTouch) {
    if (!inTouch && !out) {
      LOG.warn("This process's heartbeats no longer come back from Kafka. Check the brokers.");
    } else if (inTouch && out) {
      LOG.info("This process is in touch with Kafka again");
    }
    out = !inTouch;
  }
}
