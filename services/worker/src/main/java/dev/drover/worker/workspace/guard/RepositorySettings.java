package dev.drover.worker.workspace.guard;

import static java.util.Objects.requireNonNull;

import dev.drover.model.DroverException;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.disk.FileNames;
import dev.drover.worker.redact.Secrets;
import dev.drover.worker.workspace.checkpoint.GitSettings;
import dev.drover.worker.workspace.git.Confinement;
import dev.drover.worker.workspace.git.Git;
import dev.drover.worker.workspace.worktree.UserSettings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the git of a user reads for one repository: the settings, and the files that they name. */
final class RepositorySettings {
  /** Without its filters, as git-crypt's, a commit would hold what the user keeps out of one. */
  private static final Pattern NEEDED =
      Pattern.compile(
          "filter\\..+\\.(clean|smudge|process|required)|extensions\\..+"
              + "|core\\.(worktree|sharedrepository)|lfs\\.(storage|fetch(in|ex)clude)");

  private static final Pattern SIGNS_IN = Pattern.compile("(remote|http|credential|url|lfs)\\..*");
  private static final Pattern INCLUDE = Pattern.compile("include\\.path|includeif\\..*\\.path");
  private static final Pattern LOGIN_FILE = Pattern.compile("--file[= ]+['\"]?([^'\"\\s]+)");

  /** {@code file} is absolute, with its links not followed. */
  private record Setting(String scope, Path file, String key, String value) {}

  private final List<Setting> inForce;

  /** Also those of included files whose condition does not hold now. */
  private final List<Setting> possible;

  private final Path home;

  private RepositorySettings(List<Setting> inForce, Path home) {
    this.inForce = inForce;
    this.possible = new ArrayList<>(inForce);
    this.home = home;
  }

  /** Empty if git is missing, or cannot read them. {@code git} is unconfined. */
  static Optional<RepositorySettings> of(Git git, Path gitDirectory, SharedDirectory shared) {
    return list(git.with("GIT_DIR", gitDirectory).with("GIT_WORK_TREE", gitDirectory), "--includes")
        .map(settings -> new RepositorySettings(settings, git.home()))
        .map(settings -> settings.withDormantIncludes(git, shared));
  }

  /** Whether the repository says itself that its files are elsewhere, or that it has none. */
  boolean placesItsCheckout() {
    return checkout().isPresent()
        || inForce.stream()
            .anyMatch(each -> each.key().equals("core.bare") && each.value().equals("true"));
  }

  /** Relative to the git directory. */
  Optional<Path> checkout() {
    return valuesOf("core\\.worktree").map(FileNames::toPath).findFirst();
  }

  /** Every file that git reads settings from, or would if it existed. */
  List<Path> files() {
    return Stream.concat(possible.stream().map(Setting::file), includes()).distinct().toList();
  }

  List<Path> hookDirectories(Path checkout) {
    return valuesOf("core\\.hookspath").map(path -> resolve(checkout, path)).toList();
  }

  /** Where {@code git credential-store} is told to keep logins. */
  List<Path> loginFiles(Path checkout) {
    return valuesOf("credential\\.(.*\\.)?helper")
        .flatMap(helper -> LOGIN_FILE.matcher(helper).results())
        .map(file -> resolve(checkout, file.group(1)))
        .toList();
  }

  /** Whether the file has a setting that may be a login, or may hold one. */
  boolean mayHoldLogin(Path real) {
    return possible.stream()
        .filter(each -> Confinement.real(each.file()).equals(real))
        .anyMatch(
            each ->
                each.key().matches("(?s).*(//[^/]*@.*|token|password|pass|secret|header)")
                    || (SIGNS_IN.matcher(each.key()).matches()
                        && each.value().matches("(?s).*(//[^/]*@|\\?|password).*")));
  }

  /** The text of a config file with what a sandbox may know of one of git's scopes. */
  String visibleIn(String scope, SharedDirectory shared) {
    return inForce.stream()
        .filter(each -> each.scope().equals(scope) && !each.key().matches("(?s).*//[^/]*@.*"))
        .filter(each -> shared.contains(Confinement.real(each.file())))
        .flatMap(
            each ->
                (NEEDED.matcher(each.key()).matches()
                        ? Optional.of(Secrets.withoutLogins(each.value()))
                        : GitSettings.harmlessValue(each.key(), each.value()))
                    .map(value -> UserSettings.line(each.key(), value)).stream())
        .collect(Collectors.joining());
  }

  private RepositorySettings withDormantIncludes(Git git, SharedDirectory shared) {
    Set<Path> read = new HashSet<>();
    inForce.forEach(each -> read.add(Confinement.real(each.file())));
    for (int known = -1; known < possible.size(); ) {
      known = possible.size();
      for (Path file : includes().toList()) {
        Path real = Confinement.real(file);
        if (shared.contains(real) && Files.isRegularFile(real) && read.add(real)) {
          list(git, "--file=" + file).ifPresent(possible::addAll);
        }
      }
    }
    return this;
  }

  private Stream<Path> includes() {
    return possible.stream()
        .filter(each -> INCLUDE.matcher(each.key()).matches())
        .map(each -> resolve(requireNonNull(each.file().getParent()), each.value()));
  }

  private Stream<String> valuesOf(String key) {
    return possible.stream()
        .filter(each -> each.key().matches(key) && !each.value().isEmpty())
        .map(Setting::value);
  }

  private Path resolve(Path directory, String path) {
    return path.startsWith("~/")
        ? FileNames.resolve(home, path.substring(2))
        : FileNames.resolve(directory, path);
  }

  private static Optional<List<Setting>> list(Git git, String option) {
    List<String> fields;
    try {
      fields =
          FileNames.split(
              git.bytes("config", option, "--list", "--show-scope", "--show-origin", "-z"));
    } catch (DroverException e) {
      if (ErrorCode.TIMEOUT.matches(e)) {
        throw e;
      }
      return Optional.empty();
    }
    List<Setting> settings = new ArrayList<>();
    for (int i = 0; i + 2 < fields.size(); i += 3) {
      String[] pair = fields.get(i + 2).split("\n", 2);
      if (fields.get(i + 1).startsWith("file:")) {
        Path file =
            FileNames.resolve(git.directory(), fields.get(i + 1).substring("file:".length()));
        settings.add(new Setting(fields.get(i), file, pair[0], pair.length > 1 ? pair[1] : "true"));
      }
    }
    return Optional.of(settings);
  }
}
