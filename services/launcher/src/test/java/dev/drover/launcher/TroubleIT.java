package dev.drover.launcher;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.client.Received;
import dev.drover.launcher.broker.FreePorts;
import dev.drover.launcher.rig.Eventually;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Program;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.api.Health;
import dev.drover.model.api.NewFork;
import dev.drover.model.api.NewSession;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.json.Json;
import dev.drover.platform.disk.Disk;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A full disk, a damaged store and a blob store that is away. */
@Tag("slow")
class TroubleIT {
  @TempDir private Path directory;

  @Test
  @Tag("tools")
  void aDiskThatFillsStopsNewWorkAndFloodsAndLosesNothing() throws IOException {
    try (Machine machine = new Machine(directory)) {
      machine
          .set("DROVER_TOKEN", "t")
          .set(
              "DROVER_CONFIG",
              Machine.write(
                      machine.home.resolve("drover.yaml"),
                      "agents: {flood: {protocol: lines, command: [base64, -w1000, /dev/urandom]}}")
                  .toString());
      // The disk is a tmpfs, which lasts as long as the shell that starts the server again.
      Program shell =
          machine.exec(
              "bwrap",
              "--dev-bind",
              "/",
              "/",
              "--die-with-parent",
              "--unshare-pid",
              "--proc",
              "/proc",
              "--size",
              String.valueOf(600 << 20),
              "--tmpfs",
              Disk.privateDirectory(machine.data).toString(),
              "sh");
      String serve = "'%s' serve --port=%d &\n".formatted(Machine.DROVER, FreePorts.free(1).get(0));
      shell.type("head -c 250M /dev/zero >~/.drover/ballast\n" + serve);
      Server server = machine.connect(shell);
      Watched kept = server.start(NewSession.of("demo").withApprovals("allow"));
      kept.turn("one");
      List<Received> before = kept.events();

      assertThat(
              server
                  .send(
                      server
                          .request("/v1/blobs")
                          .POST(HttpRequest.BodyPublishers.ofByteArray(new byte[100 << 20]))
                          .build())
                  .problem())
          .isEqualTo("503 disk_full");

      Watched flood = server.start("flood");
      Eventually.holds(
          shell::toString, () -> server.get("/readyz").problem().equals("503 disk_full"));
      assertThat(server.post(kept.path("/prompts"), "{'text':'x'}").text("detail"))
          .contains("limits.freeDisk");
      assertThat(server.client.status().problems())
          .extracting(Health.Trouble::code)
          .containsExactly("disk_full");
      Eventually.patiently()
          .during(Duration.ofSeconds(3))
          .until(() -> Duration.between(flood.view().updatedAt(), Instant.now()).toSeconds() >= 1);
      assertThat(server.get(flood.path("/export?format=jsonl")).problem())
          .isEqualTo("503 disk_full");
      // A refused export that stayed open would keep its room on the disk.
      shell.type("echo drafts=$(ls -l /proc/$!/fd | grep -c /drafts/)\n");
      assertThat(shell.awaitPrinted("drafts=(\\d+)")).isEqualTo("0");
      assertThat(server.text(server.request(kept.path("/export"))).body()).contains("one");
      server.client.delete(flood.id);
      Eventually.holds(shell::toString, server.client::isReady);

      // Something else takes the rest, and whatever comes free. The broker, which must write
      // heartbeats, then ends the process.
      shell.type(
"""
while kill -0 $!; do cat /dev/zero >>~/.drover/ballast; sleep 0.1; done 2>/dev/null
wait; echo ended; rm ~/.drover/ballast
"""
              + serve);
      // At rest, heartbeats are so few that they would take minutes to fill their file's last page.
      Eventually.patiently()
          .ignoreExceptions()
          .untilAsserted(
              () -> {
                server.get("/v1/workers");
                assertThat(shell.out()).as(shell::err).contains("ended");
              });
      shell.awaitPrinted("(?s)ended.*(is ready)");
      assertThat(shell.err()).contains("No space left on device");
      Eventually.holds(shell::toString, server.client::isReady);
      assertThat(server.watch(kept.id).events()).startsWith(before.toArray(Received[]::new));
      assertThat(kept.turn("two").status()).isEqualTo(TurnStatus.SUCCEEDED);

      // An earlier release could die with the store's journal filling the disk. Here the journal
      // leaves less room than the deleted flood would take, if the rebuild stored it.
      shell.type(
"""
kill -9 $!; wait; cd ~/.drover; rm gateway/replica.db*; truncate -s 0 gateway/replica.db
head -c 25M /dev/zero >gateway/replica.db-wal; cat /dev/zero >ballast; echo clogged
"""
              + serve);
      shell.awaitPrinted("(?s)clogged.*(is ready)");
      assertThat(server.watch(kept.id).events()).startsWith(before.toArray(Received[]::new));
      assertThat(server.get(flood.path("")).problem()).isEqualTo("404 session_not_found");
    }
  }

