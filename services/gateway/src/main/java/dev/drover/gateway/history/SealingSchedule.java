package dev.drover.gateway.history;

import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.api.Problem;
import dev.drover.gateway.control.OwnedPartitions;
import dev.drover.gateway.log.HistoryMirror;
import dev.drover.gateway.log.OpenSegments;
import dev.drover.gateway.log.Replica;
import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.loop.Faults;
import dev.drover.gateway.loop.Requester;
import dev.drover.gateway.store.Change;
import dev.drover.model.Daemons;
import dev.drover.model.DroverException;
import dev.drover.model.api.Health;
import dev.drover.model.session.Session;
import dev.drover.platform.blobs.BlobStoreId;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.config.Retention;
import dev.drover.platform.history.Stretches;
import dev.drover.platform.kafka.Topics;
import dev.drover.platform.members.Fleet;
import dev.drover.platform.pace.Pace;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks for cuts in the partitions that this gateway owns, and has them sealed on a thread of its
 * own. When a cut is asked for is no part of the format: the request is a record, which every
 * sealer obeys.
 */
public final class SealingSchedule implements SessionLog.Listener, AutoCloseable {
  public static final String MISMATCH = "blob_store_mismatch";

  private static final Logger LOG = LoggerFactory.getLogger(SealingSchedule.class);

  /** About the most that a new gateway or a fork has to read of a partition. */
  private static final long SEGMENT_BYTES = 16 << 20;

  /** A segment of many sessions is longer, so that their stretches are not tiny. */
  private static final long BYTES_FOR_EACH_SESSION = 128 << 10;

  /** After this many ticks with no record, a segment of this size ends. */
  private static final int QUIET_TICKS = 5;

  private static final long QUIET_BYTES = 1 << 20;
  private static final int TICKS_AFTER_FAILURE = 5;
  private static final int UPLOADERS = 4;
  private static final Duration STATUS_PATIENCE = Duration.ofSeconds(5);

  /** One partition's way to its next cut. */
  private static final class Partition {
    long bytes;
    int quietTicks;
    boolean isCutWanted;
    boolean hasDeletion;

    /** The cut that this gateway last asked for. It asks for no other until it has read that. */
    long asked;

    /**
     * The last cut that the sealer has dealt with. It names none that Kafka has trimmed already.
     */
    volatile long sealed;
  }

  private final Context context;
  private final Retention retention;
  private final Replica replica;
  private final KafkaHistoryLog log;
  private final Blobs blobs;
  private final BlobStoreId blobStoreId;
  private final Supplier<Fleet> fleet;
  private final Supplier<OwnedPartitions> owned;
  private final Pace pace;
  private final InstantSource clock;
  private final Faults faults;
  private final List<Partition> partitions;
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(Daemons.named("drover-seal"));
  private final ExecutorService uploads =
      Executors.newFixedThreadPool(UPLOADERS, Daemons.named("drover-seal-upload"));
  private volatile Agreement agreement = new Agreement.Pending("The gateway is starting.");
  private @Nullable String failure;
  private boolean isBusy;
  private int pausedTicks;

  public SealingSchedule(
      Context context,
      Retention retention,
      Replica replica,
      KafkaHistoryLog log,
      Blobs blobs,
      BlobStoreId blobStoreId,
      Supplier<Fleet> fleet,
      Supplier<OwnedPartitions> owned,
      Pace pace,
      InstantSource clock,
      Faults faults) {
    this.context = context;
    this.retention = retention;
    this.replica = replica;
    this.log = log;
    this.blobs = blobs;
    this.blobStoreId = blobStoreId;
    this.fleet = fleet;
    this.owned = owned;
    this.pace = pace;
    this.clock = clock;
    this.faults = faults;
    partitions = Stream.generate(Partition::new).limit(replica.partitions()).toList();
  }

  /** A deleted session's state leaves the history topic, and each store, only with the next cut. */
  @Override
  public void onChange(Change change) {
    if (change.after().phase() == Session.Phase.DELETED) {
      partitions.get(Topics.partitionOf(change.after().id(), partitions.size())).hasDeletion = true;
    }
  }

  public void tick() {
    if (replica.halted().isComplete() || thread.isShutdown()) {
      return;
    }
    Map<Integer, Long> due = new TreeMap<>();
    Agreement now = agree();
    if (now instanceof Agreement.Reached) {
      for (int partition : owned.get().partitions()) {
        askForCutIfDue(partition);
        long cut = replica.openSegments().of(partition).cut();
        if (cut > Math.max(partitions.get(partition).sealed, replica.history().cutOf(partition))) {
          due.put(partition, cut);
        }
      }
    }
    if (isBusy || pausedTicks-- > 0 || replica.meter().isCatchingUp()) {
      return;
    }
    if (now instanceof Agreement.Reached reached && !due.isEmpty()) {
      run(() -> seal(due, new Stretches(blobs.store(), reached.blobStore())));
    } else if (!replica.history().isFollowing() && hasSeenACut()) {
      pausedTicks = TICKS_AFTER_FAILURE;
      run(log::catchUp);
    } else {
      failure = null;
    }
  }

