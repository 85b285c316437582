package dev.drover.platform.forge;

import dev.drover.model.api.GitHubApp;
import java.util.function.Supplier;

/**
 * A stored credential of a GitHub App.
 *
 * @param version new whenever the credential is set, and no secret
 * @param description the credential's name in an error
 * @param pem decrypts the private key
 */
public record AppCredential(
    String version, String description, ForgeSite site, GitHubApp app, Supplier<String> pem) {
  @Override
  public String toString() {
    return "%s (GitHub App %s)".formatted(description, app.id());
  }
}
