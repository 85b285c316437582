package dev.drover.modules.codex;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.event.Decision;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionRequested.Question;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.Notice;
import dev.drover.modules.Scripts;
import dev.drover.modules.Wire;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ApprovalsTest {
  private static final String ELICITATION = "mcpServer/elicitation/request";

  private final Wire wire = CodexDriverTest.inTurn();

  private InteractionRequested request(String method, String fields) {
    return wire.hear(
            "{'id':0,'method':'%s','params':{'threadId':'t',%s}}".formatted(method, fields))
        .only(InteractionRequested.class);
  }

  private void answer(
      Decision decision, String option, Map<String, List<String>> answers, String message) {
    String id = wire.only(InteractionRequested.class).id();
    wire.driver.answer(new InteractionResolved(id, decision, option, answers, message, "test"));
  }

  private void assertResult(String json) {
    assertThat(wire.lastSent().path("result").toString()).isEqualTo(Scripts.json(json).toString());
  }

  @ParameterizedTest
  @ValueSource(strings = {"commandExecution", "fileChange"})
  void aDenialWaitsUntilItsReasonIsInTheHistory(String item) {
    request("item/" + item + "/requestApproval", "'itemId':'c','command':'rm x'");

    answer(Decision.DENY, null, Map.of(), "Keep x");

    assertThat(wire.sent).noneMatch(message -> message.has("result"));
    assertThat(wire.lastSent().at("/params/items/0/content/0/text").asText()).contains("Keep x");
    wire.reply("thread/inject_items", "'result':{}");
    assertResult("{'decision':'decline'}");
  }

  @Test
  void aReasonThatCodexRefusesIsNotLostInSilenceAndTheDenialStands() {
    request("item/commandExecution/requestApproval", "'command':'rm x'");

    answer(Decision.DENY, null, Map.of(), "Keep x");
    wire.reply("thread/inject_items", "'error':{'message':'unknown method'}");

    assertThat(wire.only(Notice.class).text()).contains("did not take the reason");
    assertResult("{'decision':'decline'}");
  }

  @Test
  void codexsOwnReasonIsTheWarning() {
    InteractionRequested asked =
        request("item/commandExecution/requestApproval", "'command':'ls','reason':'May I leave?'");

    assertThat(asked.title()).isEqualTo("Shell ls");
    assertThat(asked.warning()).isEqualTo("May I leave?");
  }

  @Test
  void aQuestionKeepsItsDescriptionsAndItsAnswerKeepsARemark() {
    InteractionRequested asked =
        request(
            "item/tool/requestUserInput",
            "'questions':[{'id':'colour','question':'Which?','isOther':true,'isSecret':true,'options':[{'label':'Red','description':'Warm'}]}]");

    answer(Decision.ALLOW, null, Map.of("colour", List.of("Red", "but darker")), null);

    assertThat(asked.questions())
        .containsExactly(
            new Question("colour", "Which?", List.of("Red"), false)
                .withDescriptions(Map.of("Red", "Warm"))
                .secret(true));
    assertResult("{'answers':{'colour':{'answers':['Red','but darker']}}}");
  }

  @Test
  void anMcpFormIsAnsweredInItsTypes() {
    InteractionRequested asked =
        request(
            ELICITATION,
            "'serverName':'deploy','mode':'form','message':'How many?','requestedSchema':{'properties':{'count':{'type':'integer'}}}");

    answer(Decision.ALLOW, null, Map.of("count", List.of("2")), null);

    assertThat(asked.title()).isEqualTo("deploy: How many?");
    assertResult("{'action':'accept','content':{'count':2}}");
  }

  @Test
  void anMcpPageIsForAPersonOnly() {
    InteractionRequested asked =
        request(
            ELICITATION,
            "'serverName':'deploy','mode':'url','message':'Sign in','url':'https://example.com/in'");

    assertThat(asked.url()).isEqualTo("https://example.com/in");
    assertThat(asked.personOnly()).isTrue();
  }

  @Test
  void anMcpToolMayBeAllowedForTheProcess() {
    request(
        ELICITATION,
        "'serverName':'deploy','_meta':{'codex_approval_kind':'mcp_tool_call'},'message':'Allow?','requestedSchema':{'properties':{}}");

    answer(Decision.ALLOW, "always", Map.of(), null);

    assertResult("{'action':'accept','_meta':{'persist':'session'}}");
  }
}
