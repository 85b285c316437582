package dev.drover.gateway.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.drover.gateway.api.Caller;
import dev.drover.gateway.face.ApiTable;
import dev.drover.gateway.log.TestClock;
import dev.drover.model.DroverException;
import dev.drover.model.api.AuditEntry;
import dev.drover.model.api.NewSecret;
import dev.drover.model.api.NewToken;
import dev.drover.model.api.TokenView;
import dev.drover.model.api.UserRole;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class AuditTest {
  private static final Caller ANN = new Caller("ann", UserRole.MEMBER, "t0", null);

  private final List<AuditEntry> trail = new ArrayList<>();
  private final Audit audit = new Audit(trail::add, new TestClock());

  @Test
  void anEntryQuotesOnlyTheDeclaredFields() {
    NewSecret secret = NewSecret.ofAgent("full", "API_KEY", "hunter2");
    TokenView token =
        new TokenView(
            "t1",
            "ci",
            "bob",
            UserRole.MEMBER,
            "admin",
            Instant.EPOCH,
            Instant.EPOCH,
            "drv_secret");

    audit.done(ANN, ApiTable.named("setSecret"), secret, secret);
    audit.done(ANN, ApiTable.named("createToken"), new NewToken("ci", null, null, null), token);
    audit.signedIn(ANN, token);

    assertThat(trail)
        .extracting(entry -> entry.details().toString())
        .containsExactly(
            "{name=API_KEY, agent=full}",
            "{id=t1, name=ci, user=bob, role=member}",
            "{id=t1, name=ci, role=member}");
  }

  @Test
  void onlyAnUnmetRequirementIsRecordedWithItsSentence() {
    for (String code : List.of("requirement_unmet", "invalid_request", "forbidden")) {
      audit.failed(
          ANN, ApiTable.named("create"), null, new DroverException(code, "Because of " + code));
    }

    assertThat(trail)
        .extracting(AuditEntry::outcome, AuditEntry::reason)
        .containsExactly(
            tuple(AuditEntry.Outcome.REFUSED, "requirement_unmet"),
            tuple(AuditEntry.Outcome.REFUSED, "forbidden"));
    assertThat(trail)
        .extracting(AuditEntry::details)
        .containsExactly(Map.of("why", "Because of requirement_unmet"), Map.of());
  }
}
