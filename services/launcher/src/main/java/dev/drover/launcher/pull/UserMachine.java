package dev.drover.launcher.pull;

import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.launcher.local.LocalGit;
import dev.drover.launcher.local.SearchPath;
import dev.drover.model.Ids;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.FileNames;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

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

  /** For running git in the current directory. Its PATH leads to nothing that a pull wrote. */
  public Map<String, String> environmentForGit() {
    return distrusting(Links.followed(directory)).environment();
  }

  /**
   * The same, with a PATH that leads into no checkout around that directory or the current one. A
   * pull may have written a git there, so git is not asked where those checkouts are.
   */
  UserMachine distrusting(Path real) {
    List<Path> tops =
        Stream.of(real, Links.followed(directory)).flatMap(this::topsAround).distinct().toList();
    return new UserMachine(
        directory,
        SearchPath.keeping(
            environment,
            entry ->
                tops.stream().noneMatch(top -> Links.passesThrough(entry.resolve("git"), top))),
        data);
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

  private Stream<Path> topsAround(Path real) {
    return Stream.concat(
        Links.upFrom(real).filter(place -> Files.exists(place.resolve(".git"))).limit(1),
        Links.upFrom(real).filter(place -> Files.isDirectory(repositoryFor(place))));
  }

  private Path repositoryFor(Path real) {
    return data.toAbsolutePath().resolve("imported").resolve(Ids.digest(FileNames.of(real)));
  }
}
