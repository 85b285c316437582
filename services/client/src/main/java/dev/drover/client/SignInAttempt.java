package dev.drover.client;

import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.api.GrantRedemption;
import dev.drover.model.api.TokenView;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.internal.Pkce;
import java.net.URI;
import java.time.Duration;
import java.util.Map;

/**
 * Gets a token for a program that has none, from someone who is signed in. The code that they grant
 * is of use only to this object, which alone has its secret.
 */
public final class SignInAttempt {
  private static final String TOKENS = "/v1/sign-in/tokens";
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private record Grant(String code) {}

  private final URI gateway;
  private final String name;
  private final Transport anonymous;
  private final String verifier = Ids.random() + Ids.random();

  private SignInAttempt(URI gateway, String name) {
    this.gateway = gateway;
    this.name = name;
    this.anonymous = new Transport(gateway, null, PATIENCE);
  }

  /**
   * Throws unless the gateway is there and signs programs in, so that nobody is sent to a page in
   * vain.
   *
   * @param name where the program runs, in at most 64 characters
   */
  public static SignInAttempt begin(URI gateway, String name) {
    SignInAttempt attempt = new SignInAttempt(gateway, name);
    try {
      attempt.redeem("none");
    } catch (DroverException e) {
      if (ErrorCode.NOT_FOUND.matches(e)) {
        throw ErrorCode.UPGRADE_REQUIRED.exception(
            "No gateway that can sign a command line in is at "
                + gateway
                + ". Check the URL. With an earlier release, set DROVER_URL and DROVER_TOKEN.",
            e);
      }
      if (ErrorCode.UNREACHABLE.matches(e)) {
        throw ErrorCode.UNREACHABLE.exception(
            "Cannot reach Drover at "
                + gateway
                + ". Check the URL, and whether it needs http:// or https://.",
            e);
      }
      if (!ErrorCode.UNAUTHORIZED.matches(e)) {
        throw e;
      }
    }
    return attempt;
  }

  /** The dashboard's page that asks for consent, and then shows the code. */
  public URI page() {
    return URI.create(
        "%s/#/authorize?challenge=%s&name=%s"
            .formatted(
                gateway.toString().replaceFirst("/+$", ""),
                Pkce.challengeOf(verifier),
                Transport.encode(name)));
  }

  /** The same page, which then sends the browser to {@code http://127.0.0.1:PORT/callback}. */
  public URI page(int port, String state) {
    return URI.create(page() + "&port=" + port + "&state=" + Transport.encode(state));
  }

  /** The code, granted with a token in place of a browser. */
  public String grantWith(String token) {
    return new Transport(gateway, token, PATIENCE)
        .post(
            "/v1/sign-in/grants",
            Map.of("challenge", Pkce.challengeOf(verifier), "name", name),
            Grant.class)
        .code();
  }

  /** A code works once. The answer has the token's secret. */
  public TokenView redeem(String code) {
    return anonymous.post(TOKENS, new GrantRedemption(code, verifier), TokenView.class);
  }
}
