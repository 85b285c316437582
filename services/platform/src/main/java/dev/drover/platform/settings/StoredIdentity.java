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
 * @param groupsAt when the token that gave the groups was issued. Absent if none had that claim.
 */
public record StoredIdentity(
    int v,
    String user,
    UserRole role,
    Instant issuedAt,
    @Nullable String name,
    @Nullable String email,
    List<String> groups,
    @Nullable Instant groupsAt)
    implements Setting {
  static final String KIND = "identity/";

  /** All of it from one token. */
  public StoredIdentity(
      int v,
      String user,
      UserRole role,
      Instant issuedAt,
      @Nullable String name,
      @Nullable String email,
      List<String> groups) {
    this(v, user, role, issuedAt, name, email, groups, issuedAt);
  }

  public static String keyOf(String user) {
    return KIND + user;
  }

  @Override
  public String key() {
    return keyOf(user);
  }
}
