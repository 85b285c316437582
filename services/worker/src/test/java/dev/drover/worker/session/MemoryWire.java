package dev.drover.worker.session;

import dev.drover.platform.channel.FrameWire;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Joins hubs with no broker. */
public final class MemoryWire implements FrameWire, FrameWire.Opener {
  private final Map<Long, BiConsumer<String, byte[]>> receivers = new ConcurrentHashMap<>();

  @Override
  public FrameWire open(
      long self, BiConsumer<String, byte[]> receiver, Consumer<Throwable> onBroken) {
    receivers.put(self, receiver);
    return this;
  }

  @Override
  public CompletableFuture<?> send(long to, String key, byte[] value) {
    receivers.getOrDefault(to, (nobody, unread) -> {}).accept(key, value);
    return CompletableFuture.completedFuture(null);
  }

  @Override
  public void close() {}
}
