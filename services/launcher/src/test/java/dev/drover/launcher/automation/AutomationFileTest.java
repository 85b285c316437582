package dev.drover.launcher.automation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.launcher.commands.InputFile;
import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.api.Automation;
import dev.drover.model.api.NewAutomation;
import dev.drover.model.api.NewTask;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class AutomationFileTest {
  private static final String ONE =
      """
      automations:
        - id: alerts
          trigger:
            kind: generic
          task:
            agent: claude
            verify:
              command: test -n "${HOME}"
            payload: |
              Żółw: {{ event.summary }}
              Costs ${PRICE}.
      """;
  private static final String SECRET = "0123456789012345678";

  private static List<Declared> read(String yaml) {
    return read(yaml.getBytes(UTF_8));
  }

  private static List<Declared> read(byte[] bytes) {
    return AutomationFile.read(List.of(InputFile.of("a.yaml", bytes)));
  }

  private static Automation only(String yaml) {
    assertThat(read(yaml)).hasSize(1);
    return read(yaml).get(0).automation();
  }

  private static JsonNode json(String singleQuoted) {
    return Json.parseObject(singleQuoted.replace('\'', '"').getBytes(UTF_8));
  }

  @Test
  void variablesAndTemplatesStayAsTheyAre() {
    JsonNode task = only(ONE).task();

    assertThat(task.path("payload").asText())
        .isEqualTo("Żółw: {{ event.summary }}\nCosts ${PRICE}.\n");
    assertThat(task.at("/verify/command").asText()).isEqualTo("test -n \"${HOME}\"");
  }

  @Test
  void howAnEditorSavedItMakesNoDifference() {
    String windows = ONE.replace("\n", "\r\n");

    assertThat(
            Stream.of(
                ("\uFEFF" + windows).getBytes(UTF_8),
                windows.getBytes(StandardCharsets.UTF_16),
                ("\uFEFF" + windows).getBytes(StandardCharsets.UTF_16LE),
                ("---\n" + ONE + "...\n---\n# nothing more\n").getBytes(UTF_8),
                ONE.replace("automations:\n", "").getBytes(UTF_8),
                ONE.replace("automations:\n  - ", "    ").getBytes(UTF_8),
                Json.bytes(only(ONE))))
        .allSatisfy(
            bytes ->
                assertThat(read(bytes))
                    .extracting(Declared::automation)
                    .containsExactly(only(ONE)));
  }

  @Test
  void aFieldDecidesTheTypeOfItsValue() {
    Automation automation =
        only(
            """
            id: 007
            description: no
            reply: yes
            paused: Off
            concurrency: 2
            trigger: {kind: GitHub, when: true, repos: "https://github.com/acme"}
            task:
              model: 4.10
              workspace: {kind: clone, ref: 1234e56, lfs: on}
              labels: {on: true, n: 1}
              budget: {costUsd: 2.50}
              verify: {command: true, attempts: "2", protect: test/**}
              outputSchema: {enum: [no, 1, 0.5, "1", true, null, 010, 12:30]}
            """);

    assertThat(Json.tree(automation))
        .isEqualTo(
            json(
                """
                {'id': '007', 'description': 'no', 'reply': true, 'paused': false, 'concurrency': 2,
                 'trigger': {'kind': 'github', 'when': 'true', 'repos': ['https://github.com/acme']},
                 'task': {'model': '4.10', 'workspace': {'kind': 'clone', 'ref': '1234e56', 'lfs': true},
                  'labels': {'on': 'true', 'n': '1'}, 'budget': {'costUsd': 2.5},
                  'verify': {'command': 'true', 'attempts': 2, 'protect': ['test/**']},
                  'outputSchema': {'enum': ['no', 1, 0.5, '1', true, null, '010', '12:30']}}}"""));
  }

  @Test
  void theItemsOfABatchHaveTheTypesOfATask() {
    assertThat(
            only("{id: b, batch: {task: {title: 1}, items: [{key: 1.10, workspace: {ref: 2}}]}}")
                .batch())
        .isEqualTo(
            json(
                "{'task': {'title': '1'}, 'items': [{'key': '1.10', 'workspace': {'ref': '2'}}]}"));
  }

  @Test
  void anchorsAreSharedAndDocumentsFollowEachOther() {
    List<Declared> all =
        read(
            """
            x-task: &usual {agent: claude, approvals: allow}
            automations:
              - {id: a, task: *usual}
              - {id: b, task: {<<: *usual, approvals: deny}}
            ---
            id: c
            """);

    assertThat(all).extracting(Declared::id).containsExactly("a", "b", "c");
    assertThat(all.get(1).automation().task())
        .isEqualTo(json("{'agent': 'claude', 'approvals': 'deny'}"));
  }

  static Stream<Arguments> mistakes() {
    String doubling =
        IntStream.range(1, 40)
            .mapToObj(n -> "x-%d: &a%1$d [*a%d, *a%2$d]\n".formatted(n, n - 1))
            .collect(Collectors.joining());
    return Stream.of(
            List.of("# nothing\n", "a.yaml is empty"),
            List.of("hello", "line 1: Begin with 'automations:'"),
            List.of("automations:\n", "line 1: 'automations' must be a list"),
            List.of("automations:\n  - fix\n", "line 2: An automation has fields"),
            List.of("automations:\n  - id: a\nreply: true\n", "line 3: Unknown key 'reply'"),
            List.of("automations:\n  - reply: true\n", "line 2: 'id' is required"),
            List.of("id: a\n\nshedule: {}\n", "line 3 (a): there is no field 'shedule'"),
            List.of("id: a\nrenewSecret: true\n", "line 2 (a): there is no field 'renewSecret'"),
            List.of("id: a\ntrigger:\n  kind: svn\n", "line 3 (a): 'trigger.kind' must be one of"),
            List.of("id: a\nreply: maybe\n", "line 2 (a): 'reply' must be true or false"),
            List.of("id: a\nconcurrency: 1.5\n", "line 2 (a): 'concurrency' is wrong"),
            List.of("id: a\n---\nid: a\n", "line 3 (a): a.yaml, line 1 has this 'id' too"),
            List.of("id: a\nreply: true\nreply: false\n", "line 3: The key 'reply' is there twice"),
            List.of(
                "id: a\ntask:\n  <<: {agent: a}\n  title: x\n  title: y\n",
                "line 5: The key 'title' is there twice"),
            List.of("id: a\ntask:\n\tagent: x\n", "line 3: YAML is indented with spaces"),
            List.of("id: a\nschedule:\n  cron: */5 * * * *\n", "starts with * must name"),
            List.of("id: a\nschedule:\n  cron: * * * * *\n", "starts with * must name"),
            List.of("id: a\ntask:\n  title: {{ event.x }}\n", "line 3: Put quotes around"),
            List.of("id: a\ntask:\n  title: {{ event.x }} now\n", "starts with {{"),
            List.of("id: a\ntrigger:\n  when: \"x\" in forge.added\n", "with a quoted part"),
            List.of("id: a\ntrigger:\n  when: !forge.draft\n", "line 3: YAML reads a leading !"),
            List.of("id: a\ntrigger:\n  when: ! forge.draft\n", "line 3: YAML reads a leading !"),
            List.of("id: 🐢\ntask:\n  title: Fix #{{ forge.number }}\n", "line 3: YAML drops all"),
            List.of("id: a\ntask:\n  title: #{{ forge.number }}\n", "line 3: YAML drops all"),
            List.of("id: a\ntask: &t {payload: [*t]}\n", "line 2: This holds itself"),
            List.of("id: a\ntask: &t {<<: *t}\n", "line 2: This holds itself"),
            List.of("x-0: &a0 x\n" + doubling + "automations: [{id: a, task: *a39}]", "too large"),
            List.of("id: " + "[".repeat(5000), "nests too deeply"))
        .map(pair -> Arguments.of(pair.get(0), pair.get(1)));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("mistakes")
  void aMistakeIsNamedWithItsPlace(String yaml, String message) {
    assertThatThrownBy(() -> read(yaml))
        .isInstanceOf(DroverException.class)
        .hasMessageStartingWith("a.yaml")
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "'task.verify.command' is too long.|8",
        "task: 'verify.command' is too long.|8",
        "'trigger' lacks something.|3",
        "There is no agent 'claude'.|2"
      })
  void aRefusalOfTheGatewayGetsTheLineOfItsField(String refusal, int line) {
    assertThat(read(ONE).get(0).source().placed(ErrorCode.INVALID_REQUEST.exception(refusal)))
        .hasMessage("a.yaml, line %d (alerts): %s", line, refusal);
  }

  @Test
  void aMangledFileIsReadOrRefusedWithItsName() {
    List<String> pieces =
        List.of(
            "*a ", "&a ", "<<: ", "? ", "!", "!!set ", "!!null ", "[", "{", "}", ": ", "- ", "\n",
            "\"", "\\U9", "|9", "%", "~", "🐢");
    Random random = new Random(1);
    for (int round = 0; round < 3000; round++) {
      StringBuilder yaml = new StringBuilder(ONE);
      for (int edit = 0; edit <= round % 3; edit++) {
        int at = random.nextInt(yaml.length());
        yaml.replace(at, at + random.nextInt(8), pieces.get(random.nextInt(pieces.size())));
      }

      Throwable failure = catchThrowable(() -> read(yaml.toString()));

      if (failure != null) {
        assertThat(failure)
            .as("%s", yaml)
            .isInstanceOf(DroverException.class)
            .hasMessageStartingWith("a.yaml");
      }
    }
  }

  static Stream<String> escapesOfNoCharacter() {
    return Stream.of("id: \"\\UFFFFFFFF\"", "id: \"\\U00110000\"");
  }

  @ParameterizedTest
  @MethodSource("escapesOfNoCharacter")
  void anEscapeOfNoCharacterIsRefused(String yaml) {
    assertThatThrownBy(() -> read(yaml))
        .isInstanceOf(DroverException.class)
        .hasMessageStartingWith("a.yaml");
  }

  private static NewAutomation withSecret(String written, Map<String, String> variables) {
    return read(ONE + "    secret: " + written + "\n").get(0).request(variables);
  }

  @Test
  void aSecretIsWrittenOutOrComesFromAVariable() {
    assertThat(withSecret(SECRET, Map.of()).secret()).isEqualTo(SECRET);
    assertThat(withSecret("${HOOK}", Map.of("HOOK", SECRET + "\n")).secret()).isEqualTo(SECRET);
    assertThat(read(ONE).get(0).request(Map.of()).secret()).isNull();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "${UNSET}|the variable UNSET, which is not set",
        "${SHORT}|16 to 256 ASCII characters",
        "hunter2 and some more words|no space",
        "$A_LONG_NAME_WITHOUT_BRACES|not exactly ${NAME}",
        "${UNSET:-hunter2}|not exactly ${NAME}",
        "[hunter2]|must be text"
      })
  void aWrongSecretIsRefusedAndNotQuoted(String written, String message) {
    assertThatThrownBy(() -> withSecret(written, Map.of("SHORT", "hunter2")))
        .hasMessageStartingWith("a.yaml, line 12 (alerts): 'secret'")
        .hasMessageContaining(message)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void whatIsWrittenReadsBackTheSameAndCannotSteerATerminal() {
    List<String> pieces =
        List.of(
            "no",
            "null",
            "1e3",
            "1.",
            "+.5",
            "010",
            "~",
            "<<",
            "*",
            "!",
            "&",
            "{{",
            " #7",
            ": ",
            "- ",
            "'",
            "\"",
            "\\",
            " ",
            "\t",
            "\n",
            "\r",
            "\u001b[2J",
            "\u009b",
            "\u0085",
            "\u202e",
            "\u2028",
            "\uFEFF",
            "\u00a0",
            "🐢",
            "${A}",
            "---",
            "x");
    Random random = new Random(1);
    for (int round = 0; round < 2000; round++) {
      String text =
          random
              .ints(round % 5, 0, pieces.size())
              .mapToObj(pieces::get)
              .collect(Collectors.joining());
      ObjectNode payload =
          (ObjectNode) json("{'n': [1, 2.5, 1e30, 12345678901, null, true, {}, []]}");
      Automation automation =
          Automation.of("a", NewTask.forAgent("claude", payload.put(text, text)))
              .withDescription(text);

      String yaml = AutomationFile.write(Samples.view(automation, null));

      assertThat(only(yaml)).as(yaml).isEqualTo(automation);
      assertThat(Text.printable(yaml)).isEqualTo(yaml);
    }
  }

  @Test
  void onlyAPersonsPauseIsWritten() {
    Automation paused = only(ONE).withPaused(true);

    assertThat(AutomationFile.write(Samples.view(paused, null))).contains("paused: true");
    assertThat(AutomationFile.write(Samples.view(paused, "Three runs failed.")))
        .doesNotContain("paused");
  }
}
