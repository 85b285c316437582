package dev.drover.model.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which deliveries fire an automation.
 *
 * @param when a CEL condition over {@code event}, and for a forge over {@code forge} too; by
 *     default every delivery passes
 * @param repos takes events from any repository under these URLs, and clones that repository
 * @param anyone people without write access may fire it too
 * @param ignoreComments a later comment does not continue the session of its issue
 */
public record Trigger(
    Kind kind,
    @Nullable String when,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> repos,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean anyone,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean ignoreComments) {
  /** Who delivers, which says how a delivery is signed. */
  public enum Kind {
    GENERIC,
    GITHUB,
    GITLAB,
    GITEA
  }

  public static Trigger of(Kind kind, @Nullable String when) {
    return new Trigger(kind, when, List.of(), false, false);
  }
}
