package dev.drover.launcher.forge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.gateway.forge.Account;
import dev.drover.gateway.forge.CheckRun;
import dev.drover.gateway.forge.Forge;
import dev.drover.gateway.forge.ForgeLogin;
import dev.drover.gateway.forge.Repository;
import dev.drover.gateway.forge.Subject;
import dev.drover.launcher.forge.ForgeSite.Person;
import dev.drover.launcher.rig.GiteaServer;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The contract on a real Gitea, with a token that may only write, and what only Gitea has. */
@Tag("tools")
class GiteaContractIT extends ForgeContract<GiteaSite> {
  @AutoClose private static GiteaServer gitea;
  private static GiteaSite.Organization acme;

  @BeforeAll
  static void serve(@TempDir Path directory) {
    gitea = new GiteaServer(directory);
    acme = new GiteaSite.Organization(gitea);
  }

  @Override
  GiteaSite newSite() {
    return acme.newSite();
  }

  @Test
  void anAdminOfTheRepositoryAlsoKnowsTheWritersWhoAreInNoTeamOfItsOwn() {
    site.repo.grant(site.user(Person.STRANGER), "write");
    Account collaborator = site.account(Person.STRANGER);
    assertThat(forge.mayWrite(collaborator).await())
        .as("Gitea does not tell it apart from a member of the team that reads")
        .isFalse();
    assertThat(forge.mayWrite(new Account(gitea.admin.id, gitea.admin.login)).await())
        .as("The organization's owner")
        .isTrue();

    site.repo.grant(site.user(Person.BOT), "admin");

    assertThat(Person.values())
        .filteredOn(person -> forge.mayWrite(site.account(person)).await())
        .containsExactly(Person.BOT, Person.WRITER, Person.WRITER_BY_GROUP, Person.STRANGER);
  }

  @ParameterizedTest
  @ValueSource(strings = {"writer/own", "small/shop"})
  void withNoTeamThatReadsEveryWriterIsKnown(String path) {
    gitea
        .repository(path)
        .grant(site.user(Person.BOT), "write")
        .grant(site.user(Person.STRANGER), "write")
        .grant(site.user(Person.READER), "read");
    Forge other = open(new Repository(gitea.url, path), ForgeLogin.ofToken("bot", site.token()));

    assertThat(other.mayWrite(site.account(Person.STRANGER)).await()).isTrue();
    assertThat(other.mayWrite(site.account(Person.READER)).await()).isFalse();
    assertThat(other.mayWrite(site.account(Person.WRITER)).await())
        .isEqualTo(path.startsWith("writer/"));
  }

  @Test
  void aMissingScopeIsNamed() {
    Forge narrow = open(gitea.signIn("bot", "read:repository").token);

    assertThatThrownBy(() -> narrow.comment(Subject.issue(site.issue()), "Hello").await())
        .hasMessageContainingAll("403", "required=[write:issue]", "needs write access");
  }

  @Test
  void anAccountThatMayNotListTheRunsNeverGetsAnotherRunsLog() {
    newSite().failJob(List.of("Another repository's"));
    CheckRun failed = forge.checks(site.failJob(List.of("Its own"))).await().get(0);

    assertThat(forge.endOfLog(failed, 100).await()).isEmpty();
    assertThat(open(site.tokenForLogs()).endOfLog(failed, 100).await()).contains("Its own");
  }

  @Test
  void reviewsAreReadPastTheFirstPage() {
    long number = propose(BRANCH, false).number();
    List<String> texts = IntStream.range(0, 52).mapToObj(i -> "r" + i).toList();
    texts.forEach(text -> site.repo.review(site.user(Person.WRITER), number, "COMMENT", text));

    assertThat(texts(forge.feedback(number))).containsExactlyInAnyOrderElementsOf(texts);
  }
}
