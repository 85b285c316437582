package dev.drover.launcher.program;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.DroverException;
import dev.drover.platform.config.TextFile;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;

/** Adds a company's own certificate authorities to the JDK's. */
public final class Trust {
  private Trust() {}

  /** {@code pem} may hold several. */
  public static void add(Path pem) {
    try {
      List<Certificate> authorities =
          new ArrayList<>(
              CertificateFactory.getInstance("X.509")
                  .generateCertificates(
                      new ByteArrayInputStream(TextFile.read(pem).getBytes(UTF_8))));
      if (authorities.isEmpty()) {
        throw new GeneralSecurityException("The file is empty");
      }
      TrustManagerFactory trust =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init((KeyStore) null);
      authorities.addAll(
          List.of(((X509TrustManager) trust.getTrustManagers()[0]).getAcceptedIssuers()));
      KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
      store.load(null, null);
      for (Certificate authority : authorities) {
        store.setCertificateEntry("authority-" + store.size(), authority);
      }
      trust.init(store);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, trust.getTrustManagers(), null);
      SSLContext.setDefault(context);
      HttpsURLConnection.setDefaultSSLSocketFactory(context.getSocketFactory());
    } catch (GeneralSecurityException | IOException e) {
      throw new DroverException(
          "invalid_config", "DROVER_CA names " + pem + ", which holds no certificate in PEM.", e);
    }
  }
}
