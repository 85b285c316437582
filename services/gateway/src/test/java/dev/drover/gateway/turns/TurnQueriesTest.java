package dev.drover.gateway.turns;

import static dev.drover.gateway.sessions.SessionRig.ANN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.drover.gateway.log.GatewayRig;
import dev.drover.gateway.sessions.SessionRig;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.conversation.Turn;
import dev.drover.model.conversation.TurnItem;
import dev.drover.model.conversation.TurnPage;
import dev.drover.model.event.Access;
import dev.drover.model.event.Channel;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.MessageCompleted;
import dev.drover.model.event.Payload.Output;
import dev.drover.model.event.Payload.PromptDelivered;
import dev.drover.model.event.Payload.PromptDropped;
import dev.drover.model.event.Payload.SessionAssigned;
import dev.drover.model.event.Payload.SessionShared;
import dev.drover.model.event.Payload.ToolOutput;
import dev.drover.model.event.Payload.ToolStarted;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnStarted;
import dev.drover.model.json.Json;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The operation, on a real store. */
class TurnQueriesTest {
  private SessionRig rig;
  private SessionId id;

  @BeforeEach
  void begin(@TempDir Path directory) {
    rig = new SessionRig(directory, "{}");
    id = rig.create();
    add(null, new SessionAssigned("w1", 1));
  }

  @AfterEach
  void close() {
    rig.close();
  }

  private void add(String turn, Payload data) {
    rig.gateway.append(
        rig.gateway.event(id, data).inTurn(turn == null ? null : new PromptId(turn)).inEpoch(1));
  }

  private void start(String turn) {
    add(null, GatewayRig.prompt(turn));
    add(turn, new TurnStarted());
  }

  private void finish(String... turns) {
    for (String turn : turns) {
      start(turn);
      add(turn, new MessageCompleted("m", "Answer " + turn));
      add(turn, TurnCompleted.succeeded("Answer " + turn));
    }
  }

  private TurnPage page(String fields) {
    return Json.convert(rig.run(ANN, "turns", "{'session':'%s'%s}", id, fields), TurnPage.class);
  }

  private static List<String> ids(TurnPage page) {
    return page.turns().stream().map(turn -> turn.id().value()).toList();
  }

  @Test
  void aPageHasTheLatestTurnsAndSaysWhetherThereAreMore() {
    finish("a", "b", "c");

    assertThat(ids(page(",'limit':2"))).containsExactly("b", "c");
    assertThat(page(",'limit':2").more()).isTrue();
    assertThat(page(",'limit':3").more()).isFalse();
    assertThat(ids(page(",'before':'c'"))).containsExactly("a", "b");
    assertThat(ids(page(",'before':" + page(",'limit':1").firstSeq()))).containsExactly("a", "b");
    assertThat(ids(page(",'after':0,'limit':2"))).containsExactly("a", "b");
    assertThat(page(",'before':'a'").turns()).isEmpty();
  }

  @Test
  void aTurnThatFillsAPageKeepsItsPromptAndTheNameAndEndOfItsCall() {
    start("a");
    add("a", new ToolStarted("c", "Bash", "execute", "make", null, null));
    for (int i = 0; i < 80; i++) {
      add("a", new ToolOutput("c", "x".repeat(50_000) + i));
    }

    TurnPage page = page("");

    Turn turn = page.turns().get(0);
    assertThat(page.more()).isTrue();
    assertThat(turn.seq()).isLessThan(page.firstSeq());
    assertThat(turn.prompt().text()).isEqualTo("Hello");
    assertThat(turn.items())
        .singleElement()
        .satisfies(
            call -> {
              assertThat(call.tool().title()).isEqualTo("make");
              assertThat(call.text()).hasSize(100_000).endsWith("x79");
              assertThat(call.clipped()).isTrue();
            });
  }

  @Test
  void workThatOutlastsItsTurnIsToldWhereItHappensAndNamesThatTurn() {
    finish("a");
    start("b");
    add("a", new MessageCompleted("late", "The build is done"));

    assertThat(page("").turns().get(1).items())
        .extracting(TurnItem::text, TurnItem::turn)
        .containsExactly(tuple("The build is done", new PromptId("a")));
  }

  @Test
  void aPromptThatFailsInTheQueueIsCancelledWithItsError() {
    add(null, GatewayRig.prompt("a"));
    add("a", TurnCompleted.failed("deadline", "Too late."));

    Turn turn = page("").turns().get(0);
    assertThat(turn.status()).isEqualTo(Turn.Status.CANCELLED);
    assertThat(turn.outcome(ZoneOffset.UTC)).contains("It never started: Too late.");
  }

  @Test
  void aLineAgentHasItemsAndNoTurns() {
    id = rig.gateway.create("s_lines", "\"turns\":false");
    add(null, new SessionAssigned("w1", 1));
    add(null, GatewayRig.prompt("a"));
    add(null, new PromptDelivered(new PromptId("a")));
    add(null, new Output(Channel.STDOUT, List.of("Hi"), false));
    add(null, GatewayRig.prompt("b"));
    add(null, new PromptDropped(List.of(new PromptId("b"))));
    add(null, new SessionShared("ann", Access.VIEW, "admin"));

    assertThat(page("").turns()).isEmpty();
    assertThat(page("").items())
        .extracting(TurnItem::kind, TurnItem::text, TurnItem::status)
        .containsExactly(
            tuple("prompt", "Hello", "taken"),
            tuple("output", "Hi\n", null),
            tuple("prompt", "Hello", "dropped"),
            tuple("remark", null, null));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "'limit':0 | invalid_request: 'limit'",
        "'maxEvents':10001 | invalid_request: 'maxEvents'",
        "'after':-1 | invalid_request: 'after'",
        "'after':1,'before':2 | invalid_request: Give 'before' or 'after'",
        "'after':99999 | cursor_ahead",
        "'before':'p_none' | turn_not_found: The session has no turn 'p_none'"
      })
  void aWrongQueryIsRefusedWithItsCause(String fields, String refusal) {
    assertThat(rig.outcome(ANN, "turns", "{'session':'%s',%s}", id, fields)).startsWith(refusal);
  }
}
