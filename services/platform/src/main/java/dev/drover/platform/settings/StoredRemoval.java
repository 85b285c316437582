package dev.drover.platform.settings;

import java.time.Instant;

/** An admin has removed the user. Whatever was issued to them up to that time is void. */
public record StoredRemoval(int v, String user, Instant at) implements Setting {
  static final String KIND = "removal/";

  public static String keyOf(String user) {
    return KIND + user;
  }

  @Override
  public String key() {
    return keyOf(user);
  }
}
