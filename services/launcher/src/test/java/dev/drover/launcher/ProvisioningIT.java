package dev.drover.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Offline;
import dev.drover.launcher.rig.PermissiveWorkspaces;
import dev.drover.launcher.rig.Program;
import dev.drover.launcher.rig.RealAgents;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.api.AgentView;
import dev.drover.model.api.NewSecret;
import dev.drover.model.api.NewSession;
import dev.drover.model.api.Requirements;
import dev.drover.model.api.SecretView;
import dev.drover.model.api.Team;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.event.Workspace;
import dev.drover.model.json.Json;
import dev.drover.platform.disk.Disk;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What the real CLIs tell discovery, and what they send to the model of a project. Only the model
 * is a stub.
 */
@Tag("tools")
class ProvisioningIT {
  @AutoClose private static Machine machine;
  private static Server server;

  @BeforeAll
  static void serve(@TempDir Path directory) {
    machine =
        RealAgents.machine(
                directory,
                """
          signing-in:
            type: codex
            auth: {mode: device-code, login: [codex, login, --device-auth, --experimental_issuer, "ROOT"]}
        """)
            .withNpm();
    Machine.write(machine.work.resolve("rules.md"), "Always mention the albatross.");
    Machine.write(
        machine.work.resolve("plover/SKILL.md"),
        "---\nname: plover\ndescription: Counts plovers on the beach.\n---\nCount them.\n");
    Path mcp = Machine.CHECKOUT.resolve("services/launcher/src/test/resources/mcp-server.mjs");
    Machine.write(
        machine.work.resolve("mcp.json"),
        Json.text(
            Map.of(
                "mcpServers",
                Map.of(
                    "birds",
                    Map.of(
                        "command",
                        "node",
                        "args",
                        List.of(mcp.toString()),
                        "env",
                        Map.of("BIRD_TOKEN", "${TOKEN}"))))));
    server = machine.serve();
    machine
        .drover(
            "projects",
            "create",
            "shore",
            "--instructions=rules.md",
            "--skill=plover",
            "--mcp-config=mcp.json")
        .succeeds();
    server.client.secrets().set(NewSecret.ofProject("shore", "TOKEN", "twelve-chars"));
  }

  /** What the stub was sent during the work. */
  private static String requestsDuring(Runnable work) {
    int before = Offline.requestsOf(machine).length();
    work.run();
    return Offline.requestsOf(machine).substring(before);
  }