  /** Has each partition with unsealed records cut now. Safe on any thread. */
  public void cutSoon() {
    context.runOnContext(
        ignored -> {
          partitions.forEach(partition -> partition.isCutWanted = true);
          tick();
        });
  }

  /** Safe on any thread. */
  public boolean isAllowed() {
    return agreement instanceof Agreement.Reached;
  }

  /** What an operator has to mend. */
  public Optional<String> mismatch() {
    return agree() instanceof Agreement.Mismatch mismatch
        ? Optional.of(mismatch.reason())
        : Optional.empty();
  }

  /** It counts the records that Kafka has trimmed by age since the last cut. */
  public long unsealedRecords() {
    List<Long> read = replica.readUpTo();
    return IntStream.range(0, read.size())
        .mapToLong(
            partition ->
                Math.max(
                    0, read.get(partition) + 1 - Math.max(1, replica.history().cutOf(partition))))
        .sum();
  }

  public Future<Health.History> status() {
    String reason = agree() instanceof Agreement.Lacking lacking ? lacking.reason() : failure;
    return replica
        .report(Requester.patient(""), store -> store.history().sealedBytes())
        .timeout(STATUS_PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
        .map(bytes -> new Health.History(reason == null, reason, unsealedRecords(), bytes));
  }

  @Override
  public void close() {
    thread.shutdownNow();
    uploads.shutdown();
  }

  private Agreement agree() {
    HistoryMirror history = replica.history();
    // Sealing anew would let Kafka be trimmed past the other store's last cut, for good.
    String irreplaceable = retention.kafkaBytes() == null ? null : history.onlyOtherStore();
    agreement = Agreement.of(fleet.get(), blobStoreId.latest(), history.blobStore(), irreplaceable);
    return agreement;
  }

  private boolean hasSeenACut() {
    return IntStream.range(0, partitions.size())
        .anyMatch(partition -> replica.openSegments().of(partition).cut() > 0);
  }

  private void askForCutIfDue(int number) {
    Partition partition = partitions.get(number);
    OpenSegments.OpenSegment open = replica.openSegments().of(number);
    partition.quietTicks = open.bytes() == partition.bytes ? partition.quietTicks + 1 : 0;
    partition.bytes = open.bytes();
    if (open.cut() < partition.asked) {
      return;
    }
    long full =
        Math.max(
            SEGMENT_BYTES, BYTES_FOR_EACH_SESSION * replica.active().size() / partitions.size());
    boolean isQuiet = partition.quietTicks >= QUIET_TICKS;
    boolean isDue =
        partition.isCutWanted
            || open.bytes() >= full
            || (isQuiet && (partition.hasDeletion || open.bytes() >= QUIET_BYTES));
    long lastCut = Math.max(1, Math.max(open.cut(), replica.history().cutOf(number)));
    partition.isCutWanted = false;
    if (isDue && replica.readUpTo().get(number) >= lastCut) {
      partition.hasDeletion = false;
      partition.asked = Long.MAX_VALUE;
      // At rest, the tick that seals it would be a whole round away.
      pace.wake();
      replica
          .askForCut(number)
          .onComplete(cut -> partition.asked = cut.succeeded() ? cut.result() : 0);
    }
  }

  /** One partition's failure holds up no other. */
  private void seal(Map<Integer, Long> cuts, Stretches stretches) {
    log.open();
    RuntimeException firstFailure = null;
    for (Map.Entry<Integer, Long> cut : cuts.entrySet()) {
      int partition = cut.getKey();
      try {
        StretchUploader uploader = new StretchUploader(stretches, blobs.reserve(), uploads);
        if (Sealer.seal(
            log, uploader, partition, cut.getValue(), clock, () -> maySeal(partition, stretches))) {
          partitions.get(partition).sealed = cut.getValue();
        }
      } catch (RuntimeException e) {
        firstFailure = requireNonNullElse(firstFailure, e);
      }
    }
    if (firstFailure != null) {
      throw firstFailure;
    }
  }

  private boolean maySeal(int partition, Stretches stretches) {
    String store = stretches.storeId();
    return agreement.equals(new Agreement.Reached(store))
        && store.equals(requireNonNullElse(replica.history().blobStore(), store))
        && owned.get().partitions().contains(partition);
  }

  private void run(Runnable blocking) {
    isBusy = true;
    Future.fromCompletionStage(CompletableFuture.runAsync(blocking, thread), context)
        .onComplete(done -> isBusy = false)
        .onSuccess(done -> failure = null)
        .onFailure(wrapped -> onFailure(requireNonNullElse(wrapped.getCause(), wrapped)));
  }

  private void onFailure(Throwable cause) {
    if (thread.isShutdown()) {
      return;
    }
    pausedTicks = TICKS_AFTER_FAILURE;
    if (!(cause instanceof DroverException)) {
      faults.report(Sealer.class, null, cause);
    } else if (failure == null) {
      LOG.warn("History is not being sealed, and stays in Kafka. {}", cause.getMessage());
    }
    failure = Problem.of(cause).detail();
  }
}
