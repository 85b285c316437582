package dev.drover.worker.workspace.pull;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.drover.model.DroverException;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.diff.Version;
import dev.drover.platform.disk.FileNames;
import dev.drover.worker.workspace.git.Git;
import dev.drover.worker.workspace.git.Repository;
import dev.drover.worker.workspace.publish.PathList;
import dev.drover.worker.workspace.publish.UnfinishedWork;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Names the work in a workspace that a commit of its files does not hold. */
final class LeftBehind {
  private static final String GITLINK = Version.GITLINK + " ";

  private LeftBehind() {}

  /** {@code git} runs at the top of the repository, whose files {@code commit} holds. */
  static List<String> in(Git git, String commit) {
    List<String> notes = new ArrayList<>();
    try {
      new UnfinishedWork(git).checkSettled();
    } catch (DroverException unfinished) {
      if (!ErrorCode.CONFLICT.matches(unfinished)) {
        throw unfinished;
      }
      notes.add("The files come as they are, without git's state. " + unfinished.getMessage());
    }
    if (git.commitOf("refs/stash").isPresent()) {
      notes.add("The session's repository has a stash, which is not pulled.");
    }
    List<String> submodules =
        FileNames.split(git.bytes("ls-tree", "-rdz", "--full-tree", commit)).stream()
            .filter(entry -> entry.startsWith(GITLINK))
            .map(entry -> entry.substring(entry.indexOf('\t') + 1))
            .filter(path -> hasUncommittedWork(git, FileNames.resolve(git.directory(), path)))
            .toList();
    if (!submodules.isEmpty()) {
      notes.add(
          "Uncommitted work in a submodule is not pulled: %s. It is in the session's diff."
              .formatted(PathList.of(submodules)));
    }
    return notes;
  }

  /**
   * Writes the paths that are on the disk and not in the commit, whichever rule has ignored them. A
   * repository among them is one path, with a slash at its end.
   */
  static void listFiles(Git git, String commit, Path list) {
    Git index =
        git.with("GIT_INDEX_FILE", list.resolveSibling(list.getFileName() + ".index"))
            .withSetting("core.splitIndex", "false");
    index.run("read-tree", commit);
    index.runInto(list, "ls-files", "-z", "--others");
  }

  private static boolean hasUncommittedWork(Git git, Path submodule) {
    return Files.exists(submodule.resolve(".git"), NOFOLLOW_LINKS)
        && Repository.at(submodule)
            .fields(git.without(List.of("GIT_OBJECT_DIRECTORY")), "status", "-z", "-unormal")
            .filter(changes -> !changes.isEmpty())
            .isPresent();
  }
}
