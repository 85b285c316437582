package dev.drover.worker.egress;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.drover.platform.config.EgressSettings;
import dev.drover.platform.network.Destination;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;

/**
 * Tells ahead of any request whether the proxy would refuse a host for its private address. It
 * never blocks: a name counts as open until its addresses are known. Thread-safe.
 */
public final class ClosedAddresses {
  private static final Duration KEPT = Duration.ofMinutes(1);
  private static final int MAX_NAMES = 1000;

  private final EgressPolicy policy;
  private final Resolver resolver;
  private final Executor threads;
  private final Cache<Destination, Boolean> verdicts =
      CacheBuilder.newBuilder().maximumSize(MAX_NAMES).build();
  private final Cache<Destination, Boolean> recent =
      CacheBuilder.newBuilder().maximumSize(MAX_NAMES).expireAfterWrite(KEPT).build();

  /** Names are resolved on {@code threads}. */
  public ClosedAddresses(EgressSettings settings, Executor threads) {
    this(settings, Resolver.SYSTEM, threads);
  }

  ClosedAddresses(EgressSettings settings, Resolver resolver, Executor threads) {
    this.policy = new EgressPolicy(settings, SessionRules.NONE);
    this.resolver = resolver;
    this.threads = threads;
  }

  public boolean contains(Destination destination) {
    if (destination.address().isPresent()) {
      return refuses(destination, destination.address().stream().toList());
    }
    if (recent.asMap().putIfAbsent(destination, true) == null) {
      threads.execute(
          () ->
              verdicts.put(
                  destination, refuses(destination, resolver.addressesOf(destination.host()))));
    }
    return verdicts.asMap().getOrDefault(destination, false);
  }

  private boolean refuses(Destination destination, List<InetAddress> addresses) {
    try {
      policy.targetOf(destination, addresses);
      return false;
    } catch (Refusal refusal) {
      return refusal.denial().isPresent();
    }
  }
}
