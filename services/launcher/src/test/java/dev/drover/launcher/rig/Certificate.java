package dev.drover.launcher.rig;

import dev.drover.model.Ids;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;

/** A new self-signed certificate for this machine, and its key, in PEM. */
public record Certificate(String pem, String key) {
  public static Certificate make(Machine machine) {
    return make(machine, "ip:127.0.0.1", "-1d");
  }

  /** It is good for 90 days from {@code start}. */
  public static Certificate make(Machine machine, String name, String start) {
    Path file = machine.home.resolve(Ids.random() + ".p12");
    machine
        .exec(
            Path.of(Machine.JAVA).resolveSibling("keytool").toString(),
            "-genkeypair",
            "-keyalg",
            "EC",
            "-alias",
            "it",
            "-dname",
            "CN=" + Ids.random(),
            "-ext",
            "san=" + name,
            "-startdate",
            start,
            "-storepass",
            "password",
            "-keystore",
            file.toString())
        .succeeds();
    try {
      KeyStore store = KeyStore.getInstance(file.toFile(), "password".toCharArray());
      return new Certificate(
          pem("CERTIFICATE", store.getCertificate("it").getEncoded()),
          pem("PRIVATE KEY", store.getKey("it", "password".toCharArray()).getEncoded()));
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException(e);
    }
  }

  private static String pem(String kind, byte[] bytes) {
    return "-----BEGIN %s-----\n%s\n-----END %s-----\n"
        .formatted(kind, Base64.getMimeEncoder().encodeToString(bytes), kind);
  }
}
