package dev.drover.model.session;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.drover.model.event.Request;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.pcollections.OrderedPMap;

/**
 * The keyed requests that a session accepted in the last 24 hours of log time. Backed by a
 * persistent map, so remembering one more does not copy the rest.
 *
 * @deprecated Internal to Drover. It stays only for compatibility.
 */
@Deprecated
public final class Requests {
  public static final Duration WINDOW = Duration.ofHours(24);
  static final Requests NONE = new Requests(OrderedPMap.empty());

  /** A request, and the event that it became. */
  public record Seen(Request request, long seq, Instant time) {
    boolean hasExpiredAt(Instant now) {
      return !now.isBefore(time.plus(WINDOW));
    }
  }

  private final OrderedPMap<String, Seen> byId;

  private Requests(OrderedPMap<String, Seen> byId) {
    this.byId = byId;
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static Requests of(List<Seen> oldestFirst) {
    OrderedPMap<String, Seen> byId = OrderedPMap.empty();
    for (Seen seen : oldestFirst) {
      byId = byId.minus(seen.request().id()).plus(seen.request().id(), seen);
    }
    return new Requests(byId);
  }

  @JsonValue
  public List<Seen> oldestFirst() {
    return List.copyOf(byId.values());
  }

  /** The earlier request with the same id, unless it has expired by {@code now}. */
  public Optional<Seen> find(Request request, Instant now) {
    return Optional.ofNullable(byId.get(request.id())).filter(seen -> !seen.hasExpiredAt(now));
  }

  Requests plus(Seen latest) {
    OrderedPMap<String, Seen> kept = byId.minus(latest.request().id());
    for (Seen seen : byId.values()) {
      if (!seen.hasExpiredAt(latest.time())) {
        break;
      }
      kept = kept.minus(seen.request().id());
    }
    return new Requests(kept.plus(latest.request().id(), latest));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other || (other instanceof Requests that && byId.equals(that.byId));
  }

  @Override
  public int hashCode() {
    return byId.hashCode();
  }

  @Override
  public String toString() {
    return oldestFirst().toString();
  }
}
