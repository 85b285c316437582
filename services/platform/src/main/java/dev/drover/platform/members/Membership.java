package dev.drover.platform.members;

import static java.util.Objects.requireNonNullElse;

import dev.drover.model.Incarnation;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.blobs.BlobStoreId;
import dev.drover.platform.kafka.Cluster;
import dev.drover.platform.kafka.Sender;
import dev.drover.platform.kafka.TopicReader;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Sends one process's heartbeats, on a producer of their own, and reads everyone's. */
public final class Membership implements AutoCloseable {
  public static final Duration INTERVAL = Duration.ofSeconds(2);
  private static final Duration ACCESS_INTERVAL = Duration.ofSeconds(30);
  private static final Duration CATCH_UP = Duration.ofSeconds(5);

  /** Hears each heartbeat once the topic is read up to this process's start. */
  @FunctionalInterface
  public interface Listener {
    /** Called on the reader's thread. */
    void onHeartbeat(Member from, Fleet fleet);
  }

  private final Cluster cluster;
  private final Role role;
  private final String id;
  private final Supplier<@Nullable WorkerReport> report;
  private final @Nullable URI url;
  private final Supplier<@Nullable String> blobStore;
  private final Sender sender;
  private final Incarnation self;
  private final LongSupplier clock;
  private final OwnLiveness liveness;
  private final HeartbeatLease lease =
      new HeartbeatLease(
          () -> TimeUnit.NANOSECONDS.toMillis(System.nanoTime()), System::currentTimeMillis);
  private final HeartbeatSchedule schedule;
  private final CountDownLatch caughtUp = new CountDownLatch(1);
  private volatile Fleet fleet = Fleet.EMPTY;
  private volatile boolean historyIsDenied;
  private @Nullable TopicReader reader;

  private Membership(
      Cluster cluster,
      Role role,
      String id,
      Supplier<@Nullable WorkerReport> report,
      @Nullable URI url,
      Supplier<@Nullable String> blobStore) {
    this.cluster = cluster;
    this.role = role;
    this.id = id;
    this.report = report;
    this.url = url;
    this.blobStore = blobStore;
    this.sender = cluster.lossySender("heartbeats-" + id);
    // This sender gives up within a second, which a broker that is making topics can take.
    this.self = new Incarnation(id, cluster.awaitRetrying(() -> send(null, Heartbeat.Status.LIVE)));
    cluster.pace().shareWith(self.rank());
    this.clock = cluster.pace().clock(System::currentTimeMillis);
    this.schedule = new HeartbeatSchedule(cluster.pace(), status -> send(self.rank(), status));
    this.liveness = new OwnLiveness(self.rank(), clock.getAsLong());
  }

  /** Blocks until the first heartbeat is stored, which makes this process an incarnation. */
  public static Membership join(Cluster cluster, Role role, String id) {
    return new Membership(cluster, role, id, () -> null, null, () -> null);
  }

  /** Joins as a gateway, which agents reach at this URL. */
  public static Membership joinAsGateway(
      Cluster cluster, String id, URI url, BlobStoreId blobStore) {
    return new Membership(cluster, Role.GATEWAY, id, () -> null, url, blobStore::latest);
  }

  /** Joins as a worker. The report is asked for with each heartbeat, on any thread. */
  public static Membership joinAsWorker(
      Cluster cluster, String id, Supplier<WorkerReport> report, BlobStoreId blobStore) {
    return new Membership(cluster, Role.WORKER, id, report, null, blobStore::latest);
  }

  public Incarnation self() {
    return self;
  }

  /** Only a worker's is ever renewed. */
  public HeartbeatLease lease() {
    return lease;
  }

  /** Whether its own beats are coming back, and it is not leaving. */
  public boolean isReady() {
    return schedule.isLive() && liveness.isInTouch(clock.getAsLong());
  }

  /** Whether to take an order from a gateway that had read the heartbeats up to this offset. */
  public boolean acceptsOrderFrom(long heard) {
    return liveness.acceptsOrderFrom(heard, clock.getAsLong());
  }

