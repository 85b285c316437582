package dev.drover.worker.workspace.worktree;

import dev.drover.model.DroverException;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.platform.disk.Disk;
import dev.drover.worker.workspace.copy.LocalCopy;
import dev.drover.worker.workspace.git.CommandRunner;
import dev.drover.worker.workspace.git.Git;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Keeps the target branch of a worktree session that has a repository of its own level with the
 * user's, so that {@code git rebase main} means what it does in a linked worktree.
 */
final class TargetBranch {
  /**
   * What a ref's reflog says of such an update. A ref whose last entry says anything else is the
   * session's, and that holds after a restore too.
   */
  private static final String REFLOG_MESSAGE = "drover: follow the user's repository";

  /** What the target adds to the base is in every checkpoint, and must leave room for the work. */
  static final long MAX_BYTES = 128L << 20;

  /** The content of {@code target.json}: the user's refs, as they were last dealt with. */
  private record Followed(Map<String, String> refs) {}

  private final LocalCopy copy;
  private final UserRepository user;
  private final CommandRunner commands;
  private final Git session;
  private final UserCommits commits;
  private final String base;
  private final String target;

  TargetBranch(
      LocalCopy copy, UserRepository user, CommandRunner commands, String base, String target) {
    this.copy = copy;
    this.user = user;
    this.commands = commands;
    this.session = Git.in(copy.work(), commands).with("GIT_CEILING_DIRECTORIES", copy.root);
    this.commits = new UserCommits(copy, user, commands, base);
    this.base = base;
    this.target = target;
  }

  /** The branch, and its remote-tracking ref. */
  static List<String> refsOf(String target) {
    return List.of("refs/heads/" + target, "refs/remotes/origin/" + target);
  }

  /** The reflog of a ref that follows the user's. {@code earlier} is kept if it says the same. */
  static String reflogFor(String tip, String earlier) {
    if (Reflog.parse(earlier).stream()
        .map(entry -> entry.to() + entry.message())
        .toList()
        .equals(List.of(tip + REFLOG_MESSAGE))) {
      return earlier;
    }
    // The system's clock, since git expires entries by it.
    long now = Instant.now().getEpochSecond();
    String stamp = "Drover <drover@localhost> " + now + " +0000";
    return Reflog.format(List.of(new Reflog.Entry(tip, stamp, now, REFLOG_MESSAGE)));
  }

  /** What the revisions need, unless that is too much to carry. */
  static Optional<ObjectCopier.Selection> select(
      UserRepository user, ObjectCopier objects, Collection<String> revisions) {
    try {
      return Optional.of(objects.select(ObjectCopier.reachable(user.git, revisions)))
          .filter(selection -> selection.storedBytes() <= MAX_BYTES);
    } catch (DroverException e) {
      if (ErrorCode.TOO_LARGE.matches(e)) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** Returns a warning if the branch has to stay behind. */
  Optional<String> follow() {
    Map<String, String> users = tipsIn(user.git);
    Map<String, String> followed = new TreeMap<>(followed());
    // An agent may have put another repository in the place of this one.
    if (users.equals(followed) || session.commitOf(base).isEmpty()) {
      return Optional.empty();
    }
    Map<String, String> own = tipsIn(session);
    Map<String, String> due = new TreeMap<>();
    followed.keySet().retainAll(users.keySet());
    users.forEach(
        (ref, tip) -> {
          // A branch that is checked out is looked at again before the next turn.
          if (!tip.equals(followed.get(ref)) && !isCheckedOut(ref)) {
            if (own.containsKey(ref) ? isUnmoved(ref) : !followed.containsKey(ref)) {
              due.put(ref, tip);
            }
            followed.put(ref, tip);
          }
        });
    boolean isLevel = due.isEmpty() || commits.copy(due.values(), own.values());
    if (isLevel) {
      due.forEach(
          (ref, tip) ->
              session.run(
                  "update-ref",
                  "--create-reflog",
                  "-m",
                  REFLOG_MESSAGE,
                  ref,
                  tip,
                  own.getOrDefault(ref, "")));
    }
    Disk.writeAtomically(file(), Json.bytes(new Followed(followed)), false);
    return isLevel
        ? Optional.empty()
        : Optional.of(
            "The branch '%s' is over %d MiB ahead of this session, which does not get its new commits. Start a session from that branch to work with them."
                .formatted(target, MAX_BYTES >> 20));
  }

  private Map<String, String> tipsIn(Git git) {
    List<String> refs = refsOf(target);
    Map<String, String> tips = new TreeMap<>();
    git.run("for-each-ref", "--format=%(objectname) %(refname)", refs.get(0), refs.get(1))
        .lines()
        .map(line -> line.split(" ", 2))
        .filter(fields -> fields[0].matches("\\p{XDigit}+") && refs.contains(fields[1]))
        .forEach(fields -> tips.put(fields[1], fields[0]));
    return tips;
  }

  private boolean isUnmoved(String ref) {
    return session
        .ask("log", "--walk-reflogs", "-1", "--no-show-signature", "--format=%gs", ref, "--")
        .equals(Optional.of(REFLOG_MESSAGE));
  }

  /** A branch that is being rebased counts, though HEAD is detached meanwhile. */
  private boolean isCheckedOut(String ref) {
    return session
            .run("worktree", "list", "--porcelain")
            .lines()
            .anyMatch(("branch " + ref)::equals)
        || Stream.of("rebase-merge/head-name", "rebase-apply/head-name")
            .map(name -> GitFiles.read(commands.checked(gitDirectory().resolve(name))))
            .anyMatch(GitFiles.asBytes(ref + "\n")::equals);
  }

  private Map<String, String> followed() {
    return Files.exists(file()) ? Json.read(Disk.read(file()), Followed.class).refs() : Map.of();
  }

  private Path gitDirectory() {
    return copy.work().resolve(".git");
  }

  private Path file() {
    return copy.worktreeState().resolve("target.json");
  }
}
