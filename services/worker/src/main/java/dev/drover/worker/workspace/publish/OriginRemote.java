package dev.drover.worker.workspace.publish;

import dev.drover.model.DroverException;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.internal.GitUrls;
import dev.drover.worker.redact.Secrets;
import dev.drover.worker.workspace.copy.LocalCopy;
import dev.drover.worker.workspace.git.CommandRunner;
import dev.drover.worker.workspace.git.FetchRoute;
import dev.drover.worker.workspace.git.Git;
import dev.drover.worker.workspace.git.LfsPointer;
import dev.drover.worker.workspace.git.Remote;
import dev.drover.worker.workspace.git.RemoteLogin;
import dev.drover.worker.workspace.git.Remotes;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The remote that a session's branches are pushed to. A {@link StandIn} talks to it if the session
 * has a credential for it, may not use the machine's logins, or has the repository in a sandbox.
 * Otherwise the repository does, as its own settings say.
 */
final class OriginRemote {
  private static final List<String> LFS_URL_SETTINGS =
      List.of("lfs.pushurl", "lfs.url", "remote.origin.lfspushurl", "remote.origin.lfsurl");

  /** The push will meet these again, and report them as its own. */
  private static final Set<ErrorCode> UNREADABLE =
      Set.of(
          ErrorCode.GIT_FAILED,
          ErrorCode.CONFLICT,
          ErrorCode.CREDENTIAL_NOT_ALLOWED,
          ErrorCode.DIRECTORY_NOT_FOUND,
          ErrorCode.DIRECTORY_NOT_ALLOWED);

  private final Git repository;
  private final Workspace workspace;
  private final @Nullable String base;
  private final Remotes remotes;
  private final LocalCopy copy;
  private final CommandRunner commands;

  /** {@code repository} is the one that has the branch, and {@code commands} are the session's. */
  OriginRemote(
      Git repository,
      LocalCopy.Metadata metadata,
      Remotes remotes,
      LocalCopy copy,
      CommandRunner commands) {
    this.repository = repository;
    this.workspace = metadata.workspace();
    this.base = metadata.base();
    this.remotes = remotes;
    this.copy = copy;
    this.commands = commands;
  }

