package dev.drover.gateway.control;

import dev.drover.gateway.history.MemoryBlobs;
import dev.drover.gateway.history.MemoryHistoryLog;
import dev.drover.gateway.history.TrimPlan;
import dev.drover.gateway.store.SealedHistory;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.session.Session;
import dev.drover.platform.config.Retention;
import dev.drover.platform.history.Cut;
import dev.drover.platform.history.HistoryKey;
import dev.drover.platform.history.HistoryRecord;
import dev.drover.platform.history.LogRecord;
import dev.drover.platform.history.Stretches;
import dev.drover.platform.log.PartitionSnapshot;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;

/**
 * The simulation's log, with the real sealer on it. A sealer may die between any two writes, or be
 * frozen there while another seals, Kafka is trimmed and the blob store is swept.
 */
final class SimulatedHistory extends MemoryHistoryLog {
  private final Random random;
  private final List<SessionId> sessions;
  private final Consumer<String> onFault;
  private long askedCut;
  private int sealers;

  private static final class Killed extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  SimulatedHistory(Random random, List<SessionId> sessions, Consumer<String> onFault) {
    this.random = random;
    this.sessions = sessions;
    this.onFault = onFault;
  }

  /** One thing that a gateway's upkeep, or the blob store, does. */
  void step() {
    switch (random.nextInt(7)) {
      case 0, 1 -> askedCut = askForCut();
      case 2, 3 -> trySealing();
      case 4 -> trim();
      case 5 -> sweep();
      default -> blobs.away = !blobs.away && random.nextBoolean();
    }
  }

  /** What a gateway with an empty disk begins with. */
  PartitionSnapshot latestSnapshot() {
    Map<SessionId, Session> states = new HashMap<>();
    Optional<Cut> cut = latestCut(0);
    cut.ifPresent(
        at ->
            sessions.forEach(
                id -> stateAt(id, at).ifPresent(state -> states.put(id, state.session()))));
    return new PartitionSnapshot(cut.map(Cut::offset).orElse(0L), states);
  }

  /** The offsets of the session's events, as its stretches have them. */
  List<Long> sealedEventsOf(SessionId session) {
    return sealed(session).stream()
        .flatMap(found -> found.stretches().stream())
        .flatMap(name -> stretches.read(session, name).records().stream())
        .filter(LogRecord::isAccepted)
        .map(LogRecord::seq)
        .toList();
  }

  @Override
  public void write(int partition, List<HistoryRecord> written) {
    for (HistoryRecord record : written) {
      int fate = random.nextInt(40);
      if (fate == 0) {
        throw new Killed();
      }
      if (fate == 1 && sealers == 1) {
        onFault.accept("sealer overtaken");
        askedCut = askForCut();
        trySealing();
        trim();
        sweep();
      }
      super.write(partition, List.of(record));
    }
  }

  private void trySealing() {
    sealers++;
    try {
      seal(askedCut);
    } catch (Killed e) {
      onFault.accept("sealer killed");
    } catch (DroverException e) {
      onFault.accept("sealer met " + e.code());
    } finally {
      sealers--;
    }
  }

  private void trim() {
    List<SealedHistory.SegmentSize> segments =
        topic.values().stream()
            .filter(record -> record.key().kind() == HistoryKey.Kind.CUT)
            .sorted(Comparator.comparingLong(record -> record.key().cut()))
            .map(record -> new SealedHistory.SegmentSize(0, record.asCut(), 0))
            .toList();
    Retention bySize =
        new Retention(null, null, null, Duration.ZERO, (long) random.nextInt(20_000), null, null);
    TrimPlan.of(segments, Map.of(0, start(0)), bySize, true, Instant.EPOCH.plus(Duration.ofDays(1)))
        .trimBelow()
        .forEach(
            (partition, offset) -> {
              trimBelow(offset);
              onFault.accept("trimmed");
            });
  }

  private void sweep() {
    if (!blobs.away) {
      sessions.forEach(
          id ->
              sealed(id)
                  .ifPresent(
                      found ->
                          stretches.sweep(
                              id,
                              Stretches.list(blobs, id).getOrDefault(MemoryBlobs.ID, List.of()),
                              found.stretches(),
                              found.cut(),
                              Instant.MAX)));
    }
  }
}
