package dev.drover.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import dev.drover.agent.AgentModule;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.SessionId;
import dev.drover.model.api.NewSession;
import dev.drover.model.event.Payload.SessionReleased;
import dev.drover.model.json.Json;
import dev.drover.platform.disk.Disk;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Plugins, named instances, and a chat agent whose memory is the log. */
@Tag("slow")
class OwnAgentsIT {
  private static final Path PLUGIN = Machine.CHECKOUT.resolve("examples/plugin/target/notes.jar");

  @AutoClose private Machine machine;

  @BeforeEach
  void create(@TempDir Path directory) {
    machine = new Machine(directory);
  }

  @Test
  void thePluginIsKnownByItsIdAndItsClassAndReadsItsHistoryAfterAnIdleRelease() {
    Server server =
        machine
            .configure(
                """
        plugins: ['%s']
        sessions: {idleTimeout: 200ms}
        agents:
          starred: {type: dev.drover.example.Notes, settings: {bullet: '*'}}
        """
                    .formatted(PLUGIN))
            .serve();
    Watched session =
        server.start(NewSession.of("dev.drover.example.Notes").withApprovals("allow"));
    session.turn("one");
    assertThat(session.first(SessionReleased.class).reason()).isEqualTo("idle");

    assertThat(session.turn("two").text()).isEqualTo("- one\n- two\n");
    assertThat(session.view().agent()).isEqualTo("notes");
    assertThat(machine.drover("run", "--approvals=allow", "starred", "three").succeeds())
        .isEqualTo("* three\n");
    assertThat(machine.drover("agents", "check", "notes").succeeds()).contains("approvals  passed");
  }

  @Test
  void aBrokenJarIsNamedWithItsCause() throws IOException {
    Path junk = Machine.write(machine.work.resolve("junk.jar"), "not a zip");
    Path hollow = machine.work.resolve("hollow.jar");
    try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(hollow))) {
      jar.putNextEntry(new JarEntry("META-INF/services/" + AgentModule.class.getName()));
      jar.write("com.example.Gone".getBytes(UTF_8));
    }
    Path twin = Files.copy(PLUGIN, machine.work.resolve("twin.jar"));

    assertThat(refusalOf(junk)).contains(junk + " is not a jar");
    assertThat(refusalOf(hollow))
        .contains(hollow + " cannot be loaded", "com.example.Gone not found");
    assertThat(refusalOf(twin))
        .contains("Two agents have the id 'notes'", PLUGIN.toString(), twin.toString());
    assertThat(refusalOf(machine.work.resolve("none.jar"))).contains("none.jar does not exist");
  }

  private String refusalOf(Path jar) {
    return machine
        .configure("plugins: ['%s', '%s']".formatted(PLUGIN, jar))
        .drover("serve")
        .refusal(1);
  }

  @Test
  void anInstanceHasItsOwnDirectoryAndVariablesAndSurvivesARestart() throws IOException {
    Path docs = Disk.privateDirectory(machine.home.resolve("docs")).toRealPath();
    machine
        .set("DOCS_TOKEN", "t0ken")
        .configure(
            "agents: {show: {protocol: oneshot, command: [sh, -c, 'echo $PWD $TONE $API_KEY $DOCS_TOKEN'], env: {TONE: plain}}}");
    Server server = machine.serve();
    machine
        .drover(
            "agents",
            "create",
            "writer",
            "--type=show",
            "--path=~/docs",
            "--env=TONE=warm",
            "--env=API_KEY=${DOCS_TOKEN}")
        .succeeds();

    assertThat(machine.drover("run", "writer", "hi").succeeds())
        .isEqualTo(docs + " warm t0ken t0ken\n");
    assertThat(server.start("show").turn("hi").text()).endsWith(" plain\n");
    assertThat(server.post("/v1/agents", "{'id':'demo','type':'show'}").problem())
        .isEqualTo("409 conflict");
    assertThat(
            server
                .post("/v1/agents", "{'id':'x','type':'show','env':{'API_KEY':'sk-1'}}")
                .text("detail"))
        .contains("looks like a secret")
        .doesNotContain("sk-1");
    assertThat(
            server
                .post("/v1/agents", "{'id':'x','type':'show','env':{'A':'${DROVER_PORT}'}}")
                .status())
        .isEqualTo(201);
    assertThat(server.post("/v1/sessions", "{'agent':'x'}").text("detail"))
        .contains("Start the worker with the variable DROVER_PORT");

    server.process.kill();
    Server restarted = machine.serve();
    assertThat(restarted.start("writer").turn("hi").text()).startsWith(docs + " warm");
    machine.drover("agents", "remove", "writer").succeeds();
    assertThat(restarted.post("/v1/sessions", "{'agent':'writer'}").problem())
        .isEqualTo("400 unknown_agent");
  }

  @Test
  void aChatAgentHasNoProcessAndGetsItsHistoryAndImagesFromTheLogAfterACrash() throws IOException {
    List<JsonNode> requests = new CopyOnWriteArrayList<>();
    HttpServer model =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    model.createContext(
        "/",
        exchange -> {
          requests.add(Json.parseObject(exchange.getRequestBody().readAllBytes()));
          exchange.sendResponseHeaders(200, 0);
          exchange
              .getResponseBody()
              .write(
                  "data: {\"choices\":[{\"delta\":{\"content\":\"Hi\"}}]}\n\ndata: [DONE]\n\n"
                      .getBytes(UTF_8));
          exchange.close();
        });
    model.start();
    try {
      Server server =
          machine
              .configure(
                  """
          agents: {local: {protocol: openai, env: {LLM_BASE_URL: 'http://127.0.0.1:%d/v1', LLM_MODEL: m}}}
          limits: {upload: 1KiB}
          """
                      .formatted(model.getAddress().getPort()))
              .serve();
      Machine.write(machine.work.resolve("cat.png"), "PNG");
      Machine.write(machine.work.resolve("big.png"), "x".repeat(2000));
      String id =
          machine
              .drover("run", "local", "--attach=cat.png", "one")
              .awaitPrinted("drover attach (\\S+)");
      assertThat(machine.drover("send", id, "--attach=big.png", "x").refusal(1))
          .contains("limits.upload");
      assertThat(machine.drover("send", id, "--steer", "x").refusal(1))
          .contains("cannot be steered");
      // An agent that takes no images gets it as a file.
      Watched demo =
          server.watch(
              new SessionId(
                  machine
                      .drover("run", "demo", "--attach=cat.png", "--approvals=allow", "x")
                      .awaitPrinted("drover attach (\\S+)")));
      assertThat(demo.file("drover-demo.md")).contains("cat.png");

      server.process.kill();
      assertThat(machine.serve().watch(new SessionId(id)).turn("two").text()).isEqualTo("Hi");
      assertThat(requests.get(1).path("messages").toString().replace('"', '\''))
          .isEqualTo(
              "[{'role':'user','content':[{'type':'text','text':'one'},{'type':'image_url','image_url':{'url':'data:image/png;base64,UE5H'}}]},{'role':'assistant','content':'Hi'},{'role':'user','content':'two'}]");
    } finally {
      model.stop(0);
    }
  }
}
