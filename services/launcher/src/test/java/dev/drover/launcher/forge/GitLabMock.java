package dev.drover.launcher.forge;

import dev.drover.gateway.forge.CheckRun;
import dev.drover.gateway.forge.PullRequest;
import dev.drover.gateway.forge.Repository;
import dev.drover.gateway.forge.Subject;
import dev.drover.launcher.forge.ForgeSite.Person;
import dev.drover.model.api.ForgeKind;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The part of GitLab's API that Drover calls, with only the fields that matter. It is served under
 * a sub-path, and its project is in a nested group.
 */
final class GitLabMock extends MockForge {
  private static final String PATH = "/projects/acme%2Fweb%2Fshop";
  private static final String PROJECT = "(?:" + PATH + "|/projects/77)";
  private static final long ID = 77;
  private static final Pattern QUICK_ACTION = Pattern.compile("(?im)^/(merge|close)(?: [^\\n]*)?$");

  private final AtomicLong lastIssue = new AtomicLong();
  private final Map<String, List<JsonObject>> lists = new ConcurrentHashMap<>();
  private final Map<Long, String> traces = new ConcurrentHashMap<>();

  /** The commit that each trial merge has merged. */
  private final Map<String, String> trials = new ConcurrentHashMap<>();

  private volatile String lastTrial;

  GitLabMock(Vertx vertx) {
    super(vertx, "/gitlab/api/v4");
    router
        .routeWithRegex("/gitlab/api/v4" + PATH + ".*")
        .handler(
            request -> {
              if (!renamed) {
                request.next();
              } else if (request.request().method().name().equals("GET")) {
                String target = request.request().uri().replace(PATH, "/projects/" + ID);
                request.response().setStatusCode(301).putHeader("Location", origin + target).end();
              } else {
                request.response().setStatusCode(405).end();
              }
            });
    on("GET", "/user", request -> user(Person.BOT));
    on("GET", PROJECT, request -> object("id", ID, "default_branch", "main"));
    on("GET", PROJECT + "/members/all/(\\d+)", request -> member(number(request, 0)));
    serveMergeRequests();
    serveNotes();
    serveChecks();
    on(
        "GET",
        "/.*",
        request -> {
          throw refusal(404, "404 Project Not Found");
        });
  }

  private JsonObject member(long id) {
    Person person =
        Stream.of(Person.values())
            .filter(each -> each != Person.STRANGER && account(each).id() == id)
            .findFirst()
            .orElseThrow(() -> refusal(404, "404 Not found"));
    boolean reads = person == Person.READER || person == Person.READER_BY_GROUP;
    return user(person).put("access_level", reads ? 20 : 30);
  }

  private void serveMergeRequests() {
    on("POST", PROJECT + "/merge_requests", request -> json(create(request.body().asJsonObject())));
    on(
        "GET",
        PROJECT + "/merge_requests",
        request ->
            page(
                request,
                pulls.stream()
                    .filter(pull -> pull.branch.equals(request.request().getParam("source_branch")))
                    .map(this::json)));
    on(
        "GET",
        PROJECT + "/merge_requests/(\\d+)",
        request -> {
          Pull pull = pull(number(request, 0));
          JsonObject json = json(pull);
          pull.checked = true;
          return json.put("head_pipeline", lastTrial == null ? null : object("sha", lastTrial));
        });
    on(
        "PUT",
        PROJECT + "/merge_requests/(\\d+)",
        request -> json(edit(pull(number(request, 0)), request.body().asJsonObject())));
  }

  private Pull create(JsonObject fields) {
    String branch = fields.getString("source_branch");
    if (!tips.containsKey(branch)) {
      throw refusal(400, object("source_branch", JsonArray.of("does not exist")));
    }
    if (fields.getString("title").length() > 255) {
      throw refusal(400, object("title", JsonArray.of("is too long")));
    }
    if (hasOpenPull(branch)) {
      throw refusal(409, JsonArray.of("Another open merge request already exists"));
    }
    return edit(addPull(branch, fields.getString("target_branch"), ""), fields);
  }

  private Pull edit(Pull pull, JsonObject fields) {
    pull.title = fields.getString("title");
    pull.body = obey(pull.number, fields.getString("description"));
    return pull;
  }

  /** Runs the quick actions in a merge request's text, and returns the rest. */
  private String obey(long number, String text) {
    return QUICK_ACTION
        .matcher(text.replace("\r", ""))
        .replaceAll(
            action -> {
              boolean merges = action.group(1).equalsIgnoreCase("merge");
              pull(number).state = merges ? PullRequest.State.MERGED : PullRequest.State.CLOSED;
              return "";
            });
  }

  private void serveNotes() {
    String notes = PROJECT + "/((issues|merge_requests)/(\\d+))/notes";
    on(
        "GET",
        notes,
        request -> {
          List<JsonObject> all = new ArrayList<>(list(param(request, 0)));
          if (!"asc".equals(request.request().getParam("sort"))) {
            Collections.reverse(all);
          }
          return page(request, all.stream());
        });
    on(
        "POST",
        notes,
        request -> {
          String text = request.body().asJsonObject().getString("body");
          boolean onIssue = param(request, 1).equals("issues");
          return note(
              param(request, 0), Person.BOT, onIssue ? text : obey(number(request, 2), text));
        });
    on(
        "DELETE",
        notes + "/(\\d+)",
        request -> {
          throw list(param(request, 0)).removeIf(json -> json.getLong("id") == number(request, 3))
              ? new Reply(204, null)
              : refusal(404, "404 Not found");
        });
  }

