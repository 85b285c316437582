package dev.drover.platform.secrets;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.crypto.tink.Aead;
import com.google.crypto.tink.InsecureSecretKeyAccess;
import com.google.crypto.tink.KeysetHandle;
import com.google.crypto.tink.RegistryConfiguration;
import com.google.crypto.tink.TinkProtoKeysetFormat;
import com.google.crypto.tink.aead.AeadConfig;
import com.google.crypto.tink.aead.PredefinedAeadParameters;
import dev.drover.model.internal.ErrorCode;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A Tink keyset of AES-256-GCM keys. The primary one seals, and any of them opens. Immutable. */
public final class Keyring {
  /** Of a service that was given no keyset. */
  public static final Keyring NONE = new Keyring(null);

  /** What to say of that. */
  public static final String MISSING =
      "Secrets need a keyset. Make one with 'drover keyset create', and give it to every gateway and worker as DROVER_KEYSET.";

  private final @Nullable KeysetHandle keyset;

  @FunctionalInterface
  private interface Crypto<T> {
    T run() throws GeneralSecurityException;
  }

  private Keyring(@Nullable KeysetHandle keyset) {
    this.keyset = keyset;
  }

  /** Reads what {@link #export} wrote. {@code origin} says where the text is from. */
  public static Keyring parse(String text, String origin) {
    try {
      AeadConfig.register();
      Keyring parsed =
          new Keyring(
              TinkProtoKeysetFormat.parseKeyset(
                  Base64.getUrlDecoder().decode(text.strip()),
                  InsecureSecretKeyAccess.get(),
                  RegistryConfiguration.get()));
      parsed.primitive();
      return parsed;
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      throw ErrorCode.INVALID_CONFIG.exception(
          origin + " holds no keyset. Copy it again, whole, as 'drover keyset create' printed it.");
    }
  }

  /** These keys, and a new one as the primary. */
  public Keyring withNewKey() {
    return surely(
        () -> {
          AeadConfig.register();
          return new Keyring(
              (keyset == null ? KeysetHandle.newBuilder() : KeysetHandle.newBuilder(keyset))
                  .addEntry(
                      KeysetHandle.generateEntryFromParameters(PredefinedAeadParameters.AES256_GCM)
                          .withRandomId()
                          .makePrimary())
                  .build());
        });
  }

  /** The primary key alone. */
  public Keyring pruned() {
    return surely(
        () ->
            new Keyring(
                KeysetHandle.newBuilder()
                    .addEntry(KeysetHandle.importKey(keys().getPrimary().getKey()).makePrimary())
                    .build()));
  }

  /** One line, which is as secret as all that it can open. */
  public String export() {
    return surely(
        () ->
            Base64.getUrlEncoder()
                .withoutPadding()
                .encodeToString(
                    TinkProtoKeysetFormat.serializeKeyset(
                        keys(), InsecureSecretKeyAccess.get(), RegistryConfiguration.get())));
  }

  /** Ids are random, and say nothing of their keys. */
  public List<String> keyIds() {
    return keyset == null
        ? List.of()
        : IntStream.range(0, keyset.size()).mapToObj(keyset::getAt).map(Keyring::idOf).toList();
  }

  public String primaryId() {
    return idOf(keys().getPrimary());
  }

  /** It opens only with the same {@code context}, so it cannot be moved to another record. */
  public Sealed seal(byte[] secret, String context) {
    return surely(
        () ->
            new Sealed(
                primaryId(),
                Base64.getEncoder()
                    .encodeToString(aead().encrypt(secret, context.getBytes(UTF_8)))));
  }

  /** Empty if its key is not here, or it has been tampered with. */
  public Optional<byte[]> open(Sealed sealed, String context) {
    try {
      return keyset == null
          ? Optional.empty()
          : Optional.of(
              aead()
                  .decrypt(
                      Base64.getDecoder().decode(sealed.ciphertext()), context.getBytes(UTF_8)));
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  /** For many messages that are never stored. */
  public Aead aead() {
    return surely(this::primitive);
  }

  private Aead primitive() throws GeneralSecurityException {
    return keys().getPrimitive(RegistryConfiguration.get(), Aead.class);
  }

  private KeysetHandle keys() {
    if (keyset == null) {
      throw ErrorCode.NO_KEYSET.exception(MISSING);
    }
    return keyset;
  }

  private static String idOf(KeysetHandle.Entry key) {
    return HexFormat.of().toHexDigits(key.getId());
  }

  private static <T> T surely(Crypto<T> work) {
    try {
      return work.run();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Every JDK has AES-GCM", e);
    }
  }
}
