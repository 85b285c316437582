package dev.drover.gateway.access;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.RSASSASigner;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import com.nimbusds.oauth2.sdk.id.Issuer;
import com.nimbusds.openid.connect.sdk.AuthenticationRequest;
import com.nimbusds.openid.connect.sdk.SubjectType;
import com.nimbusds.openid.connect.sdk.op.OIDCProviderMetadata;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.users.ProviderStatement;
import dev.drover.model.api.UserRole;
import dev.drover.model.json.Json;
import dev.drover.platform.config.OidcSettings;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever an issuer is called, its keys and its token endpoint are a server on loopback. */
class OidcTest {
  private static final String GOOGLE = "https://accounts.google.com";
  private static final String OWN = "https://login.example.com";
  private static final URI CALLBACK = URI.create("http://127.0.0.1/callback");
  private static final Vertx VERTX = Vertx.vertx();

  private static RSAKey key;
  private static URI provider;

  /** The token endpoint gives the authorization code back as the ID token. */
  @BeforeAll
  static void startProvider() throws Exception {
    key = new RSAKeyGenerator(2048).generate();
    int port =
        VERTX
            .createHttpServer()
            .requestHandler(
                request -> {
                  request.response().putHeader("Content-Type", "application/json");
                  if (request.path().equals("/keys")) {
                    request.response().end(new JWKSet(key).toString());
                    return;
                  }
                  request
                      .setExpectMultipart(true)
                      .endHandler(
                          end ->
                              request
                                  .response()
                                  .end(
                                      JsonObject.of(
                                              "token_type",
                                              "Bearer",
                                              "access_token",
                                              "a",
                                              "id_token",
                                              request.getFormAttribute("code"))
                                          .encode()));
                })
            .listen(0, "127.0.0.1")
            .await(30, SECONDS)
            .actualPort();
    provider = URI.create("http://127.0.0.1:" + port);
  }

