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
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The part of GitHub Enterprise's API that Drover calls, with only the fields that matter. */
final class GitHubMock extends MockForge {
  private static final String REPO = "/repos/(?:acme/shop|newco/store)";
  private static final long ID = 77;

  /** The {@code Authorization} of each request to the storage of logs, or "none". */
  final List<String> storageLogins = new CopyOnWriteArrayList<>();

  /** As for a fine-grained token. */
  volatile boolean hidesCheckRuns;

  private final AtomicLong lastNumber = new AtomicLong();
  private final Map<String, List<JsonObject>> lists = new ConcurrentHashMap<>();
  private final Map<Long, String> logs = new ConcurrentHashMap<>();

  GitHubMock(Vertx vertx) {
    super(vertx, "/api/v3");
    router
        .routeWithRegex("/api/v3/repos/acme/shop(/.*)?")
        .handler(
            request -> {
              if (!renamed) {
                request.next();
                return;
              }
              String target = request.request().uri().replace("acme/shop", "newco/store");
              boolean reads = request.request().method().name().equals("GET");
              request.response().setStatusCode(reads ? 301 : 307);
              request.response().putHeader("Location", origin + target).end();
            });
    serveAccounts();
    servePulls();
    serveComments();
    serveChecks(storage(vertx));
    on(
        "GET",
        "/.*",
        request -> {
          throw refusal(404, "Not Found");
        });
  }

  private void serveAccounts() {
    on("GET", "/user", request -> user(Person.BOT));
    on("GET", "/users/([^/]+)", request -> object("id", 900, "login", param(request, 0)));
    on(
        "GET",
        REPO,
        request -> object("id", ID, "default_branch", "main", "owner", object("login", owner())));
    on("GET", REPO + "/collaborators/([^/]+)/permission", request -> permission(param(request, 0)));
  }

  private JsonObject permission(String login) {
    Person person =
        Stream.of(Person.values())
            .filter(each -> each.login().equals(login))
            .findFirst()
            .orElseThrow(() -> refusal(404, login + " is not a user"));
    String permission =
        switch (person) {
          case BOT, WRITER, WRITER_BY_GROUP -> "write";
          case READER, READER_BY_GROUP -> "read";
          case STRANGER -> "none";
        };
    return object("permission", permission, "user", user(person));
  }

  private void servePulls() {
    on("POST", REPO + "/pulls", request -> json(create(request.body().asJsonObject())));
    on("GET", REPO + "/pulls", request -> page(request, listed(request).map(this::json)));
    on(
        "GET",
        REPO + "/pulls/(\\d+)",
        request -> {
          Pull pull = pull(number(request, 0));
          Boolean mergeable = pull.checked ? !pull.conflicts : null;
          pull.checked = true;
          return json(pull).put("mergeable", mergeable);
        });
    on(
        "PATCH",
        REPO + "/pulls/(\\d+)",
        request -> {
          Pull pull = pull(number(request, 0));
          pull.title = request.body().asJsonObject().getString("title");
          pull.body = request.body().asJsonObject().getString("body");
          return json(pull);
        });
  }

  private Stream<Pull> listed(RoutingContext request) {
    String head = request.request().getParam("head");
    boolean all = "all".equals(request.request().getParam("state"));
    return pulls.stream()
        .filter(pull -> head.equals((pull.fromFork ? "stranger" : owner()) + ":" + pull.branch))
        .filter(pull -> all || pull.state == PullRequest.State.OPEN);
  }

  private Pull create(JsonObject fields) {
    String branch = fields.getString("head");
    if (!tips.containsKey(branch)) {
      throw invalid(object("resource", "PullRequest", "field", "head", "code", "invalid"));
    }
    if (hasOpenPull(branch)) {
      throw invalid(object("code", "custom", "message", "A pull request already exists"));
    }
    if (fields.getString("title").length() > 256 || fields.getString("body").length() > 65_536) {
      throw invalid(object("code", "custom", "message", "It is too long"));
    }
    Pull pull = addPull(branch, fields.getString("base"), fields.getString("title"));
    pull.body = fields.getString("body");
    pull.draft = fields.getBoolean("draft", false);
    return pull;
  }

  private static Reply invalid(JsonObject error) {
    return new Reply(422, object("message", "Validation Failed", "errors", JsonArray.of(error)));
  }

  private void serveComments() {
    on(
        "GET",
        REPO + "/(issues/\\d+/comments|pulls/\\d+/comments|pulls/\\d+/reviews)",
        request -> page(request, list(param(request, 0)).stream()));
    on(
        "POST",
        REPO + "/(issues/\\d+/comments)",
        request ->
            add(
                param(request, 0),
                said(Person.BOT, request.body().asJsonObject().getString("body"))));
    on(
        "DELETE",
        REPO + "/issues/comments/(\\d+)",
        request -> {
          boolean found =
              lists.values().stream()
                  .anyMatch(
                      list -> list.removeIf(json -> json.getLong("id") == number(request, 0)));
          throw found ? new Reply(204, null) : refusal(404, "Not Found");
        });
  }

  private void serveChecks(String storage) {
    on(
        "GET",
        REPO + "/commits/(\\w+)/status",
        request -> wrapped(request, "statuses", param(request, 0)));
    on(
        "GET",
        REPO + "/commits/(\\w+)/check-runs",
        request -> {
          if (hidesCheckRuns) {
            throw refusal(403, "Resource not accessible by personal access token");
          }
          return wrapped(request, "check_runs", param(request, 0));
        });
    on(
        "GET",
        REPO + "/actions/runs",
        request -> wrapped(request, "workflow_runs", request.request().getParam("head_sha")));
    on(
        "GET",
        REPO + "/actions/runs/(\\d+)/jobs",
        request -> wrapped(request, "jobs", param(request, 0)));
    on(
        "GET",
        REPO + "/actions/jobs/(\\d+)/logs",
        request -> {
          throw redirect(request, 302, storage + "/" + param(request, 0) + "?sig=signed");
        });
  }

