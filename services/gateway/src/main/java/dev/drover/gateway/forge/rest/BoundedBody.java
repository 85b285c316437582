package dev.drover.gateway.forge.rest;

import dev.drover.gateway.forge.ForgeException;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import org.jspecify.annotations.Nullable;

/** Reads a body in bounded memory: either all of it or nothing, or only its end. */
final class BoundedBody implements HttpResponse.BodySubscriber<byte[]> {
  private final int limit;
  private final boolean keepsEnd;
  private final CompletableFuture<byte[]> result = new CompletableFuture<>();
  private Flow.@Nullable Subscription subscription;
  private byte[] bytes = new byte[0];
  private int size;

  private BoundedBody(int limit, boolean keepsEnd) {
    this.limit = limit;
    this.keepsEnd = keepsEnd;
  }

  /** Fails if the body is longer. */
  static BoundedBody whole(int limit) {
    return new BoundedBody(limit, false);
  }

  static BoundedBody end(int limit) {
    return new BoundedBody(limit, true);
  }

  @Override
  public void onSubscribe(Flow.Subscription given) {
    subscription = given;
    given.request(Long.MAX_VALUE);
  }

  @Override
  public void onNext(List<ByteBuffer> buffers) {
    for (ByteBuffer buffer : buffers) {
      int more = buffer.remaining();
      if (!keepsEnd && size + more > limit) {
        result.completeExceptionally(
            ForgeException.refused(
                "The forge's answer is larger than %d MiB.".formatted(limit >> 20)));
        Objects.requireNonNull(subscription).cancel();
        return;
      }
      if (size > 2 * limit) {
        System.arraycopy(bytes, size - limit, bytes, 0, limit);
        size = limit;
      }
      if (size + more > bytes.length) {
        bytes = Arrays.copyOf(bytes, Math.max(size + more, 2 * size));
      }
      buffer.get(bytes, size, more);
      size += more;
    }
  }

  @Override
  public void onError(Throwable failure) {
    result.completeExceptionally(failure);
  }

  @Override
  public void onComplete() {
    result.complete(Arrays.copyOfRange(bytes, Math.max(0, size - limit), size));
  }

  @Override
  public CompletionStage<byte[]> getBody() {
    return result;
  }
}
