package dev.drover.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.launcher.rig.Eventually;
import dev.drover.launcher.rig.Frames;
import dev.drover.launcher.rig.Grpc;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Program;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.Ids;
import dev.drover.model.SessionId;
import dev.drover.model.api.NewSession;
import dev.drover.model.api.RunningRequest;
import dev.drover.model.event.Payload.WorkspacePublished;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.event.Workspace;
import dev.drover.platform.disk.Disk;
import dev.drover.proto.v1.Blob;
import dev.drover.proto.v1.GetRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.function.Predicate;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Slow requests about a workspace, and workspaces that cannot be made, through the real faces. */
@Tag("slow")
class LongRequestsIT {
  /** The server closes a connection that is silent for four of its heartbeats. */
  private static final int IDLE_SECONDS = 2;

  @AutoClose private static Machine machine;
  private static Server server;

  @BeforeAll
  static void start(@TempDir Path directory) {
    machine =
        new Machine(directory)
            .configure(
                "{gateway: {heartbeat: 500ms}, agents: {shell: {protocol: oneshot, command: [sh]}}}");
    sh(
        """
        git init -qb main; echo one >a.txt; git add .; git -c user.name=T -c user.email=t@example.com commit -qm first""");
    server = machine.serve();
  }

  @Test
  void aSlowPushOutlastsTheServersTimeOutAndItsCallerAndIsLoggedOnce() {
    Path remote = gatedRemote();
    Watched session = changedCloneOf(remote);
    Program first = machine.drover("publish", session.id.value(), "--branch=left", "--push");
    awaitRequest(session, request -> request.doing().contains("git push"));
    first.awaitPrinted("(The worker is publishing)");
    first.awaitPrinted("(drover requests \\S+ --cancel)");
    first.kill();
    CompletableFuture<Server.Reply> plain = keyedPublish(session);
    CompletableFuture<Server.Reply> repeat = keyedPublish(session);
    awaitRequest(
        session,
        request -> request.doing().startsWith("Waiting") && request.seconds() > IDLE_SECONDS);
    assertThat(server.client.requests(session.id)).hasSize(2);

    sh("touch " + remote + "/go");

    assertThat(plain.join().text("pushed")).as("%s", plain.join()).isEqualTo("true");
    assertThat(repeat.join().json()).isEqualTo(plain.join().json());
    assertThat(session.all(WorkspacePublished.class))
        .extracting(done -> done.branch() + " " + done.pushed() + " " + done.by())
        .containsExactly("left true admin", "keyed true admin");
    assertThat(remote.resolve("pushes")).hasContent("push\npush");
  }

  @Test
  void aCancelledPublishEndsItsPushAndCanBeMadeAgain() {
    Path remote = gatedRemote();
    Watched session = changedCloneOf(remote);
    String id = session.id.value();
    Program publish = machine.drover("publish", id, "--branch=work", "--push");
    Eventually.patiently().until(() -> Files.exists(remote.resolve("pushes")));
    RunningRequest running = awaitRequest(session, request -> true);
    assertThat(machine.drover("requests", id).succeeds()).contains(running.id(), "git push");

    machine.drover("requests", id, "--cancel", running.id()).succeeds();

    assertThat(publish.finish().exitCode()).isEqualTo(1);
    assertThat(publish.err()).contains("was cancelled", "Committed");
    assertThat(sh("git -C " + remote + " branch --list work")).isEmpty();
    sh("touch " + remote + "/go");
    assertThat(server.post(session.path("/publish"), "{'branch':'work','push':true}").status())
        .isEqualTo(200);
  }

  @Test
  void aServerThatIsStoppedDuringAPushTellsTheCallerAndTheLog() {
    Path remote = gatedRemote();
    SessionId id = changedCloneOf(remote).id;
    Program publish = machine.drover("publish", id.value(), "--branch=work", "--push");
    Eventually.patiently().until(() -> Files.exists(remote.resolve("pushes")));

    server.process.close();
    server = machine.serve();

    assertThat(publish.finish().exitCode()).isEqualTo(1);
    assertThat(publish.err()).contains("Committed", "was stopped. Publish again.");
    assertThat(machine.drover("logs", id.value()).succeeds()).contains("was stopped");
    sh("touch " + remote + "/go");
    machine.drover("publish", id.value(), "--branch=work", "--push").succeeds();
  }

