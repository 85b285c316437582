package dev.drover.worker.egress;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.net.InetAddresses;
import dev.drover.model.json.Json;
import dev.drover.model.json.MalformedJsonException;
import dev.drover.platform.config.EgressSettings;
import dev.drover.platform.network.Destination;
import dev.drover.platform.network.HostPattern;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;

/**
 * Makes the worker's own requests on behalf of an agent, such as the refresh of a sign-in. They
 * pass a proxy of their own, and so the company's proxy and the rules on private addresses.
 * Thread-safe.
 */
public final class WorkerRequests {
  private static final Duration PATIENCE = Duration.ofSeconds(20);
  private static final int MAX_REPLY_BYTES = 64 * 1024;

  private final EgressProxy proxy;
  private final EgressSettings settings;

  public WorkerRequests(EgressProxy proxy, EgressSettings settings) {
    this.proxy = proxy;
    this.settings = settings;
  }

  /**
   * Blocks. Throws unless the reply is a JSON object with the status 200. No message quotes a body.
   */
  public ObjectNode post(URI url, ObjectNode body) throws IOException {
    Destination host =
        Destination.of(url).orElseThrow(() -> new IOException("Its URL is not valid."));
    try (SessionProxy own = proxy.open()) {
      int port = own.serveOnLoopback(List.of(HostPattern.exactly(host)), List.of());
      HttpRequest request =
          HttpRequest.newBuilder(url)
              .timeout(PATIENCE)
              .header("Content-Type", "application/json")
              .header("Accept", "application/json")
              .header("User-Agent", "drover")
              .POST(HttpRequest.BodyPublishers.ofByteArray(Json.bytes(body)))
              .build();
      // Closing the proxy ends a reply that stalls.
      CompletableFuture.delayedExecutor(2 * PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
          .execute(own::close);
      HttpResponse<InputStream> reply =
          clientThrough(port).send(request, HttpResponse.BodyHandlers.ofInputStream());
      try (InputStream bytes = reply.body()) {
        if (reply.statusCode() != 200) {
          throw new IOException(host + " answered with the status " + reply.statusCode() + ".");
        }
        return Json.parseObject(bytes.readNBytes(MAX_REPLY_BYTES));
      }
    } catch (MalformedJsonException e) {
      throw new IOException(host + " did not answer in JSON.");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException("It was interrupted.", e);
    }
  }

  private TrustManager[] trusted() throws GeneralSecurityException, IOException {
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    for (X509Certificate certificate : TrustedCertificates.load(settings.caFile()).certificates()) {
      store.setCertificateEntry("authority-" + store.size(), certificate);
    }
    TrustManagerFactory managers =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    managers.init(store);
    return managers.getTrustManagers();
  }

  private HttpClient clientThrough(int port) throws IOException {
    try {
      SSLContext tls = SSLContext.getInstance("TLS");
      tls.init(null, trusted(), null);
      return HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(
              ProxySelector.of(new InetSocketAddress(InetAddresses.forString("127.0.0.1"), port)))
          .sslContext(tls)
          .build();
    } catch (GeneralSecurityException e) {
      throw new IOException("TLS is not to be had.", e);
    }
  }
}
