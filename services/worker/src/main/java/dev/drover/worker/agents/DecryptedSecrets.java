package dev.drover.worker.agents;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.platform.network.HostPattern;
import dev.drover.platform.secrets.Keyring;
import dev.drover.platform.settings.StoredSecret;
import dev.drover.platform.settings.StoredSettings;
import dev.drover.worker.egress.HeldSecret;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The cluster's secrets for agents and the projects' own, decrypted with this worker's keyset.
 * Immutable.
 */
final class DecryptedSecrets {
  /** {@code content} is absent if this worker's keyset cannot open it. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Secret(StoredSecret stored, byte @Nullable [] content) {
    String label() {
      return stored.name().label();
    }

    boolean isFile() {
      return stored.name().file();
    }

    boolean isBound() {
      return !isFile() && !stored.hosts().isEmpty();
    }

    /** Its placeholder differs from that of an agent's key of the same name. */
    BoundSecret bound() {
      return new BoundSecret(
          label(),
          HeldSecret.placeholderFor(stored.name().id()),
          stored.hosts().stream().flatMap(host -> HostPattern.parse(host).stream()).toList(),
          text(),
          stored.name().owner() != null);
    }

    String text() {
      return content == null ? "" : new String(content, UTF_8);
    }

    @Override
    public String toString() {
      return label();
    }
  }

  private final List<Secret> secrets;

  DecryptedSecrets(StoredSettings stored, Keyring keys) {
    secrets =
        stored.secrets().stream()
            .filter(secret -> !secret.name().scoped())
            .map(secret -> open(secret, keys))
            .toList();
  }

  static Secret open(StoredSecret secret, Keyring keys) {
    return new Secret(secret, secret.open(keys).orElse(null));
  }

  List<Secret> ofAgent(String id) {
    return secrets.stream().filter(secret -> id.equals(secret.stored().name().agent())).toList();
  }

  List<Secret> ofProject(String id) {
    return secrets.stream().filter(secret -> id.equals(secret.stored().name().project())).toList();
  }

  /** The sentence for secrets that cannot all be opened. */
  static Optional<String> problemWith(List<Secret> secrets) {
    return secrets.stream()
        .filter(secret -> secret.content() == null)
        .findFirst()
        .map(
            secret ->
                "The worker cannot decrypt %s, which is under the key %s. Give it the gateways' DROVER_KEYSET."
                    .formatted(secret.label(), secret.stored().value().keyId()));
  }

  /** The sentence for secrets of which one has hosts, on a worker that has no egress proxy. */
  static Optional<String> problemWithoutProxy(List<Secret> secrets) {
    return secrets.stream()
        .filter(Secret::isBound)
        .findFirst()
        .map(
            secret ->
                "The secret %s has hosts, and only an egress proxy can keep it outside the sandbox. Set sandbox.egress on the worker, or remove the secret."
                    .formatted(secret.label()));
  }
}
