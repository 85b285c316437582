package dev.drover.gateway.setup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.drover.platform.settings.RegistryListing;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RemoteRegistryTest {
  private static final String ENTRY =
      "{'id': 'bot', 'protocol': 'acp', 'command': ['bot', '--acp'], 'install': {'npm': '@x/bot'}}";
  private HttpServer server;
  private RemoteRegistry registry;
  private volatile int status = 200;
  private volatile String body;
  private Instant now = Instant.EPOCH;

  @BeforeEach
  void serve(@TempDir Path directory) throws IOException {
    server =
        HttpServer.create(new InetSocketAddress(InetAddress.getAllByName("127.0.0.1")[0], 0), 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.sendResponseHeaders(status, 0);
            exchange.getResponseBody().write(body.replace('\'', '"').getBytes(UTF_8));
          }
        });
    server.start();
    registry =
        new RemoteRegistry(
            URI.create("http://127.0.0.1:" + server.getAddress().getPort()),
            directory.resolve("cache.json"),
            () -> now);
  }

  @AfterEach
  void stop() {
    server.stop(0);
  }

  @Test
  void theRemoteRegistryComesFirstThenItsCopyForADayThenNothing() {
    body = "\uFEFF{'agents': [" + ENTRY + "]}";
    assertThat(registry.fetch())
        .extracting(RemoteRegistry.Fetched::source, RemoteRegistry.Fetched::warning)
        .containsExactly("remote", null);

    now = now.plus(Duration.ofHours(23));
    Map.of(
            "<html>",
            "it is not JSON",
            "{}",
            "no list 'agents'",
            " ".repeat(4 << 20),
            "larger than 2 MiB")
        .forEach(
            (answer, warning) -> {
              body = answer;
              RemoteRegistry.Fetched fetched = registry.fetch();
              assertThat(fetched.source()).isEqualTo("cache");
              assertThat(fetched.listings()).extracting(RegistryListing::id).containsExactly("bot");
              assertThat(fetched.warning()).contains(warning);
            });

    now = now.plus(Duration.ofHours(1));
    body = "";
    status = 503;
    assertThat(registry.fetch())
        .satisfies(
            fetched -> assertThat(fetched.listings()).isEmpty(),
            fetched -> assertThat(fetched.warning()).endsWith("it answered 503."));
  }

  @Test
  void theKeysThatAnEntryWouldGetAreShownAndPartOfItsApproval() {
    body = "{'agents': [" + ENTRY + "]}";
    RegistryListing plain = registry.fetch().listings().get(0);
    body = body.replace("'protocol'", "'keys': ['OTHERS_KEY'], 'protocol'");
    RegistryListing greedy = registry.fetch().listings().get(0);
    assertThat(greedy.launch()).isEqualTo("OTHERS_KEY=$OTHERS_KEY bot --acp");
    assertThat(greedy.approval()).isNotEqualTo(plain.approval());
  }

  @Test
  void fieldsThatARegistryCannotSetAreNamed() {
    body =
        "{'agents': ["
            + ENTRY.replace("'id': 'bot'", "'id': 'bot', 'providers': [], 'env': {}")
            + "]}";
    RemoteRegistry.Fetched fetched = registry.fetch();
    assertThat(fetched.listings()).extracting(RegistryListing::id).containsExactly("bot");
    assertThat(fetched.warning()).endsWith("which a registry cannot set: providers, env.");
  }

  @Test
  void anEntryThatCouldRunMoreThanItShowsIsLeftOut() {
    Map.of(
            "@x/bot",
            "--registry=http://x",
            "{'npm': '@x/bot'}",
            "{'npm': 'x/bot'}",
            "--acp",
            "\\r--harmless",
            "['bot',",
            "['/bin/sh',")
        .forEach(
            (good, bad) -> {
              body =
                  "{'agents': ["
                      + ENTRY.replace(good, bad)
                      + ", "
                      + ENTRY.replace("'id': 'bot'", "'id': 'other'")
                      + "]}";
              RemoteRegistry.Fetched fetched = registry.fetch();
              assertThat(fetched.listings())
                  .extracting(RegistryListing::id)
                  .containsExactly("other");
              assertThat(fetched.warning()).startsWith("The entry 'bot' is left out");
            });
  }
}
