package dev.drover.platform.channel;

import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Carries records to the incarnations of services, in order. Thread-safe. */
public interface FrameWire extends AutoCloseable {
  /** Makes a service's wire. */
  interface Opener {
    /**
     * Blocks until every later record for {@code self} will reach the receiver, which may also get
     * those for others.
     */
    FrameWire open(long self, BiConsumer<String, byte[]> receiver, Consumer<Throwable> onBroken);
  }

  /** Does not block. Fails if the record may be lost. */
  CompletableFuture<?> send(long to, String key, byte[] value);

  /** Blocks. */
  @Override
  void close();
}
