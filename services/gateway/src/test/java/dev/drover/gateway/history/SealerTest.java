package dev.drover.gateway.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload.MessageDelta;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.SessionAssigned;
import dev.drover.model.event.Payload.SessionCreated;
import dev.drover.model.event.Payload.SessionStopped;
import dev.drover.model.event.Settings;
import dev.drover.platform.blobs.BlobStoreId;
import dev.drover.platform.history.HistoryKey;
import dev.drover.platform.history.LogRecord;
import dev.drover.platform.history.SealedSession;
import dev.drover.platform.history.StretchName;
import dev.drover.platform.history.Stretches;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;

class SealerTest {
  private static final SessionId ONE = new SessionId("s_one");
  private static final Instant NOON = Instant.parse("2026-01-01T12:00:00Z");

  @Test
  void twoSealersWriteTheSameWhereverEachOneStops() {
    MemoryHistoryLog atOnce = new MemoryHistoryLog();
    MemoryHistoryLog inSteps = new MemoryHistoryLog();
    start(atOnce);
    start(inSteps);
    long cut = 0;
    for (int segment = 0; segment < 3; segment++) {
      flood(atOnce, 3);
      flood(inSteps, 3);
      cut = atOnce.askForCut();
      inSteps.seal(inSteps.askForCut());
    }
    atOnce.seal(cut);

    assertThat(atOnce.sealed(ONE).orElseThrow().stretches()).hasSizeGreaterThan(3);
    assertThat(atOnce.sealed(ONE)).isEqualTo(inSteps.sealed(ONE));
    assertThat(atOnce.blobs.objects.keySet()).isEqualTo(inSteps.blobs.objects.keySet());
    assertThat(atOnce.topic.keySet())
        .filteredOn(key -> key.kind() == HistoryKey.Kind.STATE)
        .hasSize(1);
  }

  @Test
  void rejectedRecordsAreKeptButNotThoseOfNoSession() {
    MemoryHistoryLog log = new MemoryHistoryLog();
    log.append(Event.of(new SessionId("s_none"), NOON, Notice.info("x")));
    start(log);
    log.append(Event.of(ONE, NOON, new MessageDelta("m", "late")).inEpoch(7));
    log.append(ONE.value(), "{".getBytes(UTF_8), NOON.toEpochMilli(), List.of());
    log.seal(log.askForCut());

    StretchName name = log.sealed(ONE).orElseThrow().stretches().get(0);
    assertThat(name.rejected()).isEqualTo(2);
    assertThat(log.stretches.read(ONE, name).records())
        .extracting(LogRecord::rejection)
        .containsExactly(null, null, "stale_epoch", "malformed");
    assertThat(log.blobs.objects.keySet()).noneMatch(key -> key.contains("s_none"));
  }

  @Test
  void anEarlierReleasesLogIsCutAtEachDay() {
    MemoryHistoryLog log = new MemoryHistoryLog();
    start(log);
    IntStream.of(1, 13, 14, 60)
        .forEach(
            hours ->
                log.append(Event.of(ONE, NOON.plus(Duration.ofHours(hours)), Notice.info("x"))));
    log.seal(log.askForCut());

    assertThat(log.sealed(ONE).orElseThrow().stretches())
        .extracting(StretchName::last)
        .containsExactly(3L, 5L, 6L);
  }

  @Test
  void whereKafkaWasTrimmedPastTheLastCutSealingBeginsAgainAtItsSnapshot() {
    MemoryHistoryLog log = new MemoryHistoryLog();
    start(log);
    log.seal(log.askForCut());
    log.append(Event.of(ONE, NOON, new SessionStopped("requested")));
    log.trimBelow(log.records.size());
    log.seal(log.askForCut());

    SealedSession sealed = log.sealed(ONE).orElseThrow();
    assertThat(sealed.state().hasStopped()).isTrue();
    assertThat(sealed.expiredBelow()).isEqualTo(log.start(0));
    assertThat(sealed.stretches()).isEmpty();
  }

  @Test
  void aSealerThatATrimOvertakesGivesUpAndTheNextBeginsAtItsSnapshot() {
    MemoryHistoryLog log =
        new MemoryHistoryLog() {
          @Override
          public void scan(
              int partition,
              long from,
              long below,
              Consumer<ConsumerRecord<String, byte[]>> receiver) {
            trimBelow(2);
            super.scan(partition, from, below, receiver);
          }
        };
    start(log);
    long cut = log.askForCut();

    assertThat(log.seal(cut)).isFalse();
    assertThat(log.topic).isEmpty();

    assertThat(log.seal(cut)).isTrue();
    assertThat(log.sealed(ONE).orElseThrow().state()).isEqualTo(log.foldBelow(cut).get(ONE));
  }

  @Test
  void nothingIsNamedInAStoreThatHasLostItsId() {
    MemoryHistoryLog log = new MemoryHistoryLog();
    start(log);
    log.blobs.objects.clear();

    assertThatThrownBy(() -> log.seal(log.askForCut()))
        .hasMessageContaining("does not show its id");
    assertThat(log.topic).isEmpty();
  }

  @Test
  void stretchesUnderAnotherIdAreSeenAndGoOnlyByAge() {
    MemoryHistoryLog log = new MemoryHistoryLog();
    start(log);
    log.seal(log.askForCut());

    var objects = Stretches.list(log.blobs, ONE);
    assertThat(objects).containsOnlyKeys(MemoryBlobs.ID);
    assertThat(Stretches.expireOthers(log.blobs, objects, MemoryBlobs.ID, NOON)).isTrue();
    assertThat(Stretches.expireOthers(log.blobs, objects, "later", Instant.MIN)).isFalse();
    assertThat(Stretches.list(log.blobs, ONE)).isEqualTo(objects);
    assertThat(Stretches.expireOthers(log.blobs, objects, "later", NOON)).isTrue();
    assertThat(log.blobs.objects).containsOnlyKeys(BlobStoreId.KEY);
  }

  @Test
  void aStateThatFillsSeveralRecordsComesBackWhole() {
    MemoryHistoryLog log = new MemoryHistoryLog();
    start(log);
    IntStream.range(0, 3)
        .forEach(
            i ->
                log.append(
                    Event.of(
                        ONE,
                        NOON,
                        PromptSubmitted.of(new PromptId("p" + i), "é".repeat(400_000), "ann"))));
    long cut = log.askForCut();
    log.seal(cut);

    assertThat(log.sealed(ONE).orElseThrow().state()).isEqualTo(log.foldBelow(cut).get(ONE));
  }

  private static void start(MemoryHistoryLog log) {
    log.append(Event.of(ONE, NOON, new SessionCreated(Settings.of("bot", true), null, "ann")));
    log.append(Event.of(ONE, NOON, new SessionAssigned("w1", 1)).inEpoch(1));
  }

  private static void flood(MemoryHistoryLog log, int megabytes) {
    for (int i = 0; i < megabytes * 10; i++) {
      log.append(Event.of(ONE, NOON, new MessageDelta("m", "x".repeat(100_000))).inEpoch(1));
    }
  }
}
