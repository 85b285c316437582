package dev.drover.worker.workspace.pull;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.SessionId;
import dev.drover.model.api.SessionWork;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.worker.workspace.copy.PreparedCopy;
import dev.drover.worker.workspace.git.Git;
import dev.drover.worker.workspace.merge.Rebaser;
import dev.drover.worker.workspace.publish.LfsContent;
import dev.drover.worker.workspace.publish.PathList;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Answers one request to pull. The caller deletes the copy's temporary directory afterwards. */
public final class WorkPacker {
  private final PreparedCopy workspace;
  private final Blobs blobs;

  public WorkPacker(PreparedCopy workspace, Blobs blobs) {
    this.workspace = workspace;
    this.blobs = blobs;
  }

  public SessionWork pack(WorkerRequest.Pull request) {
    SessionId session = workspace.copy().session;
    // First, as it empties the temporary directory too.
    List<String> conflicts = conflicts(workspace).toList();
    Path temporary = workspace.copy().emptyTemporary();
    Downloads downloads = new Downloads(blobs, session);
    SessionWork.AgentMemory memory =
        new ConversationPacker(workspace, downloads).pack(request, temporary).orElse(null);

    Snapshot snapshot = Snapshot.take(workspace, request.have(), temporary);
    Git git = snapshot.git();
    List<String> shared = snapshot.head() == null ? List.of() : commitsAmong(git, request.have());
    List<String> excluded = shared.stream().map(commit -> "^" + commit).toList();
    Path pack = temporary.resolve("pack");
    git.withInput(linesOf(Stream.concat(Stream.of(snapshot.commit()), excluded.stream())))
        .runInto(pack, "pack-objects", "--quiet", "--revs", "--delta-base-offset", "--stdout");
    Map<String, Path> lfs =
        new LfsContent(git).contentIn(snapshot.commit(), excluded, List.of(snapshot.lfsStorage()));
    Path ignored = temporary.resolve("ignored");
    LeftBehind.listFiles(git, snapshot.commit(), ignored);
    return new SessionWork(
        snapshot.head(),
        snapshot.commit(),
        shared.isEmpty() && (snapshot.head() == null || workspace.metadata().base() == null),
        git.run("rev-parse", "--is-shallow-repository").equals("true"),
        snapshot.subdirectory(),
        downloads.file("git objects", "application/x-git-packed-objects", pack),
        lfs.isEmpty() ? null : downloads.zip("LFS files", lfs),
        ignored.toFile().length() == 0
            ? null
            : downloads.file("names of ignored files", "application/octet-stream", ignored),
        snapshot.withheld(),
        Stream.concat(conflicts.stream(), LeftBehind.in(git, snapshot.commit()).stream())
            .map(git.secrets()::redact)
            .toList(),
        memory);
  }

  private static Stream<String> conflicts(PreparedCopy workspace) {
    return Rebaser.conflictsIn(workspace).stream()
        .map(
            left ->
                "A rebase onto %s has left conflict markers in %s. Until they are gone, the session's commits come as uncommitted work."
                    .formatted(left.onto(), PathList.of(left.paths())));
  }

  private static List<String> commitsAmong(Git git, List<String> ids) {
    return git.withInput(linesOf(ids.stream()))
        .run("cat-file", "--batch-check=%(objecttype) %(objectname)")
        .lines()
        .filter(line -> line.startsWith("commit "))
        .map(line -> line.substring("commit ".length()))
        // In a repository of SHA-256, an id of SHA-1 would pass for an abbreviation.
        .filter(ids::contains)
        .toList();
  }

  private static byte[] linesOf(Stream<String> lines) {
    return lines.map(line -> line + "\n").collect(Collectors.joining()).getBytes(UTF_8);
  }
}
