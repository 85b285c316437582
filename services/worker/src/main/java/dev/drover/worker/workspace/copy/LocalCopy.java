package dev.drover.worker.workspace.copy;

import dev.drover.model.CheckpointId;
import dev.drover.model.SessionId;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.model.json.MalformedJsonException;
import dev.drover.model.session.Edit;
import dev.drover.platform.checkpoint.Base;
import dev.drover.platform.checkpoint.Manifest;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.FileNames;
import dev.drover.worker.workspace.git.CommandRunner;
import dev.drover.worker.workspace.git.Git;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The layout of one session's directory on this worker's disk. The metadata is written last, so a
 * copy without it is unfinished and holds nobody's work.
 */
public final class LocalCopy {
  /**
   * The content of {@code copy.json}.
   *
   * @param directory where the agent works
   * @param start the repository as the session found it, if there is one
   * @param setUp the set-up command has succeeded
   * @param saved the checkpoint that it was restored from, or last saved as
   * @param memory the files in the agent's home that belong to this session
   * @param edited the seq of the last edit by a person that it has
   * @param origin what the repository was made from; absent in a copy that an earlier release made
   */
  public record Metadata(
      int v,
      Workspace workspace,
      String directory,
      Manifest.@Nullable Git start,
      boolean setUp,
      @Nullable Manifest saved,
      String home,
      Set<String> memory,
      long edited,
      @Nullable Base origin) {
    public static final int FORMAT = 1;

    Metadata in(Path place) {
      return new Metadata(
          v, workspace, place.toString(), start, setUp, saved, home, memory, edited, origin);
    }

    public Metadata withHome(Path other) {
      return new Metadata(
          v, workspace, directory, start, setUp, saved, other.toString(), Set.of(), edited, origin);
    }

    /** For a home that has nothing of the last, so the set-up command must run again. */
    public Metadata inNewHome(Path other) {
      return new Metadata(
          v, workspace, directory, start, false, saved, other.toString(), Set.of(), edited, origin);
    }

    public Metadata remembering(List<String> conversation) {
      Set<String> all = new TreeSet<>(memory);
      all.addAll(conversation);
      return new Metadata(v, workspace, directory, start, setUp, saved, home, all, edited, origin);
    }

    public Metadata from(Base base) {
      return new Metadata(v, workspace, directory, start, setUp, saved, home, memory, edited, base);
    }

    public Metadata afterSetUp() {
      return new Metadata(
          v, workspace, directory, start, true, saved, home, memory, edited, origin);
    }

    public Metadata savedAs(Manifest manifest, List<String> conversation) {
      return new Metadata(
              v, workspace, directory, start, setUp, manifest, home, memory, edited, origin)
          .remembering(conversation);
    }

    public Metadata after(Edit edit) {
      return new Metadata(
          v, workspace, directory, start, setUp, saved, home, memory, edit.seq(), origin);
    }

    /** What is known of the base, also in a copy that an earlier release made. */
    public @Nullable Base originOrBase() {
      return origin != null || start == null ? origin : Base.at(start.base());
    }

    public @Nullable String base() {
      return start == null ? null : start.base();
    }

    /** Whether Drover made the directory, and so may restore or delete it. */
    public boolean isOurs() {
      return workspace.kind() != Workspace.Kind.DIRECTORY;
    }

    /** Whether another worker has saved a later checkpoint. */
    public boolean isBehind(@Nullable CheckpointId latest) {
      return latest != null && (saved == null || saved.id().compareTo(latest) < 0);
    }
  }

  public final SessionId session;
  public final Path root;

  private final Path temporary;

  public LocalCopy(Path parent, SessionId session) {
    this(parent, session, parent.resolve(session.value()).resolve("tmp"));
  }

  /** For a read, which runs beside other jobs and so needs a temporary directory of its own. */
  public LocalCopy(Path parent, SessionId session, Path temporary) {
    this.temporary = temporary;
    this.session = session;
    this.root = parent.resolve(session.value());
  }

  /** The workspace, unless that is a user's directory. */
  public Path work() {
    return root.resolve("work");
  }

  /** For the agent's own files. */
  public Path state() {
    return root.resolve("state");
  }

  /** Blobs that the agent will ask for. */
  public Path cache() {
    return root.resolve("cache");
  }

  /** Exists if the session runs in a sandbox, or its agent has a home to itself. */
  public Path sandbox() {
    return root.resolve("sandbox");
  }

  /** Exists from a restore until the next checkpoint. */
  public Path restoredFile() {
    return root.resolve("restored");
  }

  /** Ignored files that a rewind has taken out of the workspace. No sandbox sees it. */
  public Path setAside() {
    return root.resolve("set-aside");
  }

  /** Names the merge from origin that the copy has beyond its checkpoint. */
  public Path mergedFile() {
    return root.resolve("merged.json");
  }

  /** What the worker knows of a worktree session's repository. No sandbox sees it. */
  public Path worktreeState() {
    return root.resolve("worktree");
  }

  /** What protects the repositories in a user's directory from the session's sandbox. */
  public Path guardState() {
    return root.resolve("guard");
  }

  /** The line that ends the message of each commit that Drover makes for the session. */
  public String commitTrailer() {
    return "Drover-Session: " + session;
  }

  /** Where a job keeps files for a moment. */
  public Path temporary() {
    return temporary;
  }

  /** A repository that signs in to the remote for a moment. No sandbox sees it. */
  public Path standIn() {
    return root.resolve("stand-in");
  }

  /** Empties that directory, and returns it. */
  public Path emptyTemporary() {
    return Disk.emptyDirectory(temporary());
  }

  /** The paths in the workspace of the files that come with its base, which no checkpoint holds. */
  public Set<String> baseFiles() {
    return Files.exists(baseFilesList())
        ? Set.copyOf(FileNames.split(Disk.read(baseFilesList())))
        : Set.of();
  }

  public void writeBaseFiles(Collection<String> paths) {
    Disk.writeAtomically(baseFilesList(), FileNames.join(paths), false);
  }

  public Path baseFilesList() {
    return root.resolve("base-files");
  }

  public Path metadataFile() {
    return root.resolve("copy.json");
  }

  public Optional<Metadata> metadata() {
    try {
      return Optional.of(metadataFile())
          .filter(Files::exists)
          .map(file -> Json.read(Disk.read(file), Metadata.class))
          // The data directory may have been moved or copied since.
          .map(metadata -> metadata.isOurs() ? metadata.in(work()) : metadata);
    } catch (MalformedJsonException e) {
      throw ErrorCode.DISK_ERROR.exception(
          "%s is damaged. Move its directory away, and the session is restored."
              .formatted(metadataFile()));
    }
  }

  public Metadata write(Metadata metadata) {
    Disk.writeAtomically(metadataFile(), Json.bytes(metadata), false);
    return metadata;
  }

  /** If an agent deletes .git, git must not go on to find a repository further up. */
  public Git git(Metadata metadata, CommandRunner commands) {
    Git git = Git.in(Path.of(metadata.directory()), commands);
    return metadata.isOurs() ? git.with("GIT_CEILING_DIRECTORIES", root) : git;
  }
}
