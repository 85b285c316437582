package dev.drover.modules.common;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.agent.protocol.Asks;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionRequested.Question;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.Notice;
import dev.drover.modules.Scripts;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FormsTest {
  private final List<Payload> events = new ArrayList<>();
  private final List<String> replies = new ArrayList<>();
  private final Asks asks = new Asks(events::add);
  private final Forms forms = new Forms(asks, events::add);

  private void reply(JsonNode result) {
    replies.add(result.toString().replace('"', '\''));
  }

  private void ask(String schema) {
    forms.askForm("1", "deploy", "Where to?", Scripts.json(schema), this::reply);
  }

  private InteractionRequested asked() {
    return (InteractionRequested) events.get(events.size() - 1);
  }

  private void answer(Decision decision, Map<String, List<String>> answers) {
    asks.answer(new InteractionResolved(asked().id(), decision, null, answers, null, "test"));
  }

  @Test
  void eachFieldIsAQuestionAndItsAnswerGetsItsType() {
    ask(
        """
        {'required':['region','count','dry'],'properties':{
          'region':{'type':'string','title':'Region','oneOf':[{'const':'eu','title':'Europe'},{'const':'us','title':'us'}]},
          'count':{'type':'integer','description':'How many','minimum':1.0},
          'dry':{'type':'boolean','default':true},
          'share':{'type':'number'},
          'tags':{'type':'array','items':{'anyOf':[{'const':'a','title':'A'},{'const':'b','title':'B'}]}},
          'size':{'type':'string','enum':['s'],'enumNames':['Small']},
          'nested':{'type':'object'}}}""");

    assertThat(asked().title()).isEqualTo("deploy: Where to?");
    assertThat(asked().questions())
        .containsExactly(
            new Question("region", "Region", List.of("eu", "us"), false)
                .withDescriptions(Map.of("eu", "Europe"))
                .closed(true),
            new Question("count", "count: How many (minimum: 1)", List.of(), false)
                .withType("integer"),
            new Question("dry", "dry (default: true)", List.of("true", "false"), false)
                .withType("boolean")
                .closed(true)
                .optional(true),
            new Question("share", "share", List.of(), false).withType("number").optional(true),
            new Question("tags", "tags", List.of("a", "b"), true)
                .withDescriptions(Map.of("a", "A", "b", "B"))
                .closed(true)
                .optional(true),
            new Question("size", "size", List.of("s"), false)
                .withDescriptions(Map.of("s", "Small"))
                .closed(true)
                .optional(true));

    answer(
        Decision.ALLOW,
        Map.of(
            "region", List.of("eu"),
            "count", List.of(" 3"),
            "share", List.of("0.5"),
            "tags", List.of("b", "a")));

    assertThat(replies)
        .containsExactly(
            "{'action':'accept','content':{'region':'eu','count':3,'dry':true,'share':0.5,'tags':['b','a']}}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      dbPassword | {'type':'string'}                     | true
      API_KEY    | {'type':'string'}                     | true
      value      | {'type':'string','title':'Your token'} | true
      value      | {'type':'string','format':'password'} | true
      token_cap  | {'type':'integer'}                    | false
      shipping   | {'type':'string'}                     | false
      """)
  void aFieldThatLooksLikeAPasswordIsSecret(String name, String field, boolean secret) {
    ask("{'properties':{'%s':%s}}".formatted(name, field));

    assertThat(asked().questions().get(0).secret()).isEqualTo(secret);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {'type':'integer'}                                  | 1.5   | takes a whole number
      {'type':'number'}                                   | 1e999 | takes a number
      {'type':'number','maximum':9}                       | 10    | takes at most 9
      {'type':'boolean'}                                  | maybe | takes true or false
      {'type':'string','minLength':4}                     | abc   | takes at least 4 characters
      {'type':'string','enum':['a']}                      | b     | takes only its options
      {'type':'array','items':{'enum':['a']},'minItems':2} | a    | takes at least 2 choices
      {'type':'string'}                                   | ``    | needs an answer
      """)
  void anAnswerThatDoesNotFitIsAskedForAgainButNotForEver(String field, String text, String why) {
    ask("{'required':['x'],'properties':{'x':%s}}".formatted(field));

    answer(Decision.ALLOW, Map.of("x", List.of(text)));
    assertThat(asked().warning()).isEqualTo("The field 'x' " + why + ".");
    assertThat(replies).isEmpty();

    answer(Decision.ALLOW, Map.of("x", List.of(text)));
    answer(Decision.ALLOW, Map.of("x", List.of(text)));
    assertThat(replies).containsExactly("{'action':'decline'}");
  }

  @Test
  void aRefusalSendsNoContentAndAFormWithNoFieldsIsAPermission() {
    ask("{'properties':{'x':{'type':'string'}}}");
    answer(Decision.DENY, Map.of("x", List.of("typed")));
    ask("{'properties':{}}");
    assertThat(asked().kind()).isEqualTo(InteractionRequested.Kind.PERMISSION);
    answer(Decision.ALLOW, Map.of());

    assertThat(replies).containsExactly("{'action':'decline'}", "{'action':'accept','content':{}}");
  }

  @Test
  void onlyAPersonOpensAPageAndOnlyAWebPage() {
    forms.askUrl("1", "deploy", "Sign in", "https://example.com/in?a=1", this::reply);
    assertThat(asked().url()).isEqualTo("https://example.com/in?a=1");
    assertThat(asked().personOnly()).isTrue();
    answer(Decision.ALLOW, Map.of());

    forms.askUrl("2", "deploy", "Sign in", "javascript:void(0)", this::reply);

    assertThat(replies).containsExactly("{'action':'accept'}", "{'action':'decline'}");
    assertThat(((Notice) events.get(1)).text()).contains("'deploy'", "no http or https URL");
  }
}
