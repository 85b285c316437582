package dev.drover.worker.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.model.CheckpointId;
import dev.drover.model.api.SessionWork;
import dev.drover.model.event.Workspace;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.worker.workspace.copy.ConversationFiles;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.Test;

/** A pull from a worker that has never had the session. */
class PullElsewhereTest extends PublishingFixture {
  private static final String ID = "0123456789abcdef-one";

  @Test
  void theCheckpointGivesTheCommitsTheFilesAndOnlyThatConversation() throws IOException {
    start(Workspace.Kind.CLONE);
    String head =
        asAgent("echo two >a.txt; git commit -qam second; echo loose >new; git rev-parse HEAD");
    String other = ID.replace("one", "two");
    worker.sh(
        worker.home, "mkdir state; cd state; echo mine >%s; touch %s key".formatted(ID, other));
    ConversationFiles both =
        new ConversationFiles(
            List.of("state"), ID, List.of(new ConversationFiles(List.of("state"), other)));
    worker.at(requests -> requests.save(CheckpointId.parse("1-1"), both, event -> {}));
    Path before = worker.work;
    worker.close();
    worker = new WorkerDisk(directory, "second", 8 << 20);

    SessionWork work = pull(ID);

    Disk.writeAtomically(user.resolve(".git/pulled"), worker.blobs.read(work.pack()), false);
    assertThat(
            asUser(
                "git unpack-objects --strict <.git/pulled; git rev-parse %1$s^; git show %1$s:new"
                    .formatted(work.files())))
        .isEqualTo(head + "loose\n");
    assertThat(work.conversation().directory()).isEqualTo(before.toString());
    try (ZipInputStream zip =
        new ZipInputStream(
            new ByteArrayInputStream(worker.blobs.read(work.conversation().archive())))) {
      assertThat(zip.getNextEntry().getName()).isEqualTo("state/" + ID);
      assertThat(zip.readAllBytes()).asString(UTF_8).isEqualTo("mine\n");
      assertThat(zip.getNextEntry()).isNull();
    }
    assertThatThrownBy(() -> pull("unknown")).hasMessageContaining("no files of a conversation");
  }

  private SessionWork pull(String conversation) {
    WorkerRequest.Pull request =
        new WorkerRequest.Pull(
            WorkerDisk.siteOf(workspace, "1-1"),
            List.of(),
            new WorkerRequest.Pull.Memory("bot", conversation));
    return (SessionWork) worker.at(requests -> requests.answer(request));
  }
}
