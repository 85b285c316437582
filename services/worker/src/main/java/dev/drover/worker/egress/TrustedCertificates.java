package dev.drover.worker.egress;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.agent.sandbox.ProxyRoute;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.disk.Disk;
import io.vertx.core.net.TrustOptions;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.jspecify.annotations.Nullable;

/** The authorities that the proxy and its sandboxes trust. Immutable; its methods block. */
record TrustedCertificates(List<X509Certificate> certificates) {
  /** This JVM's, and those in the operator's file. */
  static TrustedCertificates load(@Nullable Path caFile) {
    X509TrustManager usual = (X509TrustManager) managersOf(null).getTrustManagers()[0];
    return new TrustedCertificates(List.of(usual.getAcceptedIssuers()))
        .and(caFile == null ? List.of() : read(caFile));
  }

  TrustedCertificates and(List<X509Certificate> more) {
    return new TrustedCertificates(Stream.concat(certificates.stream(), more.stream()).toList());
  }

  TrustOptions options() {
    return TrustOptions.wrap(managersOf(store()));
  }

  SSLContext context() {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, managersOf(store()).getTrustManagers(), null);
      return context;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("This JVM has no TLS", e);
    }
  }

  /** Writes the files that a {@link ProxyRoute} names. */
  void writeTo(Path directory) {
    StringWriter pem = new StringWriter();
    ByteArrayOutputStream keyStore = new ByteArrayOutputStream();
    try (JcaPEMWriter writer = new JcaPEMWriter(pem)) {
      for (X509Certificate certificate : certificates) {
        writer.writeObject(certificate);
      }
      store().store(keyStore, ProxyRoute.KEY_STORE_PASSWORD.toCharArray());
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException("Cannot encode the certificates", e);
    }
    Disk.privateDirectory(directory);
    Disk.writeAtomically(
        directory.resolve(ProxyRoute.PEM_FILE), pem.toString().getBytes(UTF_8), false);
    Disk.writeAtomically(directory.resolve(ProxyRoute.PKCS12_FILE), keyStore.toByteArray(), false);
  }

  private static List<X509Certificate> read(Path file) {
    String advice =
        "sandbox.egress.caFile must hold certificates in PEM, and %s holds none that can be read."
            .formatted(file);
    try {
      List<X509Certificate> found =
          CertificateFactory.getInstance("X.509")
              .generateCertificates(new ByteArrayInputStream(Disk.read(file)))
              .stream()
              .map(X509Certificate.class::cast)
              .toList();
      if (found.isEmpty()) {
        throw ErrorCode.INVALID_CONFIG.exception(advice);
      }
      return found;
    } catch (GeneralSecurityException malformed) {
      throw ErrorCode.INVALID_CONFIG.exception(advice);
    }
  }

  private KeyStore store() {
    try {
      KeyStore store = KeyStore.getInstance("PKCS12");
      store.load(null, null);
      for (X509Certificate certificate : certificates) {
        store.setCertificateEntry("authority-" + store.size(), certificate);
      }
      return store;
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException("Cannot keep certificates in memory", e);
    }
  }

  /** With no store, they trust what this JVM does. */
  private static TrustManagerFactory managersOf(@Nullable KeyStore store) {
    try {
      TrustManagerFactory managers =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      managers.init(store);
      return managers;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Cannot read this JVM's trusted certificates", e);
    }
  }
}
