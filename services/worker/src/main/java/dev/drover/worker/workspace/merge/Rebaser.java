package dev.drover.worker.workspace.merge;

import dev.drover.model.DroverException;
import dev.drover.model.api.RebaseConflicts;
import dev.drover.model.api.RebaseResult;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.disk.FileNames;
import dev.drover.worker.workspace.copy.LocalCopy;
import dev.drover.worker.workspace.copy.PreparedCopy;
import dev.drover.worker.workspace.diff.CurrentBase;
import dev.drover.worker.workspace.publish.PathList;
import dev.drover.worker.workspace.publish.UnfinishedWork;
import dev.drover.worker.workspace.worktree.WorktreeUpkeep;
import java.nio.file.Files;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The steps of a rebase that change the workspace. No turn may run meanwhile, and the commands
 * should not be ones that can be cancelled.
 */
public final class Rebaser {
  private final PreparedCopy workspace;
  private final Checkout checkout;
  private final BooleanSupplier isAllSaved;

  /** {@code isAllSaved} says whether the blob store holds all of the copy as it now is. */
  public Rebaser(PreparedCopy workspace, BooleanSupplier isAllSaved) {
    this.workspace = workspace;
    this.checkout = new Checkout(workspace);
    this.isAllSaved = isAllSaved;
  }

  /** Whether a rebase may have conflicts. It runs no git, as every turn's end asks. */
  public static boolean mayBeConflicted(LocalCopy copy) {
    return Files.exists(WorktreeUpkeep.gitDirectoryOf(copy).resolve(RebaseRefs.CONFLICTED));
  }

  /** The files that still have markers. It changes nothing, so a turn may be running. */
  public static Optional<RebaseConflicts> conflictsIn(PreparedCopy workspace) {
    if (!mayBeConflicted(workspace.copy())) {
      return Optional.empty();
    }
    Checkout checkout = new Checkout(workspace);
    return ConflictedRebase.in(checkout)
        .map(
            rebase ->
                new RebaseConflicts(
                    rebase.name(), shown(rebase.unresolvedIn(checkout, checkout.writeFiles()))))
        .filter(left -> !left.paths().isEmpty());
  }

  /** Ends a rebase whose markers are gone. The caller saves a checkpoint next. */
  public static void concludeIfResolved(PreparedCopy workspace) {
    Checkout checkout = new Checkout(workspace);
    ConflictedRebase.in(checkout).ifPresent(rebase -> conclude(checkout, rebase, null));
  }

  /** If any step fails, the workspace is put back as it was. */
  public RebaseResult apply(RebasePlan plan) {
    MergeLog log = readLog();
    boolean wasAllSaved = isAllSaved.getAsBoolean();
    BeforeRebase before = BeforeRebase.of(checkout, plan.base);
    FileMerger merger = new FileMerger(checkout, plan.onto.name(), plan.replay.tip());
    checkMayApply(plan, before, merger);
    try {
      List<String> conflicts = change(plan, before, merger.merge(plan.mergeBases, before.files()));
      List<String> refs = Stream.ofNullable(plan.onto.trackingRef()).toList();
      new SavedMerge(workspace).save(log, log, refs, wasAllSaved);
      return resultOf(plan.onto.name(), plan.onto.commit(), conflicts, true);
    } catch (DroverException e) {
      String files = checkout.writeFiles();
      // A person may have saved a file from a terminal meanwhile.
      String message = checkout.message("Save the files before taking back a failed rebase");
      checkout.setRef(RebaseRefs.KEPT, checkout.commit(files, List.of(), message, null));
      before.restore(checkout, withoutUnignored(before, plan.replay.tip(), files), files);
      throw e;
    }
  }

  /**
   * Ends a rebase whose markers are gone. Returns the one that still has some.
   *
   * @param date of the commits; by default, now
   */
  public Optional<RebaseResult> conflictsLeft(@Nullable Instant date) {
    return ConflictedRebase.in(checkout)
        .flatMap(
            rebase -> {
              MergeLog log = readLog();
              boolean wasAllSaved = isAllSaved.getAsBoolean();
              List<String> left = conclude(checkout, rebase, date);
              if (!left.isEmpty()) {
                return Optional.of(resultOf(rebase.name(), rebase.onto(), left, false));
              }
              new SavedMerge(workspace).save(log, log, List.of(), wasAllSaved);
              return Optional.empty();
            });
  }

  /** Refuses while a rebase has not been concluded. */
  public void checkNoneIsConflicted() {
    ConflictedRebase.in(checkout)
        .ifPresent(
            rebase -> {
              List<String> left = rebase.unresolvedIn(checkout, checkout.writeFiles());
              throw ErrorCode.CONFLICT.exception(
                  left.isEmpty()
                      ? "The rebase onto %s ends with the turn that is running. Wait for that."
                          .formatted(rebase.name())
                      : "The rebase onto %s has left conflicts in %s. Have those files edited until no conflict marker is left, or abort the rebase."
                          .formatted(rebase.name(), PathList.of(left)));
            });
  }