  /**
   * The branch's tip, whose objects the repository then has. Empty if origin lacks the branch, or
   * cannot be read.
   */
  Optional<String> fetch(String ref) {
    try {
      return fetchOrFail(ref);
    } catch (DroverException e) {
      if (UNREADABLE.stream().anyMatch(code -> code.matches(e))) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** Like {@link #fetch}, but empty only if origin lacks the branch. */
  Optional<String> fetchOrFail(String ref) {
    String url = url();
    if (!needsStandIn(url)) {
      // A remote may be fetched from one place and pushed to another.
      String address = repository.run("remote", "get-url", "--push", "origin");
      return new Remote(url, RemoteLogin.MACHINE, repository)
          .explaining(
              () -> tipOf(repository, address, ref, () -> download(repository, address, ref)));
    }
    try (StandIn standIn = StandIn.of(repository, url, copy)) {
      Remote origin = signedIn(standIn.git, url);
      Runnable download =
          () -> {
            standIn.fill(List.of());
            download(origin.git(), "origin", ref + ":" + ref);
            standIn.handBack(ref);
          };
      return origin.explaining(() -> tipOf(origin.git(), "origin", ref, download));
    }
  }

  /** Where a push would go, with no login. */
  Optional<String> publicUrl() {
    return namedUrl().map(url -> url.replaceFirst("^(\\w+://)[^/]*@", "$1"));
  }

  /**
   * Sends the commit's LFS content, and then the commit. The push is forced only over {@code
   * lease}, and fails if the branch has moved on from there.
   */
  void push(String commit, String branch, @Nullable String lease) {
    String ref = "refs/heads/" + branch;
    String url = url();
    String[] push = {
      "push",
      "--quiet",
      lease == null ? "--no-force" : "--force-with-lease=" + ref + ":" + lease,
      "origin",
      commit + ":" + ref
    };
    if (!needsStandIn(url)) {
      Remote origin = new Remote(url, RemoteLogin.MACHINE, repository);
      origin.explaining(
          () -> {
            sendLfsContent(repository, commit, files -> pushLfs(repository, commit));
            return repository.run(push);
          });
      return;
    }
    try (StandIn standIn = StandIn.of(repository, url, copy)) {
      Stream<String> start =
          Stream.ofNullable(base).filter(id -> repository.commitOf(id).isPresent());
      standIn.fill(Stream.concat(Stream.of(commit), start).toList());
      sendLfsContent(standIn.git, commit, files -> upload(standIn.git, url, files, commit, ref));
      Remote origin = signedIn(standIn.git, url);
      origin.explaining(() -> origin.git().run(push));
    }
    // The push has succeeded, whether or not this does.
    repository.ask("update-ref", "refs/remotes/origin/" + branch, commit);
  }

  private boolean needsStandIn(String url) {
    return !usesMachineLogin(url) || remotes.forbidsMachine() || repository.isConfined();
  }

  private boolean usesMachineLogin(String url) {
    return remotes.loginForPush(url) instanceof RemoteLogin.Machine;
  }

  private String url() {
    String url =
        namedUrl()
            .orElseThrow(
                () ->
                    ErrorCode.CONFLICT.exception(
                        "The repository has no remote 'origin' to push to. Add one, or publish without a push."));
    if (Remote.isLocal(url)) {
      return repository.isConfined() ? checkedPath(url) : url;
    }
    // A login in the URL is that of whoever made the checkout.
    return usesMachineLogin(url) ? url : Secrets.withoutLogins(url);
  }

  private Optional<String> namedUrl() {
    return Optional.ofNullable(workspace.url()).or(this::urlInSettings);
  }

  private Optional<String> urlInSettings() {
    if (!repository.isConfined()) {
      // A credential that was found by its URL must not take the push away from where git would
      // send it.
      return repository
          .ask("config", "remote.origin.pushurl")
          .filter(url -> workspace.credential() == null)
          .or(() -> repository.ask("config", "remote.origin.url"));
    }
    return usersRepository()
        .flatMap(user -> user.ask("remote", "get-url", "--push", "origin"))
        .map(url -> url.matches("[^/]*:.*") ? url : repository.directory().resolve(url).toString());
  }

  /** A push runs the hooks of a local repository, and does so outside the sandbox. */
  private String checkedPath(String url) {
    String path = remotes.addressOf(url);
    if (repository.mayTouch(Path.of(path))) {
      throw ErrorCode.CONFLICT.exception(
          "The remote 'origin' is %s, inside the session's own workspace. Publish without a push, and push the branch yourself."
              .formatted(path));
    }
    return path;
  }

  /** For its settings, which no sandbox can write. A clone's are its agent's. */
  private Optional<Git> usersRepository() {
    Path top = repository.directory();
    return switch (workspace.kind()) {
      case WORKTREE -> Optional.of(repository);
      case DIRECTORY ->
          Optional.of(repository.unconfinedAt(top).with("GIT_DIR", top.resolve(".git")));
      case CLONE, SCRATCH -> Optional.empty();
    };
  }

  private Remote signedIn(Git standIn, String url) {
    return remotes.signedIn(withUsersHeader(standIn, url), url, remotes.loginForPush(url));
  }

  /** A login that a user's repository keeps as a header, as the checkouts of CI systems do. */
  private Git withUsersHeader(Git standIn, String url) {
    String plain = Secrets.withoutLogins(url);
    return usersRepository()
        .filter(user -> usesMachineLogin(url) && url.matches("https?://.*"))
        .flatMap(user -> user.ask("config", "--local", "--get-urlmatch", "http.extraHeader", plain))
        .map(header -> standIn.withSetting("http." + plain + ".extraHeader", header))
        .orElse(standIn);
  }

  private Optional<String> tipOf(Git sender, String address, String ref, Runnable download) {
    Optional<String> tip =
        sender
            .run("ls-remote", "--", address, ref)
            .lines()
            .filter(line -> line.endsWith("\t" + ref))
            .map(line -> line.split("\t", 2)[0])
            .findFirst();
    if (tip.isPresent() && repository.commitOf(tip.get()).isEmpty()) {
      download.run();
    }
    return tip.map(
        id ->
            repository
                .commitOf(id)
                .orElseThrow(
                    () ->
                        ErrorCode.GIT_FAILED.exception(
                            "Origin's branch was rewritten while it was fetched. Try again.")));
  }

  private static void download(Git git, String address, String refspec) {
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
  private void sendLfsContent(Git sender, String commit, Consumer<List<LfsContent.File>> upload) {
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
    try {
      upload.accept(files);
    } catch (DroverException e) {
      throw ErrorCode.GIT_FAILED.matches(e) ? withMissingContent(e, files, lfs.storage()) : e;
    }
  }

  private void upload(
      Git standIn, String url, List<LfsContent.File> files, String commit, String ref) {
    Optional<String> named =
        commands.isConfined() ? lfsUrlOfSandbox(standIn, url, commit) : lfsUrlOf(commit);
    Remote uploader = signedInForLfs(withUsersHeader(standIn, url), url, named);
    if (named.isPresent()) {
      standIn.run("config", "--", "lfs.url", uploader.address());
    }
    new LfsContent(repository).copy(files, standIn.directory().resolve("lfs"));
    try (FetchRoute route = commands.routeFrom(url)) {
      Remote server = route.to(uploader);
      List<LfsPointer> objects = files.stream().map(LfsContent.File::pointer).distinct().toList();
      Supplier<Remote> send =
          () -> {
            route
                .lfsClientFor(server, named.isEmpty())
                .ifPresentOrElse(
                    client -> client.upload(objects, standIn.directory(), ref),
                    () -> pushLfs(server.git(), commit));
            return server;
          };
      route.explaining(() -> server.explaining(send));
    }
  }

  private static void pushLfs(Git sender, String commit) {
    sender
        .with("GIT_CONFIG_PARAMETERS", "'lfs.allowIncompletePush=false'")
        .run("lfs", "push", "origin", commit);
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
    return firstLfsUrl(
        name -> repository.ask("config", name).or(() -> committed(repository, commit, name)));
  }

  /**
   * No setting of the agent's counts. Its commit can name another server only under the URL of the
   * credential that the push uses, which a person has chosen.
   */
  private Optional<String> lfsUrlOfSandbox(Git standIn, String url, String commit) {
    Optional<String> users =
        usersRepository().flatMap(user -> firstLfsUrl(name -> user.ask("config", name)));
    if (users.isPresent()) {
      return users;
    }
    Optional<String> named = firstLfsUrl(name -> committed(standIn, commit, name));
    if (named.isPresent()
        && workspace.credential() == null
        && !(remotes.loginForPush(url) instanceof RemoteLogin.Credential credential
            && GitUrls.covers(credential.url(), named.get()))
        && !named.equals(
            Optional.ofNullable(base)
                .flatMap(start -> firstLfsUrl(name -> committed(standIn, start, name))))) {
      throw ErrorCode.URL_NOT_ALLOWED.exception(
          "The session has changed the LFS server in .lfsconfig, and an agent in a sandbox does not choose where a push goes. Have that undone, or give the session a credential that covers the server.");
    }
    return named.map(server -> remotes.checkedAddressOf(url, server));
  }

  private static Optional<String> firstLfsUrl(Function<String, Optional<String>> settings) {
    return LFS_URL_SETTINGS.stream().flatMap(name -> settings.apply(name).stream()).findFirst();
  }

  private static Optional<String> committed(Git git, String commit, String name) {
    return git.ask("config", "--no-includes", "--blob=" + commit + ":.lfsconfig", name);
  }

  private Remote signedInForLfs(Git standIn, String url, Optional<String> server) {
    String address = server.orElse(url);
    try {
      return remotes.signedInForLfs(
          standIn,
          usesMachineLogin(address) ? address : Secrets.withoutLogins(address),
          remotes.loginForPush(address));
    } catch (DroverException e) {
      if (server.isEmpty()
          || workspace.credential() == null
          || !ErrorCode.CREDENTIAL_NOT_ALLOWED.matches(e)) {
        throw e;
      }
      throw ErrorCode.CREDENTIAL_NOT_ALLOWED.exception(
          e.getMessage() + " The LFS server that lfs.url or .lfsconfig names is not there.", e);
    }
  }
}
