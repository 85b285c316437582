package dev.drover.gateway.face.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.model.Ids;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.io.InputStream;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The dashboard's page and files. They hold nothing of a user's, so they need no token. */
public final class Dashboard {
  /** The paths at which the page has a view. */
  private static final String VIEWS =
      "/(sessions(/[\\w-]+(/(changes|files|terminal|trace))?)?|settings(/[\\w-]+){0,2}|(batches|automations)(/[\\w-]+)?|inbox|new|agents|fleet|account)?";

  private static final String ASSET =
      "/assets/(?<name>[a-z][a-z-]*(/[a-z][a-z-]*)?\\.(js|css|svg))";
  private static final Pattern IMPORT_MAP =
      Pattern.compile("<script type=\"importmap\">(.*?)</script>", Pattern.DOTALL);
  private static final Map<String, String> TYPES =
      Map.of(
          "html",
          "text/html; charset=utf-8",
          "js",
          "text/javascript; charset=utf-8",
          "css",
          "text/css; charset=utf-8",
          "svg",
          "image/svg+xml");

  /** A library's file, in its WebJar. */
  private record Library(String group, String artifact, String file) {
    static Library npm(String artifact, String file) {
      return new Library("org.webjars.npm", artifact, file);
    }
  }

  private static final Map<String, Library> LIBRARIES =
      Map.ofEntries(
          entry("lib/preact.js", Library.npm("preact", "dist/preact.module.js")),
          entry("lib/hooks.js", Library.npm("preact", "hooks/dist/hooks.module.js")),
          entry("lib/diff.js", Library.npm("diff", "lib/index.mjs")),
          entry("lib/marked.js", Library.npm("marked", "lib/marked.esm.js")),
          entry("lib/purify.js", Library.npm("dompurify", "dist/purify.es.mjs")),
          entry("lib/uplot.js", Library.npm("uplot", "dist/uPlot.esm.js")),
          entry("lib/uplot.css", Library.npm("uplot", "dist/uPlot.min.css")),
          entry("lib/xterm.js", Library.npm("xterm", "lib/xterm.js")),
          entry("lib/xterm.css", Library.npm("xterm", "css/xterm.css")),
          entry("lib/xterm-fit.js", Library.npm("xterm-addon-fit", "lib/xterm-addon-fit.js")),
          entry("lib/highlight.js", new Library("org.webjars", "highlightjs", "highlight.min.js")));

  private record Asset(Buffer body, String type, String tag, String policy) {}

  /** Only files that exist, so there are few. */
  private final Map<String, Asset> loaded = new ConcurrentHashMap<>();

  private Dashboard() {}

  public static Dashboard mount(Router router) {
    Dashboard dashboard = new Dashboard();
    router.getWithRegex(VIEWS).handler(context -> dashboard.serve(context, "index.html"));
    router
        .getWithRegex(ASSET)
        .handler(context -> dashboard.serve(context, context.pathParam("name")));
    return dashboard;
  }

  /** Whether a person has opened this address in a browser. Some HTTP libraries accept HTML too. */
  public static boolean isNavigation(HttpServerRequest request) {
    return request.method().equals(HttpMethod.GET)
        && requireNonNullElse(request.getHeader("Accept"), "").contains("text/html")
        && request.getHeader("Authorization") == null;
  }

  /** The page itself says that it has no view at this address. */
  public void serveNotFound(RoutingContext context) {
    context.response().setStatusCode(404);
    serve(context, "index.html");
  }

  private void serve(RoutingContext context, String name) {
    Asset known = loaded.get(name);
    Future<Optional<Asset>> found =
        known != null
            ? Future.succeededFuture(Optional.of(known))
            : context.vertx().executeBlocking(() -> load(name), false);
    found
        .onFailure(context::fail)
        .onSuccess(
            asset -> asset.ifPresentOrElse(file -> send(context, file), () -> context.fail(404)));
  }

  private static void send(RoutingContext context, Asset asset) {
    HttpServerResponse response =
        context
            .response()
            .putHeader("Content-Type", asset.type())
            .putHeader("Content-Security-Policy", asset.policy())
            .putHeader("X-Content-Type-Options", "nosniff")
            .putHeader("Referrer-Policy", "no-referrer")
            .putHeader("Cache-Control", "no-cache")
            .putHeader("ETag", asset.tag());
    if (response.getStatusCode() == 200
        && asset.tag().equals(context.request().getHeader("If-None-Match"))) {
      response.setStatusCode(304).end();
    } else {
      response.end(asset.body());
    }
  }

  private Optional<Asset> load(String name) throws IOException {
    Library library = LIBRARIES.get(name);
    try (InputStream in =
        Dashboard.class.getResourceAsStream(library == null ? name : pathOf(library))) {
      if (in == null) {
        return Optional.empty();
      }
      String text = new String(in.readAllBytes(), UTF_8);
      Asset asset =
          new Asset(
              Buffer.buffer(text),
              requireNonNull(TYPES.get(name.substring(name.lastIndexOf('.') + 1))),
              '"' + Ids.digest(text) + '"',
              policyFor(text));
      loaded.put(name, asset);
      return Optional.of(asset);
    }
  }

  private static String pathOf(Library library) throws IOException {
    Properties jar = new Properties();
    try (InputStream in =
        requireNonNull(
            Dashboard.class.getResourceAsStream(
                "/META-INF/maven/%s/%s/pom.properties"
                    .formatted(library.group(), library.artifact())))) {
      jar.load(in);
    }
    return "/META-INF/resources/webjars/%s/%s/%s"
        .formatted(library.artifact(), jar.getProperty("version"), library.file());
  }

  /**
   * Nothing is loaded from elsewhere, nothing inline runs but the import map, and only the
   * sanitiser may parse HTML.
   */
  private static String policyFor(String text) {
    String inline =
        IMPORT_MAP
            .matcher(text)
            .results()
            .map(
                map ->
                    " 'sha256-"
                        + Base64.getEncoder()
                            .encodeToString(Ids.sha256().digest(map.group(1).getBytes(UTF_8)))
                        + "'")
            .collect(Collectors.joining());
    return "default-src 'none'; script-src 'self'"
        + inline
        + "; style-src 'self'; img-src 'self' blob:; connect-src 'self'; worker-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types dompurify notifier";
  }
}
