package dev.drover.platform.settings;

import dev.drover.model.event.Settings;
import dev.drover.model.session.Session;
import org.jspecify.annotations.Nullable;

/**
 * Whose session it is, which decides its credentials, its author and what is required of it.
 *
 * @param team the one that the session was made in
 */
public record SessionOwner(String user, @Nullable String team) {
  /** The holder of the root token, who stands for no one person. */
  public static final String ROOT_USER = "admin";

  public static SessionOwner of(Session session) {
    return new SessionOwner(session.by(), session.settings().team());
  }

  /** Null if no user is named, as in the orders of an earlier release. */
  public static @Nullable SessionOwner of(@Nullable String user, Settings settings) {
    return user == null ? null : new SessionOwner(user, settings.team());
  }
}
