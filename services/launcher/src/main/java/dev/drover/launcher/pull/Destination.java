package dev.drover.launcher.pull;

import static java.util.Objects.requireNonNull;

import dev.drover.launcher.local.LocalGit;
import dev.drover.model.api.SessionWork;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.disk.Disk;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Chooses the checkout that a pull goes into, and makes it if it is new. */
final class Destination {
  private final LocalGit git;
  private final Path directory;

  /** The checkout to pull into, or to add a worktree to. */
  private final @Nullable Checkout existing;

  private final boolean isNew;
  private final boolean existedEmpty;
  private boolean isWorktree;

  private Destination(LocalGit git, Path directory, @Nullable Checkout existing, boolean isNew) {
    this.git = git;
    this.directory = directory;
    this.existing = existing;
    this.isNew = isNew;
    this.existedEmpty = isNew && Files.exists(directory);
  }

  /** By default it is the user's own checkout. */
  static Destination choose(UserMachine machine, Pull.Request request) {
    Path worktree = request.worktree();
    Path directory =
        Links.followed(
            worktree == null ? machine.directory() : machine.directory().resolve(worktree));
    UserMachine user = machine.distrusting(directory);
    LocalGit git = LocalGit.in(user.directory(), user.environment());
    boolean isVacant =
        !Files.exists(directory)
            || (Files.isDirectory(directory) && Disk.children(directory).isEmpty());
    if (worktree != null && isVacant) {
      return new Destination(git, directory, Checkout.around(git).orElse(null), true);
    }
    Optional<Checkout> found =
        Optional.of(directory)
            .filter(Files::isDirectory)
            .flatMap(folder -> checkoutAt(folder, git, user, request))
            .filter(checkout -> worktree == null || checkout.top().equals(directory));
    if (found.isEmpty() && !isVacant) {
      throw ErrorCode.NOT_A_REPOSITORY.exception(
          worktree == null
              ? "Git finds no checkout here. Pull in one or in an empty directory, or give --worktree PATH."
              : "%s is neither empty nor the top of a checkout. Give --worktree another path."
                  .formatted(directory));
    }
    found.ifPresent(Checkout::checkSettled);
    return new Destination(git, directory, found.orElse(null), found.isEmpty());
  }

  /**
   * A directory that was imported with no repository can lie in one, which ignores it or was made
   * later. The session that came from there goes back there.
   */
  private static Optional<Checkout> checkoutAt(
      Path folder, LocalGit git, UserMachine user, Pull.Request request) {
    Optional<Checkout> around = Checkout.around(git.at(folder));
    Path top = around.map(Checkout::top).orElse(null);
    return Links.upFrom(folder)
        .takeWhile(place -> !place.equals(top))
        .flatMap(place -> user.plainCheckout(place).stream())
        .filter(
            plain -> request.sessions().anyMatch(id -> new SyncRefs(plain, id).own().isPresent()))
        .findFirst()
        .or(() -> around)
        .or(() -> user.plainCheckout(folder));
  }

  List<String> sampleOfCommits() {
    return existing == null ? List.of() : existing.sampleOfCommits();
  }

  /**
   * Whether nothing has been checked out there yet, whatever its HEAD says. That is also so of a
   * worktree whose first pull was cut short.
   */
  boolean isNew() {
    return isNew
        || (existing != null
            && existing.branch().isEmpty()
            && !Files.exists(existing.gitDirectory().resolve("index")));
  }

  /** Work that shares nothing with the user's repository gets a repository of its own. */
  Checkout open(SessionWork work) {
    if (!isNew) {
      return requireNonNull(existing);
    }
    if (existing != null && existing.head().isPresent() && !work.standalone()) {
      existing
          .git()
          .line("worktree", "add", "--quiet", "--no-checkout", "--detach", directory.toString());
      isWorktree = true;
    } else {
      git.guarded()
          .line(
              "init",
              "--quiet",
              "--object-format=" + Intake.formatOf(work.files()),
              directory.toString());
    }
    return Checkout.around(git.at(directory)).orElseThrow();
  }

  /** Takes back what {@link #open} has made, before any file is in it. */
  void abandon() {
    if (!isNew) {
      return;
    }
    if (isWorktree) {
      requireNonNull(existing).git().ask("worktree", "remove", "--force", directory.toString());
    }
    Disk.delete(directory.resolve(".git"));
    if (existedEmpty) {
      directory.toFile().mkdir();
    } else {
      directory.toFile().delete();
    }
  }
}
