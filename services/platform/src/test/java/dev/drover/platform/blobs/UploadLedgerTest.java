package dev.drover.platform.blobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UploadLedgerTest {
  private static final long MIB = 1 << 20;

  @TempDir Path directory;
  private Instant now = Instant.now();

  @Test
  void aUsersQuotaHoldsOnEveryGatewayUntilTheUploadIsADayOld() {
    gateway().charge("ann", 7 * MIB);

    assertRefused("ann", 4 * MIB, 7);
    gateway().charge("bob", 10 * MIB);
    now = now.plus(Duration.ofHours(23));
    gateway().charge("ann", 3 * MIB);
    assertRefused("ann", 1, 10);
    now = now.plus(Duration.ofHours(1));
    gateway().charge("ann", 7 * MIB);
    assertRefused("ann", 1, 10);
  }

  @Test
  void aFailedUploadIsRefundedAndEmptyOnesAreNotFree() {
    gateway().refund(gateway().charge("ann", 10 * MIB));
    for (int i = 0; i < 10 * MIB / UploadLedger.LEAST_BYTES; i++) {
      gateway().charge("ann", 0);
    }
    assertRefused("ann", 0, 10);
  }

  @Test
  void receiptsAreSweptWithTheUploads() {
    ObjectStore store = new DirectoryStore(directory);
    gateway().charge("ann", MIB);
    new Blobs(store).expireUnclaimed(now.plus(Duration.ofDays(2)), Set.of());

    List<ObjectStore.Listed> left = new ArrayList<>();
    store.list("", left::add);
    assertThat(left).isEmpty();
  }

  /** A new one each time, since nothing may depend on a gateway's memory. */
  private UploadLedger gateway() {
    return new UploadLedger(new DirectoryStore(directory), 10 * MIB, () -> now);
  }

  private void assertRefused(String user, long bytes, int usedMib) {
    assertThatThrownBy(() -> gateway().charge(user, bytes))
        .hasMessageContainingAll("uploaded " + usedMib + " MiB", "limits.uploadsPerDay");
  }
}
