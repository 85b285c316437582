package dev.drover.worker.workspace.guard;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.drover.model.Ids;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.FileNames;
import dev.drover.worker.workspace.copy.LocalCopy;
import dev.drover.worker.workspace.git.CommandRunner;
import dev.drover.worker.workspace.git.Confinement;
import dev.drover.worker.workspace.git.Git;
import dev.drover.worker.workspace.git.Placeholders;
import dev.drover.worker.workspace.git.ProtectedPaths;
import dev.drover.worker.workspace.worktree.GitFiles;
import dev.drover.worker.workspace.worktree.UserSettings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides, for one start of a sandbox, what it may do to each repository in a user's directory. An
 * ordinary {@code .git} stays writable, as git makes its locks there, but for the paths that tell
 * git what to run. Any other git directory is read-only.
 */
public final class DirectoryGuard {
  private static final List<String> HIDDEN = List.of("hooks", "worktrees", "remotes", "branches");
  private static final List<String> READ_ONLY = List.of("info", "modules", "objects/info");
  private static final List<String> SETTINGS = List.of("config", "config.worktree", "commondir");

  /** A sandbox sees no other worktree, so its git would take their commits for garbage. */
  private static final String NO_PRUNING =
      UserSettings.line("extensions.preciousObjects", "true")
          + UserSettings.line("gc.auto", "0")
          + UserSettings.line("gc.writeCommitGraph", "false")
          + UserSettings.line("maintenance.auto", "false");

  private final LocalCopy copy;
  private final SharedDirectory shared;
  private final Git git;
  private final PathRules rules;
  private final Set<Path> guarded = new HashSet<>();

  private DirectoryGuard(LocalCopy copy, SharedDirectory shared, CommandRunner commands) {
    this.copy = copy;
    this.shared = shared;
    this.git = Git.in(Path.of("/"), commands);
    this.rules = new PathRules(shared, copy.guardState().resolve("replacements"));
  }

  /**
   * Makes the placeholders that are missing, and returns what the sandbox must cover.
   *
   * @param directory a real path
   * @param hidden what the sandbox hides anyway
   * @param commands unconfined, with the user's own variables
   */
  public static ProtectedPaths protect(
      LocalCopy copy, Path directory, List<Path> hidden, CommandRunner commands) {
    return new DirectoryGuard(copy, SharedDirectory.of(directory, hidden), commands).protect();
  }

  /** Whether {@link #release} has anything to do. */
  public static boolean hasPlaceholders(LocalCopy copy) {
    return Files.exists(joinedList(copy));
  }

  /** For a session that has nothing running. */
  public static void release(LocalCopy copy) {
    for (Path entry : Disk.children(joinedList(copy))) {
      new Placeholders(FileNames.toPath(FileNames.decode(Disk.read(entry)))).leave(copy.session);
    }
    Disk.delete(joinedList(copy));
  }

  private static Path joinedList(LocalCopy copy) {
    return copy.guardState().resolve("joined");
  }

  private ProtectedPaths protect() {
    List<Path> found =
        repositories().stream().filter(path -> Files.exists(path, NOFOLLOW_LINKS)).toList();
    found.stream().filter(path -> path.endsWith(".git")).forEach(this::guardCheckout);
    found.stream()
        .filter(path -> !path.endsWith(".git"))
        .forEach(bare -> guard(rules.fixed(bare), null));
    return rules.result();
  }

  /** As the session first found them. One that its agent makes later is the agent's. */
  private List<Path> repositories() {
    Path list = copy.guardState().resolve("repositories");
    if (!Files.exists(list)) {
      Disk.writeAtomically(
          list,
          FileNames.join(shared.findRepositories().stream().map(FileNames::of).toList()),
          false);
    }
    return FileNames.split(Disk.read(list)).stream().map(FileNames::toPath).toList();
  }

  private void guardCheckout(Path dotGit) {
    Path real = rules.fixed(dotGit);
    Path checkout = dotGit.getParent();
    if (Files.isDirectory(real)) {
      guard(real, checkout);
      return;
    }
    rules.freeze(real);
    GitFiles.pointerIn(real)
        .map(rules::fixed)
        .filter(Files::isDirectory)
        .ifPresent(
            gitDirectory -> {
              // A .git file can name any worktree's directory, so that directory must agree.
              if (GitFiles.pointerIn(gitDirectory.resolve("gitdir")).equals(Optional.of(real))) {
                rules.show(gitDirectory);
              }
              guard(gitDirectory, checkout);
            });
  }

