package dev.drover.platform.settings;

import java.time.Instant;

/**
 * An attempt to use a sign-in link. Of those for one link, the first in the topic wins. It can go
 * once the link has expired.
 *
 * @param link the part of its code that is no secret
 */
public record StoredClaim(int v, String link, String attempt, Instant expiresAt)
    implements Setting {
  static final String KIND = "claim/";

  @Override
  public String key() {
    return KIND + link + "/" + attempt;
  }
}
