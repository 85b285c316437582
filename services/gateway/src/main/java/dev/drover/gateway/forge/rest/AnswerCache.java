package dev.drover.gateway.forge.rest;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.drover.gateway.forge.ForgeLogin;
import java.net.URI;
import java.time.Duration;
import java.util.Optional;

/**
 * The answers that came with an ETag, so that a poll can ask only whether they have changed. Each
 * use is confirmed by the forge, and no login sees another's.
 */
final class AnswerCache {
  private static final long MAX_BYTES = 64 << 20;

  /** A parsed body takes several times the room of its bytes. */
  private static final int GROWTH = 6;

  private record Key(String login, URI url) {}

  private final Cache<Key, Answer> answers =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .maximumWeight(MAX_BYTES)
          .weigher((Key key, Answer answer) -> 4096 + GROWTH * answer.body().length)
          .expireAfterAccess(Duration.ofHours(1))
          .build();

  Optional<Answer> find(ForgeLogin login, URI url) {
    return Optional.ofNullable(answers.getIfPresent(new Key(login.id(), url)));
  }

  void note(ForgeLogin login, URI url, Answer answer) {
    if (answer.status() == 200 && answer.header("ETag").isPresent()) {
      answers.put(new Key(login.id(), url), answer);
    }
  }
}
