package dev.drover.worker.workspace.clone;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.Ids;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.bases.ImmutableFiles;
import dev.drover.platform.disk.Disk;
import dev.drover.worker.workspace.git.CommandRunner;
import dev.drover.worker.workspace.git.FetchRoute;
import dev.drover.worker.workspace.git.Git;
import dev.drover.worker.workspace.git.LfsClient;
import dev.drover.worker.workspace.git.LfsPointer;
import dev.drover.worker.workspace.git.Remote;
import dev.drover.worker.workspace.git.RemoteRefs;
import dev.drover.worker.workspace.git.Remotes;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * Puts the LFS objects of a commit into a new git directory, through the cache. Git-lfs runs in an
 * empty repository that borrows the commit, so it reads no URL but the one that has been checked.
 */
final class LfsFetcher {
  private static final Map<String, String> FILTER =
      Map.of(
          "clean", "git-lfs clean -- %f",
          "smudge", "git-lfs smudge -- %f",
          "process", "git-lfs filter-process",
          "required", "true");
  private static final List<String> PATH_SETTINGS = List.of("lfs.fetchinclude", "lfs.fetchexclude");

  /** A file's size and hash, in the output of {@code git lfs ls-files --debug}. */
  private static final Pattern DESCRIPTION =
      Pattern.compile("(?m)^ *size: (\\d{1,18})\\n(?:.*\\n){2} *oid: sha256 ([0-9a-f]{64})$");

  private final Remotes remotes;
  private final CloneCache cache;
  private final CommandRunner commands;

  private final Git plain;

  /** {@code plain} is unconfined, in a directory that this may write to. */
  LfsFetcher(Remotes remotes, CloneCache cache, CommandRunner commands, Git plain) {

    this.remotes = remotes;
    this.cache = cache;
    this.commands = commands;

    this.plain = plain;
  }

  void checkInstalled() {
    if (plain.ask("lfs", "version").isEmpty()) {
      throw ErrorCode.GIT_FAILED.exception(
          "The session asks for LFS files, but git-lfs is not installed on its worker. Run there: apt install git-lfs");
    }
  }

  static void enableFilter(ClonedRepository repository) {
    new TreeMap<>(FILTER)
        .forEach((key, value) -> repository.git.run("config", "filter.lfs." + key, value));
  }

  /** Returns the SHA-256 of each object that it has put there. */
  List<String> fetch(FetchRoute route, ClonedRepository repository, String commit) {
    Map<String, String> settings = repository.settingsIn(commit, ".lfsconfig");
    String ownServer =
        settings.get(settings.containsKey("lfs.url") ? "lfs.url" : "remote.origin.lfsurl");
    Remote origin = repository.remote;
    Remote server =
        route.to(
            remotes.followForLfs(plain, origin, ownServer == null ? origin.address() : ownServer));
    Git git = borrower(server.git(), repository, commit);
    git.run("config", "remote.origin.url", origin.address());
    if (Remote.isLocal(server.address())) {
      // Git-lfs decodes a path as if it were part of a URL.
      git.run("config", "lfs.url", Path.of(server.address()).toUri().toString());
    } else if (ownServer != null) {
      git.run("config", "lfs.url", server.address());
    }
    settings.forEach(
        (key, value) -> {
          if (PATH_SETTINGS.contains(key)) {
            git.run("config", "--", key, value);
          }
        });
    return cache.use(
        origin,
        commands,
        entry -> {
          Path storage = entry.resolve(server.key());
          git.run("config", "lfs.storage", storage.resolve("lfs").toString());
          List<String> objects = objectsOf(git, commit);
          List<Path> cached = objects.stream().map(id -> fileOf(storage, id)).toList();
          cached.stream().filter(LfsFetcher::isDamaged).forEach(Disk::delete);
          if (ownServer != null) {
            // Reading the repository proves nothing of this server. Fetching an object does.
            smallestOf(cached).ifPresent(Disk::delete);
          }
          if (!cached.stream().allMatch(Files::exists)) {
            Optional<LfsClient> client = route.lfsClientFor(server, ownServer == null);
            server.explaining(
                () -> {
                  client.ifPresentOrElse(
                      own -> own.download(lacking(git, commit, settings, storage), storage),
                      () -> git.run("lfs", "fetch", "origin", commit));
                  return storage;
                });
          }
          // The repository's own settings may have left some out.
          List<String> fetched =
              objects.stream().filter(id -> Files.exists(fileOf(storage, id))).toList();
          for (String id : fetched) {
            CloneCache.markUsed(fileOf(storage, id));
            ImmutableFiles.copy(fileOf(storage, id), fileOf(repository.directory, id));
          }
          return fetched;
        });
  }

  private static Git borrower(Git signedIn, ClonedRepository repository, String commit) {
    Path directory = signedIn.directory().resolve(Ids.random());
    // With GIT_DIR set, git-lfs would look for a local remote's objects in this repository.
    Git git = signedIn.at(Disk.privateDirectory(directory));
    git.run("init", "--quiet", "--object-format=" + RemoteRefs.objectFormatOf(commit));
    Disk.writeAtomically(
        directory.resolve(".git/objects/info/alternates"),
        (repository.directory.resolve("objects") + "\n").getBytes(UTF_8),
        false);
    return git;
  }

  private static List<String> objectsOf(Git git, String commit) {
    return git.run("lfs", "ls-files", "--long", commit)
        .lines()
        .filter(line -> line.matches("(?s)[0-9a-f]{64} .*"))
        .map(line -> line.substring(0, line.indexOf(' ')))
        .distinct()
        .sorted()
        .toList();
  }

  /** What {@code git lfs fetch} would download. */
  private static List<LfsPointer> lacking(
      Git git, String commit, Map<String, String> settings, Path storage) {
    String described =
        git.run(
            "lfs",
            "ls-files",
            "--debug",
            "--include=" + settings.getOrDefault("lfs.fetchinclude", ""),
            "--exclude=" + settings.getOrDefault("lfs.fetchexclude", ""),
            commit);
    return DESCRIPTION
        .matcher(described)
        .results()
        .map(file -> new LfsPointer(file.group(2), Long.parseLong(file.group(1))))
        .filter(object -> object.bytes() > 0 && !Files.exists(fileOf(storage, object.sha256())))
        .distinct()
        .toList();
  }

  private static Path fileOf(Path gitDirectory, String object) {
    return gitDirectory.resolve(LfsPointer.pathOf(object));
  }

  private static boolean isDamaged(Path object) {
    return Files.exists(object) && !object.endsWith(ImmutableFiles.sha256(object));
  }

  private static Optional<Path> smallestOf(List<Path> files) {
    return files.stream()
        .filter(Files::exists)
        .min(Comparator.comparingLong(file -> file.toFile().length()));
  }
}
