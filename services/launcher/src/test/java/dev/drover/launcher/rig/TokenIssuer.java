package dev.drover.launcher.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.RSASSASigner;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import com.sun.net.httpserver.HttpServer;
import dev.drover.model.json.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.text.ParseException;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** An OpenID Connect issuer on loopback, which signs whatever a test asks for. */
public final class TokenIssuer implements AutoCloseable {
  public static final String AUDIENCE = "drover";

  public final String url;
  private final RSAKey key;
  private final HttpServer server;

  public TokenIssuer() throws IOException, JOSEException {
    key = new RSAKeyGenerator(2048).generate();
    server =
        HttpServer.create(
            new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), 0);
    url = "http://127.0.0.1:" + server.getAddress().getPort();
    serve("/keys", new JWKSet(key).toString());
    serve(
        "/.well-known/openid-configuration",
        Json.text(
            Map.of(
                "issuer",
                url,
                "jwks_uri",
                url + "/keys",
                "subject_types_supported",
                List.of("public"))));
    server.start();
  }

  /** Good for an hour from now. */
  public String token(String subject, Instant issuedAt, Map<String, ?> more) {
    Map<String, Object> claims = new HashMap<>(more);
    claims.putAll(
        Map.of(
            "iss",
            url,
            "aud",
            AUDIENCE,
            "sub",
            subject,
            "iat",
            issuedAt.getEpochSecond(),
            "exp",
            Instant.now().getEpochSecond() + 3600));
    try {
      SignedJWT jwt = new SignedJWT(new JWSHeader(JWSAlgorithm.RS256), JWTClaimsSet.parse(claims));
      jwt.sign(new RSASSASigner(key));
      return jwt.serialize();
    } catch (ParseException | JOSEException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Adds {@code /token}, for the client credentials grant. A refusal repeats what it was sent. */
  public void admitClient(String id, String secret) {
    server.createContext(
        "/token",
        exchange -> {
          try (exchange) {
            String header = String.valueOf(exchange.getRequestHeaders().getFirst("Authorization"));
            String sent =
                new String(Base64.getDecoder().decode(header.replace("Basic ", "")), UTF_8);
            boolean admitted = sent.equals(id + ":" + secret);
            Map<String, String> answer =
                admitted
                    ? Map.of("access_token", token(id, Instant.now(), Map.of()))
                    : Map.of("error", "invalid_client", "error_description", sent + " " + header);
            exchange.sendResponseHeaders(admitted ? 200 : 401, 0);
            exchange.getResponseBody().write(Json.bytes(answer));
          }
        });
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void serve(String path, String json) {
    server.createContext(
        path,
        exchange -> {
          try (exchange) {
            exchange.getResponseHeaders().set("Content-Type", "application/json");
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(json.getBytes(UTF_8));
          }
        });
  }
}