  @AfterAll
  static void stopProvider() throws Exception {
    VERTX.close().await(30, SECONDS);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        GOOGLE,
        "https://Accounts.Google.com.:443/",
        "https://login.microsoftonline.com/common/v2.0",
        "https://login.microsoftonline.us/organizations/v2.0",
        "https://login.microsoftonline.com/consumers/v2.0",
        "https://sts.windows.net/9188040d-6c67-4c5b-b112-36a304b66dad/",
        "https://token.actions.githubusercontent.com",
        "https://gitlab.com",
        "https://www.facebook.com"
      })
  void theWildcardAdmitsNobodyFromAPublicIssuer(String issuer) throws Exception {
    assertThat(outcome(issuer, Map.of(), "{}"))
        .contains("Anyone can get a token from " + issuer, "oidc.requiredClaims");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        OWN,
        "https://gitlab.example.com",
        "https://gitlab.com.example.com",
        "https://login.example.com/common",
        "https://login.microsoftonline.com/0b7e3c1a-5555-4444-8888-123456789abc/v2.0",
        "https://token.actions.githubusercontent.com/our-enterprise"
      })
  void theWildcardAdmitsEveryoneFromACompanysOwnIssuer(String issuer) throws Exception {
    assertThat(outcome(issuer, Map.of(), "{}")).isEqualTo("member");
  }

  @ParameterizedTest
  @CsvSource({
    GOOGLE + ", hd, example.com, member",
    GOOGLE + ", aud, drover, Anyone can get",
    GOOGLE + ", azp, drover, Anyone can get",
    GOOGLE + ", email_verified, true, Anyone can get",
    "https://token.actions.githubusercontent.com, repository_owner_id, 65, member",
    "https://token.actions.githubusercontent.com, ref, refs/heads/main, Anyone can get",
    "https://login.microsoftonline.com/common/v2.0, tid, ours, member",
    "https://login.microsoftonline.com/common/v2.0, email, ann@example.com, Anyone can get",
    "https://login.microsoftonline.com/common/v2.0, tid, 9188040D-6c67-4c5b-b112-36a304b66dad, Anyone can get"
  })
  void onlyAClaimThatStrangersCannotHaveOpensTheWildcard(
      String issuer, String claim, String value, String expected) throws Exception {
    String claims = JsonObject.of("email_verified", true).put(claim, value).encode();
    assertThat(outcome(issuer, Map.of(claim, List.of(value)), claims)).contains(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {"hd": "b.com", "org": {"id": 7}}                 | member
          {"hd": ["x.com", "a.com"], "org.id": "7"}         | member
          {"org": {"id": 7}}                                | 'hd' is missing
          {"hd": {"a.com": true}, "org": {"id": 7}}         | 'hd' is missing
          {"hd": "a.com.evil.com", "org": {"id": 7}}        | 'hd' has no value that is allowed
          {"hd": "a.com", "org": {"id": [8]}}               | 'org.id' has no value that is allowed
          {"sub": "ann", "groups": "ops", "org": {"id": 7}} | 'hd' is missing
          """)
  void everyRequiredClaimMustMatch(String claims, String expected) throws Exception {
    Map<String, List<String>> required =
        Map.of("hd", List.of("a.com", "b.com"), "org.id", List.of("7"));
    assertThat(outcome(OWN, required, claims)).contains(expected);
  }

  @Test
  void namedUsersAndGroupsOfAPublicIssuerKeepTheirRoles() throws Exception {
    assertThat(outcome(GOOGLE, Map.of(), "{\"sub\": \"ann\"}")).isEqualTo("admin");
    assertThat(outcome(GOOGLE, Map.of(), "{\"groups\": [\"ops\"]}")).isEqualTo("admin");
    assertThat(outcome(GOOGLE, Map.of(), "{\"groups\": [\"*\"]}")).contains("Anyone can get");
  }

  @Test
  void aRequiredEmailAddressMustBeVerified() throws Exception {
    assertThat(
            outcome(
                GOOGLE,
                Map.of("email", List.of("a@b.c")),
                "{\"email\": \"a@b.c\", \"email_verified\": false}"))
        .contains("not verified");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          login.example.com                | false | "x": 1                    | member
          login.example.com                | false | "email_verified": false   | not verified
          login.example.com                | false | "email_verified": "false" | not verified
          login.example.com                | false | "email_verified": "maybe" | not verified
          login.example.com                | false | "xms_edov": false         | not verified
          login.example.com                | true  | "x": 1                    | does not say so
          login.example.com                | true  | "email_verified": null    | does not say so
          login.example.com                | true  | "email_verified": "true"  | member
          login.microsoftonline.com/common | false | "x": 1                    | does not say so
          login.microsoftonline.com/common | false | "xms_edov": true          | member
          """)
  void anAddressNamesAUserOnlyIfItCanBeTrusted(
      String issuer, boolean strict, String claim, String expected) throws Exception {
    OidcSettings byEmail =
        settings(
            "https://" + issuer,
            "email",
            strict,
            Map.of(),
            Map.of(UserRole.MEMBER, List.of("user:ann@example.com")));

    assertThat(outcome(byEmail, false, "{\"email\": \"ann@example.com\", " + claim + "}"))
        .contains(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"{\"_claim_names\": {\"groups\": \"src1\"}}", "{\"hasgroups\": true}"})
  void groupsThatWereLeftOutAreRefusedWhereverGroupsCount(String overage) throws Exception {
    OidcSettings noGroups =
        settings(OWN, "sub", false, Map.of(), Map.of(UserRole.MEMBER, List.of("*")));

    assertThat(outcome(OWN, Map.of(), overage)).contains("left your groups out", "200 groups");
    assertThat(outcome(noGroups, true, overage)).contains("left your groups out");
    assertThat(outcome(noGroups, false, overage)).isEqualTo("member");
  }

  @Test
  void aTokenWithNoGroupsClaimSaysNothingOfGroupsNorOfAnUnverifiedAddress() {
    OidcAdmission admission = new OidcAdmission(settings(OWN, Map.of()), () -> false);
    ObjectNode claims =
        Json.object().put("sub", "bob").put("iat", 7).put("name", "Bob B").put("email", "b@c.d");
    Caller bob =
        new Caller("bob", UserRole.MEMBER, null, Instant.MAX).issued(Instant.ofEpochSecond(7));

    assertThat(admission.admit(claims, Instant.MAX))
        .isEqualTo(new ProviderStatement(bob, "Bob B", "b@c.d", null));
    claims.put("email_verified", false).putArray("groups");
    assertThat(admission.admit(claims, Instant.MAX))
        .isEqualTo(new ProviderStatement(bob, "Bob B", null, List.of()));
  }

  @Test
  void theOperatorIsWarnedOfSettingsThatAreUnsafe() {
    Map<UserRole, List<String>> named = Map.of(UserRole.MEMBER, List.of("engineers"));

    assertThat(warnings(settings(GOOGLE, Map.of()))).contains("gives no role", "hd");
    assertThat(warnings(settings(OWN, Map.of()))).contains("admits everyone");
    assertThat(warnings(settings(GOOGLE, Map.of("hd", List.of("a.com"))))).isEmpty();
    assertThat(warnings(settings(OWN, "email", false, Map.of(), named)))
        .contains("oidc.requireVerifiedEmail");
    assertThat(warnings(settings(OWN, "email", true, Map.of(), named))).isEmpty();
    assertThat(warnings(settings(OWN, "upn", false, Map.of(), named))).contains("'upn'");
  }

  private static String warnings(OidcSettings settings) {
    return String.join(" ", new OidcAdmission(settings, () -> false).warnings());
  }

  private static String outcome(String issuer, Map<String, List<String>> required, String claims)
      throws Exception {
    return outcome(settings(issuer, required), false, claims);
  }

  /** The role or the refusal, which must be the same for a bearer token and for a browser. */
  private static String outcome(OidcSettings settings, boolean teamsUseGroups, String claims)
      throws Exception {
    String issuer = settings.issuer();
    Oidc oidc =
        new Oidc(
            VERTX.getOrCreateContext(),
            settings,
            OidcTest::metadata,
            new Signer("secret"),
            () -> teamsUseGroups);
    Oidc.Departure departure = oidc.begin(CALLBACK).await(30, SECONDS);
    AuthenticationRequest request = AuthenticationRequest.parse(departure.location());
    long now = Instant.now().getEpochSecond();
    String token =
        sign(
            JsonObject.of(
                    "iss", issuer, "aud", "drover", "sub", "someone", "iat", now, "exp", now + 600)
                .put("nonce", request.getNonce().getValue())
                .mergeIn(new JsonObject(claims)));
    Oidc.Return back =
        new Oidc.Return(
            CALLBACK.toString(), departure.secret(), request.getState().getValue(), token, null);
    String asBearer = describe(oidc.identify(token));
    assertThat(describe(oidc.finish(back))).isEqualTo(asBearer);
    return asBearer;
  }

  private static String describe(Future<ProviderStatement> admitted) throws Exception {
    return admitted
        .map(said -> said.caller().role().toString())
        .otherwise(Throwable::getMessage)
        .await(30, SECONDS);
  }

  private static OidcSettings settings(String issuer, Map<String, List<String>> required) {
    return settings(
        issuer,
        "sub",
        false,
        required,
        Map.of(UserRole.MEMBER, List.of("*"), UserRole.ADMIN, List.of("user:ann", "ops")));
  }

  private static OidcSettings settings(
      String issuer,
      String userClaim,
      boolean requireVerifiedEmail,
      Map<String, List<String>> required,
      Map<UserRole, List<String>> roles) {
    return new OidcSettings(
        issuer,
        "drover",
        null,
        "drover",
        List.of(),
        userClaim,
        requireVerifiedEmail,
        "groups",
        required,
        roles,
        Duration.ofDays(1));
  }

  private static OIDCProviderMetadata metadata(Issuer issuer) {
    OIDCProviderMetadata metadata =
        new OIDCProviderMetadata(issuer, List.of(SubjectType.PUBLIC), provider.resolve("/keys"));
    metadata.setAuthorizationEndpointURI(provider.resolve("/authorize"));
    metadata.setTokenEndpointURI(provider.resolve("/token"));
    return metadata;
  }

  private static String sign(JsonObject claims) throws Exception {
    SignedJWT jwt =
        new SignedJWT(new JWSHeader(JWSAlgorithm.RS256), JWTClaimsSet.parse(claims.encode()));
    jwt.sign(new RSASSASigner(key));
    return jwt.serialize();
  }
}
