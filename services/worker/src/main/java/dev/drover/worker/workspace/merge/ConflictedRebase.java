package dev.drover.worker.workspace.merge;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.SessionId;
import dev.drover.model.json.Json;
import dev.drover.model.json.MalformedJsonException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A rebase whose conflicts wait in the files. HEAD is at the new base, and all of the session's
 * work is on top, uncommitted, so git has no operation that an agent would have to finish. This
 * record is the message of the commit at {@link RebaseRefs#CONFLICTED}, whose tree is the files as
 * the rebase left them.
 *
 * @param session the one that the markers name
 */
record ConflictedRebase(SessionId session, String name, String onto, BeforeRebase before) {
  private static final int MAX_NAME_CHARS = 300;

  /** An agent can write the ref, so one that makes no sense counts as none. */
  static Optional<ConflictedRebase> in(Checkout checkout) {
    try {
      return checkout
          .git
          .ask("cat-file", "commit", RebaseRefs.CONFLICTED)
          .map(commit -> commit.substring(commit.indexOf("\n\n") + 1).getBytes(UTF_8))
          .map(message -> Json.read(message, ConflictedRebase.class))
          .filter(rebase -> rebase.name.length() <= MAX_NAME_CHARS)
          .filter(rebase -> checkout.git.commitOf(rebase.onto).equals(Optional.of(rebase.onto)));
    } catch (MalformedJsonException e) {
      return Optional.empty();
    }
  }

  /** {@code rebased} is the tree that the files are at. */
  void begin(Checkout checkout, String rebased) {
    checkout.setRef(
        RebaseRefs.CONFLICTED,
        checkout.commit(rebased, List.of(before.files(), onto), Json.text(this) + "\n", null));
    checkout.moveHead(onto, "drover rebase");
    Set<String> untracked = before.untracked(checkout);
    checkout.stageOnly(onto, rebased, path -> !untracked.contains(path));
  }

  List<String> unresolvedIn(Checkout checkout, String files) {
    return new Conflicts(checkout, session).unresolvedIn(files);
  }

  /**
   * For files that have no marker left. If someone has committed meanwhile, their commits stand in
   * for the earlier ones.
   *
   * @param date of the commits; by default, now
   */
  void conclude(Checkout checkout, String files, @Nullable Instant date) {
    String resolved = new Conflicts(checkout, session).withChoicesMade(files);
    if (!resolved.equals(files)) {
      checkout.switchFiles(files, resolved);
    }
    if (checkout.head().equals(Optional.of(onto))) {
      CommitReplayer replayer =
          new CommitReplayer(checkout, before.base(), before.head(), onto, date);
      before.continueAt(checkout, replayer.resolvedAs(resolved), resolved);
    }
    checkout.setRef(RebaseRefs.CONFLICTED, null);
  }

  /** Returns a commit of the files, if they or HEAD have changed since the rebase. */
  Optional<String> abort(Checkout checkout) {
    String rebased = checkout.git.run("rev-parse", RebaseRefs.CONFLICTED + "^{tree}");
    String files = checkout.writeFiles();
    Optional<String> head = checkout.head();
    Optional<String> kept = Optional.empty();
    if (!files.equals(rebased) || !head.equals(Optional.of(onto))) {
      String message = checkout.message("Save the files before giving up the rebase onto " + name);
      kept = Optional.of(checkout.commit(files, head.stream().toList(), message, null));
      checkout.setRef(RebaseRefs.KEPT, kept.get());
    }
    before.restore(checkout, rebased, files);
    return kept;
  }
}
