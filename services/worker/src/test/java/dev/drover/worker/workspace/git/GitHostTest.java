package dev.drover.worker.workspace.git;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GitHostTest {
  private static boolean isOn(String own, String url) {
    return GitHost.of(url).filter(host -> host.isOn(GitHost.of(own).orElseThrow())).isPresent();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "git@forge.example:a/b.git",
        "git@FORGE.example.:b.git",
        "ssh://forge.example/b",
        "ssh://git@forge.example:2222/b",
        "git://forge.example/b"
      })
  void aUrlIsOnTheUsersHostAtItsUsualPortOrAtTheUsers(String url) {
    assertThat(isOn("ssh://git@forge.example:2222/a.git", url)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "git@other.example:b.git",
        "git://forge.example:9092/b",
        "ssh://forge.example@other.example/b",
        "ssh://other.example%2f@forge.example/b",
        "ssh://forge.example/b@[other.example]/c",
        "ssh://forge.example/b%40%5Bother.example%5D/c",
        "git@forge.example:b@[other.example]:c",
        "forge.example::other.example",
        "/forge.example/b"
      })
  void noOtherIsNorOneThatGitMightReadAsAnother(String url) {
    assertThat(isOn("https://forge.example/a.git", url)).isFalse();
  }
}
