package dev.drover.gateway.forge.rest;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.net.PercentEscaper;
import dev.drover.gateway.forge.ForgeException;
import dev.drover.gateway.forge.ForgeLogin;
import dev.drover.gateway.loop.Futures;
import dev.drover.model.api.ForgeKind;
import dev.drover.model.json.Json;
import io.vertx.core.Future;
import java.net.URI;
import java.net.http.HttpRequest;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One forge's API, as one login calls it. A path begins at the API's root. The token goes only to
 * the API's own scheme, host and port.
 */
final class RestApi {
  private static final int MAX_REDIRECTS = 3;
  private static final int MAX_PAGES = 100;
  private static final long MAX_LIST_BYTES = 32 << 20;
  private static final PercentEscaper ESCAPER = new PercentEscaper("-._~", false);
  private static final Pattern TOKEN = Pattern.compile("[!-~]+");

  /**
   * What to ask for.
   *
   * @param logBytes how much of the end of a log to keep, or 0 if the answer is JSON
   * @param tolerated the statuses of refusals that the caller expects
   */
  private record Request(
      String method, @Nullable Object body, int logBytes, Set<Integer> tolerated) {}

  private final String root;
  private final ForgeLogin login;
  private final Refusals refusals;
  private final Transport transport;
  private final Throttle throttle;
  private final AnswerCache cache;

  RestApi(
      String root,
      ForgeLogin login,
      Refusals refusals,
      Transport transport,
      Throttle throttle,
      AnswerCache cache) {
    this.root = root;
    this.login = login;
    this.refusals = refusals;
    this.transport = transport;
    this.throttle = throttle;
    this.cache = cache;
  }

  /** For one segment of a path, or one value in a query. */
  static String escape(String text) {
    // A server would take these as steps along the path, even if they were escaped.
    return text.equals(".") || text.equals("..") ? "-" + text : ESCAPER.escape(text);
  }

  /** Keeps the slashes. */
  static String escapePath(String path) {
    return Stream.of(path.split("/", -1)).map(RestApi::escape).collect(Collectors.joining("/"));
  }

  Future<JsonNode> get(String path) {
    return send("GET", path, null).map(Answer::json);
  }

  /** Empty if the forge refuses with one of these statuses. */
  Future<Optional<JsonNode>> find(String path, Integer... absent) {
    return send("GET", path, null, absent)
        .map(answer -> answer.succeeded() ? Optional.of(answer.json()) : Optional.empty());
  }

  /** Fails if the forge refuses, unless it does so with one of these statuses. */
  Future<Answer> send(String method, String path, @Nullable Object body, Integer... tolerated) {
    return start(new Request(method, body, 0, Set.of(tolerated)), path);
  }

  /** The failure for a refusal that was tolerated, and has turned out to be one after all. */
  <T> Future<T> failure(String method, String path, Answer answer) {
    return login
        .token()
        .compose(
            token ->
                Future.failedFuture(
                    refusals.of(method, URI.create(root + path), answer, token.strip())));
  }

  /** Every page of a list. The path must have a query. */
  Future<List<JsonNode>> list(String path) {
    return list(path, "");
  }

  /** For a list that each page has in a field, which the JSON pointer names. */
  Future<List<JsonNode>> list(String path, String pointer) {
    return findList(path, pointer).map(Optional::orElseThrow);
  }

  /** Empty if the forge refuses the list with one of these statuses. */
  Future<Optional<List<JsonNode>>> findList(String path, String pointer, Integer... absent) {
    return new Listing(path, pointer, absent).read(path);
  }

  /** Empty if the log is gone, or hidden from this login. */
  Future<Optional<String>> endOfLog(String path, int maxChars) {
    return start(new Request("GET", null, LogText.bytesFor(maxChars), Set.of(403, 404, 410)), path)
        .compose(
            answer ->
                answer.succeeded()
                    ? transport.compute(() -> LogText.end(answer.body(), maxChars))
                    : Future.succeededFuture(""))
        .map(text -> text.isEmpty() ? Optional.empty() : Optional.of(text));
  }

  private Future<Answer> start(Request request, String path) {
    Optional<URI> url = parse(root + path);
    if (url.isEmpty()) {
      return Future.failedFuture(
          ForgeException.refused("The address of the forge's API is no http or https URL."));
    }
    return Futures.attempt(login::token)
        .map(String::strip)
        .compose(
            token ->
                TOKEN.matcher(token).matches()
                    ? follow(request, url.get(), token, MAX_REDIRECTS)
                    : Future.failedFuture(
                        ForgeException.refused(
                            "The git credential's token has a character that no token has. Store it again.")));
  }

  /** A forge redirects the old name of a repository, and wants the same method at the new one. */
  private Future<Answer> follow(Request request, URI url, String token, int redirects) {
    return throttle
        .run(login, url, () -> exchange(request, url, token))
        .compose(
            answer -> {
              URI target = redirects > 0 ? targetOf(answer, url).orElse(null) : null;
              if (target != null && sameOrigin(url, target)) {
                return follow(request, target, token, redirects - 1);
              }
              boolean isLog = request.logBytes() > 0;
              return (target != null && isLog && mayStoreLogs(url, target)
                      ? transport.sendForLog(plain(target).build(), request.logBytes())
                      : Future.succeededFuture(answer))
                  .compose(
                      last ->
                          isWanted(request, last)
                              ? Future.succeededFuture(last)
                              : Future.failedFuture(
                                  refusals.of(request.method(), url, last, token)));
            });
  }

