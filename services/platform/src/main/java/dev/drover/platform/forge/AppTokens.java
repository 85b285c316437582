package dev.drover.platform.forge;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.cache.CacheBuilder;
import dev.drover.model.DroverException;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * Gets GitHub Apps' installation tokens, each for one repository, and keeps them in memory. No call
 * blocks. A failure is a {@link DroverException} that holds neither a key nor a token, and is not
 * kept.
 */
public final class AppTokens {
  private static final int MAX_KEPT = 2000;
  private static final Duration LIFETIME = Duration.ofHours(1);

  /** What a token has left at least, since a clone or a push uses one token throughout. */
  private static final Duration MARGIN = Duration.ofMinutes(15);

  private static final Pattern TOKEN = Pattern.compile("[!-~]{8,8192}");
  private static final Pattern SLUG = Pattern.compile("[\\w.-]{1,100}");

  /** No record, as that would print its value. */
  private static final class Kept {
    final String value;
    final Instant until;

    Kept(String value, Instant until) {
      this.value = value;
      this.until = until;
    }
  }

  private final InstantSource clock;
  private final AppApi api;
  private final Map<List<String>, CompletableFuture<Kept>> kept =
      CacheBuilder.newBuilder()
          .maximumSize(MAX_KEPT)
          .expireAfterAccess(LIFETIME)
          .<List<String>, CompletableFuture<Kept>>build()
          .asMap();

  public AppTokens(InstantSource clock) {
    this.clock = clock;
    api = new AppApi(clock);
  }

  /**
   * A token for one repository, with all of the App's permissions there.
   *
   * @param repository a path from {@link ForgeSite#repositoryAt}
   */
  public CompletableFuture<String> token(AppCredential app, String repository) {
    return keptOr(List.of(app.version(), repository), () -> mint(app, repository));
  }

  /** The login under which the App comments. */
  public CompletableFuture<String> botLogin(AppCredential app) {
    return keptOr(
        List.of(app.version()),
        () ->
            api.send(app, "/app", null, "Check the address of the API.")
                .thenApply(
                    answer ->
                        new Kept(
                            field(app, answer, "slug", SLUG) + "[bot]",
                            clock.instant().plus(LIFETIME))));
  }

  /** Callers that ask at once share one request. */
  private CompletableFuture<String> keptOr(
      List<String> key, Supplier<CompletableFuture<Kept>> request) {
    return kept.compute(key, (same, old) -> old != null && serves(old) ? old : request.get())
        .thenApply(answer -> answer.value);
  }

  private boolean serves(CompletableFuture<Kept> answer) {
    return !answer.isDone()
        || (!answer.isCompletedExceptionally() && clock.instant().isBefore(answer.join().until));
  }

  private CompletableFuture<Kept> mint(AppCredential app, String repository) {
    Long given = app.app().installation();
    String advice =
        "Install the App on %s%s, or store another credential for that repository."
            .formatted(repository, given == null ? "" : " as installation " + given);
    CompletableFuture<Long> installation =
        given != null
            ? CompletableFuture.completedFuture(given)
            : api.send(app, "/repos/" + repository + "/installation", null, advice)
                .thenApply(
                    answer -> Long.valueOf(field(app, answer, "id", Pattern.compile("\\d{1,18}"))));
    ObjectNode limit = Json.object();
    limit.putArray("repositories").add(repository.substring(repository.indexOf('/') + 1));
    return installation
        .thenCompose(
            id -> api.send(app, "/app/installations/" + id + "/access_tokens", limit, advice))
        .thenApply(
            answer ->
                new Kept(field(app, answer, "token", TOKEN), expiryOf(app, answer).minus(MARGIN)));
  }

  private static Instant expiryOf(AppCredential app, JsonNode answer) {
    try {
      return OffsetDateTime.parse(answer.path("expires_at").asText()).toInstant();
    } catch (DateTimeParseException e) {
      throw unreadable(app, "expires_at");
    }
  }

  private static String field(AppCredential app, JsonNode answer, String name, Pattern form) {
    String value = answer.path(name).asText("");
    if (!form.matcher(value).matches()) {
      throw unreadable(app, name);
    }
    return value;
  }

  private static DroverException unreadable(AppCredential app, String field) {
    return ErrorCode.FORGE_REFUSED.exception(
        "The answer to %s has no usable '%s'. Check that %s is GitHub's API."
            .formatted(app, field, app.site().api()));
  }
}
