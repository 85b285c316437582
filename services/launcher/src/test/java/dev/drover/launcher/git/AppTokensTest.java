package dev.drover.launcher.git;

import static dev.drover.launcher.rig.GitHubAppServer.APP_ID;
import static dev.drover.launcher.rig.GitHubAppServer.INSTALLATION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.launcher.rig.GitHubAppServer;
import dev.drover.launcher.rig.GitHubAppServer.Answer;
import dev.drover.model.api.ForgeKind;
import dev.drover.model.api.GitHubApp;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.forge.AppCredential;
import dev.drover.platform.forge.AppTokens;
import dev.drover.platform.forge.ForgeSite;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A GitHub App's tokens, from a mock that checks each JWT, on an injected clock. */
class AppTokensTest {
  private static final String MINT = "POST /app/installations/77/access_tokens";

  private volatile Instant now = Instant.parse("2030-01-01T00:00:00Z");
  private final AppTokens tokens = new AppTokens(() -> now);
  @AutoClose private GitHubAppServer github;
  private AppCredential app;

  @BeforeEach
  void serve() throws Exception {
    github = new GitHubAppServer(() -> now, token -> {});
    app = credential("first", APP_ID, null, github.pem());
  }

  @Test
  void aTokenIsForOneRepositoryAndIsSharedUntilItsLastQuarterOfAnHour() {
    List<CompletableFuture<String>> atOnce =
        Stream.generate(() -> tokens.token(app, "acme/shop")).limit(20).toList();
    String first = atOnce.get(0).join();
    assertThat(atOnce).extracting(CompletableFuture::join).containsOnly(first);
    assertThat(github.requests).containsExactly("GET /repos/acme/shop/installation", MINT);
    assertThat(github.tokens.get(first)).isEqualTo("acme/shop");
    assertThat(github.tokens.get(tokens.token(app, "acme/lib").join())).isEqualTo("acme/lib");

    now = now.plus(Duration.ofMinutes(44));
    assertThat(tokens.token(app, "acme/shop").join()).isEqualTo(first);
    now = now.plus(Duration.ofMinutes(2));
    assertThat(tokens.token(app, "acme/shop").join()).isNotEqualTo(first);
    assertThat(tokens.botLogin(app).join()).isEqualTo("acme-drover[bot]");
  }

  @Test
  void aGivenInstallationIsNotLookedUp() {
    tokens.token(credential("given", APP_ID, INSTALLATION, github.pem()), "acme/shop").join();
    assertThat(github.requests).containsExactly(MINT);
  }

  @Test
  void whoeverOnlyNamesTheAppDoesNotGetItsKeptToken() throws Exception {
    tokens.token(app, "acme/shop").join();
    try (GitHubAppServer other = new GitHubAppServer(() -> now, token -> {})) {
      assertFails(
          credential("second", APP_ID, null, other.pem()),
          "acme/shop",
          ErrorCode.FORGE_REFUSED,
          "that the key is one of that App's");
    }
  }

  @Test
  void aFailureSaysWhatToDoHoldsNoJwtAndIsNotKept() {
    ErrorCode refused = ErrorCode.FORGE_REFUSED;
    assertFails(app, "acme/other", refused, "Install the App on acme/other, or");
    assertFails(
        credential("given", APP_ID, INSTALLATION, github.pem()),
        "acme/other",
        refused,
        "as installation 77");

    github.trouble = new Answer(503, "{'message':'Could not serve AUTH'}");
    assertFails(app, "acme/shop", ErrorCode.FORGE_UNAVAILABLE, "Could not serve [redacted]");
    github.trouble = new Answer(429, "{}");
    assertFails(app, "acme/shop", ErrorCode.FORGE_UNAVAILABLE, "Try again later");
    github.trouble = new Answer(200, "<html>Sign in</html>");
    assertFails(app, "acme/shop", refused, "is GitHub's API");
    github.trouble = new Answer(301, "{}");
    assertFails(app, "acme/shop", refused, "has moved");
    assertThat(github.requests).noneMatch(request -> request.contains("moved"));

    github.trouble = null;
    assertThat(github.tokens).containsKey(tokens.token(app, "acme/shop").join());
    github.close();
    assertFails(app, "acme/lib", ErrorCode.FORGE_UNAVAILABLE, "cannot be reached");
  }

  private void assertFails(AppCredential as, String repository, ErrorCode code, String text) {
    assertThatThrownBy(() -> tokens.token(as, repository).join())
        .cause()
        .matches(code::matches)
        .hasMessageContainingAll("the cluster's credential 'hub' (GitHub App 4242)", text)
        .hasMessageNotContaining("eyJ");
  }

  private AppCredential credential(String version, String id, Long installation, String pem) {
    return new AppCredential(
        version,
        "the cluster's credential 'hub'",
        new ForgeSite(ForgeKind.GITHUB, github.url, github.url),
        new GitHubApp(id, installation),
        () -> pem);
  }
}
