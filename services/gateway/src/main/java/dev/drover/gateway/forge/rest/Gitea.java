package dev.drover.gateway.forge.rest;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.gateway.forge.Account;
import dev.drover.gateway.forge.CheckRun;
import dev.drover.gateway.forge.Comment;
import dev.drover.gateway.forge.Forge;
import dev.drover.gateway.forge.PullRequest;
import dev.drover.gateway.forge.Repository;
import dev.drover.gateway.forge.Subject;
import dev.drover.model.json.Json;
import io.vertx.core.Future;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A repository on Gitea or Forgejo. */
final class Gitea implements Forge {
  /** The most that Gitea puts on a page, unless its admin has changed that. */
  static final String PAGED = "?limit=50";

  private static final Pattern DRAFT = Pattern.compile("(?i)^(?:wip:|\\[wip])\\s*+");
  private static final Pattern JOB = Pattern.compile("/actions/runs/(\\d{1,18})/jobs/\\d++$");
  private static final Set<String> UNSENT = Set.of("PENDING", "REQUEST_REVIEW");

  private final Repository repository;
  private final RestApi api;
  private final GiteaConflicts conflicts;
  private final String root;

  Gitea(Repository repository, RestApi api, GiteaConflicts conflicts) {
    this.repository = repository;
    this.api = api;
    this.conflicts = conflicts;
    this.root = "/repos/" + RestApi.escapePath(repository.path());
  }

  @Override
  public Repository repository() {
    return repository;
  }

  @Override
  public Future<Account> self() {
    return api.get("/user").map(Fields::account);
  }

  @Override
  public Future<Boolean> mayWrite(Account account) {
    return new GiteaAccess(repository, api, root).mayWrite(account);
  }

  @Override
  public Future<String> defaultBranch() {
    return api.get(root).map(json -> Fields.requiredText(json, "/default_branch"));
  }

  @Override
  public Future<Optional<PullRequest>> pullRequestFrom(String branch) {
    return openFrom(branch)
        .map(PullRequests::current)
        .compose(open -> open.isPresent() ? Future.succeededFuture(open) : closedFrom(branch));
  }

  /** Gitea's list has no filter for the branch. */
  private Future<List<PullRequest>> openFrom(String branch) {
    return api.list(root + "/pulls" + PAGED + "&state=open&sort=oldest")
        .map(all -> all.stream().filter(json -> isFrom(json, branch)).map(this::read).toList());
  }

  /**
   * Looks among those that changed last, and then for any to the default branch, as the whole list
   * may be huge. The last to be closed counts as the newest, so a twin does not hide the real one.
   */
  private Future<Optional<PullRequest>> closedFrom(String branch) {
    return api.get(root + "/pulls" + PAGED + "&state=closed&sort=recentupdate")
        .map(
            page ->
                Fields.items(page).stream()
                    .filter(json -> isFrom(json, branch))
                    .max(
                        Comparator.comparing((JsonNode json) -> Fields.text(json, "/closed_at"))
                            .thenComparing(json -> json.path("merged").asBoolean())
                            .thenComparing(json -> Fields.number(json, "/number"))))
        .compose(
            recent ->
                recent.isPresent()
                    ? Future.succeededFuture(recent)
                    : defaultBranch()
                        .map(base -> RestApi.escape(base) + "/" + RestApi.escapePath(branch))
                        .compose(pair -> api.find(root + "/pulls/" + pair, 404)))
        .map(found -> found.filter(json -> isFrom(json, branch)).map(this::read));
  }

  private static boolean isFrom(JsonNode json, String branch) {
    return Fields.text(json, "/head/label").equals(branch)
        && json.at("/head/repo_id").equals(json.at("/base/repo_id"));
  }

  @Override
  public Future<PullRequest> pullRequest(long number) {
    return api.get(root + "/pulls/" + number).map(this::read);
  }

  /** Gitea lets two requests at once both open one. The first stays, and its twins are closed. */
  @Override
  public Future<PullRequest> open(PullRequest.Proposal proposal) {
    Map<String, Object> fields =
        Map.of(
            "head", proposal.branch(),
            "base", proposal.base(),
            "title", title(proposal.title(), proposal.draft()),
            "body", Posted.body(proposal.body()));
    return api.send("POST", root + "/pulls", fields, 409)
        .compose(
            answer ->
                openFrom(proposal.branch())
                    .map(all -> PullRequests.openTo(proposal.base(), all))
                    .compose(
                        open -> {
                          if (!open.isEmpty()) {
                            return closeOwn(open.subList(1, open.size())).map(open.get(0));
                          }
                          return answer.succeeded()
                              ? Future.succeededFuture(read(answer.json()))
                              : api.failure("POST", root + "/pulls", answer);
                        }));
  }

  private Future<?> closeOwn(List<PullRequest> twins) {
    if (twins.isEmpty()) {
      return Future.succeededFuture();
    }
    return self()
        .compose(
            self ->
                Future.all(
                    twins.stream()
                        .filter(twin -> twin.author().id() == self.id())
                        .map(twin -> close(twin.number()))
                        .toList()));
  }

  /** Gitea fails the later of two requests that close it at once. */
  private Future<?> close(long number) {
    return api.send("PATCH", root + "/pulls/" + number, Map.of("state", "closed"))
        .recover(
            failure ->
                pullRequest(number)
                    .compose(
                        now ->
                            now.state() == PullRequest.State.OPEN
                                ? Future.failedFuture(failure)
                                : Future.succeededFuture()));
  }

