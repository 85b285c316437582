package dev.drover.gateway.setup;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.api.RegistryEntry;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.model.json.MalformedJsonException;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.settings.RegistryListing;
import java.io.ByteArrayOutputStream;
import java.lang.reflect.RecordComponent;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Fetches the remote registry. If that fails, the last copy serves for a day. It blocks, and is
 * thread-safe.
 */
public final class RemoteRegistry {
  private static final Duration PATIENCE = Duration.ofSeconds(10);
  private static final Duration KEPT_FOR = Duration.ofHours(24);
  private static final int MAX_BYTES = 2 << 20;
  private static final List<String> FIELDS =
      Stream.of(RegistryListing.class.getRecordComponents()).map(RecordComponent::getName).toList();

  /** {@code source} is {@code remote}, {@code cache} or {@code bundled}. */
  record Fetched(List<RegistryListing> listings, String source, @Nullable String warning) {}

  private record Cached(String url, Instant time, JsonNode registry) {}

  private final @Nullable URI url;
  private final Path cache;
  private final InstantSource clock;
  private @Nullable HttpClient http;

  public RemoteRegistry(@Nullable URI url, Path cache, InstantSource clock) {
    this.url = url;
    this.cache = cache;
    this.clock = clock;
  }

  Fetched fetch() {
    if (url == null) {
      return new Fetched(List.of(), RegistryEntry.BUNDLED, null);
    }
    try {
      JsonNode registry = download(url);
      Disk.writeAtomically(
          cache, Json.bytes(new Cached(url.toString(), clock.instant(), registry)), false);
      return read(registry, RegistryEntry.REMOTE, List.of());
    } catch (DroverException e) {
      String why = "The registry at %s was not used: %s".formatted(url, e.getMessage());
      return cached()
          .filter(
              copy ->
                  copy.url().equals(url.toString())
                      && copy.time().plus(KEPT_FOR).isAfter(clock.instant()))
          .map(copy -> read(copy.registry(), "cache", List.of(why)))
          .orElse(new Fetched(List.of(), RegistryEntry.BUNDLED, why));
    }
  }

  /** One bad entry does not spoil the others. */
  private static Fetched read(JsonNode registry, String source, List<String> earlier) {
    Map<String, RegistryListing> listings = new LinkedHashMap<>();
    List<String> warnings = new ArrayList<>(earlier);
    List<String> ignored = new ArrayList<>();
    for (JsonNode entry : registry.path("agents")) {
      try {
        RegistryListing listing = Json.convert(entry, RegistryListing.class);
        listings.putIfAbsent(listing.id(), listing);
        ignoredFields(listing.id(), entry).ifPresent(ignored::add);
      } catch (MalformedJsonException e) {
        warnings.add(
            "The entry '%s' is left out: %s."
                .formatted(Text.oneLine(entry.path("id").asText(), 64), e.problem()));
      }
    }
    warnings.addAll(ignored);
    return new Fetched(
        List.copyOf(listings.values()),
        source,
        warnings.isEmpty() ? null : Text.oneLine(String.join(" ", warnings), 1000));
  }

  /** An author who copies an entry from drover.yaml must learn that it does less here. */
  private static Optional<String> ignoredFields(String id, JsonNode entry) {
    List<String> names =
        entry
            .propertyStream()
            .map(Map.Entry::getKey)
            .filter(name -> !FIELDS.contains(name))
            .toList();
    return names.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "The entry '%s' is used without these fields, which a registry cannot set: %s."
                .formatted(id, Text.oneLine(String.join(", ", names), 200)));
  }

  private JsonNode download(URI from) {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    CompletableFuture<Void> overflow = new CompletableFuture<>();
    CompletableFuture<HttpResponse<Void>> exchange =
        client()
            .sendAsync(
                HttpRequest.newBuilder(from).build(),
                HttpResponse.BodyHandlers.ofByteArrayConsumer(
                    chunk -> {
                      if (body.size() > MAX_BYTES) {
                        overflow.complete(null);
                      } else {
                        chunk.ifPresent(body::writeBytes);
                      }
                    }));
    overflow.thenRun(() -> exchange.cancel(true));
    int status;
    try {
      status =
          exchange.copy().orTimeout(PATIENCE.toMillis(), TimeUnit.MILLISECONDS).join().statusCode();
    } catch (CompletionException | CancellationException e) {
      exchange.cancel(true);
      throw unusable(overflow.isDone() ? "it is larger than 2 MiB." : "it does not answer.");
    }
    if (status != 200) {
      throw unusable("it answered " + status + ".");
    }
    try {
      JsonNode registry =
          Json.parseObject(
              new String(body.toByteArray(), UTF_8).replaceFirst("^\uFEFF", "").getBytes(UTF_8));
      if (registry.path("agents").isArray()) {
        return registry;
      }
    } catch (MalformedJsonException e) {
      throw unusable("it is not JSON: " + e.problem() + ".");
    }
    throw unusable("it has no list 'agents'.");
  }

  private Optional<Cached> cached() {
    try {
      return Optional.of(Json.read(Disk.read(cache), Cached.class));
    } catch (DroverException missingOrDamaged) {
      return Optional.empty();
    }
  }

  /** Made on first use, as it has a thread. */
  private synchronized HttpClient client() {
    if (http == null) {
      http =
          HttpClient.newBuilder()
              .version(HttpClient.Version.HTTP_1_1)
              .followRedirects(HttpClient.Redirect.NORMAL)
              .build();
    }
    return http;
  }

  private static DroverException unusable(String why) {
    return ErrorCode.REGISTRY_UNUSABLE.exception(why);
  }
}
