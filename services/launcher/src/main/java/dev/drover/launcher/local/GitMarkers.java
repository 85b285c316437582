package dev.drover.launcher.local;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Knows the files by which git marks a merge, a rebase or the like that has stopped halfway. */
public final class GitMarkers {
  private static final List<String> MARKERS =
      List.of("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply");

  private GitMarkers() {}

  public static boolean showUnfinishedWork(Path gitDirectory) {
    return MARKERS.stream().map(gitDirectory::resolve).anyMatch(Files::exists);
  }
}
