package dev.drover.worker.workspace.clone;

import static java.util.Objects.requireNonNull;

import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.platform.bases.StoredBases;
import dev.drover.platform.checkpoint.Base;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.FileNames;
import dev.drover.worker.workspace.copy.LocalCopy;
import dev.drover.worker.workspace.copy.RepositorySource;
import dev.drover.worker.workspace.git.CommandRunner;
import dev.drover.worker.workspace.git.FetchRoute;
import dev.drover.worker.workspace.git.Git;
import dev.drover.worker.workspace.git.LfsPointer;
import dev.drover.worker.workspace.git.Remote;
import dev.drover.worker.workspace.git.RemoteRefs;
import dev.drover.worker.workspace.git.Remotes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes one workspace from a URL, in three steps: every git directory is filled from the cache, the
 * base is stored, and the files are checked out. Only the last step can run a filter, so it alone
 * is in the sandbox, and no credential is used after it.
 */
public final class Clones implements RepositorySource {
  private static final Logger LOG = LoggerFactory.getLogger(Clones.class);
  private static final int MAX_SUBMODULES = 1000;

  private final LocalCopy copy;
  private final Workspace workspace;
  private final CommandRunner commands;
  private final Remotes remotes;
  private final CloneCache cache;
  private final StoredBases bases;
  private final List<Base.Checkout> submodules = new ArrayList<>();
  private final List<StoredBases.File> baseFiles = new ArrayList<>();
  private final Map<String, PackSet> packsByRemote = new LinkedHashMap<>();

  public Clones(
      LocalCopy copy,
      Workspace workspace,
      CommandRunner commands,
      Remotes remotes,
      CloneCache cache,
      StoredBases bases) {
    this.copy = copy;
    this.workspace = workspace;
    this.commands = commands;
    this.remotes = remotes;
    this.cache = cache;
    this.bases = bases;
  }

  @Override
  public Base create() {
    ClonedRepository repository = cloneOrigin();
    String ref = "HEAD".equals(workspace.ref()) ? null : workspace.ref();
    String commit = ref == null ? repository.refs().head() : repository.commitOf(ref);
    String usual = repository.refs().defaultBranch();
    String branch = ref == null ? usual : repository.refs().branchNamed(ref).orElse(null);
    if (branch != null && !branch.equals(usual)) {
      repository.track(branch);
    }
    return complete(repository, commit, branch);
  }

  @Override
  public void supplyObjects(Base base) {
    // With no stored base, the checkpoint holds every object.
    copy.writeBaseFiles(
        base.stored() == null
            ? List.of()
            : bases.restore(copy.session, base.stored(), copy.work()));
  }

  @Override
  public Base recreate(@Nullable String commit) {
    ClonedRepository repository = cloneOrigin();
    return complete(repository, commit == null ? null : repository.commitOf(commit), null);
  }

  private ClonedRepository cloneOrigin() {
    copy.emptyTemporary();
    if (workspace.lfs()) {
      lfs().checkInstalled();
    }
    Remote origin = remotes.reach(plainGit(), requireNonNull(workspace.url()));
    return ClonedRepository.make(origin, copy.work().resolve(".git"), cache, commands);
  }

  private Base complete(
      ClonedRepository repository, @Nullable String commit, @Nullable String branch) {
    String target = targetIn(repository);
    try (FetchRoute route = commands.routeFrom(repository.remote.address())) {
      gather(route, repository, "", commit);
    }
    copy.emptyTemporary();
    String stored = store(repository.remote);
    copy.writeBaseFiles(
        stored == null ? List.of() : baseFiles.stream().map(StoredBases.File::path).toList());
    if (commit != null) {
      checkOut(copy.work(), branch == null ? List.of("--detach", commit) : List.of(branch));
    }
    submodules.forEach(this::checkOutSubmodule);
    return new Base(commit, target, stored, List.copyOf(submodules));
  }

  private @Nullable String targetIn(ClonedRepository repository) {
    RemoteRefs refs = repository.refs();
    return Optional.ofNullable(workspace.ref())
        .flatMap(
            ref ->
                refs.branchNamed(ref)
                    .or(() -> refs.branchNamed(ref.replaceFirst("^(refs/remotes/)?origin/", ""))))
        .or(() -> refs.head() == null ? repository.git.branch() : Optional.empty())
        .orElse(refs.defaultBranch());
  }

