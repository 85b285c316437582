package dev.drover.gateway.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.Ids;
import dev.drover.model.json.Json;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HexFormat;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Signs with the admin token, which every gateway has and Kafka does not. */
final class Signer {
  private static final String ALGORITHM = "HmacSHA256";

  private final SecretKeySpec key;

  Signer(String adminToken) {
    key = new SecretKeySpec(Ids.sha256().digest(adminToken.getBytes(UTF_8)), ALGORITHM);
  }

  /** 64 hex digits. No two different lists give the same input. */
  String sign(String... parts) {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(key);
      return HexFormat.of().formatHex(mac.doFinal(Json.bytes(parts)));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Every JDK has " + ALGORITHM, e);
    }
  }

  /** Takes as long for any difference. */
  static boolean areEqual(String one, String other) {
    return MessageDigest.isEqual(one.getBytes(UTF_8), other.getBytes(UTF_8));
  }
}
