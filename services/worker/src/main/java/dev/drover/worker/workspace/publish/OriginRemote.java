package dev.drover.worker.workspace.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.DroverException;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.disk.Disk;
import dev.drover.worker.workspace.copy.LocalCopy;
import dev.drover.worker.workspace.git.Git;
import dev.drover.worker.workspace.git.Remotes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The remote that a session's branches are pushed to. With no credential, the repository talks to
 * it as its own settings say. With one, a stand-in does: an empty repository outside the sandbox
 * that borrows the objects, so that no hook or setting of the agent's is read.
 */
final class OriginRemote {
  private static final List<String> LFS_URL_SETTINGS =
      List.of("lfs.pushurl", "lfs.url", "remote.origin.lfspushurl", "remote.origin.lfsurl");

  /** The push will meet these again, and report them as its own. */
  private static final Set<ErrorCode> UNREADABLE =
      Set.of(ErrorCode.GIT_FAILED, ErrorCode.CONFLICT, ErrorCode.CREDENTIAL_NOT_ALLOWED);

  private final Git repository;
  private final Workspace workspace;
  private final Remotes remotes;
  private final LocalCopy copy;

  /** {@code repository} is the one that has the branch. */
  OriginRemote(Git repository, Workspace workspace, Remotes remotes, LocalCopy copy) {
    this.repository = repository;
    this.workspace = workspace;
    this.remotes = remotes;
    this.copy = copy;
  }

  /**
   * The branch's tip, whose objects the repository then has. Empty if origin lacks the branch, or
   * cannot be read.
   */
  Optional<String> fetch(String ref) {
    try {
      Git sender = remotes.signedIn(sender(), url(), workspace.credential());
      // A remote may be fetched from one place and pushed to another.
      String address = sender.run("remote", "get-url", "--push", "origin");
      Optional<String> tip =
          sender
              .run("ls-remote", "--", address, ref)
              .lines()
              .filter(line -> line.endsWith("\t" + ref))
              .map(line -> line.split("\t", 2)[0])
              .findFirst();
      if (tip.isPresent() && repository.commitOf(tip.get()).isEmpty()) {
        download(sender, address, ref);
      }
      return tip.flatMap(repository::commitOf);
    } catch (DroverException e) {
      if (UNREADABLE.stream().anyMatch(code -> code.matches(e))) {
        return Optional.empty();
      }
      throw e;
    } finally {
      Disk.delete(copy.standIn());
    }
  }

  /**
   * Sends the commit's LFS content, and then the commit. The push is forced only over {@code
   * lease}, and fails if the branch has moved on from there.
   */
  void push(String commit, String branch, @Nullable String lease) {
    String ref = "refs/heads/" + branch;
    try {
      Git sender = sender();
      sendLfsContent(sender, commit);
      remotes
          .signedIn(sender, url(), workspace.credential())
          .run(
              "push",
              "--quiet",
              lease == null ? "--no-force" : "--force-with-lease=" + ref + ":" + lease,
              "origin",
              commit + ":" + ref);
    } finally {
      Disk.delete(copy.standIn());
    }
    if (workspace.credential() != null) {
      // The push has succeeded, whether or not this does.
      repository.ask("update-ref", "refs/remotes/origin/" + branch, commit);
    }
  }

  private String url() {
    return Optional.ofNullable(workspace.url())
        .or(() -> repository.ask("config", "remote.origin.url"))
        .orElseThrow(
            () ->
                ErrorCode.CONFLICT.exception(
                    "The repository has no remote 'origin' to push to. Add one, or publish without a push."));
  }

  private Git sender() {
    String url = url();
    if (workspace.credential() == null) {
      return repository;
    }
    Path directory = Disk.emptyDirectory(copy.standIn());
    Git standIn = repository.unconfinedAt(directory);
    String format = repository.run("rev-parse", "--show-object-format");
    standIn.run("init", "--quiet", "--bare", "--template=", "--object-format=" + format);
    standIn.run("config", "remote.origin.url", url);
    // To list the lender's refs, a fetch would otherwise start a git in the agent's repository.
    standIn.run("config", "core.alternateRefsCommand", "true");
    Disk.writeAtomically(
        directory.resolve("objects/info/alternates"),
        (repository.pathOf("objects") + "\n").getBytes(UTF_8),
        false);
    Path shallow = repository.pathOf("shallow");
    if (Files.isRegularFile(shallow)) {
      Disk.writeAtomically(directory.resolve("shallow"), Disk.read(shallow), false);
    }
    // These tell git and git-lfs what origin already has.
    standIn
        .withInput(
            repository.bytes(
                "for-each-ref", "--format=create %(refname) %(objectname)", "refs/remotes/origin"))
        .run("update-ref", "--stdin");
    return standIn;
  }

