package dev.drover.gateway.fleet;

import dev.drover.gateway.api.Problem;
import dev.drover.model.api.TokenView;
import dev.drover.model.api.UserRole;
import dev.drover.platform.settings.StoredIdentity;
import dev.drover.platform.settings.StoredSettings;
import dev.drover.platform.settings.StoredToken;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Catches a share that would not do what was meant. Pure. */
final class ShareRecipient {
  private static final Set<String> NO_NAMES =
      Set.of(
          "view",
          "viewer",
          "viewers",
          "control",
          "member",
          "members",
          "owner",
          "none",
          "everyone",
          "all");

  private ShareRecipient() {}

  /**
   * Refuses a role or an access in a user's place. Any other name may be that of someone who has
   * yet to sign in.
   */
  static void check(String user, StoredSettings stored) {
    if (NO_NAMES.contains(user.toLowerCase(Locale.ROOT)) && roleOf(user, stored).isEmpty()) {
      throw Problem.invalid(
          "There is no user '%s'. A session is shared with one user by name, or with '*' for everyone, and the access follows that."
              .formatted(user));
    }
  }

  /** A sentence, if their role keeps them from controlling any session. */
  static Optional<String> warningOnControl(String user, StoredSettings stored) {
    return roleOf(user, stored)
        .filter(UserRole.VIEWER::equals)
        .map(
            role ->
                user
                    + " is a viewer, and so can only view the session until an admin makes them a member.");
  }

  private static Optional<UserRole> roleOf(String user, StoredSettings stored) {
    return Stream.concat(
            stored
                .all(StoredToken.class)
                .map(StoredToken::token)
                .filter(token -> token.user().equals(user))
                .map(TokenView::role),
            stored.identity(user).map(StoredIdentity::role).stream())
        .max(Comparator.naturalOrder());
  }
}
