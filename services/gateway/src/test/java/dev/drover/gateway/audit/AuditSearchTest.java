package dev.drover.gateway.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.model.api.AuditEntry;
import dev.drover.model.api.AuditPage;
import dev.drover.model.api.AuditQuery;
import dev.drover.model.json.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;

class AuditSearchTest {
  private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");

  /** One record a second. Every thousandth is Ann's, and the first alone is Zoe's. */
  private record Trail(long size) implements AuditSearch.Records {
    @Override
    public long offsetAt(Instant time) {
      return Math.max(0, Math.min(size, Duration.between(START, time).toSeconds()));
    }

    @Override
    public void read(long from, long below, Consumer<ConsumerRecord<String, byte[]>> receiver) {
      for (long n = from; n < below; n++) {
        String user = n == 0 ? "zoe" : n % 1000 == 0 ? "ann" : "bob";
        AuditEntry entry =
            new AuditEntry(
                START.plusSeconds(n),
                user,
                null,
                null,
                String.valueOf(n),
                AuditEntry.Outcome.DONE,
                null,
                Map.of());
        receiver.accept(
            new ConsumerRecord<>(
                "audit", 0, n, user, Json.bytes(new StoredEntry(StoredEntry.FORMAT, entry))));
      }
    }
  }

  @Test
  void pagesGiveEachEntryOfAUserOnceNewestFirst() {
    assertThat(pages(new Trail(6500), "ann", null, null, 2))
        .containsExactly(List.of("6000", "5000"), List.of("4000", "3000"), List.of("2000", "1000"));
  }

  @Test
  void aSpanHasItsStartAndNotItsEnd() {
    assertThat(pages(new Trail(9000), null, START.plusSeconds(10), START.plusSeconds(13), 100))
        .containsExactly(List.of("12", "11", "10"));
  }

  @Test
  void aPageEndsAfterABoundedScanAndTheNextGoesOn() {
    assertThat(pages(new Trail(AuditSearch.MAX_SCANNED + 5), "zoe", null, null, 100))
        .containsExactly(List.of(), List.of("0"));
  }

  @Test
  void whatHasExpiredIsHiddenBeforeItIsErased() {
    AuditQuery all = new AuditQuery(null, Instant.EPOCH, null, null, null);

    assertThat(
            new AuditSearch(all, START.plusSeconds(8), START.plusSeconds(10))
                .in(new Trail(10))
                .entries())
        .extracting(AuditEntry::action)
        .containsExactly("9", "8");
  }

  @Test
  void aWrongQueryNamesItsField() {
    Map.of(
            "'from'", new AuditQuery(null, START.plusSeconds(1), START, null, null),
            "'limit'", new AuditQuery(null, null, null, 1001, null),
            "'cursor'", new AuditQuery(null, null, null, null, "-1"))
        .forEach(
            (field, query) ->
                assertThatThrownBy(() -> new AuditSearch(query, START, START))
                    .hasMessageContaining(field));
  }

  private static List<List<String>> pages(
      Trail trail, String user, Instant from, Instant to, int limit) {
    List<List<String>> pages = new ArrayList<>();
    String cursor = null;
    do {
      AuditPage page =
          new AuditSearch(
                  new AuditQuery(user, from, to, limit, cursor),
                  Instant.EPOCH,
                  START.plusSeconds(trail.size()))
              .in(trail);
      pages.add(page.entries().stream().map(AuditEntry::action).toList());
      cursor = page.next();
    } while (cursor != null);
    return pages;
  }
}
