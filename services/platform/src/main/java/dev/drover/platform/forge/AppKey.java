package dev.drover.platform.forge;

import static java.math.BigInteger.ONE;

import dev.drover.model.DroverException;
import dev.drover.model.internal.ErrorCode;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.Key;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.interfaces.RSAPrivateCrtKey;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a GitHub App's private key. Pure, and quick enough for an event loop. */
public final class AppKey {
  private static final int MAX_CHARS = 16 * 1024;
  private static final int MIN_BITS = 2048;
  private static final Pattern BEGIN = Pattern.compile("-----BEGIN ([A-Z0-9 ]{1,40})-----");

  /** The JDK reads PKCS#1 only from a key that says it has that format. */
  private static final class Pkcs1 implements PrivateKey {
    private static final long serialVersionUID = 1L;

    private final byte[] der;

    Pkcs1(byte[] der) {
      this.der = der;
    }

    @Override
    public String getAlgorithm() {
      return "RSA";
    }

    @Override
    public String getFormat() {
      return "PKCS#1";
    }

    @Override
    public byte[] getEncoded() {
      return der.clone();
    }
  }

  private AppKey() {}

  public static boolean looksLikeOne(String text) {
    return BEGIN.matcher(text).find();
  }

  /**
   * Takes PKCS#1, as GitHub gives it, or PKCS#8. The lines may end in any way, also in a space or a
   * spelled-out {@code \n}, as when the key was kept in a variable. Throws a {@link
   * DroverException} that quotes none of the text.
   */
  public static PrivateKey parse(String pem) {
    if (pem.isBlank()) {
      throw refusal("is empty");
    }
    Matcher begin = BEGIN.matcher(pem);
    if (pem.length() > MAX_CHARS || !begin.find()) {
      throw refusal("is not a key in PEM, which begins with -----BEGIN RSA PRIVATE KEY-----");
    }
    String label = begin.group(1);
    if (label.startsWith("ENCRYPTED") || pem.contains("Proc-Type: 4,ENCRYPTED")) {
      throw refusal("has a passphrase");
    }
    boolean isPkcs1 = label.equals("RSA PRIVATE KEY");
    if (!isPkcs1 && !label.equals("PRIVATE KEY")) {
      throw refusal("is marked '%s', and must be an RSA PRIVATE KEY".formatted(label));
    }
    int end = pem.indexOf("-----END " + label + "-----", begin.end());
    if (end < 0) {
      throw refusal("is cut off before its END line");
    }
    String base64 = pem.substring(begin.end(), end).replaceAll("\\\\[nr]|[\\h\\v]", "");
    if (BEGIN.matcher(pem).find(end)) {
      throw refusal("holds more than one key or certificate");
    }
    try {
      byte[] der = Base64.getDecoder().decode(base64);
      KeyFactory rsa = KeyFactory.getInstance("RSA");
      Key key =
          isPkcs1
              ? rsa.translateKey(new Pkcs1(der))
              : rsa.generatePrivate(new PKCS8EncodedKeySpec(der));
      if (key instanceof RSAPrivateCrtKey parts && fitTogether(parts)) {
        if (parts.getModulus().bitLength() < MIN_BITS) {
          throw refusal("has fewer than " + MIN_BITS + " bits");
        }
        return parts;
      }
    } catch (GeneralSecurityException | IllegalArgumentException | ArithmeticException damaged) {
      // Its message might quote the key.
    }
    throw refusal("is damaged, or is no RSA key");
  }

  /** A mistyped character leaves a key that parses, and cannot sign. */
  private static boolean fitTogether(RSAPrivateCrtKey key) {
    BigInteger p = key.getPrimeP();
    BigInteger q = key.getPrimeQ();
    BigInteger e = key.getPublicExponent();
    return p.multiply(q).equals(key.getModulus())
        && e.multiply(key.getPrimeExponentP()).mod(p.subtract(ONE)).equals(ONE)
        && e.multiply(key.getPrimeExponentQ()).mod(q.subtract(ONE)).equals(ONE)
        && q.multiply(key.getCrtCoefficient()).mod(p).equals(ONE);
  }

  private static DroverException refusal(String cause) {
    return ErrorCode.INVALID_REQUEST.exception(
        "The GitHub App's private key %s. Give the whole .pem file that the App's settings make under 'Private keys'."
            .formatted(cause));
  }
}
