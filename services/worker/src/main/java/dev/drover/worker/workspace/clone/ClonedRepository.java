package dev.drover.worker.workspace.clone;

import static java.util.Objects.requireNonNull;

import dev.drover.model.DroverException;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.FileNames;
import dev.drover.worker.workspace.git.CommandRunner;
import dev.drover.worker.workspace.git.Git;
import dev.drover.worker.workspace.git.Remote;
import dev.drover.worker.workspace.git.RemoteRefs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/**
 * A git directory as {@code git clone --no-checkout} would make it, but from the cache. Until a
 * file is checked out, nothing but the worker has written to it, so its git runs outside the
 * sandbox.
 */
public final class ClonedRepository {
  final Remote remote;
  final Path directory;
  final Git git;
  private final CloneCache cache;
  private final CommandRunner commands;
  private CloneCache.Contents contents;

  private ClonedRepository(
      Remote remote,
      Path directory,
      CloneCache cache,
      CommandRunner commands,
      CloneCache.Contents contents) {
    this.remote = remote;
    this.directory = directory;
    this.git = Git.in(directory, commands.unconfined()).with("GIT_DIR", directory);
    this.cache = cache;
    this.commands = commands;
    this.contents = contents;
  }

  /** The remote's git runs in an empty directory, which this may write to. */
  public static ClonedRepository make(
      Remote remote, Path directory, CloneCache cache, CommandRunner commands) {
    ClonedRepository repository =
        new ClonedRepository(
            remote,
            directory,
            cache,
            commands,
            remote.explaining(() -> cache.copyPacks(remote, null, directory, commands)));
    repository.writeRefs();
    return repository;
  }

  RemoteRefs refs() {
    return contents.refs();
  }

  PackSet packs() {
    return contents.packs();
  }

  /** The commit that a branch of the remote, a tag or any other revision names. */
  public String commitOf(String ref) {
    return refs()
        .branchNamed(ref)
        .map(refs().branches()::get)
        .or(() -> git.commitOf(ref))
        .or(() -> RemoteRefs.isObjectId(ref) ? fetchUnlisted(ref) : Optional.empty())
        .orElseThrow(() -> notFound(ref, ""));
  }

  /** Makes a local branch that follows the remote's. */
  void track(String branch) {
    git.run("branch", "--quiet", "--track", "--", branch, "refs/remotes/origin/" + branch);
  }

  /** The settings of a file in a commit, such as {@code .gitmodules}. None if it is not there. */
  Map<String, String> settingsIn(String commit, String file) {
    String blob = commit + ":" + file;
    Map<String, String> settings = new LinkedHashMap<>();
    if (git.ask("cat-file", "-e", blob).isPresent()) {
      for (String setting :
          FileNames.split(git.bytes("config", "-z", "--no-includes", "--blob", blob, "--list"))) {
        String[] keyAndValue = setting.split("\n", 2);
        settings.put(keyAndValue[0], keyAndValue.length == 2 ? keyAndValue[1] : "");
      }
    }
    return settings;
  }

  /** Most remotes also give out a commit that no branch or tag reaches, as a pull request's. */
  private Optional<String> fetchUnlisted(String commit) {
    if (refs().tips().stream().anyMatch(tip -> tip.length() != commit.length())) {
      return Optional.empty();
    }
    try {
      contents = cache.copyPacks(remote, commit, directory, commands);
    } catch (DroverException e) {
      throw ErrorCode.GIT_FAILED.matches(e) ? notFound(commit, " " + e.getMessage()) : e;
    }
    // The remote's refs may have moved, and the packs with them.
    Disk.children(directory).stream()
        .filter(child -> !child.endsWith("objects"))
        .forEach(Disk::delete);
    writeRefs();
    return git.commitOf(commit);
  }

  private DroverException notFound(String ref, String detail) {
    return ErrorCode.REF_NOT_FOUND.exception(
        "The repository at %s has no branch, tag or commit '%s'. Push it, or give another ref.%s"
            .formatted(remote.address(), ref, detail));
  }

  private void writeRefs() {
    RemoteRefs refs = refs();
    Disk.privateDirectory(directory);
    if (refs.head() == null) {
      beginUnborn();
    } else {
      init(RemoteRefs.objectFormatOf(refs.head()));
    }
    git.run("remote", "add", "--", "origin", remote.address());
    // A newer git's fsck objects to an empty one.
    if (!refs.packedRefs().isEmpty()) {
      write("packed-refs", refs.packedRefs());
    }
    if (!packs().shallow().isEmpty()) {
      write("shallow", String.join("\n", packs().shallow()) + "\n");
    }
    String branch = refs.defaultBranch();
    if (branch != null) {
      write("HEAD", "ref: refs/heads/" + branch + "\n");
      write("refs/remotes/origin/HEAD", "ref: refs/remotes/origin/" + branch + "\n");
      track(branch);
    } else if (refs.head() != null) {
      write("HEAD", refs.head() + "\n");
    }
  }

  /**
   * Only a clone learns the name of a branch that has no commit. This one fetches nothing. An older
   * git learns no name from a bare clone, and aborts if the remote has other branches; its own
   * clone would then be on master.
   */
  private void beginUnborn() {
    Path probe = remote.git().directory().resolve("unborn");
    Disk.delete(probe);
    String[] clone = {
      "clone",
      "--quiet",
      "--no-checkout",
      "--template=",
      "--no-local",
      "--single-branch",
      "--no-tags",
      "--",
      remote.address(),
      probe.toString()
    };
    if (refs().tips().isEmpty()) {
      remote.git().run(clone);
    } else {
      remote.git().ask(clone);
    }
    Git probed = git.with("GIT_DIR", probe.resolve(".git"));
    String branch = probed.branch().orElse("master");
    init(
        refs().tips().stream()
            .findFirst()
            .map(RemoteRefs::objectFormatOf)
            .orElseGet(() -> probed.run("rev-parse", "--show-object-format")));
    write("HEAD", "ref: refs/heads/" + branch + "\n");
    git.run("config", "branch." + branch + ".remote", "origin");
    git.run("config", "branch." + branch + ".merge", "refs/heads/" + branch);
  }

  private void init(String objectFormat) {
    git.with("GIT_DEFAULT_REF_FORMAT", "files")
        .at(requireNonNull(directory.getParent()))
        .run("init", "--quiet", "--object-format=" + objectFormat);
    // Git takes a directory with any other name, such as a submodule's, for a bare repository.
    if (!directory.endsWith(".git")) {
      git.run("config", "core.bare", "false");
      git.run("config", "core.logAllRefUpdates", "true");
    }
  }

  private void write(String name, String text) {
    Path file = directory.resolve(name);
    try {
      Files.createDirectories(requireNonNull(file.getParent()));
      Files.write(file, FileNames.encode(text));
    } catch (IOException e) {
      throw Disk.failure("write", file, e);
    }
  }
}
