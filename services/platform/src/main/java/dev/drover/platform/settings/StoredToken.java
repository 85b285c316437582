package dev.drover.platform.settings;

import dev.drover.model.api.TokenView;
import java.util.List;

/**
 * A named token, without its secret.
 *
 * @param hash of the whole token
 * @param salt what the secret was derived with, so that a repeated request gets the same
 * @param browser it signs a browser or a command line in, and its hash is keyed with the admin
 *     token
 * @param parents the ids of the tokens that it ends with
 */
public record StoredToken(
    int v, TokenView token, String hash, String salt, boolean browser, List<String> parents)
    implements Setting {
  static final String KIND = "token/";

  public static String keyOf(String id) {
    return KIND + id;
  }

  @Override
  public String key() {
    return keyOf(token.id());
  }
}
