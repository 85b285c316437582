package dev.drover.worker.workspace.merge;

import static java.util.Objects.requireNonNull;

import dev.drover.model.DroverException;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.checkpoint.Base;
import dev.drover.platform.disk.FileNames;
import dev.drover.platform.inbox.MergeResult;
import dev.drover.worker.workspace.copy.PreparedCopy;
import dev.drover.worker.workspace.diff.CurrentBase;
import dev.drover.worker.workspace.git.Git;
import dev.drover.worker.workspace.publish.OriginBranches;
import dev.drover.worker.workspace.publish.PathList;
import dev.drover.worker.workspace.publish.UnfinishedWork;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Serves one request to merge origin's branches, or concludes a merge for a publish. No turn may
 * run meanwhile.
 */
public final class OriginMerger {
  private final PreparedCopy workspace;
  private final BooleanSupplier isAllSaved;

  /** {@code isAllSaved} says whether the blob store holds all of the copy as it now is. */
  public OriginMerger(PreparedCopy workspace, BooleanSupplier isAllSaved) {
    this.workspace = workspace;
    this.isAllSaved = isAllSaved;
  }

  public MergeResult merge(OriginBranches origin, String branch, @Nullable String base) {
    Checkout checkout = new Checkout(workspace);
    MergeLog stored = readLog();
    boolean wasAllSaved = isAllSaved.getAsBoolean();
    SavedMerge saved = new SavedMerge(workspace);
    List<String> unresolved = conclude(checkout, stored, null);
    if (!unresolved.isEmpty()) {
      // The request that met the conflicts may have failed to save them.
      saved.save(stored, stored, List.of(), wasAllSaved);
      return again(stored.conflicted(), branch, unresolved);
    }
    new UnfinishedWork(checkout.git).checkSettled();
    Merge merge = new Merge(checkout, origin, stored.withConflicts(null));
    try {
      return merge.make(branch, base);
    } finally {
      // Also if only the branch came in, and its base was refused.
      if (merge.hasBegun) {
        saved.save(stored, merge.log, merge.refs, wasAllSaved);
      }
    }
  }

  /**
   * Commits a merge whose conflicts are resolved, and refuses if a marker is left.
   *
   * @param date of the commit; by default, now
   */
  public void concludeToPublish(@Nullable Instant date) {
    MergeLog stored = readLog();
    if (!workspace.git().hasRepository()) {
      return;
    }
    Checkout checkout = new Checkout(workspace);
    if (stored.conflicted() == null && checkout.pending().isEmpty()) {
      return;
    }
    boolean wasAllSaved = isAllSaved.getAsBoolean();
    List<String> unresolved = conclude(checkout, stored, date);
    if (!unresolved.isEmpty()) {
      throw refusal(unresolved);
    }
    new SavedMerge(workspace).save(stored, stored.withConflicts(null), List.of(), wasAllSaved);
  }

  private MergeLog readLog() {
    return MergeLog.read(workspace.store(), workspace.copy().session);
  }

  /**
   * Returns the files that are unresolved, and then changes nothing. Markers count also if the
   * agent has committed them.
   */
  private static List<String> conclude(Checkout checkout, MergeLog log, @Nullable Instant date) {
    Optional<Checkout.Pending> pending = checkout.pending();
    if (pending.isEmpty() && log.conflicted() == null) {
      return List.of();
    }
    Conflicts conflicts = new Conflicts(checkout);
    String files = checkout.writeFiles();
    List<String> unresolved = conflicts.unresolvedIn(files);
    if (!unresolved.isEmpty()) {
      return unresolved;
    }
    if (pending.isEmpty()) {
      new UnfinishedWork(checkout.git).checkSettled();
    }
    String resolved = conflicts.withChoicesMade(files);
    if (pending.isPresent() || !resolved.equals(files)) {
      checkout.switchFiles(files, resolved);
    }
    pending.ifPresent(
        merge -> {
          List<String> parents = List.of(checkout.head().orElseThrow(), merge.other());
          checkout.moveHead(checkout.commit(resolved, parents, merge.message(), date));
          checkout.setPending(null);
        });
    return List.of();
  }

  /** The answer that met the conflicts, with those that are left. */
  private static MergeResult again(
      @Nullable MergeResult earlier, String branch, List<String> unresolved) {
    if (earlier == null || !earlier.branch().name().equals(branch)) {
      throw refusal(unresolved);
    }
    MergeResult.Branch base = earlier.base();
    return base == null
        ? new MergeResult(resultOf(branch, earlier.branch().commit(), true, unresolved), null)
        : new MergeResult(earlier.branch(), resultOf(base.name(), base.commit(), true, unresolved));
  }

