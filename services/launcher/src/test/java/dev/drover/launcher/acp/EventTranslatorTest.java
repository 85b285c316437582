package dev.drover.launcher.acp;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.launcher.acp.ToolCard.Status;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.conversation.TurnPage;
import dev.drover.model.event.AgentChoice;
import dev.drover.model.event.Blob;
import dev.drover.model.event.Cause;
import dev.drover.model.event.Check;
import dev.drover.model.event.ContextUsage;
import dev.drover.model.event.Entry;
import dev.drover.model.event.Event;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.CheckOutput;
import dev.drover.model.event.Payload.CheckStarted;
import dev.drover.model.event.Payload.ContextUpdated;
import dev.drover.model.event.Payload.FileChanged;
import dev.drover.model.event.Payload.LimitsUpdated;
import dev.drover.model.event.Payload.Media;
import dev.drover.model.event.Payload.MessageCompleted;
import dev.drover.model.event.Payload.MessageDelta;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.ToolOutput;
import dev.drover.model.event.Payload.ToolStarted;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnStarted;
import dev.drover.model.event.PlanLimit;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.json.Json;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class EventTranslatorTest {
  private static final ToolStarted RUN = new ToolStarted("c", "Bash", "execute", "ls", null, null);
  private static final Path ROOT = Path.of("project").toAbsolutePath();

  /** A string names the turn of the events after it. */
  private static List<SessionUpdate> told(Object... steps) {
    List<SessionUpdate> updates = new ArrayList<>();
    EventTranslator narration =
        new EventTranslator(
            updates::add,
            blob -> new byte[] {1, 2, 3},
            new PathMapper(ROOT),
            TurnPage.empty("bot", false));
    PromptId turn = null;
    long seq = 0;
    for (Object step : steps) {
      if (step instanceof Payload data) {
        narration.accept(
            new Entry(++seq, Event.of(new SessionId("s_1"), Instant.EPOCH, data).inTurn(turn)),
            false);
      } else {
        turn = new PromptId((String) step);
      }
    }
    return updates;
  }

  private static List<String> texts(List<SessionUpdate> updates) {
    return Json.tree(updates).findValuesAsText("text");
  }

  @Test
  void aCompletedMessageAddsOnlyWhatItsDeltasLacked() {
    assertThat(texts(told(new MessageDelta("m", "one "), new MessageCompleted("m", "one two"))))
        .containsExactly("one ", "two");
  }

  @Test
  void aCheckIsACardWithItsOutputAndItsVerdict() {
    JsonNode updates =
        Json.tree(
            told(
                "p_1",
                new TurnStarted(),
                new CheckStarted("make", 2, 3),
                new CheckOutput("12 passed"),
                TurnCompleted.succeeded("").withCheck(Check.exited(0, "12 passed"))));

    assertThat(updates.findValuesAsText("title")).containsExactly("Check, attempt 2 of 3: make");
    assertThat(updates.findValuesAsText("status")).containsExactly("in_progress", "completed");
    assertThat(updates.findValuesAsText("text")).singleElement().asString().contains("12 passed");
  }

  @Test
  void aFollowUpIsDroversAndEachChangeOfAgentIsSaid() {
    List<SessionUpdate> updates =
        told(
            PromptSubmitted.of(new PromptId("p_1"), "Go on.", "controller")
                .runOn(new AgentChoice("second", "big"))
                .causedBy(Cause.LIMIT, null),
            "p_1",
            new TurnStarted("second", "big"),
            "p_2",
            new TurnStarted(),
            "p_3",
            new TurnStarted());

    assertThat(updates).hasOnlyElementsOfType(SessionUpdate.AgentChunk.class);
    assertThat(texts(updates))
        .map(String::strip)
        .containsExactly(
            "> Drover falls back to second (big).",
            "> second (big) takes this turn.",
            "> The session's own agent takes this turn.");
  }

  @Test
  void gaugesAreNoMessages() {
    assertThat(
            told(
                new ContextUpdated(new ContextUsage(5, 100L)),
                new ContextUpdated(new ContextUsage(6, null)),
                new LimitsUpdated(List.of(new PlanLimit("week", 3.0, null)))))
        .containsExactly(new SessionUpdate.ContextUsed(5, 100));
  }

  @Test
  void aMessageThatWasJoinedMidwayIsNotRepeated() {
    assertThat(texts(told(new MessageDelta("m", "two"), new MessageCompleted("m", "one two"))))
        .containsExactly("two");
  }

  @Test
  void aLostTurnEndsItsCardsAndSaysWhy() {
    Failure why = new Failure("lost", "The worker is gone.");
    List<SessionUpdate> updates =
        told("p_1", new TurnStarted(), RUN, new TurnCompleted(TurnStatus.LOST, null, why, null));

    assertThat(updates)
        .contains(new SessionUpdate.ToolChanged(ToolCard.change("c", Status.FAILED, List.of())));
    assertThat(texts(updates)).containsExactly("\n\n> The worker is gone.\n\n");
  }

  @Test
  void aCancelledPromptIsNoMessageAndLeavesTheRunningTurnsCardsOpen() {
    List<SessionUpdate> updates =
        told(
            "p_1",
            new TurnStarted(),
            RUN,
            PromptSubmitted.of(new PromptId("p_2"), "Drop it", "ann"),
            "p_2",
            TurnCompleted.interrupted());

    assertThat(updates)
        .hasExactlyElementsOfTypes(SessionUpdate.ToolBegun.class, SessionUpdate.AgentChunk.class);
    assertThat(texts(updates))
        .singleElement()
        .asString()
        .contains("“Drop it” was queued. It was cancelled before it started.");
  }

  @Test
  void aCardKeepsOnlyTheEndOfAFlood() {
    ToolOutput flood = new ToolOutput("c", "x".repeat(100_000));

    assertThat(texts(told(RUN, flood, flood, new ToolOutput("c", "end"))))
        .allSatisfy(text -> assertThat(text).hasSizeLessThan(16_100))
        .last()
        .asString()
        .endsWith("xend\n```");
  }

  @Test
  void aChangeThatNoCallNamesHasACardOfItsOwn() {
    List<SessionUpdate> updates =
        told(RUN, new FileChanged("new.txt", "created", "@@ -0,0 +1,1 @@\n+a\n"));

    assertThat(((SessionUpdate.ToolBegun) updates.get(1)).card().content())
        .containsExactly(new ToolCard.Diff(ROOT.resolve("new.txt").toString(), null, "a\n"));
  }

  @Test
  void aSmallImageIsShownAndALargeOneIsNamed() {
    List<SessionUpdate> updates =
        told(
            new Media(new Blob("b_small", 3, "image/png", null), null),
            new Media(new Blob("b_large", 9 << 20, "image/png", null), null));

    assertThat(((SessionUpdate.AgentChunk) updates.get(0)).content())
        .isEqualTo(new ContentBlock.Image("AQID", "image/png"));
    assertThat(texts(updates)).singleElement().asString().contains("b_large");
  }
}
