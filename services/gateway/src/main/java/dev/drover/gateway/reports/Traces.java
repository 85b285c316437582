package dev.drover.gateway.reports;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.loop.FairExecutor;
import dev.drover.gateway.loop.Requester;
import dev.drover.gateway.sessions.SessionLookup;
import dev.drover.gateway.store.ReportQueries;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.api.Outage;
import dev.drover.model.event.Entry;
import dev.drover.model.event.EventCodec;
import dev.drover.model.session.Session;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.history.LogRecord;
import dev.drover.platform.history.StretchName;
import dev.drover.platform.kafka.Cluster;
import dev.drover.platform.kafka.Topics;
import dev.drover.platform.log.Outages;
import dev.drover.platform.log.SessionRecords;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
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
   * @param topic the Kafka topic that holds the session's log
   * @param partition the partition of that topic
   * @param spans the timeline
   * @param outages each loss of its worker, oldest first
   * @param prompts the start of each turn's prompt, by the turn's id
   * @param more there are earlier spans than these
   * @param rejected the last 200 records that the fold rejected, if they were asked for
   */
  record Trace(
      String topic,
      int partition,
      List<Timeline.Span> spans,
      List<Outage> outages,
      Map<String, String> prompts,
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
                      Timeline timeline = Timeline.of(withLastSigns(events, id, store.reports()));
                      return new Trace(
                          cluster.topics().events(),
                          Topics.partitionOf(id, log.partitions()),
                          timeline.spans(),
                          timeline.outages(),
                          timeline.prompts(),
                          events.size() == MAX_EVENTS,
                          rejected);
                    }));
  }

  /** Adds the last event that each lost worker wrote, which an outline is unlikely to have. */
  private static List<Entry> withLastSigns(
      List<Entry> outline, SessionId id, ReportQueries queries) {
    Map<Long, Entry> bySeq = new TreeMap<>();
    for (Entry entry : outline) {
      bySeq.put(entry.seq(), entry);
      if (Outages.isLoss(entry.data())) {
        queries
            .lastBefore(id, Outages::isSignOfLife, entry.seq())
            .ifPresent(sign -> bySeq.putIfAbsent(sign.seq(), sign));
      }
    }
    return List.copyOf(bySeq.values());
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
