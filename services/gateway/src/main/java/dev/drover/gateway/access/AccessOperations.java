package dev.drover.gateway.access;

import static dev.drover.gateway.api.Operation.Trait.IDEMPOTENT;
import static dev.drover.gateway.api.Operation.Trait.IGNORES_UNKNOWN_FIELDS;
import static io.vertx.core.Future.succeededFuture;

import dev.drover.gateway.api.NoFields;
import dev.drover.gateway.api.Operation;
import dev.drover.gateway.api.Right;
import dev.drover.model.api.GrantRedemption;
import dev.drover.model.api.NewToken;
import dev.drover.model.api.Pairing;
import dev.drover.model.api.TokenView;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tokens and signing in. Hand out tokens, and sign browsers and command lines in. */
public final class AccessOperations {
  record OneToken(String token) {}

  record TokenList(List<TokenView> tokens) {}

  /**
   * Asks for a ticket.
   *
   * @param path the path of a {@code GET} route, with no query
   */
  record TicketRequest(String path) {}

  /**
   * A ticket takes the place of the caller's token on one path.
   *
   * @param ticket send it as the query parameter {@code ticket}
   */
  record Ticket(String ticket, Instant expiresAt) {}

  record SignInCode(String code) {}

  /**
   * What keeps one browser signed in.
   *
   * @param token a bearer token
   */
  record BrowserToken(String token, Instant expiresAt) {}

  /**
   * The ways to sign in.
   *
   * @param oidc the gateway has single sign-on
   */
  record SignInMethods(boolean oidc) {}

  /**
   * Lets a command line sign in as the caller.
   *
   * @param challenge the SHA-256 of a secret that only the command line has, as the S256 method of
   *     PKCE (RFC 7636) encodes it
   * @param name where the command line runs, for the list of tokens
   */
  record NewGrant(String challenge, @Nullable String name) {}

  /**
   * What the command line trades, once and with its secret, for a token.
   *
   * @param code it is of no use without that secret
   */
  record Grant(String code, Instant expiresAt) {}

  static final Operation<NoFields, TokenList> TOKENS =
      Operation.get("tokens", "/v1/tokens", NoFields.class, TokenList.class)
          .summary("List the caller's named tokens, or for an admin everyone's")
          .needs(Right.SIGNED_IN)
          .handledBy(
              NamedTokens.class,
              (tokens, in, call) -> tokens.list(call.caller()).map(TokenList::new));

  static final Operation<NewToken, TokenView> CREATE_TOKEN =
      Operation.post("createToken", "/v1/tokens", NewToken.class, TokenView.class)
          .summary("Make a named token")
          .needs(Right.MANAGE_OWN_TOKENS)
          .status(201)
          .traits(IDEMPOTENT)
          .auditing("id", "name", "user", "role")
          .handledBy(NamedTokens.class, NamedTokens::create);

  static final Operation<OneToken, TokenView> REVOKE_TOKEN =
      Operation.delete("revokeToken", "/v1/tokens/{token}", OneToken.class, TokenView.class)
          .summary("Revoke a token, by its id")
          .needs(Right.MANAGE_OWN_TOKENS)
          .traits(IGNORES_UNKNOWN_FIELDS)
          .auditing("id", "name", "user", "role")
          .handledBy(
              NamedTokens.class, (tokens, in, call) -> tokens.revoke(in.token(), call.caller()));

  /** Use the ticket as {@code GET path?ticket=TICKET}, where a client cannot send a header. */
  static final Operation<TicketRequest, Ticket> TICKET =
      Operation.post("ticket", "/v1/tickets", TicketRequest.class, Ticket.class)
          .summary("Make a ticket for five minutes of GET on one path")
          .needs(Right.SIGNED_IN)
          .withoutRpc()
          .handledBy(
              Credentials.class,
              (credentials, in, call) ->
                  succeededFuture(credentials.ticket(in.path(), call.caller())));

  static final Operation<NoFields, Pairing> PAIR =
      Operation.post("pair", "/v1/pairings", NoFields.class, Pairing.class)
          .summary("Make a link that signs one browser in")
          .needs(Right.MANAGE_OWN_TOKENS)
          .status(201)
          .withoutRpc()
          .handledBy(
              SignIns.class, (signIns, in, call) -> succeededFuture(signIns.pair(call.caller())));

  static final Operation<SignInCode, BrowserToken> SIGN_IN =
      Operation.post("signIn", "/v1/sign-in", SignInCode.class, BrowserToken.class)
          .summary("Trade a link's code, once, for a browser's token")
          .needs(Right.NONE)
          .traits(IGNORES_UNKNOWN_FIELDS)
          .withoutRpc()
          .handledBy(SignIns.class, (signIns, in, call) -> signIns.redeem(in.code()));

  static final Operation<NewGrant, Grant> GRANT_SIGN_IN =
      Operation.post("grantSignIn", "/v1/sign-in/grants", NewGrant.class, Grant.class)
          .summary("Let a command line sign in as the caller")
          .needs(Right.MANAGE_OWN_TOKENS)
          .status(201)
          .auditing("name")
          .withoutRpc()
          .handledBy(
              SignIns.class,
              (signIns, in, call) -> succeededFuture(signIns.grant(in, call.caller())));

  static final Operation<GrantRedemption, TokenView> REDEEM_GRANT =
      Operation.post("redeemGrant", "/v1/sign-in/tokens", GrantRedemption.class, TokenView.class)
          .summary("Trade a grant's code, once, for a command line's token")
          .needs(Right.NONE)
          .status(201)
          .withoutRpc()
          .handledBy(SignIns.class, (signIns, in, call) -> signIns.redeemGrant(in));

  static final Operation<NoFields, SignInMethods> SIGN_IN_METHODS =
      Operation.get("signInMethods", "/v1/sign-in", NoFields.class, SignInMethods.class)
          .summary("See whether there is single sign-on")
          .needs(Right.NONE)
          .traits(IGNORES_UNKNOWN_FIELDS)
          .withoutRpc()
          .handledBy(
              Credentials.class,
              (credentials, in, call) ->
                  succeededFuture(new SignInMethods(credentials.hasSingleSignOn())));

  private AccessOperations() {}
}
