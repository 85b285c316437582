package dev.drover.gateway.forge.rest;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.gateway.forge.Account;
import dev.drover.gateway.forge.CheckRun;
import dev.drover.gateway.forge.Comment;
import dev.drover.gateway.forge.Forge;
import dev.drover.gateway.forge.PullRequest;
import dev.drover.gateway.forge.Repository;
import dev.drover.gateway.forge.Subject;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A project on GitLab. */
final class GitLab implements Forge {
  private static final String PAGED = "?per_page=" + Paging.SIZE;
  private static final String NOTE = "note-";
  private static final int DEVELOPER = 30;
  private static final Pattern DRAFT =
      Pattern.compile("(?i)^\\s*+(?:draft:|\\[draft]|\\(draft\\))\\s*+");

  private final Repository repository;
  private final RestApi api;
  private final String root;
  private final GitLabChecks checks;

  GitLab(Repository repository, RestApi api) {
    this.repository = repository;
    this.api = api;
    this.root = "/projects/" + RestApi.escape(repository.path());
    this.checks = new GitLabChecks(repository, api, root);
  }

  @Override
  public Repository repository() {
    return repository;
  }

  @Override
  public Future<Account> self() {
    return api.get("/user").map(Fields::account);
  }

  /** {@code members/all} includes those who have their access through a group. */
  @Override
  public Future<Boolean> mayWrite(Account account) {
    return api.find(root + "/members/all/" + account.id(), 404)
        .compose(
            member ->
                member.isEmpty()
                    // The 404 may be for the project, which must be an error.
                    ? api.get(root).map(false)
                    : Future.succeededFuture(
                        member.get().path("access_level").asInt() >= DEVELOPER
                            && Fields.text(member.get(), "/state").equals("active")));
  }

  @Override
  public Future<String> defaultBranch() {
    return api.get(root).map(json -> Fields.requiredText(json, "/default_branch"));
  }

  @Override
  public Future<Optional<PullRequest>> pullRequestFrom(String branch) {
    return allFrom(branch).map(PullRequests::current);
  }

  private Future<List<PullRequest>> allFrom(String branch) {
    return api.list(
            root + "/merge_requests" + PAGED + "&state=all&source_branch=" + RestApi.escape(branch))
        .map(
            all ->
                all.stream()
                    .filter(
                        json ->
                            json.path("source_project_id").equals(json.path("target_project_id")))
                    .map(GitLab::read)
                    .toList());
  }

  @Override
  public Future<PullRequest> pullRequest(long number) {
    return api.get(root + "/merge_requests/" + number).map(GitLab::read);
  }

  @Override
  public Future<PullRequest> open(PullRequest.Proposal proposal) {
    Map<String, Object> fields =
        Map.of(
            "source_branch", proposal.branch(),
            "target_branch", proposal.base(),
            "title", title(proposal.title(), proposal.draft()),
            "description", text(proposal.body()));
    return change("POST", "/merge_requests", fields, 409)
        .compose(
            answer ->
                answer.succeeded()
                    ? Future.succeededFuture(read(answer.json()))
                    : PullRequests.alreadyOpen(
                        proposal,
                        allFrom(proposal.branch()),
                        () -> api.failure("POST", root + "/merge_requests", answer)));
  }

  @Override
  public Future<PullRequest> update(long number, String title, String body) {
    return pullRequest(number)
        .compose(
            old ->
                change(
                    "PUT",
                    "/merge_requests/" + number,
                    Map.of("title", title(title, old.draft()), "description", text(body))))
        .map(answer -> read(answer.json()));
  }

  @Override
  public Future<List<Comment>> comments(Subject subject) {
    return notes(subject).map(all -> all.stream().filter(note -> note.place() == null).toList());
  }

  @Override
  public Future<List<Comment>> feedback(long number) {
    return notes(Subject.pullRequest(number));
  }

