package dev.drover.gateway.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.gateway.log.GatewayRig;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.event.Cause;
import dev.drover.model.event.Check;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Entry;
import dev.drover.model.event.Event;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.ControlRequested;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.SessionAssigned;
import dev.drover.model.event.Payload.SessionCreated;
import dev.drover.model.event.Payload.SessionStopped;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnStarted;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.event.Usage;
import dev.drover.model.json.Json;
import dev.drover.model.session.Fold;
import dev.drover.model.session.Session;
import dev.drover.model.session.Verdict;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What webhooks hear of checked work. */
class NotableEventTest {
  private static final String VERIFY = "\"verify\":{\"command\":\"make\"}";
  private static final String TASK =
      VERIFY + ",\"approvals\":\"deny\",\"task\":{\"timeout\":\"1h\",\"failOnDenied\":true}";

  private final List<NotableEvent> heard = new ArrayList<>();
  private PromptId turn = new PromptId("p_1");
  private Session session;
  private long seq;

  @Test
  void aSessionTellsOfEachAttempt() {
    failFirstAttempt(VERIFY);

    JsonNode data = only("turn.failed");
    assertThat(data.path("continues").asBoolean()).isTrue();
    assertThat(data.path("attempts").asInt()).isEqualTo(1);
    assertThat(data.at("/check/output").asText()).hasSize(2000).endsWith("1 failed");
  }

  @Test
  void aTaskTellsOnceAndOfItsOwnStatus() {
    failFirstAttempt(TASK);
    add(PromptSubmitted.of(turn.followUp(), "Again", "controller").causedBy(Cause.CHECK, null));
    turn = turn.followUp();
    add(new TurnStarted());
    add(InteractionRequested.permission("i1", "rm", null, null));
    add(InteractionResolved.of("i1", Decision.DENY, "policy:deny"));
    add(
        new TurnCompleted(TurnStatus.SUCCEEDED, "Done.", null, tokens(20))
            .withCheck(Check.exited(0, "")));
    stop();

    JsonNode data = only("turn.failed");
    assertThat(
            Stream.of("/error/code", "/check/status", "/attempts", "/denied", "/usage/inputTokens")
                .map(field -> data.at(field).asText()))
        .containsExactly("denied", "passed", "2", "1", "30");
  }

  @Test
  void aTaskThatIsStoppedBeforeItsFollowUpStillTells() {
    failFirstAttempt(TASK);
    stop();

    assertThat(only("turn.failed").at("/error/code").asText()).isEqualTo("check_failed");
  }

  private void failFirstAttempt(String settings) {
    add(new SessionCreated(GatewayRig.settings(settings), GatewayRig.prompt("p_1"), "ann"));
    add(new SessionAssigned("w1", 1));
    add(new TurnStarted());
    add(
        new TurnCompleted(
            TurnStatus.FAILED,
            "Done.",
            new Failure(Failure.CHECK_FAILED, "No."),
            tokens(10),
            null,
            true,
            null,
            Check.exited(1, ".".repeat(5000) + "1 failed")));
  }

  private static Usage tokens(long count) {
    return new Usage(null, count, 0, 0, 0, null);
  }

  private void stop() {
    add(new ControlRequested(ControlRequested.Action.STOP, "ann", "Enough."));
    add(new SessionStopped("Enough."));
  }

  private void add(Payload data) {
    Event event = Event.of(new SessionId("s_1"), Instant.EPOCH, data).inTurn(turn).inEpoch(1);
    Verdict verdict = Fold.apply(session, new Entry(++seq, event));
    assertThat(verdict).as(event.type()).isInstanceOf(Verdict.Accepted.class);
    session = ((Verdict.Accepted) verdict).next();
    NotableEvent.of(0, seq, event, session).ifPresent(heard::add);
  }

  private JsonNode only(String type) {
    assertThat(heard).extracting(NotableEvent::type).containsExactly(type);
    return Json.parseObject(heard.get(0).data().getBytes(UTF_8));
  }
}
