package dev.drover.model.api;

import org.jspecify.annotations.Nullable;

/**
 * Makes a secret a git credential. The secret's value is the password or the token.
 *
 * @param url the credential is sent only to repositories under it
 * @param username by default {@code x-access-token}
 */
public record GitLogin(String url, @Nullable String username) {
  /** For a credential that names no user. */
  public static final String USUAL_USERNAME = "x-access-token";
}
