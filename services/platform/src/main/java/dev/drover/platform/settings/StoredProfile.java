package dev.drover.platform.settings;

import org.jspecify.annotations.Nullable;

/**
 * What a user has said of themselves. It is apart from {@link StoredIdentity}, so neither write
 * undoes the other.
 */
public record StoredProfile(int v, String user, @Nullable String gitName, @Nullable String gitEmail)
    implements Setting {
  static final String KIND = "profile/";

  public static String keyOf(String user) {
    return KIND + user;
  }

  @Override
  public String key() {
    return keyOf(user);
  }
}
