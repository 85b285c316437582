package dev.drover.gateway.history;

import dev.drover.model.DroverException;
import dev.drover.platform.blobs.BlobStoreId;
import dev.drover.platform.blobs.DiskReserve;
import dev.drover.platform.history.Stretches;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;

/** Stores one sealer's stretches, several at a time. Every method blocks. */
public final class StretchUploader {
  private static final int AT_ONCE = 16;

  private final Stretches stretches;
  private final DiskReserve reserve;
  private final Executor threads;
  private final List<OpenStretch.Closed> unstored = new ArrayList<>();

  public StretchUploader(Stretches stretches, DiskReserve reserve, Executor threads) {
    this.stretches = stretches;
    this.reserve = reserve;
    this.threads = threads;
  }

  String storeId() {
    return stretches.storeId();
  }

  void add(OpenStretch.Closed stretch) {
    unstored.add(stretch);
    if (unstored.size() >= AT_ONCE) {
      flush();
    }
  }

  /** The store is checked on both sides, as a directory that is unmounted still takes files. */
  void flush() {
    List<OpenStretch.Closed> batch = List.copyOf(unstored);
    unstored.clear();
    checkStore();
    if (batch.isEmpty()) {
      return;
    }
    CompletableFuture<?>[] stored =
        batch.stream()
            .map(each -> CompletableFuture.runAsync(() -> put(each), threads))
            .toArray(CompletableFuture<?>[]::new);
    try {
      CompletableFuture.allOf(stored).join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof DroverException known ? known : e;
    }
    checkStore();
  }

  private void put(OpenStretch.Closed stretch) {
    reserve.checkRoomFor(stretch.name().bytes());
    stretches.put(stretch.session(), stretch.name(), stretch.encoded());
  }

  private void checkStore() {
    if (!BlobStoreId.readFrom(stretches.store()).equals(Optional.of(storeId()))) {
      throw BlobStoreId.missingFrom(stretches.store());
    }
  }
}
