package dev.drover.platform.network;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HostPatternTest {
  @ParameterizedTest
  @CsvSource({
    "Example.COM., example.com:443",
    "example.com:8080, example.com:8080",
    "localhost, 127.0.0.1:443",
    "[0:0::1]:80, [::1]:80",
    "[::ffff:10.0.0.1], 10.0.0.1:443",
    "my_host, my_host:443"
  })
  void aDestinationHasOneSpelling(String text, String spelled) {
    assertThat(Destination.parse(text, 443).orElseThrow()).hasToString(spelled);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        ".",
        "*",
        "*.",
        "*.*.com",
        "a.*.com",
        "*example.com",
        "*.10.0.0.1",
        "a..com",
        "a.com:0",
        "a.com:65536",
        "a.com:x",
        "https://a.com",
        "a.com/v1",
        "me@a.com",
        "a.com b.com",
        "a.com\n",
        "b\u00fccher.de",
        "::1",
        "[fe80::1%eth0]",
        "10.0.0.0/8",
        "0x7f.1",
        "2130706433",
        "127.1",
        "010.0.0.1"
      })
  void whatIsNoHostOrCouldBeReadInTwoWaysIsRefused(String text) {
    assertThat(HostPattern.parse(text)).isEmpty();
    assertThat(Destination.parse(text, 443)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "a.com, a.com:443, true",
    "a.com, A.com.:80, true",
    "a.com, a.com:22, false",
    "a.com, b.a.com:443, false",
    "a.com:22, a.com:22, true",
    "a.com:22, a.com:443, false",
    "*.a.com, c.b.a.com:443, true",
    "*.a.com, a.com:443, false",
    "*.a.com, evila.com:443, false",
    "*.a.com, b.a.com.evil.io:443, false",
    "[::1], [0::1]:80, true",
    "[::1], [::1]:1, false"
  })
  void aPatternMatchesItsHostsOnItsPorts(String text, String destination, boolean matches) {
    HostPattern pattern = HostPattern.of(text);

    assertThat(pattern.matches(Destination.parse(destination, 0).orElseThrow())).isEqualTo(matches);
    assertThat(HostPattern.of(pattern.toString())).isEqualTo(pattern);
  }

  @ParameterizedTest
  @CsvSource({
    "https://A.com/x, a.com:443",
    "http://a.com, a.com:80",
    "https://a.com:1@b.com:8443/, b.com:8443",
    "ssh://a.com,",
    "file:///a,"
  })
  void aUrlLeadsToItsHostAndNotToItsLogin(URI url, String destination) {
    assertThat(Destination.of(url).map(Destination::toString))
        .isEqualTo(Optional.ofNullable(destination));
  }

  @Test
  void aWildcardOverAPublicSuffixIsOpenToAnyone() {
    assertThat(
            Stream.of("*.com", "*.co.uk", "*.github.io", "*.github.com", "github.io", "*.corp")
                .filter(text -> HostPattern.of(text).isOpenToAnyone()))
        .containsExactly("*.com", "*.co.uk", "*.github.io");
  }
}
