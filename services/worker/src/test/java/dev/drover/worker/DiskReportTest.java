package dev.drover.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.drover.agent.process.ProcessEngine;
import dev.drover.model.Ids;
import dev.drover.model.json.Json;
import dev.drover.platform.Resources;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.blobs.DirectoryStore;
import dev.drover.platform.config.Retention;
import dev.drover.platform.config.WorkspaceSettings;
import dev.drover.platform.kafka.Topics;
import dev.drover.worker.workspace.Workspaces;
import java.nio.file.Path;
import java.time.Instant;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DiskReportTest {
  private final Resources resources = new Resources();
  @TempDir Path directory;
  private Instant now = Instant.EPOCH;
  private DiskReport report;

  @BeforeEach
  void open() {
    Workspaces workspaces =
        resources.add(
            new Workspaces(
                "w",
                WorkspaceSettings.DEFAULT,
                directory,
                new Blobs(new DirectoryStore(directory)),
                resources.add(ProcessEngine.create(Ids.random())),
                () -> true));
    report =
        resources.add(
            new DiskReport(workspaces, Retention.DEFAULT, session -> false, () -> now, () -> {}));
  }

  @AfterEach
  void close() {
    resources.close();
  }

  @Test
  void aPathIsReportedForTenSeconds() {
    report.look(directory.toString());
    now = now.plusSeconds(10);
    assertThat(report.paths()).containsOnly(entry(directory.toString(), true));

    now = now.plusSeconds(1);
    assertThat(report.paths()).isEmpty();
  }

  @Test
  void noPathsOfOneSessionMakeTheHeartbeatTooLargeOrUnreadable() {
    report.look("/half-a-character-\ud83d");
    IntStream.range(0, 100).forEach(i -> report.look("/" + i + "語".repeat(4000)));
    report.look(directory.toString());

    byte[] json = Json.bytes(report.paths());
    assertThat(json.length).isLessThan(Topics.MAX_RECORD_BYTES / 2);
    assertThat(Json.parseObject(json).path(directory.toString()).asBoolean()).isTrue();
  }
}
