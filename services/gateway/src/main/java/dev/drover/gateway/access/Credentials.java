package dev.drover.gateway.access;

import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.audit.Audit;
import dev.drover.gateway.loop.Futures;
import dev.drover.gateway.users.Identities;
import dev.drover.gateway.users.ProviderStatement;
import dev.drover.gateway.users.Removals;
import dev.drover.model.DroverException;
import dev.drover.model.api.Pairing;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.config.OidcSettings;
import dev.drover.platform.settings.SettingsLog;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.net.URI;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Every way to show who one is, and the operations that hand those out. */
public final class Credentials implements Authenticator {
  private final SettingsLog log;
  private final Identities identities;
  private final SignedPasses passes;
  private final NamedTokens tokens;
  private final SignIns signIns;
  private final @Nullable Oidc oidc;
  private final BooleanSupplier inTouch;
  private final InstantSource clock;

  /** {@code inTouch} is whether this gateway would have heard of a revocation. */
  public Credentials(
      Context context,
      SettingsLog log,
      String adminToken,
      @Nullable URI publicUrl,
      @Nullable OidcSettings provider,
      BooleanSupplier inTouch,
      Audit audit,
      InstantSource clock) {
    this.log = log;
    this.identities = new Identities(context, log);
    this.clock = clock;
    Signer signer = new Signer(adminToken);
    this.passes = new SignedPasses(adminToken);
    this.tokens = new NamedTokens(context, log, signer, clock);
    this.signIns = new SignIns(context, log, passes, tokens, audit, publicUrl, clock);
    this.oidc =
        provider == null
            ? null
            : new Oidc(
                context, provider, OidcProvider::fetchMetadata, signer, identities::teamsUseGroups);
    this.inTouch = inTouch;
  }

  /** Whether it has the form of one that {@code drover tokens create} makes. */
  public static boolean isNamedToken(String token) {
    return NamedTokens.isOne(token);
  }

  static DroverException revoked() {
    return ErrorCode.UNAUTHORIZED.exception("The token has been revoked. Get a new one.");
  }

  static DroverException removed() {
    return ErrorCode.UNAUTHORIZED.exception(
        "An admin has removed you since this token was issued.");
  }

  @Override
  public Future<Caller> identify(String token) {
    Future<Caller> shown =
        NamedTokens.isOne(token)
            ? tokens.identify(token)
            : oidc != null && token.chars().filter(c -> c == '.').count() == 2
                ? oidc.identify(token).compose(this::remember)
                : Future.failedFuture(BearerTokens.refusal());
    return shown.compose(this::unlessEnded);
  }

  /** A team may bind them by a group, so their request waits until that is stored. */
  private Future<Caller> remember(ProviderStatement said) {
    return unlessEnded(said.caller()).compose(caller -> identities.record(said).map(caller));
  }

  private Future<Caller> unlessEnded(Caller caller) {
    return whyEnded(caller)
        .map(Future::<Caller>failedFuture)
        .orElseGet(() -> Future.succeededFuture(caller));
  }

  @Override
  public Optional<DroverException> objectionTo(Caller caller) {
    Optional<DroverException> end = whyEnded(caller);
    return end.isPresent() || caller.token() == null || inTouch.getAsBoolean()
        ? end
        : Optional.of(
            ErrorCode.NOT_READY.exception(
                "The gateway has lost touch with Kafka, so it cannot know that your token is still good. Try again."));
  }

  /** What is known to have ended their token. */
  private Optional<DroverException> whyEnded(Caller caller) {
    if (caller.expiresAt() != null && !caller.expiresAt().isAfter(clock.instant())) {
      return Optional.of(ErrorCode.UNAUTHORIZED.exception("The token has expired. Get a new one."));
    }
    if (Removals.voids(log.current(), caller)) {
      return Optional.of(removed());
    }
    return caller.token() == null || tokens.exists(caller.token())
        ? Optional.empty()
        : Optional.of(revoked());
  }

  @Override
  public Caller holderOf(String ticket, String path) {
    return passes
        .checkTicket(path, ticket, clock.instant())
        .map(SignedPasses.Pass::caller)
        .orElseThrow(
            () ->
                ErrorCode.UNAUTHORIZED.exception(
                    "The ticket has expired, or is for another path. Get one from POST /v1/tickets."));
  }

  AccessOperations.Ticket ticket(String path, Caller caller) {
    if (!path.matches("/v1/[\\w/.-]{1,300}")) {
      throw Problem.invalid(
          "'path' must be a route with no query, such as /v1/sessions/ID/events.");
    }
    SignedPasses.Pass pass = passes.ticket(path, caller, clock.instant());
    return new AccessOperations.Ticket(pass.text(), pass.expiresAt());
  }

  /** The objects that this package's operations work on. */
  public List<Object> features() {
    return List.of(this, tokens, signIns);
  }

  boolean hasSingleSignOn() {
    return oidc != null;
  }

  public Future<Oidc.Departure> beginSingleSignOn(URI callback) {
    return Futures.attempt(() -> oidc().begin(callback));
  }

  /** Gives the link that signs the browser in. */
  public Future<Pairing> finishSingleSignOn(Oidc.Return back) {
    return Futures.attempt(() -> oidc().finish(back)).compose(this::remember).map(signIns::pair);
  }

  private Oidc oidc() {
    if (oidc == null) {
      throw ErrorCode.NOT_FOUND.exception(
          "This gateway has no single sign-on. Set 'oidc' in drover.yaml.");
    }
    return oidc;
  }
}
