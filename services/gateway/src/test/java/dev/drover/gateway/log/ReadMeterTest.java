package dev.drover.gateway.log;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.junit.jupiter.api.Test;

class ReadMeterTest {
  private final TestClock clock = new TestClock();
  private final ReadMeter meter = new ReadMeter(clock);

  @Test
  void onlyRecordsFromAfterTheStartAreCounted() {
    clock.advance(Duration.ofSeconds(1));
    read(Duration.ofMillis(30), 10);
    read(Duration.ofSeconds(2), 10);
    read(Duration.ofMillis(-5), 10);

    assertThat(meter.records()).isEqualTo(2);
    assertThat(meter.latencyMillis()).isEqualTo(30);
  }

  @Test
  void neitherAFloodThatIsReadAtOnceNorAWrongClockIsABacklog() {
    read(Duration.ofMillis(50), 4 * ReadMeter.BACKLOG_BYTES);
    read(Duration.ofHours(1), 1000);

    assertThat(meter.isCatchingUp()).isFalse();
  }

  @Test
  void aBacklogEndsSoonAfterItsLastBatch() {
    read(ReadMeter.BACKLOG_AGE, ReadMeter.BACKLOG_BYTES);
    assertThat(meter.isCatchingUp()).isTrue();

    clock.advance(ReadMeter.BACKLOG_AGE);
    assertThat(meter.isCatchingUp()).isFalse();
  }

  @Test
  void otherWorkDoesNotWaitForEverForABacklogThatNeverEnds() {
    Duration step = Duration.ofMillis(100);
    for (int i = 0; i < 1000; i++) {
      read(ReadMeter.BACKLOG_AGE, ReadMeter.BACKLOG_BYTES);
      assertThat(meter.isCatchingUp()).isEqualTo(i < ReadMeter.LONGEST_CATCH_UP.dividedBy(step));
      clock.advance(step);
    }
  }

  private void read(Duration age, int bytes) {
    long sent = clock.instant().minus(age).toEpochMilli();
    meter.count(
        List.of(
            new ConsumerRecord<>(
                "events",
                0,
                1,
                sent,
                TimestampType.CREATE_TIME,
                1,
                bytes,
                "k",
                new byte[bytes],
                new RecordHeaders(),
                Optional.empty())));
  }
}
