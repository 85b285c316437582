package dev.drover.worker.workspace.diff;

import dev.drover.model.event.Workspace;
import dev.drover.worker.workspace.copy.LocalCopy;
import dev.drover.worker.workspace.git.Git;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds where a session's work now branches from its target. A rebase or a merge moves that commit
 * forward. The session's own commits never do, even once the target holds them, since that would
 * hide its work.
 */
public final class CurrentBase {
  /**
   * The commit that Drover last rebased the work onto. It takes the first base's place, as it need
   * neither build on that nor be on the target.
   */
  public static final String REBASED_ONTO = "refs/worktree/drover/base";

  private static final String DEFAULT_BRANCH = "refs/remotes/origin/HEAD";
  private static final String MOST_COMMITS = "--max-count=10000";

  /** The reflog's messages for a step that made a commit, and did not just move to one. */
  private static final Pattern MADE_A_COMMIT =
      Pattern.compile(
          "(commit|cherry-pick|revert|am)\\b[^:]*: (?!fast-forward$).*"
              + "|(rebase|pull).* \\((pick|reword|edit|squash|fixup|continue|merge)\\): .*"
              + "|(merge|pull).*: Merge made by .*",
          Pattern.DOTALL);

  private CurrentBase() {}

  /** The first base, if git knows no better. Null if the work branches from nothing. */
  public static @Nullable String of(Git git, LocalCopy copy, LocalCopy.Metadata metadata) {
    String target = metadata.origin() == null ? null : metadata.origin().target();
    List<Ref> refs = refsOf(git, metadata, target);
    String first =
        refs.stream()
            .filter(ref -> ref.name().equals(REBASED_ONTO) && git.isAncestor(ref.commit(), "HEAD"))
            .map(Ref::commit)
            .findFirst()
            .orElse(metadata.base());
    List<String> tips = tipsOfTarget(refs, target);
    if (tips.stream().allMatch(tip -> tip.equals(first))) {
      return first;
    }
    List<String> others = Stream.concat(tips.stream(), Stream.ofNullable(first)).toList();
    Optional<String> ofHead = mergeBase(git, "HEAD", others);
    // During a merge, the files hold the other side before HEAD does.
    return mergeBase(git, "MERGE_HEAD", others)
        .filter(merging -> ofHead.isPresent() && git.isAncestor(ofHead.get(), merging))
        .or(() -> ofHead)
        .filter(shared -> !shared.equals(first))
        .flatMap(shared -> lastOfOthers(git, shared, first, copy.commitTrailer()))
        .orElse(first);
  }

  private static List<Ref> refsOf(Git git, LocalCopy.Metadata metadata, @Nullable String target) {
    List<String> command =
        new ArrayList<>(
            List.of(
                "for-each-ref",
                "--format=%(objectname) %(refname) %(HEAD)",
                DEFAULT_BRANCH,
                REBASED_ONTO));
    if (target != null) {
      command.add("refs/remotes/*/" + target);
      // In a clone, only the agent moves a local branch.
      if (metadata.workspace().kind() != Workspace.Kind.CLONE) {
        command.add("refs/heads/" + target);
      }
    }
    return linesOf(git, command.toArray(String[]::new)).map(Ref::parse).toList();
  }

  /** If the target is unknown or deleted, the remote's default branch stands in. */
  private static List<String> tipsOfTarget(List<Ref> refs, @Nullable String target) {
    List<Ref> targets =
        refs.stream()
            .filter(ref -> ref.name().endsWith("/" + target) && !ref.name().equals(REBASED_ONTO))
            .toList();
    return (targets.isEmpty() ? refs.stream().filter(Ref::isDefault) : targets.stream())
        .filter(ref -> !ref.checkedOut())
        .map(Ref::commit)
        .distinct()
        .toList();
  }

  private record Ref(String commit, String name, boolean checkedOut) {
    static Ref parse(String line) {
      List<String> words = List.of(line.split(" ", 3));
      return new Ref(words.get(0), words.get(1), line.endsWith("*"));
    }

    boolean isDefault() {
      return name.equals(DEFAULT_BRANCH);
    }
  }

  /** The latest commit that the revision shares with any of the others. */
  private static Optional<String> mergeBase(Git git, String revision, List<String> others) {
    return git.ask(
        Stream.concat(Stream.of("merge-base", revision), others.stream()).toArray(String[]::new));
  }

  /** Goes back from a commit past those that the session made or published. */
  private static Optional<String> lastOfOthers(
      Git git, String commit, @Nullable String first, String trailer) {
    String range = first == null ? commit : first + ".." + commit;
    Set<String> own =
        Stream.concat(
                madeInWorkspace(git),
                linesOf(git, "rev-list", MOST_COMMITS, "--grep=^" + trailer + "$", range, "--"))
            .collect(Collectors.toSet());
    if (!own.contains(commit)) {
      return Optional.of(commit);
    }
    return linesOf(git, "rev-list", "--topo-order", MOST_COMMITS, range, "--")
        .filter(each -> !own.contains(each))
        .findFirst();
  }

  private static Stream<String> madeInWorkspace(Git git) {
    return linesOf(
            git, "log", "-g", "--no-show-signature", MOST_COMMITS, "--format=%H %gs", "HEAD", "--")
        .map(line -> List.of(line.split(" ", 2)))
        .filter(words -> words.size() == 2 && MADE_A_COMMIT.matcher(words.get(1)).matches())
        .map(words -> words.get(0));
  }

  private static Stream<String> linesOf(Git git, String... arguments) {
    return git.ask(arguments).stream().flatMap(String::lines);
  }
}
