package dev.drover.gateway.pullrequests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.SessionId;
import dev.drover.model.usage.Totals;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PullRequestBodyTest {
  private static final SessionId SESSION = new SessionId("s1");
  private static final TrackedPullRequest.Wording NONE = TrackedPullRequest.Wording.NONE;

  private static SessionReport saying(String answer) {
    return new SessionReport(SESSION, "claude", answer, null, Totals.NONE, null);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Ask @acme/admins | @acme
          Ask &#64;rita | &#64;
          Ask &commat;rita | &commat;
          Fixes #12 | #12
          Fixes other/repo#12 | #12
          Fixes #**12** | #**
          Closes !12 | !12
          Closes GH-12 | GH-12
          Resolves https://forge.test/acme/shop/issues/12 | issues/12
          Closes SHOP-12 | Closes SHOP
          /merge | > /merge
          ![](https://example.com/secret) | ![
          <img src=x> | <img
          <!-- drover:session/other --> | <!-- drover:session/other
          """)
  void theAgentsWordsActOnNothingAndReadTheSame(String answer, String active) {
    String body = PullRequestBody.first(saying(answer), NONE, null);

    assertThat(body).doesNotContain(active);
    assertThat(body.replace("\u200b", "")).contains(answer);
  }

  @Test
  void aPersonsWordsMayMentionAndCloseButNotCommand() {
    assertThat(PullRequestBody.first(saying("Done."), NONE, "@rita, this closes #3.\n/merge"))
        .contains("@rita, this closes #3.")
        .doesNotContain("\n/merge");
  }

  @Test
  void aLongAnswerIsCut() {
    assertThat(PullRequestBody.first(saying("@a\n".repeat(100_000)), NONE, null))
        .hasSizeLessThan(20_000);
  }

  @Test
  void aBodyIsLeftAsItIsUnlessDroversOwnPartHasNews() {
    String first = PullRequestBody.first(saying("Done."), NONE, null);
    String saved = first.replace("\n", "\r\n") + "\r\nMine.";
    String edited = first.replace("none was run", "I ran it myself");

    assertThat(PullRequestBody.updated(saved, saying("Done."), NONE, null)).isEqualTo(saved);
    assertThat(PullRequestBody.updated(edited, saying("More."), NONE, null)).isEqualTo(edited);
    assertThat(PullRequestBody.updated("All mine.", saying("More."), NONE, null))
        .isEqualTo("All mine.");
    assertThat(PullRequestBody.updated(saved, saying("It costs $1 \\ more."), NONE, null))
        .contains("> Done.", "> It costs $1 \\ more.", "Mine.");
  }
}