  /**
   * Fetches what else the commit needs, and notes the base's files. {@code prefix} is its place.
   */
  private void gather(
      FetchRoute route, ClonedRepository repository, String prefix, @Nullable String commit) {
    packsByRemote.put(repository.remote.key(), repository.packs());
    repository
        .packs()
        .files()
        .forEach(file -> note(repository, "objects/pack/" + file.name(), file.sha256()));
    if (workspace.lfs()) {
      LfsFetcher.enableFilter(repository);
    }
    if (commit != null && workspace.lfs()) {
      explaining(route, "the LFS files", () -> lfs().fetch(route, repository, commit))
          .forEach(object -> note(repository, LfsPointer.pathOf(object), object));
    }
    if (commit != null && workspace.submodules()) {
      for (Submodule submodule : Submodule.allIn(repository, commit)) {
        explaining(
            route,
            "the submodule '" + Text.oneLine(submodule.path(), 200) + "'",
            () -> addSubmodule(route, repository, submodule, prefix + submodule.path()));
      }
    }
  }

  private ClonedRepository addSubmodule(
      FetchRoute route, ClonedRepository parent, Submodule submodule, String path) {
    if (submodules.size() == MAX_SUBMODULES) {
      throw ErrorCode.TOO_LARGE.exception(
          "A clone takes %d submodules at most. Fetch those that you need in 'setup'."
              .formatted(MAX_SUBMODULES));
    }
    Remote remote =
        route.to(remotes.follow(plainGit(), parent.remote, parent.remote.resolve(submodule.url())));
    Path directory = FileNames.resolve(parent.directory, "modules/" + submodule.name());
    ClonedRepository repository = ClonedRepository.make(remote, directory, cache, commands);
    String commit = repository.commitOf(submodule.commit());
    parent.git.run("config", "submodule." + submodule.name() + ".active", "true");
    parent.git.run("config", "submodule." + submodule.name() + ".url", remote.address());
    submodules.add(new Base.Checkout(path, commit, pathOf(directory)));
    gather(route, repository, path + "/", commit);
    return repository;
  }

  private void note(ClonedRepository repository, String file, String sha256) {
    baseFiles.add(
        new StoredBases.File(
            repository.remote.key(), pathOf(repository.directory.resolve(file)), sha256));
  }

  /** Null if the blob store is away. Sessions take turns, so that they upload a file once. */
  private @Nullable String store(Remote origin) {

    return cache
        .use(
            origin,
            commands,
            entry -> {
              try {
                String id = bases.save(copy.session, copy.work(), baseFiles);
                packsByRemote.forEach((remote, packs) -> bases.putIndex(remote, Json.bytes(packs)));
                return Optional.of(id);
              } catch (DroverException e) {
                LOG.warn(
                    "The base of {} is not stored, so its checkpoints will hold all of it. {}",
                    copy.session,
                    e.getMessage());
                return Optional.<String>empty();
              }
            })
        .orElse(null);
  }

  private void checkOutSubmodule(Base.Checkout submodule) {
    Path directory = FileNames.resolve(copy.work(), submodule.path());
    Path gitDirectory = FileNames.resolve(copy.work(), submodule.gitDirectory());
    try {
      // Where names ignore case, a link of the parent's can have taken the directory's place.
      if (!directory
          .toRealPath()
          .equals(FileNames.resolve(copy.work().toRealPath(), submodule.path()))) {
        throw new IOException("a link is in the way");
      }
      Files.write(
          directory.resolve(".git"),
          FileNames.encode("gitdir: " + FileNames.of(directory.relativize(gitDirectory)) + "\n"),
          StandardOpenOption.CREATE_NEW);
    } catch (IOException e) {
      throw Disk.failure("write", directory, e);
    }
    Git.in(directory, commands)
        .run("config", "--", "core.worktree", FileNames.of(gitDirectory.relativize(directory)));
    checkOut(directory, List.of("--detach", submodule.commit()));
  }

  /** The LFS filter gets what has been fetched, and no server to ask for more. */
  private void checkOut(Path directory, List<String> what) {
    List<String> arguments =
        new ArrayList<>(List.of("checkout", "--quiet", "--force", "--no-recurse-submodules"));
    arguments.addAll(what);
    arguments.add("--");
    Git.in(directory, commands)
        .with("GIT_LFS_SKIP_SMUDGE", !workspace.lfs())
        .with("GIT_CONFIG_PARAMETERS", "'checkout.workers=0' 'lfs.url=file:///dev/null'")
        .run(arguments.toArray(String[]::new));
  }

  private LfsFetcher lfs() {
    return new LfsFetcher(remotes, cache, commands, plainGit());
  }

  private Git plainGit() {
    return Git.in(copy.temporary(), commands.unconfined());
  }

  private String pathOf(Path file) {
    return FileNames.of(copy.work().relativize(file));
  }

  private static <T> T explaining(FetchRoute route, String what, Supplier<T> work) {
    try {
      return route.explaining(work);
    } catch (DroverException e) {
      throw new DroverException(e.code(), "Cannot fetch " + what + ". " + e.getMessage(), e);
    }
  }
}
