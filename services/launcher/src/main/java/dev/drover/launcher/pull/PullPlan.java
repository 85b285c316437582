package dev.drover.launcher.pull;

import java.util.Map;
import java.util.SortedMap;
import java.util.SortedSet;
import org.jspecify.annotations.Nullable;

/**
 * All that a pull will do.
 *
 * @param branch to make and check out
 * @param ownFiles the commit whose agent settings are the user's own; absent in a new repository
 * @param ownHead the user's last HEAD that did not come from the session
 * @param local the user's files, as the plan saw them
 * @param heldBack files that differ, but that git would run or obey
 * @param submodules those that the session has at another commit, with that commit
 */
record PullPlan(
    HeadMove.Heads heads,
    HeadMove move,
    @Nullable String branch,
    @Nullable String ownFiles,
    @Nullable String ownHead,
    FilePlan.Sides sides,
    Map<String, LocalFile> local,
    FilePlan files,
    IndexPlan index,
    NewContent content,
    SortedSet<String> heldBack,
    SortedMap<String, String> submodules) {}
