package dev.drover.launcher.pull;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.drover.launcher.local.LocalGit;
import dev.drover.launcher.program.UsageException;
import dev.drover.model.Text;
import dev.drover.model.api.SessionWork;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.diff.Version;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Compares a checkout with a session's work, which is in quarantine, and plans or refuses. */
final class PullPlanner {
  private final Checkout checkout;
  private final boolean isNew;
  private final Intake intake;
  private final LocalGit git;
  private final SessionWork work;
  private final Pull.Request request;

  /**
   * @param isNew the checkout has just been made, and has no files
   */
  PullPlanner(
      Checkout checkout, boolean isNew, Intake intake, SessionWork work, Pull.Request request) {
    this.checkout = checkout;
    this.isNew = isNew;
    this.intake = intake;
    this.git = intake.git();
    this.work = work;
    this.request = request;
  }

  PullPlan plan(LfsStore lfs, Map<String, String> environment) {
    Tree pulled = intake.checkedTree(work.files());
    Optional<SyncRefs> earlier = earlierSync();
    Optional<SyncRefs.Point> shared = earlier.flatMap(SyncRefs::files);
    Optional<SyncRefs.Point> own = earlier.flatMap(SyncRefs::own);
    String head = checkout.head().orElse(null);
    HeadMove.Heads heads =
        new HeadMove.Heads(
            isNew ? null : head,
            checkout.isPlain() ? null : work.head(),
            shared.map(SyncRefs.Point::parent).orElse(null),
            own.map(SyncRefs.Point::parent).orElse(null),
            shared.isPresent());
    String branch = newBranch();
    HeadMove move = HeadMove.decide(git, heads, branch != null);

    String committedId = move == HeadMove.AHEAD ? heads.session() : heads.user();
    Tree committed = Tree.of(git, committedId);
    GitsOwnFiles gits = new GitsOwnFiles(checkout, pulled, environment);
    // A new worktree gets the user's own hooks and settings, where it would get the session's.
    Tree wanted = isNew ? pulled.taking(gits::has, Tree.of(git, head)) : pulled;
    FilePlan.Sides sides =
        new FilePlan.Sides(
            wanted, committed, shared.map(point -> Tree.of(git, point.commit())).orElse(committed));
    IndexPlan index =
        IndexPlan.of(committed, move.moves() ? intake.checkedTree(work.head()) : committed);

    LocalFiles disk = new LocalFiles(checkout);
    Set<String> inQuestion = sides.inQuestion();
    Map<String, LocalFile> local = disk.read(Sets.union(inQuestion, index.paths()));
    forgetNamesakes(local, sides);
    SortedSet<String> heldBack = new TreeSet<>(wanted.differencesFrom(pulled));
    Map<String, LocalFile> open = new HashMap<>(Maps.filterKeys(local, inQuestion::contains));
    if (!isNew) {
      work.withheld().forEach(open::remove);
      open.forEach(
          (path, file) -> {
            if (!file.is(wanted.fileAt(path)) && gits.has(path)) {
              heldBack.add(path);
            }
          });
      open.keySet().removeAll(heldBack);
    }
    Tree staged = disk.staged();
    FilePlan files = FilePlan.of(sides, open, staged, disk::inTheWayOf);
    refuse(Sets.union(files.conflicts(), index.conflicts(staged, sides, local, disk.emptyId())));

    return new PullPlan(
        heads,
        move,
        branch,
        own.map(SyncRefs.Point::commit).orElse(isNew ? head : committedId),
        own.isPresent() && heads.userHasAddedNone(git) ? heads.lastOwn() : head,
        sides,
        local,
        files,
        index,
        NewContent.of(files.writes(), work.files(), checkout, intake, lfs),
        heldBack,
        movedSubmodules(sides));
  }

  /** A fork goes on from what its original had in common with the checkout. */
  private Optional<SyncRefs> earlierSync() {
    return request
        .sessions()
        .map(session -> new SyncRefs(checkout, session))
        .filter(refs -> !isNew && refs.own().isPresent())
        .findFirst();
  }

  /** Absent if none is asked for, or if it is checked out already. */
  private @Nullable String newBranch() {
    String name = request.branch();
    if (name == null
        || (checkout.head().isPresent() && checkout.branch().equals(Optional.of(name)))) {
      return null;
    }
    if (name.startsWith("-")
        || name.equals("HEAD")
        || git.ask("check-ref-format", "refs/heads/" + name).isEmpty()) {
      throw new UsageException(
          "Git takes no branch named '%s'.".formatted(Text.oneLine(name, 100)));
    }
    List<String> taken =
        git.lines(List.of(), "for-each-ref", "--format=%(refname:strip=2)", "refs/heads").stream()
            .filter(other -> (other + "/").startsWith(name + "/") || name.startsWith(other + "/"))
            .toList();
    if (!taken.isEmpty()) {
      throw ErrorCode.CONFLICT.exception(
          "There is a branch '%s' already. Check it out and pull again, or give --branch another name."
              .formatted(taken.get(0)));
    }
    return name;
  }

  /** Where the disk ignores case, the new name of a renamed file finds the old file. */
  private void forgetNamesakes(Map<String, LocalFile> local, FilePlan.Sides sides) {
    Set<String> leaving = new HashSet<>();
    local.forEach(
        (path, file) -> {
          if (sides.wanted().at(path) == null) {
            leaving.add(GitsOwnFiles.fold(path) + "\n" + file.stamp());
          }
        });
    local.replaceAll(
        (path, file) ->
            sides.wanted().at(path) != null
                    && sides.shared().at(path) == null
                    && leaving.contains(GitsOwnFiles.fold(path) + "\n" + file.stamp())
                ? LocalFile.ABSENT
                : file);
  }

  private static SortedMap<String, String> movedSubmodules(FilePlan.Sides sides) {
    SortedMap<String, String> moved = new TreeMap<>();
    for (String path : sides.inQuestion()) {
      Version version = sides.wanted().at(path);
      if (version != null && version.isGitlink()) {
        moved.put(path, version.id());
      }
    }
    return moved;
  }

  private static void refuse(Set<String> conflicts) {
    if (!conflicts.isEmpty()) {
      throw ErrorCode.CONFLICT.exception(
          "Nothing was pulled, as it would overwrite your own changes to:%s\nMove just those away, pull, and merge your versions by hand. Or pull with --worktree PATH."
              .formatted(Names.some(new TreeSet<>(conflicts))));
    }
  }
}
