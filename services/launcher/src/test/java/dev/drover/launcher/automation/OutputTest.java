package dev.drover.launcher.automation;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.model.api.Automation;
import dev.drover.model.api.AutomationPreview;
import dev.drover.model.api.AutomationRun;
import dev.drover.model.api.AutomationView;
import dev.drover.model.api.NewBatch;
import dev.drover.model.api.NewTask;
import dev.drover.model.api.Schedule;
import dev.drover.model.api.Trigger;
import dev.drover.model.event.PullRequestLink;
import dev.drover.model.internal.Records;
import dev.drover.model.json.Json;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OutputTest {
  private static final String HOSTILE =
      "a\u001b]0;title\u0007\u009b2J\r\nStatus        forged\u202e";
  private static final Automation TASK =
      Automation.of("fix", NewTask.forAgent("claude", "Fix it"))
          .withTrigger(Trigger.of(Trigger.Kind.GITHUB, null));

  @Test
  void textFromADeliveryCannotSteerATerminalOrForgeALine() {
    AutomationRun run =
        new AutomationRun(
            "r_1",
            AutomationRun.Cause.DELIVERY,
            AutomationRun.Status.FAILED,
            Samples.NIGHT,
            HOSTILE,
            HOSTILE,
            HOSTILE,
            HOSTILE,
            null,
            null,
            null,
            HOSTILE,
            new PullRequestLink(HOSTILE, 1),
            null);
    AutomationPreview preview =
        new AutomationPreview(
            true,
            HOSTILE,
            Json.object().put("title", HOSTILE),
            null,
            HOSTILE,
            HOSTILE,
            HOSTILE,
            HOSTILE,
            HOSTILE,
            List.of());

    assertThat(
            List.of(
                String.join("\n", RunText.table(List.of(run)).lines()),
                RunText.details(run),
                RunText.state(run),
                AutomationText.details(Records.with(Samples.view(TASK, HOSTILE), "lastRun", run)),
                AutomationText.preview(TASK, preview, true)))
        .allSatisfy(
            text ->
                assertThat(text)
                    .contains("forged")
                    .doesNotContain("\u001b", "\u0007", "\u009b", "\r", "\u202e")
                    .doesNotContainPattern("(?m)^Status +forged"));
  }

  @Test
  void firingsAreInTheSchedulesOwnZone() {
    Automation nightly =
        TASK.withTrigger(null).withSchedule(new Schedule("30 2 * * *", "Europe/Berlin"));
    AutomationView view = Records.with(Samples.view(nightly, null), "next", List.of(Samples.NIGHT));

    assertThat(AutomationText.saved(view, false))
        .isEqualTo("  Next          Mon 2027-01-04 02:30 CET\n");
    assertThat(AutomationText.table(List.of(view)).lines().get(1))
        .containsSubsequence("fix", "30 2 * * * Europe/Berlin", "active", "02:30 CET", "ann");
  }

  @Test
  void onlyAPathIsCompletedWithTheCommandsAddress() {
    AutomationView view = Samples.view(TASK, null);

    assertThat(Stream.of("/v1/hooks/fix", "https://public.example/v1/hooks/fix"))
        .map(
            url ->
                AutomationText.withFullUrl(Records.with(view, "url", url), "http://h:1/drover/")
                    .url())
        .containsExactly("http://h:1/drover/v1/hooks/fix", "https://public.example/v1/hooks/fix");
  }

  @Test
  void aDefinitionThatSaysNothingOfAPauseDoesNotChangeIt() {
    AutomationView active = Samples.view(TASK, null);
    AutomationView paused = Samples.view(TASK.withPaused(true), null);

    assertThat(Change.of(null, TASK)).isEqualTo(Change.CREATED);
    assertThat(Change.of(paused, TASK)).isEqualTo(Change.UNCHANGED);
    assertThat(Change.of(active, TASK.withPaused(false))).isEqualTo(Change.UNCHANGED);
    assertThat(Change.of(paused, TASK.withPaused(false))).isEqualTo(Change.CHANGED);
    assertThat(Change.of(active, TASK.withPaused(true))).isEqualTo(Change.CHANGED);
    assertThat(Change.of(active, TASK.withReply(true))).isEqualTo(Change.CHANGED);
  }

  @Test
  void thereIsAWarningUnlessEveryTaskHasApprovals() {
    ObjectNode given = Json.object().put("approvals", "deny");
    NewBatch batch = NewBatch.of(Json.object());

    assertThat(
            Stream.of(
                TASK,
                Automation.of("b", batch),
                Automation.of("b", batch.withItems(List.of(given, Json.object()))),
                Records.with(TASK, "task", given),
                Automation.of("b", NewBatch.of(given)),
                Automation.of("b", batch.withItems(List.of(given)))))
        .map(automation -> AutomationText.approvalsWarning(automation).isPresent())
        .containsExactly(true, true, true, false, false, false);
  }
}
