package dev.drover.launcher.rig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.json.Json;
import dev.drover.platform.disk.Disk;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A real Gitea on loopback, with SQLite and no use for a network. {@link Offline#admit(Machine,
 * URI)} lets a real agent CLI reach it too.
 */
public final class GiteaServer implements AutoCloseable {
  private static final String PASSWORD = "a-test-password";

  private static final String CONFIGURATION =
      """
      WORK_PATH = %1$s
      I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
      [server]
      HTTP_ADDR = 127.0.0.1
      HTTP_PORT = %2$d
      ROOT_URL = http://127.0.0.1:%2$d/
      OFFLINE_MODE = true
      DISABLE_SSH = true
      GRACEFUL_HAMMER_TIME = 1s
      [database]
      DB_TYPE = sqlite3
      SQLITE_JOURNAL_MODE = WAL
      SQLITE_TIMEOUT = 30000
      [security]
      INSTALL_LOCK = true
      PASSWORD_HASH_ALGO = pbkdf2_v1
      [oauth2]
      ENABLED = false
      [cron]
      ENABLED = false
      [cron.update_checker]
      ENABLED = false
      [indexer]
      ISSUE_INDEXER_TYPE = db
      [queue]
      TYPE = channel
      [webhook]
      ALLOWED_HOST_LIST = loopback
      [log]
      LEVEL = Warn
      """;

  /** Such as {@code http://127.0.0.1:3000}. */
  public final String url;

  public final User admin;
  private final Machine machine;
  private final HttpClient http = HttpClient.newHttpClient();

  /** Takes a few seconds. The directory must be its own. */
  public GiteaServer(Path directory) {
    machine = new Machine(directory);
    int port = Offline.freePort();
    url = "http://127.0.0.1:" + port;
    Path data = Disk.privateDirectory(directory.resolve("gitea"));
    Machine.write(data.resolve("custom/conf/app.ini"), CONFIGURATION.formatted(data, port));
    machine.set("GITEA_WORK_DIR", data.toString()).set("USER", System.getProperty("user.name"));
    machine.exec("gitea", "migrate").succeeds();
    machine
        .exec(
            "gitea",
            "admin",
            "user",
            "create",
            "--admin",
            "--username=root",
            "--email=root@example.com",
            "--password=" + PASSWORD)
        .succeeds();
    Program server = machine.exec("gitea", "web");
    Eventually.holds(server::toString, this::answers);
    admin = signIn("root", "all");
  }

  /** Makes an account, with a token that has every scope. */
  public User user(String login) {
    admin.post(
        "/admin/users",
        Map.of(
            "username",
            login,
            "email",
            login + "@example.com",
            "password",
            PASSWORD,
            "must_change_password",
            false));
    return signIn(login, "all");
  }

  /** The same account, with a new token that has only these scopes, such as {@code write:issue}. */
  public User signIn(String login, String... scopes) {
    String basic =
        "Basic " + Base64.getEncoder().encodeToString((login + ":" + PASSWORD).getBytes(UTF_8));
    JsonNode token =
        send(
            basic,
            "POST",
            "/users/" + login + "/tokens",
            Map.of("name", "token-" + System.nanoTime(), "scopes", scopes));
    return new User(
        send(basic, "GET", "/user", null).path("id").asLong(), login, token.path("sha1").asText());
  }

  /**
   * Makes a private repository, with a README on {@code main}.
   *
   * @param path such as {@code acme/shop}. An owner that is no account becomes an organization.
   */
  public Repo repository(String path) {
    String[] parts = path.split("/", 2);
    if (exchange("token " + admin.token, "GET", "/users/" + parts[0], null).statusCode() == 404) {
      admin.post("/orgs", Map.of("username", parts[0]));
    }
    admin.post(
        "/admin/users/" + parts[0] + "/repos",
        Map.of(
            "name",
            parts[1],
            "private",
            true,
            "auto_init",
            true,
            "readme",
            "Default",
            "default_branch",
            "main"));
    return new Repo(path);
  }

  @Override
  public void close() {
    machine.close();
  }

  /** Calls the API as one account. A path begins after {@code /api/v1}, and a refusal fails. */
  public final class User {
    public final long id;
    public final String login;
    public final String token;

    private User(long id, String login, String token) {
      this.id = id;
      this.login = login;
      this.token = token;
    }

    public JsonNode get(String path) {
      return call("GET", path, null);
    }

    public JsonNode post(String path, Object body) {
      return call("POST", path, body);
    }

    public JsonNode call(String method, String path, Object body) {
      return send("token " + token, method, path, body);
    }
  }

  /** What people and a CI server do in one repository. */
  public final class Repo {
    public final String path;

    /** For git. */
    public final String cloneUrl;

    /** The start of its paths in the API. */
    public final String api;

    private Repo(String path) {
      this.path = path;
      this.cloneUrl = url + "/" + path + ".git";
      this.api = "/repos/" + path;
    }

    /** The permission is {@code read}, {@code write} or {@code admin}. */
    public Repo grant(User user, String permission) {
      admin.call("PUT", api + "/collaborators/" + user.login, Map.of("permission", permission));
      return this;
    }

