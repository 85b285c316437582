package dev.drover.launcher.forge;

import dev.drover.gateway.forge.Account;
import dev.drover.gateway.forge.PullRequest;
import dev.drover.launcher.forge.ForgeSite.Person;
import dev.drover.model.Ids;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServer;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.handler.BodyHandler;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What the mocks of GitHub and GitLab share: a server on loopback that wants a token, pages its
 * lists and gives ETags, and one repository's branches and pull requests.
 */
abstract class MockForge implements ForgeSite {
  static final String TOKEN = "token-of-the-bot";

  /** One request that the API has answered. Its path begins at the API's root. */
  record Exchange(
      String method, String path, Set<String> query, JsonObject body, int status, Object reply) {}

  /** Ends a request. A null body is none. */
  static final class Reply extends RuntimeException {
    private static final long serialVersionUID = 1L;
    final int status;
    final transient Object body;

    Reply(int status, Object body) {
      super(null, null, false, false);
      this.status = status;
      this.body = body;
    }
  }

  static final class Pull {
    long number;
    String branch;
    String base;
    String title;
    String body;
    boolean draft;
    boolean fromFork;
    boolean conflicts;
    PullRequest.State state = PullRequest.State.OPEN;

    /** A forge looks for conflicts only once it has been asked. */
    boolean checked;
  }

  final List<Exchange> exchanges = new CopyOnWriteArrayList<>();
  final Map<String, String> tips = new ConcurrentHashMap<>();
  final List<Pull> pulls = new CopyOnWriteArrayList<>();
  final Router router;
  final String origin;
  volatile boolean renamed;
  private final String apiRoot;
  private final AtomicLong lastId = new AtomicLong(1000);

  MockForge(Vertx vertx, String apiRoot) {
    this.apiRoot = apiRoot;
    router = Router.router(vertx);
    router.route().handler(BodyHandler.create(false));
    origin = listen(vertx, router);
  }

  static String listen(Vertx vertx, Router routes) {
    HttpServer server = vertx.createHttpServer().requestHandler(routes);
    return "http://127.0.0.1:" + server.listen(0, "127.0.0.1").await().actualPort();
  }

  /** The body of its 401. */
  abstract JsonObject unauthorized();

  /** The path is a regular expression, whose groups are {@code param0} and so on. */
  void on(String method, String path, Function<RoutingContext, Object> handler) {
    router
        .routeWithRegex(HttpMethod.valueOf(method), apiRoot + path)
        .handler(
            request -> {
              try {
                if (!("Bearer " + TOKEN).equals(request.request().getHeader("Authorization"))) {
                  throw new Reply(401, unauthorized());
                }
                send(request, method.equals("POST") ? 201 : 200, handler.apply(request));
              } catch (Reply reply) {
                send(request, reply.status, reply.body);
              }
            });
  }

  private void send(RoutingContext request, int status, Object body) {
    exchanges.add(
        new Exchange(
            request.request().method().name(),
            request.request().path().substring(apiRoot.length()),
            request.queryParams().names(),
            request.body().isEmpty() ? null : request.body().asJsonObject(),
            status,
            body));
    String text = body == null ? "" : body.toString();
    if (status == 200) {
      String tag = "W/\"" + Ids.digest(text) + "\"";
      request.response().putHeader("ETag", tag);
      if (tag.equals(request.request().getHeader("If-None-Match"))) {
        request.response().headers().remove("Link");
        request.response().setStatusCode(304).end();
        return;
      }
    }
    request.response().setStatusCode(status).end(text);
  }

  /** Gives the page that was asked for, and names the next in a {@code Link}. */
  JsonArray page(RoutingContext request, Stream<JsonObject> items) {
    List<JsonObject> all = items.toList();
    int size = Math.min(100, Integer.parseInt(request.request().getParam("per_page", "20")));
    int page = Integer.parseInt(request.request().getParam("page", "1"));
    if (all.size() > page * size) {
      String url = origin + request.request().uri().replaceFirst("&page=\\d+", "") + "&page=";
      request
          .response()
          .putHeader(
              "Link", "<%s1>; rel=\"first\", <%s%d>; rel=\"next\"".formatted(url, url, page + 1));
    }
    return new JsonArray(all.stream().skip((page - 1L) * size).limit(size).toList());
  }

  static Reply redirect(RoutingContext request, int status, String location) {
    request.response().putHeader("Location", location);
    return new Reply(status, null);
  }

  static Reply refusal(int status, Object message) {
    return new Reply(status, object("message", message));
  }

  /** Takes names and values in turn. */
  static JsonObject object(Object... fields) {
    JsonObject json = new JsonObject();
    for (int i = 0; i < fields.length; i += 2) {
      json.put((String) fields[i], fields[i + 1]);
    }
    return json;
  }

  static String param(RoutingContext request, int group) {
    return request.pathParam("param" + group);
  }

  static long number(RoutingContext request, int group) {
    return Long.parseLong(param(request, group));
  }

  long nextId() {
    return lastId.incrementAndGet();
  }

  /** Later for each new thing. */
  String time() {
    return Instant.parse("2026-01-01T00:00:00Z").plusSeconds(lastId.get()).toString();
  }

  Pull pull(long number) {
    return pulls.stream()
        .filter(pull -> pull.number == number)
        .findFirst()
        .orElseThrow(() -> refusal(404, "Not Found"));
  }

  boolean hasOpenPull(String branch) {
    return pulls.stream()
        .anyMatch(
            pull ->
                pull.branch.equals(branch)
                    && !pull.fromFork
                    && pull.state == PullRequest.State.OPEN);
  }

  Pull addPull(String branch, String base, String title) {
    Pull pull = new Pull();
    pull.number = nextNumber();
    pull.branch = branch;
    pull.base = base;
    pull.title = title;
    pulls.add(pull);
    return pull;
  }

  abstract long nextNumber();

  @Override
  public String token() {
    return TOKEN;
  }

  @Override
  public Account account(Person person) {
    return new Account(List.of(Person.values()).indexOf(person) + 1L, person.login());
  }

  @Override
  public String push(String branch) {
    String commit = "%040x".formatted(nextId());
    tips.put(branch, commit);
    return commit;
  }

  @Override
  public void proposeFromFork(String branch) {
    addPull(branch, "main", "From a fork").fromFork = true;
  }

  @Override
  public void conflictWith(long number) {
    pull(number).conflicts = true;
    pull(number).checked = false;
  }

  @Override
  public void merge(long number) {
    pull(number).state = PullRequest.State.MERGED;
  }

  @Override
  public void close(long number) {
    pull(number).state = PullRequest.State.CLOSED;
  }

  @Override
  public void rename() {
    renamed = true;
  }
}
