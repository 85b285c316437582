package dev.drover.worker.workspace.pull;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNullElse;

import dev.drover.model.Ids;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.diff.Difference;
import dev.drover.platform.diff.QuotedPaths;
import dev.drover.platform.diff.Version;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.FileNames;
import dev.drover.worker.redact.Secrets;
import dev.drover.worker.workspace.copy.PreparedCopy;
import dev.drover.worker.workspace.diff.WorkingTree;
import dev.drover.worker.workspace.git.Git;
import dev.drover.worker.workspace.publish.CommitWriter;
import dev.drover.worker.workspace.publish.LfsContent;
import dev.drover.worker.workspace.publish.PathList;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A workspace's files as a commit on top of its HEAD. The new objects are in a temporary directory,
 * which borrows from the workspace's repository.
 *
 * @param git runs at the top of the repository, and sees those objects
 * @param lfsStorage has the LFS content of the uncommitted files
 * @param withheld the uncommitted files that hold a secret. The commit lacks their changes.
 */
record Snapshot(
    Git git,
    @Nullable String head,
    String commit,
    String subdirectory,
    Path lfsStorage,
    List<String> withheld) {
  private static final int MAX_WITHHELD = 100;
  private static final int SHA_256_DIGITS = 64;

  /** A workspace with no repository gets the kind of ids that the caller {@code has}. */
  static Snapshot take(PreparedCopy workspace, List<String> has, Path temporary) {
    Git own = workspace.git().with("GIT_NO_REPLACE_OBJECTS", 1);
    Git repository = own.hasRepository() ? borrowing(own, temporary) : standIn(own, has, temporary);
    String head = repository.commitOf("HEAD").orElse(null);
    Path lfsStorage = temporary.resolve("lfs");
    String tree =
        WorkingTree.toCommit(
                new LfsContent(repository)
                    .withFilter()
                    .withSetting("lfs.storage", lfsStorage.toString()),
                temporary)
            .write();
    Git git = repository.at(WorkingTree.topOf(repository));
    List<Difference> withheld = withSecrets(git, head, tree);
    return new Snapshot(
        git,
        head,
        commit(git, head, without(withheld, tree, git, temporary)),
        repository.run("rev-parse", "--show-prefix").replaceFirst("/$", ""),
        lfsStorage,
        withheld.stream().map(Difference::path).toList());
  }

  private static Git borrowing(Git git, Path temporary) {
    return git.with(
            "GIT_ALTERNATE_OBJECT_DIRECTORIES",
            QuotedPaths.quote(FileNames.of(git.pathOf("objects"))))
        .with("GIT_OBJECT_DIRECTORY", Disk.privateDirectory(temporary.resolve("objects")));
  }

  private static Git standIn(Git git, List<String> has, Path temporary) {
    Git empty =
        git.with("GIT_DIR", temporary.resolve("repository")).with("GIT_WORK_TREE", git.directory());
    boolean isSha256 = has.stream().anyMatch(id -> id.length() == SHA_256_DIGITS);
    empty.run(
        "init", "--quiet", "--template=", "--object-format=" + (isSha256 ? "sha256" : "sha1"));
    return empty;
  }

  /** A mask in place of a secret would overwrite the real value in the user's own copy. */
  private static List<Difference> withSecrets(Git git, @Nullable String head, String tree) {
    if (git.secrets().isEmpty()) {
      return List.of();
    }
    List<String> fields =
        FileNames.split(
            git.bytes("diff-tree", "-r", "-z", head == null ? git.run("mktree") : head, tree));
    List<Difference> found = new ArrayList<>();
    for (int i = 0; i < fields.size(); i += 2) {
      Difference change = Difference.parse(fields.get(i), fields.get(i + 1));
      if (holdsSecret(FileNames.resolve(git.directory(), change.path()), git.secrets())) {
        found.add(change);
      }
    }
    if (found.size() > MAX_WITHHELD) {
      throw ErrorCode.TOO_LARGE.exception(
          "Over %d uncommitted files hold a secret, among them %s. Have them removed or ignored."
              .formatted(
                  MAX_WITHHELD,
                  git.secrets()
                      .redact(PathList.of(found.stream().map(Difference::path).toList()))));
    }
    return found;
  }

  private static boolean holdsSecret(Path file, Secrets secrets) {
    if (!Files.isRegularFile(file, NOFOLLOW_LINKS)) {
      return false;
    }
    MessageDigest plain = Ids.sha256();
    MessageDigest masked = Ids.sha256();
    try (InputStream in =
        new DigestInputStream(Files.newInputStream(file, NOFOLLOW_LINKS), plain)) {
      new DigestInputStream(secrets.mask(in), masked).transferTo(OutputStream.nullOutputStream());
    } catch (IOException e) {
      throw Disk.failure("read", file, e);
    }
    return !MessageDigest.isEqual(plain.digest(), masked.digest());
  }

  private static String without(List<Difference> changes, String tree, Git git, Path temporary) {
    if (changes.isEmpty()) {
      return tree;
    }
    Git index =
        git.with("GIT_INDEX_FILE", temporary.resolve("index"))
            .withSetting("core.splitIndex", "false");
    index.run("read-tree", tree);
    Version none = new Version("0", "0".repeat(tree.length()));
    List<String> entries = new ArrayList<>();
    for (Difference change : changes) {
      Version committed = requireNonNullElse(change.from(), none);
      entries.add(committed.mode() + " " + committed.id() + "\t" + change.path());
    }
    index.withInput(FileNames.join(entries)).run("update-index", "-z", "--index-info");
    return index.run("write-tree", "--missing-ok");
  }

  private static String commit(Git git, @Nullable String head, String tree) {
    List<String> command =
        new ArrayList<>(List.of("commit-tree", "--no-gpg-sign", "-m", "The session's files", tree));
    if (head != null) {
      command.addAll(List.of("-p", head));
    }
    return CommitWriter.committer(git, null).run(command.toArray(String[]::new));
  }
}