  /** Leaves out internal notes too, since an agent might repeat one in public. */
  private Future<List<Comment>> notes(Subject subject) {
    return api.list(root + notesOf(subject) + PAGED + "&order_by=created_at&sort=asc")
        .map(
            all ->
                all.stream()
                    .filter(
                        json ->
                            Stream.of("system", "internal", "confidential")
                                .noneMatch(flag -> json.path(flag).asBoolean()))
                    .map(GitLab::note)
                    .toList());
  }

  @Override
  public Future<Comment> comment(Subject subject, String text) {
    return change("POST", notesOf(subject), Map.of("body", text(text)))
        .map(answer -> note(answer.json()));
  }

  @Override
  public Future<Void> delete(Subject subject, Comment comment) {
    String id = RestApi.escape(comment.id().replace(NOTE, ""));
    return change("DELETE", notesOf(subject) + "/" + id, null, 404).mapEmpty();
  }

  @Override
  public Future<List<CheckRun>> checks(String commit) {
    return checks.of(commit);
  }

  @Override
  public Future<Optional<String>> endOfLog(CheckRun check, int maxChars) {
    return checks.endOfLog(check, maxChars);
  }

  /** Names the project by its id, since GitLab redirects only a GET from a project's old path. */
  private Future<Answer> change(
      String method, String path, @Nullable Object body, Integer... tolerated) {
    return api.get(root)
        .map(project -> "/projects/" + Fields.number(project, "/id"))
        .compose(project -> api.send(method, project + path, body, tolerated));
  }

  private static String notesOf(Subject subject) {
    String kind = subject.kind() == Subject.Kind.ISSUE ? "/issues/" : "/merge_requests/";
    return kind + subject.number() + "/notes";
  }

  private static String title(String title, boolean draft) {
    return (draft ? "Draft: " : "") + Posted.title(title);
  }

  private static String text(String text) {
    return Posted.withoutQuickActions(Posted.body(text));
  }

  private static Comment note(JsonNode json) {
    String file = Fields.textOrNull(json, "/position/new_path");
    return new Comment(
        NOTE + Fields.number(json, "/id"),
        Comment.Kind.REMARK,
        Fields.account(json.path("author")),
        Fields.time(json, "/created_at"),
        Posted.unescaped(Fields.text(json, "/body")),
        file == null
            ? null
            : new Comment.Place(
                file, Fields.line(json, "/position/new_line", "/position/old_line"), null));
  }

  private static PullRequest read(JsonNode json) {
    return new PullRequest(
        Fields.number(json, "/iid"),
        Fields.text(json, "/web_url"),
        switch (Fields.text(json, "/state")) {
          case "merged" -> PullRequest.State.MERGED;
          case "closed" -> PullRequest.State.CLOSED;
          default -> PullRequest.State.OPEN;
        },
        json.path("draft").asBoolean(),
        Fields.account(json.path("author")),
        DRAFT.matcher(Fields.text(json, "/title")).replaceFirst(""),
        Posted.unescaped(Fields.text(json, "/description")),
        Fields.text(json, "/source_branch"),
        Fields.text(json, "/sha"),
        Fields.text(json, "/target_branch"),
        mergeability(json));
  }

  /** {@code detailed_merge_status} names only the first obstacle, which may hide a conflict. */
  private static PullRequest.Mergeability mergeability(JsonNode json) {
    String detail = Fields.text(json, "/detailed_merge_status");
    if (Set.of("checking", "unchecked", "preparing").contains(detail)) {
      return PullRequest.Mergeability.UNKNOWN;
    }
    if (json.path("has_conflicts").asBoolean() || detail.equals("conflict")) {
      return PullRequest.Mergeability.CONFLICTING;
    }
    return detail.equals("mergeable") || Fields.text(json, "/merge_status").equals("can_be_merged")
        ? PullRequest.Mergeability.CLEAN
        : PullRequest.Mergeability.UNKNOWN;
  }
}
