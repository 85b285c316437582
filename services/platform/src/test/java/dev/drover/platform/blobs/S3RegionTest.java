package dev.drover.platform.blobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The environment names eu-west-1. A stub answers by the region that a request is signed for. */
class S3RegionTest {
  @TempDir Path drafts;
  private final List<String> heard = new CopyOnWriteArrayList<>();
  private HttpServer server;

  @BeforeEach
  void start() throws IOException {
    System.setProperty("aws.region", "eu-west-1");
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.start();
  }

  @AfterEach
  void stop() {
    System.clearProperty("aws.region");
    server.stop(0);
  }

  @Test
  void aBucketThatAnEarlierReleaseMadeIsStillUsed() {
    try (ObjectStore store = connect(null, Map.of("eu-west-1", 301, "us-east-1", 200))) {
      store.delete("key");
    }
    assertThat(heard).containsExactly("HEAD eu-west-1", "HEAD us-east-1", "DELETE us-east-1");
  }

  @Test
  void noBucketIsMadeOutsideTheEnvironmentsRegionAndTheFirstFailureIsTold() {
    assertThatThrownBy(() -> connect(null, Map.of("eu-west-1", 403, "us-east-1", 404)))
        .hasMessageContaining("it refused the keys");
    assertThat(heard).containsExactly("HEAD eu-west-1", "HEAD us-east-1");
  }

  @Test
  void aRegionThatIsSetIsTheOnlyOneAsked() {
    assertThatThrownBy(() -> connect("eu-west-1", Map.of("eu-west-1", 301, "us-east-1", 200)))
        .hasMessageContaining("it answered 301");
    assertThat(heard).containsExactly("HEAD eu-west-1");
  }

  private ObjectStore connect(@Nullable String region, Map<String, Integer> statusByRegion) {
    server.createContext(
        "/",
        exchange -> {
          String signedFor =
              exchange.getRequestHeaders().getFirst("Authorization").split("/", -1)[2];
          heard.add(exchange.getRequestMethod() + " " + signedFor);
          exchange.getResponseHeaders().set("Connection", "close");
          exchange.sendResponseHeaders(statusByRegion.getOrDefault(signedFor, 400), -1);
          exchange.close();
        });
    URI endpoint = URI.create("http://127.0.0.1:" + server.getAddress().getPort());
    return S3Store.connect(new S3Settings(endpoint, "bucket", region, "key", "secret"), drafts);
  }
}
