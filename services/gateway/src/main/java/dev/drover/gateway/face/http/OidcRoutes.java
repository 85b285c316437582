package dev.drover.gateway.face.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.gateway.access.Credentials;
import dev.drover.gateway.access.Oidc;
import dev.drover.gateway.api.Problem;
import dev.drover.model.api.Pairing;
import dev.drover.platform.config.AccessSettings;
import io.vertx.core.Future;
import io.vertx.core.http.Cookie;
import io.vertx.core.http.CookieSameSite;
import io.vertx.core.http.HttpServerRequest;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A browser's way to the identity provider and back. Its cookie only ties the two together: no
 * route takes a cookie as a credential.
 */
public final class OidcRoutes {
  public static final String COOKIE = "drover-sign-in";
  private static final String PATH = "/v1/oidc/callback";
  private static final Duration PATIENCE = Duration.ofMinutes(10);

  private final Supplier<Credentials> credentials;
  private final @Nullable URI publicUrl;

  public OidcRoutes(Supplier<Credentials> credentials, @Nullable URI publicUrl) {
    this.credentials = credentials;
    this.publicUrl = publicUrl;
  }

  public Future<Void> login(HttpServerRequest request) {
    String callback = callbackFor(request);
    return redirect(
        request,
        credentials
            .get()
            .beginSingleSignOn(URI.create(callback))
            .map(
                departure -> {
                  request.response().addCookie(cookie(departure.secret(), PATIENCE, callback));
                  return departure.location().toString();
                }));
  }

  public Future<Void> callback(HttpServerRequest request) {
    String callback = callbackFor(request);
    Cookie brought = request.getCookie(COOKIE);
    Oidc.Return back =
        new Oidc.Return(
            callback,
            brought == null ? null : brought.getValue(),
            request.getParam("state"),
            request.getParam("code"),
            request.getParam("error"));
    request.response().addCookie(cookie("", Duration.ZERO, callback));
    return redirect(
        request,
        credentials
            .get()
            .finishSingleSignOn(back)
            .map(pairing -> Pairing.link("", pairing.code())));
  }

  private String callbackFor(HttpServerRequest request) {
    if (publicUrl != null) {
      return AccessSettings.originOf(publicUrl.toString()) + PATH;
    }
    if (request.authority() == null) {
      throw Problem.invalid("The request has no Host.");
    }
    return Origins.urlOf(request.isSSL() ? "https" : "http", request.authority()) + PATH;
  }

  /** Lax, and not Strict, because the provider's page sends the browser back. */
  private static Cookie cookie(String value, Duration life, String callback) {
    return Cookie.cookie(COOKIE, value)
        .setPath(PATH)
        .setMaxAge(life.toSeconds())
        .setHttpOnly(true)
        .setSameSite(CookieSameSite.LAX)
        .setSecure(callback.startsWith("https:"));
  }

  /** A person is looking, so a failure is shown by the dashboard. */
  private static Future<Void> redirect(HttpServerRequest request, Future<String> target) {
    return target
        .otherwise(
            failure ->
                "/#error="
                    + URLEncoder.encode(Problem.of(failure).detail(), UTF_8).replace("+", "%20"))
        .compose(
            location ->
                request
                    .response()
                    .setStatusCode(302)
                    .putHeader("Location", location)
                    .putHeader("Cache-Control", "no-store")
                    .putHeader("Referrer-Policy", "no-referrer")
                    .end());
  }
}