  @Test
  void aSlowDiffHoldsUpNoTurnAndEndsWithItsCallerOnEveryFace() throws IOException {
    Path flags = Files.createDirectory(machine.home.resolve(Ids.random()));
    Watched session = changedCloneOf(machine.work);
    session.turn(
        """
        git config filter.slow.clean 'if rm %1$s/block 2>/dev/null; then echo $$ >%1$s/new; mv %1$s/new %1$s/pid; until [ -e %1$s/go ]; do sleep 0.1; done; fi; cat'
        echo '*.big filter=slow' >.gitattributes; echo large >a.big"""
            .formatted(flags));
    Files.createFile(flags.resolve("block"));
    Program abandoned = machine.drover("diff", session.id.value());
    abandoned.awaitPrinted("(The worker is reading the workspace \\(git)");
    long filter = awaitFilter(flags);

    assertThat(session.turn("echo more >>a.txt").status()).isEqualTo(TurnStatus.SUCCEEDED);
    assertThat(Program.isRunning(filter)).isTrue();
    abandoned.kill();
    awaitEnd(filter);

    Files.createFile(flags.resolve("block"));
    long ofSocket;
    try (Frames socket = server.socket()) {
      socket.send("{'op':'diff','ref':1,'session':'" + session.id + "'}");
      ofSocket = awaitFilter(flags);
      awaitRequest(session, request -> request.seconds() > IDLE_SECONDS);
    }
    awaitEnd(ofSocket);

    Files.createFile(flags.resolve("block"));
    try (Grpc grpc = new Grpc(server)) {
      Grpc.Call<Blob> call = grpc.sessions("Diff", Blob.getDefaultInstance());
      call.request.end(GetRequest.newBuilder().setSession(session.id.value()).build());
      long ofCall = awaitFilter(flags);
      awaitRequest(session, request -> request.seconds() > IDLE_SECONDS);
      call.request.cancel();
      awaitEnd(ofCall);
    }

    Files.createFile(flags.resolve("block"));
    Thread caller = new Thread(new FutureTask<>(() -> server.client.diff(session.id)));
    caller.start();
    long ofThread = awaitFilter(flags);
    awaitRequest(session, request -> request.seconds() > 1);
    caller.interrupt();
    awaitEnd(ofThread);

    Files.createFile(flags.resolve("block"));
    Program patient = machine.drover("diff", session.id.value());
    patient.awaitPrinted("(The worker is reading)");
    Files.createFile(flags.resolve("go"));
    assertThat(patient.succeeds()).startsWith("diff --git").contains("+more\n", "+large\n");
    Path stored = machine.data.resolve("blobs/sessions/" + session.id + "/blobs");
    Eventually.patiently().until(() -> Disk.children(stored), List::isEmpty);
  }

  @Test
  void aWrongPathOrRefIsRefusedForASessionAndForATask() {
    String missing = "'workspace':{'kind':'directory','path':'" + machine.home + "/missing'}";
    assertThat(server.post("/v1/sessions", "{'agent':'shell'," + missing + "}").problem())
        .isEqualTo("409 directory_not_found");
    assertThat(
            server.post("/v1/tasks", "{'agent':'shell','payload':'x'," + missing + "}").problem())
        .isEqualTo("409 directory_not_found");
    assertThat(machine.drover("run", "--worktree", "--ref=mian", "shell", "true").refusal(1))
        .contains("has no commit 'mian'")
        .doesNotContain("attach");
  }

  @Test
  void aSessionWithNoWorkspaceSaysSoUntilAPromptMakesOne() {
    // Only a clone can tell that the remote lacks an object.
    Path gone = machine.home.resolve(Ids.random());
    sh("git clone -q . " + gone);
    String tree = sh("git rev-parse HEAD^{tree}").strip();
    String object = gone + "/.git/objects/" + tree.substring(0, 2) + "/" + tree.substring(2);
    sh("mv " + object + " " + gone + "/kept");

    Program run = machine.drover("run", "--repo=" + gone, "shell", "true").finish();

    assertThat(run.exitCode()).isEqualTo(1);
    assertThat(run.err()).contains("has no workspace").doesNotContain("attach");
    Watched session = server.watch(new SessionId(run.awaitPrinted("drover delete (\\S+)")));
    JsonNode view = server.get(session.path("")).json();
    assertThat(view.at("/workspaceError/code").asText()).isEqualTo("git_failed");
    assertThat(view.path("reason").asText()).startsWith("It has no workspace. ");
    assertThat(machine.drover("sessions").succeeds())
        .containsPattern(session.id + ".*\\(no workspace\\)");

    sh("mv " + gone + "/kept " + object);
    assertThat(session.turn("cat a.txt").text()).startsWith("one");
    assertThat(session.view().workspaceError()).isNull();
  }

  /** A push to it notes itself in {@code pushes}, and waits for the file {@code go}. */
  private static Path gatedRemote() {
    Path remote = machine.home.resolve(Ids.random() + ".git");
    sh(
        """
        git clone -q --bare . %1$s; cd %1$s; mkdir -p hooks
        printf '#!/bin/sh\\necho push >>pushes; until [ -e go ]; do sleep 0.1; done\\n' >hooks/pre-receive
        chmod +x hooks/pre-receive"""
            .formatted(remote));
    return remote;
  }

  private static long awaitFilter(Path flags) throws IOException {
    Path file = flags.resolve("pid");
    Eventually.patiently().until(() -> Files.exists(file));
    long pid = Long.parseLong(Files.readString(file).strip());
    Files.delete(file);
    return pid;
  }

  private static void awaitEnd(long pid) {
    Eventually.patiently().until(() -> !Program.isRunning(pid));
  }

  private static Watched changedCloneOf(Path repository) {
    Watched session =
        server.start(
            NewSession.of("shell").withWorkspace(Workspace.cloneOf(repository.toString())));
    assertThat(session.turn("echo two >>a.txt").status()).isEqualTo(TurnStatus.SUCCEEDED);
    return session;
  }

  /** As curl would: it takes no lines of progress. */
  private static CompletableFuture<Server.Reply> keyedPublish(Watched session) {
    String body = "{'branch':'keyed','push':true}";
    return CompletableFuture.supplyAsync(
        () -> server.post(session.path("/publish"), body, "Idempotency-Key", "k"),
        task -> new Thread(task).start());
  }

  private static RunningRequest awaitRequest(Watched session, Predicate<RunningRequest> wanted) {
    return Eventually.patiently()
        .until(
            () -> server.client.requests(session.id).stream().filter(wanted).toList(),
            found -> !found.isEmpty())
        .get(0);
  }

  private static String sh(String script) {
    return machine.exec("sh", "-ec", script).succeeds();
  }
}
