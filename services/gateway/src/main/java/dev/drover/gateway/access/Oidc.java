package dev.drover.gateway.access;

import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.loop.Bulkhead;
import dev.drover.gateway.users.ProviderStatement;
import dev.drover.model.Ids;
import dev.drover.model.Text;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.config.OidcSettings;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.WorkerExecutor;
import java.net.URI;
import java.time.Instant;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Callers whom an OpenID Connect provider vouches for. No gateway keeps anything between the two
 * steps of a sign-in.
 */
public final class Oidc {
  private static final Logger LOG = LoggerFactory.getLogger(Oidc.class);
  private static final int THREADS = 4;
  private static final int MAX_WAITING = 1000;

  /** Where to send a browser, and the secret that it must bring back. */
  public record Departure(URI location, String secret) {
    @Override
    public String toString() {
      return location.getHost();
    }
  }

  /** What a browser comes back with. */
  public record Return(
      String callback,
      @Nullable String secret,
      @Nullable String state,
      @Nullable String code,
      @Nullable String error) {}

  private final OidcSettings settings;
  private final Signer signer;
  private final OidcProvider provider;
  private final OidcAdmission admission;

  /** Its own, so that a provider that hangs holds up nothing else. */
  private final WorkerExecutor threads;

  private final Bulkhead waiting =
      new Bulkhead(MAX_WAITING, "sign-ins are waiting for the identity provider");

  Oidc(
      Context context,
      OidcSettings settings,
      OidcProvider.MetadataSource metadata,
      Signer signer,
      BooleanSupplier teamsUseGroups) {
    this.settings = settings;
    this.signer = signer;
    this.provider = new OidcProvider(settings, metadata);
    this.admission = new OidcAdmission(settings, teamsUseGroups);
    admission.warnings().forEach(LOG::warn);
    this.threads = context.owner().createSharedWorkerExecutor("drover-oidc", THREADS);
  }

  Future<ProviderStatement> identify(String jwt) {
    return ask(() -> provider.verify(jwt))
        .map(claims -> admission.admit(claims, Instant.ofEpochSecond(claims.path("exp").asLong())));
  }

  Future<Departure> begin(URI callback) {
    String secret = Ids.random() + Ids.random();
    return ask(() -> new Departure(provider.authorization(attempt(callback, secret)), secret));
  }

  Future<ProviderStatement> finish(Return back) {
    OidcProvider.Attempt attempt =
        attempt(URI.create(back.callback()), requireNonNullElse(back.secret(), Ids.random()));
    if (!Signer.areEqual(attempt.state(), requireNonNullElse(back.state(), ""))) {
      throw ErrorCode.UNAUTHORIZED.exception(
          "This sign-in took too long, or was begun in another browser or at another address. Begin again.");
    }
    String code = back.code();
    if (code == null || code.isBlank()) {
      throw ErrorCode.UNAUTHORIZED.exception(
          "The identity provider refused the sign-in: "
              + Text.oneLine(String.valueOf(back.error()), 60)
              + ".");
    }
    return ask(() -> provider.redeem(code, attempt))
        .map(claims -> admission.admit(claims, Instant.now().plus(settings.signIn())));
  }

  private OidcProvider.Attempt attempt(URI callback, String secret) {
    return new OidcProvider.Attempt(
        callback,
        signer.sign("state", secret),
        signer.sign("nonce", secret),
        signer.sign("verifier", secret));
  }

  private <T> Future<T> ask(Callable<T> blocking) {
    return waiting.run(() -> threads.executeBlocking(blocking, false));
  }
}
