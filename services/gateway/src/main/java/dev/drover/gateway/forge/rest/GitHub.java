package dev.drover.gateway.forge.rest;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.gateway.forge.Account;
import dev.drover.gateway.forge.CheckRun;
import dev.drover.gateway.forge.Comment;
import dev.drover.gateway.forge.Forge;
import dev.drover.gateway.forge.ForgeLogin;
import dev.drover.gateway.forge.PullRequest;
import dev.drover.gateway.forge.Repository;
import dev.drover.gateway.forge.Subject;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A repository on github.com or GitHub Enterprise. */
final class GitHub implements Forge {
  private static final String PAGED = "?per_page=" + Paging.SIZE;

  private final Repository repository;
  private final RestApi api;
  private final ForgeLogin login;
  private final String root;
  private final GitHubChecks checks;

  GitHub(Repository repository, RestApi api, ForgeLogin login) {
    this.repository = repository;
    this.api = api;
    this.login = login;
    this.root = "/repos/" + RestApi.escapePath(repository.path());
    this.checks = new GitHubChecks(api, root);
  }

  @Override
  public Repository repository() {
    return repository;
  }

  @Override
  public Future<Account> self() {
    return login
        .botLogin()
        .compose(bot -> api.get(bot.map(name -> "/users/" + RestApi.escape(name)).orElse("/user")))
        .map(Fields::account);
  }

  @Override
  public Future<Boolean> mayWrite(Account account) {
    return api.find(root + "/collaborators/" + RestApi.escape(account.login()) + "/permission", 404)
        .compose(
            found ->
                found.isEmpty()
                    // The 404 may be for the repository, which must be an error.
                    ? api.get(root).map(false)
                    : Future.succeededFuture(grantsWriting(found.get(), account)));
  }

  /** A login that someone has given up may have a new owner. */
  private static boolean grantsWriting(JsonNode access, Account account) {
    return Fields.account(access.path("user")).id() == account.id()
        && Set.of("admin", "write").contains(Fields.text(access, "/permission"));
  }

  @Override
  public Future<String> defaultBranch() {
    return api.get(root).map(json -> Fields.requiredText(json, "/default_branch"));
  }

  @Override
  public Future<Optional<PullRequest>> pullRequestFrom(String branch) {
    return allFrom(branch).map(PullRequests::current);
  }

  /** The filter wants the owner's name of today. */
  private Future<List<PullRequest>> allFrom(String branch) {
    return api.get(root)
        .map(json -> RestApi.escape(Fields.requiredText(json, "/owner/login") + ":" + branch))
        .compose(head -> api.list(root + "/pulls" + PAGED + "&state=all&head=" + head))
        .map(
            all ->
                all.stream()
                    .filter(json -> json.at("/head/repo/id").equals(json.at("/base/repo/id")))
                    .map(GitHub::read)
                    .filter(each -> each.branch().equals(branch))
                    .toList());
  }

  @Override
  public Future<PullRequest> pullRequest(long number) {
    return api.get(root + "/pulls/" + number).map(GitHub::read);
  }

  @Override
  public Future<PullRequest> open(PullRequest.Proposal proposal) {
    Map<String, Object> fields =
        Map.of(
            "head", proposal.branch(),
            "base", proposal.base(),
            "title", Posted.title(proposal.title()),
            "body", Posted.body(proposal.body()),
            "draft", proposal.draft());
    return api.send("POST", root + "/pulls", fields, 422)
        .compose(
            answer ->
                answer.succeeded()
                    ? Future.succeededFuture(read(answer.json()))
                    : PullRequests.alreadyOpen(
                        proposal,
                        allFrom(proposal.branch()),
                        () -> api.failure("POST", root + "/pulls", answer)));
  }

  @Override
  public Future<PullRequest> update(long number, String title, String body) {
    return api.send(
            "PATCH",
            root + "/pulls/" + number,
            Map.of("title", Posted.title(title), "body", Posted.body(body)))
        .map(answer -> read(answer.json()));
  }

  @Override
  public Future<List<Comment>> comments(Subject subject) {
    return api.list(root + "/issues/" + subject.number() + "/comments" + PAGED)
        .map(all -> all.stream().map(Comments::inConversation).toList());
  }

  /** Reads the reviews first, so that no review is given without its line comments. */
  @Override
  public Future<List<Comment>> feedback(long number) {
    String pull = root + "/pulls/" + number;
    return api.list(pull + "/reviews" + PAGED)
        .compose(
            reviews ->
                api.list(pull + "/comments" + PAGED).map(onLines -> submitted(reviews, onLines)))
        .compose(
            reviewed ->
                comments(Subject.pullRequest(number))
                    .map(said -> Comments.oldestFirst(List.of(said, reviewed))));
  }

  /** A line comment of a review that is not listed yet waits for the next reading. */
  private static List<Comment> submitted(List<JsonNode> reviews, List<JsonNode> onLines) {
    List<JsonNode> sent =
        reviews.stream().filter(json -> !Fields.text(json, "/state").equals("PENDING")).toList();
    Set<Long> ids = sent.stream().map(json -> Fields.number(json, "/id")).collect(toSet());
    return Stream.concat(
            sent.stream()
                .filter(json -> !Fields.text(json, "/state").equals("DISMISSED"))
                .flatMap(json -> Comments.review(json).stream()),
            onLines.stream()
                .filter(
                    json ->
                        !json.hasNonNull("pull_request_review_id")
                            || ids.contains(Fields.number(json, "/pull_request_review_id")))
                .map(json -> Comments.onLine(json, Fields.line(json, "/line", "/original_line"))))
        .toList();
  }

  @Override
  public Future<Comment> comment(Subject subject, String text) {
    return Comments.post(api, root, subject, text);
  }

  @Override
  public Future<Void> delete(Subject subject, Comment comment) {
    return Comments.delete(api, root, comment);
  }

  @Override
  public Future<List<CheckRun>> checks(String commit) {
    return checks.of(commit);
  }

  @Override
  public Future<Optional<String>> endOfLog(CheckRun check, int maxChars) {
    return checks.endOfLog(check, maxChars);
  }

  private static PullRequest read(JsonNode json) {
    PullRequest.State closed =
        json.hasNonNull("merged_at") ? PullRequest.State.MERGED : PullRequest.State.CLOSED;
    return new PullRequest(
        Fields.number(json, "/number"),
        Fields.text(json, "/html_url"),
        Fields.text(json, "/state").equals("open") ? PullRequest.State.OPEN : closed,
        json.path("draft").asBoolean(),
        Fields.account(json.path("user")),
        Fields.text(json, "/title"),
        Fields.text(json, "/body"),
        Fields.text(json, "/head/ref"),
        Fields.text(json, "/head/sha"),
        Fields.text(json, "/base/ref"),
        switch (Fields.text(json, "/mergeable")) {
          case "true" -> PullRequest.Mergeability.CLEAN;
          case "false" -> PullRequest.Mergeability.CONFLICTING;
          default -> PullRequest.Mergeability.UNKNOWN;
        });
  }
}
