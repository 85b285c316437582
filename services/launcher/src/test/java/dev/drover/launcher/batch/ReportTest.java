package dev.drover.launcher.batch;

import static dev.drover.launcher.batch.Samples.batch;
import static dev.drover.launcher.batch.Samples.item;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.launcher.commands.ControlEscapes;
import dev.drover.model.SessionId;
import dev.drover.model.api.BatchOrigin;
import dev.drover.model.api.BatchView;
import dev.drover.model.internal.Records;
import dev.drover.model.json.Json;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The table, what follows it, and whose work is kept. */
class ReportTest {
  private static final String PASSED =
      "'status':'succeeded','check':{'status':'passed','output':''}";
  private static final String FAILED =
      "'status':'failed','check':{'status':'failed','output':'1 failing \\u001b[2J'},'error':{'code':'check_failed','message':'No.\\n\\u001b]0;x'}";
  private static final String CHANGED = ",'changes':{'files':1,'added':2,'removed':0}";

  private static BatchView race(String first, String second) {
    return batch(
        "'agents':['a','b:big'],'counts':{'total':2,'succeeded':1,'failed':1},'usage':{'costUsd':0.5,'unpricedTurns':1}",
        item(0, "'work':0,'agent':'a','rank':2,'attempts':3,'usage':{'unpricedTurns':1}," + first),
        item(
            1,
            "'work':0,'agent':'b','model':'big','rank':1,'attempts':1,'workedMillis':61000,'usage':{'costUsd':0.5},"
                + second));
  }

  @Test
  void aRaceIsRankedWithOnlyTheColumnsThatSaySomething() {
    BatchView race = race(FAILED, PASSED + CHANGED);

    assertThat(ItemTable.of(race, race.items()).lines())
        .containsExactly(
            "RANK  AGENT  STATUS     CHECK   COST     CHANGES       ATTEMPTS  TIME   TASK  WHY",
            "1     b:big  succeeded  passed  $0.5000  1 file +2 -0  1         1m 1s  s_1   -",
            "2     a      failed     failed  unknown  -             3         -      s_0   No. ␛]0;x");
    assertThat(Summary.of(race))
        .containsExactly(
            "b_1 is finished: 1 succeeded, 1 failed. It has cost $0.5000+.",
            "The cost of 1 turn is unknown, so the ranking cannot compare every cost.",
            "To see what b:big changed: drover diff s_1",
            "b:big wins. To keep its work: drover batches keep b_1");
    assertThat(Summary.succeeded(race)).isTrue();
  }

  @Test
  void aRaceThatNobodyPassedHasNoWinnerToKeepUnlessOneIsNamed() {
    BatchView lost = race(FAILED, FAILED);
    Race race = Race.of(lost).orElseThrow();

    assertThat(Summary.succeeded(lost)).isFalse();
    assertThat(Summary.of(lost))
        .contains("  | 1 failing ␛[2J")
        .anyMatch(line -> line.startsWith("No agent passed."));
    assertThatThrownBy(() -> race.toKeep(null)).hasMessageContaining("name it with --agent");
    assertThat(race.toKeep("b").index()).isEqualTo(1);
    assertThatThrownBy(() -> race.toKeep("c")).hasMessage("--agent takes one of: a, b:big");
  }

  @Test
  void aRaceFromASessionShowsOnlyItsOwnChangesAndIsKeptAsASession() {
    BatchOrigin origin = new BatchOrigin(new SessionId("s_9"), null);

    assertThat(Summary.of(Records.with(race(FAILED, PASSED + CHANGED), "from", origin)))
        .endsWith(
            "To see what b:big changed: drover diff s_1 --base start",
            "b:big wins. To go on from its work in a new session: drover batches keep b_1");
  }

  @Test
  void anAgentThatStillRunsIsNotKept() {
    Race race = Race.of(race("'status':'running'", PASSED)).orElseThrow();

    assertThatThrownBy(() -> race.toKeep("a")).hasMessageStartingWith("a has not ended.");
  }

  @Test
  void eachWayToFailHasItsAdvice() {
    BatchView batch =
        batch(
            "'budget':{'tokens':9},'counts':{'total':3,'succeeded':1,'failed':1,'cancelled':1}",
            item(
                0,
                "'status':'succeeded','check':{'status':'passed','output':'','unmatched':['tset/**']}"),
            item(1, "'status':'failed','error':{'code':'publish_failed','message':'Taken.'}"),
            item(2, "'status':'cancelled','error':{'code':'budget_exceeded','message':'Spent.'}"));

    assertThat(Summary.of(batch))
        .endsWith(
            "The glob 'tset/**' of --protect matched no file in 1 task. Is it mistyped?",
            "To run the 2 that did not succeed again: drover batches retry b_1 --wait, with a larger --max-cost, --max-tokens or --max-time",
            "Work that has passed is only published again. If its branch is taken: drover batches retry b_1 --branch NAME --wait");
  }

  @Test
  void aTrialSaysWhatWasDeniedAndHowToGoOn() {
    BatchView trial =
        batch(
            "'status':'held','counts':{'total':3,'succeeded':1,'failed':1,'held':1}",
            item(0, "'status':'succeeded','denied':2"),
            item(1, "'status':'failed'"),
            item(2, "'status':'held','task':null"));

    assertThat(String.join("\n", Summary.of(trial)))
        .containsSubsequence(
            "1 task had requests denied",
            "--approvals allow",
            "drover logs s_1",
            "drover batches retry b_1",
            "To run the other 1: drover batches resume b_1");
    assertThat(ItemTable.of(trial, trial.items()).lines().get(0))
        .isEqualTo("KEY  STATUS     DENIED  TASK");
    assertThat(Summary.succeeded(trial)).isFalse();
  }

  @Test
  void jsonAndCsvKeepTheirMeaningAndLoseTheirControlCharacters() {
    String json = Json.text(Map.of("a", "\u009b2J\u202e"));

    assertThat(ControlEscapes.in(json)).matches("[ -~]+");
    assertThat(Json.parseObject(ControlEscapes.in(json).getBytes(UTF_8)))
        .isEqualTo(Json.parseObject(json.getBytes(UTF_8)));
    assertThat(ControlEscapes.in("\033[0m=1,\"a\rb\"\r\n"))
        .isEqualTo("\\u001b[0m=1,\"a\\u000db\"\r\n");
  }
}
