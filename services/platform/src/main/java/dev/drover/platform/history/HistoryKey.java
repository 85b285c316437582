package dev.drover.platform.history;

import static java.util.Objects.requireNonNullElse;

import dev.drover.model.SessionId;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The key of a record of the history topic. Each holds its cut, so no write replaces a later one.
 *
 * @param store the id of the blob store that the history is sealed in
 * @param slice a state that is too large for one record goes on in further ones
 */
public record HistoryKey(
    String store, long cut, Kind kind, @Nullable SessionId session, int slice) {
  private static final Pattern FORM =
      Pattern.compile(
          "([\\w-]{1,64})/(\\d{1,18})/(?:(cut|expired)|(stretches|state)/([\\w-]{1,64})(?:/(\\d{1,4}))?)");

  /** What the record says. */
  public enum Kind {
    /** A {@link Cut}. */
    CUT,
    /** Events below the offset are no longer kept. The highest counts. */
    EXPIRED,
    /** A session's stretches in the segment that ends at the cut. */
    STRETCHES,
    /** A session at the cut. One that has not changed since an earlier cut has its state there. */
    STATE
  }

  /** Empty for a key of any other form. */
  public static Optional<HistoryKey> parse(@Nullable String key) {
    Matcher parts = FORM.matcher(String.valueOf(key));
    if (!parts.matches()) {
      return Optional.empty();
    }
    return Optional.of(
        new HistoryKey(
            parts.group(1),
            Long.parseLong(parts.group(2)),
            Kind.valueOf(
                requireNonNullElse(parts.group(3), parts.group(4)).toUpperCase(Locale.ROOT)),
            parts.group(5) == null ? null : new SessionId(parts.group(5)),
            parts.group(6) == null ? 0 : Integer.parseInt(parts.group(6))));
  }

  @Override
  public String toString() {
    return store
        + "/"
        + cut
        + "/"
        + kind.name().toLowerCase(Locale.ROOT)
        + (session == null ? "" : "/" + session)
        + (slice == 0 ? "" : "/" + slice);
  }
}
