package dev.drover.worker.egress;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.model.json.Json;
import dev.drover.model.json.MalformedJsonException;
import dev.drover.platform.network.Destination;
import dev.drover.platform.network.HostPattern;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Makes the worker's own requests on behalf of an agent, such as the refresh of a sign-in. They
 * pass a proxy of their own, and so the company's proxy and the rules on private addresses.
 * Thread-safe.
 */
public final class ProxiedRequests {
  private static final Duration PATIENCE = Duration.ofSeconds(20);
  private static final int MAX_REPLY_BYTES = 64 * 1024;

  private final EgressProxy proxy;

  public ProxiedRequests(EgressProxy proxy) {
    this.proxy = proxy;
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
          proxy.clientThrough(port).send(request, HttpResponse.BodyHandlers.ofInputStream());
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
}
