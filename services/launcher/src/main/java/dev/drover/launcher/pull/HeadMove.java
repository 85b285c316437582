package dev.drover.launcher.pull;

import dev.drover.launcher.local.LocalGit;
import dev.drover.model.internal.ErrorCode;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a pull does with the user's HEAD. It drops no commit of theirs. */
enum HeadMove {
  /** It is the session's already, or neither has one. */
  NONE,
  FORWARD,
  /** The session has rebased, amended or rewound what it once had in common with the user. */
  REWRITE,
  /** It stays, as it has all of the session's commits and more. */
  AHEAD,
  /** It leaves its branch as it is, for a new one. */
  NEW_BRANCH;

  /**
   * The commits that decide.
   *
   * @param lastShared the session's HEAD at the last pull or the import
   * @param lastOwn the user's last HEAD that did not come from the session
   * @param hasSharedFiles there was such a pull or import
   */
  record Heads(
      @Nullable String user,
      @Nullable String session,
      @Nullable String lastShared,
      @Nullable String lastOwn,
      boolean hasSharedFiles) {
    /** Whether the user's HEAD has no commit beyond what it has had in common with the session. */
    boolean userHasAddedNone(LocalGit git) {
      return user == null || (lastShared != null && git.isAncestor(user, lastShared));
    }
  }

  boolean moves() {
    return this != NONE && this != AHEAD;
  }

  static HeadMove decide(LocalGit git, Heads heads, boolean wantsBranch) {
    String user = heads.user();
    String session = heads.session();
    if (user != null
        && (session == null
            ? !heads.hasSharedFiles()
            : git.ask("merge-base", user, session).isEmpty())
        && !(session != null && dropsOnlyTheSessions(git, heads))) {
      throw ErrorCode.CONFLICT.exception(
          "The session has no commit in common with this checkout. Pull it in its own repository, in an empty directory, or with --worktree PATH.");
    }
    if (wantsBranch) {
      if (session == null) {
        throw ErrorCode.CONFLICT.exception(
            "The session has no commit to put a branch at. Leave --branch out.");
      }
      return NEW_BRANCH;
    }
    if (Objects.equals(user, session)) {
      return NONE;
    }
    if (session == null) {
      return AHEAD;
    }
    if (user == null || git.isAncestor(user, session)) {
      return FORWARD;
    }
    if (dropsOnlyTheSessions(git, heads)) {
      return REWRITE;
    }
    if (git.isAncestor(session, user)) {
      return AHEAD;
    }
    throw ErrorCode.CONFLICT.exception(
        "Nothing was pulled, as this checkout and the session each have commits that the other lacks (%s and %s). Pull with --branch NAME or --worktree PATH, and merge from there."
            .formatted(count(git, session, user), count(git, user, session)));
  }

  /** A commit of the user's may go too, if the session's history has the same change. */
  private static boolean dropsOnlyTheSessions(LocalGit git, Heads heads) {
    if (!heads.userHasAddedNone(git)) {
      return false;
    }
    String own = heads.lastOwn();
    if (own == null) {
      return true;
    }
    Set<String> users =
        new HashSet<>(git.lines(List.of(), "rev-list", own, "^" + heads.session(), "--"));
    return git
        .lines(
            List.of(),
            "rev-list",
            "--left-only",
            "--cherry-pick",
            heads.user() + "..." + heads.session(),
            "--")
        .stream()
        .noneMatch(users::contains);
  }

  static String count(LocalGit git, @Nullable String after, String upTo) {
    return git.line("rev-list", "--count", after == null ? upTo : after + ".." + upTo, "--");
  }
}