  /** A bare repository has no {@code knownCheckout}, nor has a submodule that names its own. */
  private void guard(Path gitDirectory, @Nullable Path knownCheckout) {
    if (!rules.isVisible(gitDirectory) || !guarded.add(gitDirectory)) {
      return;
    }
    Optional<RepositorySettings> settings = RepositorySettings.of(git, gitDirectory, shared);
    Optional<Path> checkout =
        settings
            .flatMap(RepositorySettings::checkout)
            .map(path -> Confinement.real(gitDirectory.resolve(path)))
            .or(() -> Optional.ofNullable(knownCheckout));
    boolean writable =
        gitDirectory.equals(shared.root())
            || (checkout.isPresent()
                && settings.filter(known -> !known.placesItsCheckout()).isPresent()
                && canBeShared(gitDirectory));
    if (writable) {
      makePlaceholders(gitDirectory);
    } else {
      rules.freeze(gitDirectory);
    }
    READ_ONLY.forEach(name -> rules.freeze(real(gitDirectory, name)));
    SETTINGS.forEach(name -> rules.freeze(real(gitDirectory, name)));
    freezeLinkedHooks(real(gitDirectory, "hooks"));
    // A bare repository may be a test's fixture, whose files must not look changed.
    if (writable || checkout.isPresent()) {
      conceal(gitDirectory, settings, writable);
    } else {
      rules.freeze(real(gitDirectory, "hooks"));
    }
    settings.ifPresent(known -> guardNamed(known, gitDirectory, checkout.orElse(gitDirectory)));
    checkout
        .map(top -> top.resolve(".git"))
        .filter(file -> Files.isRegularFile(file, NOFOLLOW_LINKS))
        .ifPresent(rules::freeze);
    guardSubmodules(gitDirectory.resolve("modules"));
  }

  /** No mount keeps a link from being replaced. */
  private boolean canBeShared(Path gitDirectory) {
    return rules.isWritable(gitDirectory)
        && Files.isWritable(gitDirectory)
        && SharedDirectory.isGitDirectory(gitDirectory)
        && Stream.of(HIDDEN, READ_ONLY, SETTINGS)
            .flatMap(List::stream)
            .allMatch(
                name ->
                    !Files.isSymbolicLink(gitDirectory.resolve(name))
                        && real(gitDirectory, name).equals(gitDirectory.resolve(name)));
  }

  private void makePlaceholders(Path gitDirectory) {
    String path = FileNames.of(gitDirectory);
    Path entry = joinedList(copy).resolve(Ids.digest(path));
    if (!Files.exists(entry)) {
      Disk.writeAtomically(entry, FileNames.encode(path), false);
    }
    Placeholders placeholders = new Placeholders(gitDirectory);
    placeholders.join(copy.session, () -> HardLinks.separate(gitDirectory));
    Stream.concat(HIDDEN.stream(), READ_ONLY.stream())
        .map(gitDirectory::resolve)
        .forEach(placeholders::ensureDirectory);
    SETTINGS.stream().map(gitDirectory::resolve).forEach(placeholders::ensureFile);
  }

  private void conceal(Path gitDirectory, Optional<RepositorySettings> settings, boolean writable) {
    for (String name : HIDDEN) {
      if (Files.isSymbolicLink(gitDirectory.resolve(name))) {
        rules.freeze(real(gitDirectory, name));
      } else {
        rules.hide(gitDirectory.resolve(name));
      }
    }
    rules.replace(
        real(gitDirectory, "config"),
        settings.map(known -> known.visibleIn("local", shared)).orElse("")
            + (writable ? NO_PRUNING : ""));
    rules.replace(
        real(gitDirectory, "config.worktree"),
        settings.map(known -> known.visibleIn("worktree", shared)).orElse(""));
  }

  /** The hooks and the files of settings that lie among the user's other files. */
  private void guardNamed(RepositorySettings settings, Path gitDirectory, Path checkout) {
    Placeholders placeholders = new Placeholders(gitDirectory);
    for (Path named : settings.hookDirectories(checkout)) {
      Path hooks = rules.fixed(named);
      freeze(hooks, placeholders::ensureDirectory);
      freezeLinkedHooks(hooks);
    }
    for (Path named : settings.files()) {
      Path file = rules.fixed(named);
      freeze(file, placeholders::ensureFile);
      if (settings.mayHoldLogin(file)) {
        rules.replace(file, "");
      }
    }
    settings.loginFiles(checkout).forEach(file -> rules.hide(Confinement.real(file)));
  }

  private void freeze(Path real, Consumer<Path> placeholder) {
    if (rules.isWritable(real)) {
      placeholder.accept(real);
      rules.freeze(real);
    }
  }

  private void freezeLinkedHooks(Path hooks) {
    if (Files.isDirectory(hooks) && Files.isReadable(hooks)) {
      Disk.children(hooks).stream()
          .filter(hook -> Files.isSymbolicLink(hook) && Files.isRegularFile(hook))
          .forEach(hook -> rules.freeze(Confinement.real(hook)));
    }
  }

  /** A submodule's name may have slashes. */
  private void guardSubmodules(Path directory) {
    if (!Files.isDirectory(directory, NOFOLLOW_LINKS)) {
      return;
    }
    if (SharedDirectory.isGitDirectory(directory)) {
      guard(directory, null);
    } else {
      Disk.children(directory).forEach(this::guardSubmodules);
    }
  }

  private static Path real(Path gitDirectory, String name) {
    return Confinement.real(gitDirectory.resolve(name));
  }
}
