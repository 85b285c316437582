package dev.drover.worker.workspace.worktree;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.drover.model.event.Workspace;
import dev.drover.platform.checkpoint.Base;
import dev.drover.worker.workspace.copy.LocalCopy;
import dev.drover.worker.workspace.git.Git;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A workspace that is a linked worktree of the user's repository. A checkpoint sees it as a
 * repository of its own, with what the session made and nothing else of the user's.
 */
public final class LinkedWorktree {
  /**
   * What a checkpoint copies in place of the worktree's {@code .git} file.
   *
   * @param mounts for a path in the workspace, the real file or directory to copy there; a deeper
   *     path adds a child
   * @param moved for each real git directory, its path in the workspace
   */
  public record Export(Map<String, Path> mounts, Map<Path, String> moved) {
    public static final Export NONE = new Export(Map.of(), Map.of());
  }

  public final UserRepository user;
  final String base;

  /** The session's worktree, and then those that its agent has added inside it. */
  final List<WorktreeLink> links;

  private final SessionRefs refs;
  private final GitDirectoryExport exported;

  private LinkedWorktree(
      LocalCopy copy,
      UserRepository user,
      List<WorktreeLink> links,
      String base,
      @Nullable String target) {
    this.user = user;
    this.base = base;
    this.links = links;
    this.refs = new SessionRefs(copy, user, links, base, target);
    this.exported = new GitDirectoryExport(copy, user, links, refs, base);
  }

  static void add(LocalCopy copy, UserRepository user, String commit, @Nullable String target) {
    // HEAD's reflog shows which commits and branches are the session's.
    user.git
        .with("GIT_CONFIG_PARAMETERS", "'core.logAllRefUpdates=true'")
        .run("worktree", "add", "--quiet", "--force", "--detach", copy.work().toString(), commit);
    List<WorktreeLink> links = List.of(WorktreeLink.of(copy.work()).orElseThrow());
    new SessionRefs(copy, user, links, commit, target).worktreeAdded();
  }

  /** Empty for any other workspace. In a sandbox, a {@code .git} file is only the agent's word. */
  public static Optional<LinkedWorktree> of(LocalCopy copy, LocalCopy.Metadata metadata, Git git) {
    if (metadata.workspace().kind() != Workspace.Kind.WORKTREE || git.isConfined()) {
      return Optional.empty();
    }
    return WorktreeLink.of(copy.work())
        .map(link -> of(copy, metadata, new UserRepository(git, link.common(), false), link));
  }

  public static LinkedWorktree of(
      LocalCopy copy, LocalCopy.Metadata metadata, UserRepository user, WorktreeLink link) {
    return new LinkedWorktree(
        copy,
        user,
        link.withThoseInside(),
        requireNonNull(metadata.base()),
        Optional.ofNullable(metadata.origin()).map(Base::target).orElse(null));
  }

  /** {@link Export#NONE} unless the workspace is a linked worktree. */
  public static Export export(LocalCopy copy, LocalCopy.Metadata metadata, Git git) {
    return of(copy, metadata, git).map(LinkedWorktree::export).orElseGet(() -> lastExportOf(copy));
  }

  /** If the user's repository has dropped the worktree, the export is all that has its commits. */
  private static Export lastExportOf(LocalCopy copy) {
    Path last = GitDirectoryExport.directoryOf(copy);
    boolean isDropped =
        GitFiles.pointerIn(copy.work().resolve(".git")).filter(Files::notExists).isPresent();
    return isDropped && Files.exists(last.resolve("HEAD"))
        ? new Export(Map.of(".git", last), Map.of(last, ".git"))
        : Export.NONE;
  }

  public Export export() {
    exported.update(refs.isInTurn());
    Map<String, Path> mounts = new HashMap<>(Map.of(".git", exported.directory));
    Map<Path, String> moved = new HashMap<>();
    Stream.of(user.common, exported.directory).forEach(real -> moved.put(real, ".git"));
    for (WorktreeLink link : links) {
      String place = link.equals(links.get(0)) ? ".git" : ".git/" + link.name();
      moved.put(link.directory(), place);
      Path modules = link.directory().resolve("modules");
      if (Files.isDirectory(modules, NOFOLLOW_LINKS)) {
        mounts.put(place + "/modules", modules);
      }
    }
    return new Export(mounts, moved);
  }

  void turnBegins() {
    refs.turnBegins();
  }

  public void turnEnded() {
    exported.update(true);
    refs.turnEnded();
  }
}
