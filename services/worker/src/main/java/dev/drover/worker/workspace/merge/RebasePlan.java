package dev.drover.worker.workspace.merge;

import static java.util.Objects.requireNonNullElse;

import dev.drover.worker.workspace.copy.PreparedCopy;
import dev.drover.worker.workspace.publish.OriginBranches;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The slow part of a rebase, which changes neither a file nor a ref, and so can be cancelled. */
public final class RebasePlan {
  final NewBase onto;
  final @Nullable String base;
  final @Nullable String head;
  final CommitReplayer.Replay replay;

  /** What the files and the replay's tip have in common. */
  final List<String> mergeBases;

  private RebasePlan(
      NewBase onto,
      @Nullable String base,
      @Nullable String head,
      CommitReplayer.Replay replay,
      List<String> mergeBases) {
    this.onto = onto;
    this.base = base;
    this.head = head;
    this.replay = replay;
    this.mergeBases = mergeBases;
  }

  /**
   * Empty if the work is on the new base already.
   *
   * @param base the current base, as it was before the new one was fetched
   * @param published the session's latest publication
   */
  public static Optional<RebasePlan> of(
      PreparedCopy workspace,
      @Nullable String base,
      NewBase onto,
      Optional<OriginBranches.Published> published) {
    Checkout checkout = new Checkout(workspace);
    if (checkout.hasInHead(onto.commit())
        && (base == null || checkout.git.isAncestor(base, onto.commit()))) {
      return Optional.empty();
    }
    String head = checkout.head().orElse(null);
    CommitReplayer.Replay replay =
        new CommitReplayer(checkout, base, head, onto.commit(), null).untilConflict();
    List<String> bases =
        replay.upTo() != null ? List.of(replay.upTo()) : shared(checkout, base, onto.commit());
    Optional<String> taken = takenUp(checkout, published, onto.commit());
    if (taken.isPresent()) {
      Stream<String> others =
          bases.stream().filter(id -> !checkout.git.isAncestor(id, taken.get()));
      bases = Stream.concat(taken.stream(), others).toList();
    }
    return Optional.of(
        new RebasePlan(
            onto,
            base,
            head,
            replay,
            bases.isEmpty() ? List.of(checkout.orEmptyTree(null)) : bases));
  }

  /** The old base counts too, since a rewrite may have dropped it. */
  private static List<String> shared(Checkout checkout, @Nullable String base, String onto) {
    return checkout
        .git
        .ask("merge-base", "--all", "HEAD", onto, requireNonNullElse(base, onto))
        .map(found -> found.lines().toList())
        .orElse(List.of());
  }

  /**
   * A commit that publishing made of the files, and that the new base has merged. HEAD lacks it, so
   * later changes to the same lines would look like conflicts.
   */
  private static Optional<String> takenUp(
      Checkout checkout, Optional<OriginBranches.Published> published, String onto) {
    return published
        .filter(own -> own.head() == null || checkout.hasInHead(own.head()))
        .map(OriginBranches.Published::commit)
        .filter(commit -> checkout.git.isAncestor(commit, onto) && !checkout.hasInHead(commit));
  }
}