  /**
   * Whether every member that may still be running knows the format. Just after the start, it
   * blocks until the others' heartbeats have been read, and is false if they cannot be.
   */
  public boolean allKnow(Format format) {
    try {
      return caughtUp.await(CATCH_UP.toMillis(), TimeUnit.MILLISECONDS) && fleet.allKnow(format);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  /** Starts beating and listening. Being replaced by a later process with this id is fatal. */
  public void start(Listener listener, Consumer<Throwable> onFatal) {
    FleetTracker tracker = new FleetTracker(role, self);
    reader =
        TopicReader.follow(
            cluster,
            cluster.topics().members(),
            true,
            records -> records.forEach(record -> hear(record, tracker, listener)),
            onFatal);
    schedule.start(INTERVAL);
    if (role != Role.DISCOVERY) {
      checkHistoryAccess();
      schedule.every(ACCESS_INTERVAL, this::checkHistoryAccess);
    }
    OutageLog outages = new OutageLog();
    schedule.every(
        INTERVAL.multipliedBy(2), () -> outages.note(liveness.isInTouch(clock.getAsLong())));
  }

  /** Sends a heartbeat ahead of its time, because the report has changed. */
  public void beatNow() {
    schedule.beatNow();
  }

  /** Tells the others to give this process no new work. */
  public void announceLeaving() {
    schedule.announceLeaving();
  }

  /** Takes {@link #announceLeaving} back. */
  public void announceStaying() {
    schedule.announceStaying();
  }

  /** Says goodbye, so that nobody waits out the silence. */
  @Override
  public void close() {
    if (reader != null) {
      reader.close();
    }
    schedule.close();
    sender.close();
  }

  /**
   * A service that may not see the history topic is as blind to sealed events as an earlier
   * release.
   */
  private void checkHistoryAccess() {
    cluster.isDenied(cluster.topics().history()).thenAccept(denied -> historyIsDenied = denied);
  }

  private void hear(
      ConsumerRecord<String, byte[]> record, FleetTracker tracker, Listener listener) {
    Optional<Heartbeat> heard = TopicReader.parse(record, Heartbeat.class);
    Optional<Member> from =
        heard.flatMap(
            beat -> tracker.hear(record.offset(), Instant.ofEpochMilli(record.timestamp()), beat));
    if (role == Role.WORKER) {
      heard.ifPresent(beat -> countForLease(record, beat));
    }
    if (from.isEmpty() || !tracker.isCaughtUp()) {
      return;
    }
    if (tracker.isSuperseded()) {
      throw ErrorCode.SUPERSEDED.exception(
          "Another process has started with the id '" + id + "'. Give each its own --id.");
    }
    Member member = from.get();
    cluster.pace().onHeartbeatOf(member.incarnation().rank());
    if (member.incarnation().equals(self)) {
      // A broker may replace the record's timestamp with its own time.
      long sent =
          SentHeader.read(record.headers())
              .map(HeartbeatLease.Stamp::wallMillis)
              .orElse(record.timestamp());
      long age = System.currentTimeMillis() - sent;
      long now = clock.getAsLong();
      liveness.onOwnHeartbeat(record.offset(), now - age, now);
    }
    boolean isNewObserver =
        member.role() != Role.WORKER && member.incarnation().rank() == record.offset();
    if (role == Role.WORKER && isNewObserver) {
      // It trusts only beats that follow its own first, so spare it the wait for the next one.
      beatNow();
    }
    fleet = tracker.fleet();
    caughtUp.countDown();
    listener.onHeartbeat(member, fleet);
  }

  private void countForLease(ConsumerRecord<String, byte[]> record, Heartbeat beat) {
    boolean isOwn = requireNonNullElse(beat.incarnation(), record.offset()) == self.rank();
    Optional<HeartbeatLease.Stamp> sent =
        isOwn ? SentHeader.read(record.headers()) : Optional.empty();
    sent.ifPresentOrElse(
        stamp -> lease.onOwnHeartbeat(record.offset(), stamp),
        () -> lease.onOtherHeartbeat(record.offset(), beat.role(), beat.id()));
  }

  private CompletableFuture<Long> send(@Nullable Long rank, Heartbeat.Status status) {
    Heartbeat beat =
        new Heartbeat(
            Heartbeat.FORMAT,
            role,
            id,
            rank,
            status,
            report.get(),
            url,
            historyIsDenied ? Format.allNamesBut(Format.HISTORY_1) : Format.allNames(),
            blobStore.get());
    return sender.send(
        cluster.topics().members(), beat.key(), beat.encode(), SentHeader.of(lease.now()));
  }
}