  private void serveChecks() {
    String commit = PROJECT + "/repository/commits/(\\w+)";
    on("GET", commit + "/statuses", request -> page(request, list(param(request, 0)).stream()));
    on(
        "GET",
        commit + "/merge_requests",
        request ->
            page(
                request,
                pulls.stream()
                    .filter(pull -> param(request, 0).equals(tips.get(pull.branch)))
                    .map(this::json)));
    on(
        "GET",
        commit,
        request ->
            object("parent_ids", JsonArray.of("0".repeat(40), trials.get(param(request, 0)))));
    on(
        "GET",
        PROJECT + "/pipelines",
        request -> page(request, list("pipelines/" + request.request().getParam("sha")).stream()));
    on(
        "GET",
        PROJECT + "/jobs/(\\d+)/trace",
        request ->
            Optional.ofNullable(traces.get(number(request, 0)))
                .orElseThrow(() -> refusal(404, "404 Not found")));
  }

  /** Adds a job to a commit's pipeline. Earlier ones stay, as those of an earlier pipeline do. */
  long job(String commit, String name, String status, boolean mayFail) {
    long id = nextId();
    list(commit)
        .add(
            object("id", id, "name", name, "status", status, "allow_failure", mayFail)
                .putNull("target_url")
                .putNull("description"));
    return id;
  }

  /** Starts a pipeline for the merged result of a commit, and returns the commit that it is of. */
  String tryMerge(String commit) {
    lastTrial = "%040x".formatted(nextId());
    trials.put(lastTrial, commit);
    return lastTrial;
  }

  void failPipelineWithNoJob(String commit) {
    list("pipelines/" + commit).add(object("id", nextId(), "status", "failed"));
  }

  JsonObject note(String subject, Person author, String text) {
    JsonObject note =
        object("id", nextId(), "author", user(author), "body", text, "system", false)
            .put("created_at", time().replace("Z", ".000+00:00"));
    list(subject).add(note);
    return note;
  }

  @Override
  public ForgeKind kind() {
    return ForgeKind.GITLAB;
  }

  @Override
  public Repository repository() {
    return new Repository(origin + "/gitlab", "acme/web/shop");
  }

  @Override
  public long issue() {
    return lastIssue.incrementAndGet();
  }

  @Override
  public void say(Subject subject, Person author, String text) {
    String kind = subject.kind() == Subject.Kind.ISSUE ? "issues/" : "merge_requests/";
    note(kind + subject.number(), author, text);
  }

  @Override
  public void review(long number, Person author, String text, String onLine) {
    String subject = "merge_requests/" + number;
    note(subject, author, onLine)
        .put("type", "DiffNote")
        .put("position", object("new_path", "notes.txt", "new_line", 2, "old_line", null));
    note(subject, author, text);
    note(subject, author, "requested changes").put("system", true);
  }

  /** Draft notes are not among the notes. */
  @Override
  public void beginReview(long number, Person author, String text, String onLine) {}

  @Override
  public void status(String commit, String name, CheckRun.State state) {
    String word =
        switch (state) {
          case PASSED -> "success";
          case FAILED -> "failed";
          default -> "running";
        };
    job(commit, name, word, false);
  }

  @Override
  public String failJob(List<String> log) {
    String commit = push("ci");
    traces.put(
        job(commit, "test", "failed", false),
        "section_start:1767225600:step_script\r\033[0K"
            + String.join("\n", log)
            + "\nsection_end:1767225601:step_script\r\033[0K\n");
    return commit;
  }

  @Override
  JsonObject unauthorized() {
    return object("message", "401 Unauthorized");
  }

  @Override
  long nextNumber() {
    return pulls.size() + 1L;
  }

  private List<JsonObject> list(String name) {
    return lists.computeIfAbsent(name, absent -> new CopyOnWriteArrayList<>());
  }

  private JsonObject user(Person person) {
    return object("id", account(person).id(), "username", person.login(), "state", "active");
  }

  private JsonObject json(Pull pull) {
    String state =
        switch (pull.state) {
          case OPEN -> "opened";
          case MERGED -> "merged";
          case CLOSED -> "closed";
        };
    String verdict = pull.conflicts ? "cannot_be_merged" : "can_be_merged";
    return object("id", 5000 + pull.number, "iid", pull.number, "state", state)
        .put("title", pull.title)
        .put("description", pull.body)
        .put("draft", pull.title.startsWith("Draft:"))
        .put("web_url", repository().url() + "/-/merge_requests/" + pull.number)
        .put("author", user(pull.fromFork ? Person.STRANGER : Person.BOT))
        .put("source_branch", pull.branch)
        .put("target_branch", pull.base)
        .put("source_project_id", pull.fromFork ? ID + 1 : ID)
        .put("target_project_id", ID)
        .put("sha", tips.get(pull.branch))
        .put("merge_status", pull.checked ? verdict : "checking")
        .put("has_conflicts", pull.checked && pull.conflicts)
        .put("detailed_merge_status", pull.checked ? "not_approved" : "checking");
  }
}
