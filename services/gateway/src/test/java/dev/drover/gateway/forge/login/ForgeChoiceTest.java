package dev.drover.gateway.forge.login;

import static dev.drover.model.api.ForgeKind.GITEA;
import static dev.drover.model.api.ForgeKind.GITHUB;
import static dev.drover.model.api.ForgeKind.GITLAB;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.gateway.forge.Repository;
import dev.drover.model.api.GitHubApp;
import dev.drover.model.api.GitLogin;
import dev.drover.model.api.Requirements;
import dev.drover.model.api.Team;
import dev.drover.model.json.Json;
import dev.drover.platform.forge.ForgeSite;
import dev.drover.platform.secrets.Keyring;
import dev.drover.platform.settings.SessionOwner;
import dev.drover.platform.settings.Setting;
import dev.drover.platform.settings.StoredRemoval;
import dev.drover.platform.settings.StoredSecret;
import dev.drover.platform.settings.StoredSettings;
import dev.drover.platform.settings.StoredTeam;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ForgeChoiceTest {
  private static final Keyring KEYS = Keyring.NONE.withNewKey();
  private static final String SHOP = "https://github.com/acme/shop.git";
  private static final SessionOwner ANN = new SessionOwner("ann", null);

  private StoredSettings stored = StoredSettings.EMPTY;

  @Test
  void theOwnersComesBeforeTheProjectsAndTheClustersUnlessOneIsNamed() {
    store("all", null, null, new GitLogin(SHOP, null));
    store("bobs", "bob", null, new GitLogin(SHOP, null));
    store("elsewhere", "ann", null, new GitLogin("https://github.com/acme-labs", null));
    assertThat(chosen("shop", null)).isEqualTo("the cluster's credential 'all'");

    store("ours", null, "shop", new GitLogin("https://github.com/acme", null));
    assertThat(chosen("shop", null)).isEqualTo("the project's credential 'ours'");
    assertThat(chosen("other", null)).isEqualTo("the cluster's credential 'all'");

    store("mine", "ann", null, new GitLogin("https://github.com", null));
    assertThat(chosen("shop", null)).isEqualTo("ann's personal credential 'mine'");
    assertThat(chosen("shop", "all")).isEqualTo("the cluster's credential 'all'");
    assertThatThrownBy(() -> chosen("shop", "elsewhere"))
        .hasMessageContaining("'elsewhere' does not cover " + SHOP);
    assertThatThrownBy(() -> chosen("shop", "bobs"))
        .hasMessageContaining("needs a stored git credential named 'bobs'")
        .hasMessageEndingWith("git-credentials set bobs --personal --for https://github.com");
  }

  @Test
  void aTeamCanForbidTheClusters() {
    store("all", null, null, new GitLogin(SHOP, null));
    put(
        new StoredTeam(
            Setting.FORMAT,
            Team.of("own", "ann").requiring(Json.with(Requirements.NONE, "ownCredentials", true))));

    assertThatThrownBy(() -> chosen("shop", null)).hasMessageContaining("The team 'own' forbids");
    assertThatThrownBy(() -> chosen("shop", "all")).hasMessageContaining("The team 'own' forbids");
    store("ours", null, "shop", new GitLogin(SHOP, null));
    assertThat(chosen("shop", null)).isEqualTo("the project's credential 'ours'");
  }

  @Test
  void aRemovedUserGetsNotEvenTheClusters() {
    store("all", null, null, new GitLogin(SHOP, null));
    put(new StoredRemoval(Setting.FORMAT, "ann", Instant.EPOCH));

    assertThatThrownBy(() -> chosen(null, null)).hasMessageContaining("'ann' has been removed");
  }

  @Test
  void thePublicForgesAndAppsNeedNoKind() {
    assertThat(siteOf(new GitLogin("https://GitHub.com:443/acme/", null), SHOP))
        .isEqualTo(new ForgeSite(GITHUB, "https://github.com", "https://api.github.com"));
    assertThat(siteOf(new GitLogin("https://gitlab.com", null), "https://gitlab.com/a/b/c").api())
        .isEqualTo("https://gitlab.com/api/v4");
    assertThat(siteOf(new GitLogin("https://codeberg.org", null), "git@codeberg.org:a/b").kind())
        .isEqualTo(GITEA);
    assertThat(
            siteOf(
                new GitLogin("https://git.example", null).withApp(new GitHubApp("1", null)),
                "https://git.example/a/b"))
        .isEqualTo(new ForgeSite(GITHUB, "https://git.example", "https://git.example/api/v3"));
  }

  @Test
  void everyUrlOfARepositoryLeadsToItAlsoUnderAPath() {
    String home = "http://git.example:3000/code";
    store("a", null, null, new GitLogin(home + "/acme", null, GITLAB, home + "/", null, null));

    for (String url :
        List.of(
            home + "/acme/web/shop",
            home + "/acme/web/shop.git/",
            "http://ann:hunter2@git.example:3000/code/acme/web/shop.git",
            "git@git.example:acme/web/shop.git",
            "ssh://git@Git.Example:2222/acme/web/shop.git")) {
      ForgeChoice choice = choose(url);
      assertThat(choice.repository()).isEqualTo(new Repository(home, "acme/web/shop"));
      assertThat(choice.site().api()).isEqualTo(home + "/api/v4");
    }
    for (String url :
        List.of(
            "git@other.example:acme/web/shop.git",
            "git@git.example:acme/../other/shop.git",
            "http://git.example:3001/code/acme/shop",
            home + "/acme/shop?token=hunter2",
            "https://ann:hunter2@other.example/acme/shop")) {
      assertThatThrownBy(() -> choose(url))
          .hasMessageContaining("needs a stored git credential")
          .hasMessageEndingWith("--forge github|gitlab|gitea")
          .hasMessageNotContaining("hunter2");
    }
  }

  @Test
  void aRefusalGivesTheCommandOrTheFlagThatMendsIt() {
    store("own", null, "shop", new GitLogin("https://git.example/acme", "the bot"));
    store("deep", null, null, new GitLogin("https://deep.example", null).withForge(GITEA));

    assertThatThrownBy(() -> choose("https://git.example/acme/shop"))
        .hasMessageEndingWith(
            "drover git-credentials set own --project shop --for https://git.example/acme --username 'the bot' --forge github|gitlab|gitea");
    assertThatThrownBy(() -> choose("https://deep.example/code/acme/shop"))
        .hasMessageContaining("--forge-home URL");
    assertThatThrownBy(() -> choose("/srv/git/shop.git")).hasMessageContaining("on no forge");
  }

  private ForgeSite siteOf(GitLogin login, String url) {
    store("only", null, null, login);
    return choose(url).site();
  }

  private ForgeChoice choose(String url) {
    return ForgeChoice.of(stored, url, ANN, "shop", null);
  }

  private String chosen(String project, String name) {
    return ForgeChoice.of(stored, SHOP, ANN, project, name).credential().description();
  }

  private void store(String name, String owner, String project, GitLogin login) {
    put(
        StoredSecret.of(
                StoredSecret.Name.ofGitCredential(name, owner, project),
                false,
                "token".getBytes(UTF_8),
                KEYS,
                stored)
            .withGit(login));
  }

  private void put(Setting setting) {
    stored = stored.with(Map.of(setting.key(), setting), stored.position() + 1);
  }
}
