package dev.drover.platform.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.DroverException;
import dev.drover.model.json.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class OutputSchemaTest {
  private static final OutputSchema VERDICT =
      schema("{'type':'object','required':['safe'],'properties':{'safe':{'type':'boolean'}}}");

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\uFEFF {\"safe\": true}\r\n",
        "```json\r\n{\"safe\": true}\r\n```\r\n",
        "Here it is:\n\n```\n{\"safe\": true}\n```\nAnything else?",
        "I changed {name}, see [1] and [the docs](x):\n{\"safe\": true} is my verdict.",
        "```js\nconst a = {b: 1};\n```\nSo: {\"safe\": true}",
        "It was {\"safe\": false} before.\n  ```JSON\n  {\"safe\": true}\n  ```",
        "```json {\"safe\": true}```",
        "```json\n{\"safe\": true}",
        "{\"safe\": true}\n\nAgain: {\"safe\":true}"
      })
  void readsAnAnswerAsModelsGiveIt(String answer) {
    assertThat(VERDICT.read(answer))
        .isEqualTo(new OutputSchema.Reading(json("{'safe':true}"), List.of()));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '^',
      textBlock =
          """
          It is safe.                         | holds no JSON
          {"safe": "yes"}                     | At /safe: string found, boolean expected.
          {}                                  | At the top level: required property 'safe' not found.
          [{"safe": true}]                    | array found, object expected
          {"safe": true, "safe": false}       | Duplicate
          {"safe": true} {"safe": false}      | 2 different JSON values
          {"safe": true} or {"safe": "maybe"} | 2 different JSON values
          {"all": {"safe": true},}            | is not valid
          {all: {"safe": true}}               | is not valid
          [{"safe": true}, {"sa               | is not valid
          {"safe": true, "n": 1e999}          | too large to keep
          """)
  void saysWhyAnAnswerDoesNotFit(String answer, String problem) {
    OutputSchema.Reading reading = VERDICT.read(answer);

    assertThat(reading.value()).isNull();
    assertThat(reading.problems()).singleElement().asString().contains(problem);
  }

  @Test
  void boundsAnAnswer() {
    assertThat(VERDICT.read("[".repeat(101) + "]".repeat(101)).problems().get(0)).contains("depth");
    assertThat(VERDICT.read(" ".repeat(2 << 20)).problems().get(0)).contains("longer than");
    assertThat(VERDICT.read("[] ".repeat(300_000)).problems().get(0)).contains("over 1000");
    assertThat(
            schema("{'items':{'type':'string'}}").read("[" + "1,".repeat(5000) + "1]").problems())
        .hasSize(10);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          'object'                                      | the top level: string found
          {'properties':{'a':{'type':'strng'}}}         | /properties/a/type: does not have a value
          {'required':'a'}                              | /required: string found, array expected
          {'items':{'$ref':'#/$defs/gone'}}             | /items/$ref: it leads to nothing
          {'$ref':'#'}                                  | /$ref: the schema's references lead in a circle
          {'items':{'allOf':[{'$ref':'#/items'}]}}      | /items/allOf/0/$ref: the schema's references lead
          {'items':{'pattern':'(a'}}                    | /items/pattern: missing closing )
          {'patternProperties':{'(?=a)':{}}}            | /patternProperties: invalid or unsupported
          {'pattern':'((a{1000}){1000}){1000}'}         | /pattern: it is too large
          {'pattern':'((a{999}[)]){999}[(]){999}'}      | /pattern: it is too large
          {'$schema':7}                                 | /$schema: it must name draft
          """)
  void namesThePlaceOfAMistake(String source, String mistake) {
    assertRefused(source, "'outputSchema' is wrong at " + mistake);
  }

  @Test
  void boundsASchema() {
    assertRefused("{'not':".repeat(64) + "{}" + "}".repeat(64), "deeper than 64");
    assertRefused("{'title':'" + "x".repeat(33_000) + "'}", "more than 32768 bytes");
    assertThat(schema("{'items':".repeat(63) + "{}" + "}".repeat(63)).read("[]").problems())
        .isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'type':'array','items':{'$ref':'#'}}",
        "{'$id':'https://example.invalid/tree','type':'array','items':{'$ref':'tree'}}",
        "{'$ref':'#t','$defs':{'a/b':{'$anchor':'t','type':'array','items':{'$ref':'#t'}}}}",
        "{'$schema':'http://json-schema.org/draft-04/schema#','type':'array','items':{'$ref':'#'}}",
        "{'$schema':'http://json-schema.org/draft-07/schema','$ref':'#/definitions/t','definitions':{'t':{'type':'array','items':{'$ref':'#/definitions/t'}}}}"
      })
  void followsReferencesWithinASchemaOfAnyDraft(String source) {
    OutputSchema trees = schema(source);

    assertThat(trees.read("[".repeat(100) + "]".repeat(100)).problems()).isEmpty();
    assertThat(trees.read("[[1]]").problems())
        .containsExactly("At /0/0: integer found, array expected.");
  }

  @Test
  void opensNoUrlAndNoFile(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("valid.json"), "{}");
    try (ServerSocketChannel listener = ServerSocketChannel.open()) {
      listener.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      listener.configureBlocking(false);
      String url = "http://127.0.0.1:" + listener.socket().getLocalPort() + "/schema";

      for (String address : List.of(url, file.toUri().toString(), "classpath:draft-07/schema")) {
        assertRefused("{'$ref':'" + address + "'}", "opens no URL and no file");
        assertRefused("{'items':{'$dynamicRef':'" + address + "#a'}}", "opens no URL and no file");
        assertRefused("{'$id':'" + address + "x','$ref':'" + address + "'}", "opens no URL");
        assertRefused("{'$schema':'" + address + "'}", "/$schema");
        assertRefused("{'items':{'$id':'urn:a','$schema':'" + address + "'}}", "/items/$schema");
        // Under a keyword that means nothing, it shows only once an answer leads there.
        assertThat(
                schema("{'$ref':'#/x','x':{'items':{'$ref':'" + address + "'}}}")
                    .read("[1]")
                    .problems())
            .singleElement()
            .asString()
            .contains("could not be checked");
      }
      assertThat(schema("{'$id':'" + url + "'}").read("1").problems()).isEmpty();

      assertThat(listener.accept()).isNull();
    }
  }

  @Test
  void givesUpOnWorkThatDoublesAtEachLevel() {
    String levels =
        IntStream.range(0, 60)
            .mapToObj(
                n ->
                    "'a%d':{'allOf':[{'$ref':'#/$defs/a%2$d'},{'$ref':'#/$defs/a%2$d'}]}"
                        .formatted(n, n + 1))
            .collect(Collectors.joining(","));
    assertRefused("{'$defs':{" + levels + ",'a60':{}}}", "too much work");

    OutputSchema doubling = schema("{'allOf':[{'items':{'$ref':'#'}},{'items':{'$ref':'#'}}]}");
    assertThat(doubling.read("[".repeat(60) + "]".repeat(60)).problems())
        .containsExactly("The answer could not be checked: it takes too much work.");
  }

  @Test
  void matchesPatternsWithoutBacktracking() {
    String answer = "\"" + "a".repeat(5000) + "!\"";

    assertThat(schema("{'pattern':'^(.*a){30}$'}").read(answer).problems().get(0))
        .contains("does not match");
    OutputSchema escapes = schema("{'pattern':'^\\\\u00e9\\\\p{Letter}\\\\d{2,3}$'}");
    assertThat(escapes.read("\"éß12\"").problems()).isEmpty();
    assertThat(escapes.read("\"éß12\\n\"").problems()).hasSize(1);
  }

  private static void assertRefused(String source, String why) {
    assertThatThrownBy(() -> schema(source))
        .isInstanceOfSatisfying(
            DroverException.class, e -> assertThat(e.code()).isEqualTo("invalid_request"))
        .hasMessageContaining(why);
  }

  private static OutputSchema schema(String source) {
    return OutputSchema.of(json(source));
  }

  private static JsonNode json(String singleQuoted) {
    return Json.read(
        singleQuoted.replace('\'', '"').getBytes(StandardCharsets.UTF_8), JsonNode.class);
  }
}
