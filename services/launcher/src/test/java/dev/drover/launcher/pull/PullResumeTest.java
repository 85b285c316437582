package dev.drover.launcher.pull;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.launcher.git.GitWorker;
import dev.drover.model.api.SessionWork;
import dev.drover.model.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Where {@code --resume} puts a conversation, and when it does not. */
@Tag("slow")
class PullResumeTest extends PullFixture {
  private static final String ID = "11111111-2222-4333-8444-555555555555";
  private static final String THERE = "/worker/work";
  private static final String SAVED = ".claude/projects/-worker-work/" + ID;

  private final Map<String, String> saved = new TreeMap<>();
  private String id = ID;
  private String copy;
  private Path log;

  @BeforeEach
  void startSession() {
    start();
    tamper =
        work ->
            Json.with(
                work, "conversation", new SessionWork.AgentMemory("bot", id, THERE, zipOf(saved)));
    saved.put(SAVED + ".jsonl", turns(THERE, 1));
    copy = PulledConversation.idOfCopy(ID, mine);
    log =
        worker.home.resolve(
            ".claude/projects/%s/%s.jsonl"
                .formatted(mine.toString().replaceAll("[^A-Za-z0-9]", "-"), copy));
  }

  private static String turns(Object directory, int... minutes) {
    return IntStream.of(minutes)
        .mapToObj(
            minute ->
                """
                {"type":"user","uuid":"u%d","parentUuid":"earlier","version":"2.1.0","cwd":"%s","timestamp":"2026-01-01T00:0%d:00Z","message":{"content":"go"}}
                """
                    .formatted(minute, directory, minute))
        .collect(Collectors.joining());
  }

  @Test
  void onlyThatConversationsFilesAreWrittenWithTheNewPaths() {
    saved.put(SAVED + "/subagents/a.jsonl", turns(THERE + "/dir", 1) + ID);
    Stream.of(
            ".claude/settings.json",
            ".claude/skills/" + ID + "/SKILL.md",
            ".claude/session-env/" + ID + "/hook.sh",
            ".codex/shell_snapshots/" + ID + ".sh",
            SAVED + "/../../../settings.json",
            SAVED.replace("1111-2", "9999-2") + ".jsonl",
            "../" + ID)
        .forEach(path -> saved.put(path, "evil"));

    PullRun.Resumption next = run(true).orElseThrow();

    assertThat(next.asShellLine()).isEqualTo("cd " + mine + " && claude --resume " + copy);
    assertThat(copy).hasSameSizeAs(ID).isNotEqualTo(ID);
    assertThat(log).hasContent(turns(mine, 1));
    assertThat(log.resolveSibling(copy + "/subagents/a.jsonl"))
        .hasContent(turns(mine + "/dir", 1) + copy);
    assertThat(user("find ../../home -type f -printf '%m\\n'")).isEqualTo("600\n600");
    assertThat(questions).isZero();
  }

  @Test
  void aCopysIdDiffersEarlyAndKeepsItsVersionAndItsMinute() {
    Path directory = Path.of("/app");
    assertThat(PulledConversation.idOfCopy("e7876862-022c-408f-9a51-1561d26ca281", directory))
        .matches("(?!e787)[0-9a-f]{4}6862-022c-408f-9a51-[0-9a-f]{12}");
    assertThat(PulledConversation.idOfCopy("01a2d5d1-da6b-7592-8bda-8ac2db745f2c", directory))
        .matches("01a2d5d1-(?!da6b)[0-9a-f]{4}-7592-8bda-[0-9a-f]{12}");
  }

  @Test
  void thePermissionsThatTheAgentHadDoNotComeAlong() {
    saved.put(
        SAVED + ".jsonl",
        turns(THERE, 1).replace("{\"type\"", "{\"permission\\u004dode\":\"acceptEdits\",\"type\"")
            + "{\"type\":\"permission-mode\",\"permissionMode\":\"acceptEdits\"}\n");
    run(true);
    assertThat(log).hasContent(turns(mine, 1));

    String rollout = ".codex/sessions/2026/01/01/rollout-2026-01-01T00-00-00-%s.jsonl";
    user(
        "mkdir ../../home/.codex; printf '%s\\r\\n' 'model_provider = \"mine\" # why' '[x]' >../../home/.codex/config.toml");
    saved.clear();
    saved.put(
        rollout.formatted(ID),
        """
        {"type":"session_meta","payload":{"model_provider":"drover","runtime_workspace_roots":["/"]}}
        {"type":"turn_context","payload":{"approval_policy":"never"}}
        {"type":"event_msg","payload":{"type":"thread_settings_applied","thread_settings":{}}}
        {"type":"compacted","payload":{"message":"m","settings":{"permission_profile":{"type":"disabled"}}}}
        {"type":"response_item","payload":{"type":"message"}}
        """);
    assertThat(run(true).orElseThrow().command()).containsExactly("codex", "resume", copy);
    assertThat(worker.home.resolve(rollout.formatted(copy)))
        .hasContent(
            """
            {"type":"session_meta","payload":{"model_provider":"mine"}}
            {"type":"compacted","payload":{"message":"m","settings":{}}}
            {"type":"response_item","payload":{"type":"message"}}
            """);
  }

