package dev.drover.gateway.reports;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.loop.FairExecutor;
import dev.drover.gateway.loop.Requester;
import dev.drover.gateway.sessions.SessionLookup;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.event.Entry;
import dev.drover.model.event.EventCodec;
import dev.drover.model.session.Session;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.history.LogRecord;
import dev.drover.platform.history.StretchName;
import dev.drover.platform.kafka.Cluster;
import dev.drover.platform.kafka.Topics;
import dev.drover.platform.log.SessionRecords;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Shows what went on behind a session. */
public final class Traces {
  private static final int MAX_EVENTS = 2000;
  private static final int MAX_REJECTED = 200;
  private static final int VALUE_CHARS = 4000;
  private static final FairExecutor.Shares SCANS =
      new FairExecutor.Shares("scans for rejected records", 4, 1, Duration.ofMinutes(1));

  /**
   * A session's timeline, and its place in Kafka.
   *
   * @param more there are earlier spans than these
   * @param rejected the last 200, if they were asked for
   */
  record Trace(
      String topic,
      int partition,
      List<Timeline.Span> spans,
      boolean more,
      @Nullable List<Rejected> rejected) {}

  /**
   * A record that the fold has rejected.
   *
   * @param value its first 4,000 characters
   */
  record Rejected(long offset, Instant time, String rejection, String value) {}

  private final Cluster cluster;
  private final Blobs blobs;
  private final SessionLog log;
  private final SessionLookup sessions;
  private final FairExecutor scans;

  public Traces(
      Context context, Cluster cluster, Blobs blobs, SessionLog log, SessionLookup sessions) {
    this.scans = new FairExecutor(context, SCANS);
    this.cluster = cluster;
    this.blobs = blobs;
    this.log = log;
    this.sessions = sessions;
  }

  Future<Trace> trace(SessionId id, boolean withRejected, Requester requester) {
    return sessions
        .get(id)
        .compose(
            session ->
                withRejected
                    ? scans.run(requester, () -> rejectedOf(session))
                    : Future.<List<Rejected>>succeededFuture())
        .compose(
            rejected ->
                log.report(
                    requester,
                    store -> {
                      List<Entry> events = store.reports().outline(id, Timeline.TYPES, MAX_EVENTS);
                      return new Trace(
                          cluster.topics().events(),
                          Topics.partitionOf(id, log.partitions()),
                          Timeline.of(events),
                          events.size() == MAX_EVENTS,
                          rejected);
                    }));
  }

  /** Blocks. A gateway's store has no rejected records, so this reads the session's own. */
  private List<Rejected> rejectedOf(Session session) {
    Deque<Rejected> latest = new ArrayDeque<>();
    SessionRecords.Reader reader =
        new SessionRecords.Reader() {
          @Override
          public boolean wants(StretchName stretch) {
            return stretch.rejected() > 0;
          }

          @Override
          public void accept(LogRecord record) {
            if (record.rejection() != null) {
              latest.add(
                  new Rejected(
                      record.seq(),
                      Instant.ofEpochMilli(record.timestamp()),
                      record.rejection(),
                      Text.abbreviate(
                          new String(EventCodec.withoutCiphertext(record.value()), UTF_8),
                          VALUE_CHARS)));
              if (latest.size() > MAX_REJECTED) {
                latest.remove();
              }
            }
          }
        };
    new SessionRecords(cluster, blobs.store(), session.id())
        .read(session.span().firstSeq(), reader);
    return List.copyOf(latest);
  }
}
