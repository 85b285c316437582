package dev.drover.worker.workspace.worktree;

import dev.drover.worker.workspace.copy.LocalCopy;
import dev.drover.worker.workspace.git.CommandRunner;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Gives commits of the user's to a worktree session that has a repository of its own. */
final class UserCommits {
  private final UserRepository user;
  private final CommandRunner commands;
  private final ObjectCopier objects;
  private final Path gitDirectory;
  private final String base;

  UserCommits(LocalCopy copy, UserRepository user, CommandRunner commands, String base) {
    this.user = user;
    this.commands = commands;
    this.objects = new ObjectCopier(user, copy);
    this.gitDirectory = copy.work().resolve(".git");
    this.base = base;
  }

  /**
   * Returns false if they are too much to carry.
   *
   * @param present commits whose history the session has, besides its base
   */
  boolean copy(Collection<String> tips, Collection<String> present) {
    List<String> revisions = new ArrayList<>(tips);
    Stream.concat(Stream.of(base), present.stream()).forEach(id -> revisions.add("^" + id));
    Optional<ObjectCopier.Selection> selection = TargetBranch.select(user, objects, revisions);
    if (selection.isEmpty()) {
      return false;
    }
    objects.copy(selection.get(), gitDirectory, commands::checked);
    List<String> cuts = objects.shallowCommits(revisions);
    if (!cuts.isEmpty()) {
      Path shallow = commands.checked(gitDirectory.resolve("shallow"));
      GitFiles.write(
          shallow,
          Stream.concat(GitFiles.read(shallow).lines(), cuts.stream())
              .distinct()
              .collect(Collectors.joining("\n", "", "\n")));
    }
    return true;
  }
}