  @Test
  void aDamagedStoreIsNamedAndRebuilt() throws IOException {
    try (Machine machine = new Machine(directory)) {
      Server server = machine.serve();
      Watched session = server.start(NewSession.of("demo").withApprovals("allow"));
      session.turn("needle");
      session.stop();
      List<Received> before = session.events();
      server.process.close();
      try (RandomAccessFile store =
          new RandomAccessFile(machine.data.resolve("gateway/replica.db").toFile(), "rw")) {
        byte[] page = new byte[4096];
        while (store.read(page) > 0) {
          // Each run of events is a zstd frame, which begins so.
          if (new String(page, ISO_8859_1).contains("\050\265\057\375")) {
            store.seek(store.getFilePointer() - page.length);
            store.write(new byte[page.length]);
          }
        }
      }

      Server damaged = machine.serve();
      machine.drover("logs", session.id.value());
      assertThat(damaged.process.exitCode()).isEqualTo(1);
      assertThat(damaged.process.err()).contains("is damaged. Nothing is lost");

      Server rebuilt = machine.serve();
      assertThat(rebuilt.process.err()).contains("rebuilt from Kafka");
      assertThat(rebuilt.watch(session.id).events()).isEqualTo(before);
    }
  }

  @Test
  void withoutItsBlobStoreWorkGoesOnSaysSoAndIsSavedLater() throws IOException {
    try (Machine machine = new Machine(directory)) {
      Server server = machine.configure("blobs: {directory: ../share/blobs}").serve();
      Watched session = server.start(NewSession.of("demo").withApprovals("allow"));
      session.turn("one");
      Path share = machine.home.resolve("share");
      Path away = Files.move(share, machine.home.resolve("away"));
      Files.createFile(share);

      assertThat(server.client.status().problems())
          .singleElement()
          .asString()
          .contains("blob_store_error", "share/blobs");
      assertThat(server.post("/v1/blobs", "x").text("detail")).contains("share/blobs");
      assertThat(session.turn("two").status()).isEqualTo(TurnStatus.SUCCEEDED);
      assertThat(session.all(Notice.class).toString()).contains("No checkpoint was saved");

      Files.delete(share);
      Files.move(away, share);
      assertThat(machine.drover("status").succeeds()).contains("✓");
      assertThat(machine.drover("fork", session.id.value()).finish().err())
          .contains("The fork lacks turn");
      session.turn("three");
      assertThat(machine.drover("fork", session.id.value()).finish().err()).isEmpty();
      assertThat(
              server
                  .fork(session, Json.convert(Json.object(), NewFork.class))
                  .file("drover-demo.md"))
          .contains("one", "two", "three");
    }
  }

  @Test
  void aStartWithoutTheBlobStoreBeginsNoOtherAndLosesNothing() throws IOException {
    try (Machine machine = new Machine(directory)) {
      Server before = machine.configure("blobs: {directory: ../share/blobs}").serve();
      Watched session = before.start(NewSession.of("demo").withApprovals("allow"));
      session.turn("one");
      before.process.close();
      Path share = machine.home.resolve("share");
      Path away = Files.move(share, machine.home.resolve("away"));

      Server server = machine.serve();
      Watched again = server.watch(session.id);
      assertThat(server.client.status().problems())
          .singleElement()
          .asString()
          .contains("gone or empty", "blob-directory");
      assertThat(again.turn("two").status()).isEqualTo(TurnStatus.SUCCEEDED);
      assertThat(share).doesNotExist();

      Files.move(away, share);
      assertThat(machine.drover("status").succeeds()).contains("✓");
      again.turn("three");
      assertThat(
              server.fork(again, Json.convert(Json.object(), NewFork.class)).file("drover-demo.md"))
          .contains("one", "two", "three");
    }
  }
}
