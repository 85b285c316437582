package dev.drover.worker.egress;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.buffer.Buffer;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import org.junit.jupiter.api.Test;

/** The proxy's readers give the same answer however the bytes are cut. */
class StreamReadersTest {
  @Test
  void noCutOfAReplyShowsASecretOrLosesAByte() {
    Random random = new Random(1);
    List<String> secrets = List.of("ababababc", "bbbbbbbbbbbé");
    for (int trial = 0; trial < 2000; trial++) {
      List<String> parts = List.of("ababababc", "bbbbbbbbbbbé", "ab", "b", "c", "é", " ");
      String text =
          random.ints(12, 0, parts.size()).mapToObj(parts::get).collect(Collectors.joining());
      Buffer whole = Buffer.buffer(text);
      SecretMask mask = new SecretMask(secrets);
      Buffer passed = Buffer.buffer();
      for (int at = 0, end; at < whole.length(); at = end) {
        end = Math.min(whole.length(), at + 1 + random.nextInt(15));
        passed.appendBuffer(mask.next(whole.getBuffer(at, end)));
      }

      assertThat(passed.appendBuffer(mask.rest()))
          .hasToString(
              text.replace(secrets.get(0), "*".repeat(9)).replace(secrets.get(1), "*".repeat(13)));
    }
  }

  @Test
  void aClientHelloIsUnfinishedUntilItsLastByteAndSurvivesAnyDamage() throws Exception {
    SSLEngine engine = SSLContext.getDefault().createSSLEngine("site.example", 443);
    engine.setUseClientMode(true);
    ByteBuffer written = ByteBuffer.allocate(1 << 16);
    engine.wrap(ByteBuffer.allocate(0), written);
    byte[] hello = Arrays.copyOf(written.array(), written.position());

    assertThat(Greeting.of(hello)).isEqualTo(new Greeting.Tls("site.example"));
    for (int length = 0; length < hello.length; length++) {
      assertThat(Greeting.of(Arrays.copyOf(hello, length))).isEqualTo(new Greeting.Unfinished());
    }
    Random random = new Random(1);
    for (int trial = 0; trial < 5000; trial++) {
      byte[] damaged = hello.clone();
      random.ints(3, 1, hello.length).forEach(at -> damaged[at] = (byte) random.nextInt());
      assertThat(Greeting.of(damaged))
          .isInstanceOfAny(Greeting.Tls.class, Greeting.Unfinished.class);
    }
  }
}
