package dev.drover.gateway.face.http;

import dev.drover.gateway.automations.Deliveries;
import dev.drover.model.Text;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.config.AccessSettings;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.net.HostAndPort;
import java.net.URI;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns away pages of other sites, and of names that were rebound to this address, before any face
 * sees their requests.
 */
public final class Origins {
  /** No DNS answer can make one of these an attacker's. */
  private static final Pattern FIXED =
      Pattern.compile("\\d{1,3}(\\.\\d{1,3}){3}|\\[[\\p{XDigit}:.]+]|([\\w.-]+\\.)?localhost");

  private static final Pattern LOOPBACK = Pattern.compile("localhost|127\\..*|::1");
  private static final Set<String> PROBES = Set.of("/healthz", "/readyz");

  private final Set<String> hosts = new HashSet<>();
  private final List<String> others;
  private final @Nullable String publicOrigin;
  private final boolean loopbackOnly;

  /** {@code address} is what the gateway listens on. */
  public Origins(AccessSettings settings, String address, @Nullable URI publicUrl) {
    others = settings.allowedOrigins();
    publicOrigin = publicUrl == null ? null : AccessSettings.originOf(publicUrl.toString());
    loopbackOnly = LOOPBACK.matcher(address).matches();
    hosts.addAll(settings.allowedHosts());
    hosts.add(address.toLowerCase(Locale.ROOT));
    if (publicUrl != null) {
      hosts.add(String.valueOf(publicUrl.getHost()).toLowerCase(Locale.ROOT));
    }
  }

  /** Returns whether the request may go on. If not, it has been answered. */
  public boolean admit(HttpServerRequest request) {
    HttpServerResponse response = request.response();
    HostAndPort authority = request.authority();
    String origin = request.getHeader("Origin");
    if (authority != null && !isOwn(authority.host()) && !isFromAProgram(request)) {
      return refuse(
          response,
          ErrorCode.HOST_NOT_ALLOWED,
          "This gateway does not go by the name '%s'. Add it to gateway.allowedHosts, or set gateway.publicUrl.",
          authority.host());
    }
    if (origin == null) {
      return true;
    }
    String site = AccessSettings.originOf(origin);
    if (site.equals(publicOrigin)
        || (authority != null
            && Stream.of("http", "https")
                .anyMatch(
                    scheme -> site.equals(AccessSettings.originOf(urlOf(scheme, authority)))))) {
      return true;
    }
    if (!others.contains(site)) {
      return refuse(
          response,
          ErrorCode.ORIGIN_NOT_ALLOWED,
          "Pages of '%s' may not use this gateway. Add that to gateway.allowedOrigins.",
          origin);
    }
    response
        .putHeader("Access-Control-Allow-Origin", origin)
        .putHeader("Access-Control-Expose-Headers", "Location, Retry-After")
        .putHeader("Vary", "Origin");
    if (request.method().equals(HttpMethod.OPTIONS)) {
      response
          .setStatusCode(204)
          .putHeader("Access-Control-Allow-Methods", "GET, POST, PATCH, DELETE")
          .putHeader(
              "Access-Control-Allow-Headers",
              "Authorization, Content-Type, Idempotency-Key, Last-Event-ID, MCP-Protocol-Version, Mcp-Method, Mcp-Name, traceparent")
          .putHeader("Access-Control-Max-Age", "600")
          .end();
      return false;
    }
    return true;
  }

  static String urlOf(String scheme, HostAndPort authority) {
    return scheme + "://" + authority.host() + (authority.port() < 0 ? "" : ":" + authority.port());
  }

  private boolean isOwn(String host) {
    String name = host.toLowerCase(Locale.ROOT).replaceFirst("\\.$", "");
    return hosts.contains(name) || FIXED.matcher(name).matches();
  }

  /**
   * On a network or behind a proxy, programs use names that nobody has listed. A rebound page gains
   * nothing by passing for one, as it has no token, and cannot open a WebSocket with no Origin.
   */
  private boolean isFromAProgram(HttpServerRequest request) {
    MultiMap headers = request.headers();
    return (!loopbackOnly || headers.contains("X-Forwarded-For") || headers.contains("Forwarded"))
        && (headers.contains("Authorization")
            || headers.contains("x-api-key")
            || PROBES.contains(request.path())
            || request.path().startsWith(Deliveries.PATH)
            || (headers.contains("Upgrade") && !headers.contains("Origin")));
  }

  private static boolean refuse(
      HttpServerResponse response, ErrorCode code, String sentence, String name) {
    Responses.problem(response, code.exception(sentence.formatted(Text.oneLine(name, 100))));
    return false;
  }
}
