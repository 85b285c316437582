package dev.drover.worker.egress;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import dev.drover.platform.network.Destination;
import io.vertx.core.net.KeyCertOptions;
import java.io.IOException;
import java.math.BigInteger;
import java.net.InetAddress;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.KeyManagerFactory;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/**
 * Signs the certificates that the proxy shows for the hosts whose TLS it opens. Its key is made at
 * each start and is never written, so no sandbox can find it. Thread-safe; its methods may block.
 */
final class CertificateAuthority {
  private static final X500Name NAME = new X500Name("O=Drover,CN=Drover egress proxy");
  private static final Duration OWN_LIFE = Duration.ofDays(3650);
  private static final Duration HOST_LIFE = Duration.ofDays(30);
  private static final int MAX_HOSTS = 1000;

  private final KeyPair own = newKeys();
  private final KeyPair ofHosts = newKeys();
  private final X509Certificate certificate;
  private final LoadingCache<Destination, KeyCertOptions> identities =
      CacheBuilder.newBuilder()
          .maximumSize(MAX_HOSTS)
          .expireAfterWrite(Duration.ofDays(1))
          .build(CacheLoader.from(this::issue));

  CertificateAuthority() {
    certificate =
        sign(
            NAME,
            own,
            OWN_LIFE,
            draft ->
                draft
                    .addExtension(Extension.basicConstraints, true, new BasicConstraints(0))
                    .addExtension(
                        Extension.keyUsage,
                        true,
                        new KeyUsage(KeyUsage.keyCertSign | KeyUsage.cRLSign)));
  }

  X509Certificate certificate() {
    return certificate;
  }

  KeyCertOptions identityFor(Destination destination) {
    return identities.getUnchecked(destination);
  }

  private KeyCertOptions issue(Destination destination) {
    Optional<InetAddress> address = destination.address();
    List<GeneralName> names = new ArrayList<>();
    names.add(
        new GeneralName(
            address.isPresent() ? GeneralName.iPAddress : GeneralName.dNSName, destination.host()));
    if (address.filter(InetAddress::isLoopbackAddress).isPresent()) {
      names.add(new GeneralName(GeneralName.dNSName, "localhost"));
    }
    X509Certificate issued =
        sign(
            new X500Name("O=Drover,CN=Drover egress host"),
            ofHosts,
            HOST_LIFE,
            draft ->
                draft
                    .addExtension(
                        Extension.subjectAlternativeName,
                        false,
                        new GeneralNames(names.toArray(GeneralName[]::new)))
                    .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.digitalSignature))
                    .addExtension(
                        Extension.extendedKeyUsage,
                        false,
                        new ExtendedKeyUsage(KeyPurposeId.id_kp_serverAuth)));
    try {
      char[] noPassword = {};
      KeyStore store = KeyStore.getInstance("JKS");
      store.load(null, null);
      store.setKeyEntry(
          "host", ofHosts.getPrivate(), noPassword, new X509Certificate[] {issued, certificate});
      KeyManagerFactory keys =
          KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
      keys.init(store, noPassword);
      return KeyCertOptions.wrap(keys);
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException("Cannot keep a certificate in memory", e);
    }
  }

  private interface Purpose {
    void addTo(X509v3CertificateBuilder draft) throws IOException;
  }

  /** Strict clients, such as Python's, want the two key identifiers. */
  private X509Certificate sign(X500Name subject, KeyPair keys, Duration life, Purpose purpose) {
    Instant from = Instant.now().minus(Duration.ofDays(1));
    try {
      JcaX509ExtensionUtils identifiers = new JcaX509ExtensionUtils();
      X509v3CertificateBuilder draft =
          new JcaX509v3CertificateBuilder(
                  NAME,
                  new BigInteger(127, new SecureRandom()),
                  Date.from(from),
                  Date.from(from.plus(life)),
                  subject,
                  keys.getPublic())
              .addExtension(
                  Extension.subjectKeyIdentifier,
                  false,
                  identifiers.createSubjectKeyIdentifier(keys.getPublic()))
              .addExtension(
                  Extension.authorityKeyIdentifier,
                  false,
                  identifiers.createAuthorityKeyIdentifier(own.getPublic()));
      purpose.addTo(draft);
      return new JcaX509CertificateConverter()
          .getCertificate(
              draft.build(new JcaContentSignerBuilder("SHA256withECDSA").build(own.getPrivate())));
    } catch (GeneralSecurityException | IOException | OperatorCreationException e) {
      throw new IllegalStateException("Cannot sign a certificate", e);
    }
  }

  private static KeyPair newKeys() {
    try {
      KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
      generator.initialize(256);
      return generator.generateKeyPair();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("This JVM makes no elliptic-curve keys", e);
    }
  }
}
