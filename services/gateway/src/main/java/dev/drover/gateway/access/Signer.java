package dev.drover.gateway.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.Ids;
import dev.drover.model.json.Json;
import java.security.MessageDigest;
import java.util.HexFormat;

/** Signs with the admin token, which every gateway has and Kafka does not. */
final class Signer {

  private final byte[] key;

  Signer(String adminToken) {
    key = Ids.sha256().digest(adminToken.getBytes(UTF_8));
  }

  /** 64 hex digits. No two different lists give the same input. */
  String sign(String... parts) {
    return HexFormat.of().formatHex(Hmac.sha256(key, Json.bytes(parts)));
  }

  /** Takes as long for any difference. */
  static boolean areEqual(String one, String other) {
    return MessageDigest.isEqual(one.getBytes(UTF_8), other.getBytes(UTF_8));
  }
}
