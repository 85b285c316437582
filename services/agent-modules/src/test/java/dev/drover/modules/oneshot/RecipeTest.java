package dev.drover.modules.oneshot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.agent.AgentModule;
import dev.drover.agent.Catalog;
import dev.drover.conformance.Harness;
import dev.drover.model.event.Event;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload.AgentStarted;
import dev.drover.model.event.Payload.ConversationUpdated;
import dev.drover.model.event.Payload.Native;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.event.Usage;
import dev.drover.modules.Scripts;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RecipeTest {
  @TempDir Path directory;

  private static AgentModule module(String script, String settings) {
    AgentModule module = Scripts.scripted(OneShotAgent.module("once"), script);
    return module.describedAs(module.descriptor().withSettings(Scripts.json(settings)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {'resume':['--resume','{id}'],'idPattern':'session (.+)'}     |                      | --resume abc
      {'resume':['exec','resume','{id}'],'idPattern':'session (.+)'} |                      | exec resume abc
      {'start':['--id={id}'],'resume':['--resume={id}']}            | --id=ID              | --resume=ID
      {'start':['-n','drover-{id}'],'resume':['-rn','drover-{id}']} | -n drover-ID         | -rn drover-ID
      {'resume':['--continue']}                                     |                      | --continue
      """)
  void eachStyleOfResume(String settings, String first, String second) {
    try (Harness agent =
        new Harness(module("echo 'session abc' >&2; printf %s \"$*\"", settings), directory)) {
      String said = agent.turn("one").text();
      String id = agent.first(ConversationUpdated.class).id();
      agent.reopen(id);
      assertThat(said).isEqualTo(first == null ? "" : first.replace("ID", id));
      assertThat(agent.turn("two").text()).isEqualTo(second.replace("ID", id));
    }
  }

  @Test
  void aHistoryFileThatIsGoneStartsAgainWithANotice() {
    try (Harness agent =
        new Harness(
            module("printf %s $1", "{'start':['new','{file}'],'resume':['old','{file}']}"),
            directory)) {
      agent.reopen("from-another-worker");
      assertThat(agent.turn("go").text()).isEqualTo("new");
      assertThat(agent.all(Notice.class)).hasSize(1);
    }
  }

  @Test
  void aStaleIdGetsOneFreshStartAndTheIdOfAFailedRunIsNotSaved() {
    try (Harness agent =
        new Harness(
            module(
                "echo 'session bad: unknown' >&2; exit 1",
                "{'resume':['{id}'],'idPattern':'session ([a-z]+)','stalePattern':'unknown'}"),
            directory)) {
      agent.reopen("old");
      assertThat(agent.turn("go").status()).isEqualTo(TurnStatus.FAILED);
      assertThat(agent.all(AgentStarted.class)).hasSize(2);
      assertThat(agent.all(ConversationUpdated.class))
          .containsExactly(new ConversationUpdated(null));
    }
  }

  @Test
  void rulesMapLinesAndARetryIsNoFailure() {
    String script =
        """
        echo banner
        echo '{"t":"retry","why":"busy"}'; echo '{"t":"text","v":"He"}'; echo '{"t":"text","v":"llo"}'
        echo '{"t":"tools","all":[{"id":1,"name":"ls"}]}'; echo '{"t":"done","id":1,"out":"a"}'
        echo '{"t":"end","n":{"in":7,"out":3}}'; echo '{"t":"new"}'""";
    String rules =
        """
        {'jsonl':[{'when':{'t':'retry'},'take':{'notice':'why'}},{'when':{'t':'text'},'take':{'delta':'v'}},
          {'when':{'t':'tools'},'each':'all','take':{'call':'id','tool':'name'}},{'when':{'t':'done'},'take':{'call':'id','output':'out'}},
          {'when':{'t':'end'},'take':{'inputTokens':'n.in','outputTokens':'n.out','error':'error'}}]}""";
    try (Harness agent = new Harness(module(script, rules), directory)) {
      assertThat(agent.turn("go"))
          .isEqualTo(TurnCompleted.succeeded("Hello").withUsage(new Usage(null, 7, 0, 0, 3, null)));
      assertThat(agent.events())
          .extracting(Event::type)
          .containsSubsequence(
              "output",
              "notice",
              "message.delta",
              "message.completed",
              "tool.started",
              "tool.output",
              "tool.completed",
              "native");
    }
  }

  @Test
  void aLineIsKeptIfItsRuleFindsNothingInIt() {
    String script = "echo '{\"t\":\"text\",\"text\":\"Hi\"}'; echo '{\"t\":\"noise\"}'";
    String rules =
        "{'jsonl':[{'when':{'t':'text'},'take':{'delta':'txt'}},{'when':{'t':'noise'}}]}";
    try (Harness agent = new Harness(module(script, rules), directory)) {
      agent.turn("go");
      assertThat(agent.all(Native.class))
          .containsExactly(new Native(Scripts.json("{'t':'text','text':'Hi'}")));
      assertThat(agent.first(Notice.class).text()).startsWith("No jsonl rule found an answer.");
    }
  }

  @Test
  void anErrorLineFailsATurnThatExitsWithZero() {
    try (Harness agent =
        new Harness(
            module("echo fine; echo 'Error: no key'", "{'errorPattern':'^Error'}"), directory)) {
      assertThat(agent.turn("go").error()).isEqualTo(new Failure("agent_error", "Error: no key"));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {'resum':[]}                             | the nearest is 'resume'
      {'resume':['{id}']}                      | 'start' must pass one
      {'idPattern':'id'}                       | needs one group
      {'errorPattern':'('}                     | no regular expression
      {'failures':[{'kind':'limit','pattern':'a'}]} | rate_limited
      {'failures':[{'kind':'quota'}]}          | pattern
      {'failures':[{'pattern':'a'}]}           | kind
      {'failures':[{'kind':'quota','pattern':'['}]} | no regular expression
      {'failures':[{'kind':'quota','pattern':'a*'}]} | matches empty text
      {'failures':[{'kind':'quota','pattern':'(?<at>a)'}]} | the only name is 'reset'
      {'jsonl':[{'take':{'txt':'a'}}]}         | 'take' has no field 'txt'
      """)
  void aMistakeStopsTheStart(String settings, String cause) {
    assertThatThrownBy(() -> new Catalog(List.of(module("true", settings))))
        .hasMessageContainingAll("'once'", cause);
  }
}
