package dev.drover.launcher.forge;

import dev.drover.gateway.forge.Account;
import dev.drover.gateway.forge.CheckRun;
import dev.drover.gateway.forge.Repository;
import dev.drover.gateway.forge.Subject;
import dev.drover.launcher.forge.ForgeSite.Person;
import dev.drover.launcher.rig.GiteaServer;
import dev.drover.launcher.rig.GiteaServer.Repo;
import dev.drover.launcher.rig.GiteaServer.User;
import dev.drover.model.api.ForgeKind;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A public repository of an organization on the real Gitea. */
final class GiteaSite implements ForgeSite {
  /** The accounts and teams that all of a server's repositories share. */
  static final class Organization {
    final GiteaServer gitea;
    final Map<Person, User> users = new EnumMap<>(Person.class);
    final String botToken;
    private int repositories;

    Organization(GiteaServer gitea) {
      this.gitea = gitea;
      Stream.of(Person.values()).forEach(person -> users.put(person, gitea.user(person.login())));
      botToken =
          gitea.signIn("bot", "write:repository", "write:issue", "read:user", "read:organization")
              .token;
      gitea.admin.post("/orgs", Map.of("username", "acme"));
    }

    GiteaSite newSite() {
      return new GiteaSite(this, gitea.repository("acme/shop" + ++repositories));
    }
  }

  final Repo repo;
  private final Organization acme;
  private final User admin;
  private int commits;

  private GiteaSite(Organization acme, Repo repo) {
    this.acme = acme;
    this.repo = repo;
    this.admin = acme.gitea.admin;
    admin.call("PATCH", repo.api, Map.of("private", false));
    repo.grant(user(Person.WRITER), "write").grant(user(Person.READER), "read");
    addTeam("write", Person.BOT, Person.WRITER_BY_GROUP, Person.WRITER);
    addTeam("read", Person.READER_BY_GROUP);
  }

  /** Adds a team with that access to the code, which may write issues and pull requests. */
  void addTeam(String access, Person... members) {
    String name = "team" + System.nanoTime();
    Map<String, String> units =
        Map.of(
            "repo.code",
            access,
            "repo.issues",
            "write",
            "repo.pulls",
            "write",
            "repo.actions",
            "read");
    long team =
        admin
            .post(
                "/orgs/acme/teams", Map.of("name", name, "permission", "read", "units_map", units))
            .path("id")
            .asLong();
    admin.call("PUT", "/teams/" + team + repo.api, null);
    for (Person member : members) {
      admin.call("PUT", "/teams/" + team + "/members/" + member.login(), null);
    }
  }

  User user(Person person) {
    return acme.users.get(person);
  }

  @Override
  public ForgeKind kind() {
    return ForgeKind.GITEA;
  }

  @Override
  public Repository repository() {
    return new Repository(acme.gitea.url, repo.path);
  }

  @Override
  public String token() {
    return acme.botToken;
  }

  @Override
  public String tokenForLogs() {
    return admin.token;
  }

  @Override
  public Account account(Person person) {
    return new Account(user(person).id, person.login());
  }

  @Override
  public String push(String branch) {
    return repo.commit(admin, branch, "notes.txt", "1\n2\n" + ++commits + "\n");
  }

  @Override
  public void proposeFromFork(String branch) {
    User stranger = user(Person.STRANGER);
    stranger.post(repo.api + "/forks", Map.of());
    stranger.post(
        repo.api + "/pulls",
        Map.of("head", stranger.login + ":" + branch, "base", "main", "title", "From a fork"));
  }

  @Override
  public long issue() {
    return repo.issue(user(Person.STRANGER), "It breaks", "");
  }

  @Override
  public void say(Subject subject, Person author, String text) {
    repo.comment(user(author), subject.number(), text);
  }

  @Override
  public void review(long number, Person author, String text, String onLine) {
    review(number, author, text, onLine, "REQUEST_CHANGES");
  }

  @Override
  public void beginReview(long number, Person author, String text, String onLine) {
    review(number, author, text, onLine, "PENDING");
  }

  private void review(long number, Person author, String text, String onLine, String event) {
    Map<String, Object> comment = Map.of("path", "notes.txt", "new_position", 2, "body", onLine);
    user(author)
        .post(
            repo.api + "/pulls/" + number + "/reviews",
            Map.of("event", event, "body", text, "comments", List.of(comment)));
  }

  @Override
  public void conflictWith(long number) {
    repo.commit(admin, "main", "notes.txt", "other\n");
  }

  @Override
  public void merge(long number) {
    repo.merge(admin, number);
  }

  @Override
  public void close(long number) {
    repo.close(admin, number);
  }

  @Override
  public void status(String commit, String name, CheckRun.State state) {
    String word =
        switch (state) {
          case PASSED -> "success";
          case FAILED -> "failure";
          default -> "pending";
        };
    repo.status(commit, name, word, "");
  }

  @Override
  public String failJob(List<String> log) {
    GiteaRunner runner = new GiteaRunner(acme.gitea, repo);
    String commit = repo.commit(admin, "ci", ".gitea/workflows/ci.yml", GiteaRunner.WORKFLOW);
    runner.failNextJob(log);
    return commit;
  }

  @Override
  public void rename() {
    admin.call("PATCH", repo.api, Map.of("name", "renamed" + System.nanoTime()));
  }
}
