package dev.drover.launcher.pull;

import static java.util.Objects.requireNonNull;

import dev.drover.model.Text;
import dev.drover.model.api.SessionWork;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;

/**
 * Says what a pull has done, in text that is safe for a terminal.
 *
 * @param spared files that have left the session's tree because it ignores them
 * @param ref where the user's git has the session's files
 */
record PullReport(
    Checkout checkout, SessionWork work, PullPlan plan, Set<String> spared, String ref) {
  private static final int MAX_COMMITS = 10;
  private static final int MAX_NOTES = 20;
  private static final int ID_DIGITS = 10;

  String text() {
    List<String> lines = new ArrayList<>(commits());
    int written = plan.files().writes().size();
    int deleted = plan.files().deletions().size() - spared.size();
    lines.add(
        written + deleted == 0
            ? "No file has changed in %s.".formatted(Names.of(checkout.top()))
            : "Wrote %s and deleted %d in %s."
                .formatted(counted(written, "file"), deleted, Names.of(checkout.top())));
    name(
        lines, "Your own changes stay, as the session has nothing new there:", plan.files().kept());
    name(lines, "These stay, as the session has come to ignore them:", spared);
    name(
        lines,
        "These stay as they were, as git would run or obey them, they would hide a program on your PATH, or they are in another repository. Read the session's with: git show %s:PATH"
            .formatted(ref),
        plan.heldBack());
    name(
        lines,
        "The uncommitted changes to these hold a secret, and were not pulled:",
        work.withheld());
    name(
        lines,
        "No filter of yours has run on these, so they are as git stores them:",
        plan.content().unfiltered());
    name(
        lines,
        "These are LFS pointers. With git-lfs installed, git lfs pull gets their content:",
        plan.content().stillPointers());
    name(
        lines,
        "Submodules are not pulled. Git submodule update gets these commits, once they are pushed:",
        plan.submodules().entrySet().stream()
            .map(each -> each.getKey() + " at " + brief(each.getValue()))
            .toList());
    if (checkout.isPlain() && work.head() != null) {
      lines.add(
          "This directory is no repository, so it has only the files. For the commits, pull with --worktree PATH.");
    }
    work.notes().stream().limit(MAX_NOTES).forEach(note -> lines.add(Text.oneLine(note, 2000)));
    return String.join("\n", lines);
  }

  private List<String> commits() {
    String from = plan.heads().user();
    String to = plan.heads().session();
    if (to == null || plan.move() == HeadMove.NONE) {
      return List.of();
    }
    if (plan.move() == HeadMove.AHEAD) {
      return List.of("Your HEAD stays, as it has the session's commits and more.");
    }
    String where =
        "%s is now at %s"
            .formatted(checkout.branch().map(Names::of).orElse("The detached HEAD"), brief(to));
    String since = from == null ? plan.ownHead() : from;
    int count = Integer.parseInt(HeadMove.count(checkout.git(), since, to));
    List<String> lines = new ArrayList<>();
    lines.add(where + (count == 0 ? "." : ", with " + counted(count, "new commit") + ":"));
    checkout
        .git()
        .fields(
            "log",
            "-z",
            "--no-show-signature",
            "--no-notes",
            "--encoding=UTF-8",
            "--max-count=" + MAX_COMMITS,
            "--format=%h %<(200,trunc)%s",
            since == null ? to : since + ".." + to,
            "--")
        .forEach(commit -> lines.add("  " + Text.oneLine(commit, 120)));
    if (count > MAX_COMMITS) {
      lines.add("  and " + (count - MAX_COMMITS) + " more");
    }
    if (plan.move() == HeadMove.REWRITE) {
      lines.add(
          "The session has rewritten its history. ORIG_HEAD is where you were, at %s."
              .formatted(brief(requireNonNull(from))));
    }
    return lines;
  }

  private static void name(List<String> lines, String heading, Collection<String> paths) {
    if (!paths.isEmpty()) {
      lines.add(heading + Names.some(paths));
    }
  }

  private static String counted(int count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }

  private static String brief(String id) {
    return id.substring(0, ID_DIGITS);
  }
}