  @Test
  void localTurnsAreNeverReplacedButTheSessionsOwnAre() throws IOException {
    run(true);
    Files.writeString(log, "{\"type\":\"last-prompt\"}\n", StandardOpenOption.APPEND);
    saved.put(SAVED + ".jsonl", turns(THERE, 1, 2));
    run(true);
    assertThat(log).hasContent(turns(mine, 1, 2));

    saved.put(SAVED + ".jsonl", turns(THERE, 1, 3));
    run(true);
    assertThat(log).as("after a rewind").hasContent(turns(mine, 1, 3));

    Files.writeString(log, turns(mine, 4), StandardOpenOption.APPEND);
    saved.put(SAVED + ".jsonl", turns(THERE, 1, 3, 5));
    agent("echo x >a");
    assertThat(refusal(true)).contains("with turns that the session lacks");
  }

  @Test
  void noConversationIsWrittenThroughALinkOrUnderAnIdThatIsAnOption() throws IOException {
    saved.put(SAVED + "/side", "x");
    Files.createDirectories(log.getParent());
    Files.createSymbolicLink(log.resolveSibling(copy), mine);
    assertThat(refusal(true)).contains(copy + " is a link");

    id = "--dangerously-skip-permissions";
    saved.put(".claude/projects/x/" + id + ".jsonl", turns(THERE, 1));
    assertThat(refusal(true)).contains("only in claude or codex");

    id = ID;
    UnaryOperator<SessionWork> withConversation = tamper;
    tamper = work -> Json.with(withConversation.apply(work), "subdirectory", "../outside");
    assertThat(refusal(true)).contains("not in the repository");
  }

  @Test
  void changedSettingsAreListedAndAskedAboutUntilTheyAreApproved() {
    agent(
        "mkdir .claude .Codex; echo {} >.claude/settings.json; echo >.Codex/config.toml; echo {} >servers; ln -s servers .mcp.json; commit one");
    String listed =
        "MCP servers do:\n  .Codex/config.toml\n  .claude/settings.json\n  .mcp.json\n  servers";
    assertThat(pull()).endsWith(listed);

    assertThatThrownBy(() -> run(true)).hasMessageContaining("--trust-settings");
    assertThat(told).last().asString().endsWith(listed);
    assertThat(log).doesNotExist();

    approves = true;
    run(true);
    run(true);
    assertThat(log).exists();
    assertThat(questions).isEqualTo(2);

    agent("echo '{ }' >servers");
    run(true);
    assertThat(told).last().asString().endsWith("do:\n  servers");
    assertThat(questions).isEqualTo(3);
  }

  @Test
  void aPulledSettingIsAskedAboutAfterItHasLeftTheSessionsFiles() {
    agent(
        "mkdir .claude; echo hook >.claude/local.json; echo {} >servers; ln -s servers .mcp.json");
    pull();
    agent("printf '%s\\n' .claude .mcp.json >>.gitignore");
    String listed = "do:\n  .claude/local.json\n  .mcp.json\n  servers";

    assertThatThrownBy(() -> run(true)).hasMessageContaining("--trust-settings");
    assertThat(told).last().asString().endsWith(listed);
    GitWorker.Session first = session;
    start();
    assertThat(pull()).as("in a pull of another session").endsWith(listed);

    session = first;
    user("rm .claude/local.json");
    approves = true;
    run(true);
    assertThat(told).last().asString().endsWith("do:\n  .mcp.json\n  servers");
    assertThat(pull()).doesNotContain("MCP servers");

    agent("echo '{ }' >servers");
    assertThat(pull()).as("behind an approved link").endsWith("do:\n  servers");
  }

  @Test
  void aPulledSettingIsAskedAboutAfterItIsWithheld() {
    agent("echo {} >.mcp.json");
    pull();
    agent("rm .mcp.json");
    UnaryOperator<SessionWork> withConversation = tamper;
    tamper = work -> Json.with(withConversation.apply(work), "withheld", List.of(".mcp.json"));

    assertThatThrownBy(() -> run(true)).hasMessageContaining("--trust-settings");
    assertThat(told).last().asString().endsWith("do:\n  .mcp.json");
  }
}