  @Override
  public Future<PullRequest> update(long number, String title, String body) {
    return pullRequest(number)
        .compose(
            old ->
                api.send(
                    "PATCH",
                    root + "/pulls/" + number,
                    Map.of("title", title(title, old.draft()), "body", Posted.body(body))))
        .map(answer -> read(answer.json()));
  }

  @Override
  public Future<List<Comment>> comments(Subject subject) {
    return api.list(root + "/issues/" + subject.number() + "/comments" + PAGED)
        .map(all -> all.stream().map(Comments::inConversation).toList());
  }

  @Override
  public Future<List<Comment>> feedback(long number) {
    String reviews = root + "/pulls/" + number + "/reviews";
    return api.list(reviews + PAGED)
        .compose(
            all ->
                Future.all(
                    Stream.concat(
                            Stream.of(comments(Subject.pullRequest(number))),
                            all.stream()
                                .filter(json -> !UNSENT.contains(Fields.text(json, "/state")))
                                .map(json -> withLineComments(reviews, json)))
                        .toList()))
        .map(lists -> Comments.oldestFirst(lists.<List<Comment>>list()));
  }

  private Future<List<Comment>> withLineComments(String reviews, JsonNode review) {
    Future<JsonNode> onLines =
        review.path("comments_count").asInt() == 0
            ? Future.succeededFuture(Json.object())
            : api.get(reviews + "/" + Fields.number(review, "/id") + "/comments");
    return onLines.map(
        all ->
            Stream.concat(
                    Comments.review(review).stream(),
                    Fields.items(all).stream()
                        .sorted(Comparator.comparingLong(json -> Fields.number(json, "/id")))
                        .map(
                            json ->
                                Comments.onLine(
                                    json, Fields.line(json, "/position", "/original_position"))))
                .toList());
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
    return api.list(root + "/commits/" + RestApi.escape(commit) + "/status" + PAGED, "/statuses")
        .map(all -> all.stream().map(json -> check(json, commit)).toList());
  }

  /** A job of Actions is a status that links to the job's page, by a path with no host. */
  private CheckRun check(JsonNode json, String commit) {
    String link = Fields.text(json, "/target_url");
    String url = link.startsWith("/") ? origin() + link : link;
    Matcher job = JOB.matcher(url);
    return new CheckRun(
        "status-" + commit + "-" + Fields.number(json, "/id"),
        Fields.text(json, "/context"),
        switch (Fields.text(json, "/status")) {
          case "pending" -> CheckRun.State.PENDING;
          case "success" -> CheckRun.State.PASSED;
          case "failure", "error" -> CheckRun.State.FAILED;
          default -> CheckRun.State.NEUTRAL;
        },
        Fields.textOrNull(json, "/description"),
        url.isEmpty() ? null : url,
        url.startsWith(repository.server() + "/") && job.find() ? commit + job.group() : null);
  }

  private String origin() {
    return repository.server().replaceFirst("^(\\w+://[^/]+).*", "$1");
  }

  /**
   * The API wants ids, and the link of Gitea 1.25 has the run's number in its repository. Only an
   * owner may list the runs. For other accounts the number is tried as the id, as it is in later
   * versions, and the job's own link confirms it.
   */
  @Override
  public Future<Optional<String>> endOfLog(CheckRun check, int maxChars) {
    String named = Objects.requireNonNullElse(check.job(), "");
    Matcher job = JOB.matcher(named);
    if (!job.find()) {
      return Future.succeededFuture(Optional.empty());
    }
    String commit = RestApi.escape(named.substring(0, job.start()));
    String runs = root + "/actions/runs";
    return idOf(runs + PAGED + "&head_sha=" + commit, "/workflow_runs", "/runs/" + job.group(1))
        .map(run -> run.orElse(Long.valueOf(job.group(1))))
        .compose(run -> idOf(runs + "/" + run + "/jobs" + PAGED, "/jobs", job.group()))
        .compose(
            id ->
                id.isPresent()
                    ? api.endOfLog(root + "/actions/jobs/" + id.get() + "/logs", maxChars)
                    : Future.succeededFuture(Optional.empty()));
  }

  /** The id of the item of a list whose page's URL has that end. */
  private Future<Optional<Long>> idOf(String list, String pointer, String endOfUrl) {
    return api.findList(list, pointer, 403, 404)
        .map(
            found ->
                found.stream()
                    .flatMap(List::stream)
                    .filter(json -> Fields.text(json, "/html_url").endsWith(endOfUrl))
                    .map(json -> Fields.number(json, "/id"))
                    .findFirst());
  }

  private static String title(String title, boolean draft) {
    return (draft ? "WIP: " : "") + Posted.title(title);
  }

  private PullRequest read(JsonNode json) {
    boolean open = Fields.text(json, "/state").equals("open");
    PullRequest.State closed =
        json.path("merged").asBoolean() ? PullRequest.State.MERGED : PullRequest.State.CLOSED;
    return new PullRequest(
        Fields.number(json, "/number"),
        Fields.text(json, "/html_url"),
        open ? PullRequest.State.OPEN : closed,
        json.path("draft").asBoolean(),
        Fields.account(json.path("user")),
        DRAFT.matcher(Fields.text(json, "/title")).replaceFirst(""),
        Fields.text(json, "/body"),
        // Its ref becomes refs/pull/N/head once the branch is deleted.
        Fields.text(json, "/head/label"),
        Fields.text(json, "/head/sha"),
        Fields.text(json, "/base/ref"),
        open ? conflicts.of(json) : PullRequest.Mergeability.UNKNOWN);
  }
}
