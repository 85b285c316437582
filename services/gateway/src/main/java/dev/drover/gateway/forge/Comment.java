package dev.drover.gateway.forge;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What someone has said on an issue or a pull request.
 *
 * @param id unique among all kinds of comment on its subject, and the same after an edit
 * @param place the code that a line comment is about
 */
public record Comment(
    String id, Kind kind, Account author, Instant at, String text, @Nullable Place place) {
  public enum Kind {
    REMARK,
    APPROVAL,
    CHANGE_REQUEST
  }

  /**
   * A file, or a line of it.
   *
   * @param hunk the part of the diff that ends at that line
   */
  public record Place(String path, @Nullable Integer line, @Nullable String hunk) {}
}
