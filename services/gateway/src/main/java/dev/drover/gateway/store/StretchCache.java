package dev.drover.gateway.store;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.drover.model.SessionId;
import dev.drover.model.event.Event;
import dev.drover.model.session.Session;
import dev.drover.platform.blobs.ObjectStore;
import dev.drover.platform.history.LogRecord;
import dev.drover.platform.history.Stretch;
import dev.drover.platform.history.StretchName;
import dev.drover.platform.history.Stretches;
import dev.drover.platform.log.EventRecords;
import dev.drover.platform.log.FactHeader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The stretches that were read last, unpacked. Safe on any thread. */
final class StretchCache {
  private static final long MAX_BYTES = Math.min(48 << 20, Runtime.getRuntime().maxMemory() / 16);
  private static final int BYTES_FOR_EACH_RECORD = 80;

  /** A reader that must not wait for the blob store has asked for a stretch that is not here. */
  static final class NotAtHand extends RuntimeException {
    private static final long serialVersionUID = 1;

    NotAtHand() {
      super(null, null, false, false);
    }
  }

  /** Gives a reader its stretches. */
  interface Source {
    Source NONE =
        (blobStore, session, name) -> {
          throw new NotAtHand();
        };

    Unpacked get(String blobStore, SessionId session, StretchName name);
  }

  /** A stretch's events. */
  static final class Unpacked {
    final List<LogRecord> events;
    private final @Nullable Session before;
    private @Nullable List<NotableEvent> notable;

    private Unpacked(Stretch stretch) {
      events = stretch.records().stream().filter(LogRecord::isAccepted).toList();
      before = stretch.before();
    }

    /** Folds the events when it is first asked. */
    synchronized List<NotableEvent> notable(int partition) {
      if (notable == null) {
        List<NotableEvent> found = new ArrayList<>();
        Session state = before;
        for (LogRecord record : events) {
          if (!FactHeader.isInformative(record.type())) {
            Event event = record.event();
            state = EventRecords.refold(state, record.seq(), event);
            NotableEvent.orNone(partition, record.seq(), event, state, reportedByTheReplica -> {})
                .ifPresent(found::add);
          }
        }
        notable = found;
      }
      return notable;
    }

    private int weight() {
      return events.stream().mapToInt(event -> event.value().length + BYTES_FOR_EACH_RECORD).sum();
    }
  }

  private final ObjectStore blobs;

  /** By hash. The records name their session, so no two sessions' stretches have one. */
  private final Cache<String, Unpacked> cache =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .maximumWeight(MAX_BYTES)
          .<String, Unpacked>weigher((hash, stretch) -> stretch.weight())
          .expireAfterAccess(Duration.ofMinutes(1))
          .build();

  StretchCache(ObjectStore blobs) {
    this.blobs = blobs;
  }

  /** Never blocks, and throws {@link NotAtHand} instead. */
  Unpacked atHand(String blobStore, SessionId session, StretchName name) {
    Unpacked cached = cache.getIfPresent(name.hash());
    return cached != null ? cached : Source.NONE.get(blobStore, session, name);
  }

  /** Blocks. */
  Unpacked fetch(String blobStore, SessionId session, StretchName name) {
    Unpacked stretch = fetchOnce(blobStore, session, name);
    cache.put(name.hash(), stretch);
    return stretch;
  }

  /** Like {@link #fetch}, for a reader that will not come back to it. */
  Unpacked fetchOnce(String blobStore, SessionId session, StretchName name) {
    Unpacked cached = cache.getIfPresent(name.hash());
    return cached != null
        ? cached
        : new Unpacked(new Stretches(blobs, blobStore).read(session, name));
  }

  /** Frees what has not been read for a while. */
  void cleanUp() {
    cache.cleanUp();
  }
}
