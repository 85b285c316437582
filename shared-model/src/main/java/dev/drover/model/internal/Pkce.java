package dev.drover.model.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.Ids;
import java.util.Base64;

/** RFC 7636's S256, which ties a sign-in's code to the program that asked for it. */
public final class Pkce {
  private Pkce() {}

  public static String challengeOf(String verifier) {
    return Base64.getUrlEncoder()
        .withoutPadding()
        .encodeToString(Ids.sha256().digest(verifier.getBytes(UTF_8)));
  }
}
