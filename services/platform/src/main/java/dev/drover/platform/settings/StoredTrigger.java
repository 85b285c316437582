package dev.drover.platform.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.secrets.Keyring;
import dev.drover.platform.secrets.Sealed;

/**
 * The secret of an automation's trigger.
 *
 * @param stamp the automation's
 */
public record StoredTrigger(int v, String stamp, Sealed secret) implements Setting {
  static final String KIND = "trigger/";

  public static StoredTrigger of(String stamp, String secret, Keyring keys) {
    return new StoredTrigger(FORMAT, stamp, keys.seal(secret.getBytes(UTF_8), keyOf(stamp)));
  }

  public static String keyOf(String stamp) {
    return KIND + stamp;
  }

  /** Throws a {@link DroverException} if its key is not in the keyset. */
  public String open(Keyring keys) {
    return keys.open(secret, key())
        .map(bytes -> new String(bytes, UTF_8))
        .orElseThrow(
            () ->
                ErrorCode.KEYSET_MISMATCH.exception(
                    "A gateway lacks the key %s, which a trigger's secret is under. Restore its keyset, or renew that secret."
                        .formatted(secret.keyId())));
  }

  /** Under the primary key. */
  public StoredTrigger resealed(Keyring keys) {
    return of(stamp, open(keys), keys);
  }

  @Override
  public String key() {
    return keyOf(stamp);
  }
}
