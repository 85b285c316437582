package dev.drover.modules.acp;

import static dev.drover.modules.acp.AcpWires.ENDED;
import static dev.drover.modules.acp.AcpWires.inTurn;
import static dev.drover.modules.acp.AcpWires.played;
import static dev.drover.modules.acp.AcpWires.update;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.event.Decision;
import dev.drover.model.event.Payload.FileChanged;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.McpFailed;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.json.Json;
import dev.drover.model.session.Prompt;
import dev.drover.modules.Scripts;
import dev.drover.modules.Wire;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RequestsTest {
  private static final String PERMISSION =
      """
      {'id':'p','method':'session/request_permission','params':{'toolCall':{'toolCallId':'c','title':'rm -r prod'},
        'options':[{'optionId':'yes','kind':'allow_once'},{'optionId':'no','kind':'reject_once'}]}}""";

  private static void resolve(
      Wire wire, Decision decision, Map<String, List<String>> answers, String message) {
    List<InteractionRequested> asked = wire.all(InteractionRequested.class);
    wire.driver.answer(
        new InteractionResolved(
            asked.get(asked.size() - 1).id(), decision, null, answers, message, "test"));
  }

  /** Denies a call, and lets the prompt end that was sent last. */
  private static Wire deny(Wire wire, String reason, String end) {
    String prompt = wire.lastSent().get("id").toString();
    resolve(wire.hear(PERMISSION), Decision.DENY, Map.of(), reason);
    return wire.hear("{'id':" + prompt + "," + end + "}");
  }

  private static String lastPrompt(Wire wire) {
    return wire.lastSent().at("/params/prompt/0/text").asText();
  }

  /** Plays a recording up to its request of this method. */
  private static Wire askedIn(String recording, String method) {
    Wire wire = new Wire(AcpAgents.module("any"), AcpDriver::new, null, null, null);
    wire.driver.prompt(Prompt.of("go"));
    for (var entry : Wire.recording("acp/" + recording)) {
      if (entry.has("out")) {
        wire.driver.onMessage(entry.withObject("/out"));
      }
      if (entry.at("/out/method").asText().equals(method)) {
        break;
      }
    }
    return wire;
  }

  @Test
  void aDenialsReasonIsAFurtherPromptOfTheSameTurn() {
    Wire wire = deny(inTurn("any"), "Never touch prod", ENDED);
    assertThat(lastPrompt(wire)).contains("rm -r prod", "Never touch prod");
    assertThat(wire.all(TurnCompleted.class)).isEmpty();

    assertThat(wire.reply("session/prompt", ENDED).only(TurnCompleted.class).status())
        .isEqualTo(TurnStatus.SUCCEEDED);
    assertThat(deny(inTurn("any"), null, ENDED).all(TurnCompleted.class)).hasSize(1);
  }

  @Test
  void aReasonThatItsTurnCouldNotTellGoesWithTheNextPromptThatIsNoCommand() {
    Wire wire = deny(inTurn("any"), "Never touch prod", "'result':{'stopReason':'cancelled'}");
    assertThat(wire.only(TurnCompleted.class).status()).isEqualTo(TurnStatus.INTERRUPTED);

    wire.driver.prompt(Prompt.of("/compact"));
    assertThat(lastPrompt(wire)).isEqualTo("/compact");
    wire.reply("session/prompt", "'error':{'code':-32603}").driver.prompt(Prompt.of("Next"));
    assertThat(lastPrompt(wire)).contains("Never touch prod").endsWith("Next");
  }

  @Test
  void aModelThatKeepsTryingDoesNotKeepItsTurnForEver() {
    Wire wire = inTurn("any");
    for (int i = 0; i < 6; i++) {
      assertThat(wire.all(TurnCompleted.class)).isEmpty();
      deny(wire, "No", ENDED);
    }
    assertThat(wire.all(TurnCompleted.class)).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"gemini", "copilot", "qwen", "opencode"})
  void aWritesApprovalHasItsDiff(String agent) {
    assertThat(played(agent + "-write").only(InteractionRequested.class).changes())
        .containsExactly(
            new FileChanged("/workspace/hello.txt", "created", "@@ -0,0 +1,1 @@\n+hello world\n"));
  }

  @Test
  void aDiffMayComeBeforeTheRequest() {
    Wire wire =
        inTurn("any")
            .hear(
                update(
                    "'sessionUpdate':'tool_call','toolCallId':'c','content':[{'type':'diff','path':'a','oldText':'x','newText':'y'}]"))
            .hear(PERMISSION);
    assertThat(wire.only(InteractionRequested.class).changes())
        .containsExactly(new FileChanged("a", "modified", "@@ -1,1 +1,1 @@\n-x\n+y\n"));
  }

  @Test
  void aDiffIsReadFromTheInputOfAgentsThatSendNone() {
    assertThat(played("goose-write").all(InteractionRequested.class))
        .flatExtracting(InteractionRequested::changes)
        .containsExactly(
            new FileChanged("a.txt", "created", "@@ -0,0 +1,2 @@\n+a\n+b\n"),
            new FileChanged("a.txt", "modified", "@@ -1,1 +1,1 @@\n-a\n+c\n"));

    String patch =
        """
        *** Begin Patch
        *** Add File: new
        +hello
        *** Update File: old
        *** Move to: moved
        @@
         keep
        -x
        +y
        *** Delete File: gone
        *** End Patch""";
    assertThat(
            InputDiffs.of(
                Path.of("/workspace"), "apply_patch: {", Json.object().put("input", patch)))
        .containsExactly(
            new FileChanged("new", "created", "@@ -0,0 +1,1 @@\n+hello\n"),
            new FileChanged("old", "deleted", null),
            new FileChanged("moved", "modified", "@@ -1,2 +1,2 @@\n keep\n-x\n+y\n"),
            new FileChanged("gone", "deleted", null));
  }

  @Test
  void aWriteOverAFileShowsWhatItReplaces(@TempDir Path workspace) throws IOException {
    Files.writeString(workspace.resolve("a"), "old\n");
    assertThat(InputDiffs.of(workspace, "write · a", Scripts.json("{'path':'a','content':'new'}")))
        .containsExactly(new FileChanged("a", "modified", "@@ -1,1 +1,1 @@\n-old\n+new\n"));
  }

  @Test
  void qwensWarningIsShownAndGeminisDescriptionIsNone() {
    assertThat(played("qwen-job").only(InteractionRequested.class).warning())
        .startsWith("Contains command substitution");
    assertThat(played("gemini-tool").only(InteractionRequested.class).warning()).isNull();
  }

  @Test
  void qwensQuestionHasDescriptionsAndTakesAnOptionWithARemark() {
    Wire wire = askedIn("qwen-question", "session/request_permission");
    assertThat(wire.only(InteractionRequested.class).questions())
        .containsExactly(
            new InteractionRequested.Question("q1", "Which?", List.of("Red", "Blue"), false)
                .withDescriptions(Map.of("Red", "r", "Blue", "b")));

    resolve(wire, Decision.ALLOW, Map.of("q1", List.of("Blue", "but dark")), null);
    assertThat(wire.lastSent().get("result"))
        .isEqualTo(
            Scripts.json(
                "{'outcome':{'outcome':'selected','optionId':'proceed_once'},'answers':{'0':'Blue, but dark'}}"));
  }

  @Test
  void goosePassesOnAFormAndNamesAServerThatDidNotStart() {
    Wire wire = askedIn("goose-form", "elicitation/create");
    resolve(wire, Decision.ALLOW, Map.of("count", List.of("3")), null);

    assertThat(wire.lastSent().get("result").toString())
        .isEqualTo("{\"action\":\"accept\",\"content\":{\"count\":3}}");
    assertThat(wire.sent.get(0).at("/params/clientCapabilities/elicitation"))
        .isEqualTo(Scripts.json("{'form':{},'url':{}}"));
    assertThat(wire.only(McpFailed.class))
        .isEqualTo(new McpFailed("broken", "IO error: No such file or directory (os error 2)"));
  }

  @Test
  void aUrlIsForAPersonOnly() {
    Wire wire =
        inTurn("any")
            .hear(
                "{'id':0,'method':'elicitation/create','params':{'mode':'url','message':'Sign in','url':'https://example.com/a'}}");
    assertThat(wire.only(InteractionRequested.class))
        .extracting(InteractionRequested::url, InteractionRequested::personOnly)
        .containsExactly("https://example.com/a", true);
  }

  @Test
  void aRequestThatTheAgentCancelsGetsOneResponse() {
    String cancel = "{'method':'$/cancel_request','params':{'requestId':'p'}}";
    Wire wire = inTurn("any").hear(PERMISSION).hear(cancel).hear(cancel);
    wire.answer(0, Decision.ALLOW);

    assertThat(wire.only(InteractionResolved.class).decision()).isEqualTo(Decision.CANCELLED);
    assertThat(wire.sent.stream().filter(message -> !message.has("method")))
        .singleElement()
        .satisfies(response -> assertThat(response.at("/error/code").asInt()).isEqualTo(-32800));

    Wire answered = inTurn("any").hear(PERMISSION);
    answered.answer(0, Decision.ALLOW);
    assertThat(answered.hear(cancel).lastSent().has("result")).isTrue();
  }
}
