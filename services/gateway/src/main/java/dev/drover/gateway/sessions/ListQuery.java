package dev.drover.gateway.sessions;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonFormat;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Fields;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.store.SessionFilter;
import dev.drover.model.SessionId;
import dev.drover.model.api.SessionState;
import dev.drover.model.internal.Schema;
import dev.drover.model.session.Session;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The parameters of a listing of sessions.
 *
 * @param state only sessions in this state
 * @param agent only sessions of this agent
 * @param label only sessions with these labels, each written as {@code key=value}
 * @param q only sessions with this text in their id, title or transcript
 * @param limit the size of a page
 * @param cursor the {@code next} of the page before
 * @param parent only the children of this session
 * @param inBatch {@code true} lists only the tasks of batches, and {@code false} leaves them out
 */
public record ListQuery(
    @Nullable SessionState state,
    @Nullable String agent,
    @JsonFormat(with = JsonFormat.Feature.ACCEPT_SINGLE_VALUE_AS_ARRAY) List<String> label,
    @Nullable String q,
    @Schema(min = 1, max = 1000, byDefault = "100") @Nullable Integer limit,
    @Nullable String cursor,
    @Nullable SessionId parent,
    @Nullable Boolean inBatch) {
  private static final Pattern CURSOR = Pattern.compile("(-?\\d{1,18})\\.(.+)");

  static String cursorAt(Session session) {
    return session.span().createdAt().toEpochMilli() + "." + session.id();
  }

  int pageSize() {
    return Fields.within("limit", requireNonNullElse(limit, 100), 1, 1000);
  }

  /** Asks for one more than a page, to learn whether another page follows. */
  SessionFilter filter(Caller caller) {
    Map<String, String> labels = Fields.pairs(label);
    SessionId above = caller.agent() == null ? parent : caller.agent().session();
    if (parent != null && !parent.equals(above)) {
      throw Problem.forbidden("A session's token lists only its own children. Leave 'parent' out.");
    }
    return new SessionFilter(
        state,
        agent,
        above == null ? labels : OwnLabel.PARENT.set(labels, above),
        q,
        place(),
        pageSize() + 1,
        caller.reader(),
        inBatch);
  }

  private SessionFilter.@Nullable Place place() {
    if (cursor == null) {
      return null;
    }
    Matcher parts = CURSOR.matcher(cursor);
    if (!parts.matches()) {
      throw Problem.invalid("'cursor' must be the 'next' of an earlier page.");
    }
    return new SessionFilter.Place(Long.parseLong(parts.group(1)), parts.group(2));
  }
}
