package dev.drover.launcher.batch;

import static dev.drover.launcher.batch.Samples.batch;
import static dev.drover.launcher.batch.Samples.item;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.api.BatchItem;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ProgressTest {
  private final ByteArrayOutputStream printed = new ByteArrayOutputStream();
  private final List<BatchItem> items = new ArrayList<>();
  private Instant now = Instant.EPOCH;
  private int requests;

  private Progress progress(boolean isLive) {
    return new Progress(
        new PrintStream(printed, true, UTF_8),
        isLive,
        () -> now,
        (status, limit) -> {
          requests++;
          return items.stream().filter(item -> item.status() == status).limit(limit).toList();
        });
  }

  private void aSecondLater(Progress progress, String fields) {
    now = now.plusSeconds(1);
    progress.accept(batch(fields));
  }

  @Test
  void aMinuteOfALargeBatchTakesFewLinesAndRequests() {
    Progress progress = progress(false);
    for (int failed = 1; failed <= 60; failed++) {
      items.add(item(failed, "'status':'failed','error':{'code':'c','message':'\\u001b[2J'}"));
      aSecondLater(progress, "'counts':{'total':10000,'failed':%d}".formatted(failed));
    }

    assertThat(printed.toString(UTF_8).lines())
        .startsWith("k1 failed. ␛[2J", "1/10000: 1 failed")
        .endsWith("56/10000: 56 failed")
        .hasSize(10 + 12);
    assertThat(requests).isEqualTo(10 + 2 * 12);
  }

  @Test
  void whyItWaitsIsToldOnce() {
    items.add(item(0, "'status':'pending','reason':'No worker has a free slot.'"));
    items.add(item(1, "'status':'pending','reason':'No worker has a free slot.'"));
    items.add(item(2, "'status':'waiting'"));
    Progress progress = progress(false);
    for (int second = 0; second < 20; second++) {
      aSecondLater(progress, "'reason':'The team has no money.','counts':{'total':3,'running':3}");
    }

    assertThat(printed.toString(UTF_8).lines())
        .containsExactly(
            "The team has no money.",
            "0/3: 3 running",
            "A task waits. No worker has a free slot.",
            "k2 waits for a person: drover attach s_2");
  }

  @Test
  void aTerminalHasOneLineWhichIsErasedAtTheEnd() {
    try (Progress progress = progress(true)) {
      aSecondLater(progress, "'counts':{'total':9,'running':2,'held':7}");
      aSecondLater(
          progress,
          "'counts':{'total':9,'succeeded':1,'running':1,'held':7},'usage':{'costUsd':2}");
    }

    assertThat(printed.toString(UTF_8))
        .contains("[##########----------] 1/2: 1 succeeded, 1 running, 7 held, $2.0000, 2s")
        .doesNotContain("\n")
        .endsWith("\r\033[K");
  }
}
