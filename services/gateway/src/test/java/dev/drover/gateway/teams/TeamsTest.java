package dev.drover.gateway.teams;

import static dev.drover.gateway.teams.TeamCluster.ADMIN;
import static dev.drover.gateway.teams.TeamCluster.ANN;
import static dev.drover.gateway.teams.TeamCluster.BOB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.gateway.sessions.SessionRig;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TeamsTest {
  @AutoClose private static TeamCluster cluster;

  @BeforeAll
  static void start(@TempDir Path directory) {
    cluster = new TeamCluster(directory);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      'id':'Web Team','members':[]                                                    | A team's id is
      'id':'t','members':['ann lee']                                                  | The member 'ann lee'
      'id':'t','members':['group:']                                                   | names no group
      'id':'t','members':[],'budget':{'per':'day'}                                    | 'budget' needs
      'id':'t','members':[],'budget':{'tokens':5}                                     | per'
      'id':'t','members':[],'budget':{'tokens':5,'per':'week'}                        | per'
      'id':'t','members':[],'memberBudget':{'costUsd':0,'per':'day'}                  | above zero
      'id':'t','members':[],'budget':{'tokens':5,'per':'day','timezone':'Asia/Tokio'} | Did you mean 'Asia/Tokyo'?
      'id':'t','members':[],'require':{'policy':'edit'}                               | There are: read-only, edits.
      'id':'t','members':[],'require':{'sandbox':'host'}                              | bubblewrap or container
      'id':'t','members':[],'require':{'agents':['firts']}                            | There is no agent 'firts'
      'id':'t','members':[],'require':{'agent':'first'}                               | agent'
      """)
  void aMistakeIsNamed(String members, String cause) {
    assertThat(cluster.gateway(0).outcome(ADMIN, "saveTeam", "{%s}", members)).contains(cause);
    assertThat(cluster.gateway(1).outcome(ADMIN, "team", "{'team':'t'}"))
        .startsWith("team_not_found");
  }

  @Test
  void aMemberSeesTheirOwnTeamsAndOnlyTheirOwnSpending() {
    cluster.saveTeam(
        "{'id':'web','members':['ann','bob'],'memberBudget':{'tokens':1000,'per':'day'}}");
    cluster.saveTeam("{'id':'app','members':['bob']}");
    cluster.finish(cluster.start(ANN), 100);
    cluster.finish(cluster.create(BOB, "{'agent':'first','team':'web','prompt':'Go.'}"), 200);
    SessionRig gateway = cluster.gateway(1);

    assertThat(gateway.run(ANN, "teams", "{}").path("teams"))
        .singleElement()
        .satisfies(
            team -> {
              assertThat(team.path("callersDefault").asBoolean()).isTrue();
              assertThat(team.path("spending").findValuesAsText("user")).containsExactly("ann");
            });
    assertThat(gateway.outcome(ANN, "team", "{'team':'app'}")).startsWith("team_not_found");
    assertThat(gateway.run(ADMIN, "team", "{'team':'web'}").findValuesAsText("percent"))
        .containsExactly("10", "20");
  }
}
