package dev.drover.launcher.imports;

import dev.drover.agent.internal.NativeCli;
import dev.drover.model.internal.ErrorCode;
import dev.drover.modules.common.NativeFiles;
import dev.drover.platform.disk.FileNames;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Says which files stay on the user's machine although git does not ignore them. */
final class PrivateFiles {
  private static final Pattern CREDENTIAL =
      Pattern.compile(
          "(?is)(.*/)?(\\.env(\\.(?!example$|sample$|template$)[^/]*)?|\\.envrc|\\.netrc|\\.npmrc|\\.pypirc"
              + "|\\.git-credentials|id_(rsa|dsa|ecdsa|ed25519)|[^/]*\\.(pem|key|p12|pfx)"
              + "|\\.(ssh|aws|gnupg|kube)/.*)");

  private final List<NativeCli> clis;
  private final List<Path> directories;

  /**
   * @param directories hold sign-ins and other conversations
   */
  PrivateFiles(List<NativeCli> clis, List<Path> directories) {
    this.clis = clis;
    this.directories = directories.stream().map(PrivateFiles::real).toList();
  }

  /** Throws if the directory is the user's whole home, or more. */
  static void checkIsAProject(Path root, Map<String, String> environment) {
    if (real(NativeFiles.home(environment)).startsWith(root)) {
      throw ErrorCode.INVALID_REQUEST.exception(
          "The conversation's files would be all of %s, which holds your home directory. Only a project's directory can be imported."
              .formatted(root));
    }
  }

  /** Why the file stays, if it does. To add a file to git is to mean it to be shared. */
  Optional<String> reasonToKeep(Path root, String path, boolean untracked) {
    if (directories.stream().anyMatch(FileNames.resolve(root, path)::startsWith)) {
      return Optional.of("an agent's or Drover's own state");
    }
    if (untracked && CREDENTIAL.matcher(path).matches()) {
      return Optional.of("untracked, and named like a credential");
    }
    return untracked && clis.stream().anyMatch(cli -> cli.runsPrograms(path))
        ? Optional.of("untracked settings of an agent, which can run programs")
        : Optional.empty();
  }

  private static Path real(Path path) {
    try {
      return path.toRealPath();
    } catch (IOException missing) {
      return path.toAbsolutePath().normalize();
    }
  }
}
