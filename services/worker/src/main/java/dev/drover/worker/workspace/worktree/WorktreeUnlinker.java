package dev.drover.worker.workspace.worktree;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.drover.model.json.Json;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.FileNames;
import dev.drover.worker.workspace.copy.LocalCopy;
import dev.drover.worker.workspace.git.CommandRunner;
import dev.drover.worker.workspace.git.Git;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Turns a linked worktree into a repository of its own where it stands, and takes it off the user's
 * list. It drafts the new git directory and writes a plan before it changes anything, so a crash
 * leaves either the worktree as it was, or a plan to finish.
 */
final class WorktreeUnlinker {
  /**
   * The content of {@code unlinking.json}.
   *
   * @param pointers for each checkout inside the workspace, its git directory; both are relative
   * @param entries the directories by which the user's repository lists the worktrees
   */
  private record Plan(Map<String, String> pointers, List<String> entries, List<String> baseFiles) {}

  private final LocalCopy copy;
  private final CommandRunner commands;
  private final Path draft;
  private final Path planFile;

  WorktreeUnlinker(LocalCopy copy, CommandRunner commands) {
    this.copy = copy;
    this.commands = commands;
    this.draft = copy.worktreeState().resolve("draft");
    this.planFile = planFileOf(copy);
  }

  static Path planFileOf(LocalCopy copy) {
    return copy.worktreeState().resolve("unlinking.json");
  }

  void unlink(LinkedWorktree worktree) {
    Path work = UserRepository.realPathOf(copy.work());
    Map<String, Path> mounts = worktree.export().mounts();
    Map<String, String> pointers = new TreeMap<>();
    Disk.delete(draft);
    mounts.forEach((place, real) -> GitFiles.copyAll(real, inDraft(place)));
    mounts.forEach((place, real) -> findCheckouts(worktree.user.git, work, real, place, pointers));
    List<String> baseFiles =
        new ObjectCopier(worktree.user, copy).linkOrCopyBase(worktree.base, draft);
    Plan plan =
        new Plan(
            pointers,
            worktree.links.stream()
                .filter(link -> !link.isListedForAnotherCheckout())
                .map(link -> FileNames.of(link.directory()))
                .toList(),
            baseFiles.stream().map(path -> ".git/" + path).toList());
    Disk.writeAtomically(planFile, Json.bytes(plan), false);
    finish();
  }

  boolean hasPlan() {
    return Files.exists(planFile);
  }

  /** Carries out the plan, if there is one. */
  void finish() {
    if (!hasPlan()) {
      return;
    }
    Plan plan = Json.read(Disk.read(planFile), Plan.class);
    plan.pointers().forEach(this::repoint);
    copy.writeBaseFiles(plan.baseFiles());
    if (Files.exists(draft) && Files.exists(copy.work())) {
      Disk.delete(copy.work().resolve(".git"));
      GitFiles.move(draft, copy.work().resolve(".git"));
    }
    plan.entries().forEach(entry -> WorktreeLink.remove(FileNames.toPath(entry)));
    Disk.delete(planFile);
    Disk.delete(copy.worktreeState());
  }

  /** The path keeps its form, so that the copy still equals its last checkpoint. */
  private void repoint(String checkout, String gitDirectory) {
    Path file = FileNames.resolve(copy.work(), checkout + "/.git");
    if (Files.isRegularFile(file, NOFOLLOW_LINKS) && commands.mayTouch(file)) {
      String path =
          GitFiles.read(file).startsWith("gitdir: /")
              ? FileNames.of(UserRepository.realPathOf(copy.work())) + "/" + gitDirectory
              : relative(checkout, gitDirectory);
      GitFiles.write(file, GitFiles.asBytes("gitdir: " + path + "\n"));
    }
  }

  /** Notes the checkouts of the submodules and worktrees whose git directories are under here. */
  private void findCheckouts(
      Git git, Path work, Path real, String place, Map<String, String> pointers) {
    for (String path : GitFiles.filesUnder(real, name -> !name.matches("(.*/)?objects/\\w\\w"))) {
      Path directory = requireNonNull(FileNames.resolve(real, path).getParent());
      if (!path.endsWith("/HEAD") || !isGitDirectory(directory)) {
        continue;
      }
      String newPlace = place + "/" + path.substring(0, path.length() - "/HEAD".length());
      String config = inDraft(newPlace).resolve("config").toString();
      Optional<Path> submodule =
          git.ask("config", "--file", config, "core.worktree")
              .map(setting -> directory.resolve(setting).normalize());
      submodule
          .or(() -> GitFiles.pointerIn(directory.resolve("gitdir")).map(Path::getParent))
          .filter(checkout -> checkout.startsWith(work) && !checkout.equals(work))
          .map(checkout -> FileNames.of(work.relativize(checkout)))
          .ifPresent(
              checkout -> {
                pointers.put(checkout, newPlace);
                if (submodule.isPresent()) {
                  git.run(
                      "config", "--file", config, "core.worktree", relative(newPlace, checkout));
                }
              });
    }
  }

  private static boolean isGitDirectory(Path directory) {
    return Files.exists(directory.resolve("objects"))
        || Files.exists(directory.resolve("commondir"));
  }

  private static String relative(String from, String to) {
    return FileNames.of(FileNames.toPath(from).relativize(FileNames.toPath(to)));
  }

  private Path inDraft(String place) {
    return FileNames.resolve(draft, place.replaceFirst("^\\.git/?", ""));
  }
}
