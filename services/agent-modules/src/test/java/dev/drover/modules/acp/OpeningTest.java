package dev.drover.modules.acp;

import static dev.drover.modules.acp.AcpWires.OPENED;
import static dev.drover.modules.acp.AcpWires.greeted;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.session.Prompt;
import dev.drover.modules.Wire;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OpeningTest {
  private static final String BUSY = "'error':{'code':-32603,'message':'database is locked'}";
  private static final String SIGN_IN =
      "'error':{'code':-32000,'message':'Authentication required'}";
  private static final String METHODS = "{'id':'oauth-personal'},{'id':'gemini-api-key'}";

  @Test
  void aPassingErrorOfALoadFailsTheTurnAndKeepsTheConversation() {
    Wire wire = greeted("any", "good", "").reply("session/load", BUSY);
    assertThat(wire.only(TurnCompleted.class).error().message()).contains("database is locked");

    wire.driver.prompt(Prompt.of("again"));
    wire.reply("session/load", "'result':{}");
    assertThat(wire.lastSent().at("/params/sessionId").asText()).isEqualTo("good");
    assertThat(wire.lastSent().at("/params/prompt/0/text").asText()).isEqualTo("again");
  }

  @Test
  void aConversationThatNeverLoadsIsGivenUpAtTheThirdPrompt() {
    Wire wire = greeted("any", "broken", "");
    for (int i = 0; i < 2; i++) {
      wire.reply("session/load", BUSY).driver.prompt(Prompt.of("again"));
    }
    wire.reply("session/load", BUSY).reply("session/new", OPENED);
    assertThat(wire.conversation()).contains("s");
    assertThat(wire.only(Notice.class).text()).contains("starts a new one");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'code':-32002,'message':'Resource not found'",
        "'code':-32603,'message':'Internal error','data':{'details':'Invalid session identifier'}",
        "'code':-32603,'message':'Internal error','data':{'details':'No previous sessions found for this project.'}"
      })
  void aConversationThatIsGoneIsReplacedAtOnce(String error) {
    Wire wire =
        greeted("any", "gone", "")
            .reply("session/load", "'error':{" + error + "}")
            .reply("session/new", OPENED);
    assertThat(wire.conversation()).contains("s");
  }

  @ParameterizedTest
  @ValueSource(strings = {"listed", "gone"})
  void opencodesListTellsWhetherAConversationIsGone(String id) {
    Wire wire =
        greeted("OpenCode", id, "")
            .reply(
                "session/load",
                "'error':{'code':-32603,'message':'Internal error: OpenCode service failure','data':{'service':'session'}}")
            .reply("session/list", "'result':{'sessions':[{'sessionId':'listed'}]}");
    assertThat(wire.lastSent().path("method").asText())
        .isEqualTo(id.equals("gone") ? "session/new" : "session/list");
    assertThat(wire.all(TurnCompleted.class)).hasSize(id.equals("gone") ? 0 : 1);
  }

  @Test
  void aKeyIsTriedOnceAndAMethodThatNeedsAPersonNever() {
    Wire wire = greeted("any", null, METHODS).reply("session/new", SIGN_IN);
    assertThat(wire.lastSent().at("/params/methodId").asText()).isEqualTo("gemini-api-key");
    wire.reply("authenticate", "'result':{}").reply("session/new", SIGN_IN);
    assertThat(wire.failure.code()).isEqualTo("not_signed_in");

    Wire interactive =
        greeted("any", null, "{'id':'login'},{'id':'api-key','type':'terminal'}")
            .reply("session/new", SIGN_IN);
    assertThat(interactive.failure.code()).isEqualTo("not_signed_in");
  }

  @Test
  void geminiWithOnlyAKeyIsAuthenticatedToLoad() {
    Wire wire =
        greeted("gemini-cli", "good", METHODS)
            .reply("session/load", SIGN_IN)
            .reply("session/new", OPENED)
            .reply("session/load", SIGN_IN)
            .reply("authenticate", "'result':{}")
            .reply("session/load", "'result':{}");
    assertThat(wire.lastSent().at("/params/sessionId").asText()).isEqualTo("good");
    assertThat(wire.conversation()).contains("good");
  }

  @Test
  void geminiWhoseSignInFailsIsNotSignedOut() {
    Wire loading = greeted("gemini-cli", "good", METHODS).reply("session/load", SIGN_IN);
    for (Wire wire : new Wire[] {loading, greeted("gemini-cli", null, METHODS)}) {
      assertThat(wire.reply("session/new", SIGN_IN).failure.code()).isEqualTo("not_signed_in");
      assertThat(wire.sent.toString()).doesNotContain("authenticate");
    }
  }
}