  private static boolean isWanted(Request request, Answer answer) {
    if (request.logBytes() > 0 && answer.location().isPresent()) {
      return true;
    }
    return answer.succeeded()
        ? request.logBytes() > 0 || answer.status() == 204 || answer.json().isContainerNode()
        : request.tolerated().contains(answer.status());
  }

  private Future<Answer> exchange(Request request, URI url, String token) {
    HttpRequest.Builder http = plain(url).header("Authorization", "Bearer " + token);
    if (refusals.kind() == ForgeKind.GITHUB) {
      http.header("Accept", "application/vnd.github+json")
          .header("X-GitHub-Api-Version", "2022-11-28");
    }
    if (request.logBytes() > 0) {
      return transport.sendForLog(http.build(), request.logBytes());
    }
    if (request.method().equals("GET")) {
      return getIfChanged(http, url);
    }
    byte[] body = request.body() == null ? new byte[0] : Json.bytes(request.body());
    return transport.send(
        http.header("Content-Type", "application/json")
            .method(request.method(), HttpRequest.BodyPublishers.ofByteArray(body))
            .build());
  }

  private Future<Answer> getIfChanged(HttpRequest.Builder http, URI url) {
    Optional<Answer> known = cache.find(login, url).filter(RestApi::mayStandIn);
    known
        .flatMap(answer -> answer.header("ETag"))
        .ifPresent(tag -> http.header("If-None-Match", tag));
    return transport
        .send(http.build())
        .map(
            answer -> {
              cache.note(login, url, answer);
              return answer.status() == 304 && known.isPresent()
                  ? known.get().confirmedBy(answer)
                  : answer;
            });
  }

  /** A list's last page keeps its ETag when it is full and the list grows by a page. */
  private static boolean mayStandIn(Answer known) {
    return !known.json().isArray() || known.json().size() < Paging.SIZE || Paging.hasLink(known);
  }

  private static HttpRequest.Builder plain(URI url) {
    return HttpRequest.newBuilder(url).header("User-Agent", "Drover");
  }

  private static Optional<URI> targetOf(Answer answer, URI from) {
    try {
      return answer.location().flatMap(location -> parse(from.resolve(location).toString()));
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  private static Optional<URI> parse(String url) {
    try {
      return Optional.of(URI.create(url))
          .filter(parsed -> parsed.getHost() != null && parsed.getUserInfo() == null)
          .filter(
              parsed -> "https".equals(parsed.getScheme()) || "http".equals(parsed.getScheme()));
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  private static boolean sameOrigin(URI one, URI other) {
    return one.getScheme().equals(other.getScheme())
        && one.getHost().equalsIgnoreCase(other.getHost())
        && port(one) == port(other);
  }

  private static int port(URI url) {
    int usual = url.getScheme().equals("https") ? 443 : 80;
    return url.getPort() < 0 ? usual : url.getPort();
  }

  /** An agent reads the log, so a forge must not name just any plain server that is near. */
  private static boolean mayStoreLogs(URI forge, URI storage) {
    return storage.getScheme().equals("https")
        || (forge.getScheme().equals("http") && forge.getHost().equals(storage.getHost()));
  }

  /** One reading of a list. An item that moves to the next page meanwhile counts once. */
  private final class Listing {
    private final String first;
    private final String pointer;
    private final Integer[] absent;
    private final Map<JsonNode, JsonNode> itemsById = new LinkedHashMap<>();
    private int pages;
    private long bytes;

    Listing(String first, String pointer, Integer[] absent) {
      this.first = first;
      this.pointer = pointer;
      this.absent = absent;
    }

    Future<Optional<List<JsonNode>>> read(String page) {
      return send("GET", page, null, absent)
          .compose(
              answer ->
                  answer.succeeded()
                      ? add(page, answer)
                      : Future.succeededFuture(Optional.empty()));
    }

    private Future<Optional<List<JsonNode>>> add(String page, Answer answer) {
      JsonNode items = answer.json().at(pointer);
      if (!items.isArray() && !items.isNull()) {
        return failure("GET", page, answer);
      }
      int before = itemsById.size();
      items.forEach(item -> itemsById.put(item.path("id"), item));
      pages++;
      bytes += answer.body().length;
      Optional<String> next = Paging.next(first, answer, pages, itemsById.size());
      // GitLab leaves out of a page what the login may not see, so a Link counts even then.
      if (next.isEmpty() || (itemsById.size() == before && !Paging.hasLink(answer))) {
        return Future.succeededFuture(Optional.of(List.copyOf(itemsById.values())));
      }
      if (pages == MAX_PAGES || bytes > MAX_LIST_BYTES) {
        return Future.failedFuture(
            ForgeException.refused(
                "The forge's list %s has more than %d pages or %d MiB, which is more than Drover reads."
                    .formatted(first, MAX_PAGES, MAX_LIST_BYTES >> 20)));
      }
      return read(next.get());
    }
  }
}
