package dev.drover.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.PromptId;
import dev.drover.model.api.AgentView;
import dev.drover.model.api.Answer;
import dev.drover.model.api.NewSecret;
import dev.drover.model.api.NewSession;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.NetworkDenied;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What a user of {@code up --confine} sees, in the real bubblewrap and with a shell for an agent.
 */
@Tag("tools")
class ConfineIT {
  /** Prints 502 once it is allowed, as the server's own hosts file does not know the name. */
  private static final String FETCH =
      "curl -s -o /dev/null -w '%{http_code}' http://docs.example.invalid/";

  @AutoClose private static Machine machine;
  private static Server server;

  @BeforeAll
  static void start(@TempDir Path directory) {
    Path hosts = Machine.write(directory.resolve("hosts"), "127.0.0.1 localhost\n");
    machine =
        new Machine(directory)
            .set("DROVER_JAVA_OPTS", "-XX:TieredStopAtLevel=1 -Djdk.net.hosts.file=" + hosts)
            .set("DEPLOY_TOKEN", "exported-for-another-program")
            .set("DATABASE_URL", "postgres://me:hunter2@db.example.invalid/shop")
            .set("COLOUR", "green")
            .configure("agents: {shell: {protocol: oneshot, command: [sh]}}");
    server = machine.connect(machine.drover("up", "--confine").finish());
    server.agent("shell", AgentView::ready);
  }

  @Test
  void doctorSaysWhatAnAgentCanReach() {
    assertThat(
            machine
                .drover(
                    "agents",
                    "env",
                    "shell",
                    "--set",
                    "HELD=a-held-value",
                    "--host",
                    "API.example.invalid")
                .succeeds())
        .containsPattern("HELD .* api.example.invalid");
    server.client.secrets().set(NewSecret.ofAgent("shell", "SEEN", "a-value-that-it-sees"));

    assertThat(machine.drover("doctor").succeeds())
        .contains(
            "Files: its own workspace",
            "registry.npmjs.org",
            "A person is asked",
            "4096 processes",
            "Agent shell: reaches api.example.invalid; cannot read HELD; can read SEEN.");
  }

  @Test
  void onlyAPersonAllowsAHostAndMayDoSoForTheSession() {
    Watched session = server.start(NewSession.of("shell").withApprovals("allow"));
    PromptId refused = session.prompt(FETCH);
    session.asked();

    assertThat(machine.drover("answer", session.id.value()).type("n\n").finish().err())
        .contains("? Connect to docs.example.invalid:80", "a. Always allow in this session");
    assertThat(session.endOf(refused).text()).isEqualTo("403");
    assertThat(session.first(NetworkDenied.class).reason()).isEqualTo("declined");
    assertThat(machine.drover("export", session.id.value()).succeeds())
        .contains("Drover refused docs.example.invalid:80");

    PromptId allowed = session.prompt(FETCH);
    server.client.answer(session.id, session.asked().id(), Answer.choose("allow_session"));
    assertThat(session.endOf(allowed).text()).isEqualTo("502");
    session.park();
    server.client.resume(session.id, null);
    assertThat(session.turn(FETCH).text()).isEqualTo("502");
    assertThat(session.all(InteractionRequested.class)).hasSize(2);
  }

  @Test
  void aTaskThatNobodyAnswersEndsWithTheHostRefused() {
    String asked =
        "{'agent':'shell','wait':true,'approvalTimeout':'100ms','payload':{'prompt':'curl -s http://docs.example.invalid/'}}";
    JsonNode task = server.post("/v1/tasks", asked).json();

    assertThat(task.path("output").asText()).as("%s", task).contains("no person has allowed it");
  }

  @Test
  void aSandboxThatNoWorkerOffersIsRefused() {
    Server.Reply reply = server.post("/v1/sessions", "{'agent':'shell','sandbox':'host'}");

    assertThat(reply.problem()).isEqualTo("409 sandbox_unavailable");
    assertThat(reply.text("detail")).contains("Worker local offers bubblewrap");
  }

  @Test
  void itDoesNotStartWhereItCannotBeEnforced(@TempDir Path directory) {
    try (Machine lacking =
        new Machine(directory).install("bwrap", "echo 'No namespaces.' >&2; exit 1")) {
      assertThat(
              lacking
                  .drover("worker", "--confine", "--kafka=127.0.0.1:" + server.url.getPort())
                  .refusal(1))
          .contains("Agents cannot be confined here", "No namespaces.");
    }
  }

  @Test
  void anAgentInheritsNoneOfTheWorkersOwnSecrets() {
    assertThat(
            server.answer(
                NewSession.of("shell"), "echo ${DEPLOY_TOKEN-none} ${DATABASE_URL-none} $COLOUR"))
        .isEqualTo("none none green");
  }
}
