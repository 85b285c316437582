package dev.drover.gateway.setup;

import dev.drover.gateway.service.Operation;
import dev.drover.gateway.service.Passes;
import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.api.Pairing;
import dev.drover.platform.settings.Setting;
import dev.drover.platform.settings.SettingsLog;
import dev.drover.platform.settings.Stored;
import dev.drover.platform.settings.StoredClaim;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Makes the dashboard's one-time links, and trades each for one browser's token. */
public final class SignIns {
  /** Gateways' clocks differ, so a claim outlasts its link. */
  private static final Duration GRACE = Duration.ofHours(1);

  private record Granted(String token, Instant expiresAt) {}

  private final Context context;
  private final SettingsLog log;
  private final Passes passes;
  private final @Nullable URI publicUrl;

  public SignIns(Context context, SettingsLog log, Passes passes, @Nullable URI publicUrl) {
    this.context = context;
    this.log = log;
    this.passes = passes;
    this.publicUrl = publicUrl;
  }

  public Map<String, Operation> operations() {
    return Map.of(
        "pair",
        (in, call) -> {
          in.end();
          return Future.succeededFuture(pair());
        },
        "signIn",
        (in, call) -> redeem(in.text("code")));
  }

  private Pairing pair() {
    Passes.Pass link = passes.issue(Passes.Kind.LINK, Instant.now());
    return new Pairing(
        link.text(),
        publicUrl == null ? null : Pairing.link(publicUrl.toString(), link.text()),
        link.expiresAt());
  }

  private Future<Granted> redeem(String code) {
    Instant now = Instant.now();
    Passes.Pass link =
        passes
            .check(Passes.Kind.LINK, code, now)
            .filter(pass -> firstClaim(log.current(), pass).isEmpty())
            .orElseThrow(SignIns::spent);
    StoredClaim claim = new StoredClaim(Setting.FORMAT, link.id(), Ids.random(), link.expiresAt());
    List<String> expired =
        log.current()
            .all(StoredClaim.class)
            .filter(old -> old.expiresAt().plus(GRACE).isBefore(now))
            .map(StoredClaim::key)
            .toList();
    return Future.fromCompletionStage(log.write(List.of(claim), expired), context)
        .map(
            stored -> {
              if (!firstClaim(stored, link).equals(Optional.of(claim))) {
                throw spent();
              }
              Passes.Pass browser = passes.issue(Passes.Kind.BROWSER, now);
              return new Granted(browser.text(), browser.expiresAt());
            });
  }

  private static Optional<StoredClaim> firstClaim(Stored stored, Passes.Pass link) {
    return stored
        .all(StoredClaim.class)
        .filter(claim -> claim.link().equals(link.id()))
        .findFirst();
  }

  private static DroverException spent() {
    return new DroverException(
        "unauthorized", "This link has been used, or has expired. Get a new one with: drover pair");
  }
}
