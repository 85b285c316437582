package dev.drover.gateway.teams;

import static dev.drover.gateway.teams.TeamCluster.ADMIN;
import static dev.drover.gateway.teams.TeamCluster.ANN;
import static dev.drover.gateway.teams.TeamCluster.BOB;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.sessions.SessionRig;
import dev.drover.model.SessionId;
import dev.drover.model.api.UserRole;
import dev.drover.model.event.Payload.BudgetWarning;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.event.Usage;
import dev.drover.model.internal.ErrorCode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TeamBudgetsTest {
  @AutoClose private TeamCluster cluster;

  @BeforeEach
  void start(@TempDir Path directory) {
    cluster = new TeamCluster(directory);
    cluster.saveTeam("{'id':'web','members':['ann','bob'],'budget':{'costUsd':10,'per':'month'}}");
  }

  @Test
  void anAgentsOwnCostCountsWithNoPrice() {
    cluster.finish(cluster.start(ANN), TurnStatus.SUCCEEDED, usage(null, 100, 10.0));

    assertThat(cluster.gateway(1).outcome(BOB, "create", "{'agent':'first'}"))
        .isEqualTo(
            "budget_exceeded: Team 'web' has used 100% of its monthly budget: $10 of $10. The count begins again at 2026-02-01 00:00 UTC. Until then, only an admin can raise it.");
    cluster.saveTeam(
        "{'id':'web','members':['ann','bob'],'budget':{'costUsd':10.5,'per':'month'}}");
    assertThat(cluster.gateway(1).outcome(BOB, "create", "{'agent':'first'}")).isEqualTo("ok");
  }

  @Test
  void aTurnWhoseCostComesAtItsEndIsEstimatedUntilThen() {
    cluster.finish(cluster.start(ANN), TurnStatus.SUCCEEDED, usage(null, 1000, 2.0));
    cluster.tick();
    SessionId corrected = cluster.start(ANN);
    cluster.use(corrected, 1000);
    cluster.tick();
    assertThat(cluster.spent("web").costUsd()).isEqualTo(4.0);
    cluster.finish(corrected, TurnStatus.SUCCEEDED, usage(null, 2000, 4.0));
    cluster.tick();
    assertThat(cluster.spent("web").costUsd()).isEqualTo(6.0);

    SessionId cut = cluster.start(BOB);
    cluster.use(cut, 2000);

    assertThat(cluster.endings(cut)).containsExactly("budget_exceeded");
    cluster.finish(cut, TurnStatus.INTERRUPTED, null);
    assertThat(cluster.spent("web").costUsd()).isEqualTo(10.0);
  }

  @Test
  void anAgentThatHasShownItGivesNoCostNeedsAPrice() {
    cluster.finish(cluster.start(ANN), TurnStatus.INTERRUPTED, usage("free", 100, null));
    cluster.finish(cluster.start(ANN), TurnStatus.SUCCEEDED, usage("free", 100, null));
    cluster.tick();
    cluster.killGateways();
    cluster.startGateways();

    assertThat(cluster.gateway(1).outcome(BOB, "create", "{'agent':'first'}"))
        .startsWith("budget_unenforceable")
        .contains("'prices'");
    SessionId priced = cluster.create(BOB, "{'agent':'first','model':'priced','prompt':'Go.'}");
    cluster.use(priced, 3000);
    assertThat(cluster.spent("web").costUsd()).isEqualTo(3.0);
  }

  @Test
  void eightyPercentWarnsOnceInEachPeriod() {
    SessionId id = cluster.create(ANN, "{'agent':'first','model':'priced','prompt':'Go.'}");
    cluster.use(id, 7999);
    assertThat(cluster.all(id, BudgetWarning.class)).isEmpty();

    cluster.use(id, 8000);
    cluster.tick();
    cluster.killGateways();
    cluster.startGateways();
    cluster.spent("web");
    cluster.use(id, 9000);
    cluster.moveClockTo("2026-02-01T00:00:00Z");
    cluster.use(id, 9000 + 8500);

    assertThat(cluster.all(id, BudgetWarning.class))
        .extracting(warning -> warning.use().percent())
        .containsExactly(80, 85);
  }

  @Test
  void aWarningThatACrashHasLostComesLater() {
    SessionId id = cluster.create(ANN, "{'agent':'first','model':'priced','prompt':'Go.'}");
    cluster.killGateways();
    cluster.finish(id, 9000);
    cluster.startGateways();
    cluster.spent("web");

    cluster.moveClockTo("2026-01-01T00:00:10Z");

    assertThat(cluster.all(id, BudgetWarning.class)).hasSize(1);
  }

  @Test
  void whatWasSpentWhileNoGatewayRanCounts() {
    SessionId stored = cluster.start(ANN);
    SessionId unseen = cluster.start(BOB);
    cluster.use(stored, 100);
    cluster.tick();
    cluster.use(stored, 150);
    cluster.killGateways();
    cluster.finish(stored, 200);
    cluster.use(unseen, 30);

    cluster.startGateways();

    assertThat(cluster.spent("web").tokens()).isEqualTo(230);
  }

  @Test
  void aLedgerThatCannotBeWrittenStillCountsAndCatchesUp() {
    SessionId id = cluster.start(ANN);
    cluster.ledgerTopic.failWrites(ErrorCode.OVERLOADED.exception("Kafka is slow."));
    cluster.use(id, 100);
    cluster.tick();
    assertThat(cluster.spent("web").tokens()).isEqualTo(100);

    cluster.ledgerTopic.failWrites(null);
    cluster.tick();

    assertThat(cluster.spent("web").tokens()).isEqualTo(100);
    assertThat(keysOfTheLedger()).hasSize(1);
  }

  @Test
  void aSessionOutlivesItsEntriesAndIsNotChargedAgain() {
    SessionId id = cluster.start(ANN);
    cluster.use(id, 100);
    cluster.moveClockTo("2026-02-10T00:00:00Z");
    assertThat(keysOfTheLedger()).isEmpty();
    cluster.killGateways();
    cluster.startGateways();

    cluster.use(id, 130);

    assertThat(cluster.spent("web").tokens()).isEqualTo(30);
  }

  @Test
  void aSessionFromBeforeItsOwnersTeamCountsFromThenOn() {
    Caller carol = new Caller("carol", UserRole.MEMBER, null, null);
    SessionId id = cluster.start(carol);
    cluster.use(id, 500);
    cluster.saveTeam("{'id':'app','members':['carol'],'budget':{'tokens':100,'per':'day'}}");

    cluster.use(id, 600);

    assertThat(cluster.spent("app").tokens()).isEqualTo(100);
    assertThat(cluster.endings(id)).containsExactly("budget_exceeded");
  }

  @Test
  void joiningATeamWithNoBudgetLiftsNoLimitUnasked() {
    cluster.finish(cluster.start(ANN), TurnStatus.SUCCEEDED, usage(null, 100, 10.0));
    SessionRig gateway = cluster.gateway(1);

    JsonNode added = gateway.run(ADMIN, "saveTeam", "{'id':'app','members':['ann']}");

    assertThat(gateway.outcome(ANN, "create", "{'agent':'first'}")).startsWith("budget_exceeded");
    assertThat(added.at("/warnings/0").asText())
        .isEqualTo(
            "ann has a budget in team 'web', but can spend without limit by naming team 'app', which has none.");

    cluster.saveTeam("{'id':'all','members':['*'],'memberBudget':{'tokens':50,'per':'day'}}");
    cluster.finish(cluster.create(ANN, "{'agent':'first','team':'app','prompt':'Go.'}"), 50);
    assertThat(gateway.outcome(ANN, "create", "{'agent':'first','team':'app'}"))
        .startsWith("budget_exceeded: ann has used 100% of their daily budget in team 'all'");
    assertThat(gateway.run(ADMIN, "team", "{'team':'app'}").has("warnings")).isFalse();
  }

  @Test
  void aLabelMovesNoCostBetweenTeams() {
    SessionId id = cluster.create(ANN, "{'agent':'first','prompt':'Go.','labels':{'team':'web'}}");
    cluster.finish(id, 100);
    SessionRig gateway = cluster.gateway(1);

    gateway.run(ANN, "update", "{'session':'%s','labels':{'team':'app'}}", id);

    assertThat(gateway.outcome(ANN, "update", "{'session':'%s','team':'app'}", id))
        .startsWith("invalid_request");
    assertThat(gateway.run(ADMIN, "usage", "{'groupBy':'team'}").path("groups"))
        .singleElement()
        .satisfies(group -> assertThat(group.at("/key/team").asText()).isEqualTo("web"));
    assertThat(cluster.spent("web").tokens()).isEqualTo(100);
  }

  @Test
  void aBudgetThatAnAdminPutsOnASessionBindsItsOwner() {
    SessionId id = cluster.start(ANN);
    SessionRig gateway = cluster.gateway(1);
    String update = "{'session':'%s','budget':%s}";
    gateway.run(ADMIN, "update", update, id, "{'tokens':100}");

    for (String looser : List.of("null", "{}", "{'tokens':101}", "{'time':'1h'}")) {
      assertThat(gateway.outcome(ANN, "update", update, id, looser))
          .isEqualTo(
              "requirement_unmet: An admin has limited this session to 100 tokens. Only an admin can raise or remove that limit.");
    }
    gateway.run(ANN, "update", update, id, "{'tokens':50}");
    gateway.run(ANN, "update", update, id, "{'tokens':100,'time':'1h'}");
    cluster.finish(id, TurnStatus.SUCCEEDED, usage(null, 100, 1.0));
    assertThat(gateway.outcome(ANN, "fork", "{'session':'%s'}", id)).startsWith("budget_exceeded");

    gateway.run(ADMIN, "update", update, id, "null");
    assertThat(gateway.outcome(ANN, "update", update, id, "{'tokens':5000}")).isEqualTo("ok");
  }

  /** Whatever the order of reports, writes, restarts and days. */
  @Test
  void everyTokenCountsOnce() {
    Random random = new Random(21);
    List<SessionId> sessions = List.of(cluster.start(ANN), cluster.start(ANN), cluster.start(BOB));
    long[] tokens = new long[sessions.size()];
    for (int step = 0; step < 80; step++) {
      int which = random.nextInt(sessions.size());
      switch (random.nextInt(10)) {
        case 0 -> {
          cluster.killGateways();
          cluster.startGateways();
        }
        case 1, 2 -> cluster.tick();
        case 3, 4 -> cluster.rig.clock.advance(Duration.ofMinutes(random.nextInt(900)));
        default -> {
          tokens[which] += random.nextInt(100);
          cluster.use(sessions.get(which), tokens[which]);
        }
      }
      assertThat(cluster.spent("web").tokens())
          .as("after step %d", step)
          .isEqualTo(LongStream.of(tokens).sum());
    }
  }

  private Set<String> keysOfTheLedger() {
    Set<String> keys = new HashSet<>();
    cluster.ledgerTopic.open(
        (records, next) ->
            records.forEach(
                record -> {
                  keys.remove(record.key());
                  if (record.value() != null) {
                    keys.add(record.key());
                  }
                }));
    return Set.copyOf(keys);
  }

  private static Usage usage(String model, long tokens, Double cost) {
    return new Usage(model, tokens, 0, 0, 0, cost);
  }
}
