package dev.drover.platform.settings;

import dev.drover.model.api.UserRole;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the identity provider last said of a user.
 *
 * @param issuedAt of the token that said it
 * @param name their full name
 */
public record StoredIdentity(
    int v,
    String user,
    UserRole role,
    Instant issuedAt,
    @Nullable String name,
    @Nullable String email,
    List<String> groups)
    implements Setting {
  static final String KIND = "identity/";

  public static String keyOf(String user) {
    return KIND + user;
  }

  @Override
  public String key() {
    return keyOf(user);
  }
}
