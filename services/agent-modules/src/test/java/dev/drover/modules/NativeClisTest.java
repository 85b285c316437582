package dev.drover.modules;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.drover.agent.internal.NativeCli;
import dev.drover.agent.internal.NativeConversation;
import dev.drover.agent.internal.NativeTranscript;
import dev.drover.model.event.ImportedTurn;
import dev.drover.model.event.TurnStatus;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The logs are those of the real CLIs against the model stub, less their longest records. */
class NativeClisTest {
  private static final String ID = "e7876862-022c-408f-9a51-1561d26ca281";
  private static final Path PROJECT = Path.of("/home/ann/my.repo");
  private static final Map<String, String> LOGS =
      Map.of(
          "claude", ".claude/projects/-home-ann-my-repo/" + ID + ".jsonl",
          "codex", ".codex/sessions/2027/01/02/rollout-2027-01-02T09-53-49-" + ID + ".jsonl");

  @TempDir Path home;
  private final ByteArrayOutputStream copy = new ByteArrayOutputStream();

  @ParameterizedTest
  @ValueSource(strings = {"claude", "codex"})
  void aLogIsListedForItsOwnDirectoryAndReadAsTurns(String agent) throws IOException {
    NativeTranscript transcript = read(agent, recorded(agent));

    assertThat(cli(agent).conversationsIn(PROJECT))
        .extracting(NativeConversation::id, NativeConversation::firstPrompt)
        .containsExactly(tuple(ID, "first prompt THINK"));
    assertThat(cli(agent).conversationsIn(Path.of("/home/ann/my-repo"))).isEmpty();
    assertThat(transcript.turns())
        .extracting(turn -> turn.prompt().substring(0, 4), ImportedTurn::status)
        .containsExactly(
            tuple("firs", TurnStatus.SUCCEEDED),
            tuple("RUN:", TurnStatus.SUCCEEDED),
            tuple("FAIL", TurnStatus.FAILED),
            tuple("RECA", TurnStatus.SUCCEEDED));
    assertThat(transcript.turns().get(0).steps())
        .extracting(ImportedTurn.Step::text)
        .containsExactly("Let me think about this.", "I thought, then answered.");
    ImportedTurn.Step tool = transcript.turns().get(1).steps().get(1);
    assertThat(tool.title()).startsWith("echo hi > ");
    assertThat(List.of(tool.toolKind(), tool.text().strip(), tool.status()))
        .containsExactly("execute", "hi", "succeeded");
    assertThat(transcript.turns().get(2).error()).contains("Stub failure 400");
    assertThat(transcript.caveats()).isEmpty();
    assertThat(copy.toString(UTF_8)).isEqualTo(portable(recorded(agent)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"claude", "codex"})
  void aLogThatAnEditorHasSavedIsCopiedAsTheCliWroteIt(String agent) throws IOException {
    String saved = "\uFEFF" + recorded(agent).strip().replace("\n", "\r\n\r\n");

    assertThat(read(agent, saved).caveats()).isEmpty();
    assertThat(copy.toString(UTF_8)).isEqualTo(portable(recorded(agent)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"claude", "codex"})
  void aLogThatIsStillBeingWrittenIsTakenUpToItsLastWholeRecord(String agent) throws IOException {
    String log = recorded(agent);
    String half = log.substring(0, log.indexOf("The tool said"));

    NativeTranscript transcript = read(agent, half);

    assertThat(transcript.turns())
        .extracting(ImportedTurn::status)
        .containsExactly(TurnStatus.SUCCEEDED, TurnStatus.INTERRUPTED);
    assertThat(transcript.caveats()).singleElement().asString().contains("middle of a line");
    assertThat(copy.toString(UTF_8))
        .isEqualTo(portable(half.substring(0, half.lastIndexOf('\n') + 1)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"claude", "codex"})
  void aDamagedLineIsNamedAndCostsOnlyItself(String agent) throws IOException {
    NativeTranscript transcript = read(agent, recorded(agent).replaceFirst("\n", "\n{\"cut\n"));

    assertThat(transcript.turns()).hasSize(4);
    assertThat(transcript.caveats()).singleElement().asString().contains("from line 2");
  }

  @ParameterizedTest
  @CsvSource({
    "claude, 2.1.358, 3.0.0, Claude Code '3.0.0'",
    "claude, \"version\", \"release\", names a version",
    "codex, 0.177.3, 1.0.0, Codex '1.0.0'",
    "codex, paginated, sharded, as 'sharded'",
    "codex, UserMessage, Request, finds no prompt",
    "codex, \"git\", \"history_base\", it is a fork"
  })
  void aLogOfAnUnknownFormIsRefused(String agent, String was, String is, String cause) {
    assertThatThrownBy(() -> read(agent, recorded(agent).replace(was, is)))
        .hasMessageContainingAll(ID, cause);
  }

  @Test
  void claudesTurnsThatThePersonWentBackOnAreLeftOut() throws IOException {
    String log = recorded("claude");
    String second =
        log.lines()
            .filter(row -> row.contains("\"role\":\"user\",\"content\":\"RUN:"))
            .findFirst()
            .orElseThrow();
    String retold =
        second.replace("RUN:", "Rather:").replaceFirst("\"uuid\":\"....", "\"uuid\":\"0000");

    assertThat(read("claude", log + retold).turns())
        .extracting(turn -> turn.prompt().substring(0, 6))
        .containsExactly("first ", "Rather");
  }

  @Test
  void aLegacyRolloutIsReadFromItsEventsAndCalls() throws IOException {
    String log =
        """
        {'type':'session_meta','payload':{'cwd':'/home/ann/my.repo','cli_version':'0.80.0'}}
        {'type':'event_msg','payload':{'type':'user_message','message':'One'}}
        {'type':'response_item','payload':{'type':'function_call','call_id':'c','name':'shell','arguments':'ls'}}
        {'type':'response_item','payload':{'type':'function_call_output','call_id':'c','output':'a.txt'}}
        {'type':'event_msg','payload':{'type':'agent_message','message':'Done.'}}
        {'type':'event_msg','payload':{'type':'user_message','message':'Two'}}
        {'type':'event_msg','payload':{'type':'thread_rolled_back','num_turns':1}}
        """;

    assertThat(read("codex", log.replace('\'', '"')).turns())
        .singleElement()
        .satisfies(
            turn ->
                assertThat(turn.steps())
                    .extracting(ImportedTurn.Step::text)
                    .containsExactly("a.txt", "Done."));
  }

  @Test
  void aHugeTurnKeepsItsPromptAndItsEnd() throws IOException {
    String message =
        "{\"type\":\"event_msg\",\"payload\":{\"type\":\"agent_message\",\"message\":\"%s\"}}\n";
    String log =
        recorded("codex")
            + message.formatted("x".repeat(50_000)).repeat(5)
            + message.formatted("End.");

    ImportedTurn turn = read("codex", log).turns().get(3);

    assertThat(turn.chars()).isLessThanOrEqualTo(ImportedTurn.MAX_CHARS);
    assertThat(List.of(turn.prompt(), turn.answer())).containsExactly("RECALL", "End.");
  }

  @Test
  void aSavedFileBelongsWhereTheCliLooksForItAndNowhereElse() {
    List<NativeCli> clis =
        BuiltIns.nativeClis(Map.of("CLAUDE_CONFIG_DIR", "/c", "CODEX_HOME", "/x"));
    Path deep = Path.of("/home/ann", "d".repeat(120), "e".repeat(120));

    assertThat(clis.get(0).placeOf(LOGS.get("claude"), ID, Path.of("/a b/c")))
        .contains(Path.of("/c/projects/-a-b-c/" + ID + ".jsonl"));
    assertThat(
            clis.get(0).placeOf(LOGS.get("claude"), ID, deep).orElseThrow().getName(2).toString())
        .matches("-home-ann-d{120}-e{69}-[0-9a-z]{1,6}");
    assertThat(clis.get(1).placeOf(LOGS.get("codex"), ID, PROJECT))
        .contains(Path.of(LOGS.get("codex").replace(".codex", "/x")));
    for (String path :
        List.of(
            ".claude/projects/p/" + ID + "/../../../settings.json",
            ".claude/projects/p/memory/" + ID + ".md",
            ".codex/" + ID + ".toml",
            LOGS.get("claude").replace("e787", "0000"),
            LOGS.get("codex").replace("e787", "0000"))) {
      assertThat(clis)
          .allSatisfy(cli -> assertThat(cli.placeOf(path, ID, PROJECT)).as(path).isEmpty());
    }
  }

  @Test
  void onlyAConversationsOwnFilesInItsDirectorysFolderAreSavedPaths() {
    String directory = "/drover/imported-workspace";
    String folder = ".claude/projects/-drover-imported-workspace/";

    assertThat(List.of(folder + ID + ".jsonl", folder + ID + "/subagents/a.jsonl"))
        .allMatch(path -> cli("claude").isSavedPath(path, ID, directory));
    assertThat(cli("codex").isSavedPath(LOGS.get("codex"), ID, directory)).isTrue();
    for (String agent : LOGS.keySet()) {
      assertThat(
              List.of(
                  LOGS.get("claude"),
                  ".claude/projects/-home-ann-shop/memory/" + ID + ".md",
                  ".claude/projects/-drover-imported-workspace-2/" + ID + ".jsonl",
                  folder + "memory/" + ID + ".md",
                  folder + ID + "/../memory/MEMORY.md",
                  ".codex/sessions/" + ID + "/notes"))
          .noneMatch(path -> cli(agent).isSavedPath(path, ID, directory));
      assertThat(List.of(folder + "memory/MEMORY.md", folder + "drover-imported-workspace.jsonl"))
          .noneMatch(path -> cli(agent).isSavedPath(path, "drover-imported-workspace", directory));
    }
  }

  private NativeCli cli(String agent) {
    return BuiltIns.nativeClis(Map.of("HOME", home.toString())).stream()
        .filter(cli -> cli.agent().id().equals(agent))
        .findFirst()
        .orElseThrow();
  }

  private NativeTranscript read(String agent, String log) throws IOException {
    Path file = home.resolve(LOGS.get(agent));
    Files.createDirectories(file.getParent());
    Files.writeString(file, log);
    return cli(agent).read(cli(agent).conversationsIn(PROJECT).get(0), copy);
  }

  private static String portable(String log) {
    return log.replace("\"model_provider\":\"stub\",", "");
  }

  private static String recorded(String agent) throws IOException {
    try (InputStream in = NativeClisTest.class.getResourceAsStream("/native/" + agent + ".jsonl")) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }
}