  public RebaseResult abort() {
    ConflictedRebase rebase =
        ConflictedRebase.in(checkout)
            .orElseThrow(
                () ->
                    ErrorCode.CONFLICT.exception(
                        "No rebase has conflicts, so there is none to give up. To undo one that has ended, rewind the files to an earlier turn."));
    new UnfinishedWork(checkout.git).checkSettled();
    MergeLog log = readLog();
    boolean wasAllSaved = isAllSaved.getAsBoolean();
    String kept = rebase.abort(checkout).orElse(null);
    new SavedMerge(workspace).save(log, log, List.of(), wasAllSaved);
    String base = checkout.git.commitOf(CurrentBase.REBASED_ONTO).orElse(null);
    return new RebaseResult(rebase.name(), base, List.of(), true, kept, null);
  }

  /** Returns the files that are unresolved, and then changes nothing. */
  private static List<String> conclude(
      Checkout checkout, ConflictedRebase rebase, @Nullable Instant date) {
    String files = checkout.writeFiles();
    List<String> left = rebase.unresolvedIn(checkout, files);
    if (left.isEmpty()) {
      new UnfinishedWork(checkout.git).checkSettled();
      rebase.conclude(checkout, files, date);
    }
    return left;
  }

  private void checkMayApply(RebasePlan plan, BeforeRebase before, FileMerger merger) {
    String name = plan.onto.name();
    if (!Objects.equals(before.head(), plan.head)) {
      throw ErrorCode.CONFLICT.exception(
          "Something has committed in the workspace meanwhile, so nothing was rebased. Try again.");
    }
    List<String> moved = merger.movedSubmodules(plan.mergeBases.get(0), before.files());
    if (!moved.isEmpty()) {
      throw ErrorCode.CONFLICT.exception(
          "%s moves the submodule %s, and Drover does not fetch submodules for a rebase. Start a new session from there."
              .formatted(name, PathList.of(moved)));
    }
    List<String> ignored = merger.ignoredInTheWay(plan.mergeBases.get(0), before.files());
    if (!ignored.isEmpty()) {
      throw ErrorCode.CONFLICT.exception(
          "%s adds %s, where the workspace has ignored files that would be lost. Have those moved or deleted."
              .formatted(name, PathList.of(ignored)));
    }
  }

  /** Brings HEAD and the index to the merged files. Returns those that have conflicts. */
  private List<String> change(RebasePlan plan, BeforeRebase before, boolean isClean) {
    String onto = plan.onto.commit();
    String files =
        isClean
            ? checkout.git.run("write-tree")
            : withoutUnignored(before, plan.replay.tip(), checkout.writeFiles());
    // By way of the work as it was, which the reflog then keeps.
    checkout.moveHead(before.files(), "drover rebase (start)");
    checkout.setRef(CurrentBase.REBASED_ONTO, onto);
    if (isClean) {
      // A commit can have a conflict that later work has made go away.
      CommitReplayer.Replay replay =
          plan.replay.isWhole()
              ? plan.replay
              : new CommitReplayer(checkout, plan.base, plan.head, onto, null).resolvedAs(files);
      before.continueAt(checkout, replay, files);
      return List.of();
    }
    ConflictedRebase rebase =
        new ConflictedRebase(checkout.session, plan.onto.name(), onto, before);
    rebase.begin(checkout, files);
    return conclude(checkout, rebase, null);
  }

  /** Leaves out what shows only since the merge has changed a .gitignore. An abort spares that. */
  private String withoutUnignored(BeforeRebase before, String merged, String files) {
    Set<String> known = new HashSet<>(FileNames.split(checkout.git.bytes("ls-files", "-z")));
    checkout.changes(before.files(), merged).forEach(change -> known.add(change.path()));
    List<String> removals =
        checkout.changes(before.files(), files, "--diff-filter=A").stream()
            .map(Checkout.Change::path)
            // Git names the session in a file that it sets aside.
            .filter(path -> !known.contains(path) && !path.contains("(" + checkout.session + ")"))
            .map(path -> Checkout.removal(path, files))
            .toList();
    return removals.isEmpty() ? files : checkout.edited(files, removals);
  }

  private MergeLog readLog() {
    return MergeLog.read(workspace.store(), checkout.session);
  }

  private static RebaseResult resultOf(
      String name, String base, List<String> conflicts, boolean changed) {
    return new RebaseResult(name, base, shown(conflicts), changed, null, null);
  }

  private static List<String> shown(List<String> conflicts) {
    return conflicts.stream().limit(RebaseResult.MAX_CONFLICTS).map(FileNames::display).toList();
  }
}
