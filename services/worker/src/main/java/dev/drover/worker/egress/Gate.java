package dev.drover.worker.egress;

import dev.drover.platform.network.Destination;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Admits one session's requests: it waits until the session is surely owned, applies the policy,
 * and reports refusals. Used on the session's context.
 */
final class Gate {
  /** How long a request waits out an outage of Kafka. */
  private static final Duration OUTAGE_PATIENCE = Duration.ofMinutes(30);

  private static final Duration RESOLVE_PATIENCE = Duration.ofSeconds(20);

  private final Context context;
  private final Supplier<EgressPolicy> policy;
  private final Ownership ownership;
  private final ProxyListener listener;
  private final Resolver resolver;

  /** One wait, which all requests share. */
  private Future<Void> owned = Future.succeededFuture();

  private CompletableFuture<Void> awaited = CompletableFuture.completedFuture(null);

  Gate(
      Context context,
      Supplier<EgressPolicy> policy,
      Ownership ownership,
      ProxyListener listener,
      Resolver resolver) {
    this.context = context;
    this.policy = policy;
    this.ownership = ownership;
    this.listener = listener;
    this.resolver = resolver;
  }

  SessionRules rules() {
    return policy.get().session();
  }

  /** A name is resolved only once it is allowed, or the question itself would carry data out. */
  Future<Target> admit(Destination destination) {
    return whenOwner()
        .compose(sure -> approve(destination))
        .compose(approved -> resolve(destination))
        .map(addresses -> policy.get().targetOf(destination, addresses))
        .compose(target -> whenOwner().map(target));
  }

  boolean isOwner() {
    return ownership.isSure();
  }

  Future<Void> whenOwner() {
    if (isOwner()) {
      return Future.succeededFuture();
    }
    if (owned.isComplete()) {
      CompletableFuture<Void> sure = ownership.whenSure();
      awaited = sure;
      owned =
          Future.fromCompletionStage(sure, context)
              .timeout(OUTAGE_PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
              .recover(
                  late -> {
                    sure.cancel(false);
                    return Future.failedFuture(
                        Refusal.withStatus(
                            503,
                            "Drover's worker is cut off from its cluster, so it serves no request."));
                  });
    }
    // The worker may have been frozen between the answer and now.
    return owned.compose(sure -> whenOwner());
  }

  /** Tells the listener, if a rule is the cause. */
  Refusal report(Throwable failure) {
    Refusal refusal = Refusal.from(failure);
    refusal.denial().ifPresent(listener::onDenied);
    return refusal;
  }

  void close() {
    awaited.cancel(false);
  }

  private Future<Void> approve(Destination destination) {
    if (!policy.get().needsApproval(destination)) {
      return Future.succeededFuture();
    }
    return Future.fromCompletionStage(listener.ask(destination), context)
        .compose(
            answer ->
                answer.allowed()
                    ? Future.succeededFuture()
                    : Future.failedFuture(
                        Refusal.Reason.DECLINED.of(destination, answer.reason())));
  }

  /** A context runs one blocking task at a time, so a session with slow names holds one thread. */
  private Future<List<InetAddress>> resolve(Destination destination) {
    long deadline = System.nanoTime() + RESOLVE_PATIENCE.toNanos();
    Callable<List<InetAddress>> lookUp =
        () ->
            System.nanoTime() - deadline < 0 ? resolver.addressesOf(destination.host()) : List.of();
    return destination
        .address()
        .map(address -> Future.succeededFuture(List.of(address)))
        .orElseGet(
            () ->
                context
                    .executeBlocking(lookUp)
                    .timeout(RESOLVE_PATIENCE.toMillis(), TimeUnit.MILLISECONDS));
  }
}