    /** Delivers every event there, signed with the secret. */
    public void webhook(String target, String secret) {
      admin.post(
          api + "/hooks",
          Map.of(
              "type",
              "gitea",
              "active",
              true,
              "config",
              Map.of("url", target, "content_type", "json", "secret", secret),
              "events",
              List.of("push", "issues", "issue_comment", "pull_request", "status")));
    }

    /** Writes one file, and returns the commit. A new branch starts from {@code main}. */
    public String commit(User user, String branch, String file, String text) {
      boolean exists = has("/branches/" + escape(branch));
      String start = exists ? branch : "main";
      Map<String, Object> change = new HashMap<>();
      change.put("content", Base64.getEncoder().encodeToString(text.getBytes(UTF_8)));
      change.put("branch", start);
      if (!exists) {
        change.put("new_branch", branch);
      }
      String old = "/contents/" + file + "?ref=" + escape(start);
      if (has(old)) {
        change.put("sha", admin.get(api + old).path("sha").asText());
      }
      return user.call(
              change.containsKey("sha") ? "PUT" : "POST", api + "/contents/" + file, change)
          .at("/commit/sha")
          .asText();
    }

    public String file(String ref, String file) {
      String content =
          admin.get(api + "/contents/" + file + "?ref=" + escape(ref)).path("content").asText();
      return new String(Base64.getDecoder().decode(content), UTF_8);
    }

    public String tip(String branch) {
      return admin.get(api + "/branches/" + escape(branch)).at("/commit/id").asText();
    }

    /** Returns its number. */
    public long issue(User user, String title, String body) {
      return user.post(api + "/issues", Map.of("title", title, "body", body))
          .path("number")
          .asLong();
    }

    /** Labels an issue or a pull request, and first makes the label if it is new. */
    public void label(User user, long number, String label) {
      if (!admin.get(api + "/labels").findValuesAsText("name").contains(label)) {
        admin.post(api + "/labels", Map.of("name", label, "color", "#336699"));
      }
      user.post(api + "/issues/" + number + "/labels", Map.of("labels", List.of(label)));
    }

    public void comment(User user, long number, String text) {
      user.post(api + "/issues/" + number + "/comments", Map.of("body", text));
    }

    /** The texts in the conversation of an issue or a pull request. */
    public List<String> comments(long number) {
      return admin.get(api + "/issues/" + number + "/comments").findValuesAsText("body");
    }

    /** The state is {@code pending}, {@code success}, {@code failure} or another of Gitea's. */
    public void status(String commit, String context, String state, String description) {
      admin.post(
          api + "/statuses/" + commit,
          Map.of("context", context, "state", state, "description", description));
    }

    /**
     * The event is {@code APPROVED}, {@code REQUEST_CHANGES}, {@code COMMENT} or {@code PENDING}.
     */
    public void review(User user, long number, String event, String text) {
      user.post(api + "/pulls/" + number + "/reviews", Map.of("event", event, "body", text));
    }

    /** Submits a review that has only one line comment. */
    public void commentOnLine(User user, long number, String file, int line, String text) {
      user.post(
          api + "/pulls/" + number + "/reviews",
          Map.of(
              "event",
              "COMMENT",
              "comments",
              List.of(Map.of("path", file, "new_position", line, "body", text))));
    }

    /** In every state, oldest first. */
    public List<JsonNode> pullRequests() {
      List<JsonNode> all = new ArrayList<>();
      admin.get(api + "/pulls?state=all&sort=oldest&limit=50").forEach(all::add);
      return all;
    }

    public JsonNode pullRequest(long number) {
      return admin.get(api + "/pulls/" + number);
    }

    /** Waits while Gitea looks for conflicts. */
    public void merge(User user, long number) {
      String route = api + "/pulls/" + number + "/merge";
      Eventually.holds(
          () -> "the merge of " + pullRequest(number),
          () ->
              exchange("token " + user.token, "POST", route, Map.of("Do", "merge")).statusCode()
                  == 200);
    }

    /** Closes an issue or a pull request. */
    public void close(User user, long number) {
      user.call("PATCH", api + "/issues/" + number, Map.of("state", "closed"));
    }

    private boolean has(String route) {
      return exchange("token " + admin.token, "GET", api + route, null).statusCode() == 200;
    }
  }

  private static String escape(String branch) {
    return URLEncoder.encode(branch, UTF_8);
  }

  private boolean answers() {
    try {
      return exchange("", "GET", "/version", null).statusCode() == 200;
    } catch (UncheckedIOException e) {
      return false;
    }
  }

  private JsonNode send(String authorization, String method, String path, Object body) {
    HttpResponse<String> answer = exchange(authorization, method, path, body);
    assertThat(answer.statusCode()).as("%s %s: %s", method, path, answer.body()).isLessThan(300);
    return answer.body().isEmpty()
        ? Json.object()
        : Json.read(answer.body().getBytes(UTF_8), JsonNode.class);
  }

  private HttpResponse<String> exchange(
      String authorization, String method, String path, Object body) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(url + "/api/v1" + path))
            .version(HttpClient.Version.HTTP_1_1)
            .timeout(Program.PATIENCE)
            .header("Authorization", authorization)
            .header("Content-Type", "application/json")
            .method(
                method, HttpRequest.BodyPublishers.ofString(body == null ? "" : Json.text(body)))
            .build();
    try {
      return http.send(request, HttpResponse.BodyHandlers.ofString());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }
}
