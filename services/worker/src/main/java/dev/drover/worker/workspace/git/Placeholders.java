package dev.drover.worker.workspace.git;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.util.concurrent.Striped;
import dev.drover.model.SessionId;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.FileNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/**
 * The files that are put in a user's repository while sandboxes share it. A sandbox can cover only
 * a path that exists, so each that git would obey is first made, with no meaning of its own. They
 * go with the last session, of whichever worker. Thread-safe.
 */
public final class Placeholders {
  /** Says that the git directory is its own common one. Git dies on an empty {@code commondir}. */
  private static final String OWN_DIRECTORY = "./\n";

  private static final String EXPLANATION =
      "Drover lists here the sessions whose sandboxes share this repository.\n";
  private static final Striped<Lock> LOCKS = Striped.lock(16);

  private final Path gitDirectory;

  /** To git, a locked worktree that is not listed. So no {@code gc} removes its parent. */
  private final Path registry;

  private final Path sessions;
  private final Path madeList;

  public Placeholders(Path gitDirectory) {
    this.gitDirectory = gitDirectory;
    this.registry = gitDirectory.resolve("worktrees/drover-sandboxes");
    this.sessions = registry.resolve("sessions");
    this.madeList = registry.resolve("placeholders");
  }

  /** Whether an agent in a sandbox may write to the repository's objects and refs. */
  public boolean isSharedWithSandbox() {
    return Files.isDirectory(sessions);
  }

  /** Keeps the placeholders until the session leaves. {@code ifFirst} precedes any sandbox. */
  public void join(SessionId session, Runnable ifFirst) {
    locked(
        () -> {
          if (!isSharedWithSandbox()) {
            ifFirst.run();
          }
          create(registry.resolve("locked"), EXPLANATION, new ArrayList<>());
          create(sessions.resolve(session.value()), "", new ArrayList<>());
        });
  }

  public void ensureDirectory(Path directory) {
    ensure(directory, null);
  }

  public void ensureFile(Path file) {
    ensure(file, file.equals(gitDirectory.resolve("commondir")) ? OWN_DIRECTORY : "");
  }

  /** The last session to leave takes away every placeholder that nobody has filled since. */
  public void leave(SessionId session) {
    locked(
        () -> {
          Disk.delete(sessions.resolve(session.value()));
          if (sessions.toFile().delete()) {
            Lists.reverse(made()).stream()
                .map(FileNames::toPath)
                .filter(Placeholders::isUnfilled)
                .forEach(path -> path.toFile().delete());
            Disk.delete(registry);
            gitDirectory.resolve("worktrees").toFile().delete();
          }
        });
  }

  private void ensure(Path path, @Nullable String content) {
    if (!Files.exists(path, NOFOLLOW_LINKS)) {
      locked(
          () -> {
            List<String> made = new ArrayList<>(made());
            create(path, content, made);
            if (isSharedWithSandbox()) {
              Disk.writeAtomically(madeList, FileNames.join(made), false);
            }
          });
    }
  }

  /** With no content, a directory. Adds each path that it makes to {@code made}. */
  private static void create(Path path, @Nullable String content, List<String> made) {
    if (Files.exists(path, NOFOLLOW_LINKS)) {
      return;
    }
    create(requireNonNull(path.getParent()), null, made);
    if (content == null) {
      try {
        Files.createDirectories(path);
      } catch (IOException e) {
        throw Disk.failure("create", path, e);
      }
    } else {
      Disk.writeAtomically(path, content.getBytes(UTF_8), false);
    }
    made.add(FileNames.of(path));
  }

  private List<String> made() {
    return Files.exists(madeList) ? FileNames.split(Disk.read(madeList)) : List.of();
  }

  /** A directory that holds anything cannot be deleted. */
  private static boolean isUnfilled(Path path) {
    return Confinement.real(path).equals(path)
        && (Files.isDirectory(path)
            || path.toFile().length() == (path.endsWith("commondir") ? OWN_DIRECTORY.length() : 0));
  }

  private void locked(Runnable work) {
    Lock lock = LOCKS.get(gitDirectory);
    lock.lock();
    try {
      work.run();
    } finally {
      lock.unlock();
    }
  }
}
