package dev.drover.platform.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.drover.model.api.GitHubApp;
import dev.drover.model.api.GitLogin;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.forge.AppCredential;
import dev.drover.platform.forge.ForgeSite;
import dev.drover.platform.secrets.Keyring;
import java.util.Optional;

/** A stored secret that is a git credential. */
public record GitCredential(StoredSecret secret) {
  public GitLogin login() {
    return requireNonNull(secret.git());
  }

  /** Its name in an error. */
  public String description() {
    StoredSecret.Name name = secret.name();
    String shared = name.project() != null ? "the project's" : "the cluster's";
    return "%s credential '%s'"
        .formatted(name.owner() != null ? name.owner() + "'s personal" : shared, name.label());
  }

  /**
   * Its token, or its App's key. Throws if the keyring cannot decrypt it.
   *
   * @param service "worker" or "gateway", for that error
   */
  public String value(Keyring keys, String service) {
    return secret
        .open(keys)
        .map(bytes -> new String(bytes, UTF_8).strip())
        .orElseThrow(
            () ->
                ErrorCode.KEYSET_MISMATCH.exception(
                    "This %s lacks the key %s, which %s is under. Restart it with the gateways' DROVER_KEYSET, or set the credential again."
                        .formatted(service, secret.value().keyId(), description())));
  }

  /** Present if it is a GitHub App's. */
  public Optional<AppCredential> asApp(Keyring keys, String service) {
    GitHubApp app = login().app();
    return app == null
        ? Optional.empty()
        : ForgeSite.of(login())
            .map(
                site ->
                    new AppCredential(
                        secret.key(), description(), site, app, () -> value(keys, service)));
  }
}