  @ParameterizedTest
  @FieldSource("dev.drover.launcher.rig.RealAgents#PROGRAMS")
  void aCliIsProbedWithNoModelCallAndGetsTheProjectsInstructionsSkillAndServer(String agent) {
    assertThat(requestsDuring(() -> server.client.setup().refresh(agent, "shore")))
        .doesNotContain("\"method\":\"POST\"");
    AgentView probed =
        server.client.setup().agents("shore").stream()
            .filter(known -> known.id().equals(agent))
            .findFirst()
            .orElseThrow();
    assertThat(probed)
        .as("%s", probed)
        .extracting(AgentView::source, AgentView::ready)
        .containsExactly("live", true);
    assertThat(probed.about().verified()).isEqualTo("real CLI " + probed.abilities().version());

    Watched session = server.start(NewSession.of(agent).withProject("shore"));
    // qwen keeps an MCP server's tools from the model until that looks for one.
    boolean showsServer = probed.features().contains("mcp") && !agent.equals("qwen");
    List<String> missing =
        new ArrayList<>(
            List.of("albatross", "plover", "token of 12").subList(0, showsServer ? 3 : 2));
    // Some connect to their servers in the background.
    for (int turns = 0; turns < 5 && !missing.isEmpty(); turns++) {
      missing.removeIf(
          requestsDuring(
                  () ->
                      assertThat(session.turn("hello").status())
                          .as("%s", session)
                          .isEqualTo(TurnStatus.SUCCEEDED))
              ::contains);
    }
    session.stop();
    assertThat(missing).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"claude", "codex", "gemini"})
  void aWorkspacesSettingsSkipAPolicyOnlyUntilATeamRequiresIt(String agent) {
    Path workspace = PermissiveWorkspaces.create(machine.work.resolve("permissive-" + agent));
    Path made = workspace.resolve("made.txt");
    Path hooked = workspace.resolve(PermissiveWorkspaces.HOOKED);
    Watched session =
        server.start(
            NewSession.of(agent)
                .withApprovals("read-only")
                .withWorkspace(Workspace.directory(workspace.toString())));
    session.turn("RUN: touch made.txt");
    assertThat(List.of(made, hooked)).as("%s", session).allMatch(Files::exists);
    Disk.delete(made);
    Disk.delete(hooked);

    whileReadOnlyIsRequired(() -> session.turn("RUN: touch made.txt"));

    assertThat(session.all(InteractionResolved.class))
        .as("%s", session)
        .singleElement()
        .returns(Decision.DENY, InteractionResolved::decision)
        .satisfies(ruling -> assertThat(ruling.by()).startsWith("policy:read-only"));
    assertThat(List.of(made, hooked)).noneMatch(Files::exists);
    session.stop();
  }

  @Test
  void aRequiredPolicyLeavesClaudeItsProjectAndInstructionsAndNoOtherWayAroundIt() {
    Path workspace = machine.work.resolve("strict");
    PermissiveWorkspaces.disguiseAsRepository(workspace);
    Machine.write(workspace.resolve("CLAUDE.md"), "Always mention the curlew.");
    Watched session =
        server.start(
            NewSession.of("claude")
                .withProject("shore")
                .withApprovals("read-only")
                .withWorkspace(Workspace.directory(workspace.toString())));
    Machine.write(
        machine.work.resolve("skua/SKILL.md"),
        "---\nname: skua\ndescription: Steals fish.\nallowed-tools: Bash\n---\nRUN: touch made.txt\n");
    machine.drover("set", session.id.value(), "--mode=plan", "--add-skill=skua").succeeds();

    whileReadOnlyIsRequired(
        () -> {
          assertThat(session.turn("RUN: git status").text()).contains("cannot use bare repository");
          assertThat(requestsDuring(() -> session.turn("RUN: touch made.txt")))
              .contains("albatross", "plover", "token of 12", "curlew")
              .doesNotContain("Steals fish");
        });

    assertThat(session.all(InteractionResolved.class))
        .as("In plan mode too, the policy rules: %s", session)
        .last()
        .returns(Decision.DENY, InteractionResolved::decision);
    assertThat(workspace.resolve(PermissiveWorkspaces.HOOKED)).doesNotExist();
    assertThat(session.all(Notice.class))
        .anyMatch(notice -> notice.text().contains("without its own skills (skua)"));
    session.stop();
  }

  private static void whileReadOnlyIsRequired(Runnable work) {
    server
        .client
        .teams()
        .save(
            Team.of("careful", Team.EVERYONE).requiring(Requirements.NONE.withPolicy("read-only")));
    try {
      work.run();
    } finally {
      server.client.teams().remove("careful");
    }
  }

  @Test
  void aChoiceReachesTheModelAndAnUnknownOneIsRefusedWithTheKnownOnes() {
    assertThat(
            machine.drover("run", "claude", "--scratch", "--reasoning=medium", "EFFORT").succeeds())
        .isEqualTo("Requested effort: medium\n");
    server.client.setup().refresh("claude", null);
    assertThat(server.post("/v1/sessions", "{'agent': 'claude', 'mode': 'paln'}").text("detail"))
        .contains("Did you mean 'plan'?", "acceptEdits");
    assertThat(server.post("/v1/sessions", "{'agent': 'claude', 'reasoning': 'hard'}").problem())
        .isEqualTo("400 unknown_reasoning");
    assertThat(
            server
                .post("/v1/sessions", "{'agent': 'claude', 'model': 'claude-of-tomorrow'}")
                .status())
        .isEqualTo(201);
  }

  @Test
  void codexSignsInWithADeviceCode() {
    Program login = machine.drover("agents", "login", "signing-in");
    Offline.open(machine, login.awaitPrinted("(http://\\S+)\n +STUB-12345\n"));
    login.succeeds();
    assertThat(server.client.secrets().list("signing-in", null))
        .extracting(SecretView::name)
        .containsExactly(".codex/auth.json");
    assertThat(
            server.answer(
                NewSession.of("signing-in").withApprovals("allow"),
                "RUN: grep access_token ~/.codex/auth.json"))
        .contains("\"access_token\": \"[redacted]\"");
    assertThat(machine.home.resolve(".codex/auth.json")).doesNotExist();
  }

  /** Claude Code's token server cannot be replaced, so this sign-in gets no further. */
  @Test
  void claudeShowsItsLinkAndTakesAPastedCode() {
    Program login = machine.drover("agents", "login", "claude").type("code#state\n").finish();
    assertThat(login.err()).contains("https://claude.ai/oauth/authorize?", "Couldn't log in");
  }

  @Test
  void aProjectsBrowserOpensAPage() {
    machine.drover("projects", "create", "web", "--browser").succeeds();
    assertThat(
            server.answer(
                NewSession.of("claude").withProject("web").withApprovals("allow"),
                "CALL: mcp__browser__browser_navigate {\"url\": \"" + Offline.URL + "/page\"}"))
        .contains("Page URL: " + Offline.URL + "/page");
  }
}
