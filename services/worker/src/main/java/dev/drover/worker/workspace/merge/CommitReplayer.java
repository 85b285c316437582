package dev.drover.worker.workspace.merge;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.drover.model.DroverException;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.disk.FileNames;
import dev.drover.worker.workspace.git.Git;
import dev.drover.worker.workspace.publish.CommitWriter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Copies a session's commits onto a new base, as {@code git rebase} would: with their authors and
 * messages, and without merges or what the base already has. It only adds objects.
 */
final class CommitReplayer {
  private static final int MAX_COMMITS = 1000;

  /**
   * One of the session's commits.
   *
   * @param isUpstream the new base has a commit with the same patch
   */
  private record Original(String id, List<String> parents, boolean isUpstream) {}

  /**
   * What has been copied.
   *
   * @param made oldest first
   * @param upTo the last original whose changes the tip has. Absent if there is none, or if merges
   *     were left out, so that the tip is not that commit's counterpart.
   * @param isWhole no conflict has stopped it
   */
  record Replay(String onto, List<String> made, @Nullable String upTo, boolean isWhole) {
    String tip() {
      return made.isEmpty() ? onto : made.get(made.size() - 1);
    }
  }

  private final Checkout checkout;
  private final Git git;
  private final String onto;
  private final List<Original> originals;
  private final String committer;

  /**
   * For the commits that {@code head} has beyond {@code base}.
   *
   * @param date of the copies; by default, now
   */
  CommitReplayer(
      Checkout checkout,
      @Nullable String base,
      @Nullable String head,
      String onto,
      @Nullable Instant date) {
    this.checkout = checkout;
    this.git = checkout.git;
    this.onto = onto;
    this.originals = head == null ? List.of() : originalsOf(base, head);
    this.committer =
        new String(
                CommitWriter.committer(git, date).bytes("var", "GIT_COMMITTER_IDENT"), ISO_8859_1)
            .strip();
  }

  /** Stops before the first commit that has a conflict. */
  Replay untilConflict() {
    return replay(null);
  }

  /**
   * From the first commit that has a conflict in a file, that file is as the tree has it. A later
   * commit that changes nothing else is left out.
   */
  Replay resolvedAs(String tree) {
    return replay(tree);
  }

  private Replay replay(@Nullable String resolved) {
    boolean isLinear = originals.stream().allMatch(original -> original.parents().size() < 2);
    Set<String> conflicted = new TreeSet<>();
    List<String> made = new ArrayList<>();
    String tip = onto;
    String upTo = null;
    for (Original original : originals) {
      if (!original.isUpstream() && original.parents().size() < 2) {
        Git aside = checkout.aside();
        String parent = checkout.orEmptyTree(original.parents().stream().findFirst().orElse(null));
        conflicted.addAll(pick(aside, parent, original.id(), tip));
        if (!conflicted.isEmpty()) {
          if (resolved == null) {
            return new Replay(onto, made, upTo, false);
          }
          takeFrom(aside, resolved, conflicted);
        }
        String tree = aside.run("write-tree");
        if (!tree.equals(treeOf(tip)) || treeOf(parent).equals(treeOf(original.id()))) {
          tip = copy(original.id(), tree, tip);
          made.add(tip);
        }
      }
      upTo = isLinear ? original.id() : null;
    }
    return new Replay(onto, made, upTo, true);
  }

  private List<Original> originalsOf(@Nullable String base, String head) {
    Set<String> upstream = new HashSet<>();
    List<String> lines =
        listed(base, "--max-count=" + (MAX_COMMITS + 1), "--parents", onto + ".." + head);
    if (lines.size() > MAX_COMMITS) {
      throw ErrorCode.TOO_LARGE.exception(
          "The session has over %d commits of its own, which is more than Drover rebases. Have the agent run git rebase."
              .formatted(MAX_COMMITS));
    }
    if (!lines.isEmpty()) {
      listed(base, "--cherry-mark", "--right-only", onto + "..." + head).stream()
          .filter(line -> line.startsWith("="))
          .forEach(line -> upstream.add(line.substring(1)));
    }
    return lines.stream()
        .map(line -> List.of(line.split(" ", -1)))
        .map(
            ids ->
                new Original(ids.get(0), ids.subList(1, ids.size()), upstream.contains(ids.get(0))))
        .toList();
  }

  private List<String> listed(@Nullable String base, String... arguments) {
    List<String> command = new ArrayList<>(List.of("rev-list", "--topo-order", "--reverse"));
    command.addAll(List.of(arguments));
    Stream.ofNullable(base).forEach(commit -> command.add("^" + commit));
    command.add("--");
    return git.run(command.toArray(String[]::new)).lines().toList();
  }

  /** Leaves the result in that git's index, and returns the paths that are in conflict. */
  private static List<String> pick(Git aside, String parent, String commit, String tip) {
    aside.run("read-tree", tip);
    try {
      aside.run("merge-recursive", parent, "--", tip, commit);
      return List.of();
    } catch (DroverException e) {
      List<String> unmerged =
          ErrorCode.GIT_FAILED.matches(e)
              ? FileNames.split(aside.bytes("ls-files", "-z", "--unmerged"))
              : List.of();
      if (unmerged.isEmpty()) {
        throw e;
      }
      return unmerged.stream().map(entry -> entry.split("\t", 2)[1]).toList();
    }
  }

  private static void takeFrom(Git aside, String tree, Set<String> paths) {
    aside
        .with("GIT_LITERAL_PATHSPECS", 1)
        .withInput(FileNames.join(paths))
        .run("reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul", tree);
  }

  /** Byte for byte, as a message need not be UTF-8. A signature would no longer hold. */
  private String copy(String original, String tree, String parent) {
    String[] parts =
        new String(git.bytes("cat-file", "commit", original), ISO_8859_1).split("\n\n", 2);
    List<String> headers = List.of(parts[0].split("\n", -1));
    String text =
        Stream.of(
                Stream.of("tree " + tree, "parent " + parent),
                headers.stream().filter(line -> line.startsWith("author ")),
                Stream.of("committer " + committer),
                headers.stream().filter(line -> line.startsWith("encoding ")))
            .flatMap(lines -> lines)
            .collect(Collectors.joining("\n", "", "\n\n" + (parts.length > 1 ? parts[1] : "")));
    return git.withInput(text.getBytes(ISO_8859_1))
        .run("hash-object", "-t", "commit", "-w", "--stdin");
  }

  private String treeOf(String commit) {
    return git.run("rev-parse", commit + "^{tree}");
  }
}
