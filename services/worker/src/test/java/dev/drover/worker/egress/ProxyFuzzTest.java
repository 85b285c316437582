package dev.drover.worker.egress;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.platform.config.EgressSettings;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Sends a real proxy damaged requests, and looks at all that its hosts receive. */
class ProxyFuzzTest {
  private static final String KEY = "sk-real-0123456789";
  private static final List<String> PIECES =
      List.of(
          "\r\n",
          "\n",
          "\r",
          " ",
          "\t",
          ":",
          "@",
          "#",
          "?",
          "/",
          "\\",
          "%",
          ".",
          "\0",
          "\u00ff",
          "0",
          "Host: other.test\r\n",
          "Transfer-Encoding: chunked\r\n",
          "Content-Length: 1\r\n",
          "Connection: x-api-key\r\n",
          "x-api-key: sk-foreign\r\n");

  @Test
  void theKeyReachesOnlyItsHostsCredentialHeaderAndNoForeignOneDoes(@TempDir Path directory)
      throws Exception {
    Site model = ProxyRig.plainSite();
    Site listed = ProxyRig.plainSite();
    Site unlisted = ProxyRig.plainSite();
    String rest =
        " HTTP/1.1\r\nHost: %s\r\nx-api-key: "
            + HeldSecret.placeholderFor("KEY")
            + "\r\nContent-Length: 2\r\n\r\n{}";
    SessionRules rules =
        new SessionRules(
            List.of(),
            List.of(HeldSecret.of("KEY", ProxyRig.hosts(model.address()), KEY)),
            List.of(),
            null,
            List.of());
    Random random = new Random(1);
    try (ProxyRig rig =
        new ProxyRig(
            directory,
            EgressSettings.allowing(ProxyRig.hosts(model.address(), listed.address())),
            rules)) {
      for (int round = 0; round < 400; round++) {
        String host = List.of(model, model, listed, unlisted).get(round % 4).address();
        boolean tunnel = !host.equals(unlisted.address()) && random.nextBoolean();
        StringBuilder request =
            new StringBuilder(
                "POST " + (tunnel ? "" : "http://" + host) + "/a?b=c" + rest.formatted(host));
        for (int changes = random.nextInt(3); changes > 0; changes--) {
          int at =
              random.nextBoolean() ? request.indexOf("\n") + 1 : random.nextInt(request.length());
          request.replace(at, at + random.nextInt(2), PIECES.get(random.nextInt(PIECES.size())));
        }
        try (Client client = tunnel ? rig.connect().tunnel(host) : rig.connect()) {
          // Whatever the damaged request still waits for, this ends it.
          client.write(request + "\r\n\r\n" + "? ?\r\n".repeat(9)).firstByteOrEnd();
        }
      }
    }

    assertThat(unlisted.seen).isEmpty();
    assertThat(listed.seen).isNotEmpty().noneMatch(seen -> seen.toString().contains(KEY));
    assertThat(model.seen)
        .anyMatch(seen -> KEY.equals(seen.headers().get("x-api-key")))
        .allSatisfy(
            seen -> {
              assertThat(seen.headers().getAll("x-api-key")).doesNotContain("sk-foreign");
              assertThat(seen.headers().getAll("Host")).doesNotContain("other.test");
              assertThat(seen.uri() + seen.body()).doesNotContain(KEY);
            });
  }
}
