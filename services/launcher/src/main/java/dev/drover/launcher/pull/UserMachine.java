package dev.drover.launcher.pull;

import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.model.Ids;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.FileNames;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/**
 * Where the user runs the command.
 *
 * @param directory the current one
 * @param data Drover's own directory for this user
 */
public record UserMachine(Path directory, Map<String, String> environment, Path data) {
  public static UserMachine current(GatewayOptions options) {
    return new UserMachine(Path.of("").toAbsolutePath(), System.getenv(), options.server().data());
  }

  /** For a directory in no repository, if it has been imported. */
  Optional<Checkout> plainCheckout(Path real) {
    return Optional.of(repositoryFor(real))
        .filter(Files::isDirectory)
        .map(repository -> Checkout.ofPlain(LocalGit.in(real, environment), real, repository));
  }

  Checkout newPlainCheckout(Path real) {
    LocalGit.in(real, environment)
        .with("GIT_DIR", Disk.privateDirectory(repositoryFor(real)))
        .with("GIT_WORK_TREE", real)
        .line("init", "--quiet", "--template=", "--object-format=sha1");
    return plainCheckout(real).orElseThrow();
  }

  private Path repositoryFor(Path real) {
    return data.toAbsolutePath().resolve("imported").resolve(Ids.digest(FileNames.of(real)));
  }
}
