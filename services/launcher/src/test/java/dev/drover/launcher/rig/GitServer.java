package dev.drover.launcher.rig;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.drover.model.json.Json;
import dev.drover.platform.disk.Disk;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Serves the repositories in a directory through the real {@code git http-backend}, to the logins
 * that it admits. It also speaks LFS's batch API, and keeps those objects in each repository's
 * {@code lfs/objects}.
 */
public final class GitServer implements AutoCloseable {
  private static final Pattern LFS = Pattern.compile("/(.+)/info/lfs/(.+)");

  /** {@code authorization} is null if the request had none. */
  public record Request(String method, String path, String authorization) {
    /** As {@code user:password}, or null. */
    public String login() {
      return authorization == null
          ? null
          : new String(
              Base64.getDecoder().decode(authorization.substring("Basic ".length())), UTF_8);
    }
  }

  public final String url;
  public final List<Request> requests = new CopyOnWriteArrayList<>();
  private final HttpServer server;
  private final Path root;
  private final Set<String> admitted = ConcurrentHashMap.newKeySet();
  private volatile String lfsStorage;

  /** {@code login} is {@code user:password}, or null to serve anyone. */
  public GitServer(Path root, String login) throws IOException {
    this.root = root;
    admitOnly(login);
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::serve);
    server.start();
    url = "http://127.0.0.1:" + server.getAddress().getPort();
    lfsStorage = url;
  }

  public void admitOnly(String login) {
    admitted.clear();
    if (login != null) {
      alsoAdmit(login);
    }
  }

  public void alsoAdmit(String login) {
    admitted.add("Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8)));
  }

  /** Sends clients to another server for LFS's objects, as a forge does to its storage. */
  public void keepLfsObjectsAt(GitServer storage) {
    lfsStorage = storage.url;
  }

  /** Where an LFS object of the repository is, or would be. */
  public Path lfsObject(String repository, String oid) {
    return root.resolve(
        Path.of(repository, "lfs", "objects", oid.substring(0, 2), oid.substring(2, 4), oid));
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      Request request =
          new Request(
              exchange.getRequestMethod(),
              exchange.getRequestURI().getPath(),
              exchange.getRequestHeaders().getFirst("Authorization"));
      requests.add(request);
      Matcher lfs = LFS.matcher(request.path());
      if (!admitted.isEmpty() && !admitted.contains(String.valueOf(request.authorization()))) {
        exchange.getResponseHeaders().add("WWW-Authenticate", "Basic realm=git");
        exchange.sendResponseHeaders(401, -1);
      } else if (lfs.matches()) {
        serveLfs(exchange, lfs.group(1), lfs.group(2));
      } else {
        serveGit(exchange);
      }
    }
  }

  private void serveLfs(HttpExchange exchange, String repository, String route) throws IOException {
    byte[] body = exchange.getRequestBody().readAllBytes();
    if (route.equals("objects/batch")) {
      exchange.getResponseHeaders().add("Content-Type", "application/vnd.git-lfs+json");
      answer(exchange, 200, Json.bytes(batch(repository, Json.parseObject(body))));
    } else if (!route.matches("[0-9a-f]{64}")) {
      answer(exchange, 404, new byte[0]);
    } else if (exchange.getRequestMethod().equals("PUT")) {
      Disk.writeAtomically(lfsObject(repository, route), body, false);
      answer(exchange, 200, new byte[0]);
    } else {
      answer(exchange, 200, Disk.read(lfsObject(repository, route)));
    }
  }

  private ObjectNode batch(String repository, JsonNode request) {
    String operation = request.path("operation").asText();
    ObjectNode reply = Json.object();
    ArrayNode objects = reply.putArray("objects");
    for (JsonNode asked : request.path("objects")) {
      String oid = asked.path("oid").asText();
      ObjectNode object = asked.deepCopy();
      objects.add(object);
      boolean stored = Files.exists(lfsObject(repository, oid));
      if (operation.equals(stored ? "download" : "upload")) {
        object
            .putObject("actions")
            .putObject(operation)
            .put("href", "%s/%s/info/lfs/%s".formatted(lfsStorage, repository, oid));
      } else if (!stored) {
        object.putObject("error").put("code", 404).put("message", "There is no such object");
      }
    }
    return reply;
  }

  private void serveGit(HttpExchange exchange) throws IOException {
    ProcessBuilder backend = new ProcessBuilder("git", "http-backend");
    Map<String, String> variables = backend.environment();
    variables.put("GIT_PROJECT_ROOT", root.toString());
    variables.put("GIT_HTTP_EXPORT_ALL", "1");
    variables.put("REMOTE_USER", "bot");
    variables.put("REQUEST_METHOD", exchange.getRequestMethod());
    variables.put("PATH_INFO", exchange.getRequestURI().getPath());
    variables.put("QUERY_STRING", requireNonNullElse(exchange.getRequestURI().getQuery(), ""));
    variables.put("CONTENT_TYPE", header(exchange, "Content-Type"));
    variables.put("HTTP_CONTENT_ENCODING", header(exchange, "Content-Encoding"));
    variables.put("GIT_PROTOCOL", header(exchange, "Git-Protocol"));
    Process git = backend.start();
    try (OutputStream in = git.getOutputStream()) {
      exchange.getRequestBody().transferTo(in);
    }
    String[] output =
        new String(git.getInputStream().readAllBytes(), ISO_8859_1).split("\r\n\r\n", 2);
    output[0]
        .lines()
        .map(header -> header.split(": ", 2))
        .forEach(header -> exchange.getResponseHeaders().add(header[0], header[1]));
    String status = requireNonNullElse(exchange.getResponseHeaders().getFirst("Status"), "200");
    answer(exchange, Integer.parseInt(status.substring(0, 3)), output[1].getBytes(ISO_8859_1));
  }

  private static String header(HttpExchange exchange, String name) {
    return requireNonNullElse(exchange.getRequestHeaders().getFirst(name), "");
  }

  private static void answer(HttpExchange exchange, int status, byte[] body) throws IOException {
    exchange.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
    exchange.getResponseBody().write(body);
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
