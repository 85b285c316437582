package dev.drover.gateway.face.http;

import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Fields;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.loop.Bulkhead;
import dev.drover.gateway.loop.Futures;
import dev.drover.model.event.Blob;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.blobs.Lifetime;
import dev.drover.platform.blobs.UploadLedger;
import dev.drover.platform.config.Limits;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.file.OpenOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.streams.Pipe;
import java.time.Duration;
import java.time.InstantSource;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/** Uploads and downloads. Neither passes through memory. */
public final class BlobRoutes {
  private static final int MAX_UPLOADS = 128;
  private static final int MAX_UPLOADS_PER_USER = 16;

  /** How long a client has to begin a download that a line of progress names, or to repeat it. */
  private static final Duration DOWNLOAD_PATIENCE = Duration.ofSeconds(30);

  private final Vertx vertx;
  private final Blobs blobs;
  private final int maxBytes;
  private final UploadLedger ledger;
  private final Bulkhead uploads =
      new Bulkhead(MAX_UPLOADS, MAX_UPLOADS_PER_USER, "uploads are under way");

  /** What the uploads under way have announced, and may yet write. */
  private long announcedBytes;

  public BlobRoutes(Vertx vertx, Blobs blobs, Limits limits, InstantSource clock) {
    this.vertx = vertx;
    this.blobs = blobs;
    this.maxBytes = limits.uploadBytes();
    this.ledger = new UploadLedger(blobs.store(), limits.uploadBytesPerDay(), clock);
  }

  Future<Blob> upload(HttpServerRequest request, Caller caller) {
    String length = requireNonNullElse(request.getHeader("Content-Length"), "");
    if (!length.matches("\\d{1,18}")) {
      throw Problem.invalid("An upload needs a Content-Length.");
    }
    long bytes = Long.parseLong(length);
    if (bytes > maxBytes) {
      throw ErrorCode.TOO_LARGE.exception(
          "An upload takes at most %d bytes. Send less, or raise limits.upload."
              .formatted(maxBytes));
    }
    String type = requireNonNullElse(request.getHeader("Content-Type"), "application/octet-stream");
    String name = Fields.shortText("name", request.getParam("name"));
    Pipe<Buffer> body = request.pipe();
    Supplier<Future<Blob>> receive = () -> withRoomFor(bytes, () -> receive(body, type));
    return uploads
        .run(
            caller.name(),
            caller.isAdmin() ? receive : () -> charged(caller.name(), bytes, receive))
        .map(blob -> blob.named(name))
        .onFailure(failure -> body.close());
  }

  /** Takes the bytes from the user's quota first, and gives them back if the upload fails. */
  private Future<Blob> charged(String user, long bytes, Supplier<Future<Blob>> upload) {
    return vertx
        .executeBlocking(() -> ledger.charge(user, bytes), false)
        .compose(
            receipt ->
                upload
                    .get()
                    .onFailure(
                        failure ->
                            vertx.executeBlocking(
                                Executors.callable(() -> ledger.refund(receipt)), false)));
  }

  private Future<Blob> withRoomFor(long bytes, Supplier<Future<Blob>> upload) {
    announcedBytes += bytes;
    long needed = announcedBytes;
    return vertx
        .executeBlocking(Executors.callable(() -> blobs.reserve().checkRoomFor(needed)), false)
        .compose(room -> upload.get())
        .andThen(done -> announcedBytes -= bytes);
  }

  private Future<Blob> receive(Pipe<Buffer> body, String type) {
    return vertx
        .executeBlocking(blobs.store()::newDraft, false)
        .compose(
            draft ->
                vertx
                    .fileSystem()
                    .open(draft.toString(), new OpenOptions())
                    .compose(file -> body.to(file).recover(BlobRoutes::cutOff))
                    .compose(
                        written ->
                            vertx.executeBlocking(() -> blobs.adopt(null, draft, type), false))
                    .onFailure(failure -> vertx.fileSystem().delete(draft.toString())));
  }

  private static Future<Void> cutOff(Throwable cause) {
    return Future.failedFuture(Problem.invalid("The upload was cut off, or the disk is full."));
  }

  /** Deletes the blob in the background, if it was made for one download. */
  void release(String id) {
    if (Lifetime.ofBlob(id) == Lifetime.DOWNLOAD) {
      vertx.executeBlocking(Executors.callable(() -> blobs.release(id)), false);
    }
  }

  /** The same, in case the client never fetches the whole blob. */
  void releaseLater(String id) {
    vertx.setTimer(DOWNLOAD_PATIENCE.toMillis(), timer -> release(id));
  }

  /** Always a download, so that a browser never runs what an agent wrote. */
  Future<Void> download(HttpServerResponse response, String id, String contentType) {
    return vertx
        .executeBlocking(() -> blobs.fetch(id), false)
        .compose(
            fetched ->
                Futures.attempt(
                        () ->
                            response
                                .putHeader("Content-Type", contentType)
                                .putHeader("Content-Disposition", "attachment")
                                .putHeader("X-Content-Type-Options", "nosniff")
                                .sendFile(fetched.file().toString()))
                    .andThen(
                        sent -> vertx.executeBlocking(Executors.callable(fetched::close), false)));
  }
}
