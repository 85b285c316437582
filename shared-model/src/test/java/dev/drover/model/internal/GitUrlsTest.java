package dev.drover.model.internal;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GitUrlsTest {
  @ParameterizedTest
  @CsvSource({
    "https://forge.test, https://forge.test/team/app.git, true",
    "https://forge.test/team/, https://FORGE.test:443/team/app.git, true",
    "https://forge.test/team/app, https://forge.test/team/app.git/info/lfs, true",
    "https://forge.test/team/app.git, https://forge.test/team/app, true",
    "http://[::1]:8080, http://[::1]:8080/app, true",
    "https://forge.test/team, https://forge.test/team-not/app.git, false",
    "https://forge.test/team, https://forge.test/TEAM/app.git, false",
    "https://forge.test, http://forge.test/app.git, false",
    "https://forge.test, https://forge.test:4430/app.git, false",
    "https://forge.test, https://forge.test.other.test/app.git, false",
    "https://forge.test, https://forge.test@other.test/app.git, false",
    "https://forge.test, https://forge.test:443@other.test/app.git, false",
    "https://forge.test, ssh://forge.test/app.git, false",
    "https://forge.test/team, https://forge.test/team/../other/app.git, false",
    "https://forge.test/team, https://forge.test/team/..;/other/app.git, false",
    "https://forge.test/team, https://forge.test/team/%2E%2E/other/app.git, false",
    "https://forge.test/team, https://forge.test/team/..?, false"
  })
  void aPrefixCoversWholeSegmentsOnItsOwnSchemeHostAndPort(
      String prefix, String url, boolean covered) {
    assertThat(GitUrls.covers(prefix, url)).isEqualTo(covered);
  }
}
