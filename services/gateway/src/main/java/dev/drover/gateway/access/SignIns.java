package dev.drover.gateway.access;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.audit.Audit;
import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.api.GrantRedemption;
import dev.drover.model.api.Pairing;
import dev.drover.model.api.TokenView;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.internal.Pkce;
import dev.drover.platform.config.OidcSettings;
import dev.drover.platform.settings.Setting;
import dev.drover.platform.settings.SettingsLog;
import dev.drover.platform.settings.StoredClaim;
import dev.drover.platform.settings.StoredSettings;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes one-time codes, and trades each for the token of one browser or one command line. */
final class SignIns {
  /** Gateways' clocks differ, so a claim outlasts its link. */
  private static final Duration GRACE = Duration.ofHours(1);

  private final Context context;
  private final SettingsLog log;
  private final SignedPasses passes;
  private final NamedTokens tokens;
  private final Audit audit;
  private final InstantSource clock;
  private final @Nullable URI publicUrl;

  SignIns(
      Context context,
      SettingsLog log,
      SignedPasses passes,
      NamedTokens tokens,
      Audit audit,
      @Nullable URI publicUrl,
      InstantSource clock) {
    this.clock = clock;
    this.context = context;
    this.log = log;
    this.passes = passes;
    this.tokens = tokens;
    this.audit = audit;
    this.publicUrl = publicUrl;
  }

  Pairing pair(Caller caller) {
    SignedPasses.Pass link = passes.link(caller, clock.instant());
    return new Pairing(
        link.text(),
        publicUrl == null ? null : Pairing.link(publicUrl.toString(), link.text()),
        link.expiresAt());
  }

  Future<AccessOperations.BrowserToken> redeem(String code) {
    SignedPasses.Pass link =
        passes.checkLink(code, clock.instant()).orElseThrow(SignIns::spentLink);
    return trade(link, "browser", SignIns::spentLink)
        .map(
            made ->
                new AccessOperations.BrowserToken(requireNonNull(made.token()), made.expiresAt()));
  }

  AccessOperations.Grant grant(AccessOperations.NewGrant asked, Caller caller) {
    if (!asked.challenge().matches("[\\w-]{43}")) {
      throw Problem.invalid("'challenge' is a SHA-256 in base64url, of 43 characters.");
    }
    String name = requireNonNullElse(asked.name(), "").strip();
    if (!name.matches("[^\\p{Cc}\\p{Cs}]{0,64}")) {
      throw Problem.invalid("'name' is one line of at most 64 characters.");
    }
    SignedPasses.Pass grant =
        passes.grant(
            asked.challenge(),
            name.isEmpty() ? "command line" : "command line: " + name,
            caller,
            clock.instant());
    return new AccessOperations.Grant(grant.text(), grant.expiresAt());
  }

  Future<TokenView> redeemGrant(GrantRedemption shown) {
    SignedPasses.Pass grant =
        passes
            .checkGrant(Pkce.challengeOf(shown.verifier()), shown.code(), clock.instant())
            .orElseThrow(SignIns::spentGrant);
    return trade(grant, requireNonNull(grant.name()), SignIns::spentGrant);
  }

  /**
   * Of the gateways that are shown one pass, only the one whose claim is stored first makes a
   * token.
   */
  private Future<TokenView> trade(
      SignedPasses.Pass pass, String name, Supplier<DroverException> spent) {
    Instant now = clock.instant();
    Caller caller = pass.caller();
    if (firstClaim(log.current(), pass).isPresent()
        || !requireNonNullElse(caller.expiresAt(), Instant.MAX).isAfter(now)) {
      throw spent.get();
    }
    StoredClaim claim = new StoredClaim(Setting.FORMAT, pass.id(), Ids.random(), pass.expiresAt());
    List<String> expired =
        log.current()
            .all(StoredClaim.class)
            .filter(old -> old.expiresAt().plus(GRACE).isBefore(now))
            .map(StoredClaim::key)
            .toList();
    return Future.fromCompletionStage(log.write(List.of(claim), expired), context)
        .compose(
            stored -> {
              if (!firstClaim(stored, pass).equals(Optional.of(claim))) {
                throw spent.get();
              }
              return tokens.createForSignIn(caller, name, OidcSettings.LONGEST_SIGN_IN);
            })
        .andThen(
            made -> {
              if (made.succeeded()) {
                audit.signedIn(caller, made.result());
              }
            });
  }

  private static Optional<StoredClaim> firstClaim(StoredSettings stored, SignedPasses.Pass link) {
    return stored
        .all(StoredClaim.class)
        .filter(claim -> claim.link().equals(link.id()))
        .findFirst();
  }

  private static DroverException spentLink() {
    return ErrorCode.UNAUTHORIZED.exception(
        "This link has been used, or has expired. Get a new one with: drover pair");
  }

  private static DroverException spentGrant() {
    return ErrorCode.UNAUTHORIZED.exception(
        "This code is incomplete, used or expired, or was made for another attempt. Run 'drover login' again.");
  }
}
