package dev.drover.gateway.access;

import static dev.drover.gateway.sessions.SessionRig.ANN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Operation;
import dev.drover.gateway.api.Right;
import dev.drover.gateway.face.ApiTable;
import dev.drover.gateway.sessions.SessionRig;
import dev.drover.model.SessionId;
import dev.drover.model.api.AuditEntry;
import dev.drover.model.api.UserRole;
import dev.drover.model.internal.ErrorCode;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AccessTest {
  private static final Caller BOB = new Caller("bob", UserRole.MEMBER, "t1", null);

  @TempDir private Path directory;
  @AutoClose private SessionRig rig;
  private SessionId session;

  @BeforeEach
  void start() {
    rig = new SessionRig(directory, "{requestsPerMinute: 50}");
    session = rig.create();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          MEMBER | none    | get     |                   | session_not_found
          MEMBER | none    | prompt  | ,'text':'hi'      | session_not_found
          MEMBER | none    | prompt  | ,'txet':'hi'      | session_not_found
          MEMBER | view    | get     |                   | ok
          MEMBER | view    | prompt  | ,'text':'hi'      | forbidden
          MEMBER | view    | prompt  |                   | forbidden
          MEMBER | control | prompt  | ,'text':'hi'      | ok
          MEMBER | control | prompt  |                   | invalid_request
          MEMBER | control | handoff | ,'agent':'bare'   | ok
          MEMBER | control | handoff | ,'user':'eve'     | forbidden
          MEMBER | control | share   | ,'user':'eve'     | forbidden
          MEMBER | control | delete  |                   | forbidden
          VIEWER | control | get     |                   | ok
          VIEWER | control | prompt  | ,'text':'hi'      | forbidden
          ADMIN  | none    | share   | ,'user':'eve'     | ok
          """)
  void aCallerGetsWhatTheirRoleAndTheirShareBothAllow(
      UserRole role, String share, String op, String fields, String expected) {
    share(share);

    assertThat(
            rig.outcome(
                new Caller("bob", role, null, null),
                op,
                "{'session':'%s'%s}",
                session,
                fields == null ? "" : fields))
        .startsWith(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          login     | {'agent':'full'}
          logout    | {'agent':'full'}
          secrets   | {'agent':'full'}
          setSecret | {'agent':'full','name':'BOT_KEY','value':'x'}
          setSecret | {'name':'forge','value':'x','git':{'url':'https://git.example'}}
          """)
  void aMemberWhoForgetsPersonalIsToldOfItAndAViewerIsNot(String op, String json) {
    Caller viewer = new Caller("vic", UserRole.VIEWER, null, null);

    assertThat(rig.outcome(BOB, op, json))
        .startsWith("forbidden: This needs the role admin")
        .contains("'personal' (--personal)");
    assertThat(rig.outcome(viewer, op, json))
        .isEqualTo("forbidden: This needs the role member, and you are a viewer. Ask an admin.");
  }

  @Test
  void aRefusalOfWhatHasNoPersonalFormDoesNotMentionOne() {
    assertThat(rig.outcome(BOB, "rotateSecrets", "{}"))
        .isEqualTo("forbidden: This needs the role admin, and you are a member. Ask an admin.");
  }

  @Test
  void everyOperationButTheOpenOnesRefusesACallerWithNoToken() {
    List<String> admitted =
        ApiTable.all().stream()
            .filter(operation -> operation.right() != Right.NONE)
            .map(Operation::name)
            .filter(op -> !rig.outcome(Caller.ANONYMOUS, op, "{}").startsWith("unauthorized"))
            .toList();

    assertThat(admitted).isEmpty();
    assertThat(
            ApiTable.all().stream()
                .filter(operation -> operation.right() == Right.NONE)
                .map(Operation::name))
        .containsExactlyInAnyOrder(
            "health",
            "ready",
            "socket",
            "unsubscribe",
            "signIn",
            "signInMethods",
            "redeemGrant",
            "hook",
            "oidcLogin",
            "oidcCallback");
  }

  @Test
  void aBlobInAnyFieldNeedsTheRightToReadItsSession() {
    String blob =
        "{'blob':'b_%s_%s','bytes':1,'contentType':'text/plain'}"
            .formatted("a".repeat(64), session);
    String request = "{'agent':'full','prompt':'look','attachments':[%s]}";

    assertThat(rig.outcome(BOB, "create", request, blob)).startsWith("blob_not_found");
    share("view");
    assertThat(rig.outcome(BOB, "create", request, blob)).isEqualTo("ok");
  }

  @Test
  void aSessionsTokenReachesOnlyThatSessionsChildren() {
    Caller agent = Caller.agentOf(rig.gateway.session(session));
    SessionId child = rig.gateway.create("s_child", "\"parent\":\"%s\"".formatted(session));

    assertThat(rig.outcome(agent, "get", "{'session':'%s'}", child)).isEqualTo("ok");
    assertThat(rig.outcome(agent, "get", "{'session':'%s'}", session))
        .startsWith("session_not_found");
    assertThat(rig.outcome(agent, "prompt", "{'session':'%s','text':'hi'}", child))
        .startsWith("forbidden");
  }

  @Test
  void aFullDiskRefusesNewWorkButNotWhatEndsIt() {
    rig.diskIsFull = true;

    assertThat(rig.outcome(Caller.ROOT, "prompt", "{'session':'%s','text':'hi'}", session))
        .startsWith("disk_full");
    assertThat(rig.outcome(ANN, "stop", "{'session':'%s'}", session)).isEqualTo("ok");
  }

  @Test
  void oneUsersRateDoesNotLimitAnother() {
    List<String> outcomes =
        Stream.generate(() -> rig.outcome(BOB, "list", "{}")).limit(200).toList();

    assertThat(outcomes.subList(0, 50)).containsOnly("ok");
    assertThat(outcomes).anyMatch(outcome -> outcome.startsWith("rate_limited"));
    assertThat(rig.outcome(ANN, "list", "{}")).isEqualTo("ok");
  }

  @Test
  void aStreamEndsWhenItsShareIsWithdrawnEvenIfAnotherStreamThrows() {
    share("view");
    List<String> ended = new CopyOnWriteArrayList<>();
    rig.gateway.loop.run(
        () -> {
          rig.permits.take(
              BOB,
              id -> {
                throw new ArithmeticException();
              },
              why -> ended.add("unjudged"));
          rig.permits.take(BOB, session::equals, why -> ended.add(why.code()));
          rig.permits.take(BOB, id -> false, why -> ended.add("unconcerned"));
          rig.permits.take(ANN, session::equals, why -> ended.add("owner"));
        });

    share("none");

    assertThat(ended).containsExactly("unjudged", "access_changed");
    assertThat(rig.gateway.faults.problem()).get().asString().contains("StreamPermits (1 session)");
  }

  @Test
  void aStreamEndsWithItsTokenButNotWithAnOutage() {
    List<String> ended = new CopyOnWriteArrayList<>();
    rig.gateway.loop.run(() -> rig.permits.take(BOB, id -> false, why -> ended.add(why.code())));

    rig.objections.put(BOB, ErrorCode.NOT_READY.exception("Kafka is away."));
    rig.gateway.loop.run(rig.permits::tick);
    assertThat(ended).isEmpty();
    assertThat(rig.outcome(BOB, "list", "{}")).startsWith("not_ready");

    rig.objections.put(BOB, Credentials.revoked());
    rig.gateway.loop.run(rig.permits::tick);
    assertThat(ended).containsExactly("unauthorized");
  }

  @Test
  void anOpenStreamIsWorkOnlyOnceItsTokenExpires() {
    Instant end = rig.gateway.clock.instant().plusSeconds(60);
    Caller expiring = new Caller("eve", UserRole.MEMBER, "t1", end);
    rig.gateway.loop.run(
        () -> List.of(BOB, expiring).forEach(who -> rig.permits.take(who, id -> false, why -> {})));

    assertThat(rig.gateway.loop.get(() -> rig.permits.hasWorkBefore(end))).isFalse();
    assertThat(rig.gateway.loop.get(() -> rig.permits.hasWorkBefore(end.plusMillis(1)))).isTrue();
  }

  @Test
  void aRefusalIsAuditedOnceAndAMistakeIsNot() {
    share("view");
    rig.outcome(BOB, "prompt", "{'session':'%s','text':'hunter2'}", session);
    rig.outcome(BOB, "users", "{}");
    rig.outcome(ANN, "prompt", "{'session':'%s'}", session);

    assertThat(rig.audited)
        .extracting(AuditEntry::user, AuditEntry::action, AuditEntry::reason, AuditEntry::details)
        .containsExactly(
            tuple("bob", "prompt", "forbidden", Map.of("session", session.value())),
            tuple("bob", "users", "forbidden", Map.of()));
  }

  private void share(String access) {
    rig.run(ANN, "share", "{'session':'%s','user':'bob','access':'%s'}", session, access);
  }
}
