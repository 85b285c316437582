package dev.drover.gateway.api;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.event.Blob;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.blobs.Lifetime;
import io.vertx.core.Context;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;

/** The blobs that hold the results of reads, such as a diff or an export. No event names them. */
public final class ResultBlobs {
  private final Context context;
  private final Blobs blobs;
  private final BooleanSupplier allKnowLifetimes;

  public ResultBlobs(Context context, Blobs blobs, BooleanSupplier allKnowLifetimes) {
    this.context = context;
    this.blobs = blobs;
    this.allKnowLifetimes = allKnowLifetimes;
  }

  /**
   * A client may attach a blob that it was handed to a prompt. A gateway of an earlier release
   * would give the copy the same short-lived name, so none is handed out while one runs.
   */
  public Lifetime lifetimeFor(Call call) {
    if (call.downloads()) {
      return Lifetime.DOWNLOAD;
    }
    return allKnowLifetimes.getAsBoolean() ? Lifetime.HANDED_OUT : Lifetime.LASTING;
  }

  /** Deletes the blob in the background, if it was made for one download. */
  public void release(Blob blob) {
    release(blob.blob());
  }

  /** The same for a worker's result of any type, which came after its caller had hung up. */
  public void releaseUnclaimed(JsonNode result) {
    release(result.path("blob").asText());
  }

  private void release(String id) {
    context.executeBlocking(Executors.callable(() -> blobs.release(id)), false);
  }
}