  private void download(Git sender, String address, String ref) {
    if (workspace.credential() == null) {
      fetch(repository, address, ref);
      return;
    }
    fetch(sender, address, ref + ":" + ref);
    // The repository's git may be in a sandbox. The stand-in is not used again once that sees it.
    Path visible = copy.emptyTemporary().resolve("origin");
    try {
      Files.move(copy.standIn(), visible);
    } catch (IOException e) {
      throw Disk.failure("move", copy.standIn(), e);
    }
    fetch(repository, visible.toString(), ref);
  }

  private static void fetch(Git git, String address, String refspec) {
    git.run(
        "fetch",
        "--quiet",
        "--no-tags",
        "--no-write-fetch-head",
        "--no-recurse-submodules",
        "--no-auto-maintenance",
        "--",
        address,
        refspec);
  }

  /** Git-lfs does this in a hook, and no hook runs here. */
  private void sendLfsContent(Git sender, String commit) {
    LfsContent lfs = new LfsContent(repository);
    List<LfsContent.File> files = lfs.filesIn(commit, List.of("--not", "--remotes=origin"));
    if (files.isEmpty()) {
      return;
    }
    if (!new LfsContent(sender).isInstalled()) {
      throw ErrorCode.CONFLICT.exception(
          "Without git-lfs, the LFS content of %s cannot be sent. Install git-lfs on the worker."
              .formatted(PathList.of(files.stream().map(LfsContent.File::path).toList())));
    }
    Git uploader = sender;
    if (workspace.credential() != null) {
      Optional<String> server = lfsUrlOf(commit);
      uploader = signedInForLfs(sender, server);
      server.ifPresent(url -> sender.run("config", "lfs.url", url));
      LfsContent.copy(files, lfs.storage(), copy.standIn().resolve("lfs"));
    }
    try {
      uploader
          .with("GIT_CONFIG_PARAMETERS", "'lfs.allowIncompletePush=false'")
          .run("lfs", "push", "origin", commit);
    } catch (DroverException e) {
      throw ErrorCode.GIT_FAILED.matches(e) ? withMissingContent(e, files, lfs.storage()) : e;
    }
  }

  /** Git-lfs names these on stdout, which no error quotes. */
  private static DroverException withMissingContent(
      DroverException failure, List<LfsContent.File> files, Path storage) {
    List<String> missing =
        files.stream().filter(file -> !file.isWholeIn(storage)).map(LfsContent.File::path).toList();
    return missing.isEmpty()
        ? failure
        : ErrorCode.GIT_FAILED.exception(
            "%s The workspace has only a pointer for %s, and not the LFS content. Have that fetched, or the file written again."
                .formatted(String.valueOf(failure.getMessage()).strip(), PathList.of(missing)),
            failure);
  }

  /** The stand-in has no files, so it would not find a {@code .lfsconfig} by itself. */
  private Optional<String> lfsUrlOf(String commit) {
    String committed = "--blob=" + commit + ":.lfsconfig";
    return LFS_URL_SETTINGS.stream()
        .flatMap(
            name ->
                repository
                    .ask("config", name)
                    .or(() -> repository.ask("config", committed, name))
                    .stream())
        .findFirst();
  }

  private Git signedInForLfs(Git standIn, Optional<String> server) {
    try {
      return remotes.signedInForLfs(standIn, server.orElseGet(this::url), workspace.credential());
    } catch (DroverException e) {
      if (server.isEmpty() || !ErrorCode.CREDENTIAL_NOT_ALLOWED.matches(e)) {
        throw e;
      }
      throw ErrorCode.CREDENTIAL_NOT_ALLOWED.exception(
          e.getMessage() + " The LFS server that lfs.url or .lfsconfig names is not there.", e);
    }
  }
}
