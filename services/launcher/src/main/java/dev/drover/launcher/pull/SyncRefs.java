package dev.drover.launcher.pull;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.launcher.local.LocalGit;
import dev.drover.model.Ids;
import dev.drover.model.SessionId;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What one worktree remembers of one session, in refs under {@code refs/drover}. They also keep
 * whatever a pull replaces within git's reach.
 */
final class SyncRefs {
  /** The files that the two last had in common, on top of the session's HEAD of that time. */
  private static final String FILES = "files";

  /**
   * Files whose agent settings the user has written or approved, on top of the last HEAD that did
   * not come from the session.
   */
  private static final String OWN = "own";

  /** A blob that tells which turns the last pull of the conversation brought. */
  private static final String TURNS = "turns";

  private final LocalGit git;
  private final String prefix;

  /** A commit that Drover has made of some files, and the commit below it. */
  record Point(String commit, @Nullable String parent) {}

  SyncRefs(Checkout checkout, SessionId session) {
    String worktree =
        checkout.gitDirectory().equals(checkout.commonDirectory())
            ? "main"
            : Ids.digest(String.valueOf(checkout.gitDirectory().getFileName()));
    this.prefix = "refs/drover/%s/%s/".formatted(session, worktree);
    this.git =
        checkout
            .git()
            .with("GIT_AUTHOR_NAME", "Drover")
            .with("GIT_AUTHOR_EMAIL", "drover@localhost")
            .with("GIT_COMMITTER_NAME", "Drover")
            .with("GIT_COMMITTER_EMAIL", "drover@localhost");
  }

  String filesRef() {
    return prefix + FILES;
  }

  Optional<Point> files() {
    return read(FILES);
  }

  Optional<Point> own() {
    return read(OWN);
  }

  Optional<String> turns() {
    return git.ask("cat-file", "blob", prefix + TURNS);
  }

  /** {@code files} is a tree or a commit. */
  void setFiles(String files, @Nullable String sessionsHead) {
    write(FILES, files, sessionsHead, "The files of a Drover session");
  }

  /** {@code files} is a tree or a commit, or absent for none. */
  void setOwn(@Nullable String files, @Nullable String usersHead) {
    write(
        OWN,
        files == null ? git.line("mktree") : files,
        usersHead,
        "The files that a Drover session is compared with");
  }

  void setTurns(String mark) {
    String blob = new String(git.run(mark.getBytes(UTF_8), "hash-object", "-w", "--stdin"), UTF_8);
    git.line("update-ref", prefix + TURNS, blob.strip());
  }

  private Optional<Point> read(String name) {
    return git.commitOf(prefix + name)
        .map(commit -> new Point(commit, git.commitOf(commit + "^").orElse(null)));
  }

  private void write(String name, String files, @Nullable String parent, String message) {
    String tree = git.line("rev-parse", files + "^{tree}");
    boolean isSame =
        read(name)
            .filter(old -> Objects.equals(old.parent(), parent))
            .filter(old -> git.line("rev-parse", old.commit() + "^{tree}").equals(tree))
            .isPresent();
    if (!isSame) {
      List<String> command =
          new ArrayList<>(List.of("commit-tree", "--no-gpg-sign", "-m", message, tree));
      if (parent != null) {
        command.addAll(List.of("-p", parent));
      }
      git.line(
          "update-ref",
          "--create-reflog",
          "-m",
          "drover",
          prefix + name,
          git.line(command.toArray(String[]::new)));
    }
  }
}
