package dev.drover.gateway.users;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CommitTextTest {
  @ParameterizedTest
  @ValueSource(strings = {"Ann O'Neil, Jr.", "李雷", "Zoë 🌱", "dependabot[bot]", "$(id)"})
  void aNameMayBeInAnyScript(String name) {
    assertThat(CommitText.isName(name)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Ann\nSigned-off-by: Bob",
        "Ann <b@c>",
        "A\0",
        "...",
        "\u202eAnn",
        "A\u2028B",
        "A\ud800"
      })
  void aNameCannotEndItsFieldOrItsLine(String name) {
    assertThat(CommitText.isName(name)).isFalse();
  }

  @Test
  void anAddressHasOneAtSignAndBothAreShort() {
    assertThat(List.of("ann@example.com", "1+bot[bot]@users.example.com", "zoë@localhost"))
        .allMatch(CommitText::isEmail);
    assertThat(List.of("ann", "a@b@c", "a b@c", "<a@b>", "a@b\n", "a@" + "b".repeat(253)))
        .noneMatch(CommitText::isEmail);
    assertThat(CommitText.isName("a".repeat(201))).isFalse();
  }
}
