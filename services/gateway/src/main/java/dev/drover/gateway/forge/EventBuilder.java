package dev.drover.gateway.forge;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Streams;
import dev.drover.platform.diff.ObjectIds;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Gathers a {@link ForgeEvent} from the values of a delivery, and checks those that Drover acts on.
 * A value that is missing or has the wrong type counts as empty.
 */
final class EventBuilder {
  static final String OTHER = "other";

  private static final int MAX_URL_CHARS = 500;
  private static final int MAX_LOGIN_CHARS = 255;
  private static final String BRANCHES = "refs/heads/";
  private static final Pattern NAME = Pattern.compile("\\w[\\w ]{0,63}");
  private static final Pattern WEB_ADDRESS =
      Pattern.compile(
          "https?://(\\w[\\w.-]{0,252}|\\[[\\p{XDigit}:.]{2,45}])(:\\d{1,5})?(/(?!\\.\\.?(/|$))[\\w.~+-]{1,255}){1,30}");
  private static final Pattern COMMIT = Pattern.compile("(?!0+$)(" + ObjectIds.FULL + ")");
  private static final Pattern TRAILER = Pattern.compile("(?m)^Drover-Session: \\S+$");

  private final @Nullable String repository;
  private final @Nullable Account actor;
  private String name = "";
  private @Nullable Subject subject;
  private String title = "";
  private String body = "";
  private String url = "";
  private List<String> labels = List.of();
  private List<String> added = List.of();
  private String comment = "";
  private String branch = "";
  private String base = "";
  private @Nullable String commit;
  private boolean draft;
  private boolean own;

  EventBuilder(JsonNode repository, JsonNode actorId, JsonNode actorLogin) {
    this.repository =
        text(repository).length() <= MAX_URL_CHARS
                && WEB_ADDRESS.matcher(text(repository)).matches()
            ? text(repository)
            : null;
    actor =
        isId(actorId) && !text(actorLogin).isEmpty() && text(actorLogin).length() <= MAX_LOGIN_CHARS
            ? new Account(actorId.longValue(), text(actorLogin))
            : null;
  }

  static String text(JsonNode value) {
    return value.isTextual() ? value.textValue() : "";
  }

  /** One field of each object in an array. */
  static List<String> texts(JsonNode array, String field) {
    return Streams.stream(array)
        .map(item -> text(item.path(field)))
        .filter(text -> !text.isEmpty())
        .toList();
  }

  static boolean hasOwnTrailer(JsonNode commit) {
    return TRAILER.matcher(text(commit.path("message"))).find();
  }

  private static boolean isId(JsonNode value) {
    return value.isIntegralNumber() && value.canConvertToLong();
  }

  /** The name that the body has shown to be right. */
  EventBuilder named(String name) {
    this.name = name;
    return this;
  }

  /** For a body that is none of the known kinds, which its header then cannot claim either. */
  EventBuilder namedByHeader(@Nullable String header, Collection<String> known) {
    return named(
        header != null && NAME.matcher(header).matches() && !known.contains(header) ? header : "");
  }

  EventBuilder about(Subject.Kind kind, JsonNode number, JsonNode title, JsonNode body) {
    subject = isId(number) && number.longValue() > 0 ? new Subject(kind, number.longValue()) : null;
    this.title = text(title);
    this.body = text(body);
    return this;
  }

  EventBuilder url(String url) {
    this.url = url;
    return this;
  }

  EventBuilder labels(List<String> labels) {
    this.labels = labels;
    return this;
  }

  EventBuilder added(List<String> added) {
    this.added = added;
    return this;
  }

  /** The text of a new comment or review, which also says whether that is Drover's. */
  EventBuilder comment(JsonNode text) {
    comment = text(text);
    return own(OwnText.keyOf(comment).isPresent());
  }

  EventBuilder tip(String branch, JsonNode commit) {
    this.branch = branch;
    this.commit = COMMIT.matcher(text(commit)).matches() ? text(commit) : null;
    return this;
  }

  EventBuilder base(JsonNode base) {
    this.base = text(base);
    return this;
  }

  EventBuilder draft(boolean draft) {
    this.draft = draft;
    return this;
  }

  EventBuilder own(boolean own) {
    this.own |= own;
    return this;
  }

  /** A tag, or the deletion of a branch, is no {@code push}. */
  ForgeEvent push(JsonNode ref, JsonNode after) {
    if (text(ref).startsWith(BRANCHES)) {
      tip(text(ref).substring(BRANCHES.length()), after);
    }
    return build(commit == null ? OTHER : "push");
  }

  /**
   * Drover opens, edits and pushes to a pull request whose body has its mark. All else that happens
   * to that pull request is a person's doing, even with the same account.
   *
   * @param action what has happened to the subject, or {@link #OTHER}
   * @param authorId of the subject
   */
  ForgeEvent happened(String action, JsonNode authorId) {
    if (subject == null || action.equals(OTHER)) {
      return build(OTHER);
    }
    if (subject.kind() == Subject.Kind.PULL_REQUEST && OwnText.keyOf(body).isPresent()) {
      boolean byAuthor = actor != null && isId(authorId) && actor.id() == authorId.longValue();
      own(action.equals("opened") || (byAuthor && List.of("edited", "pushed").contains(action)));
    }
    return build(subject.kind().name().toLowerCase(Locale.ROOT) + "." + action);
  }

  ForgeEvent build(String type) {
    return new ForgeEvent(
        type,
        name,
        repository,
        actor,
        subject,
        title,
        body,
        url,
        labels,
        added,
        comment,
        branch,
        base,
        commit,
        draft,
        own);
  }
}
