package dev.drover.launcher.forward;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code drover forward} does on the user's machine. */
class LocalSideTest {
  @Test
  void aPortIsItsOwnLocalOneUnlessAnotherIsNamed() {
    assertThat(PortPair.parse(List.of("3000", "8080:80", "0:5243", "0:9"), Set.of(5243)))
        .containsExactly(
            new PortPair(3000, 3000),
            new PortPair(8080, 80),
            new PortPair(0, 5243),
            new PortPair(0, 9));
  }

  @ParameterizedTest
  @CsvSource({
    "0, 0:3000 for any free",
    "3000:0, not a port",
    "65536:80, not a port",
    "99999999999, not a port",
    "0.0.0.0:80:80, not a port",
    "http://localhost:3000, not a port",
    "3000 4000:3000, port 3000 is named twice",
    "80:1 80:2, local port 80 is named twice",
    "5243:3000, is for Drover's dashboard"
  })
  void aMistakeIsNamed(String words, String message) {
    assertThatThrownBy(() -> PortPair.parse(List.of(words.split(" ")), Set.of(5243)))
        .hasMessageContaining(message);
  }

  @Test
  void onlyTheLoopbackIsListenedOnAndATakenPortIsRefused() {
    try (LocalPort first = LocalPort.bind(new PortPair(0, 3000))) {
      assertThat(first.listeners())
          .extracting(ServerSocket::getInetAddress)
          .allMatch(InetAddress::isLoopbackAddress);
      assertThatThrownBy(() -> LocalPort.bind(new PortPair(first.number(), 3000)))
          .hasMessageContainingAll("Port " + first.number(), "0:3000");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 7, 1000})
  void theSignInCookieIsOverwrittenWhereverTheBytesAreCut(int piece) throws IOException {
    String request =
        "POST / HTTP/1.1\r\nCookie: a=d; drover-sign-in=%1$s; b=2\r\ncookie: drover-sign-in=%1$s\r\n\r\n"
            + "a body about a Cookie: drover-sign-in=kept ÿ";
    InputStream masked =
        new SignInCookieMask(
            new ByteArrayInputStream(request.formatted("s3cret").getBytes(ISO_8859_1)));

    ByteArrayOutputStream passed = new ByteArrayOutputStream();
    for (int at = 0; at < request.length() * 2; at += piece) {
      passed.writeBytes(masked.readNBytes(piece));
    }

    assertThat(passed.toString(ISO_8859_1)).isEqualTo(request.formatted("******"));
  }
}
