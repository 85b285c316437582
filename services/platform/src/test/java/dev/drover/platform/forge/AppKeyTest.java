package dev.drover.platform.forge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.model.DroverException;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class AppKeyTest {
  /** What PKCS#8 puts before an RSA key in PKCS#1. */
  private static final int PKCS8_HEADER_BYTES = 26;

  private static PrivateKey key;
  private static byte[] pkcs1;

  @BeforeAll
  static void makeKey() throws GeneralSecurityException {
    key = newKey("RSA", 2048);
    pkcs1 = Arrays.copyOfRange(key.getEncoded(), PKCS8_HEADER_BYTES, key.getEncoded().length);
  }

  @Test
  void bothFormsGiveTheKeyHoweverTheirLinesEnd() {
    for (String pem :
        List.of(pem("RSA PRIVATE KEY", pkcs1), pem("PRIVATE KEY", key.getEncoded()))) {
      for (String lineEnd : List.of("\n", "\r\n", "\r", " ", "\\n", "\u00a0\n  ", "")) {
        assertThat(AppKey.parse(pem.replace("\n", lineEnd))).isEqualTo(key);
      }
      assertThat(AppKey.parse("\uFEFF\nBag Attributes\n" + pem + "\n\n")).isEqualTo(key);
    }
  }

  @Test
  void aRefusalNamesTheCauseAndQuotesNothing() throws GeneralSecurityException {
    String pem = pem("RSA PRIVATE KEY", pkcs1);
    byte[] mistyped = pkcs1.clone();
    mistyped[mistyped.length - 200] ^= 1;

    assertRefused("\n", "is empty");
    assertRefused("ghp_a-token", "is not a key in PEM");
    assertRefused(pem.substring(0, 900), "is cut off");
    assertRefused(pem + pem, "more than one");
    assertRefused(pem("RSA PRIVATE KEY", mistyped), "is damaged");
    assertRefused(pem("RSA PRIVATE KEY", Arrays.copyOf(pkcs1, 600)), "is damaged");
    assertRefused(pem("RSA PRIVATE KEY", new byte[0]), "is damaged");
    assertRefused(pem.replaceFirst("\n", "\n*"), "is damaged");
    assertRefused(pem.replaceFirst("\n", "\nProc-Type: 4,ENCRYPTED\n"), "passphrase");
    assertRefused(pem("ENCRYPTED PRIVATE KEY", pkcs1), "passphrase");
    assertRefused(pem("PUBLIC KEY", pkcs1), "is marked 'PUBLIC KEY'");
    assertRefused(pem("OPENSSH PRIVATE KEY", pkcs1), "is marked 'OPENSSH PRIVATE KEY'");
    assertRefused(pem("PRIVATE KEY", newKey("EC", 256).getEncoded()), "no RSA key");
    assertRefused(pem("PRIVATE KEY", newKey("RSA", 1024).getEncoded()), "fewer than 2048 bits");
  }

  private static void assertRefused(String text, String cause) {
    assertThatThrownBy(() -> AppKey.parse(text))
        .isInstanceOf(DroverException.class)
        .hasNoCause()
        .hasMessageContaining(cause)
        .message()
        .doesNotContainPattern("[\\w+/]{20}|a-token");
  }

  private static String pem(String label, byte[] der) {
    return "-----BEGIN %s-----\n%s\n-----END %1$s-----\n"
        .formatted(label, Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der));
  }

  private static PrivateKey newKey(String algorithm, int bits) throws GeneralSecurityException {
    KeyPairGenerator generator = KeyPairGenerator.getInstance(algorithm);
    generator.initialize(bits);
    return generator.generateKeyPair().getPrivate();
  }
}
