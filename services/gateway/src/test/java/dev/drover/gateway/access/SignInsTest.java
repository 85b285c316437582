package dev.drover.gateway.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.gateway.api.Caller;
import dev.drover.gateway.audit.Audit;
import dev.drover.gateway.log.MemoryTopic;
import dev.drover.gateway.log.TestClock;
import dev.drover.gateway.log.TestLoop;
import dev.drover.gateway.loop.Futures;
import dev.drover.model.api.GrantRedemption;
import dev.drover.model.api.TokenView;
import dev.drover.model.api.UserRole;
import dev.drover.platform.settings.Setting;
import dev.drover.platform.settings.SettingsLog;
import dev.drover.platform.settings.StoredRemoval;
import dev.drover.platform.settings.StoredToken;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SignInsTest {
  /** RFC 7636, appendix B. */
  private static final String VERIFIER = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";

  private static final String CHALLENGE = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";

  @AutoClose private final TestLoop loop = new TestLoop();
  private final TestClock clock = new TestClock();
  private final SettingsLog log = new SettingsLog(new MemoryTopic());
  private final SignIns signIns =
      new SignIns(
          loop.context(),
          log,
          new SignedPasses("root"),
          new NamedTokens(loop.context(), log, new Signer("root"), clock),
          new Audit(entry -> {}, clock),
          null,
          clock);
  private final Caller ann =
      new Caller("ann", UserRole.VIEWER, null, clock.instant().plus(Duration.ofHours(8)))
          .issued(clock.instant());

  @Test
  void aCodeWorksOnceWithItsVerifierAndGivesNoMoreThanItsMakerHas() {
    String code = grant(ann);

    assertThatThrownBy(() -> redeem(code, CHALLENGE)).hasMessageContaining("another attempt");
    assertThat(redeem(code, VERIFIER))
        .extracting(TokenView::user, TokenView::role, TokenView::expiresAt, TokenView::name)
        .containsExactly("ann", UserRole.VIEWER, ann.expiresAt(), "command line: laptop");
    assertThatThrownBy(() -> redeem(code, VERIFIER)).hasMessageContaining("used");
  }

  @Test
  void aCodeLastsFiveMinutesAndEvenTheServersOwnTokenGrantsThirtyDays() {
    String late = grant(Caller.ROOT);
    clock.advance(Duration.ofMinutes(5));

    assertThatThrownBy(() -> redeem(late, VERIFIER)).hasMessageContaining("expired");
    assertThat(redeem(grant(Caller.ROOT), VERIFIER).expiresAt())
        .isEqualTo(clock.instant().plus(Duration.ofDays(30)));
  }

  @Test
  void aGrantIsNoLinkForABrowser() {
    assertThatThrownBy(() -> signIns.redeem(grant(ann))).hasMessageContaining("This link");
  }

  @Test
  void aCodeFromBeforeARemovalLeavesNoToken() {
    String code = grant(ann);
    log.write(List.of(new StoredRemoval(Setting.FORMAT, "ann", clock.instant())), List.of()).join();

    assertThatThrownBy(() -> redeem(code, VERIFIER)).hasMessageContaining("removed you");
    assertThat(log.current().all(StoredToken.class)).isEmpty();
  }

  private String grant(Caller caller) {
    return signIns.grant(new AccessOperations.NewGrant(CHALLENGE, "laptop"), caller).code();
  }

  private TokenView redeem(String code, String verifier) {
    return loop.await(
        () -> Futures.attempt(() -> signIns.redeemGrant(new GrantRedemption(code, verifier))));
  }
}