  private String storage(Vertx vertx) {
    Router storage = Router.router(vertx);
    storage
        .get("/:job")
        .handler(
            request -> {
              storageLogins.add(
                  Objects.requireNonNullElse(request.request().getHeader("Authorization"), "none"));
              request.end(logs.get(Long.valueOf(request.pathParam("job"))));
            });
    return listen(vertx, storage);
  }

  private JsonObject wrapped(RoutingContext request, String field, String of) {
    List<JsonObject> all = list(field + "/" + of);
    return object("total_count", all.size(), field, page(request, all.stream()));
  }

  /** Adds a run of a workflow with one job, which has no conclusion while it runs. */
  long runWorkflow(String commit, long workflow, String job, String conclusion) {
    long suite = nextId();
    long run = nextId();
    long id = nextId();
    add(
        "workflow_runs/" + commit,
        object(
            "id", run, "workflow_id", workflow, "event", "pull_request", "check_suite_id", suite));
    JsonObject json =
        object("id", id, "name", job, "conclusion", conclusion)
            .put("status", conclusion == null ? "in_progress" : "completed")
            .put("html_url", "%s/actions/runs/%d/job/%d".formatted(repository().url(), run, id));
    add("jobs/" + run, json.copy());
    add(
        "check_runs/" + commit,
        json.put("check_suite", object("id", suite))
            .put("app", object("slug", "github-actions"))
            .put("output", object("title", null, "summary", null)));
    return id;
  }

  @Override
  public ForgeKind kind() {
    return ForgeKind.GITHUB;
  }

  @Override
  public Repository repository() {
    return new Repository(origin, "acme/shop");
  }

  @Override
  public long issue() {
    return nextNumber();
  }

  @Override
  public void say(Subject subject, Person author, String text) {
    add("issues/" + subject.number() + "/comments", said(author, text));
  }

  @Override
  public void review(long number, Person author, String text, String onLine) {
    addReview(number, author, text, onLine, "CHANGES_REQUESTED").put("submitted_at", time());
  }

  /** Only its author sees a pending review. */
  @Override
  public void beginReview(long number, Person author, String text, String onLine) {
    if (author == Person.BOT) {
      addReview(number, author, text, onLine, "PENDING");
    }
  }

  private JsonObject addReview(
      long number, Person author, String text, String onLine, String state) {
    long id = nextId();
    add(
        "pulls/" + number + "/comments",
        said(author, onLine)
            .put("pull_request_review_id", id)
            .put("path", "notes.txt")
            .put("line", 2)
            .put("diff_hunk", "@@ -0,0 +1,3 @@\n+1\n+2"));
    return add(
        "pulls/" + number + "/reviews",
        object("id", id, "user", user(author), "body", text, "state", state));
  }

  @Override
  public void status(String commit, String name, CheckRun.State state) {
    String word =
        switch (state) {
          case PASSED -> "success";
          case FAILED -> "failure";
          default -> "pending";
        };
    list("statuses/" + commit).removeIf(json -> json.getString("context").equals(name));
    add(
        "statuses/" + commit,
        object(
            "id",
            nextId(),
            "context",
            name,
            "state",
            word,
            "description",
            null,
            "target_url",
            null));
  }

  @Override
  public String failJob(List<String> log) {
    String commit = push("ci");
    logs.put(
        runWorkflow(commit, 1, "test", "failure"),
        log.stream()
            .map(line -> "2026-01-01T00:00:00.1234567Z " + line + "\r\n")
            .collect(Collectors.joining()));
    return commit;
  }

  @Override
  JsonObject unauthorized() {
    return object("message", "Bad credentials");
  }

  /** Issues and pull requests share their numbers. */
  @Override
  long nextNumber() {
    return lastNumber.incrementAndGet();
  }

  private String owner() {
    return renamed ? "newco" : "acme";
  }

  private List<JsonObject> list(String name) {
    return lists.computeIfAbsent(name, absent -> new CopyOnWriteArrayList<>());
  }

  private JsonObject add(String list, JsonObject item) {
    list(list).add(item);
    return item;
  }

  private JsonObject said(Person author, String text) {
    return object("id", nextId(), "user", user(author), "body", text, "created_at", time());
  }

  private JsonObject user(Person person) {
    return object("id", account(person).id(), "login", person.login());
  }

  private JsonObject json(Pull pull) {
    JsonObject source = object("id", pull.fromFork ? ID + 1 : ID);
    return object("id", 5000 + pull.number, "number", pull.number, "title", pull.title)
        .put("body", pull.body == null || pull.body.isEmpty() ? null : pull.body)
        .put("html_url", repository().url() + "/pull/" + pull.number)
        .put("state", pull.state == PullRequest.State.OPEN ? "open" : "closed")
        .put("merged_at", pull.state == PullRequest.State.MERGED ? time() : null)
        .put("draft", pull.draft)
        .put("user", user(pull.fromFork ? Person.STRANGER : Person.BOT))
        .put("head", object("ref", pull.branch, "sha", tips.get(pull.branch), "repo", source))
        .put("base", object("ref", pull.base, "repo", object("id", ID)));
  }
}
