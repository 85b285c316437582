package dev.drover.worker.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.event.Decision;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Settings;
import dev.drover.model.event.ToolCall;
import dev.drover.model.json.Json;
import dev.drover.model.session.Order;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GrantsTest {
  private final Grants grants = grantsOf(Settings.of("bot", true));

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
      execute, make,     make,                   true
      execute, make,     make; rm -r ~,          false
      edit,    a.txt,    src/b.txt,              true
      edit,    a.txt,    .git/hooks/pre-commit,  false
      edit,    a.txt,    app/.claude/hooks.json, false
      edit,    a.txt,    /etc/passwd,            false
      read,    /etc/foo, /etc/foo,               true
      read,    /etc/foo, /etc/shadow,            false
      fetch,   a.test,   b.test,                 false
      """)
  void aGrantCoversItsLikeAndNothingWider(
      String kind, String allowed, String later, boolean covered) {
    assertThat(grants.offer(permission(kind, allowed)).options())
        .map(InteractionRequested.Choice::id)
        .containsExactly("allow", "deny", "allow_session");
    InteractionResolved always =
        new InteractionResolved("i1", Decision.ALLOW, "allow_session", Map.of(), null, "ann");
    assertThat(grants.note(always)).isEqualTo(InteractionResolved.of("i1", Decision.ALLOW, "ann"));
    assertThat(grants.offer(permission(kind, later)).granted()).isEqualTo(covered);
  }

  @Test
  void aGrantDoesNotCoverTheSameCommandOnceTheAgentWarnsOfIt() {
    grants.offer(permission("execute", "make"));
    grants.note(
        new InteractionResolved("i1", Decision.ALLOW, "allow_session", Map.of(), null, "ann"));
    assertThat(
            grants
                .offer(permission("execute", "make").withWarning("It needs the network."))
                .granted())
        .isFalse();
  }

  @Test
  void aPlainAllowGrantsNothing() {
    grants.offer(permission("execute", "make"));
    grants.note(InteractionResolved.of("i1", Decision.ALLOW, "ann"));
    assertThat(grants.offer(permission("execute", "make")).granted()).isFalse();
  }

  @Test
  void noneIsOfferedUnderAPolicyOrForAPersonOnly() {
    InteractionRequested asked = permission("execute", "make");
    assertThat(grants.offer(asked.personOnly(true))).isEqualTo(asked.personOnly(true));
    assertThat(grantsOf(Json.with(Settings.of("bot", true), "approvals", "strict")).offer(asked))
        .isEqualTo(asked);
  }

  private static Grants grantsOf(Settings settings) {
    return new Grants(new Order.Open(settings, null, 0, null));
  }

  private static InteractionRequested permission(String kind, String target) {
    boolean hasPath = kind.equals("edit") || kind.equals("read");
    return InteractionRequested.permission("i1", target, null, Json.object().put("target", target))
        .withTool(
            new ToolCall(
                "tool",
                kind,
                kind.equals("execute") ? target : null,
                hasPath ? List.of(target) : List.of(),
                target.startsWith("/")));
  }
}
