package dev.drover.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.launcher.rig.Endpoint;
import dev.drover.launcher.rig.Kafka;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.TwoGateways;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.api.NewFork;
import dev.drover.model.api.NewSession;
import dev.drover.model.api.NewWebhook;
import dev.drover.model.api.SessionView;
import dev.drover.model.api.UserRole;
import dev.drover.model.event.TurnStatus;
import java.nio.file.Path;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** A team's limits on two real gateways, set and read as an admin would. */
@ExtendWith(Kafka.class)
@Tag("tools")
class TeamsIT {
  @Test
  void aBudgetHoldsAcrossGatewaysADeletionAndAKill(@TempDir Path directory, Kafka.Broker broker)
      throws Exception {
    try (Endpoint endpoint = new Endpoint();
        TwoGateways cluster = new TwoGateways(directory, broker)) {
      Machine machine = cluster.machine;
      Server admin = cluster.steady;
      Server ann = admin.as("ann", UserRole.MEMBER);
      Server bob = cluster.edge().with(admin.as("bob", UserRole.MEMBER).token);
      String secret =
          admin
              .client
              .webhooks()
              .save(
                  new NewWebhook("budgets", endpoint.url(), List.of("budget.warning"), null, false))
              .secret();
      Watched older = ann.start(NewSession.of("scripted").withApprovals("allow"));
      older.turn("before there was a team");

      machine.drover("policies", "create", "ci", "--extends=edits").succeeds();
      // Each turn has 110 tokens.
      machine
          .drover(
              "teams",
              "create",
              "web",
              "--members",
              "ann, bob",
              "--max-tokens=330",
              "--require-policy=ci",
              "--timezone=" + zoneFarFromMidnight())
          .succeeds();
      assertThat(machine.drover("teams", "create", "web", "--members=ann").refusal(1))
          .contains("drover teams set web");

      assertThat(machine.drover("policies", "remove", "ci").refusal(1))
          .contains("Team 'web' requires");

      Watched fork = ann.fork(older, NewFork.at(null));
      assertThat(fork.view())
          .extracting(SessionView::team, SessionView::approvals)
          .containsExactly("web", "ci");
      fork.turn("one");
      older.turn("two");
      assertThat(older.view().approvals()).isEqualTo("ci");
      Watched last = bob.start("scripted");
      assertThat(bob.patch(last.path(""), "{'approvals':'allow'}").problem())
          .isEqualTo("403 requirement_unmet");
      assertThat(bob.post("/v1/sessions", "{'agent':'demo'}").status()).isEqualTo(201);
      last.turn("three");

      assertThat(endpoint.await(1, last.id).get(0).verified(secret).text("/data/message"))
          .startsWith("Team 'web' has used 100% of its monthly budget: 330 of 330 tokens.");
      ann.client.delete(fork.id);
      cluster.kill();
      cluster.restart();
      for (Server member : List.of(ann, cluster.edge().with(bob.token))) {
        assertThat(member.post("/v1/sessions", "{'agent':'scripted'}").problem())
            .isEqualTo("409 budget_exceeded");
      }
      assertThat(machine.drover("teams", "show", "web").succeeds())
          .containsPattern("the team +\\S+ +330 +100%");
      assertThat(machine.drover("usage", "--by=team").succeeds()).containsPattern("web +2 +200");

      machine.drover("teams", "set", "web", "--unset=budget").succeeds();
      assertThat(older.turn("four").status()).isEqualTo(TurnStatus.SUCCEEDED);
    }
  }

  private static String zoneFarFromMidnight() {
    return Math.abs(LocalTime.now(ZoneOffset.UTC).getHour() - 12) < 6 ? "UTC" : "Pacific/Auckland";
  }
}
