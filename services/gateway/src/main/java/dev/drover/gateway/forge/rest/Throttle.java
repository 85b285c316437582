package dev.drover.gateway.forge.rest;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Comparators;
import dev.drover.gateway.forge.ForgeException;
import dev.drover.gateway.forge.ForgeLogin;
import dev.drover.gateway.loop.Futures;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.function.Supplier;

/**
 * Lets few of a login's requests run at once, as forges punish bursts, and none while its rate
 * limit is used up.
 */
final class Throttle {
  private static final int AT_ONCE = 4;
  private static final int MAX_WAITING = 2000;

  private record Key(String login, String server) {}

  private static final class Lane {
    final Queue<Runnable> waiting = new ArrayDeque<>();
    int running;
  }

  private final Context context;
  private final InstantSource clock;

  /** Only those that have a request under way. */
  private final Map<Key, Lane> lanes = new HashMap<>();

  private final Cache<Key, Instant> pauses = CacheBuilder.newBuilder().maximumSize(10_000).build();

  Throttle(Context context, InstantSource clock) {
    this.context = context;
    this.clock = clock;
  }

  /** Any thread may call it. An answer that refuses for a rate limit becomes a failure. */
  Future<Answer> run(ForgeLogin login, URI url, Supplier<Future<Answer>> request) {
    Key key = new Key(login.id(), url.getAuthority());
    Promise<Answer> result = Promise.promise();
    context.runOnContext(ignored -> enqueue(key, request, result));
    return result.future();
  }

  private void enqueue(Key key, Supplier<Future<Answer>> request, Promise<Answer> result) {
    Lane lane = lanes.computeIfAbsent(key, absent -> new Lane());
    Runnable start =
        () ->
            unlessPaused(key, request)
                .onComplete(result)
                .onComplete(done -> context.runOnContext(ignored -> startNext(key, lane)));
    if (lane.running < AT_ONCE) {
      lane.running++;
      start.run();
    } else if (lane.waiting.size() < MAX_WAITING) {
      lane.waiting.add(start);
    } else {
      result.fail(
          ForgeException.unavailable("Too many requests wait for " + key.server() + ".", null));
    }
  }

  private void startNext(Key key, Lane lane) {
    Runnable next = lane.waiting.poll();
    if (next != null) {
      next.run();
    } else if (--lane.running == 0) {
      lanes.remove(key);
    }
  }

  private Future<Answer> unlessPaused(Key key, Supplier<Future<Answer>> request) {
    Instant until = pauses.getIfPresent(key);
    if (until != null && clock.instant().isBefore(until)) {
      return limited(key, until);
    }
    return Futures.attempt(request).compose(answer -> heed(key, answer));
  }

  private Future<Answer> heed(Key key, Answer answer) {
    Instant now = clock.instant();
    Optional<Duration> pause = RateLimit.pauseAfter(answer, now);
    if (pause.isEmpty()) {
      return Future.succeededFuture(answer);
    }
    Instant until = pauses.asMap().merge(key, now.plus(pause.get()), Comparators::max);
    return RateLimit.hasRefused(answer) ? limited(key, until) : Future.succeededFuture(answer);
  }

  private static Future<Answer> limited(Key key, Instant until) {
    return Future.failedFuture(
        ForgeException.unavailable(
            "The credential has reached a rate limit of %s, until %s."
                .formatted(key.server(), until.truncatedTo(ChronoUnit.SECONDS)),
            until));
  }
}
