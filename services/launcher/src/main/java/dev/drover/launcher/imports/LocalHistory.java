package dev.drover.launcher.imports;

import dev.drover.launcher.local.GitMarkers;
import dev.drover.launcher.local.LocalGit;
import dev.drover.model.api.ImportManifest;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.disk.FileNames;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The commits of the user's current branch that a worker cannot get elsewhere.
 *
 * @param head absent while the repository has no commit
 * @param commits how many are uploaded
 * @param subjects those of the latest, each after its short id
 * @param bundle absent if no commit is uploaded
 */
record LocalHistory(
    @Nullable Origin origin,
    @Nullable String head,
    @Nullable String branch,
    long commits,
    List<String> subjects,
    @Nullable Path bundle) {
  private static final int MAX_SUBJECTS = 1000;

  static LocalHistory of(LocalGit git, boolean useOrigin, Path temporary) {
    Path gitDirectory = FileNames.toPath(git.line("rev-parse", "--absolute-git-dir"));
    if (GitMarkers.showUnfinishedWork(gitDirectory)) {
      throw ErrorCode.CONFLICT.exception(
          "The repository is in the middle of a merge, a rebase or the like, which an import cannot carry. Finish or abort it first.");
    }
    String head = git.commitOf("HEAD").orElse(null);
    String branch =
        git.ask("symbolic-ref", "--quiet", "HEAD")
            .map(ref -> ref.replaceFirst("^refs/heads/", ""))
            .orElse(null);
    Origin origin = useOrigin && head != null ? Origin.of(git, branch).orElse(null) : null;
    if (head == null || (origin != null && origin.base().equals(head))) {
      return new LocalHistory(origin, head, branch, 0, List.of(), null);
    }
    if (origin == null && git.line("rev-parse", "--is-shallow-repository").equals("true")) {
      throw ErrorCode.CONFLICT.exception(
          "The repository is shallow, and this import needs its whole history. Run 'git fetch --unshallow' first.");
    }
    String range = origin == null ? "HEAD" : origin.base() + "..HEAD";
    Path bundle = temporary.resolve(ImportManifest.BUNDLE);
    git.line("bundle", "create", "--quiet", bundle.toString(), range, "--");
    // A commit may have come meanwhile, from an agent that is still working.
    if (!git.commitOf("HEAD").equals(Optional.of(head))) {
      throw ErrorCode.CONFLICT.exception("HEAD has moved while it was read. Import again.");
    }
    return new LocalHistory(
        origin,
        head,
        branch,
        Long.parseLong(git.line("rev-list", "--count", range, "--")),
        git.lines(
            List.of(),
            "log",
            "--no-show-signature",
            "-" + MAX_SUBJECTS,
            "--format=%h %s",
            range,
            "--"),
        bundle);
  }

  ImportManifest.Git forManifest() {
    return new ImportManifest.Git(origin == null ? null : origin.base(), head, branch);
  }
}
