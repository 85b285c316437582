package dev.drover.gateway.forge.rest;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.drover.gateway.forge.PullRequest;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;

/**
 * Gitea's {@code mergeable} is false for a conflict, but also for a draft and while Gitea checks.
 * So only a pull request that stays so, with the same two commits, counts as conflicting.
 */
final class GiteaConflicts {
  private static final Duration CHECK_TIME = Duration.ofSeconds(10);

  private record Attempt(String url, String head, String base) {}

  private final InstantSource clock;
  private final Cache<Attempt, Instant> firstSeen =
      CacheBuilder.newBuilder().maximumSize(10_000).build();

  GiteaConflicts(InstantSource clock) {
    this.clock = clock;
  }

  PullRequest.Mergeability of(JsonNode json) {
    Attempt attempt =
        new Attempt(
            Fields.text(json, "/html_url"),
            Fields.text(json, "/head/sha"),
            Fields.text(json, "/base/sha"));
    boolean containsItsBase = Fields.text(json, "/merge_base").equals(attempt.base());
    if (json.path("mergeable").asBoolean()) {
      firstSeen.invalidate(attempt);
      return PullRequest.Mergeability.CLEAN;
    }
    if (containsItsBase || json.path("draft").asBoolean()) {
      return PullRequest.Mergeability.UNKNOWN;
    }
    Instant now = clock.instant();
    Instant since = firstSeen.asMap().computeIfAbsent(attempt, absent -> now);
    return now.isBefore(since.plus(CHECK_TIME))
        ? PullRequest.Mergeability.UNKNOWN
        : PullRequest.Mergeability.CONFLICTING;
  }
}
