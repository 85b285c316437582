package dev.drover.gateway.retention;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.gateway.control.OwnedPartitions;
import dev.drover.gateway.log.GatewayRig;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.event.Blob;
import dev.drover.model.event.Payload.ControlRequested;
import dev.drover.model.event.Payload.SessionDeleted;
import dev.drover.model.event.Payload.SessionStopped;
import dev.drover.platform.bases.ImmutableFiles;
import dev.drover.platform.bases.StoredBases;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.blobs.DirectoryStore;
import dev.drover.platform.blobs.Lifetime;
import dev.drover.platform.config.Retention;
import dev.drover.platform.disk.Disk;
import io.vertx.core.Future;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RetentionSweeperTest {
  private static final Duration EVENTS = Duration.ofDays(90);
  private static final Duration SESSIONS = Duration.ofDays(30);

  private final List<String> steps = new CopyOnWriteArrayList<>();
  private Set<Integer> owned = Set.of(0);
  private boolean seesAllHistory = true;
  private Future<Set<String>> neededUploads = Future.succeededFuture(Set.of());
  private Instant sealedSince;
  private GatewayRig rig;
  private Blobs blobs;

  @BeforeEach
  void start(@TempDir Path directory) {
    rig = new GatewayRig(directory);
    blobs = new Blobs(new DirectoryStore(directory.resolve("blobs")));
    // A blob's age is its file's.
    rig.clock.advance(Duration.between(rig.clock.instant(), Instant.now()));
  }

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void aSessionIsDeletedOnceItHasBeenUnusedForLongEnoughUnlessItHasWork() {
    rig.create("s_old", "");
    rig.append(rig.create("s_waiting", ""), GatewayRig.prompt("p_1"));
    rig.clock.advance(Duration.ofDays(1));
    rig.create("s_young", "");

    rig.clock.advance(SESSIONS.minusDays(1).plusSeconds(1));
    sweep(null, SESSIONS);

    assertThat(steps).containsExactly("delete s_old", "trim 0", "prune");
  }

  @Test
  void whatHasNoTimeIsKeptForEver() {
    SessionId id = rig.create("s_old", "");
    Blob blob = blobOf(id);

    rig.clock.advance(Duration.ofDays(10_000));
    sweep(null, null);

    assertThat(steps).containsExactly("trim 0", "prune");
    assertThat(exists(blob)).isTrue();
  }

  @Test
  void theLogIsTrimmedBeforeTheStoreIsPruned() {
    sweep(EVENTS, null);

    assertThat(steps).containsExactly("trim 0", "prune");
  }

  @Test
  void inAnotherGatewaysPartitionOnlyTheOwnStoreIsPruned() {
    Blob blob = blobOf(rig.create("s_old", ""));
    owned = Set.of();

    rig.clock.advance(EVENTS.plusDays(1));
    sweep(EVENTS, SESSIONS);

    assertThat(steps).containsExactly("prune");
    assertThat(exists(blob)).isTrue();
  }

  @Test
  void blobsGoWithTheirEventsButNotWhileAPromptWaitsOrIfTheirSessionIsUnknown() {
    SessionId waiting = rig.create("s_waiting", "");
    rig.append(waiting, GatewayRig.prompt("p_1"));
    List<Blob> all =
        List.of(
            blobOf(rig.create("s_idle", "")), blobOf(waiting), blobOf(new SessionId("s_unknown")));

    rig.clock.advance(EVENTS.minusDays(1));
    sweep(EVENTS, null);
    assertThat(all).allMatch(this::exists);

    rig.clock.advance(Duration.ofDays(2));
    sweep(EVENTS, null);
    assertThat(all).map(this::exists).containsExactly(false, true, true);
  }

  @Test
  void shortLivedBlobsGoWithinADayEvenIfEventsAreKeptForEverAndAPromptWaits() {
    SessionId id = rig.create("s_waiting", "");
    rig.append(id, GatewayRig.prompt("p_1"));
    List<Blob> all =
        Stream.of(Lifetime.DOWNLOAD, Lifetime.HANDED_OUT, Lifetime.LASTING)
            .map(lifetime -> blobs.keeping(lifetime).put(id, new byte[] {1}, "text/plain"))
            .toList();
    Blob attached = blobs.claim(id, all.get(1));

    sweep(null, null);
    assertThat(all).allMatch(this::exists);
    rig.clock.advance(Duration.ofHours(2));
    sweep(null, null);
    assertThat(all).map(this::exists).containsExactly(false, true, true);
    rig.clock.advance(Duration.ofHours(21));
    sweep(null, null);
    assertThat(all).map(this::exists).containsExactly(false, false, true);
    assertThat(attached).isEqualTo(all.get(2));
  }

  @Test
  void blobsStayWhileTheirSegmentDoesOrTheSessionHasHistoryThatThisGatewayCannotRead() {
    Blob blob = blobOf(rig.create("s_idle", ""));
    sealedSince = rig.clock.instant();
    rig.clock.advance(EVENTS.plusHours(12));
    sweep(EVENTS, null);
    assertThat(exists(blob)).isTrue();

    sealedSince = null;
    seesAllHistory = false;
    sweep(EVENTS, null);
    assertThat(exists(blob)).isTrue();

    seesAllHistory = true;
    sweep(EVENTS, null);
    assertThat(exists(blob)).isFalse();
  }

  @Test
  void anUploadGoesAfterADayUnlessItIsNeededOrThatIsUnknown() {
    List<Blob> uploads =
        List.of(
            blobs.put(null, new byte[] {1}, "text/plain"),
            blobs.put(null, new byte[] {2}, "text/plain"));
    rig.clock.advance(Duration.ofHours(25));

    neededUploads = Future.failedFuture("The batches cannot be read.");
    sweep(null, null);
    assertThat(uploads).allMatch(this::exists);

    neededUploads = Future.succeededFuture(Set.of(uploads.get(0).blob()));
    sweep(null, null);
    assertThat(uploads).map(this::exists).containsExactly(true, false);
  }

  @Test
  void aDeletedSessionsBlobsGoAtOnce() {
    SessionId id = rig.create("s_deleted", "");
    Blob blob = blobOf(id);
    rig.append(id, new ControlRequested(ControlRequested.Action.STOP, "ann", null));
    rig.append(id, new SessionStopped("requested"));
    rig.append(id, new SessionDeleted(null, "ann"));

    sweep(null, null);

    assertThat(exists(blob)).isFalse();
  }

  @Test
  void aStoredBaseGoesInTheRoundsAfterItsLastSession(@TempDir Path workspace) {
    SessionId id = rig.create("s_clone", "");
    Path pack = workspace.resolve("pack");
    Disk.writeAtomically(pack, new byte[] {1}, false);
    StoredBases.File file = new StoredBases.File("repo", "pack", ImmutableFiles.sha256(pack));
    new StoredBases(blobs.store()).save(id, workspace, List.of(file));
    Supplier<List<String>> keysAfterTwoRounds =
        () -> {
          for (int round = 0; round < 2; round++) {
            rig.clock.advance(Duration.ofHours(2));
            sweep(null, null);
          }
          List<String> keys = new ArrayList<>();
          blobs.store().list("bases/", object -> keys.add(object.key()));
          return keys;
        };
    assertThat(keysAfterTwoRounds.get()).hasSize(1);

    rig.append(id, new ControlRequested(ControlRequested.Action.STOP, "ann", null));
    rig.append(id, new SessionStopped("requested"));
    rig.append(id, new SessionDeleted(null, "ann"));
    assertThat(keysAfterTwoRounds.get()).isEmpty();
  }

  @Test
  void aSessionThatCannotBeDeletedKeepsNoOtherAndSkipsNoLaterStep() {
    Stream.of("s_a", "s_bad", "s_c").forEach(id -> rig.create(id, ""));

    rig.clock.advance(SESSIONS.plusDays(1));
    sweep(null, SESSIONS);

    assertThat(steps).containsExactlyInAnyOrder("delete s_a", "delete s_c", "trim 0", "prune");
    assertThat(rig.faults.problem().orElseThrow()).contains("RetentionSweeper (1 session)");
  }

  private void sweep(Duration events, Duration sessions) {
    try (RetentionSweeper sweeper =
        new RetentionSweeper(
            new Retention(events, sessions, null, Duration.ofHours(1)),
            rig.loop.context(),
            rig.log,
            blobs,
            () -> new OwnedPartitions(owned, 1),
            this::delete,
            () -> neededUploads,
            new NotedUpkeep(),
            rig.clock,
            rig.faults)) {
      sweeper.sweep();
    }
  }

  private Future<?> delete(SessionId id) {
    if (id.value().equals("s_bad")) {
      throw new ArithmeticException();
    }
    steps.add("delete " + id);
    return Future.succeededFuture();
  }

  private Blob blobOf(SessionId owner) {
    return blobs.put(owner, new byte[] {1}, "text/plain");
  }

  private boolean exists(Blob blob) {
    try {
      return blobs.read(blob).length > 0;
    } catch (DroverException e) {
      assertThat(e.code()).isEqualTo("blob_not_found");
      return false;
    }
  }

  private final class NotedUpkeep implements HistoryUpkeep {
    @Override
    public IntConsumer plan(Instant now) {
      return partition -> steps.add("trim " + partition);
    }

    @Override
    public boolean sweep(SessionId session, Instant now) {
      return seesAllHistory;
    }

    @Override
    public Optional<Instant> keptSince(SessionId session) {
      return Optional.ofNullable(sealedSince);
    }

    @Override
    public void prune(Instant now) {
      steps.add("prune");
    }
  }
}