  private static MergeResult.Branch resultOf(
      String branch, String tip, boolean cameIn, List<String> conflicts) {
    return new MergeResult.Branch(
        branch,
        tip,
        cameIn,
        conflicts.stream()
            .limit(MergeResult.Branch.MAX_CONFLICTS)
            .map(FileNames::display)
            .toList());
  }

  private static DroverException refusal(List<String> unresolved) {
    return ErrorCode.CONFLICT.exception(
        "A merge from origin has left conflicts in %s. Have those files edited until no conflict marker is left."
            .formatted(PathList.of(unresolved)));
  }

  /** Fetches all that it needs before it changes a file. */
  private final class Merge {
    private final Checkout checkout;
    private final OriginBranches origin;
    private final List<String> refs = new ArrayList<>();
    private MergeLog log;
    private boolean hasBegun;

    Merge(Checkout checkout, OriginBranches origin, MergeLog log) {
      this.checkout = checkout;
      this.origin = origin;
      this.log = log;
    }

    MergeResult make(String branch, @Nullable String base) {
      String tip = require(branch);
      String baseTip = base == null ? null : require(base);
      // The branch may hold newer commits of the target, which a diff must not take for work.
      Optional.ofNullable(workspace.metadata().origin())
          .map(Base::target)
          .filter(target -> !target.equals(branch) && !target.equals(base))
          .ifPresent(this::fetch);
      MergeResult result = new MergeResult(mergeBranch(branch, tip), null);
      if (base != null && result.conflicts().isEmpty()) {
        result = new MergeResult(result.branch(), mergeBase(base, requireNonNull(baseTip)));
      }
      log = log.withConflicts(result.conflicts().isEmpty() ? null : result);
      return result;
    }

    private MergeResult.Branch mergeBranch(String branch, String tip) {
      SharedHistory shared = SharedHistory.read(workspace, checkout, log, branch);
      Set<String> earlierTips =
          log.tipsOf(branch).stream().map(MergeLog.Tip::commit).collect(Collectors.toSet());
      CommitMerger merger = new CommitMerger(checkout, branch, tip);
      SharedHistory.Agreed rewritten = shared.rewrittenBy(tip).orElse(null);
      boolean cameIn = true;
      if (rewritten == null) {
        cameIn = merger.merge(shared.publishedIn(tip, origin.publishedOn(branch)));
      } else {
        origin.checkMayMove(branch, earlierTips);
        merger.moveOnto(rewritten.tree(), unpublishedBase(rewritten, tip));
      }
      hasBegun = true;
      String replaced = rewritten == null ? null : rewritten.commit();
      log = log.with(new MergeLog.Tip(branch, tip, shared.lastPushed(), replaced));
      origin.moveLocal(branch, tip, earlierTips);
      if (workspace.metadata().workspace().kind() == Workspace.Kind.CLONE) {
        refs.add("refs/heads/" + branch);
      }
      return resultOf(branch, tip, cameIn, conflicts());
    }

    private MergeResult.Branch mergeBase(String base, String tip) {
      boolean cameIn = new CommitMerger(checkout, base, tip).merge(Optional.empty());
      log = log.with(new MergeLog.Tip(base, tip, null, null));
      return resultOf(base, tip, cameIn, conflicts());
    }

    /** A commit of the target that the files have, and that neither version of the branch has. */
    private Optional<String> unpublishedBase(SharedHistory.Agreed agreed, String tip) {
      Git git = checkout.git;
      return Optional.ofNullable(CurrentBase.of(git, workspace.copy(), workspace.metadata()))
          .filter(base -> !git.isAncestor(base, tip))
          .filter(base -> agreed.head() != null && !git.isAncestor(base, agreed.head()));
    }

    private List<String> conflicts() {
      return checkout.pending().isEmpty()
          ? List.of()
          : new Conflicts(checkout).unresolvedIn(checkout.writeFiles());
    }

    private String require(String branch) {
      return fetch(branch)
          .orElseThrow(
              () ->
                  ErrorCode.REF_NOT_FOUND.exception(
                      "Origin has no branch '%s', so nothing was merged.".formatted(branch)));
    }

    private Optional<String> fetch(String branch) {
      refs.add(OriginBranches.trackingRefOf(branch));
      return origin.fetch(branch);
    }
  }
}
